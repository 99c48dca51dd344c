//! The entities that have one set of components, with a column for each.

use std::any::TypeId;
use std::ops::{Deref, DerefMut};

use super::column::Column;
use super::disabled::Disabled;
use super::types::{ComponentId, TypeRegistry};
use super::writes::{BLOCK, WriteLog, WriteVersion};
use crate::ecs::entity::{Entity, Realm};

const NO_COLUMN: u16 = u16::MAX;
/// A table keeps room for this many rows, however few it holds.
const KEPT_ROWS: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Default)]
pub struct TableId(u32);

impl TableId {
    /// The table of a realm's entities that have no component.
    pub(crate) const fn empty(realm: Realm) -> Self {
        Self(realm as u32)
    }

    pub(super) fn from_index(index: usize) -> Self {
        Self(u32::try_from(index).expect("tables are few"))
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// A position among a table's columns. It is past their end for a component that has none.
#[derive(Clone, Copy)]
pub(super) struct ColumnIndex(u16);

/// How recently a table has held a row. Each sweep that finds it empty moves it one step down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Activity {
    Used,
    Idle,
    #[default]
    Inactive,
}

/// The cached result of adding one type of bundle to a row of one table.
#[derive(Clone, Copy)]
pub(super) struct InsertEdge {
    /// The index of what is written, in the storage's `inserted`.
    pub(super) bundle: usize,
    pub(super) target: TableId,
    /// The target's column for the bundle's first component. Most inserts have no other, and
    /// looking it up through `inserted` takes a fifth of their time.
    pub(super) first_column: ColumnIndex,
}

/// The cached result of removing one component from a row of one table.
#[derive(Clone, Copy)]
pub(super) struct RemoveEdge {
    pub(super) component: TypeId,
    pub(super) id: ComponentId,
    /// The index of the component's column.
    pub(super) column: usize,
    pub(super) target: TableId,
}

/// An archetype: the entities of one realm that have exactly the same components in columns.
///
/// Every column is as long as `entities`, even after a component's `Drop` has panicked. The
/// `unsafe` code relies on that.
#[derive(Default)]
pub struct Table {
    pub(super) realm: Realm,
    pub(super) activity: Activity,
    /// Whether one of its components is [`Disabled`].
    is_disabled: bool,
    pub(super) entities: Vec<Entity>,
    /// Sorted by name, like `columns`.
    pub(super) components: Box<[ComponentId]>,
    pub(super) columns: Box<[Column]>,
    /// When each row was last given another entity, or a bundle. It counts for every column.
    /// Removing the last row marks nothing, so whoever skips must also compare lengths.
    pub(crate) row_writes: WriteLog,
    /// When the values of each column were last borrowed mutably.
    pub(super) column_writes: Box<[WriteLog]>,
    /// The index in `columns`, by component id.
    column_of: Box<[u16]>,
    /// The edges used last, so that repeating an insert or a removal needs no hash lookup.
    pub(super) last_insert: Option<(TypeId, InsertEdge)>,
    pub(super) last_remove: Option<RemoveEdge>,
}

impl Table {
    pub(super) fn new(realm: Realm, components: &[ComponentId], columns: Box<[Column]>) -> Self {
        let ids = components.iter().map(|id| id.index() + 1).max().unwrap_or(0);
        let mut column_of = vec![NO_COLUMN; ids].into_boxed_slice();
        for (column, id) in (0..NO_COLUMN).zip(components) {
            column_of[id.index()] = column;
        }
        let column_writes = columns.iter().map(|_| WriteLog::default()).collect();
        Self {
            realm,
            is_disabled: columns.iter().any(|it| it.value_type() == TypeId::of::<Disabled>()),
            components: components.into(),
            columns,
            column_writes,
            column_of,
            ..Self::default()
        }
    }

    pub(crate) fn realm(&self) -> Realm {
        self.realm
    }

    #[inline]
    pub(crate) fn is_disabled(&self) -> bool {
        self.is_disabled
    }

    pub(crate) fn components(&self) -> &[ComponentId] {
        &self.components
    }

    #[inline]
    pub(crate) fn entities(&self) -> &[Entity] {
        &self.entities
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.entities.len()
    }

    #[inline]
    pub(crate) fn has(&self, id: ComponentId) -> bool {
        self.column(id).is_some()
    }

    #[inline]
    pub(crate) fn column(&self, id: ComponentId) -> Option<&Column> {
        self.columns.get(usize::from(*self.column_of.get(id.index())?))
    }

    #[inline]
    pub(super) fn column_mut(&mut self, id: ComponentId) -> Option<&mut Column> {
        self.columns.get_mut(usize::from(*self.column_of.get(id.index())?))
    }

    pub(super) fn column_index(&self, id: ComponentId) -> ColumnIndex {
        ColumnIndex(self.column_of.get(id.index()).copied().unwrap_or(NO_COLUMN))
    }

    #[inline]
    pub(super) fn column_at(&mut self, index: ColumnIndex) -> Option<&mut Column> {
        self.columns.get_mut(usize::from(index.0))
    }

    #[inline]
    pub(crate) fn writes(&self, id: ComponentId) -> Option<&WriteLog> {
        self.column_writes.get(usize::from(*self.column_of.get(id.index())?))
    }

    /// What to search for the rows of a column that may have changed after `since`.
    #[inline]
    pub(crate) fn logs(
        &self,
        column: usize,
        types: &TypeRegistry,
        since: WriteVersion,
    ) -> [(&WriteLog, WriteVersion); 2] {
        let since = types[self.components[column]].since(since);
        [(&self.row_writes, since), (&self.column_writes[column], since)]
    }

    #[inline]
    pub(crate) fn column_and_writes(&self, column: usize) -> (&Column, &WriteLog) {
        (&self.columns[column], &self.column_writes[column])
    }

    /// Adds the id of a new row, and returns that row. The caller must add its values.
    #[inline]
    pub(super) fn push_id(&mut self, entity: Entity, now: WriteVersion) -> usize {
        let row = self.len();
        self.entities.push(entity);
        // A log has room for whole blocks, so only a block's first row can be past its end.
        if row.is_multiple_of(BLOCK) {
            std::hint::cold_path();
            if row >= self.row_writes.capacity() {
                self.grow_logs();
            }
        }
        self.row_writes.mark(row, now);
        row
    }

    /// Swap-removes the id of a row, and returns the entity that has moved into it. The caller must
    /// swap-remove the values.
    #[inline]
    pub(super) fn swap_remove_id(&mut self, row: usize, now: WriteVersion) -> Option<Entity> {
        let last = self.entities.pop()?;
        *self.entities.get_mut(row)? = last;
        self.row_writes.mark(row, now);
        Some(last)
    }

    /// Must follow the adding of the rows from `first` on, other than by `push_id`.
    pub(super) fn mark_new_rows(&mut self, first: usize, now: WriteVersion) {
        if self.len() > self.row_writes.capacity() {
            self.grow_logs();
        }
        self.row_writes.mark_range(first..self.len(), self.len(), now);
    }

    /// Frees the logs of a table that has lost all its rows. It counts as a write to all of it.
    pub(super) fn reset_logs(&mut self, now: WriteVersion) {
        for log in self.column_writes.iter_mut().chain([&mut self.row_writes]) {
            *log = WriteLog::default();
            log.mark_all(now);
        }
    }

    #[cold]
    fn grow_logs(&mut self) {
        let rows = self.len();
        self.column_writes.iter_mut().chain([&mut self.row_writes]).for_each(|log| log.grow(rows));
    }

    pub(super) fn drop_values(&mut self, row: usize) {
        for_each_despite_panic(&mut self.columns, |column| column.drop_row(row));
    }

    pub(super) fn clear(&mut self) {
        self.entities.clear();
        for_each_despite_panic(&mut self.columns, |column| column.clear());
    }

    /// Updates the table's activity and returns it. It also frees most of the memory that no row has
    /// needed since the last sweep.
    #[inline]
    pub(super) fn sweep(&mut self, last_sweep: WriteVersion) -> Activity {
        self.activity = match self.activity {
            _ if !self.entities.is_empty() => Activity::Used,
            Activity::Used => Activity::Idle,
            Activity::Idle | Activity::Inactive => Activity::Inactive,
        };
        // A small table has nothing to free, so a world of many is spared reading their write logs.
        if self.entities.capacity() > KEPT_ROWS {
            self.free_unneeded_rows(last_sweep);
        }
        self.activity
    }

    #[inline(never)]
    fn free_unneeded_rows(&mut self, last_sweep: WriteVersion) {
        let capacity = self.entities.capacity();
        let needed =
            self.row_writes.written_end(last_sweep, capacity).max(self.len()).max(KEPT_ROWS);
        if needed < capacity / 4 || self.activity == Activity::Inactive {
            let kept = if self.activity == Activity::Inactive { 0 } else { 2 * needed };
            self.entities.shrink_to(kept);
            self.columns.iter_mut().for_each(|column| column.shrink_to(kept));
        }
    }
}

/// Every table. Each mutable access is counted, so no row can move unnoticed by a cached address.
#[derive(Default)]
pub(super) struct Tables {
    list: Vec<Table>,
    pub(super) edits: u64,
}

impl Tables {
    #[inline]
    pub(super) fn pair(&mut self, a: TableId, b: TableId) -> [&mut Table; 2] {
        self.get_disjoint_mut([a.index(), b.index()]).expect("they are two tables")
    }
}

impl Deref for Tables {
    type Target = Vec<Table>;

    #[inline]
    fn deref(&self) -> &Vec<Table> {
        &self.list
    }
}

impl DerefMut for Tables {
    #[inline]
    fn deref_mut(&mut self) -> &mut Vec<Table> {
        self.edits += 1;
        &mut self.list
    }
}

/// Visits every item even if one visit panics. A second panic aborts, as it does in a `Vec`.
pub(crate) fn for_each_despite_panic<I: IntoIterator>(items: I, visit: impl FnMut(I::Item)) {
    struct Rest<I: Iterator, F: FnMut(I::Item)>(I, F);

    impl<I: Iterator, F: FnMut(I::Item)> Drop for Rest<I, F> {
        fn drop(&mut self) {
            self.0.by_ref().for_each(&mut self.1);
        }
    }

    let mut rest = Rest(items.into_iter().fuse(), visit);
    rest.0.by_ref().for_each(&mut rest.1);
}

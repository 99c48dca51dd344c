//! The entities that have one set of components, with a column for each.

use std::any::TypeId;
use std::ops::{Deref, DerefMut};

use super::ComponentId;
use super::column::Column;
use crate::entity::{Entity, Realm};

const NO_COLUMN: u16 = u16::MAX;
/// An empty table with room for more rows than this gives its memory back when it falls asleep.
const KEPT_ROWS: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TableId(pub(super) u32);

impl TableId {
    /// The simulation's table without components.
    pub(crate) const BARE: Self = Self(0);

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// A table falls asleep after a whole sweep without a row, and then costs no system anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Activity {
    Busy,
    Idle,
    Asleep,
}

/// What giving one kind of bundle to a row of one table comes to.
#[derive(Clone, Copy)]
pub(super) struct Addition {
    /// Where the storage keeps the ids of the bundle's parts.
    pub(super) parts: usize,
    pub(super) target: TableId,
}

/// What taking one component from a row of one table comes to.
#[derive(Clone, Copy)]
pub(super) struct Removal {
    pub(super) component: TypeId,
    pub(super) id: ComponentId,
    pub(super) column: usize,
    pub(super) target: TableId,
}

/// Every column is as long as `entities`, even after a component's `Drop` has panicked.
pub struct Table {
    pub(super) realm: Realm,
    pub(super) activity: Activity,
    pub(super) entities: Vec<Entity>,
    /// Sorted by name, like `columns`.
    pub(super) components: Box<[ComponentId]>,
    pub(super) columns: Box<[Column]>,
    column_of: Box<[u16]>,
    /// The moves last made from here, which spare a run of like moves the hash maps.
    pub(super) last_addition: Option<(TypeId, Addition)>,
    pub(super) last_removal: Option<Removal>,
}

impl Table {
    pub(super) fn new(realm: Realm, components: &[ComponentId], columns: Box<[Column]>) -> Self {
        let ids = components.iter().map(|id| id.index() + 1).max().unwrap_or(0);
        let mut column_of = vec![NO_COLUMN; ids].into_boxed_slice();
        for (column, id) in (0..NO_COLUMN).zip(components) {
            column_of[id.index()] = column;
        }
        let (activity, entities) = (Activity::Asleep, Vec::new());
        Self {
            realm,
            activity,
            entities,
            components: components.into(),
            columns,
            column_of,
            last_addition: None,
            last_removal: None,
        }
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

    pub(super) fn drop_values(&mut self, row: usize) {
        despite_panic(&mut self.columns, |column| column.drop_row(row));
    }

    pub(super) fn clear(&mut self) {
        self.entities.clear();
        despite_panic(&mut self.columns, Column::clear);
    }

    pub(super) fn sweep(&mut self) {
        self.activity = match self.activity {
            _ if !self.entities.is_empty() => Activity::Busy,
            Activity::Busy => Activity::Idle,
            Activity::Idle | Activity::Asleep => Activity::Asleep,
        };
        if self.activity == Activity::Asleep && self.entities.capacity() > KEPT_ROWS {
            self.entities = Vec::new();
            for column in &mut self.columns {
                *column = (column.component().new_column)();
            }
        }
    }
}

/// Every table. It counts each chance to change one, so nothing remembered of them goes stale unseen.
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
pub(super) fn despite_panic<I: IntoIterator>(items: I, visit: impl FnMut(I::Item)) {
    struct Rest<I: Iterator, F: FnMut(I::Item)>(I, F);

    impl<I: Iterator, F: FnMut(I::Item)> Drop for Rest<I, F> {
        fn drop(&mut self) {
            self.0.by_ref().for_each(&mut self.1);
        }
    }

    let mut rest = Rest(items.into_iter().fuse(), visit);
    rest.0.by_ref().for_each(&mut rest.1);
}

//! Sets of components that are given to an entity together.
#![expect(unsafe_code, reason = "a batch writes its rows first and counts them once")]

use std::{mem, slice};

use super::sparse::SparseSets;
use super::{Column, ComponentId, Storage, Table, WriteVersion};
use crate::data::Component;
use crate::entity::Entity;

/// One component, a tuple of bundles, or a struct of bundles that derives this trait.
///
/// Where a component appears twice the later value wins, so a tuple can amend a named bundle.
///
/// ```
/// # use tickwork::prelude::*;
/// # #[derive(Component)] struct Health(u32);
/// #[derive(Bundle)]
/// struct Ship {
///     transform: LocalTransform,
///     health: Health,
/// }
///
/// let ship = Ship { transform: LocalTransform::IDENTITY, health: Health(3) };
/// let mut world = World::new();
/// let boss = world.spawn((ship, Health(50)));
/// assert_eq!(world.get::<Health>(boss).unwrap().0, 50);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither a component nor a bundle",
    label = "cannot be given to an entity",
    note = "the type of each value needs `#[derive(Component)]`, or `#[derive(Bundle)]` if its fields are components",
    note = "in a tuple, look for the element that has neither derive; a tuple holds at most 16, so nest the tuples for more: `((a, b), (c, d))`"
)]
pub trait Bundle: Send + 'static {
    #[doc(hidden)]
    fn into_parts(self) -> impl Parts;
}

/// A bundle as nested tuples of single components.
pub trait Parts: Write {}

impl<T: Write> Parts for T {}

/// Writes a bundle's components: one row with `write`, or a batch with the other methods.
///
/// No other crate can name this trait. So no user code runs, and nothing can panic, while a row is
/// half written.
pub trait Write: 'static {
    /// The values that were replaced, to be dropped once the row is whole.
    type Replaced;

    /// A `Vec` for each part.
    type Columns;

    fn register(storage: &mut Storage, ids: &mut Vec<ComponentId>);
    fn write(self, row: &mut RowWriter<'_>) -> Self::Replaced;

    /// Takes the parts' columns out of `table`, which must have a different one for each.
    fn take_columns(table: &mut Table, ids: &mut PartIds<'_>) -> Self::Columns;
    fn reserve(columns: &mut Self::Columns, rows: usize);

    /// Puts the parts `offset` rows past their columns' ends.
    ///
    /// # Safety
    /// More than `offset` rows must have been reserved.
    unsafe fn stage(self, columns: &mut Self::Columns, offset: usize);

    /// Adds `rows` to the length of each column, and puts it back into `table`.
    ///
    /// # Safety
    /// The first `rows` offsets must have been staged.
    unsafe fn commit(
        columns: &mut Self::Columns,
        rows: usize,
        table: &mut Table,
        ids: &mut PartIds<'_>,
    );
}

/// The ids of a bundle's parts, in the order in which they were registered.
type PartIds<'a> = slice::Iter<'a, ComponentId>;

/// The row that a bundle is being written to.
pub struct RowWriter<'a> {
    pub(super) ids: PartIds<'a>,
    pub(super) table: &'a mut Table,
    pub(super) sparse: &'a mut SparseSets,
    pub(super) entity: Entity,
    pub(super) row: usize,
    pub(super) now: WriteVersion,
}

/// A single component of a bundle.
pub struct One<C>(C);

#[diagnostic::do_not_recommend]
impl<C: Component> Bundle for C {
    #[inline]
    fn into_parts(self) -> impl Parts {
        One(self)
    }
}

impl<C: Component> Write for One<C> {
    type Replaced = Option<C>;
    type Columns = Vec<C>;

    fn register(storage: &mut Storage, ids: &mut Vec<ComponentId>) {
        ids.push(storage.register::<C>());
    }

    #[inline]
    fn take_columns(table: &mut Table, ids: &mut PartIds<'_>) -> Vec<C> {
        mem::take(&mut next_column(table, ids).edit())
    }

    #[inline]
    fn reserve(column: &mut Vec<C>, rows: usize) {
        column.reserve(rows);
    }

    #[inline]
    unsafe fn stage(self, column: &mut Vec<C>, offset: usize) {
        // SAFETY: the caller has reserved this row.
        unsafe { column.as_mut_ptr().add(column.len() + offset).write(self.0) };
    }

    #[inline]
    unsafe fn commit(column: &mut Vec<C>, rows: usize, table: &mut Table, ids: &mut PartIds<'_>) {
        // SAFETY: the caller has written these values.
        unsafe { column.set_len(column.len() + rows) };
        mem::swap(column, &mut next_column(table, ids).edit());
    }

    #[inline]
    fn write(self, row: &mut RowWriter<'_>) -> Option<C> {
        let id = *row.ids.next().expect("each part has an id");
        match row.table.column_mut(id) {
            Some(column) => column.edit().put(row.row, self.0),
            None => row.sparse[id].insert(row.entity, self.0, row.now),
        }
    }
}

fn next_column<'a>(table: &'a mut Table, ids: &mut PartIds<'_>) -> &'a mut Column {
    ids.next().and_then(|&id| table.column_mut(id)).expect("each part has a column")
}

macro_rules! tuple {
    ($($item:ident $index:tt)*) => {
        #[allow(clippy::unused_unit, reason = "the empty tuple")]
        impl<$($item: Bundle),*> Bundle for ($($item,)*) {
            #[inline]
            fn into_parts(self) -> impl Parts {
                ($(self.$index.into_parts(),)*)
            }
        }

        #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple")]
        impl<$($item: Write),*> Write for ($($item,)*) {
            type Replaced = ($($item::Replaced,)*);
            type Columns = ($($item::Columns,)*);

            fn register(storage: &mut Storage, ids: &mut Vec<ComponentId>) {
                $($item::register(storage, ids);)*
            }

            #[inline]
            fn take_columns(table: &mut Table, ids: &mut PartIds<'_>) -> Self::Columns {
                ($($item::take_columns(table, ids),)*)
            }

            #[inline]
            fn reserve(columns: &mut Self::Columns, rows: usize) {
                $($item::reserve(&mut columns.$index, rows);)*
            }

            #[inline]
            unsafe fn stage(self, columns: &mut Self::Columns, offset: usize) {
                // SAFETY: the caller's promise covers every column.
                $(unsafe { self.$index.stage(&mut columns.$index, offset) };)*
            }

            #[inline]
            unsafe fn commit(columns: &mut Self::Columns, rows: usize, table: &mut Table, ids: &mut PartIds<'_>) {
                // SAFETY: the caller's promise covers every column.
                $(unsafe { $item::commit(&mut columns.$index, rows, table, ids) };)*
            }

            #[inline]
            fn write(self, row: &mut RowWriter<'_>) -> Self::Replaced {
                ($(self.$index.write(row),)*)
            }
        }
    };
}

for_tuples!(tuple);

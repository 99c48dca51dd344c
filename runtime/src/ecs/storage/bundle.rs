//! Sets of components that are given to an entity together.
#![expect(unsafe_code, reason = "a batch writes its rows first and counts them once")]

use std::convert::Infallible;
use std::{mem, slice};

use super::required::Required;
use super::sparse::SparseSets;
use super::table::ColumnIndex;
use super::{Column, ComponentId, Storage, Table, WriteVersion};
use crate::ecs::data::Component;
use crate::ecs::entity::Entity;

/// One component, a tuple of bundles, an `Option` of a bundle, or a struct of bundles that derives
/// this trait.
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

/// Whether the bundles that `into_parts` takes are [plain](Write::IS_PLAIN).
pub(crate) const fn is_plain<B, P: Parts>(_into_parts: &impl Fn(B) -> P) -> bool {
    P::IS_PLAIN
}

/// Which of a bundle's `Option`s are `Some`: one bit for each, in the order in which they are met.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Shape(u64);

impl Shape {
    /// With every `Option` present.
    pub(super) const WHOLE: Self = Self(u64::MAX);

    #[inline]
    pub(super) fn of<P: Parts>(parts: &P) -> Self {
        const { assert!(P::OPTIONS <= u64::BITS, "a bundle holds at most 64 `Option`s") };
        let (mut shape, mut bit) = (Self::WHOLE, 1_u64);
        parts.for_each_option(&mut |is_some| {
            shape.0 &= if is_some { u64::MAX } else { !bit };
            bit <<= 1;
        });
        shape
    }

    fn next_is_some(&mut self) -> bool {
        let is_some = self.0 & 1 == 1;
        self.0 = self.0.rotate_right(1);
        is_some
    }
}

/// A [`Write::register`].
pub(super) type RegisterFn = fn(&mut Storage, &mut Vec<ComponentId>, &mut Shape);

impl Storage {
    /// Adds the id of each component that the bundles which `into_parts` takes can hold.
    pub(crate) fn register_bundle<B, P: Parts>(
        &mut self,
        _into_parts: impl Fn(B) -> P,
        ids: &mut Vec<ComponentId>,
    ) {
        P::register(self, ids, &mut { Shape::WHOLE });
    }

    /// Adds the id of each component that `parts` holds. Those inside a `None` are left out.
    pub(crate) fn register_parts<P: Parts>(&mut self, parts: &P, ids: &mut Vec<ComponentId>) {
        P::register(self, ids, &mut Shape::of(parts));
    }
}

/// Writes a bundle's components: one row with `write`, or a batch with the other methods.
///
/// No other crate can name this trait. So no user code runs, and nothing can panic, while a row is
/// half written.
pub trait Write: 'static {
    /// The values that were replaced, to be dropped once the row is whole.
    type Replaced;

    /// A `Vec` for each part.
    type Columns;

    /// Whether writing it is all there is to do: it has no `Option`, and none of its components has
    /// a hook, is a relation or requires another. Only such bundles are written as a batch.
    const IS_PLAIN: bool;
    /// Whether all of its components are declared `sparse`.
    const IS_SPARSE: bool;
    /// How many `Option`s it has.
    const OPTIONS: u32;

    /// Tells `visit` whether each `Option` is `Some`, but for those inside a `None`.
    fn for_each_option(&self, visit: &mut impl FnMut(bool));
    /// Adds the ids of the parts that a bundle of this shape has.
    fn register(storage: &mut Storage, ids: &mut Vec<ComponentId>, shape: &mut Shape);
    fn write(self, row: &mut RowWriter<'_>) -> Self::Replaced;
    /// Like `write`, with no table involved, for a bundle that `IS_SPARSE`.
    fn write_sparse(self, storage: &mut Storage, entity: Entity) -> Self::Replaced;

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
    /// The column of the next part, if that is known without its id.
    pub(super) next_column: Option<ColumnIndex>,
    pub(super) table: &'a mut Table,
    pub(super) sparse: &'a mut SparseSets,
    pub(super) entity: Entity,
    pub(super) row: usize,
    pub(super) now: WriteVersion,
}

impl RowWriter<'_> {
    /// Completes the row, and only then drops the values that it had.
    #[inline]
    pub(super) fn write<P: Parts>(mut self, parts: P, required: &mut [Required]) {
        if const { !P::IS_PLAIN } {
            self.write_required(required);
        }
        drop(parts.write(&mut self));
    }

    fn write_required(&mut self, required: &mut [Required]) {
        for Required { id, staged, .. } in required.iter_mut().filter(|it| it.staged.len() > 0) {
            match self.table.column_mut(*id) {
                Some(to) => Column::move_row(0, slice::from_mut(staged), slice::from_mut(to), true),
                None => self.sparse[*id].move_in(self.entity, staged, 0, self.now),
            }
        }
    }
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

    const IS_PLAIN: bool = !C::DESCRIPTOR.is_hooked && C::DESCRIPTOR.callbacks.requires.is_none();
    const IS_SPARSE: bool = C::DESCRIPTOR.is_sparse();
    const OPTIONS: u32 = 0;

    #[inline]
    fn for_each_option(&self, _: &mut impl FnMut(bool)) {}

    fn register(storage: &mut Storage, ids: &mut Vec<ComponentId>, _: &mut Shape) {
        ids.push(storage.register::<C>());
    }

    #[inline]
    fn write_sparse(self, storage: &mut Storage, entity: Entity) -> Option<C> {
        let now = storage.clock.now();
        storage.sparse_set::<C>().insert(entity, self.0, now)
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
        let column = match row.next_column.take() {
            Some(index) => row.table.column_at(index),
            None => row.table.column_mut(id),
        };
        match column {
            Some(column) => column.edit().put(row.row, self.0),
            None => row.sparse[id].insert(row.entity, self.0, row.now),
        }
    }
}

#[diagnostic::do_not_recommend]
impl<B: Bundle> Bundle for Option<B> {
    #[inline]
    fn into_parts(self) -> impl Parts {
        self.map(B::into_parts)
    }
}

impl<P: Write> Write for Option<P> {
    type Replaced = Option<P::Replaced>;
    /// It is not plain, so no batch is ever made of it.
    type Columns = Infallible;

    const IS_PLAIN: bool = false;
    const IS_SPARSE: bool = P::IS_SPARSE;
    const OPTIONS: u32 = P::OPTIONS + 1;

    #[inline]
    fn for_each_option(&self, visit: &mut impl FnMut(bool)) {
        visit(self.is_some());
        if let Some(parts) = self {
            parts.for_each_option(visit);
        }
    }

    fn register(storage: &mut Storage, ids: &mut Vec<ComponentId>, shape: &mut Shape) {
        if shape.next_is_some() {
            P::register(storage, ids, shape);
        }
    }

    #[inline]
    fn write(self, row: &mut RowWriter<'_>) -> Self::Replaced {
        self.map(|parts| parts.write(row))
    }

    fn write_sparse(self, storage: &mut Storage, entity: Entity) -> Self::Replaced {
        self.map(|parts| parts.write_sparse(storage, entity))
    }

    fn take_columns(_: &mut Table, _: &mut PartIds<'_>) -> Infallible {
        unreachable!("only plain bundles are written as a batch")
    }

    fn reserve(_: &mut Infallible, _: usize) {}

    unsafe fn stage(self, _: &mut Infallible, _: usize) {}

    unsafe fn commit(_: &mut Infallible, _: usize, _: &mut Table, _: &mut PartIds<'_>) {}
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

            const IS_PLAIN: bool = true $(&& $item::IS_PLAIN)*;
            const IS_SPARSE: bool = true $(&& $item::IS_SPARSE)*;
            const OPTIONS: u32 = 0 $(+ $item::OPTIONS)*;

            #[inline]
            fn for_each_option(&self, visit: &mut impl FnMut(bool)) {
                $(self.$index.for_each_option(visit);)*
            }

            fn register(storage: &mut Storage, ids: &mut Vec<ComponentId>, shape: &mut Shape) {
                $($item::register(storage, ids, shape);)*
            }

            #[inline]
            fn write_sparse(self, storage: &mut Storage, entity: Entity) -> Self::Replaced {
                ($(self.$index.write_sparse(storage, entity),)*)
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

//! What a query can ask of each entity, and what it can filter by.

use std::marker::PhantomData;
use std::ops::Range;
use std::ptr::NonNull;
use std::slice;

use crate::ecs::access::{Access, AccessMode};
use crate::ecs::data::Component;
use crate::ecs::entity::Entity;
use crate::ecs::storage::{ComponentId, Disabled, Holders, Storage, Table};

/// What [`Fetch`] and [`Filter`] share. It cannot be named outside this crate.
pub trait Term {
    const ACCESS: Access;
    /// Whether it names [`Disabled`], which makes a query consider disabled entities.
    const NAMES_DISABLED: bool = false;
    /// Whether it needs a component that is declared `sparse`, so that `holders` has an answer.
    const NEEDS_SPARSE: bool = false;
    type Ids: Copy + Send;
    /// Where the values of one row are. Unless the term is sparse, later rows follow them.
    type Pointers: Copy;

    fn ids(storage: &Storage) -> Self::Ids;
    fn register(storage: &mut Storage);
    /// Whether it names a sparse component, so that each row must be looked up separately.
    fn has_sparse(ids: Self::Ids) -> bool;
    /// Whether any row of `table` could match.
    fn matches_table(ids: Self::Ids, table: &Table) -> bool;
    /// `None` if the row, which must exist, does not match.
    fn pointers(
        ids: Self::Ids,
        storage: &Storage,
        table: &Table,
        row: usize,
    ) -> Option<Self::Pointers>;

    /// The holders of the rarest `sparse` component that it needs. No other entity can match.
    #[inline]
    fn holders(_: Self::Ids, _: &Storage) -> Option<Holders<'_>> {
        None
    }

    /// Whether a query with this term passes over the whole of `table`, whatever else it asks for.
    #[inline]
    fn hides(table: &Table) -> bool {
        !Self::NAMES_DISABLED && table.is_disabled()
    }

    /// Marks what it borrows mutably as written, in `rows` of `table`.
    #[inline]
    fn mark_written(_: Self::Ids, _: &Storage, _: &Table, _: Range<usize>) {}
}

/// What a query yields for each entity: `&C`, `&mut C`, an `Option` of either, [`Entity`], or a
/// tuple of those.
#[diagnostic::on_unimplemented(
    message = "a query cannot fetch `{Self}`",
    label = "not a component by reference",
    note = "a query fetches `&C`, `&mut C`, an `Option` of either, `Entity`, or a tuple of those, where `C` has `#[derive(Component)]`"
)]
pub trait Fetch: Term {
    /// What one entity yields.
    type Item<'a>;
    /// What one chunk yields: the same, with slices in place of references.
    type Slices<'a>;
    /// The same, with `&` in place of `&mut`.
    type ReadOnly: Fetch<Ids = Self::Ids, Pointers = Self::Pointers>;

    /// # Safety
    /// The row `offset` after `pointers` must exist, and the caller must have the right to borrow
    /// it as `ACCESS` says for `'a`.
    #[doc(hidden)]
    unsafe fn item<'a>(pointers: Self::Pointers, offset: usize) -> Self::Item<'a>;

    /// # Safety
    /// As for `item`, for each of the `len` rows.
    #[doc(hidden)]
    unsafe fn slices<'a>(pointers: Self::Pointers, offset: usize, len: usize) -> Self::Slices<'a>;
}

/// Which entities a query visits: [`With`], [`Without`], [`Or`](crate::Or), or a tuple of those.
#[diagnostic::on_unimplemented(
    message = "a query cannot filter by `{Self}`",
    label = "not a filter",
    note = "a filter is `With<C>`, `Without<C>`, `Or<(A, B)>` of two filters or more, or a tuple of those, where `C` has `#[derive(Component)]`"
)]
pub trait Filter: Term {}

/// Keeps the entities that have a `C`, without borrowing it.
///
/// ```
/// # use tickwork::prelude::*;
/// #[derive(Component, Clone)]
/// struct Enemy;
///
/// let mut world = World::new();
/// let (orc, tree) = (world.spawn(Enemy), world.spawn(LocalTransform::IDENTITY));
/// assert!(world.query_filtered::<Entity, With<Enemy>>().eq([orc]));
/// assert!(world.query_filtered::<Entity, Without<Enemy>>().eq([tree]));
/// ```
#[derive(Debug)]
pub struct With<C>(PhantomData<C>);

/// Keeps the entities that have no `C`. See [`With`] for an example.
#[derive(Debug)]
pub struct Without<C>(PhantomData<C>);

macro_rules! component_term {
    ($type:ty, $mode:ident, $pointers:ty, |$address:ident| $found:expr) => {
        #[diagnostic::do_not_recommend]
        impl<C: Component> Term for $type {
            const ACCESS: Access = Access::one(C::DESCRIPTOR.info, AccessMode::$mode);
            const NAMES_DISABLED: bool = Disabled::is::<C>();
            const NEEDS_SPARSE: bool = C::DESCRIPTOR.is_sparse() && AccessMode::$mode.requires();
            type Ids = ComponentId;
            type Pointers = $pointers;

            #[inline]
            fn holders(id: ComponentId, storage: &Storage) -> Option<Holders<'_>> {
                Self::NEEDS_SPARSE.then(|| storage.holders(id))
            }

            #[inline]
            fn ids(storage: &Storage) -> ComponentId {
                storage.id_of::<C>()
            }

            fn register(storage: &mut Storage) {
                storage.register::<C>();
            }

            #[inline]
            fn has_sparse(id: ComponentId) -> bool {
                id.is_sparse()
            }

            #[inline]
            fn matches_table(id: ComponentId, table: &Table) -> bool {
                id.is_sparse() || AccessMode::$mode.admits(table.has(id))
            }

            #[inline]
            fn pointers(
                id: ComponentId,
                storage: &Storage,
                table: &Table,
                row: usize,
            ) -> Option<$pointers> {
                let cell = storage.cell(id, table, row);
                let $address = cell.and_then(|(column, at)| NonNull::<C>::new(column.address(at)));
                $found
            }

            #[inline]
            fn mark_written(id: ComponentId, storage: &Storage, table: &Table, rows: Range<usize>) {
                if const { AccessMode::$mode.writes() } {
                    storage.mark_written(id, table, rows);
                }
            }
        }
    };
}

component_term!(&C, Read, NonNull<C>, |address| address);
component_term!(&mut C, Write, NonNull<C>, |address| address);
component_term!(Option<&C>, ReadIfPresent, Option<NonNull<C>>, |address| Some(address));
component_term!(Option<&mut C>, WriteIfPresent, Option<NonNull<C>>, |address| Some(address));
component_term!(With<C>, With, (), |address| address.is_some().then_some(()));
component_term!(Without<C>, Without, (), |address| address.is_none().then_some(()));

#[diagnostic::do_not_recommend]
impl<C: Component> Filter for With<C> {}
#[diagnostic::do_not_recommend]
impl<C: Component> Filter for Without<C> {}

macro_rules! component_fetch {
    ($($mut:ident)?; $slice:ident) => {
        #[diagnostic::do_not_recommend]
        impl<'x, C: Component> Fetch for &'x $($mut)? C {
            type Item<'a> = &'a $($mut)? C;
            type Slices<'a> = &'a $($mut)? [C];
            type ReadOnly = &'x C;

            #[inline]
            unsafe fn item<'a>(first: NonNull<C>, offset: usize) -> Self::Item<'a> {
                // SAFETY: the caller vouches for the row and for the borrow.
                unsafe { &$($mut)? *first.as_ptr().add(offset) }
            }

            #[inline]
            unsafe fn slices<'a>(first: NonNull<C>, offset: usize, len: usize) -> Self::Slices<'a> {
                // SAFETY: the caller vouches for the rows and for the borrow.
                unsafe { slice::$slice(first.as_ptr().add(offset), len) }
            }
        }

        #[diagnostic::do_not_recommend]
        impl<'x, C: Component> Fetch for Option<&'x $($mut)? C> {
            type Item<'a> = Option<&'a $($mut)? C>;
            type Slices<'a> = Option<&'a $($mut)? [C]>;
            type ReadOnly = Option<&'x C>;

            #[inline]
            unsafe fn item<'a>(first: Self::Pointers, offset: usize) -> Self::Item<'a> {
                // SAFETY: the caller's promise is passed on.
                Some(unsafe { <&$($mut)? C>::item(first?, offset) })
            }

            #[inline]
            unsafe fn slices<'a>(first: Self::Pointers, offset: usize, len: usize) -> Self::Slices<'a> {
                // SAFETY: the caller's promise is passed on.
                Some(unsafe { <&$($mut)? C>::slices(first?, offset, len) })
            }
        }
    };
}

component_fetch!(; from_raw_parts);
component_fetch!(mut; from_raw_parts_mut);

impl Term for Entity {
    const ACCESS: Access = Access::NONE;
    type Ids = ();
    type Pointers = NonNull<Self>;

    fn ids(_: &Storage) {}

    fn register(_: &mut Storage) {}

    #[inline]
    fn has_sparse((): ()) -> bool {
        false
    }

    #[inline]
    fn matches_table((): (), _: &Table) -> bool {
        true
    }

    #[inline]
    fn pointers((): (), _: &Storage, table: &Table, row: usize) -> Option<NonNull<Self>> {
        Some(NonNull::from(&table.entities()[row..]).cast())
    }
}

#[diagnostic::do_not_recommend]
impl Fetch for Entity {
    type Item<'a> = Self;
    type Slices<'a> = &'a [Self];
    type ReadOnly = Self;

    #[inline]
    unsafe fn item<'a>(first: NonNull<Self>, offset: usize) -> Self::Item<'a> {
        // SAFETY: the caller vouches for the row.
        unsafe { first.add(offset).read() }
    }

    #[inline]
    unsafe fn slices<'a>(first: NonNull<Self>, offset: usize, len: usize) -> &'a [Self] {
        // SAFETY: the caller vouches for the rows.
        unsafe { slice::from_raw_parts(first.as_ptr().add(offset), len) }
    }
}

macro_rules! tuple {
    ($($item:ident $index:tt)*) => {
        #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple")]
        impl<$($item: Term),*> Term for ($($item,)*) {
            const ACCESS: Access = Access::All(&[$($item::ACCESS),*]);
            const NAMES_DISABLED: bool = false $(|| $item::NAMES_DISABLED)*;
            const NEEDS_SPARSE: bool = false $(|| $item::NEEDS_SPARSE)*;
            type Ids = ($($item::Ids,)*);
            type Pointers = ($($item::Pointers,)*);

            #[inline]
            fn holders(ids: Self::Ids, storage: &Storage) -> Option<Holders<'_>> {
                let fewest = None;
                $(let fewest = Holders::fewer(fewest, $item::holders(ids.$index, storage));)*
                fewest
            }

            #[inline]
            fn ids(storage: &Storage) -> Self::Ids {
                ($($item::ids(storage),)*)
            }

            fn register(storage: &mut Storage) {
                $($item::register(storage);)*
            }

            #[inline]
            fn has_sparse(ids: Self::Ids) -> bool {
                false $(|| $item::has_sparse(ids.$index))*
            }

            #[inline]
            fn matches_table(ids: Self::Ids, table: &Table) -> bool {
                true $(&& $item::matches_table(ids.$index, table))*
            }

            #[inline]
            fn pointers(ids: Self::Ids, storage: &Storage, table: &Table, row: usize) -> Option<Self::Pointers> {
                Some(($($item::pointers(ids.$index, storage, table, row)?,)*))
            }

            #[inline]
            fn mark_written(ids: Self::Ids, storage: &Storage, table: &Table, rows: Range<usize>) {
                $($item::mark_written(ids.$index, storage, table, rows.clone());)*
            }
        }

        impl<$($item: Filter),*> Filter for ($($item,)*) {}

        #[allow(unused_variables, unused_unsafe, clippy::unused_unit, reason = "the empty tuple")]
        impl<$($item: Fetch),*> Fetch for ($($item,)*) {
            type Item<'a> = ($($item::Item<'a>,)*);
            type Slices<'a> = ($($item::Slices<'a>,)*);
            type ReadOnly = ($($item::ReadOnly,)*);

            #[inline]
            unsafe fn item<'a>(pointers: Self::Pointers, offset: usize) -> Self::Item<'a> {
                // SAFETY: the caller's promise covers every item.
                unsafe { ($($item::item(pointers.$index, offset),)*) }
            }

            #[inline]
            unsafe fn slices<'a>(pointers: Self::Pointers, offset: usize, len: usize) -> Self::Slices<'a> {
                // SAFETY: the caller's promise covers every item.
                unsafe { ($($item::slices(pointers.$index, offset, len),)*) }
            }
        }
    };
}

for_tuples!(tuple);

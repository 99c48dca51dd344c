//! The filter that passes an entity if any one of several does.

use std::marker::PhantomData;

use super::fetch::{Filter, Term, With, Without};
use crate::ecs::access::Access;
use crate::ecs::storage::{Disabled, Storage, Table};

/// Keeps the entities that pass at least one of a tuple of filters.
///
/// ```
/// # use tickwork::{Or, prelude::*};
/// # #[derive(Component)] struct Burning;
/// # #[derive(Component)] struct Poisoned;
/// # #[derive(Component)] struct Health(u32);
/// type Suffering = Or<(With<Burning>, With<Poisoned>)>;
///
/// #[system(group = FixedStep, filter = Suffering)]
/// fn suffer(health: &mut Health) {
///     health.0 -= 1;
/// }
///
/// let mut world = World::new();
/// let (ill, _well) = (world.spawn((Health(9), Poisoned)), world.spawn(Health(9)));
/// assert!(world.query_filtered::<Entity, Suffering>().eq([ill]));
/// ```
#[derive(Debug)]
pub struct Or<Filters>(PhantomData<Filters>);

/// Keeps every entity, disabled or not. The runtime's own passes must not miss any.
pub(crate) type EvenDisabled = Or<(With<Disabled>, Without<Disabled>)>;

macro_rules! tuple {
    ($($item:ident $index:tt)*) => {
        #[allow(unused_variables, reason = "the empty tuple")]
        impl<$($item: Filter),*> Term for Or<($($item,)*)> {
            const ACCESS: Access = Access::AnyOf(&<($($item,)*)>::ACCESS);
            const NAMES_DISABLED: bool = <($($item,)*)>::NAMES_DISABLED;
            type Ids = ($($item::Ids,)*);
            type Pointers = ();

            #[inline]
            fn ids(storage: &Storage) -> Self::Ids {
                <($($item,)*)>::ids(storage)
            }

            fn register(storage: &mut Storage) {
                <($($item,)*)>::register(storage);
            }

            #[inline]
            fn has_sparse(ids: Self::Ids) -> bool {
                <($($item,)*)>::has_sparse(ids)
            }

            #[inline]
            fn matches_table(ids: Self::Ids, table: &Table) -> bool {
                false $(|| $item::matches_table(ids.$index, table))*
            }

            #[inline]
            fn pointers(ids: Self::Ids, storage: &Storage, table: &Table, row: usize) -> Option<()> {
                (false $(|| $item::pointers(ids.$index, storage, table, row).is_some())*).then_some(())
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($item: Filter),*> Filter for Or<($($item,)*)> {}
    };
}

for_tuples!(tuple);

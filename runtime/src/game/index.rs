//! Indexes: caches that follow a world's rows, and that a system takes as a parameter.
//!
//! An index is in no snapshot. Systems that take the same type of index share one. Each updates it as
//! it begins, which costs nothing if another has just done so.
#![expect(unsafe_code, reason = "a parameter borrows from the world through a pointer")]

use std::any::{Any, TypeId};
use std::cell::UnsafeCell;
use std::mem;
use std::ptr::NonNull;

use rustc_hash::FxHashMap;

use crate::ecs::{Realm, World};

/// A cache whose answers depend only on the world's present state.
pub(crate) trait Index: Sized + Send + Sync + 'static {
    /// Whether it holds the display entities that the frame phases see. The ticks and the frames then
    /// have one each.
    const HOLDS_DISPLAY_ENTITIES: bool;

    /// It must be cheap, since one stands in for the index during each update.
    fn empty() -> Self;

    /// Called once, when a world first needs the index.
    fn prepare(_: &mut World) {}

    fn update(&mut self, world: &World);
}

/// Each value is an `UnsafeCell` of the index that its key names, and is never removed.
#[derive(Default)]
pub(crate) struct Indexes(FxHashMap<(TypeId, Realm), Box<dyn Any + Send>>);

/// The address of an index. Only the parameters that `index_param!` declares follow it.
pub struct IndexAddress<I>(pub(crate) NonNull<I>);

impl World {
    /// The index for the entities that are visible now. Its address is valid as long as the world is.
    pub(crate) fn index_address<I: Index>(&mut self) -> IndexAddress<I> {
        let visible = self.storage().visible_realm();
        let realm = if I::HOLDS_DISPLAY_ENTITIES { visible } else { Realm::Simulation };
        let key = (TypeId::of::<I>(), realm);
        if !self.extensions.indexes.0.contains_key(&key) {
            I::prepare(self);
            self.extensions.indexes.0.insert(key, Box::new(UnsafeCell::new(I::empty())));
        }
        let cell = self.extensions.indexes.0[&key].downcast_ref::<UnsafeCell<I>>();
        IndexAddress(NonNull::from_ref(cell.expect("the key names its type")).cast())
    }

    fn replace_index<I: Index>(&mut self, index: I) -> I {
        // SAFETY: the world is borrowed mutably, so no system's function is running and reading the index.
        mem::replace(unsafe { self.index_address().0.as_mut() }, index)
    }

    /// Updates an index, and lends it beside the world. After a panic the next update starts from an
    /// empty index.
    pub(crate) fn with_index<I: Index, R>(
        &mut self,
        work: impl FnOnce(&mut I, &mut Self) -> R,
    ) -> R {
        let mut index = self.replace_index(I::empty());
        index.update(self);
        let result = work(&mut index, self);
        self.replace_index(index);
        result
    }
}

/// Lets a system take an [`Index`] by `&`. The access lists all that its update reads.
macro_rules! index_param {
    ([$($generics:tt)*] $index:ty: $access:expr) => {
        #[expect(unsafe_code, reason = "it borrows from the world through a pointer")]
        // SAFETY: during the run it borrows only the index, which is `Sync`, and which nothing writes
        // without a mutable borrow of the world.
        unsafe impl<$($generics)*> $crate::ecs::Param for &'static $index {
            const INFO: $crate::ecs::ParamInfo =
                $crate::ecs::ParamInfo::new($crate::ecs::ParamKind::Index, $access);
            type State = $crate::game::index::IndexAddress<$index>;
            type Stored = ();
            type Chunk<'a> = &'a $index;
            type Item<'a> = &'a $index;

            fn state(setup: &mut $crate::ecs::Setup<'_>, _: $crate::ecs::StateVTable<()>) -> Self::State {
                setup.before_each_run(|world| world.with_index(|_: &mut $index, _| {}));
                $crate::game::index::IndexAddress(std::ptr::NonNull::dangling())
            }

            unsafe fn prepare(
                address: &mut Self::State,
                mut cx: $crate::ecs::ParamContext,
            ) -> Result<(), $crate::ecs::MissingSingleton> {
                // SAFETY: nothing else is using the world.
                *address = unsafe { cx.world.as_mut() }.index_address();
                Ok(())
            }

            #[inline]
            unsafe fn chunk(address: &mut Self::State, _: $crate::ecs::RowRange, _: usize) -> Self::Chunk<'_> {
                // SAFETY: it was prepared, and no update can come before the function has returned.
                unsafe { address.0.as_ref() }
            }

            #[inline]
            unsafe fn item<'a>(index: &'a mut Self::Chunk<'_>, _: usize) -> Self::Item<'a> {
                index
            }
        }
    };
}

pub(crate) use index_param;

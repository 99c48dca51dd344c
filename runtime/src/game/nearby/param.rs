//! The indexes of one world, and how a system gets one.
//!
//! Systems that take the same `Nearby<T, F>` share an index. Each updates it as it begins, which costs
//! nothing if another has just done so.
#![expect(unsafe_code, reason = "a parameter borrows from the world through a pointer")]

use std::any::{Any, TypeId};
use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::mem;
use std::ptr::NonNull;

use rustc_hash::FxHashMap;

use super::Nearby;
use super::follower::Follower;
use super::layers::Layers;
use super::positioned::{Point, Positioned};
use super::source::TypedSource;
use crate::ecs::{
    Access, AccessMode, Data, Filter, Hierarchy, MissingSingleton, Param, ParamContext, ParamInfo,
    ParamKind, Realm, RowRange, Setup, StateVTable, World,
};

/// Each value is an `UnsafeCell` of the `Nearby` that its key names, and is never removed.
///
/// The ticks and the frames have an index each, because only the frames see display entities.
#[derive(Default)]
pub(crate) struct Indexes(FxHashMap<(TypeId, Realm), Box<dyn Any + Send>>);

impl<T: Positioned, F: Filter + 'static> Nearby<T, F> {
    /// The filter is inside an `AnyOf`, so that it proves no system apart from this one: an ancestor's
    /// transform is read whether or not the ancestor passes.
    const ACCESS: Access = Access::All(&[
        Access::one(T::DESCRIPTOR.info, AccessMode::Read),
        Access::one(Hierarchy::DESCRIPTOR.info, AccessMode::Read),
        Access::AnyOf(&F::ACCESS),
    ]);

    fn empty() -> Self {
        Self { follower: Follower::default(), layers: Layers::new(T::Point::AXES), of: PhantomData }
    }

    /// The world's index for the entities that are visible now. It is valid as long as the world is.
    fn of(world: &mut World) -> NonNull<Self> {
        let key = (TypeId::of::<Self>(), world.storage().visible_realm());
        if !world.extensions.nearby.0.contains_key(&key) {
            world.register_query::<(&T, F)>();
            world.extensions.nearby.0.insert(key, Box::new(UnsafeCell::new(Self::empty())));
        }
        let cell = world.extensions.nearby.0[&key].downcast_ref::<UnsafeCell<Self>>();
        NonNull::from_ref(cell.expect("the key names its type")).cast()
    }

    fn update(world: &mut World) {
        // SAFETY: the world is borrowed mutably, so no system's function is running and reading the
        // index. The update reaches the index in no other way.
        let place = unsafe { Self::of(world).as_mut() };
        // If the game's `position` or `compose` panics, the next update starts from an empty index.
        let mut index = mem::replace(place, Self::empty());
        index.follower.update(world, &TypedSource::<T, F>::new(world), &mut index.layers);
        *place = index;
    }
}

/// The address of an index. Only [`Param::chunk`] follows it.
pub struct IndexAddress<T, F>(NonNull<Nearby<T, F>>);

// SAFETY: during the run it borrows only the index, which is `Sync`, and which nothing writes without
// a mutable borrow of the world.
unsafe impl<T: Positioned, F: Filter + 'static> Param for &'static Nearby<T, F> {
    const INFO: ParamInfo = ParamInfo::new(ParamKind::Index, Nearby::<T, F>::ACCESS);
    type State = IndexAddress<T, F>;
    type Stored = ();
    type Chunk<'a> = &'a Nearby<T, F>;
    type Item<'a> = &'a Nearby<T, F>;

    fn state(setup: &mut Setup<'_>, _: StateVTable<()>) -> Self::State {
        setup.before_each_run(Nearby::<T, F>::update);
        IndexAddress(NonNull::dangling())
    }

    unsafe fn prepare(
        address: &mut Self::State,
        mut cx: ParamContext,
    ) -> Result<(), MissingSingleton> {
        // SAFETY: nothing else is using the world.
        address.0 = Nearby::of(unsafe { cx.world.as_mut() });
        Ok(())
    }

    #[inline]
    unsafe fn chunk(address: &mut Self::State, _: RowRange, _: usize) -> Self::Chunk<'_> {
        // SAFETY: it was prepared, and no update can come before the function has returned.
        unsafe { address.0.as_ref() }
    }

    #[inline]
    unsafe fn item<'a>(index: &'a mut Self::Chunk<'_>, _: usize) -> Self::Item<'a> {
        index
    }
}

const _: () = {
    const fn is_sync<T: Sync>() {}
    // `T` and `F` are only in a `PhantomData` of a function, so this holds for all of them.
    is_sync::<Nearby<UnsafeCell<()>, UnsafeCell<()>>>();
};

//! The parameters that all the rows of a run share: the world, locals, events, commands, queries.

use std::ptr::{self, NonNull};

use super::{Param, ParamContext};
use crate::ecs::access::{Access, AccessMode, DataKind};
use crate::ecs::command::{Commands, ParallelCommands, Queue};
use crate::ecs::data::{Declaration, Descriptor, Event, StateVTable};
use crate::ecs::entity::{Ids, PerRealm};
use crate::ecs::event::{EventReader, EventWriter};
use crate::ecs::query::{Fetch, Filter, Query, Term};
use crate::ecs::storage::DataType;
use crate::ecs::system::local::Local;
use crate::ecs::system::param_info::{ParamInfo, ParamKind};
use crate::ecs::system::range::RowRange;
use crate::ecs::system::setup::Setup;
use crate::ecs::world::{MissingSingleton, SlotId, World};

/// Implements [`Param`] for `&mut $type`, a borrow of one value for the whole run.
macro_rules! mut_param {
    (impl[$($generics:tt)*] $type:ty {
        info: $info:expr,
        stored: $stored:ty,
        state: |$setup:pat_param, $vtable:pat_param| -> $state_type:ty $new:block,
        prepare: |$prepared:ident, $cx:pat_param| $prepare:expr,
        borrow: |$state:ident| $borrow:expr,
        $($finish:item)?
    }) => {
        // SAFETY: it borrows only its own state, or what its kind stands for.
        #[allow(unused_unsafe, reason = "some of these are their own state")]
        unsafe impl<$($generics)*> Param for &'static mut $type {
            const INFO: ParamInfo = $info;
            type State = $state_type;
            type Stored = $stored;
            type Chunk<'a> = &'a mut $type;
            type Item<'a> = &'a mut $type;

            fn state($setup: &mut Setup<'_>, $vtable: StateVTable<$stored>) -> Self::State $new

            #[inline]
            unsafe fn prepare($prepared: &mut Self::State, $cx: ParamContext) -> Result<(), MissingSingleton> {
                // SAFETY: nothing else is using the world.
                unsafe { $prepare };
                Ok(())
            }

            #[inline(always)]
            unsafe fn chunk($state: &mut Self::State, _: RowRange, _: usize) -> Self::Chunk<'_> {
                // SAFETY: it was prepared, and no other parameter or thread reaches this value.
                unsafe { $borrow }
            }

            #[inline(always)]
            unsafe fn item<'a>(chunk: &'a mut Self::Chunk<'_>, _: usize) -> Self::Item<'a> {
                chunk
            }

            $($finish)?
        }
    };
}

mut_param!(impl[] World {
    info: ParamInfo::bare(ParamKind::World),
    stored: (),
    state: |_, _| -> NonNull<World> { NonNull::dangling() },
    prepare: |world, cx| *world = cx.world,
    borrow: |world| world.as_mut(),
});

/// A slot that is private to one system, and the address of its value in the present run.
pub struct PrivateSlot<T>(SlotId, NonNull<T>);

impl<T: 'static> PrivateSlot<T> {
    /// # Safety
    /// As for [`Param::prepare`].
    #[inline]
    unsafe fn resolve(&mut self, cx: ParamContext) {
        // SAFETY: nothing else is using the world.
        let slots = unsafe { &mut (*cx.world.as_ptr()).slots };
        self.1 = NonNull::from_mut(slots[self.0].get_mut().expect("it has a default"));
    }
}

mut_param!(impl[T: Default + Send + 'static] Local<T> {
    info: ParamInfo::bare(ParamKind::Local),
    stored: Local<T>,
    state: |setup, vtable| -> PrivateSlot<Local<T>> {
        let descriptor = Descriptor::new(DataKind::Singleton, Declaration::private("Local"), vtable);
        let subscriber = setup.private_slot(&descriptor.sent().default(Some(Local::default)), true);
        PrivateSlot(subscriber.slot, NonNull::dangling())
    },
    prepare: |slot, cx| slot.resolve(cx),
    borrow: |slot| slot.1.as_mut(),
});

mut_param!(impl[E: Event] EventReader<E> {
    info: ParamInfo::new(ParamKind::EventReader, Access::one(E::DESCRIPTOR.info, AccessMode::Read)),
    stored: (),
    state: |setup, _| -> PrivateSlot<EventReader<E>> {
        let event = DataType::of::<E>();
        if event.mutability().shared_state.is_some() {
            setup.shared_event = Some(event.info);
        }
        let transient = setup.world.storage.types.is_transient(&event);
        // Orders that wait for a tick differ from machine to machine, so no checksum holds them.
        let checked = !E::DESCRIPTOR.input;
        let subscriber = setup.private_slot(&EventReader::<E>::DESCRIPTOR.transient(transient), checked);
        setup.world.subscribe::<E>(subscriber);
        PrivateSlot(subscriber.slot, NonNull::dangling())
    },
    prepare: |slot, cx| slot.resolve(cx),
    borrow: |slot| slot.1.as_mut(),
});

// Both of these begin by dropping what a run that panicked has left in their buffer.

mut_param!(impl[E: Event] EventWriter<E> {
    info: ParamInfo::new(ParamKind::Buffered { commands: false }, Access::one(E::DESCRIPTOR.info, AccessMode::Write)),
    stored: (),
    state: |_, _| -> EventWriter<E> { EventWriter::default() },
    prepare: |writer, _| writer.clear(),
    borrow: |writer| writer,

    #[inline]
    fn finish(writer: &mut EventWriter<E>, world: &mut World, _: &mut Queue) {
        writer.deliver(world);
    }
});

mut_param!(impl[] ParallelCommands {
    info: ParamInfo::bare(ParamKind::Buffered { commands: true }),
    stored: (),
    state: |setup, _| -> ParallelCommands { ParallelCommands::new(setup.system.name()) },
    prepare: |commands, cx| commands.queue.discard(&mut *cx.world.as_ptr()),
    borrow: |commands| commands,

    fn finish(commands: &mut ParallelCommands, world: &mut World, queue: &mut Queue) {
        queue.append(&mut commands.queue, &mut world.ids);
    }
});

/// What `Commands` are made of, with the pointers of the present run.
pub struct CommandsState {
    queue: *mut Queue,
    ids: *mut PerRealm<Ids>,
    issuer: &'static str,
}

// SAFETY: it borrows the queue and the unused ids, and a system takes it at most once.
unsafe impl Param for &'static mut Commands<'static> {
    const INFO: ParamInfo = ParamInfo::bare(ParamKind::Commands);
    type State = CommandsState;
    type Stored = ();
    type Chunk<'a> = Commands<'a>;
    type Item<'a> = &'a mut Commands<'a>;

    fn state(setup: &mut Setup<'_>, _: StateVTable<()>) -> Self::State {
        CommandsState { queue: ptr::null_mut(), ids: ptr::null_mut(), issuer: setup.system.name() }
    }

    #[inline]
    unsafe fn prepare(state: &mut Self::State, cx: ParamContext) -> Result<(), MissingSingleton> {
        // SAFETY: the context points to a world.
        (state.queue, state.ids) =
            (cx.queue.as_ptr(), unsafe { &raw mut (*cx.world.as_ptr()).ids });
        Ok(())
    }

    #[inline(always)]
    unsafe fn chunk(state: &mut Self::State, _: RowRange, _: usize) -> Commands<'_> {
        // SAFETY: both were prepared, and no other parameter reaches either. If other jobs share the
        // ids, the wave has given each of them a queue and a turn of its own.
        unsafe { Commands::new(&mut *state.queue, NonNull::new_unchecked(state.ids), state.issuer) }
    }

    #[inline(always)]
    unsafe fn item<'a>(commands: &'a mut Commands<'_>, _: usize) -> Self::Item<'a> {
        // SAFETY: the cast only shortens the inner lifetime. That would be unsound if the function
        // could store shorter-lived `Commands` through the reference, but it cannot get any: only
        // this run makes them, and the type is invariant.
        unsafe { NonNull::from_mut(commands).cast().as_mut() }
    }
}

/// A query that only [`Param::chunk`] hands out. Safe code can call [`Param::state`], and until
/// `prepare` the query's pointers dangle.
///
/// ```compile_fail,E0599
/// use tickwork::__private::{Param, Setup, StateVTable};
/// use tickwork::prelude::*;
///
/// fn count(setup: &mut Setup<'_>) -> usize {
///     <&Query<'_, Entity> as Param>::state(setup, StateVTable::new(None, None)).len()
/// }
/// ```
pub struct SealedQuery<Q, F>(Query<'static, Q, F>);

macro_rules! query_param {
    ($($mut:ident)?; $access:ty) => {
        // SAFETY: through `&` a query only reads, and through `&mut` it does as `Q` says.
        unsafe impl<Q: Fetch + 'static, F: Filter + 'static> Param for &'static $($mut)? Query<'static, Q, F> {
            const INFO: ParamInfo = ParamInfo::new(ParamKind::Query, <($access, F)>::ACCESS);
            type State = SealedQuery<Q, F>;
            type Stored = ();
            type Chunk<'a> = &'a mut Query<'static, Q, F>;
            type Item<'a> = &'a $($mut)? Query<'a, Q, F>;

            fn state(setup: &mut Setup<'_>, _: StateVTable<()>) -> Self::State {
                SealedQuery(Query::new(&mut setup.world.storage))
            }

            #[inline]
            unsafe fn prepare(query: &mut Self::State, cx: ParamContext) -> Result<(), MissingSingleton> {
                // SAFETY: the storage does not change during the run, and `validate` has made sure
                // that no other parameter clashes with `INFO`.
                unsafe { query.0.prepare(NonNull::new_unchecked(&raw mut (*cx.world.as_ptr()).storage)) };
                Ok(())
            }

            #[inline(always)]
            unsafe fn chunk(query: &mut Self::State, _: RowRange, _: usize) -> Self::Chunk<'_> {
                &mut query.0
            }

            #[inline(always)]
            unsafe fn item<'a>(query: &'a mut Self::Chunk<'_>, _: usize) -> Self::Item<'a> {
                // SAFETY: as for `Commands`; it can be swapped only with a query of this run.
                unsafe { NonNull::from_mut(*query).cast().as_mut() }
            }
        }
    };
}

query_param!(; Q::ReadOnly);
query_param!(mut; Q);

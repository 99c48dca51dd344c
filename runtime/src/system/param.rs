//! Every type that a system can take, and how it gets its value.
#![expect(unsafe_code, reason = "parameters borrow from the world at once, after `validate`")]
#![expect(clippy::inline_always, reason = "these are part of every loop, in debug builds too")]

use std::marker::PhantomData;
use std::ptr::NonNull;

use super::rows::Span;
use super::setup::Setup;
use super::{Form, Local, Shape};
use crate::access::{Access, Kind, Mode};
use crate::command::{Commands, ParallelCommands, Queue};
use crate::data::{About, Component, Data, Declaration, Event, Keeping};
use crate::entity::Entity;
use crate::event::{EventReader, EventWriter};
use crate::query::{Fetch, Filter, Query, Term};
use crate::storage::Storage;
use crate::world::{Missing, SlotId, World};

/// The rows that a system is about to run on. A system without rows gets dangling ones.
#[derive(Clone, Copy)]
pub struct At {
    pub(super) world: NonNull<World>,
    pub(super) queue: NonNull<Queue>,
    pub(super) span: Span,
    /// Which of the system's parameters is asking.
    pub(super) parameter: usize,
}

impl At {
    /// # Safety
    /// As for [`Param::chunk`].
    #[inline(always)]
    unsafe fn storage<'a>(self) -> &'a Storage {
        // SAFETY: no parameter but `&mut World`, which stands alone, changes the storage itself.
        unsafe { &(*self.world.as_ptr()).storage }
    }
}

/// Does something to each row just before the system's function gets it.
pub trait Escort {
    /// # Safety
    /// `value` must be a component of `row`, in the table that the escort was made for.
    unsafe fn visit<C: Data>(&mut self, value: *const C, row: usize);
}

/// No escort. Each of a system's loops has a type of its own, and so its own copy of the code.
pub(super) struct Alone<const WIDE: bool>;

impl<const WIDE: bool> Escort for Alone<WIDE> {
    #[inline(always)]
    unsafe fn visit<C: Data>(&mut self, _: *const C, _: usize) {}
}

/// A type that a system can take. It cannot be implemented without `unsafe`.
///
/// A run is `prepare`, then `chunk` for each range of rows and `item` for each row, then `finish`.
///
/// # Safety
/// `SHAPE` must own up to all that the parameter borrows.
pub unsafe trait Param: 'static {
    const SHAPE: Shape;
    /// What one system keeps for it. Apart from pointers into the world, it is `Send`.
    type State;
    /// The value that the world keeps for it, if it is a `Local`.
    type Kept;
    /// Passed to the loop as an argument, which tells the optimiser that no two overlap.
    type Chunk<'a>;
    type Item<'a>;

    fn state(setup: &mut Setup<'_>, keeping: Keeping<Self::Kept>) -> Self::State;

    /// # Errors
    /// If it needs a singleton that has no value.
    #[inline]
    fn prepare(_: &mut Self::State, _: &mut World) -> Result<(), Missing> {
        Ok(())
    }

    /// # Safety
    /// The system's signature was validated, and `prepare` was the world's last use. The rows of
    /// `at` exist, match the system, and are in no other chunk that is in use.
    unsafe fn chunk(state: &mut Self::State, at: At) -> Self::Chunk<'_>;

    /// # Safety
    /// If the parameter has rows, `row` is one of the chunk's.
    unsafe fn item<'a>(chunk: &'a mut Self::Chunk<'_>, row: usize) -> Self::Item<'a>;

    /// Has `escort` visit the row's component, if the parameter is a reference to one.
    ///
    /// # Safety
    /// As for `item`, and the escort must be for the chunk's table.
    #[inline(always)]
    unsafe fn show(_: &Self::Chunk<'_>, _: usize, _: &mut impl Escort) {}

    #[inline]
    fn finish(_: &mut Self::State, _: &mut World, _: &mut Queue) {}
}

/// Where a singleton's value comes from. A component's come with the span.
pub struct Source<T> {
    slot: Option<SlotId>,
    singleton: Option<NonNull<T>>,
}

impl<T: Data> Source<T> {
    const IS_COMPONENT: bool = matches!(T::ABOUT.facts.kind, Kind::Component);

    const fn shape(rows: Form, mode: Mode) -> Shape {
        let form = match T::ABOUT.facts.kind {
            Kind::Component => rows,
            Kind::Singleton => Form::Singleton,
            Kind::Event => Form::Event,
        };
        Shape { form, access: Access::one(T::ABOUT.facts, mode) }
    }

    fn new(setup: &mut Setup<'_>) -> Self {
        let world = &mut *setup.world;
        if Self::IS_COMPONENT {
            world.storage.register::<T>();
        }
        let slot = (!Self::IS_COMPONENT).then(|| world.singleton_slot::<T>());
        Self { slot, singleton: None }
    }

    #[inline]
    fn prepare(&mut self, world: &mut World, mode: Mode) -> Result<(), Missing> {
        let (false, Some(slot)) = (Self::IS_COMPONENT, self.slot) else { return Ok(()) };
        self.singleton = if mode.writes() {
            world.slots[slot].get_mut().map(NonNull::from_mut)
        } else {
            world.slots[slot].get().map(NonNull::from_ref)
        };
        if self.singleton.is_none() && mode.requires() {
            return Err(Missing::of(&T::ABOUT.facts));
        }
        Ok(())
    }

    /// The chunk's components, or the singleton as a slice of one.
    ///
    /// # Safety
    /// As for [`Param::chunk`].
    #[inline(always)]
    unsafe fn values(&self, at: At) -> Option<*mut [T]> {
        let (first, len) = if Self::IS_COMPONENT {
            // SAFETY: a system that takes a component has rows, so the span is real.
            (unsafe { at.span.first(at.parameter) }?, at.span.len())
        } else {
            (self.singleton?, 1)
        };
        Some(std::ptr::slice_from_raw_parts_mut(first.as_ptr(), len))
    }

    /// # Safety
    /// As for [`Param::show`].
    #[inline(always)]
    unsafe fn show(chunk: &[T], row: usize, escort: &mut impl Escort) {
        if Self::IS_COMPONENT {
            // SAFETY: the caller's promise is passed on.
            unsafe { escort.visit(chunk.as_ptr().add(row), row) };
        }
    }

    #[inline(always)]
    fn index(row: usize) -> usize {
        if Self::IS_COMPONENT { row } else { 0 }
    }
}

/// A parameter that borrows components or a singleton. `$values` is an `Option` of a raw slice.
macro_rules! data_param {
    ($bound:ident, $form:ident, $mode:ident: $type:ty => $item:ty, $chunk_type:ty,
     |$values:ident| $to_chunk:expr, |$chunk:ident, $row:pat_param| $to_item:expr $(; $show:ident)?) => {
        // SAFETY: it borrows one type, in the way that `$mode` says.
        unsafe impl<T: $bound> Param for $type {
            const SHAPE: Shape = Source::<T>::shape(Form::$form, Mode::$mode);
            type State = Source<T>;
            type Kept = ();
            type Chunk<'a> = $chunk_type;
            type Item<'a> = $item;

            fn state(setup: &mut Setup<'_>, _: Keeping<()>) -> Source<T> {
                Source::new(setup)
            }

            #[inline]
            fn prepare(source: &mut Source<T>, world: &mut World) -> Result<(), Missing> {
                source.prepare(world, Mode::$mode)
            }

            #[inline(always)]
            unsafe fn chunk(source: &mut Source<T>, at: At) -> Self::Chunk<'_> {
                // SAFETY: the rows match, so what is required is there, and nothing else writes it.
                unsafe {
                    let $values = source.values(at);
                    $to_chunk
                }
            }

            #[inline(always)]
            #[allow(unused_unsafe, reason = "a whole slice needs no index")]
            unsafe fn item<'a>($chunk: &'a mut Self::Chunk<'_>, $row: usize) -> Self::Item<'a> {
                // SAFETY: the row is in the chunk.
                unsafe { $to_item }
            }

            $(
                #[inline(always)]
                unsafe fn $show(chunk: &Self::Chunk<'_>, row: usize, escort: &mut impl Escort) {
                    // SAFETY: the caller's promise is passed on.
                    unsafe { Source::show(chunk, row, escort) };
                }
            )?
        }
    };
}

data_param!(Data, Row, Read: &'static T => &'a T, &'a [T],
    |values| &*values.unwrap_unchecked(), |chunk, row| &*chunk.as_ptr().add(Source::<T>::index(row)); show);
data_param!(Data, Row, Write: &'static mut T => &'a mut T, &'a mut [T],
    |values| &mut *values.unwrap_unchecked(), |chunk, row| &mut *chunk.as_mut_ptr().add(Source::<T>::index(row)); show);
data_param!(Data, Row, ReadIfPresent: Option<&'static T> => Option<&'a T>, Option<&'a [T]>,
    |values| Some(&*values?), |chunk, row| Some(<&T>::item(chunk.as_mut()?, row)));
data_param!(Data, Row, WriteIfPresent: Option<&'static mut T> => Option<&'a mut T>, Option<&'a mut [T]>,
    |values| Some(&mut *values?), |chunk, row| Some(<&mut T>::item(chunk.as_mut()?, row)));
data_param!(Component, Chunk, Read: &'static [T] => &'a [T], &'a [T],
    |values| &*values.unwrap_unchecked(), |chunk, _| chunk);
data_param!(Component, Chunk, Write: &'static mut [T] => &'a mut [T], &'a mut [T],
    |values| &mut *values.unwrap_unchecked(), |chunk, _| chunk);
data_param!(Component, Chunk, ReadIfPresent: Option<&'static [T]> => Option<&'a [T]>, Option<&'a [T]>,
    |values| Some(&*values?), |chunk, _| *chunk);
data_param!(Component, Chunk, WriteIfPresent: Option<&'static mut [T]> => Option<&'a mut [T]>, Option<&'a mut [T]>,
    |values| Some(&mut *values?), |chunk, _| chunk.as_deref_mut());

macro_rules! entity_param {
    ($form:ident: $type:ty => $item:ty, |$chunk:ident, $row:pat_param| $to_item:expr) => {
        // SAFETY: it reads only ids, which no parameter writes.
        unsafe impl Param for $type {
            const SHAPE: Shape = Shape::bare(Form::$form);
            type State = ();
            type Kept = ();
            type Chunk<'a> = &'a [Entity];
            type Item<'a> = $item;

            fn state(_: &mut Setup<'_>, _: Keeping<()>) {}

            #[inline(always)]
            unsafe fn chunk((): &mut (), at: At) -> &[Entity] {
                // SAFETY: the caller's promise is passed on.
                &unsafe { at.storage() }.table(at.span.table).entities()[at.span.rows()]
            }

            #[inline(always)]
            #[allow(unused_unsafe, reason = "a whole slice needs no index")]
            unsafe fn item<'a>($chunk: &'a mut &[Entity], $row: usize) -> Self::Item<'a> {
                // SAFETY: the row is in the chunk.
                unsafe { $to_item }
            }
        }
    };
}

entity_param!(Row: Entity => Entity, |chunk, row| *chunk.as_ptr().add(row));
entity_param!(Chunk: &'static [Entity] => &'a [Entity], |chunk, _| chunk);

/// A parameter that is one `&mut` for the whole run.
macro_rules! whole_param {
    ([$($generics:tt)*] $type:ty, $shape:expr, $state_type:ty, $kept:ty,
     |$setup:pat_param, $keeping:pat_param| $new:expr, |$state:pat_param, $at:pat_param| $reach:expr; $($more:item)*) => {
        // SAFETY: it borrows only its own state, or what its form stands for.
        unsafe impl<$($generics)*> Param for &'static mut $type {
            const SHAPE: Shape = $shape;
            type State = $state_type;
            type Kept = $kept;
            type Chunk<'a> = &'a mut $type;
            type Item<'a> = &'a mut $type;

            fn state($setup: &mut Setup<'_>, $keeping: Keeping<$kept>) -> Self::State {
                $new
            }

            #[inline(always)]
            #[allow(unused_unsafe, reason = "some are their own state")]
            unsafe fn chunk($state: &mut Self::State, $at: At) -> Self::Chunk<'_> {
                // SAFETY: no other parameter, and no other thread, reaches this value.
                unsafe { $reach }
            }

            #[inline(always)]
            unsafe fn item<'a>(chunk: &'a mut Self::Chunk<'_>, _: usize) -> Self::Item<'a> {
                chunk
            }

            $($more)*
        }
    };
}

whole_param!([] World, Shape::bare(Form::World), (), (), |_, _| (), |(), at| &mut *at.world.as_ptr(););

whole_param!([T: Default + Send + 'static] Local<T>, Shape::bare(Form::Local), SlotId, Local<T>,
    |setup, keeping| {
        let about = About::new(Kind::Singleton, Declaration::private("Local"), keeping);
        setup.private_slot(&about.sent().default(Some(Local::default)), true).slot
    },
    |slot, at| (&mut (*at.world.as_ptr()).slots)[*slot].get_mut().expect("it has a default");
);

whole_param!([E: Event] EventReader<E>,
    Shape { form: Form::Inbox, access: Access::one(E::ABOUT.facts, Mode::Read) }, SlotId, (),
    |setup, _| {
        let transient = E::ABOUT.transient || setup.world.storage.is_marked_transient(E::ABOUT.facts.origin);
        let subscriber = setup.private_slot(&EventReader::<E>::ABOUT.transient(transient), !E::ABOUT.input);
        setup.world.subscribe::<E>(subscriber);
        subscriber.slot
    },
    |slot, at| (&mut (*at.world.as_ptr()).slots)[*slot].get_mut().expect("it has a default");
);

whole_param!([E: Event] EventWriter<E>,
    Shape { form: Form::Outbox { commands: false }, access: Access::one(E::ABOUT.facts, Mode::Write) },
    EventWriter<E>, (), |_, _| EventWriter::default(), |writer, _| writer;

    /// A run that panicked has left its events behind.
    #[inline]
    fn prepare(writer: &mut EventWriter<E>, _: &mut World) -> Result<(), Missing> {
        writer.clear();
        Ok(())
    }

    #[inline]
    fn finish(writer: &mut EventWriter<E>, world: &mut World, _: &mut Queue) {
        writer.deliver(world);
    }
);

whole_param!([] ParallelCommands, Shape::bare(Form::Outbox { commands: true }), ParallelCommands, (),
    |setup, _| ParallelCommands::new(setup.system.name()), |commands, _| commands;

    /// A run that panicked has left its commands behind.
    fn prepare(commands: &mut ParallelCommands, world: &mut World) -> Result<(), Missing> {
        commands.queue.discard(world);
        Ok(())
    }

    fn finish(commands: &mut ParallelCommands, world: &mut World, queue: &mut Queue) {
        queue.append(&mut commands.queue, &mut world.ids);
    }
);

// SAFETY: it borrows the queue and the unused ids, and a system takes it at most once.
unsafe impl Param for &'static mut Commands<'static> {
    const SHAPE: Shape = Shape::bare(Form::Commands);
    type State = &'static str;
    type Kept = ();
    type Chunk<'a> = Commands<'a>;
    type Item<'a> = &'a mut Commands<'a>;

    fn state(setup: &mut Setup<'_>, _: Keeping<()>) -> &'static str {
        setup.system.name()
    }

    #[inline(always)]
    unsafe fn chunk(issuer: &mut Self::State, at: At) -> Commands<'_> {
        // SAFETY: no other parameter reaches either of them.
        unsafe { Commands::new(&mut *at.queue.as_ptr(), &mut (*at.world.as_ptr()).ids, issuer) }
    }

    #[inline(always)]
    unsafe fn item<'a>(commands: &'a mut Commands<'_>, _: usize) -> Self::Item<'a> {
        // SAFETY: only the lifetime shortens. It is invariant and unnameable, and only this run
        // makes `Commands`, so nothing that lives less long can be written in their place.
        unsafe { NonNull::from_mut(commands).cast().as_mut() }
    }
}

macro_rules! query_param {
    ($($mut:ident)?; $access:ty) => {
        // SAFETY: through `&` a query only reads, and through `&mut` it does as `Q` says.
        unsafe impl<Q: Fetch + 'static, F: Filter + 'static> Param for &'static $($mut)? Query<'static, Q, F> {
            const SHAPE: Shape = Shape { form: Form::Query, access: <($access, F)>::ACCESS };
            type State = Query<'static, Q, F>;
            type Kept = ();
            type Chunk<'a> = &'a mut Query<'static, Q, F>;
            type Item<'a> = &'a $($mut)? Query<'a, Q, F>;

            fn state(setup: &mut Setup<'_>, _: Keeping<()>) -> Self::State {
                Query::new(&mut setup.world.storage)
            }

            #[inline]
            fn prepare(query: &mut Self::State, world: &mut World) -> Result<(), Missing> {
                query.prepare(&world.storage);
                Ok(())
            }

            #[inline(always)]
            unsafe fn chunk(query: &mut Self::State, at: At) -> Self::Chunk<'_> {
                // SAFETY: it was prepared, and no other parameter clashes with `SHAPE`.
                unsafe { query.open(at.storage()) };
                query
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

/// Stands in for a type that is no parameter, so that the one error is the `const` check's.
pub struct Invalid<T>(PhantomData<T>);

// SAFETY: `validate` refuses its form, so it never borrows anything.
unsafe impl<T: 'static> Param for Invalid<T> {
    const SHAPE: Shape = Shape::bare(Form::Invalid);
    type State = ();
    type Kept = ();
    type Chunk<'a> = ();
    type Item<'a> = T;

    fn state(_: &mut Setup<'_>, _: Keeping<()>) {}

    unsafe fn chunk((): &mut (), _: At) {}

    unsafe fn item<'a>((): &'a mut Self::Chunk<'_>, _: usize) -> Self::Item<'a> {
        unreachable!("a system with an invalid parameter is never built")
    }
}

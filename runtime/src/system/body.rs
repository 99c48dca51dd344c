//! The loop around a system's function. It is monomorphic, and compiled once more for AVX2.
#![expect(unsafe_code, reason = "it hands out the parameters, and calls code built for AVX2")]
#![expect(clippy::inline_always, reason = "code is compiled for AVX2 only where it is inlined")]

use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::Arc;

use super::param::{At, Param};
use super::rows::Span;
use super::{Definition, Form, Shape};
use crate::command::Queue;
use crate::data::{About, Keeping};
use crate::entity::Realm;
use crate::order::NodeRef;
use crate::world::{Missing, Owner, Slot, SlotKey, Standing, Subscriber, Tenancy, World};

/// What one call of a system's function came to.
pub type Outcome = Result<(), String>;

/// Shorter chunks would not repay the call into the loop that is compiled for AVX2.
const WIDE_ROWS: usize = 8;

/// What a parameter needs in order to make its state.
pub struct Setup<'a> {
    pub(super) world: &'a mut World,
    pub(super) system: NodeRef,
    pub(super) standing: Standing,
    pub(super) period: u32,
    pub(super) private_slots: usize,
}

impl Setup<'_> {
    /// The system's next slot of its own. It outlasts the system, so `World::run` finds it again.
    pub(super) fn private_slot<T: 'static>(
        &mut self,
        about: &About<T>,
        checked: bool,
    ) -> Subscriber {
        let position = self.private_slots;
        self.private_slots += 1;
        let address = std::ptr::from_ref(Definition::of(self.system)).addr();
        let standing = match self.standing {
            _ if about.transient => Standing::Transient,
            Standing::Checked if !checked => Standing::Unchecked,
            standing => standing,
        };
        // A system that both frames and ticks run has one state for each.
        let key = SlotKey::private::<T>(
            address,
            2 * position + usize::from(standing == Standing::Transient),
        );
        let owner = Some(Owner {
            system: self.system.name(),
            #[cfg(feature = "serde")]
            module: self.system.module(),
            position,
        });
        let tenancy = Tenancy { key, owner, standing };
        let slot = self.world.slots.find_or_add(tenancy, || Slot::new(about));
        self.world.slots[slot].fill();
        let side =
            if self.standing == Standing::Transient { Realm::Display } else { Realm::Simulation };
        Subscriber { slot, side, period: self.period }
    }
}

/// A system's function with the state of its parameters.
pub trait Body: Send {
    fn shapes(&self) -> &'static [Shape];

    /// The identity of the world that it was made for.
    fn world(&self) -> &Arc<()>;

    /// The same function with states of its own, for another thread.
    fn twin(&self, setup: &mut Setup<'_>) -> Box<dyn Body>;

    /// # Errors
    /// If a singleton that it needs has no value.
    fn prepare(&mut self, world: &mut World) -> Result<(), Missing>;

    /// Calls the function for each span or, if it has no rows, once.
    ///
    /// # Safety
    /// As for [`Param::chunk`], for every span, in the world that the body was made for.
    unsafe fn call(&mut self, world: NonNull<World>, queue: NonNull<Queue>, spans: &[Span]);

    /// Delivers what the function sent, and adds the errors that it returned to `errors`.
    fn finish(&mut self, world: &mut World, queue: &mut Queue, errors: &mut Vec<String>);

    /// All three, for one dynamic call.
    ///
    /// # Errors
    /// As for `prepare`.
    ///
    /// # Safety
    /// As for `call`.
    unsafe fn run(
        &mut self,
        world: &mut World,
        queue: &mut Queue,
        spans: &[Span],
        errors: &mut Vec<String>,
    ) -> Result<(), Missing> {
        self.prepare(world)?;
        // SAFETY: it has just been prepared, and the caller vouches for the rest.
        unsafe { self.call(NonNull::from_mut(world), NonNull::from_mut(queue), spans) };
        self.finish(world, queue, errors);
        Ok(())
    }
}

/// One parameter, with what the macro found out about its `Local`.
pub struct Declared<P: Param>(Keeping<P::Kept>, PhantomData<P>);

impl<P: Param> Declared<P> {
    pub(crate) const NEW: Self = Self(Keeping::NOTHING, PhantomData);

    #[must_use]
    pub const fn keeping(mut self, keeping: Keeping<P::Kept>) -> Self {
        self.0 = keeping;
        self
    }
}

/// A tuple of [`Declared`] parameters.
pub trait Params: 'static {
    const SHAPES: &'static [Shape];
    /// The parameters, with nothing known of their `Local`s.
    const BARE: Self;
    type States;
    type Items<'a>;

    fn states(self, setup: &mut Setup<'_>) -> Self::States;
    fn prepare(states: &mut Self::States, world: &mut World) -> Result<(), Missing>;
    fn finish(states: &mut Self::States, world: &mut World, queue: &mut Queue);

    /// Calls `function` for the first `calls` rows of `at`.
    ///
    /// # Safety
    /// As for [`Param::chunk`].
    unsafe fn call(
        function: &impl Fn(Self::Items<'_>) -> Outcome,
        states: &mut Self::States,
        at: At,
        calls: usize,
        errors: &mut Vec<String>,
    );
}

macro_rules! params {
    ($($item:ident $index:tt)*) => {
        #[allow(
            non_snake_case, unused_variables, unused_unsafe, clippy::too_many_arguments, clippy::unused_unit,
            reason = "one body serves every length of tuple"
        )]
        impl<$($item: Param),*> Params for ($(Declared<$item>,)*) {
            const SHAPES: &'static [Shape] = &[$($item::SHAPE),*];
            const BARE: Self = ($(Declared::<$item>::NEW,)*);
            type States = ($($item::State,)*);
            type Items<'a> = ($($item::Item<'a>,)*);

            fn states(self, setup: &mut Setup<'_>) -> Self::States {
                ($($item::state(setup, self.$index.0),)*)
            }

            #[inline]
            fn prepare(states: &mut Self::States, world: &mut World) -> Result<(), Missing> {
                $($item::prepare(&mut states.$index, world)?;)*
                Ok(())
            }

            #[inline]
            fn finish(states: &mut Self::States, world: &mut World, queue: &mut Queue) {
                $($item::finish(&mut states.$index, world, queue);)*
            }

            #[inline(always)]
            unsafe fn call(
                function: &impl Fn(Self::Items<'_>) -> Outcome,
                states: &mut Self::States,
                at: At,
                calls: usize,
                errors: &mut Vec<String>,
            ) {
                #[inline(always)]
                unsafe fn each_row<$($item: Param),*>(
                    function: &impl for<'a> Fn(($($item::Item<'a>,)*)) -> Outcome,
                    calls: usize,
                    errors: &mut Vec<String>,
                    $(mut $item: $item::Chunk<'_>),*
                ) {
                    let mut row = 0;
                    while row < calls {
                        // SAFETY: the caller vouches for `calls` rows.
                        if let Err(error) = function(unsafe { ($($item::item(&mut $item, row),)*) }) {
                            errors.push(error);
                        }
                        row += 1;
                    }
                }

                // As arguments, the chunks are known not to overlap. rustc's own inliner would lose
                // that and LLVM's keeps it, so the call goes through a pointer that only LLVM sees through.
                let each_row: unsafe fn(_, _, _, $($item::Chunk<'_>),*) = each_row::<$($item),*>;
                // SAFETY: the caller vouches for the rows.
                unsafe { each_row(function, calls, errors, $($item::chunk(&mut states.$index, At { parameter: $index, ..at })),*) };
            }
        }
    };
}

for_tuples!(params);

struct Typed<P: Params, F> {
    function: F,
    states: P::States,
    world: Arc<()>,
    errors: Vec<String>,
}

// SAFETY: the states are `Send` but for their pointers, and `prepare` makes those anew each run.
unsafe impl<P: Params, F: Send> Send for Typed<P, F> {}

/// Joins a system's parameters to the closure that calls its function.
pub fn body<P: Params, F>(setup: &mut Setup<'_>, parameters: P, function: F) -> Box<dyn Body>
where
    F: Fn(P::Items<'_>) -> Outcome + Copy + Send + 'static,
{
    let (states, world) = (parameters.states(setup), Arc::clone(&setup.world.identity));
    Box::new(Typed::<P, F> { function, states, world, errors: Vec::new() })
}

impl<P: Params, F: Fn(P::Items<'_>) -> Outcome> Typed<P, F> {
    /// The form of the first parameter that has rows.
    const ROWS: Option<Form> = {
        let mut shapes = P::SHAPES;
        loop {
            match shapes {
                [] => break None,
                [shape, ..] if shape.has_rows() => break Some(shape.form),
                [_, rest @ ..] => shapes = rest,
            }
        }
    };

    /// # Safety
    /// As for [`Params::call`], for every span.
    #[inline(always)]
    unsafe fn portable(&mut self, world: NonNull<World>, queue: NonNull<Queue>, spans: &[Span]) {
        for &span in spans {
            let calls = if const { matches!(Self::ROWS, Some(Form::Row)) } { span.len } else { 1 };
            let at = At { world, queue, span, parameter: 0 };
            // SAFETY: the caller's promise is passed on.
            unsafe { P::call(&self.function, &mut self.states, at, calls, &mut self.errors) };
        }
    }

    /// # Safety
    /// As for `portable`, and the processor must have AVX2.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    unsafe fn wide(&mut self, world: NonNull<World>, queue: NonNull<Queue>, spans: &[Span]) {
        // SAFETY: the caller's promise is passed on.
        unsafe { self.portable(world, queue, spans) };
    }
}

impl<P: Params, F: Fn(P::Items<'_>) -> Outcome + Copy + Send + 'static> Body for Typed<P, F> {
    fn twin(&self, setup: &mut Setup<'_>) -> Box<dyn Body> {
        body(setup, P::BARE, self.function)
    }

    fn world(&self) -> &Arc<()> {
        &self.world
    }

    fn shapes(&self) -> &'static [Shape] {
        P::SHAPES
    }

    #[inline]
    fn prepare(&mut self, world: &mut World) -> Result<(), Missing> {
        P::prepare(&mut self.states, world)
    }

    /// Never inlined, so that the loops are compiled once for both serial and parallel runs.
    #[inline(never)]
    unsafe fn call(&mut self, world: NonNull<World>, queue: NonNull<Queue>, spans: &[Span]) {
        // SAFETY: the caller vouches for the spans, and the processor is asked here.
        unsafe {
            if const { Self::ROWS.is_none() } {
                self.portable(world, queue, &[Span::NOWHERE]);
            } else if cfg!(target_arch = "x86_64")
                && spans.iter().any(|span| span.len >= WIDE_ROWS)
                && crate::cpu::has_avx2()
            {
                self.wide(world, queue, spans);
            } else {
                self.portable(world, queue, spans);
            }
        }
    }

    #[inline]
    fn finish(&mut self, world: &mut World, queue: &mut Queue, errors: &mut Vec<String>) {
        P::finish(&mut self.states, world, queue);
        if !self.errors.is_empty() {
            hand_over(&mut self.errors, errors);
        }
    }
}

/// Out of line, so that no system is compiled with a copy of its own.
#[cold]
fn hand_over(errors: &mut Vec<String>, to: &mut Vec<String>) {
    to.append(errors);
}

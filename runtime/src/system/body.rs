//! The loops around a system's function. They are monomorphic, and the long ones use AVX2.
#![expect(unsafe_code, reason = "it erases the body's type, and calls code built for AVX2")]
#![expect(clippy::inline_always, reason = "code is compiled for AVX2 only where it is inlined")]

use std::ptr::NonNull;
use std::sync::Arc;

use super::backlog::Carrier;
use super::param::{Alone, At, Escort};
use super::params::{Outcome, Params};
use super::rows::Span;
use super::setup::Setup;
use super::{Form, Shape};
use crate::command::Queue;
use crate::cpu::has_avx2;
use crate::world::{Missing, World};

/// Shorter chunks would not repay the start of a loop that is compiled for AVX2.
const WIDE_ROWS: usize = 8;

/// What a loop works in.
pub(super) struct Scene<'a> {
    pub(super) world: NonNull<World>,
    pub(super) queue: NonNull<Queue>,
    /// Where the errors that the function returns go.
    pub(super) errors: &'a mut Vec<String>,
    /// Whether this is the whole run. If it is only a part, the caller prepares and finishes.
    pub(super) whole: bool,
}

/// A loop of the body that its first argument points to.
type Loop = unsafe fn(NonNull<()>, &mut Scene<'_>, &[Span]) -> Result<(), Missing>;
type CarryingLoop = unsafe fn(NonNull<()>, &mut Scene<'_>, Span, &mut Carrier<'_>);

/// A system's function with the state of its parameters.
pub struct Body {
    /// Kept here and not in the vtable, which would cost each run a load from a page of its own.
    chosen: Loop,
    typed: Box<dyn Erased>,
}

/// All of a body but its loops.
pub(super) trait Erased: Send {
    fn shapes(&self) -> &'static [Shape];
    fn loops(&self) -> &'static Loops;

    /// The identity of the world that it was made for.
    fn world(&self) -> &Arc<()>;

    /// The same function with states of its own, for another thread.
    #[cfg(feature = "parallel")]
    fn twin(&self, setup: &mut Setup<'_>) -> Body;

    /// # Errors
    /// If a singleton that it needs has no value.
    fn prepare(&mut self, world: &mut World) -> Result<(), Missing>;

    /// Delivers what the function sent.
    fn finish(&mut self, world: &mut World, queue: &mut Queue);
}

pub(super) struct Loops {
    portable: Loop,
    wide: Loop,
    carrying: Option<CarryingLoop>,
}

/// Whether the loops that are compiled for AVX2 may run. On other processors they are plain code.
fn wide_is_safe() -> bool {
    !cfg!(target_arch = "x86_64") || has_avx2()
}

impl Body {
    pub(super) fn erased(&mut self) -> &mut dyn Erased {
        &mut *self.typed
    }

    /// Chooses the loop that suits `spans`. Any spans may follow: it is only a matter of speed.
    pub(super) fn tune_for(&mut self, spans: &[Span]) {
        let Loops { portable, wide, .. } = *self.typed.loops();
        let long = spans.iter().any(|span| span.len() >= WIDE_ROWS);
        self.chosen = if long && wide_is_safe() { wide } else { portable };
    }

    /// Calls the function for each span or, if it has no rows, once.
    ///
    /// # Errors
    /// If the run is whole, and a singleton that it needs has no value.
    ///
    /// # Safety
    /// As for [`Param::chunk`](super::Param::chunk), for every span, in the world that the body was
    /// made for. A whole run prepares itself, and needs the world and the queue to itself.
    #[inline(always)]
    pub(super) unsafe fn run(
        &mut self,
        scene: &mut Scene<'_>,
        spans: &[Span],
    ) -> Result<(), Missing> {
        // SAFETY: the loop is this body's own, and the caller vouches for the rest.
        unsafe { (self.chosen)(NonNull::from_mut(&mut *self.typed).cast(), scene, spans) }
    }

    pub(super) fn can_carry(&self) -> bool {
        self.typed.loops().carrying.is_some() && wide_is_safe()
    }

    /// Runs one span as a part of a run, with `carrier` as the escort of its rows.
    ///
    /// # Safety
    /// As for `run` and [`Escort::visit`], and `can_carry` must be true.
    pub(super) unsafe fn carry(
        &mut self,
        scene: &mut Scene<'_>,
        span: Span,
        carrier: &mut Carrier<'_>,
    ) {
        let carrying = self.typed.loops().carrying.expect("the body can carry");
        // SAFETY: as in `run`.
        unsafe { carrying(NonNull::from_mut(&mut *self.typed).cast(), scene, span, carrier) };
    }
}

struct Typed<P: Params, F> {
    function: F,
    states: P::States,
    world: Arc<()>,
}

// SAFETY: the states are `Send` but for their pointers, and `prepare` makes those anew each run.
unsafe impl<P: Params, F: Send> Send for Typed<P, F> {}

/// Joins a system's parameters to the closure that calls its function.
pub fn body<P: Params, F>(setup: &mut Setup<'_>, parameters: P, function: F) -> Body
where
    F: Fn(P::Items<'_>) -> Outcome + Copy + Send + 'static,
{
    let (states, world) = (parameters.states(setup), Arc::clone(&setup.world.identity));
    let chosen = Typed::<P, F>::LOOPS.portable;
    Body { chosen, typed: Box::new(Typed::<P, F> { function, states, world }) }
}

impl<P: Params, F: Fn(P::Items<'_>) -> Outcome> Typed<P, F> {
    const ROWS: Option<Form> = Shape::rows_of(P::SHAPES);

    /// Only the loops that are named here are compiled.
    const LOOPS: Loops = Loops {
        portable: Self::run::<false>,
        wide: if cfg!(target_arch = "x86_64") && Self::ROWS.is_some() {
            Self::wide
        } else {
            Self::run::<false>
        },
        carrying: if Shape::any_carries(P::SHAPES) { Some(Self::carrying) } else { None },
    };

    /// # Safety
    /// `this` must point to a `Self` that nothing else uses. The rest is as for [`Body::run`].
    #[inline(always)]
    unsafe fn run<const WIDE: bool>(
        this: NonNull<()>,
        scene: &mut Scene<'_>,
        spans: &[Span],
    ) -> Result<(), Missing> {
        // SAFETY: the caller vouches for all of it, and the parameters are gone by `finish`.
        unsafe {
            let this = this.cast::<Self>().as_mut();
            if scene.whole {
                P::prepare(&mut this.states, scene.world.as_mut())?;
            }
            if const { Self::ROWS.is_none() } {
                this.call(scene, Span::NOWHERE, &mut Alone::<WIDE>);
            } else {
                for &span in spans {
                    this.call(scene, span, &mut Alone::<WIDE>);
                }
            }
            if scene.whole {
                P::finish(&mut this.states, scene.world.as_mut(), scene.queue.as_mut());
            }
        }
        Ok(())
    }

    /// # Safety
    /// As for `run`, and the processor must have AVX2.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    unsafe fn wide(
        this: NonNull<()>,
        scene: &mut Scene<'_>,
        spans: &[Span],
    ) -> Result<(), Missing> {
        // SAFETY: the caller's promise is passed on.
        unsafe { Self::run::<true>(this, scene, spans) }
    }

    /// # Safety
    /// As for `wide` and [`Body::carry`].
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    unsafe fn carrying(
        this: NonNull<()>,
        scene: &mut Scene<'_>,
        span: Span,
        carrier: &mut Carrier<'_>,
    ) {
        // SAFETY: the caller's promise is passed on.
        unsafe { this.cast::<Self>().as_mut().call(scene, span, carrier) };
    }

    /// # Safety
    /// As for [`Params::call`].
    #[inline(always)]
    unsafe fn call(&mut self, scene: &mut Scene<'_>, span: Span, escort: &mut impl Escort) {
        let calls = if const { matches!(Self::ROWS, Some(Form::Row)) } { span.len() } else { 1 };
        let at = At { world: scene.world, queue: scene.queue, span, parameter: 0 };
        // SAFETY: the caller's promise is passed on.
        unsafe { P::call(&self.function, &mut self.states, at, calls, escort, scene.errors) };
    }
}

impl<P: Params, F: Fn(P::Items<'_>) -> Outcome + Copy + Send + 'static> Erased for Typed<P, F> {
    fn shapes(&self) -> &'static [Shape] {
        P::SHAPES
    }

    fn loops(&self) -> &'static Loops {
        &Self::LOOPS
    }

    fn world(&self) -> &Arc<()> {
        &self.world
    }

    #[cfg(feature = "parallel")]
    fn twin(&self, setup: &mut Setup<'_>) -> Body {
        body(setup, P::BARE, self.function)
    }

    fn prepare(&mut self, world: &mut World) -> Result<(), Missing> {
        P::prepare(&mut self.states, world)
    }

    fn finish(&mut self, world: &mut World, queue: &mut Queue) {
        P::finish(&mut self.states, world, queue);
    }
}

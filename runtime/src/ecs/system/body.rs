//! A system's function with the state of its parameters, and the loop that calls it.
//!
//! This is the only code that is compiled anew for each system. The function is inlined into the
//! loop, which is compiled plainly, for AVX2, and, if the system moves transforms, with a
//! [`SideCopy`] that makes the copy to `PrevTransform` on the way.
//!
//! Every generic function here is `#[inline]`, so that it is compiled with the system's own module, and
//! an edit of one module leaves the loops of the others alone.
#![expect(unsafe_code, reason = "it erases the body's type, and calls code built for AVX2")]
#![expect(clippy::inline_always, reason = "code is compiled for AVX2 only where it is inlined")]

use std::ptr::NonNull;
use std::sync::Arc;

use super::block_copy::{BlockCopy, SideCopy};
use super::param::ParamContext;
use super::param_info::{ParamInfo, ParamKind};
use super::params::{Outcome, Params, SIDE_COPY_LOOP};
use super::range::RowRange;
use super::setup::Setup;
use crate::base::cpu::has_avx2;
use crate::ecs::access::{Access, AccessMode, InterpolationRole, TypeAccess};
use crate::ecs::command::Queue;
use crate::ecs::storage::Storage;
use crate::ecs::world::{MissingSingleton, World};

/// On fewer rows than this, starting the AVX2 loop costs more than it saves.
const WIDE_ROWS: usize = 8;

/// A loop of the body that its first argument points to. Errors that the function returns go to
/// the last.
type Loop = unsafe fn(NonNull<()>, &[RowRange], &mut Vec<String>);
type SideCopyLoop = unsafe fn(NonNull<()>, RowRange, SideCopy, &mut Vec<String>);

/// What is compiled for one system.
pub(super) struct Compiled {
    pub(super) infos: &'static [ParamInfo],
    plain: Loop,
    wide: Loop,
    with_side_copy: Option<SideCopyLoop>,
}

/// A system's function and parameters, with their types erased.
pub struct Body {
    /// Kept here and not in the vtable, which would cost each run a cache miss.
    chosen_loop: Loop,
    pub(super) typed: Box<dyn Erased>,
    pub(super) compiled: &'static Compiled,
    /// The identity of the world that it was made for, whose ids and addresses it caches.
    pub(super) world: Arc<()>,
    /// Whether any parameter has work to do in that step. A step without any is not called.
    prepares: bool,
    finishes: bool,
}

pub(super) trait Erased: Send {
    /// The same function with new parameter states, for another thread.
    fn duplicate(&self, setup: &mut Setup<'_>) -> Body;

    /// # Safety
    /// As for [`Param::prepare`](super::Param::prepare).
    unsafe fn prepare(&mut self, cx: ParamContext) -> Result<(), MissingSingleton>;

    fn finish(&mut self, world: &mut World, queue: &mut Queue);
}

impl Body {
    fn new(typed: Box<dyn Erased>, compiled: &'static Compiled, world: &World) -> Self {
        let prepares = !compiled.infos.iter().all(ParamInfo::has_rows);
        let finishes = compiled
            .infos
            .iter()
            .any(|it| it.has_kind(|kind| matches!(kind, ParamKind::Buffered { .. })));
        let world = Arc::clone(&world.identity);
        Self { chosen_loop: compiled.plain, typed, compiled, world, prepares, finishes }
    }

    /// Chooses the faster loop for `ranges`. Either loop is correct for any ranges.
    pub(super) fn choose_loop(&mut self, ranges: &[RowRange]) {
        let Compiled { plain, wide, .. } = *self.compiled;
        let long = ranges.iter().any(|range| range.len() >= WIDE_ROWS);
        self.chosen_loop = if long && has_avx2() { wide } else { plain };
    }

    /// Chooses the loop that `original` has, of which this body is a duplicate.
    pub(super) fn choose_loop_of(&mut self, original: &Self) {
        self.chosen_loop = original.chosen_loop;
    }

    /// Resolves the parameters' pointers for one run.
    ///
    /// # Safety
    /// As for [`Param::prepare`](super::Param::prepare).
    #[inline(always)]
    pub(super) unsafe fn prepare(&mut self, cx: ParamContext) -> Result<(), MissingSingleton> {
        // SAFETY: the caller's promise is passed on.
        if self.prepares { unsafe { self.typed.prepare(cx) } } else { Ok(()) }
    }

    /// Calls the function for each row or chunk of `ranges` or, if it has no rows, once.
    ///
    /// # Safety
    /// As for [`Param::chunk`](super::Param::chunk), for every range.
    #[inline(always)]
    pub(super) unsafe fn call(&mut self, ranges: &[RowRange], errors: &mut Vec<String>) {
        // SAFETY: the loop is this body's own, and the caller vouches for the rest.
        unsafe { (self.chosen_loop)(NonNull::from_mut(&mut *self.typed).cast(), ranges, errors) }
    }

    /// The loop that makes a side copy, if this body has one and this processor can run it.
    pub(super) fn side_copy_loop(&self) -> Option<SideCopyLoop> {
        self.compiled.with_side_copy.filter(|_| has_avx2() || !cfg!(target_arch = "x86_64"))
    }

    /// Like `call`, in the blocks that `hook` chooses.
    ///
    /// # Safety
    /// As for `call` and [`BlockCopy::before_block`].
    #[inline(never)]
    pub(super) unsafe fn call_in_blocks(
        &mut self,
        ranges: &[RowRange],
        hook: &mut dyn BlockCopy,
        storage: &Storage,
        errors: &mut Vec<String>,
    ) {
        let side_copy_loop = self.side_copy_loop().expect("only such a system is given a hook");
        for &range in ranges {
            let mut rows = range.rows();
            while !rows.is_empty() {
                // SAFETY: the rows are among the caller's, and nothing is borrowed between calls.
                unsafe {
                    let (len, side_copy) = hook.before_block(storage, range.part(rows.clone()));
                    let (this, block) = (
                        NonNull::from_mut(&mut *self.typed).cast(),
                        range.part(rows.start..rows.start + len),
                    );
                    match side_copy {
                        Some(side_copy) => side_copy_loop(this, block, side_copy, errors),
                        None => self.call(&[block], errors),
                    }
                    rows.start += len;
                }
            }
        }
    }

    /// Delivers the events and the parallel commands that the function buffered.
    #[inline(always)]
    pub(super) fn finish(&mut self, world: &mut World, queue: &mut Queue) {
        if self.finishes {
            std::hint::cold_path();
            self.typed.finish(world, queue);
        }
    }
}

struct TypedBody<P: Params, F> {
    function: F,
    states: P::States,
}

// SAFETY: the states are `Send` but for their pointers, and `prepare` makes those anew each run.
unsafe impl<P: Params, F: Send> Send for TypedBody<P, F> {}

/// Makes a system's body for one world.
pub trait MakeBody: Sync {
    fn make(&self, setup: &mut Setup<'_>) -> Body;
}

/// The arguments of [`body`] as a constant, which costs the compiler less than a closure around it.
pub struct BodyParts<P, F> {
    parameters: P,
    function: F,
    /// With this, the impl below needs none of `body`'s bounds, which are slow to prove again.
    join: fn(&mut Setup<'_>, P, F) -> Body,
}

/// `#[system]` calls this.
pub const fn make_body<P: Params, F>(parameters: P, function: F) -> BodyParts<P, F>
where
    F: Fn(P::Items<'_>) -> Outcome + Copy + Send + 'static,
{
    BodyParts { parameters, function, join: body }
}

impl<P: Params, F: Copy + Sync> MakeBody for BodyParts<P, F> {
    #[inline]
    fn make(&self, setup: &mut Setup<'_>) -> Body {
        (self.join)(setup, self.parameters, self.function)
    }
}

/// For an instance of a generic system, whose parameters no `const` code can put together.
pub struct MakeWith(pub fn(&mut Setup<'_>) -> Body);

impl MakeBody for MakeWith {
    fn make(&self, setup: &mut Setup<'_>) -> Body {
        self.0(setup)
    }
}

/// Joins a system's parameters to the closure that calls its function.
#[inline]
pub fn body<P: Params, F>(setup: &mut Setup<'_>, parameters: P, function: F) -> Body
where
    F: Fn(P::Items<'_>) -> Outcome + Copy + Send + 'static,
{
    let typed = Box::new(TypedBody::<P, F> { function, states: parameters.states(setup) });
    Body::new(typed, &TypedBody::<P, F>::COMPILED, setup.world)
}

impl<P: Params, F: Fn(P::Items<'_>) -> Outcome> TypedBody<P, F> {
    const ROWS: Option<ParamKind> = ParamInfo::rows_of(P::INFOS);

    /// A constant, so that a loop which is not named here is not compiled.
    const COMPILED: Compiled = Compiled {
        infos: P::INFOS,
        plain: Self::run::<0>,
        wide: if cfg!(target_arch = "x86_64") && Self::ROWS.is_some() {
            Self::run_wide
        } else {
            Self::run::<0>
        },
        with_side_copy: if moves_transforms(P::INFOS) {
            Some(Self::run_with_side_copy)
        } else {
            None
        },
    };

    /// # Safety
    /// `this` must point to a `Self` that nothing else uses. The rest is as for [`Body::call`].
    #[inline(always)]
    unsafe fn run<const LOOP: u8>(
        this: NonNull<()>,
        ranges: &[RowRange],
        errors: &mut Vec<String>,
    ) {
        // SAFETY: the caller vouches for the pointer.
        let Self { function, states, .. } = unsafe { this.cast::<Self>().as_mut() };
        let ranges = if const { Self::ROWS.is_none() } { &[RowRange::NONE] } else { ranges };
        for &rows in ranges {
            let calls =
                if const { matches!(Self::ROWS, Some(ParamKind::Row)) } { rows.len() } else { 1 };
            // SAFETY: the caller vouches for the rows.
            unsafe { P::call::<LOOP>(function, states, rows, calls, None, errors) };
        }
    }

    /// # Safety
    /// As for `run`, and the processor must have AVX2.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    #[inline]
    unsafe fn run_wide(this: NonNull<()>, ranges: &[RowRange], errors: &mut Vec<String>) {
        // SAFETY: the caller's promise is passed on.
        unsafe { Self::run::<1>(this, ranges, errors) }
    }

    /// # Safety
    /// As for `run_wide`, and the copy must be valid for these rows.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    #[inline]
    unsafe fn run_with_side_copy(
        this: NonNull<()>,
        rows: RowRange,
        copy: SideCopy,
        errors: &mut Vec<String>,
    ) {
        // SAFETY: the caller's promise is passed on.
        unsafe {
            let Self { function, states, .. } = this.cast::<Self>().as_mut();
            P::call::<SIDE_COPY_LOOP>(function, states, rows, rows.len(), Some(copy), errors);
        }
    }
}

/// Whether a system writes, row by row, an interpolated component that a [`SideCopy`] could copy.
const fn moves_transforms(infos: &[ParamInfo]) -> bool {
    let [first, rest @ ..] = infos else { return false };
    moves_transforms(rest)
        || matches!(first, ParamInfo { kind: ParamKind::Row, access: Access::One(TypeAccess { info, mode: AccessMode::Write }), .. }
        if matches!(info.role, InterpolationRole::Source) && info.size == SideCopy::SIZE)
}

impl<P: Params, F: Fn(P::Items<'_>) -> Outcome + Copy + Send + 'static> Erased for TypedBody<P, F> {
    #[inline]
    fn duplicate(&self, setup: &mut Setup<'_>) -> Body {
        body(setup, P::BARE, self.function)
    }

    #[inline]
    unsafe fn prepare(&mut self, cx: ParamContext) -> Result<(), MissingSingleton> {
        // SAFETY: the caller's promise is passed on.
        unsafe { P::prepare(&mut self.states, cx) }
    }

    #[inline]
    fn finish(&mut self, world: &mut World, queue: &mut Queue) {
        P::finish(&mut self.states, world, queue);
    }
}

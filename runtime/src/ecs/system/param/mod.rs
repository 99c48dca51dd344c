//! Every type that a system can take as a parameter, and how it gets its value.
//!
//! To add a kind of parameter:
//!
//! 1. Implement [`Param`] for it, with `'static` for each lifetime: in `data.rs` if it differs from
//!    row to row, and otherwise in `shared.rs`. The macros find the impl through `private/probe.rs`.
//! 2. Unless an existing `ParamKind` fits, add one. `system/rules.rs` must then say whether threads
//!    can share it and what it cannot stand beside, and `system/signature.rs` whether it issues commands.
//!    `system/footprint.rs` must say whether each job of a split run can have one.
//! 3. If it keeps a value of the game's in a slot, as `Local` does, give it a `Subject` impl in
//!    `private/probe.rs`, so that snapshots and saves can hold that value.
//! 4. Add advice for the likely misspellings to `near_misses!` there, and a case to `ui-tests/fail`.
#![expect(unsafe_code, reason = "parameters borrow from the world at once, after `validate`")]
#![expect(clippy::inline_always, reason = "these are part of every loop, in debug builds too")]

mod data;
mod shared;

use std::marker::PhantomData;
use std::ptr::NonNull;

use super::param_info::{ParamInfo, ParamKind};
use super::range::RowRange;
use super::setup::Setup;
use crate::ecs::command::Queue;
use crate::ecs::data::StateVTable;
use crate::ecs::world::{MissingSingleton, World};

/// What the parameters of one run take their pointers from.
///
/// These are raw pointers so that one parameter's borrow does not invalidate another's.
#[derive(Clone, Copy)]
pub struct ParamContext {
    pub(crate) world: NonNull<World>,
    pub(super) queue: NonNull<Queue>,
}

/// A type that a system can take.
///
/// `state` is called once, when the system is made. Each run then calls `prepare`, `chunk` for each
/// range of rows, `item` for each row, and `finish`. `chunk` and `item` do not reach the world.
///
/// A parameter with rows takes one component or, if its `INFO` names none, the entity ids.
///
/// # Safety
/// `INFO` must declare all that the parameter borrows, since that is what aliasing is checked by.
/// Safe code can call `state`, so a `State` must offer it no way to follow a pointer.
#[doc(hidden)]
pub unsafe trait Param: 'static {
    const INFO: ParamInfo;
    /// What one system keeps for this parameter. Apart from pointers into the world, it is `Send`.
    type State;
    /// The type of the slot that the world keeps for it, if it is a `Local`.
    type Stored;
    /// Its borrow for one range of rows. The loop takes each as an argument of its own, which tells
    /// the optimiser that no two overlap.
    type Chunk<'a>;
    /// What the system's function is given.
    type Item<'a>;

    fn state(setup: &mut Setup<'_>, vtable: StateVTable<Self::Stored>) -> Self::State;

    /// Resolves the pointers for one run. A parameter with rows gets its own from the [`RowRange`],
    /// and this is not called for a system that has only such parameters.
    ///
    /// # Errors
    /// If it needs a singleton that has no value.
    ///
    /// # Safety
    /// The context must point to the system's world, and nothing else may be using it. The queue may
    /// dangle if no run follows, so an impl may store that pointer but not follow it.
    #[inline]
    unsafe fn prepare(_: &mut Self::State, _: ParamContext) -> Result<(), MissingSingleton> {
        Ok(())
    }

    /// `index` is the parameter's position in the function, where a struct counts as its fields.
    ///
    /// # Safety
    /// The system's signature must have been validated, and the world unchanged since `prepare`.
    /// The rows must exist, match the system, and be in no other chunk that is in use.
    unsafe fn chunk(state: &mut Self::State, rows: RowRange, index: usize) -> Self::Chunk<'_>;

    /// # Safety
    /// If the parameter has rows, `row` must be an offset within the chunk.
    unsafe fn item<'a>(chunk: &'a mut Self::Chunk<'_>, row: usize) -> Self::Item<'a>;

    /// Hands over what a `ParamKind::Buffered` parameter has collected. It is called only for a system
    /// that has one of that kind.
    #[inline]
    fn finish(_: &mut Self::State, _: &mut World, _: &mut Queue) {}
}

/// Stands in for a type that is no parameter, so that the only error is the `const` check's.
pub struct Invalid<T>(PhantomData<T>);

// SAFETY: `validate` refuses its kind, so it never borrows anything.
unsafe impl<T: 'static> Param for Invalid<T> {
    const INFO: ParamInfo = ParamInfo::bare(ParamKind::Invalid);
    type State = ();
    type Stored = ();
    type Chunk<'a> = ();
    type Item<'a> = T;

    fn state(_: &mut Setup<'_>, _: StateVTable<()>) {}

    unsafe fn chunk((): &mut (), _: RowRange, _: usize) {}

    unsafe fn item<'a>((): &'a mut Self::Chunk<'_>, _: usize) -> Self::Item<'a> {
        unreachable!("a system with an invalid parameter is never built")
    }
}

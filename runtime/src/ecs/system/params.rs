//! All the parameters of one system, and the loop over one chunk's rows.
#![expect(unsafe_code, reason = "it hands out the parameters")]

use std::marker::PhantomData;

use super::block_copy::SideCopy;
use super::param::{Param, ParamContext};
use super::param_info::ParamInfo;
use super::range::RowRange;
use super::setup::Setup;
use crate::ecs::command::Queue;
use crate::ecs::data::{ChecksumFn, CloneFns, Codec, FreezeFn, StateVTable};
use crate::ecs::world::{MissingSingleton, World};

/// The result of one call of a system's function, with its error as text.
pub type Outcome = Result<(), String>;

/// One parameter as the macro passes it. For a `Local` it says how to clone, checksum and save the
/// value, which only a macro that sees the concrete type can find out.
pub struct Declared<P: Param>(StateVTable<P::Stored>, PhantomData<fn() -> P>);

impl<P: Param> Clone for Declared<P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P: Param> Copy for Declared<P> {}

impl<P: Param> Declared<P> {
    pub(crate) const NEW: Self = Self(StateVTable::NOTHING, PhantomData);

    /// Takes what the probes found. Of several ways to do one thing, the first that exists is used.
    #[must_use]
    pub const fn probed(
        self,
        clone_fns: Option<CloneFns<P::Stored>>,
        checksums: [Option<ChecksumFn<P::Stored>>; 3],
        codec: Option<Codec<P::Stored>>,
    ) -> Self {
        let ([checksum @ Some(_), ..] | [_, checksum @ Some(_), _] | [.., checksum]) = checksums;
        Self(
            StateVTable {
                clone_fns,
                checksum,
                codec,
                is_frozen: None,
                rewind: None,
                describe: None,
            },
            self.1,
        )
    }

    /// Takes the ways to show that the value has no interior mutability.
    #[must_use]
    pub const fn frozen_if(mut self, ways: [Option<FreezeFn>; 2]) -> Self {
        let ([is_frozen @ Some(_), _] | [_, is_frozen]) = ways;
        self.0.is_frozen = is_frozen;
        self
    }
}

/// The one of a system's loops that makes a side copy.
pub(super) const SIDE_COPY_LOOP: u8 = 2;

/// A tuple of [`Declared`] parameters.
#[doc(hidden)]
pub trait Params: Copy + Sync + 'static {
    const INFOS: &'static [ParamInfo];
    /// The parameters, with nothing known of their `Local`s.
    const BARE: Self;
    type States;
    type Chunks<'a>;
    type Items<'a>;

    fn states(self, setup: &mut Setup<'_>) -> Self::States;

    /// # Safety
    /// As for [`Param::prepare`].
    unsafe fn prepare(states: &mut Self::States, cx: ParamContext) -> Result<(), MissingSingleton>;

    fn finish(states: &mut Self::States, world: &mut World, queue: &mut Queue);

    /// For the fields of a struct of parameters, the first of which has the position `first`.
    ///
    /// # Safety
    /// As for [`Param::chunk`].
    unsafe fn chunks(states: &mut Self::States, rows: RowRange, first: usize) -> Self::Chunks<'_>;

    /// # Safety
    /// As for [`Param::item`].
    unsafe fn items<'a>(chunks: &'a mut Self::Chunks<'_>, row: usize) -> Self::Items<'a>;

    /// Calls `function` `calls` times: once for each of `rows`, or once for all of them.
    ///
    /// `LOOP` only gives each of a system's loops its own copy of this code.
    ///
    /// # Safety
    /// As for [`Param::chunk`].
    unsafe fn call<const LOOP: u8>(
        function: &impl Fn(Self::Items<'_>) -> Outcome,
        states: &mut Self::States,
        rows: RowRange,
        calls: usize,
        side_copy: Option<SideCopy>,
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
            const INFOS: &'static [ParamInfo] = &[$($item::INFO),*];
            const BARE: Self = ($(Declared::<$item>::NEW,)*);
            type States = ($($item::State,)*);
            type Chunks<'a> = ($($item::Chunk<'a>,)*);
            type Items<'a> = ($($item::Item<'a>,)*);

            fn states(self, setup: &mut Setup<'_>) -> Self::States {
                ($($item::state(setup, self.$index.0),)*)
            }

            #[inline]
            unsafe fn prepare(states: &mut Self::States, cx: ParamContext) -> Result<(), MissingSingleton> {
                // SAFETY: the caller's promise is passed on.
                $(unsafe { $item::prepare(&mut states.$index, cx) }?;)*
                Ok(())
            }

            #[inline]
            fn finish(states: &mut Self::States, world: &mut World, queue: &mut Queue) {
                $($item::finish(&mut states.$index, world, queue);)*
            }

            #[inline(always)]
            unsafe fn chunks(states: &mut Self::States, rows: RowRange, first: usize) -> Self::Chunks<'_> {
                // SAFETY: the caller's promise is passed on.
                unsafe { ($($item::chunk(&mut states.$index, rows, first + const { ParamInfo::start_of(Self::INFOS, $index) }),)*) }
            }

            #[inline(always)]
            unsafe fn items<'a>(chunks: &'a mut Self::Chunks<'_>, row: usize) -> Self::Items<'a> {
                // SAFETY: the caller's promise is passed on.
                unsafe { ($($item::item(&mut chunks.$index, row),)*) }
            }

            #[inline(always)]
            unsafe fn call<const LOOP: u8>(
                function: &impl Fn(Self::Items<'_>) -> Outcome,
                states: &mut Self::States,
                rows: RowRange,
                calls: usize,
                side_copy: Option<SideCopy>,
                errors: &mut Vec<String>,
            ) {
                #[inline]
                unsafe fn each_row<const LOOP: u8, $($item: Param),*>(
                    function: &impl for<'a> Fn(($($item::Item<'a>,)*)) -> Outcome,
                    calls: usize,
                    side_copy: Option<SideCopy>,
                    errors: &mut Vec<String>,
                    $(mut $item: $item::Chunk<'_>),*
                ) {
                    let mut row = 0;
                    while row < calls {
                        if let (SIDE_COPY_LOOP, Some(side_copy)) = (LOOP, side_copy) {
                            // SAFETY: the caller vouches for `calls` rows.
                            unsafe { side_copy.copy(row) };
                        }
                        // SAFETY: as above.
                        if let Err(error) = function(unsafe { ($($item::item(&mut $item, row),)*) }) {
                            errors.push(error);
                        }
                        row += 1;
                    }
                }

                // The chunks are arguments of `each_row` so that LLVM knows that they do not overlap,
                // and can vectorise the loop. It keeps that knowledge only if it optimises `each_row`
                // first and inlines it afterwards, as it does a function with one caller. So that is
                // not `inline(always)`, and this pointer hides it from rustc's own inliner.
                let each_row: unsafe fn(_, _, _, _, $($item::Chunk<'_>),*) = each_row::<LOOP, $($item),*>;
                // SAFETY: the caller vouches for the rows.
                unsafe { each_row(function, calls, side_copy, errors, $($item::chunk(&mut states.$index, rows, const { ParamInfo::start_of(Self::INFOS, $index) })),*) };
            }
        }
    };
}

for_tuples!(params);

//! All the parameters of one system, and the loop over one chunk's rows.
#![expect(unsafe_code, reason = "it hands out the parameters")]

use std::marker::PhantomData;

use super::Shape;
use super::param::{At, Escort, Param};
use super::setup::Setup;
use crate::command::Queue;
use crate::data::Keeping;
use crate::world::{Missing, World};

/// What one call of a system's function came to.
pub type Outcome = Result<(), String>;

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

    /// Calls `function` for the first `calls` rows of `at`, and shows each to `escort` first.
    ///
    /// # Safety
    /// As for [`Param::chunk`] and [`Escort::visit`].
    unsafe fn call(
        function: &impl Fn(Self::Items<'_>) -> Outcome,
        states: &mut Self::States,
        at: At,
        calls: usize,
        escort: &mut impl Escort,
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
                escort: &mut impl Escort,
                errors: &mut Vec<String>,
            ) {
                #[inline]
                unsafe fn each_row<$($item: Param),*>(
                    function: &impl for<'a> Fn(($($item::Item<'a>,)*)) -> Outcome,
                    calls: usize,
                    escort: &mut impl Escort,
                    errors: &mut Vec<String>,
                    $(mut $item: $item::Chunk<'_>),*
                ) {
                    let mut row = 0;
                    while row < calls {
                        // SAFETY: the caller vouches for `calls` rows, and for the escort.
                        $(unsafe { $item::show(&$item, row, escort) };)*
                        // SAFETY: as above.
                        if let Err(error) = function(unsafe { ($($item::item(&mut $item, row),)*) }) {
                            errors.push(error);
                        }
                        row += 1;
                    }
                }

                // As arguments, the chunks are known not to overlap. That survives only if LLVM
                // simplifies `each_row` and then inlines it, as it does a function with one caller.
                // So it is not `inline(always)`, and a pointer hides it from rustc's own inliner.
                let each_row: unsafe fn(_, _, _, _, $($item::Chunk<'_>),*) = each_row::<$($item),*>;
                // SAFETY: the caller vouches for the rows.
                unsafe { each_row(function, calls, escort, errors, $($item::chunk(&mut states.$index, At { parameter: $index, ..at })),*) };
            }
        }
    };
}

for_tuples!(params);

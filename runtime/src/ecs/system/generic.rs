//! What `#[system]` records about a generic function, and what `instantiate!` makes a system with.
//!
//! A probe can judge only a concrete type, and `instantiate!` sees only the function's name. So the
//! generic system hands over its parameters' types as associated types of [`Template`], padded to a
//! fixed number. `instantiate!` probes every position, and then drops the padding.
//!
//! Whatever needs no probe, such as a `run_if`, stays in the template. It may name private items.
#![allow(missing_docs, reason = "hidden")]

use std::marker::PhantomData;

use super::condition::Condition;
use super::definition::Definition;
use super::param_info::Parameter;
use super::signature::RowFilter;
use crate::order::NodeRef;

/// The marker of a generic system, with any arguments, even those that break its bounds.
pub trait GenericSystem {
    /// How many type and `const` parameters it has.
    const ARITY: usize;
    /// The node that stands for all of its instances.
    const NODE: NodeRef;
}

/// The marker of a generic system, with arguments that keep its bounds.
///
/// `Witness` is always inferred. An associated type may be no more private than the impl's header, so
/// it repeats those types, beside one that is as visible as the function.
pub trait Template<Witness> {
    /// A function pointer.
    type Function;
    type Output;
    /// A tuple with a `()` for each parameter.
    type Arity;
    /// 16 types: the parameters, with `'static` for each lifetime, and then `()`.
    type Parameters;
    /// The same, with `()` for each that is not offered to saves.
    type Saved;
    /// 16 types: the filters that mention a generic parameter, and then `()`.
    type Filters;

    const FUNCTION: Self::Function;
    /// It has no body. Its filters begin with the `GENERIC_FILTERS` that are in `Filters`.
    const DEFINITION: Definition;
    const GENERIC_FILTERS: usize;
    /// A bit for each argument that an instance cannot give again.
    const GIVEN: u32;
    /// Fails the compilation if a hook or a state does not fit.
    const CHECKS: ();
}

/// Stands in for a template after a mistake, so that there is only one error.
pub enum NoTemplate {}

impl NoTemplate {
    pub fn instantiate() {}
}

type Padding = ((), (), (), (), (), (), (), (), (), (), (), (), (), (), (), ());

impl Template<()> for NoTemplate {
    type Function = fn();
    type Output = ();
    type Arity = ();
    type Parameters = Padding;
    type Saved = Padding;
    type Filters = Padding;

    const FUNCTION: fn() = || {};
    const DEFINITION: Definition = Definition::EMPTY;
    const GENERIC_FILTERS: usize = 0;
    const GIVEN: u32 = 0;
    const CHECKS: () = ();
}

/// `HasTemplate::<Marker, _>::ANSWER` probes for [`Template`].
pub struct HasTemplate<Marker, Witness>(PhantomData<(Marker, Witness)>);

impl<Marker: Template<Witness>, Witness> HasTemplate<Marker, Witness> {
    pub const ANSWER: bool = true;
}

pub trait LacksTemplate {
    const ANSWER: bool = false;
}

impl<Marker> LacksTemplate for HasTemplate<Marker, ()> {}

/// The default of a marker's type parameters. With it, the marker stands for every instance.
pub enum AllInstances {}

/// The default of a marker's `const` parameters.
pub trait AllValues {
    const DEFAULT: Self;
}

macro_rules! all_values {
    ($($type:ty)*) => {$(
        impl AllValues for $type {
            const DEFAULT: Self = Self::MAX;
        }
    )*};
}

all_values!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize char);

impl AllValues for bool {
    const DEFAULT: Self = true;
}

/// `Static<fn(&'static ()) -> T>` is `T`, with `'static` for each elided lifetime.
pub type Static<Function> = <Function as Returns>::Output;

pub trait Returns {
    type Output;
}

impl<Output> Returns for fn(&'static ()) -> Output {
    type Output = Output;
}

/// One type of a tuple of 16.
pub type Nth<Tuple, const INDEX: usize> = <Tuple as At<INDEX>>::Type;

pub trait At<const INDEX: usize> {
    type Type;
}

/// Keeps as many of 16 values as `Self` has fields.
pub trait Unpad<Padded> {
    type Kept;

    fn unpad(padded: Padded) -> Self::Kept;
}

/// Calls a function with a tuple as its arguments.
pub trait Call<Arguments, Output> {
    fn call_with(self, arguments: Arguments) -> Output;
}

macro_rules! unit {
    ($item:ident) => {
        ()
    };
}

macro_rules! by_length {
    ([$($kept:ident)*] [$($rest:ident $index:tt)*]) => {
        #[allow(non_snake_case, clippy::unused_unit, reason = "one body serves every length")]
        impl<$($kept,)* $($rest,)*> Unpad<($($kept,)* $($rest,)*)> for ($(unit!($kept),)*) {
            type Kept = ($($kept,)*);

            fn unpad(($($kept,)* ..): ($($kept,)* $($rest,)*)) -> Self::Kept {
                ($($kept,)*)
            }
        }

        #[allow(non_snake_case, reason = "as above")]
        impl<Function: FnOnce($($kept),*) -> Output, Output, $($kept),*> Call<($($kept,)*), Output> for Function {
            #[inline(always)]
            fn call_with(self, ($($kept,)*): ($($kept,)*)) -> Output {
                self($($kept),*)
            }
        }

        by_length!(next [$($kept)*] [$($rest $index)*]);
    };
    (next [$($kept:ident)*] []) => {};
    (next [$($kept:ident)*] [$next:ident $at:tt $($rest:ident $index:tt)*]) => {
        impl<$($kept,)* $next, $($rest,)*> At<$at> for ($($kept,)* $next, $($rest,)*) {
            type Type = $next;
        }

        by_length!([$($kept)* $next] [$($rest $index)*]);
    };
}

by_length!([] [A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11 M 12 N 13 O 14 P 15]);

#[doc(hidden)]
impl Definition {
    /// An instance's `N` parameters: the template's spelling and names, with what was `probed`.
    pub const fn instance_parameters<const N: usize>(
        &self,
        probed: &[Parameter],
    ) -> [Parameter; N] {
        let (mut parameters, mut at) = ([probed[0]; N], 0);
        while at < N {
            let Parameter { spelled, info, .. } = self.signature.parameters[at];
            parameters[at] =
                Parameter { spelled, info: probed[at].info.named(info.name), ..probed[at] };
            at += 1;
        }
        parameters
    }

    /// An instance's `N` filters: the template's, and then its `own`. The first `generic` of them
    /// take their type from `probed`, which has it as `added`, as `changed` and as `filter`.
    pub const fn instance_filters<const N: usize>(
        &self,
        generic: usize,
        probed: &[[RowFilter; 3]],
        own: &[RowFilter],
    ) -> [RowFilter; N] {
        let (mut filters, mut at) = (join(self.signature.filters, own, probed[0][0]), 0);
        while at < generic {
            let filter: &mut RowFilter = &mut filters[at];
            let [added, changed, query] = probed[at];
            *filter = match filter.argument.as_bytes() {
                b"added" => RowFilter { spelled: filter.spelled, ..added },
                b"changed" => RowFilter { spelled: filter.spelled, ..changed },
                b"filter" => RowFilter { spelled: filter.spelled, ..query },
                _ => RowFilter { component: added.component, ..*filter },
            };
            at += 1;
        }
        filters
    }

    /// The template's conditions, and then an instance's `own`.
    pub fn instance_conditions(&self, own: Vec<Condition>) -> Vec<Condition> {
        (self.conditions)().into_iter().chain(own).collect()
    }
}

/// Both slices as one array. `filler` is any value.
pub const fn join<T: Copy, const N: usize>(first: &[T], second: &[T], filler: T) -> [T; N] {
    let mut joined = [filler; N];
    let (start, end) = joined.split_at_mut(first.len());
    start.copy_from_slice(first);
    end.copy_from_slice(second);
    joined
}

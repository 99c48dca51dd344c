//! What the generated code calls. None of it is public API, and none of it is unsound to misuse.
#![allow(missing_docs, reason = "hidden")]

mod argument;
mod outcome;
mod probe;
mod std_maths;

pub use argument::{Argument, fits};
pub use inventory::submit;
pub use outcome::Returned;
pub use probe::{Borrow, If, NearMiss, Own, Probe, Saveable, Select, either, require};
pub use std_maths::{StdMaths, refuses_std_maths};
pub use tickwork_macros::{Singleton, if_state_lasts, unpack};

pub use crate::ecs::generic::*;
pub use crate::ecs::registration::Registration;
pub use crate::ecs::{
    AsComponent, AsEvent, AsSingleton, Data, Declaration, Declared, DeepFreeze, Definition,
    Describe, Descriptor, FieldType, Invalid, MakeWith, MissingSingleton, Param, ParamContext,
    ParamInfo, Parameter, Params, Parts, Queue, RelationTarget, Requirable, Requirement, RowFilter,
    RowRange, Setup, Signature, StateVTable, Value as Described, Visited, World, body, check_field,
    make_body,
};
pub use crate::order::numbering::*;
pub use crate::order::phase::Transition;
pub use crate::order::{
    CrateReport, Node, NodeRef, Site, Verdict, check_constraint, check_every, check_instance,
    check_libraries, check_offset, check_parent, check_repeat,
};
pub use crate::{
    __tickwork_checksum_fn as checksum_fn, __tickwork_describe_fn as describe_fn,
    __tickwork_freeze_fn as freeze_fn, __tickwork_if_saves as if_saves,
    __tickwork_vtable as vtable,
};

/// The traits that answer for a type that lacks what a probe asks about.
pub mod fallback {
    pub use super::argument::Misfit as _;
    pub use super::outcome::{ByDebug as _, Unreturnable as _};
    pub use super::probe::{Lacks as _, NotParam as _, Unknown as _};
    pub use super::std_maths::Allowed as _;
    pub use crate::ecs::generic::LacksTemplate as _;
    pub use crate::order::numbering::NotFound as _;
}

/// The best way that a type offers to feed a checksum.
#[doc(hidden)]
#[macro_export]
macro_rules! __tickwork_checksum_fn {
    ($subject:ty) => {
        // As a constant, so that no code is made for the ways not taken.
        const {
            $crate::__private::either(
                $crate::__private::Probe::<$subject>::CHECKSUM,
                $crate::__private::either(
                    $crate::__private::Probe::<$subject>::HASH,
                    $crate::__private::Probe::<$subject>::SERIALIZE,
                ),
            )
        }
    };
}

/// The best way that a type offers to show its values.
#[doc(hidden)]
#[macro_export]
macro_rules! __tickwork_describe_fn {
    ($subject:ty) => {
        const {
            $crate::__private::either(
                $crate::__private::either(
                    $crate::__private::Probe::<$subject>::DESCRIBE,
                    $crate::__private::either(
                        $crate::__private::Probe::<$subject>::SHOW_PAGES,
                        $crate::__private::Probe::<$subject>::SHOW_SERIALIZED,
                    ),
                ),
                $crate::__private::either(
                    $crate::__private::Probe::<$subject>::SHOW_DEBUG,
                    $crate::__private::Probe::<$subject>::SHOW_HASH,
                ),
            )
        }
    };
}

/// The first way that can show a type to have no interior mutability.
#[doc(hidden)]
#[macro_export]
macro_rules! __tickwork_freeze_fn {
    ($subject:ty) => {
        const {
            $crate::__private::either(
                $crate::__private::Probe::<$subject>::IS_COPY,
                $crate::__private::either(
                    $crate::__private::Probe::<$subject>::HOLDS_COPIES,
                    $crate::__private::Probe::<$subject>::DEEP_FREEZE,
                ),
            )
        }
    };
}

/// A type's `StateVTable`, from the traits that it has. With `unsaved` it gets no codec.
#[doc(hidden)]
#[macro_export]
macro_rules! __tickwork_vtable {
    ($subject:ty) => {
        $crate::__private::vtable!($subject, unsaved)
            .saved($crate::__private::Probe::<$subject>::CODEC)
    };
    ($subject:ty, unsaved) => {
        $crate::__private::StateVTable::new(
            $crate::__private::Probe::<$subject>::CLONE,
            $crate::__private::checksum_fn!($subject),
        )
        .frozen_if($crate::__private::freeze_fn!($subject))
        .described_by($crate::__private::describe_fn!($subject))
    };
}

/// The first tokens if tickwork has saves, which the macros cannot tell, and otherwise the second.
#[cfg(feature = "serde")]
#[doc(hidden)]
#[macro_export]
macro_rules! __tickwork_if_saves {
    ({ $($with:tt)* } else { $($without:tt)* }) => { $($with)* };
}

#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __tickwork_if_saves {
    ({ $($with:tt)* } else { $($without:tt)* }) => { $($without)* };
}

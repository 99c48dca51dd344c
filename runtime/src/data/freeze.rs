//! Finds out whether a type can change through a shared reference.
//!
//! Snapshots, checksums and `changed` skip a value that nobody has borrowed mutably. That is right
//! only for a type without interior mutability at any depth: a *frozen* type. Stable Rust cannot ask
//! for that, so a type counts as frozen only if it can be shown to be:
//!
//! - it is `Copy`, which no cell, lock or atomic is;
//! - it is a standard container of `Copy` values or of frozen values;
//! - it has one of tickwork's derives, and each of its fields is frozen.
//!
//! Any other type is treated as if it were written all the time, which is slower but always right.

use std::any::type_name;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;

use crate::entity::Entity;
use crate::time::{Stopwatch, Timer};

/// The derived types that are being checked. It ends the recursion of a type that holds itself.
#[derive(Debug, Default)]
pub struct Visited(Vec<&'static str>);

/// Says whether one type is frozen.
pub type FreezeFn = fn(&mut Visited) -> bool;

/// For a type that is known to be frozen.
pub(crate) const FROZEN: Option<FreezeFn> = Some(|_| true);

/// A type that is frozen if its parts are.
#[doc(hidden)]
pub trait DeepFreeze {
    fn is_frozen(visited: &mut Visited) -> bool;
}

/// A container whose items are `Copy`. They need not implement [`DeepFreeze`].
pub trait HoldsCopies {}

#[doc(hidden)]
impl Visited {
    /// What a derive calls, with the check that it found for each field.
    pub fn all_fields<T: ?Sized>(&mut self, fields: &[Option<FreezeFn>]) -> bool {
        if self.0.contains(&type_name::<T>()) {
            return true;
        }
        self.0.push(type_name::<T>());
        fields.iter().all(|field| field.is_some_and(|is_frozen| is_frozen(self)))
    }
}

/// Declares types that hold nothing that could change.
macro_rules! frozen {
    ($($type:ty),*) => {$(
        impl $crate::data::DeepFreeze for $type {
            fn is_frozen(_: &mut $crate::data::Visited) -> bool {
                true
            }
        }
    )*};
}

pub(crate) use frozen;

frozen!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64, bool, char);
frozen!(str, &str, String, PathBuf, std::time::Duration, Entity, Stopwatch, Timer);

macro_rules! containers {
    ($([$($item:ident $(: $unsized:tt Sized)?),*; $($more:tt)*] $type:ty;)*) => {$(
        impl<$($item: DeepFreeze $(+ $unsized Sized)?,)* $($more)*> DeepFreeze for $type {
            #[allow(unused_variables, reason = "the empty tuple")]
            fn is_frozen(visited: &mut Visited) -> bool {
                true $(&& $item::is_frozen(visited))*
            }
        }

        impl<$($item: Copy,)* $($more)*> HoldsCopies for $type {}
    )*};
}

containers! {
    [T: ?Sized;] Box<T>;
    [T: ?Sized;] Arc<T>;
    [T;] [T];
    [T; const N: usize] [T; N];
    [T;] Option<T>;
    [T;] Vec<T>;
    [T;] VecDeque<T>;
    [T;] BinaryHeap<T>;
    [T;] BTreeSet<T>;
    [T; S] HashSet<T, S>;
    [K, V;] BTreeMap<K, V>;
    [K, V; S] HashMap<K, V, S>;
}

macro_rules! tuple {
    ($($item:ident $index:tt)*) => {
        containers!([$($item),*;] ($($item,)*););
    };
}

for_tuples!(tuple);

//! [`Checksum`] for the standard library's types, and for the clock's and the entities'.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, VecDeque};
use std::hash::Hasher;
use std::marker::PhantomData;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;
use std::time::Duration;

use super::{Checksum, Checksummer};
use crate::entity::Entity;
use crate::time::{Delta, FixedConfig, FixedStepper, Stopwatch, Timer};

macro_rules! checksum_by_hash {
    ($($type:ty),*) => {$(
        impl $crate::data::Checksum for $type {
            #[inline]
            fn checksum(&self, sum: &mut $crate::data::Checksummer) {
                std::hash::Hash::hash(self, sum);
            }
        }
    )*};
}

pub(crate) use checksum_by_hash;

checksum_by_hash!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
checksum_by_hash!(bool, char, Duration, Entity);
checksum_by_hash!(Delta, FixedConfig, FixedStepper, Stopwatch, Timer);

macro_rules! float {
    ($($type:ty),*) => {$(
        impl Checksum for $type {
            /// Processors disagree on the bits of a NaN, so all count as one.
            #[inline]
            fn checksum(&self, sum: &mut Checksummer) {
                sum.write_u64(if self.is_nan() { u64::MAX } else { self.to_bits().into() });
            }
        }
    )*};
}

float!(f32, f64);

/// Implements the trait by way of another value that has it.
macro_rules! delegate {
    ($([$($generics:tt)*] $type:ty: |$this:pat_param| $other:expr;)*) => {$(
        impl<$($generics)*> Checksum for $type {
            #[inline]
            fn checksum(&self, sum: &mut Checksummer) {
                let $this = self;
                $other.checksum(sum);
            }
        }
    )*};
}

delegate! {
    [] String: |text| text.as_str();
    [T: Checksum + ?Sized] &T: |value| (**value);
    [T: Checksum + ?Sized] Box<T>: |value| (**value);
    [T: Checksum + ?Sized] Arc<T>: |value| (**value);
    [T: ?Sized] PhantomData<T>: |_| ();
    [T: Checksum] Option<T>: |value| value.as_slice();
    [T: Checksum, E: Checksum] Result<T, E>: |value| (value.as_ref().ok(), value.as_ref().err());
    [T: Checksum] Reverse<T>: |value| value.0;
    [T: Checksum] Range<T>: |range| (&range.start, &range.end);
    [T: Checksum] RangeInclusive<T>: |range| (range.start(), range.end());
}

impl Checksum for str {
    fn checksum(&self, sum: &mut Checksummer) {
        sum.write(self.as_bytes());
    }
}

impl<T: Checksum, const N: usize> Checksum for [T; N] {
    #[inline]
    fn checksum(&self, sum: &mut Checksummer) {
        for item in self {
            item.checksum(sum);
        }
    }
}

macro_rules! ordered {
    ($([$($item:ident),*] $type:ty;)*) => {$(
        impl<$($item: Checksum),*> Checksum for $type {
            fn checksum(&self, sum: &mut Checksummer) {
                sum.write_usize(self.len());
                for item in self {
                    item.checksum(sum);
                }
            }
        }
    )*};
}

ordered! { [T] [T]; [T] Vec<T>; [T] VecDeque<T>; [T] BTreeSet<T>; [K, V] BTreeMap<K, V>; }

macro_rules! unordered {
    ($([$($generics:tt)*] $type:ty;)*) => {$(
        impl<$($generics)*> Checksum for $type {
            fn checksum(&self, sum: &mut Checksummer) {
                sum.unordered(self.iter());
            }
        }
    )*};
}

unordered! {
    [T: Checksum] BinaryHeap<T>;
    [T: Checksum, S] HashSet<T, S>;
    [K: Checksum, V: Checksum, S] HashMap<K, V, S>;
}

macro_rules! tuple {
    ($($item:ident $index:tt)*) => {
        impl<$($item: Checksum),*> Checksum for ($($item,)*) {
            #[inline]
            #[allow(unused_variables, reason = "the empty tuple feeds nothing")]
            fn checksum(&self, sum: &mut Checksummer) {
                $(self.$index.checksum(sum);)*
            }
        }
    };
}

for_tuples!(tuple);

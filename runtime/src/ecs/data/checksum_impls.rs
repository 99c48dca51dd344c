//! [`Checksum`] for the standard library's types, and for the clock's and the entities'.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, VecDeque};
use std::hash::Hasher;
use std::marker::PhantomData;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;
use std::time::Duration;

use super::{Checksum, Checksummer};
use crate::base::collections::{IndexMap, IndexSet};
use crate::ecs::entity::Entity;
use crate::time::{Delta, FixedConfig, FixedStepper, Stopwatch, Timer};

macro_rules! checksum_by_hash {
    ($($type:ty),*) => {$(
        impl $crate::ecs::Checksum for $type {
            #[inline]
            fn checksum(&self, sum: &mut $crate::ecs::Checksummer) {
                std::hash::Hash::hash(self, sum);
            }
        }
    )*};
}

pub(crate) use checksum_by_hash;

checksum_by_hash!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
checksum_by_hash!(bool, char, Duration, Entity);
checksum_by_hash!(Delta, FixedConfig, FixedStepper, Stopwatch, Timer);

/// Implements the trait for each type, with the given expression as the method's body.
macro_rules! checksum_impls {
    ($([$($generics:tt)*] $type:ty: |$this:pat_param, $sum:pat_param| $body:expr;)*) => {$(
        impl<$($generics)*> Checksum for $type {
            #[inline]
            fn checksum(&self, $sum: &mut Checksummer) {
                let $this = self;
                $body;
            }
        }
    )*};
}

checksum_impls! {
    // Processors disagree on the bits of a NaN, so all NaNs count as one value.
    [] f32: |x, sum| sum.write_u64(if x.is_nan() { u64::MAX } else { x.to_bits().into() });
    [] f64: |x, sum| sum.write_u64(if x.is_nan() { u64::MAX } else { x.to_bits() });
    [] str: |text, sum| sum.write(text.as_bytes());
    [] String: |text, sum| text.as_str().checksum(sum);

    [T: Checksum + ?Sized] &T: |value, sum| (**value).checksum(sum);
    [T: Checksum + ?Sized] Box<T>: |value, sum| (**value).checksum(sum);
    [T: Checksum + ?Sized] Arc<T>: |value, sum| (**value).checksum(sum);
    [T: ?Sized] PhantomData<T>: |_, sum| ().checksum(sum);
    [T: Checksum] Option<T>: |value, sum| value.as_slice().checksum(sum);
    [T: Checksum, E: Checksum] Result<T, E>: |it, sum| (it.as_ref().ok(), it.as_ref().err()).checksum(sum);
    [T: Checksum] Reverse<T>: |value, sum| value.0.checksum(sum);
    [T: Checksum] Range<T>: |range, sum| (&range.start, &range.end).checksum(sum);
    [T: Checksum] RangeInclusive<T>: |range, sum| (range.start(), range.end()).checksum(sum);

    [T: Checksum, const N: usize] [T; N]: |items, sum| for item in items { item.checksum(sum) };
    [T: Checksum] [T]: |items, sum| sum.ordered(items.iter());
    [T: Checksum] Vec<T>: |items, sum| sum.ordered(items.iter());
    [T: Checksum] VecDeque<T>: |items, sum| sum.ordered(items.iter());
    [T: Checksum] BTreeSet<T>: |items, sum| sum.ordered(items.iter());
    [K: Checksum, V: Checksum] BTreeMap<K, V>: |items, sum| sum.ordered(items.iter());
    [T: Checksum] BinaryHeap<T>: |items, sum| sum.unordered(items.iter());
    [T: Checksum, S] HashSet<T, S>: |items, sum| sum.hash_table(items.iter());
    [K: Checksum, V: Checksum, S] HashMap<K, V, S>: |items, sum| sum.hash_table(items.iter());
    [T: Checksum] IndexSet<T>: |items, sum| sum.unordered(items.iter());
    [K: Checksum, V: Checksum] IndexMap<K, V>: |items, sum| sum.unordered(items.iter());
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

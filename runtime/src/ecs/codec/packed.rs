//! Packed lists: many numbers of one type, side by side and without a tag each.

use super::scalar::Scalar;
use super::tag;

/// The type of the numbers in a packed list. The order is that of their tags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Packing {
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
}

impl Packing {
    const UNSIGNED: [Self; 4] = [Self::U8, Self::U16, Self::U32, Self::U64];
    const SIGNED: [Self; 4] = [Self::I8, Self::I16, Self::I32, Self::I64];

    pub(super) fn tag(self) -> u8 {
        tag::PACKED + self as u8
    }

    pub(super) fn of_tag(tag: u8) -> Option<Self> {
        let mut all = Self::UNSIGNED.into_iter().chain(Self::SIGNED).chain([Self::F32, Self::F64]);
        all.find(|packing| packing.tag() == tag)
    }

    /// The bytes of one number.
    #[inline]
    pub(super) fn width(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    /// Takes one number from the start of `bytes`.
    #[inline]
    pub(super) fn read(self, bytes: &mut &[u8]) -> Option<Scalar<'static>> {
        #[inline]
        fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
            let (first, rest) = bytes.split_first_chunk()?;
            *bytes = rest;
            Some(*first)
        }

        let signed =
            |number: i64| number.try_into().map_or(Scalar::Negative(number), Scalar::Natural);
        Some(match self {
            Self::U8 => Scalar::Natural(u8::from_le_bytes(take(bytes)?).into()),
            Self::U16 => Scalar::Natural(u16::from_le_bytes(take(bytes)?).into()),
            Self::U32 => Scalar::Natural(u32::from_le_bytes(take(bytes)?).into()),
            Self::U64 => Scalar::Natural(u64::from_le_bytes(take(bytes)?)),
            Self::I8 => signed(i8::from_le_bytes(take(bytes)?).into()),
            Self::I16 => signed(i16::from_le_bytes(take(bytes)?).into()),
            Self::I32 => signed(i32::from_le_bytes(take(bytes)?).into()),
            Self::I64 => signed(i64::from_le_bytes(take(bytes)?)),
            Self::F32 => Scalar::F32(f32::from_le_bytes(take(bytes)?)),
            Self::F64 => Scalar::F64(f64::from_le_bytes(take(bytes)?)),
        })
    }

    /// The narrowest packing that holds these `numbers` of this one. `None` if they are shorter with
    /// tags, as many small integers are beside one that is large.
    pub(super) fn narrowest(self, numbers: &[u8]) -> Option<Self> {
        match self {
            Self::U8 | Self::I8 | Self::F32 | Self::F64 => Some(self),
            Self::U16 => narrowest(numbers, |it| (u16::from_le_bytes(it).into(), false)),
            Self::U32 => narrowest(numbers, |it| (u32::from_le_bytes(it).into(), false)),
            Self::U64 => narrowest(numbers, |it| (u64::from_le_bytes(it), false)),
            Self::I16 => narrowest(numbers, |it| magnitude(i16::from_le_bytes(it).into())),
            Self::I32 => narrowest(numbers, |it| magnitude(i32::from_le_bytes(it).into())),
            Self::I64 => narrowest(numbers, |it| magnitude(i64::from_le_bytes(it))),
        }
    }
}

/// The *n* of an integer that is *n* or −1 − *n*, and whether it is negative.
fn magnitude(number: i64) -> (u64, bool) {
    ((if number < 0 { !number } else { number }).cast_unsigned(), number < 0)
}

/// [`Packing::narrowest`] for integers of `N` bytes, whose [`magnitude`]s `read` gives.
fn narrowest<const N: usize>(
    numbers: &[u8],
    read: impl Fn([u8; N]) -> (u64, bool),
) -> Option<Packing> {
    let numbers = numbers.as_chunks().0.iter().map(|&number| read(number));
    let (all_bits, has_negative) =
        numbers.clone().fold((0, false), |all, one| (all.0 | one.0, all.1 | one.1));
    let bits = u64::BITS - all_bits.leading_zeros() + u32::from(has_negative);
    let candidates = if has_negative { Packing::SIGNED } else { Packing::UNSIGNED };
    let fitting = candidates.into_iter().find(|it| 8 * it.width() >= bits as usize)?;

    let tagged_len = |(magnitude, is_negative): (u64, bool)| {
        let is_in_tag = !is_negative && magnitude < tag::SMALL.into();
        1 + usize::from(!is_in_tag) * ((magnitude | 1).ilog2() as usize / 7 + 1)
    };
    let packed_len = numbers.len() * fitting.width();
    (fitting.width() == 1 || packed_len <= numbers.map(tagged_len).sum()).then_some(fitting)
}

/// Cuts each of `numbers` from `from` bytes down to its low `to`, and moves them together at the start.
pub(super) fn narrow(numbers: &mut [u8], from: usize, to: usize) {
    fn keeping<const TO: usize>(numbers: &mut [u8], from: usize) {
        for index in 0..numbers.len() / from {
            numbers.copy_within(index * from..index * from + TO, index * TO);
        }
    }

    match to {
        _ if to == from => {}
        1 => keeping::<1>(numbers, from),
        2 => keeping::<2>(numbers, from),
        _ => keeping::<4>(numbers, from),
    }
}

/// The numbers without tags that follow the tag of an open list, in an encoder's bytes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    /// `None` until it has a number.
    pub(super) packing: Option<Packing>,
    pub(super) start: usize,
    /// Once the encoder has written anything else after it, the run takes no more numbers.
    pub(super) end: usize,
}

/// The packed list that a decoder is in.
#[derive(Clone, Copy, Debug)]
pub(super) struct PackedList {
    pub(super) packing: Packing,
    /// The number of bytes after it.
    pub(super) end: usize,
}

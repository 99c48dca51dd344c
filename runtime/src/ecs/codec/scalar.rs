//! The values that have no parts.

/// One such value, as it is read from the bytes or written to them.
#[derive(Clone, Copy, Debug)]
pub(super) enum Scalar<'bytes> {
    Unit,
    Bool(bool),
    Natural(u64),
    Negative(i64),
    /// An integer that needs more than 64 bits.
    WideNatural(u128),
    WideNegative(i128),
    F32(f32),
    F64(f64),
    Text(&'bytes str),
    /// A variant without data.
    Name(&'bytes str),
    Bytes(&'bytes [u8]),
    None,
}

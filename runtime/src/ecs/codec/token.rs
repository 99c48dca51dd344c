//! The start of a value, decoded without knowing its type.

use super::packed::{PackedList, Packing};
use super::scalar::Scalar;
use super::{Decoder, Fault, tag};

/// A scalar, or the opening of a value whose parts come next.
#[derive(Clone, Copy, Debug)]
pub(super) enum Token<'bytes> {
    Scalar(Scalar<'bytes>),
    Some,
    /// A list, packed or not.
    List,
    Map,
    Record,
}

impl<'bytes> Decoder<'bytes> {
    pub(super) fn token(&mut self) -> Result<Token<'bytes>, Fault> {
        if let Some(list) = self.packed {
            return self.packed_number(list.packing).map(Token::Scalar);
        }
        Ok(Token::Scalar(match self.byte()? {
            small @ tag::SMALL.. => Scalar::Natural((small - tag::SMALL).into()),
            tag::UNIT => Scalar::Unit,
            tag::FALSE => Scalar::Bool(false),
            tag::TRUE => Scalar::Bool(true),
            tag::NATURAL => {
                let number: u128 = self.number()?;
                number.try_into().map_or(Scalar::WideNatural(number), Scalar::Natural)
            }
            tag::NEGATIVE => {
                let number = !self.number::<i128>()?;
                number.try_into().map_or(Scalar::WideNegative(number), Scalar::Negative)
            }
            tag::F32 => Scalar::F32(f32::from_le_bytes(self.array()?)),
            tag::F64 => Scalar::F64(f64::from_le_bytes(self.array()?)),
            tag::TEXT => Scalar::Text(self.text()?),
            tag::NAME => Scalar::Name(self.name()?),
            tag::BYTES => Scalar::Bytes(self.blob()?),
            tag::NONE => Scalar::None,
            tag::SOME => return Ok(Token::Some),
            tag::LIST => return Ok(Token::List),
            tag::MAP => return Ok(Token::Map),
            tag::RECORD => return Ok(Token::Record),
            other => {
                self.open_packed(Packing::of_tag(other).ok_or_else(|| no_value(other))?)?;
                return Ok(Token::List);
            }
        }))
    }

    /// Reads the count that follows the tag of a packed list.
    fn open_packed(&mut self, packing: Packing) -> Result<(), Fault> {
        let len = self.count()?.saturating_mul(packing.width());
        let end = self.remaining().checked_sub(len).ok_or_else(Self::ended)?;
        self.packed = Some(PackedList { packing, end });
        Ok(())
    }

    #[inline]
    fn packed_number(&mut self, packing: Packing) -> Result<Scalar<'static>, Fault> {
        packing.read(&mut self.rest).ok_or_else(Self::ended)
    }

    /// Skips what is left of the packed list, if the decoder is in one.
    pub(super) fn leave_packed(&mut self) {
        if let Some(list) = self.packed.take() {
            self.rest = &self.rest[self.remaining().saturating_sub(list.end)..];
        }
    }
}

#[cold]
fn no_value(byte: u8) -> Fault {
    Fault::corrupt(format_args!("no value starts with the byte {byte}"))
}

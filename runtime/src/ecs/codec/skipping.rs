//! Passes over values without giving them to a type.

use super::scalar::Scalar;
use super::token::Token;
use super::{Decoder, Fault, MOST_DEPTH, Mark, overflows_f32, tag, within};

/// The lists that the runtime puts around a game's value, as around the events of a reader. They do
/// not count as nesting when a value is read, so they must not when it is skipped.
const WRAPPING_DEPTH: usize = 2;

impl<'de> Decoder<'de> {
    /// Skips one value. Returns whether it was empty, zero or `false`, or a record of such values.
    pub(crate) fn skip_blank(&mut self) -> Result<bool, Fault> {
        if self.peek() == Some(tag::RECORD) {
            self.byte()?;
            return self.nested(|this| {
                let mut is_blank = true;
                while this.has_more() {
                    this.name()?;
                    is_blank &= this.skip_blank()?;
                }
                this.end().map(|()| is_blank)
            });
        }
        let is_zero = matches!(
            self.rest,
            [tag::SMALL | tag::FALSE, ..]
                | [tag::F32, 0, 0, 0, 0, ..]
                | [tag::F64, 0, 0, 0, 0, 0, 0, 0, 0, ..]
        );
        let is_blank = is_zero || self.is_next_empty();
        self.skip().map(|()| is_blank)
    }

    /// Counts the floats in the one value since `start`: those that are finite but too large for an
    /// `f32`, and those that are infinite.
    pub(crate) fn count_extremes(&mut self, start: Mark<'de>) -> Result<(usize, usize), Fault> {
        let (mut large, mut infinite) = (0, 0);
        self.rewind(Mark { spent: self.spent, ..start });
        self.skip_at(self.depth, &mut |float| {
            large += usize::from(overflows_f32(float));
            infinite += usize::from(float.is_infinite());
        })?;
        Ok((large, infinite))
    }

    /// Like `nested`, for a value that may include the runtime's own lists.
    pub(super) fn nested_in_wrapping(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        within((self.depth + 1).saturating_sub(WRAPPING_DEPTH), MOST_DEPTH, "levels of nesting")?;
        self.depth += 1;
        let outcome = read(self);
        self.depth -= 1;
        outcome
    }

    /// Skips one value, but records the names that it defines, since later values refer to them.
    pub(crate) fn skip(&mut self) -> Result<(), Fault> {
        self.skip_at(self.depth, &mut |_| {})
    }

    fn skip_at(&mut self, depth: usize, on_float: &mut impl FnMut(f64)) -> Result<(), Fault> {
        within(depth.saturating_sub(WRAPPING_DEPTH), MOST_DEPTH, "levels of nesting")?;
        match self.token()? {
            Token::Scalar(Scalar::F32(float)) => on_float(float.into()),
            Token::Scalar(Scalar::F64(float)) => on_float(float),
            Token::Scalar(_) => {}
            Token::Some => self.skip_at(depth + 1, on_float)?,
            kind @ (Token::List | Token::Map | Token::Record) => {
                while self.has_more() {
                    match kind {
                        Token::Map => self.skip_at(depth + 1, on_float)?,
                        Token::Record => _ = self.name()?,
                        _ => {}
                    }
                    self.skip_at(depth + 1, on_float)?;
                }
                self.end()?;
            }
        }
        Ok(())
    }
}

//! How a list becomes a packed one.
//!
//! serde gives a list's items one by one, and does not say that they are all numbers. So the encoder
//! writes the numbers at the start of a long list as a [`Run`], at their own width. If nothing else has
//! come when the list closes, the run becomes a packed list. Otherwise its numbers get their tags.

use super::packed::{Packing, Run, narrow};
use super::{Encoder, Fault};

/// A shorter list is never packed. That leaves out vectors and quaternions, which would gain little.
const SHORTEST: usize = 16;

impl Encoder {
    /// Begins a run in the list that has just been opened, unless that is known to be short.
    #[inline]
    pub(super) fn begin_run(&mut self, len: Option<usize>) -> Result<(), Fault> {
        if len.is_none_or(|len| len >= SHORTEST) {
            self.tag_run()?;
            self.run = Some(Run { packing: None, start: self.bytes.len(), end: self.bytes.len() });
        }
        Ok(())
    }

    /// Writes a number as a part of the run, if it can be one. Returns whether it has.
    #[inline]
    pub(super) fn extend_run<const N: usize>(&mut self, packing: Packing, number: [u8; N]) -> bool {
        let Some(run) = &mut self.run else { return false };
        let fits = run.end == self.bytes.len() && *run.packing.get_or_insert(packing) == packing;
        if fits {
            run.end += N;
            self.bytes.extend_from_slice(&number);
        }
        fits
    }

    /// Ends the run, because a value is about to close. Returns whether that value is now a packed
    /// list, which has no closing mark.
    pub(super) fn end_run(&mut self) -> Result<bool, Fault> {
        if let Some(Run { packing: Some(own), start, end }) = self.run
            && let count = (end - start) / own.width()
            && end == self.bytes.len()
            && count >= SHORTEST
            && let Some(packing) = own.narrowest(&self.bytes[start..])
        {
            self.run = None;
            narrow(&mut self.bytes[start..], own.width(), packing.width());
            let len = count * packing.width();
            self.bytes.truncate(start + len);
            self.bytes[start - 1] = packing.tag();
            self.count(count);
            // The count belongs before the numbers.
            self.bytes[start..].rotate_left(len);
            return Ok(true);
        }
        self.tag_run().map(|()| false)
    }

    /// Ends the run, if there is one, and writes its numbers again with their tags.
    fn tag_run(&mut self) -> Result<(), Fault> {
        let Some(Run { packing: Some(packing), start, end }) = self.run.take() else {
            return Ok(());
        };
        let written = self.bytes.split_off(start);
        let (mut numbers, later) = written.split_at(end - start);
        while let Some(number) = packing.read(&mut numbers) {
            self.scalar(number)?;
        }
        self.bytes.extend_from_slice(later);
        Ok(())
    }
}

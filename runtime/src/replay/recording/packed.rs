//! How a recording holds a save or a patch: compressed, and a save also as a delta where that is smaller.
//!
//! A delta builds on the latest save that is stored whole, so a seek unpacks at most two. Deltas grow as
//! the game moves away from that save. Once they have together cost about as much as it did, the next
//! save is stored whole.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Recording, ReplayError, delta};
use crate::save::{Names, SaveError, deflate, inflate};

/// Stands in place of the length with which compressed bytes begin.
const DELTA: [u8; 4] = [0xff; 4];

/// The latest save that is stored whole.
#[derive(Clone)]
pub(crate) struct Base {
    save: Arc<Vec<u8>>,
    pub(super) names: Names,
    /// The offset and the length of its packed bytes in the file.
    place: [u32; 2],
    /// How many more bytes the deltas that build on it may take.
    budget: usize,
}

/// A save that is ready to be added to a recording.
pub(crate) struct PackedSave {
    pub(super) bytes: Vec<u8>,
    /// The save itself, if it is stored whole.
    whole: Option<Vec<u8>>,
}

impl PackedSave {
    /// The save must list its names.
    pub(crate) fn new(save: Vec<u8>, base: Option<&Base>) -> Self {
        let as_delta = base.and_then(|base| {
            let [offset, len] = base.place.map(u32::to_le_bytes);
            let delta = deflate(&delta::diff(&base.save, &save)?);
            Some([&DELTA[..], &offset, &len, &delta].concat())
                .filter(|it| 2 * it.len() <= base.budget)
        });
        match as_delta {
            Some(bytes) => Self { bytes, whole: None },
            None => Self { bytes: deflate(&save), whole: Some(save) },
        }
    }

    /// Brings `base` up to date, now that the file holds these bytes from `offset` on.
    pub(super) fn note_stored(self, offset: usize, base: &mut Option<Base>) {
        let len = self.bytes.len();
        if let Some(save) = self.whole {
            let place = [offset, len].map(|it| it.try_into().expect("a file is within the limit"));
            *base = Some(Base {
                names: Names::listed_in(&save),
                save: Arc::new(save),
                place,
                budget: len,
            });
        } else if let Some(base) = base {
            base.budget = base.budget.saturating_sub(len);
        }
    }
}

impl Recording {
    /// The save or the patch in one of its entries, if that has at most `limit` bytes.
    pub(crate) fn unpack<'a>(
        &self,
        packed: &'a [u8],
        limit: usize,
    ) -> Result<Cow<'a, [u8]>, ReplayError> {
        let unpacked = match packed.strip_prefix(&DELTA) {
            Some(delta) => self.unpack_delta(delta, limit).map(Cow::Owned),
            None => inflate(packed, limit),
        };
        unpacked.map_err(|error| match error {
            SaveError::TooLarge(cause) => {
                ReplayError::TooLarge(format!("a save in the recording is too large: {cause}"))
            }
            _ => ReplayError::Corrupt("a save in it cannot be decompressed".to_owned()),
        })
    }

    fn unpack_delta(&self, mut packed: &[u8], limit: usize) -> Result<Vec<u8>, SaveError> {
        let mut number = || Some(delta::take(&mut packed)? as usize);
        let base = number().zip(number());
        let base = base.and_then(|(offset, len)| self.growing_bytes().get(offset..)?.get(..len));
        // Where there is no base, no bytes are inflated, which fails.
        let base = inflate(base.unwrap_or_default(), limit)?;
        // A delta without any copy is longer than its save, by its two numbers.
        delta::apply(&base, &inflate(packed, limit.saturating_add(8))?, limit)
    }
}

//! The entries of the ticks that a session has run and not yet confirmed.

use std::ops::Range;

use crate::replay::recording::{Kind, ReplayError};

/// The room for payloads that is kept however few are held. A save among them needs far more.
const KEPT_BYTES: usize = 1 << 16;

/// The payloads share one buffer, since each rollback drops most entries and adds them again.
#[derive(Default)]
pub(super) struct Held {
    /// In the order of their ticks.
    entries: Vec<Entry>,
    payloads: Vec<u8>,
}

struct Entry {
    tick: u64,
    kind: Kind,
    payload: Range<usize>,
}

impl Held {
    pub(super) fn push(&mut self, tick: u64, kind: Kind, payload: &[u8]) {
        let start = self.payloads.len();
        self.payloads.extend_from_slice(payload);
        self.entries.push(Entry { tick, kind, payload: start..self.payloads.len() });
    }

    /// Drops the entries of the ticks after this one.
    pub(super) fn forget_after(&mut self, tick: u64) {
        while let Some(entry) = self.entries.pop_if(|entry| entry.tick > tick) {
            self.payloads.truncate(entry.payload.start);
        }
    }

    /// Takes out the entries of the ticks up to this one, and gives each to `write` until that fails.
    pub(super) fn release(
        &mut self,
        tick: u64,
        mut write: impl FnMut(Kind, &[u8]) -> Result<(), ReplayError>,
    ) -> Result<(), ReplayError> {
        let count = self.entries.partition_point(|entry| entry.tick <= tick);
        let Some(len) = self.entries[..count].last().map(|last| last.payload.end) else {
            return Ok(());
        };
        let mut released = self.entries.drain(..count);
        let written = released.try_for_each(|it| write(it.kind, &self.payloads[it.payload]));
        drop(released);
        self.payloads.drain(..len);
        self.payloads.shrink_to(KEPT_BYTES);
        for Entry { payload, .. } in &mut self.entries {
            *payload = payload.start - len..payload.end - len;
        }
        written
    }
}

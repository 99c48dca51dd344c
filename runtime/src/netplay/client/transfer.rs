//! A save on its way: from the machine that makes it, and to the machine that loads it.

use super::simulation::Simulation;
use super::timeline::Kept;
use crate::app::App;
use crate::netplay::SessionError;
use crate::netplay::protocol::{SAVE_PART, SaveHead, ToHost, Transfer};
use crate::save::{PendingSave, inflate};

/// A save is encoded on another thread, and taken after this many frames whether or not it was done
/// sooner. So a seeded match is the same every time.
const ENCODING_FRAMES: u32 = 12;

pub(super) struct Upload {
    transfer: Transfer,
    head: SaveHead,
    save: PendingSave,
    frames_left: u32,
}

impl Upload {
    /// Begins to save the latest confirmed check, whose checksum has been taken already.
    pub(super) fn begin(app: &App, simulation: &Simulation, transfer: Transfer) -> Option<Self> {
        let Kept { tick, snapshot, checksum } = simulation.timeline.checks().next_back()?.clone();
        let roster = simulation.log.roster_at(tick);
        let save = app.begin_save(&snapshot.get());
        let head = SaveHead { tick, checksum: checksum?, roster, len: 0 };
        Some(Self { transfer, head, save, frames_left: ENCODING_FRAMES })
    }

    /// Counts a frame, and sends the save after the last.
    pub(super) fn advance(mut self, outbox: &mut Vec<ToHost>) -> Option<Self> {
        self.frames_left -= 1;
        if self.frames_left > 0 {
            return Some(self);
        }
        let save = self.save.wait().map_err(|error| error.to_string());
        let head = save.as_ref().map(|save| SaveHead { len: save.len(), ..self.head });
        outbox.push(ToHost::SaveHead(self.transfer, head.map_err(String::clone)));
        let parts = save.iter().flat_map(|save| save.chunks(SAVE_PART));
        outbox.extend(parts.map(|part| ToHost::SavePart(self.transfer, part.to_vec())));
        None
    }
}

/// The head and the parts come in different lanes, so either may be first.
#[derive(Default)]
pub(super) struct Download {
    transfer: Transfer,
    head: Option<SaveHead>,
    bytes: Vec<u8>,
}

impl Download {
    /// Turns to a transfer, unless a later one has replaced it. Returns whether it has.
    fn turn_to(&mut self, transfer: Transfer) -> bool {
        if transfer > self.transfer {
            *self = Self { transfer, ..Self::default() };
        }
        transfer == self.transfer
    }

    pub(super) fn add_head(&mut self, transfer: Transfer, head: SaveHead) {
        if self.turn_to(transfer) {
            self.head = Some(head);
        }
    }

    pub(super) fn add_part(&mut self, transfer: Transfer, part: &[u8]) {
        if self.turn_to(transfer) {
            self.bytes.extend(part);
        }
    }

    /// The bytes so far, and in all.
    pub(super) fn progress(&self) -> Option<(usize, usize)> {
        Some((self.bytes.len(), self.head.as_ref()?.len))
    }

    /// Loads the save, if it has all come.
    pub(super) fn load(&mut self, app: &mut App) -> Result<Option<SaveHead>, SessionError> {
        let limit = app.catalog().limit;
        if self.bytes.len().max(self.head.as_ref().map_or(0, |head| head.len)) > limit {
            return Err(SessionError::cannot_join(format!(
                "its save has more than {limit} bytes; raise `save_limit`"
            )));
        }
        let Some(head) = self.head.take_if(|head| head.len <= self.bytes.len()) else {
            return Ok(None);
        };
        let bytes = std::mem::take(&mut self.bytes);
        inflate(&bytes, limit).and_then(|save| app.load(&save)).map_err(|error| {
            SessionError::cannot_join(format!("its save cannot be loaded: {error}"))
        })?;
        if app.world().time().tick() != head.tick || app.checksum()? != head.checksum {
            return Err(SessionError::cannot_join(
                "its save loads with another checksum; make sure that serde skips nothing which the \
                 simulation needs",
            ));
        }
        Ok(Some(head))
    }
}

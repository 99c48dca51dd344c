//! A save on its way: from the machine that makes it, and to the machine that loads it.

use std::time::Duration;

use super::Client;
use super::timeline::Kept;
use crate::app::App;
use crate::netplay::protocol::{MAX_TICK, SavePart, ToHost};
use crate::netplay::{SessionError, SessionEvent};
use crate::save::{PendingSave, inflate};

/// A save is encoded on another thread, and taken after this many frames whether or not it was done
/// sooner. So a seeded match is the same every time.
const ENCODING_FRAMES: u32 = 12;
const PART_SIZE: usize = 4 << 10;

pub(super) struct Upload {
    check: Kept,
    save: PendingSave,
    frames: u32,
}

impl Client {
    /// Begins to save the latest confirmed check, whose checksum has been taken already.
    pub(super) fn begin_upload(&mut self, app: &App) {
        self.upload = self.timeline.checks().next_back().map(|check| {
            let save = app.begin_save(&check.snapshot.get());
            Upload { check: check.clone(), save, frames: 0 }
        });
    }

    /// Counts a frame, and sends the save after the last.
    pub(super) fn advance_upload(&mut self) {
        self.upload.iter_mut().for_each(|upload| upload.frames += 1);
        let Some(upload) = self.upload.take_if(|it| it.frames >= ENCODING_FRAMES) else { return };
        let (tick, checksum) = (upload.check.tick, upload.check.checksum.unwrap_or_default());
        match upload.save.wait() {
            Ok(save) => {
                self.outbox.extend(save.chunks(PART_SIZE).enumerate().map(|(at, bytes)| {
                    let (len, offset, bytes) = (save.len(), at * PART_SIZE, bytes.to_vec());
                    ToHost::Save(Ok(SavePart { tick, checksum, len, offset, bytes }))
                }));
            }
            Err(error) => self.outbox.push(ToHost::Save(Err(error.to_string()))),
        }
    }

    /// Takes a part of a save, and loads the save if that was its last. A first part replaces any earlier.
    pub(super) fn download(&mut self, app: &mut App, part: &SavePart) -> Result<(), SessionError> {
        let refuse = |reason: String| Err(SessionError::CannotJoin { reason });
        let (&SavePart { tick, checksum, len: total, .. }, limit) = (part, app.catalog().limit);
        if total > limit {
            return refuse(format!("its save has more than {limit} bytes; raise `save_limit`"));
        }
        self.download.truncate(part.offset);
        self.download.extend(&part.bytes);
        self.waited = Duration::ZERO;
        // A frame has one such event, however many parts have come.
        self.events.retain(|event| !matches!(event, SessionEvent::Loading { .. }));
        self.events.push(SessionEvent::Loading { received: self.download.len(), total });
        if self.download.len() < total {
            return Ok(());
        }
        let bytes = std::mem::take(&mut self.download);
        if let Err(error) = inflate(&bytes, limit).and_then(|save| app.load(&save)) {
            return refuse(format!("its save cannot be loaded: {error}"));
        } else if app.world().time().tick() != tick.min(MAX_TICK) || app.checksum()? != checksum {
            return Err(SessionError::cannot_join(
                "its save loads with another checksum; make sure that serde skips nothing which the \
                 simulation needs",
            ));
        }
        self.outbox.push(ToHost::Loaded);
        self.events.push(SessionEvent::Loaded { tick });
        Ok(self.restart(app)?)
    }
}

//! Where the entries of a game that is being recorded go: to memory, to a file, or to both.
//!
//! What is in a file is not kept in memory too, so a long game needs no more memory than a short one.
//! It is read back when someone asks for the recording.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::path::Path;

use super::file::GrowingFile;
use super::frame::{self, HEADER, Kind, MAX_FRAMING, MAX_LEN, RunningCheck};
use super::log::{reserve, tick_of};
use super::packed::{Base, PackedSave};
use super::{Recording, ReplayError};
use crate::save::Names;

/// A buffer that has held a save gives back its memory beyond this.
const BUFFER_BYTES: usize = 1 << 16;

pub(crate) struct Store {
    check: RunningCheck,
    /// The bytes of the recording so far.
    len: usize,
    last_tick: u64,
    is_in_tick: bool,
    base: Option<Base>,
    file: Option<GrowingFile>,
    /// The bytes that the file has yet to get.
    unwritten: Vec<u8>,
    /// All of the recording. It is empty only while the file can give that.
    memory: OnceCell<Recording>,
}

impl Store {
    /// The first entry must be a `Start`.
    pub(crate) fn in_memory() -> Self {
        Self {
            check: RunningCheck::default(),
            len: HEADER,
            last_tick: 0,
            is_in_tick: false,
            base: None,
            file: None,
            unwritten: Vec::new(),
            memory: Recording::new().into(),
        }
    }

    /// Checks that the file can be written. Nothing is written before [`flush`](Self::flush).
    pub(crate) fn in_file(path: &Path) -> Result<Self, ReplayError> {
        let (file, mut store) = (GrowingFile::new(path)?, Self::in_memory());
        if file.can_be_read_back() {
            store.memory.take();
        }
        Ok(Self { file: Some(file), unwritten: frame::header(0), ..store })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len == HEADER
    }

    /// The last tick that ran to its end.
    pub(crate) fn last_tick(&self) -> u64 {
        self.last_tick
    }

    /// Whether the tick after that one has begun.
    pub(crate) fn is_in_tick(&self) -> bool {
        self.is_in_tick
    }

    /// What the next save may be a delta of.
    pub(crate) fn base(&self) -> Option<&Base> {
        self.base.as_ref()
    }

    /// What the next save must be written with, to have much in common with the base.
    pub(crate) fn names(&self) -> Names {
        self.base.as_ref().map_or_else(Names::new_list, |base| base.names.clone())
    }

    pub(crate) fn append(&mut self, kind: Kind, payload: &[u8]) -> Result<(), ReplayError> {
        // A tick that begins must have room to end, or it would look like a crash.
        if self.len + payload.len() + 3 * MAX_FRAMING > MAX_LEN && kind != Kind::End {
            return Err(frame::too_large());
        }
        let last_tick = match kind {
            Kind::Start | Kind::Rewind => tick_of(payload, self.len)?,
            _ => self.last_tick + u64::from(kind == Kind::End),
        };
        reserve(&mut self.unwritten, payload.len() + MAX_FRAMING)?;
        let (start, mut check) = (self.unwritten.len(), self.check.clone());
        check.write(&mut self.unwritten, kind, payload);
        if let Some(recording) = self.memory.get_mut() {
            let added = recording.append(&self.unwritten[start..]);
            added.inspect_err(|_| self.unwritten.truncate(start))?;
        }
        self.len += self.unwritten.len() - start;
        (self.check, self.last_tick, self.is_in_tick) = (check, last_tick, kind == Kind::Begin);
        if self.file.is_none() {
            self.clear_unwritten();
        }
        Ok(())
    }

    /// Appends an entry that holds `prefix` and then a save.
    pub(crate) fn append_save(
        &mut self,
        kind: Kind,
        prefix: &[u8],
        save: PackedSave,
    ) -> Result<(), ReplayError> {
        let offset = self.len + frame::BEFORE_PAYLOAD + prefix.len();
        self.append(kind, &[prefix, &save.bytes].concat())?;
        save.note_stored(offset, &mut self.base);
        Ok(())
    }

    /// Hands the new entries to the operating system, if there is a file.
    pub(crate) fn flush(&mut self) -> Result<(), ReplayError> {
        if let Some(file) = &mut self.file {
            file.append(&self.unwritten)?;
            self.clear_unwritten();
        }
        Ok(())
    }

    fn clear_unwritten(&mut self) {
        self.unwritten.clear();
        self.unwritten.shrink_to(BUFFER_BYTES);
    }

    /// Goes on in memory alone.
    pub(crate) fn leave_file(&mut self) -> Result<(), ReplayError> {
        self.keep_in_memory()?;
        self.file = None;
        self.clear_unwritten();
        Ok(())
    }

    /// The recording so far, for a caller that needs it once.
    pub(crate) fn recording(&self) -> Result<Cow<'_, Recording>, ReplayError> {
        if let Some(recording) = self.memory.get() {
            return Ok(Cow::Borrowed(recording));
        }
        let file = self.file.as_ref().expect("what is not in memory is in the file");
        let mut bytes = Vec::new();
        reserve(&mut bytes, self.len)?;
        file.read_back(self.len - self.unwritten.len(), &mut bytes)?;
        bytes.extend_from_slice(&self.unwritten);
        Recording::from_vec(bytes).map(Cow::Owned)
    }

    /// The recording so far, for a caller that will ask again and again.
    pub(crate) fn keep_in_memory(&self) -> Result<&Recording, ReplayError> {
        Ok(match self.recording()? {
            Cow::Borrowed(recording) => recording,
            Cow::Owned(recording) => self.memory.get_or_init(|| recording),
        })
    }
}

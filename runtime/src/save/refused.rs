//! Remembers which saves an app could not load, so that none of them is overwritten.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::{fs, io};

use super::file::{self, OldFile};

/// Its clones share one list, since files are written on other threads too.
#[derive(Clone, Debug, Default)]
pub(crate) struct Refused(Arc<Mutex<List>>);

#[derive(Debug, Default)]
struct List {
    /// The files that `load_from` failed on, by their canonical paths.
    paths: HashSet<PathBuf>,
    /// The length and CRC-32 of the bytes that `load` failed on. The game may have read them from a
    /// file itself.
    contents: BTreeSet<(u64, u32)>,
}

impl Refused {
    fn list(&self) -> MutexGuard<'_, List> {
        self.0.lock().expect("no code that can panic holds it")
    }

    /// Does nothing if there is no such file.
    pub(crate) fn add_path(&self, path: &Path) {
        self.list().paths.extend(fs::canonicalize(path));
    }

    pub(crate) fn remove_path(&self, path: &Path) {
        if let Ok(path) = fs::canonicalize(path) {
            self.list().paths.remove(&path);
        }
    }

    pub(crate) fn add_bytes(&self, bytes: &[u8]) {
        self.list().contents.insert(digest(bytes));
    }

    pub(crate) fn remove_bytes(&self, bytes: &[u8]) {
        if self.has_length(bytes.len() as u64) {
            self.list().contents.remove(&digest(bytes));
        }
    }

    /// Writes a save. If the file at `path` is one that the app could not load, that is kept.
    pub(crate) fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let old_file = if self.contains(path) { OldFile::Keep } else { OldFile::Replace };
        file::write(path, bytes, old_file)?;
        self.remove_path(path);
        Ok(())
    }

    /// Whether the file at `path` is one that the app could not load.
    fn contains(&self, path: &Path) -> bool {
        let has_refused_bytes = || {
            fs::metadata(path).is_ok_and(|file| file.is_file() && self.has_length(file.len()))
                && fs::read(path).is_ok_and(|bytes| self.list().contents.contains(&digest(&bytes)))
        };
        fs::canonicalize(path).is_ok_and(|path| self.list().paths.contains(&path))
            || has_refused_bytes()
    }

    fn has_length(&self, length: u64) -> bool {
        self.list().contents.range((length, 0)..=(length, u32::MAX)).next().is_some()
    }
}

fn digest(bytes: &[u8]) -> (u64, u32) {
    (bytes.len() as u64, crc32fast::hash(bytes))
}

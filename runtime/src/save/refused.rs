//! Remembers which saves an app could not load, so that none of them is overwritten.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

#[derive(Debug, Default)]
pub(crate) struct Refused {
    /// The files that `load_from` failed on, by their canonical paths.
    paths: HashSet<PathBuf>,
    /// The length and CRC-32 of the bytes that `load` failed on. The game may have read them from a
    /// file itself.
    contents: BTreeSet<(u64, u32)>,
}

impl Refused {
    /// Does nothing if there is no such file.
    pub(crate) fn add_path(&mut self, path: &Path) {
        self.paths.extend(fs::canonicalize(path));
    }

    pub(crate) fn remove_path(&mut self, path: &Path) {
        if let Ok(path) = fs::canonicalize(path) {
            self.paths.remove(&path);
        }
    }

    pub(crate) fn add_bytes(&mut self, bytes: &[u8]) {
        self.contents.insert(digest(bytes));
    }

    pub(crate) fn remove_bytes(&mut self, bytes: &[u8]) {
        if self.has_length(bytes.len() as u64) {
            self.contents.remove(&digest(bytes));
        }
    }

    /// Whether the file at `path` is one that the app could not load.
    pub(crate) fn contains(&self, path: &Path) -> bool {
        let has_refused_bytes = || {
            fs::metadata(path).is_ok_and(|file| file.is_file() && self.has_length(file.len()))
                && fs::read(path).is_ok_and(|bytes| self.contents.contains(&digest(&bytes)))
        };
        fs::canonicalize(path).is_ok_and(|path| self.paths.contains(&path)) || has_refused_bytes()
    }

    fn has_length(&self, length: u64) -> bool {
        self.contents.range((length, 0)..=(length, u32::MAX)).next().is_some()
    }
}

fn digest(bytes: &[u8]) -> (u64, u32) {
    (bytes.len() as u64, crc32fast::hash(bytes))
}

//! Recordings on disk. A new one never destroys the one that is at its path: that is renamed, from
//! `match.twr` to `match.earlier-1.twr` and so on, and only the oldest of those are deleted.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::error::out_of_memory;
use super::frame::{self, HEADER, MAX_LEN};
use super::{Recording, ReplayError};
use crate::save;

/// Of the earlier recordings of one path, this many are kept whatever their size.
const FEWEST_EARLIER: usize = 3;
/// Beyond those, the newest are kept up to this number and this size in all.
const MOST_EARLIER: usize = 20;
const MOST_EARLIER_BYTES: u64 = 1 << 30;

impl Recording {
    /// Reads a file, and of one that is too large or no recording only the header.
    ///
    /// # Errors
    /// As for [`from_bytes`](Self::from_bytes), or if the file cannot be read.
    pub fn read_from(path: impl AsRef<Path>) -> Result<Self, ReplayError> {
        let failed = |error| ReplayError::io(path.as_ref(), &error);
        let (file, mut bytes) = (File::open(&path).map_err(failed)?, Vec::new());
        (&file).take(HEADER as u64).read_to_end(&mut bytes).map_err(failed)?;
        let announced = frame::read_header(&bytes)?.unwrap_or(MAX_LEN);
        let metadata = file.metadata().map_err(failed)?;
        let len = usize::try_from(metadata.len()).ok().filter(|&len| len <= MAX_LEN);
        let len = len.ok_or_else(frame::too_large)?;
        // One byte more shows a file that is longer than it says.
        let mut rest = (announced + 1).saturating_sub(HEADER);
        if metadata.is_file() {
            rest = rest.min(len.saturating_sub(HEADER));
            bytes.try_reserve_exact(rest).map_err(out_of_memory)?;
        }
        file.take(rest as u64).read_to_end(&mut bytes).map_err(failed)?;
        Self::from_vec(bytes)
    }

    /// Writes a file, and waits until it is on the disk.
    ///
    /// Another recording at that path is kept, as by [`record_to`](crate::AppBuilder::record_to).
    /// The file that `record_to` is writing stays in place, if it holds all of this recording.
    ///
    /// # Errors
    /// If the file cannot be written, or the path holds some other kind of file. Its folder must
    /// exist. The old file is then as it was.
    pub fn write_to(&self, path: impl AsRef<Path>) -> Result<(), ReplayError> {
        let path = path.as_ref();
        let failed = |error| ReplayError::io(path, &error);
        let old = match OldFile::at(path).map_err(failed)? {
            Some(old) => match old.compare(self).map_err(failed)? {
                Overlap::HoldsAll => return old.sync().map_err(failed),
                Overlap::EarlierCopy => None,
                Overlap::Other => Some(old.set_aside().map_err(failed)?),
            },
            None => None,
        };
        let written = save::file::write(path, &self.to_bytes(), save::file::OldFile::Replace);
        match old {
            Some(old) if written.is_ok() => old.delete_oldest(),
            Some(old) => old.put_back(),
            None => {}
        }
        written.map_err(failed)
    }
}

/// The file that `record_to` writes as the game goes on.
pub(super) struct GrowingFile {
    /// As it was given, for messages.
    given: PathBuf,
    /// A later change of the working directory does not move it.
    absolute: PathBuf,
    /// `None` until the first write. An app that never runs a tick, such as the one that is built
    /// to replay this very file, leaves the disk alone.
    file: Option<File>,
}

impl GrowingFile {
    /// Checks that the file can be written, and changes nothing.
    pub(super) fn new(path: &Path) -> Result<Self, ReplayError> {
        let failed = |error| ReplayError::io(path, &error);
        let absolute = std::path::absolute(path).map_err(failed)?;
        match File::create_new(&absolute) {
            Ok(_) => fs::remove_file(&absolute).map_err(failed)?,
            Err(_) if absolute.is_dir() => return Err(failed(ErrorKind::IsADirectory.into())),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                OldFile::at(&absolute).map_err(failed)?;
            }
            Err(error) => return Err(failed(error)),
        }
        Ok(Self { given: path.to_owned(), absolute, file: None })
    }

    /// A pipe or a device cannot be.
    pub(super) fn can_be_read_back(&self) -> bool {
        fs::metadata(&self.absolute).ok().is_none_or(|it| it.is_file())
    }

    pub(super) fn append(&mut self, bytes: &[u8]) -> Result<(), ReplayError> {
        let written = match &mut self.file {
            Some(file) => file.write_all(bytes),
            None => self.create(bytes),
        };
        written.map_err(|error| ReplayError::io(&self.given, &error))
    }

    fn create(&mut self, bytes: &[u8]) -> io::Result<()> {
        let old = OldFile::at(&self.absolute)?.map(OldFile::set_aside).transpose()?;
        // Appending keeps the writes at the end, wherever a read has left the cursor.
        let mut options = File::options();
        options.create(true).append(true).read(self.can_be_read_back());
        self.file.insert(options.open(&self.absolute)?).write_all(bytes)?;
        old.inspect(SetAside::delete_oldest);
        Ok(())
    }

    /// Adds the file's first `len` bytes to `bytes`. That works even if it has been renamed or deleted.
    pub(super) fn read_back(&self, len: usize, bytes: &mut Vec<u8>) -> Result<(), ReplayError> {
        let Some(mut file) = self.file.as_ref() else { return Ok(()) };
        let read = file.rewind().and_then(|()| file.take(len as u64).read_to_end(bytes));
        let cut = || io::Error::new(ErrorKind::UnexpectedEof, "something else has cut it short");
        let whole = read.and_then(|read| if read == len { Ok(()) } else { Err(cut()) });
        whole.map_err(|error| ReplayError::io(&self.given, &error))
    }
}

/// The recording that is at a path, behind any symbolic links.
struct OldFile {
    path: PathBuf,
    is_growing: bool,
}

/// How an old file relates to the recording that is to be written in its place.
enum Overlap {
    /// It is the growing file of that recording.
    HoldsAll,
    /// It was written from that recording when that was shorter.
    EarlierCopy,
    Other,
}

impl OldFile {
    /// `None` if there is nothing to lose: no file, an empty one, or a device.
    fn at(path: &Path) -> io::Result<Option<Self>> {
        if !fs::metadata(path).is_ok_and(|it| it.is_file() && it.len() > 0) {
            return Ok(None);
        }
        let mut start = Vec::new();
        File::open(path)?.take(HEADER as u64).read_to_end(&mut start)?;
        let header = frame::read_header(&start);
        // A power cut can leave zeros.
        if header == Err(ReplayError::NotARecording) && start.iter().any(|&byte| byte != 0) {
            let cause = "the file that is there is no recording; move it, or choose another path";
            return Err(io::Error::new(ErrorKind::AlreadyExists, cause));
        }
        Ok(Some(Self { path: fs::canonicalize(path)?, is_growing: header == Ok(None) }))
    }

    fn compare(&self, recording: &Recording) -> io::Result<Overlap> {
        let mut file = BufReader::new(File::open(&self.path)?);
        file.seek(SeekFrom::Start(HEADER as u64))?;
        let mut entries = &recording.growing_bytes()[HEADER..];
        loop {
            let chunk = file.fill_buf()?;
            let len = chunk.len().min(entries.len());
            if len == 0 || chunk[..len] != entries[..len] {
                return Ok(match self.is_growing {
                    true if entries.is_empty() => Overlap::HoldsAll,
                    false if chunk.is_empty() => Overlap::EarlierCopy,
                    _ => Overlap::Other,
                });
            }
            entries = &entries[len..];
            file.consume(len);
        }
    }

    fn sync(&self) -> io::Result<()> {
        File::options().append(true).open(&self.path)?.sync_all()
    }

    /// Renames it. An app that is still writing it goes on under the new name.
    fn set_aside(self) -> io::Result<SetAside> {
        let mut earlier = Vec::new();
        for entry in fs::read_dir(self.path.parent().expect("a file is in a folder"))? {
            let path = entry?.path();
            earlier.extend(self.number_of(&path).map(|number| (number, path)));
        }
        earlier.sort_unstable();
        let kept_as = self.numbered(earlier.last().map_or(0, |it| it.0) + 1);
        fs::rename(&self.path, &kept_as)?;
        let older = earlier.into_iter().rev().map(|(_, path)| path).collect();
        Ok(SetAside { path: self.path, kept_as, older })
    }

    fn numbered(&self, number: u64) -> PathBuf {
        let mut extension = OsString::from(format!("earlier-{number}"));
        if let Some(own) = self.path.extension() {
            extension.extend([".".as_ref(), own]);
        }
        self.path.with_extension(extension)
    }

    /// The inverse of [`numbered`](Self::numbered).
    fn number_of(&self, path: &Path) -> Option<u64> {
        let name = path.file_name()?.to_string_lossy();
        let digits = name.rsplit_once(".earlier-")?.1.split('.').next()?;
        digits.parse().ok().filter(|&number| number < u64::MAX && self.numbered(number) == path)
    }
}

/// An old file that has been renamed to make room.
struct SetAside {
    path: PathBuf,
    kept_as: PathBuf,
    /// Those that were set aside before it, newest first.
    older: Vec<PathBuf>,
}

impl SetAside {
    /// If this fails, the file is still there under its other name.
    fn put_back(self) {
        _ = fs::rename(self.kept_as, self.path);
    }

    /// A file that cannot be deleted is no reason to stop recording.
    fn delete_oldest(&self) {
        let mut bytes = 0;
        for (newer, path) in std::iter::once(&self.kept_as).chain(&self.older).enumerate() {
            bytes += fs::metadata(path).map_or(0, |it| it.len());
            if newer >= MOST_EARLIER || (newer >= FEWEST_EARLIER && bytes > MOST_EARLIER_BYTES) {
                _ = fs::remove_file(path);
            }
        }
    }
}

//! Saves on disk.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use super::SaveError;
use super::envelope::{self, HEADER};

/// The longest chain of symbolic links that is followed, as on Linux.
const MOST_LINKS: usize = 40;
/// What a network share on macOS answers to a sync. `ErrorKind` has no name for it.
const APPLE_ENOTSUP: i32 = 45;

/// Reads no further than the header announces, and one byte more to notice a longer file.
pub(crate) fn read(path: &Path, limit: usize) -> Result<Vec<u8>, SaveError> {
    let failed = |error: io::Error| SaveError::io(path, &error);
    let (file, mut bytes) = (File::open(path).map_err(failed)?, Vec::new());
    (&file).take(HEADER as u64).read_to_end(&mut bytes).map_err(failed)?;
    let rest = envelope::announced(&bytes, limit)?.saturating_sub(HEADER as u64) + 1;
    let expected = file.metadata().map_or(0, |metadata| metadata.len().min(rest));
    let reserved = bytes.try_reserve_exact(expected.try_into().unwrap_or(0));
    reserved.map_err(|error| failed(error.into()))?;
    file.take(rest).read_to_end(&mut bytes).map_err(failed)?;
    Ok(bytes)
}

/// What a write does with the file that is at its path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OldFile {
    Replace,
    /// It is moved to `<its name>.refused-N`.
    Keep,
}

/// After a crash at any point, `path` holds either all that it held before or all of `bytes`.
pub(crate) fn write(path: &Path, bytes: &[u8], old_file: OldFile) -> io::Result<()> {
    // A rename would replace a link, and leave the file behind it stale.
    let path = follow_links(path)?;
    let old = fs::metadata(&path).ok();
    let is_file = old.as_ref().is_none_or(fs::Metadata::is_file);
    let Some(folder) = path.parent().filter(|_| is_file) else {
        return Err(io::Error::new(ErrorKind::InvalidInput, "it is not a plain file"));
    };

    let (temporary, mut file) = create_unused(|n| folder.join(format!(".tickwork-{n}.tmp")), 0)?;
    // Some file systems have no permissions to set, and the save matters more.
    _ = old.map(|old| file.set_permissions(old.permissions()));
    let written = file.write_all(bytes).and_then(|()| if_supported(file.sync_all()));
    drop(file);
    written
        .and_then(|()| if old_file == OldFile::Keep { keep(&path) } else { Ok(()) })
        .and_then(|()| fs::rename(&temporary, &path))
        .inspect_err(|_| _ = fs::remove_file(&temporary))?;
    sync_folder(folder)
}

/// Where a write to `path` ends up. Unlike `fs::canonicalize`, it needs no file to be there yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        // A relative target starts from the link's folder, and an absolute one replaces the path.
        path.pop();
        path.push(target);
    }
    Err(io::Error::new(ErrorKind::InvalidInput, "its symbolic links form a loop"))
}

/// Moves a file to an unused name beside it, unless an equal file has been kept already.
fn keep(path: &Path) -> io::Result<()> {
    let kept_as = |number: u64| path.with_added_extension(format!("refused-{number}"));
    let length = fs::metadata(path)?.len();
    let is_equal = |kept: PathBuf| {
        fs::metadata(&kept).is_ok_and(|kept| kept.len() == length)
            && matches!((fs::read(kept), fs::read(path)), (Ok(kept), Ok(file)) if kept == file)
    };
    if (1..u64::MAX).map(kept_as).take_while(|kept| kept.exists()).any(is_equal) {
        return Ok(());
    }
    let (kept, _) = create_unused(kept_as, 1)?;
    fs::rename(path, &kept).inspect_err(|_| _ = fs::remove_file(&kept))
}

/// Creates a file under the first unused name from the number `first` on, even if other apps or
/// processes are saving into the same folder.
fn create_unused(name: impl Fn(u64) -> PathBuf, first: u64) -> io::Result<(PathBuf, File)> {
    let mut number = first;
    loop {
        let path = name(number);
        match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            created => return Ok((path, created?)),
        }
    }
}

/// Makes the rename outlast a power cut, where a folder can be synced at all.
fn sync_folder(folder: &Path) -> io::Result<()> {
    let Ok(folder) = File::open(folder) else { return Ok(()) };
    if_supported(folder.sync_all())
}

/// The result of a sync, where a file system that cannot sync at all counts as success.
fn if_supported(synced: io::Result<()>) -> io::Result<()> {
    synced.or_else(|error| {
        let is_unsupported =
            matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported)
                || (cfg!(target_vendor = "apple") && error.raw_os_error() == Some(APPLE_ENOTSUP));
        if is_unsupported { Ok(()) } else { Err(error) }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sync_that_is_unsupported_passes_and_one_that_fails_does_not() {
        assert!(if_supported(Err(ErrorKind::Unsupported.into())).is_ok());
        assert!(if_supported(Err(ErrorKind::StorageFull.into())).is_err());
        let enotsup = if_supported(Err(io::Error::from_raw_os_error(APPLE_ENOTSUP)));
        assert_eq!(enotsup.is_ok(), cfg!(target_vendor = "apple"));
    }
}

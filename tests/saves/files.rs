//! Saves on disk.

use std::path::{Path, PathBuf};
use std::{fs, io, thread};

use tickwork::SaveError;

use crate::fixture::FILE;
use crate::harbour;

/// An empty folder for one test.
pub fn folder(test: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("saves").join(test);
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

#[test]
fn a_file_is_replaced_and_nothing_is_left_beside_it() {
    let folder = folder("replaced");
    let path = folder.join("slot.sav");
    fs::write(&path, vec![0; 100_000]).unwrap();
    harbour::under_way().save_to(&path).unwrap();
    assert_eq!(fs::read(&path).unwrap(), FILE);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);

    let mut app = harbour::app();
    app.load_from(&path).unwrap();
    assert_eq!(app.save().unwrap(), FILE);
}

#[test]
fn a_reader_never_sees_half_a_file_while_two_apps_save_to_it() {
    let path = folder("raced").join("slot.sav");
    let mut reader = harbour::app();
    reader.save_to(&path).unwrap();
    thread::scope(|scope| {
        let writers = [harbour::app(), harbour::under_way()].map(|app| {
            let path = &path;
            scope.spawn(move || (0..20).for_each(|_| app.save_to(path).unwrap()))
        });
        while !writers.iter().all(thread::ScopedJoinHandle::is_finished) {
            reader.load_from(&path).unwrap();
        }
    });
}

#[test]
fn a_save_that_fails_keeps_the_old_file() {
    let folder = folder("failed");
    let path = folder.join("slot.sav");
    fs::write(&path, FILE).unwrap();
    assert!(harbour::builder().save_limit(10).build().unwrap().save_to(&path).is_err());
    let error = harbour::app().save_to(&folder).unwrap_err();
    assert_eq!(
        error.to_string(),
        format!("cannot use `{}`: it is not a plain file", folder.display())
    );
    assert_eq!(fs::read(&path).unwrap(), FILE);
}

#[test]
fn a_missing_file_or_folder_is_told_by_its_kind() {
    let (mut app, path) = (harbour::app(), folder("missing").join("nowhere").join("slot.sav"));
    for result in [app.save_to(&path), app.load_from(&path)] {
        assert!(matches!(result, Err(SaveError::Io { kind: io::ErrorKind::NotFound, .. })));
    }
}

#[test]
fn a_file_of_the_wrong_length_is_refused_like_its_bytes() {
    let (mut app, path) = (harbour::app(), folder("lengths").join("slot.sav"));
    let huge = [&FILE[..12], &u64::MAX.to_le_bytes(), &FILE[20..]].concat();
    for bytes in [&[], &FILE[..10], &FILE[..22], &FILE[..100], &[FILE, FILE].concat(), &huge] {
        fs::write(&path, bytes).unwrap();
        assert_eq!(app.load_from(&path).unwrap_err(), app.load(bytes).unwrap_err());
    }
}

#[cfg(unix)]
#[test]
fn a_link_and_the_permissions_outlast_a_save() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = folder("linked");
    let (real, link) = (folder.join("real.sav"), folder.join("link.sav"));
    fs::write(&real, "old").unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o600)).unwrap();
    symlink(&real, &link).unwrap();
    harbour::under_way().save_to(&link).unwrap();
    assert_eq!(fs::read(&real).unwrap(), FILE);
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o600);
}

#[cfg(unix)]
#[test]
fn the_first_save_goes_through_a_chain_of_links_and_a_loop_is_refused() {
    use std::os::unix::fs::symlink;
    let folder = folder("dangling");
    fs::create_dir(folder.join("cloud")).unwrap();
    symlink("cloud/latest.sav", folder.join("slot.sav")).unwrap();
    symlink("real.sav", folder.join("cloud/latest.sav")).unwrap();
    harbour::under_way().save_to(folder.join("slot.sav")).unwrap();
    assert_eq!(fs::read(folder.join("cloud/real.sav")).unwrap(), FILE);

    symlink("loop.sav", folder.join("loop.sav")).unwrap();
    let error = harbour::app().save_to(folder.join("loop.sav")).unwrap_err();
    assert!(error.to_string().ends_with("its symbolic links form a loop"));
    assert!(["slot.sav", "loop.sav"].iter().all(|link| folder.join(link).is_symlink()));
}

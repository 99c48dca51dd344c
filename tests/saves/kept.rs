//! A file that an app could not load is never overwritten.

use std::fs;
use std::path::{Path, PathBuf};

use tickwork::Saves;
use tickwork::prelude::*;

use crate::files::folder;
use crate::fixture::FILE;
use crate::harbour;

#[singleton(manual, transient)]
struct Slot(PathBuf);

#[system(group = Startup)]
fn resume(slot: &mut Slot, saves: &mut Saves) {
    saves.load_from(&slot.0);
}

#[system(group = Shutdown)]
fn quit(slot: &mut Slot, saves: &mut Saves) {
    saves.save_to(&slot.0);
}

/// One run of a game that loads as it starts and saves as it ends.
fn launch(path: &Path) {
    let builder = App::builder().systems::<(resume, quit)>().singleton(Slot(path.to_owned()));
    builder.on_error(drop).build().unwrap().step(1);
}

/// The name and contents of each file but `slot.sav`, sorted by name.
fn beside(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let files = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    let named = |path: PathBuf| {
        (path.file_name().unwrap().to_str().unwrap().to_owned(), fs::read(path).unwrap())
    };
    let mut files: Vec<_> = files.filter(|path| path.is_file()).map(named).collect();
    files.retain(|(name, _)| name != "slot.sav");
    files.sort();
    files
}

fn kept(number: u32, bytes: &[u8]) -> (String, Vec<u8>) {
    (format!("slot.sav.refused-{number}"), bytes.to_vec())
}

#[test]
fn each_different_file_that_a_launch_refuses_is_kept_once() {
    let folder = folder("kept-launches");
    let path = folder.join("slot.sav");
    launch(&path);
    launch(&path);
    assert_eq!(beside(&folder), [], "no file, and then one that loads");

    for refused in [b"first", b"first", b"other", b"first"] {
        fs::write(&path, refused).unwrap();
        launch(&path);
    }
    launch(&path);
    assert_eq!(beside(&folder), [kept(1, b"first"), kept(2, b"other")]);
}

#[test]
fn a_refused_file_is_kept_under_any_spelling_of_its_path_and_only_when_it_is_saved_over() {
    let folder = folder("kept-spellings");
    let path = folder.join("slot.sav");
    fs::create_dir(folder.join("inner")).unwrap();
    let mut spellings = vec![folder.join("inner/../slot.sav")];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&path, folder.join("inner/link")).unwrap();
        spellings.push(folder.join("inner/link"));
    }
    for (loaded, saved) in spellings.iter().flat_map(|other| [(other, &path), (&path, other)]) {
        fs::write(&path, &FILE[..100]).unwrap();
        let mut app = harbour::app();
        app.load_from(loaded).unwrap_err();
        assert_eq!(beside(&folder), []);
        app.save_to(saved).unwrap();
        app.step(1);
        app.save_to(saved).unwrap();
        assert_eq!(beside(&folder), [kept(1, &FILE[..100])]);
        assert_eq!(fs::read(&path).unwrap(), app.save().unwrap());
        fs::remove_file(folder.join("slot.sav.refused-1")).unwrap();
    }
}

#[test]
fn a_file_is_kept_if_the_game_has_read_it_itself() {
    let folder = folder("kept-bytes");
    let path = folder.join("slot.sav");
    fs::write(&path, &FILE[..100]).unwrap();
    let mut app = harbour::app();
    app.load(&fs::read(&path).unwrap()).unwrap_err();
    app.save_to(&path).unwrap();
    assert_eq!(beside(&folder), [kept(1, &FILE[..100])]);
}

#[test]
fn a_file_that_has_loaded_at_the_second_attempt_is_replaced() {
    let folder = folder("kept-mended");
    let path = folder.join("slot.sav");
    fs::write(&path, &FILE[..100]).unwrap();
    let mut app = harbour::app();
    app.load_from(&path).unwrap_err();
    fs::write(&path, FILE).unwrap();
    app.load_from(&path).unwrap();
    app.save_to(&path).unwrap();
    assert_eq!(beside(&folder), []);
}

#[test]
fn a_save_fails_if_the_refused_file_cannot_be_kept() {
    // The name has no room for a suffix.
    let path = folder("kept-nowhere").join("n".repeat(250));
    fs::write(&path, b"precious").unwrap();
    let mut app = harbour::app();
    app.load_from(&path).unwrap_err();
    app.save_to(&path).unwrap_err();
    assert_eq!(beside(path.parent().unwrap()), [("n".repeat(250), b"precious".to_vec())]);
}

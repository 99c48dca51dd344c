//! A new recording does not destroy the one that is at its path.

use std::fs;
use std::path::Path;

use tickwork::replay::{Recording, Replay};

use crate::{folder, quarry};

fn play(path: &Path, ticks: u32) {
    quarry::builder().record_to(path).build().unwrap().step(ticks);
}

fn recording_of(ticks: u32) -> Recording {
    let mut app = quarry::builder().record().build().unwrap();
    quarry::play(&mut app, 1..=ticks);
    app.recording().unwrap()
}

/// The name and the last tick of each file.
fn contents(folder: &Path) -> Vec<String> {
    let describe = |entry: fs::DirEntry| {
        let last = Recording::read_from(entry.path()).unwrap().last_tick();
        format!("{}: {last}", entry.file_name().display())
    };
    let mut files: Vec<_> = fs::read_dir(folder).unwrap().flatten().map(describe).collect();
    files.sort();
    files
}

#[test]
fn each_start_keeps_the_earlier_runs() {
    let folder = folder("restarts");
    for ticks in [600, 5, 0, 7] {
        play(&folder.join("last.twr"), ticks);
    }
    assert_eq!(
        contents(&folder),
        ["last.earlier-1.twr: 600", "last.earlier-2.twr: 5", "last.twr: 7"]
    );
}

#[test]
fn only_the_oldest_of_more_than_twenty_earlier_runs_are_deleted() {
    let folder = folder("many restarts");
    let others = ["last.1.twr", "last.earlier-01.twr", "other.earlier-1.twr"];
    for name in others {
        play(&folder.join(name), 99);
    }
    (1..=25).for_each(|ticks| play(&folder.join("last.twr"), ticks));

    let mut expected: Vec<_> = (5..=24).map(|it| format!("last.earlier-{it}.twr: {it}")).collect();
    expected.extend(others.map(|name| format!("{name}: 99")));
    expected.push("last.twr: 25".to_owned());
    expected.sort();
    assert_eq!(contents(&folder), expected);
}

#[test]
fn of_large_earlier_runs_three_are_kept() {
    let folder = folder("large restarts");
    let path = folder.join("last");
    for ticks in 1..=5 {
        play(&path, ticks);
        // The file system stores no blocks for these zeros.
        fs::File::options().write(true).open(&path).unwrap().set_len(300 << 20).unwrap();
    }
    let kept = [1, 2, 3, 4].map(|it| folder.join(format!("last.earlier-{it}")).exists());
    fs::remove_dir_all(&folder).unwrap();
    assert_eq!(kept, [false, true, true, true]);
}

#[test]
fn an_app_that_records_to_a_file_can_replay_that_file() {
    let folder = folder("replayed in place");
    let path = folder.join("last.twr");
    play(&path, 30);
    let app = quarry::builder().record_to(&path).build().unwrap();
    let mut replay = Replay::new(app, Recording::read_from(&path).unwrap()).unwrap();
    replay.verify().unwrap();
    replay.into_app().step(1);
    assert_eq!(contents(&folder), ["last.twr: 30"]);
}

#[test]
fn two_games_that_record_to_one_path_keep_a_file_each() {
    let folder = folder("two games");
    let build = || quarry::builder().record_to(folder.join("last.twr")).build().unwrap();
    let (mut first, mut second) = (build(), build());
    first.step(1);
    second.step(2);
    first.step(9);
    assert_eq!(contents(&folder), ["last.earlier-1.twr: 10", "last.twr: 2"]);
}

#[test]
fn write_to_replaces_only_a_shorter_copy_of_the_same_recording() {
    let folder = folder("written twice");
    for ticks in [10, 20, 20, 5] {
        recording_of(ticks).write_to(folder.join("bug.twr")).unwrap();
    }
    assert_eq!(contents(&folder), ["bug.earlier-1.twr: 20", "bug.twr: 5"]);
}

#[test]
fn write_to_the_growing_file_lets_it_grow_on() {
    let folder = folder("written while growing");
    let path = folder.join("last.twr");
    let mut app = quarry::builder().record_to(&path).build().unwrap();
    app.step(10);
    app.recording().unwrap().write_to(&path).unwrap();
    app.step(10);
    assert_eq!(contents(&folder), ["last.twr: 20"]);
}

#[test]
fn a_file_that_is_no_recording_is_refused_and_left_alone() {
    let path = folder("not a recording").join("game.sav");
    let save = quarry::builder().build().unwrap().save().unwrap();
    fs::write(&path, &save).unwrap();
    let errors = [
        quarry::builder().record_to(&path).build().unwrap_err().to_string(),
        recording_of(1).write_to(&path).unwrap_err().to_string(),
    ];
    assert!(errors.iter().all(|it| it.contains("is no recording; move it")), "{errors:?}");
    assert_eq!(fs::read(&path).unwrap(), save);
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_is_written_through() {
    let (links, files) = (folder("links"), folder("linked files"));
    std::os::unix::fs::symlink(files.join("last.twr"), links.join("link.twr")).unwrap();
    for ticks in [3, 4] {
        play(&links.join("link.twr"), ticks);
    }
    assert_eq!(contents(&files), ["last.earlier-1.twr: 3", "last.twr: 4"]);
    assert_eq!(contents(&links), ["link.twr: 4"]);
}

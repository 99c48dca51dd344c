//! A seeded random game that mixes the features, since most faults lie where two of them meet.
//!
//! To add a feature, give it a file in `features/`. To test a setting of the builder that must
//! change nothing, pass it to [`assert_plays_alike`].

mod features;
mod host;
mod simulation;
mod view;

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::time::Duration;

use tickwork::{AppBuilder, Threads};

use self::features::crowd::{take_errors, with_delays_and_errors};
use self::host::{Detour, Observation, Script, play};
use self::view::Shown;

fn script(seed: u64, detours: &'static [Detour]) -> Script {
    Script { seed, rocks: 300, episodes: 30, detours }
}

/// Like `assert_eq`, but it prints only the first difference.
#[track_caller]
fn assert_same<T: PartialEq + Debug>(ours: &[T], theirs: &[T], what: &str) {
    for index in 0..ours.len().max(theirs.len()) {
        assert_eq!(ours.get(index), theirs.get(index), "{what}, at index {index}");
    }
}

/// Checks that two apps give the same trace: every checksum, drawn value, reported row and event.
fn assert_plays_alike(
    script: Script,
    one: fn(AppBuilder) -> AppBuilder,
    other: fn(AppBuilder) -> AppBuilder,
) {
    assert_same_trace(script, &play(script, one), &play(script, other));
}

fn assert_same_trace(script: Script, ours: &[Observation], theirs: &[Observation]) {
    for (frame, (ours, theirs)) in ours.iter().zip(theirs).enumerate() {
        let at = format!("seed {}, frame {frame}, tick {}", script.seed, ours.tick);
        assert_same(&ours.reported, &theirs.reported, &format!("{at}: the reported rows"));
        assert_same(&ours.picture, &theirs.picture, &format!("{at}: the picture"));
        assert_eq!(ours, theirs, "{at}");
    }
}

/// Checks that a game with detours ends each episode as a plain game does, and that its frames
/// notice everything on the true timeline once.
fn assert_follows_plain_run(script: Script, configure: fn(AppBuilder) -> AppBuilder) {
    let plain = play(Script { detours: &[Detour::None], ..script }, |builder| builder);
    let (mut expected, mut heard, mut loaded_at) = (plain.iter(), BTreeMap::new(), None);
    for frame in play(script, configure) {
        for &cry in &frame.heard {
            *heard.entry(cry).or_insert(0) += 1;
        }
        let Some(detour) = frame.ends else { continue };
        let Observation { tick, checksum, rows, picture, .. } = expected.next().unwrap();
        let at = format!("seed {}, tick {tick}, after {detour:?}", script.seed);
        assert_eq!((frame.tick, frame.checksum), (*tick, *checksum), "{at}");
        assert_same(&frame.rows, rows, &format!("{at}: the rows"));

        // A load loses the display children that ticks made, and the ticks after it are new.
        if matches!(detour, Detour::Load | Detour::Resume | Detour::Reload) {
            loaded_at = Some(*tick);
            heard.retain(|(_, cry), _| cry.tick <= *tick);
        }
        let mut picture = picture.clone();
        picture.retain(|row| !matches!(row.1, Shown::Flame(it) if Some(it.tick) <= loaded_at));
        assert_same(&frame.picture, &picture, &format!("{at}: the picture"));
    }
    let cries: Vec<_> = plain.iter().flat_map(|frame| &frame.heard).collect();
    assert!(cries.len() > script.episodes as usize, "the game is eventful");
    for cry in cries {
        assert_eq!(heard.get(cry), Some(&1), "seed {}: {cry:?}", script.seed);
    }
}

#[test]
fn restores_leave_the_simulation_and_the_picture_as_in_a_plain_run() {
    for seed in 0..4 {
        let restores = &[Detour::WrongGuess, Detour::Replay, Detour::OtherBranch];
        assert_follows_plain_run(script(seed, restores), |builder| builder);
    }
}

#[test]
fn so_do_restores_mixed_with_saves_and_loads() {
    for seed in 8..12 {
        assert_follows_plain_run(script(seed, Detour::ALL), |builder| builder);
    }
}

#[test]
fn so_do_they_with_enough_rows_for_several_threads() {
    let large = Script { rocks: 4_500, episodes: 4, ..script(14, Detour::ALL) };
    assert_follows_plain_run(large, |builder| builder);
}

#[test]
fn a_rollback_that_changes_nothing_makes_no_entity_new_to_the_frames() {
    let script = script(4, &[Detour::Rollback]);
    assert_follows_plain_run(script, |builder| builder);
    let frames = play(script, |builder| builder);
    let dressed = |frame: &Observation| frame.reported.iter().filter(|it| it.0 == "dress").count();
    for frame in frames.iter().filter(|frame| frame.ends.is_some()) {
        assert_eq!(dressed(frame), 0, "tick {}", frame.tick);
    }
    assert!(frames[1..].iter().map(dressed).sum::<usize>() > 20, "the game is eventful");
}

#[test]
fn the_sync_test_finds_nothing_and_the_frames_do_not_notice_it() {
    for seed in 15..17 {
        let small = Script { rocks: 20, episodes: 25, ..script(seed, Detour::ALL) };
        assert_follows_plain_run(small, AppBuilder::sync_test_saves);
    }
}

#[test]
fn recording_changes_nothing_and_each_episode_is_found_again_through_keyframes_and_deltas() {
    let in_memory = |builder: AppBuilder| builder.record_save_period(Duration::from_millis(130));
    let to_file = |builder: AppBuilder| {
        let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("random-game.twr");
        _ = std::fs::remove_file(&path);
        builder.record_save_period(Duration::from_millis(50)).record_to(path)
    };
    let small = |seed, detours| Script { rocks: 100, ..script(seed, detours) };
    assert_plays_alike(small(24, Detour::ALL), |builder| builder, in_memory);
    assert_follows_plain_run(small(25, Detour::ALL), to_file);
    assert_follows_plain_run(small(26, &[Detour::WrongGuess, Detour::Rollback]), in_memory);
}

#[test]
fn a_game_that_resumes_or_reloads_its_prefabs_goes_on_as_a_plain_run_does() {
    use Detour::{Load, OtherBranch, Reload, Resume, WrongGuess};
    for seed in 30..33 {
        let detours = &[Resume, Reload, WrongGuess, OtherBranch, Load];
        let small = Script { rocks: 30, episodes: 20, ..script(seed, detours) };
        assert_follows_plain_run(small, |builder| builder);
    }
}

#[test]
fn timings_change_nothing_although_they_unfuse_the_copy_to_prev() {
    for seed in 18..20 {
        let timed = |builder: AppBuilder| builder.timings(|| Duration::ZERO);
        assert_plays_alike(script(seed, Detour::ALL), |builder| builder, timed);
    }
}

#[test]
fn skipping_unchanged_rows_changes_nothing() {
    for seed in 20..24 {
        assert_plays_alike(script(seed, Detour::ALL), |builder| builder, AppBuilder::skip_nothing);
    }
}

#[test]
fn threads_change_no_checksum_id_event_or_error_however_they_are_delayed() {
    for seed in 40..42 {
        let script = Script { rocks: 60, episodes: 15, ..script(seed, Detour::ALL) };
        let expected = play(script, |builder| with_delays_and_errors(builder, Threads::Off));
        let expected_errors = take_errors();
        assert!(expected_errors.len() > 50, "the game is eventful");
        for threads in [1, 2, 8] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let forced = |builder| with_delays_and_errors(builder, Threads::Always);
            let (trace, errors) = pool.install(|| (play(script, forced), take_errors()));
            assert_same_trace(script, &trace, &expected);
            assert_same(&errors, &expected_errors, &format!("seed {seed}: the errors"));
        }
    }
}

#[test]
fn threads_change_nothing_when_the_caller_is_outside_their_pool() {
    assert_plays_alike(
        Script { rocks: 60, episodes: 15, ..script(42, Detour::ALL) },
        |builder| with_delays_and_errors(builder, Threads::Off),
        |builder| with_delays_and_errors(builder, Threads::Always),
    );
}

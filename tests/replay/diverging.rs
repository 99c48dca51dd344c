//! A replay that is another game than the recorded one says so.

use tickwork::prelude::*;
use tickwork::replay::Replay;

use crate::quarry::{self, Buy, Stone};
use crate::replay_of;

#[system(group = Contacts)]
fn erode(stone: &mut Stone, time: &EcsTime) {
    stone.0 += u32::from(time.tick() >= 40);
}

#[system(group = Contacts)]
fn count_ticks(ticks: &mut Local<u32>) {
    **ticks += 1;
}

/// 60 idle ticks, in a build that differs from tick 40 on.
fn changed_build() -> Replay {
    let mut app = quarry::builder().record().build().unwrap();
    app.step(60);
    replay_of(&app, quarry::builder().systems::<erode>())
}

fn stone(replay: &Replay) -> u32 {
    replay.app().world().singleton::<Stone>().0
}

#[test]
fn a_changed_build_opens_the_recording_and_says_where_it_first_differs() {
    assert_eq!(changed_build().verify().unwrap_err().tick(), Some(40));

    let mut app = quarry::builder().systems::<count_ticks>().record().build().unwrap();
    quarry::play(&mut app, 1..=5);
    let error = replay_of(&app, quarry::builder()).verify().unwrap_err();
    assert_eq!(error.tick(), Some(1));
    assert!(error.to_string().contains("does not have `Local of count_ticks`"), "{error}");
}

#[test]
fn watching_is_an_error_from_the_first_tick_that_differs() {
    let mut replay = changed_build();
    for tick in 1..=45 {
        let error = replay.tick_fixed(1.0 / 60.0).err();
        assert_eq!(error.and_then(|it| it.tick()), (tick >= 40).then_some(40), "tick {tick}");
    }
    replay.seek(10).unwrap();
    replay.tick_fixed(1.0 / 60.0).unwrap();
}

#[test]
fn a_seek_or_a_question_that_reaches_another_game_is_an_error() {
    let mut replay = changed_build();
    replay.seek(39).unwrap();
    assert_eq!(replay.seek(50).unwrap_err().tick(), Some(40));
    assert_eq!(stone(&replay), 11, "the app is at the tick that was asked for");
    assert_eq!(replay.seek(50).unwrap_err().tick(), Some(40));
    assert_eq!(replay.singleton_writes::<Stone>(1..=39).unwrap(), []);
    for ticks in [1..=60, 45..=46] {
        assert_eq!(replay.singleton_writes::<Stone>(ticks.clone()).unwrap_err().tick(), Some(40));
        assert_eq!(replay.first_nan(ticks).unwrap_err().tick(), Some(40));
    }
}

#[test]
fn a_trace_of_another_game_says_that_it_is_one() {
    let mut replay = changed_build();
    assert_eq!(replay.trace(1..=39).unwrap().diverged_at(), None);
    for ticks in [30..=45, 50..=50] {
        let trace = replay.trace(ticks).unwrap();
        assert_eq!(trace.diverged_at(), Some(40));
        assert!(trace.to_string().starts_with("from tick 40 on, this is not the game"));
    }
}

#[test]
fn another_game_can_be_looked_at_on_request_and_still_does_not_verify() {
    let mut replay = changed_build();
    replay.allow_divergence();
    replay.seek(50).unwrap();
    replay.tick_fixed(1.0 / 60.0).unwrap();
    assert_eq!(stone(&replay), 12);
    assert_eq!(replay.singleton_writes::<Stone>(1..=60).unwrap().len(), 21);
    assert_eq!(replay.verify().unwrap_err().tick(), Some(40));
}

#[test]
fn an_order_that_the_viewer_gives_does_not_reach_the_replay() {
    let mut app = quarry::builder().record().build().unwrap();
    app.step(10);
    let mut replay = replay_of(&app, quarry::builder());
    replay.seek(5).unwrap();
    replay.app_mut().world_mut().send(Buy(1.0));
    replay.tick_fixed(1.0 / 60.0).unwrap();
    assert!(replay.app().world().is_empty());
}

#[test]
fn the_app_of_a_replay_refuses_again_what_the_replay_left_out() {
    let mut app = quarry::builder().systems::<count_ticks>().record().build().unwrap();
    app.step(1);
    let mut played_on = replay_of(&app, quarry::builder()).into_app();
    let error = played_on.load(&app.save().unwrap()).unwrap_err();
    assert!(error.to_string().contains("count_ticks"), "{error}");
}

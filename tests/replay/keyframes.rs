//! The saves in a recording: their size, their thread, and what a rollback does to them.

use std::collections::BTreeMap;
use std::sync::{Mutex, mpsc};
use std::thread::{self, ThreadId};
use std::time::Duration;

use fastrand::Rng;
use serde::{Deserialize, Serialize, Serializer};
use tickwork::prelude::*;

use crate::fixture::entries;
use crate::replay_of;

#[derive(Component, Clone, Serialize, Deserialize)]
struct Tree(u64);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Walker;

#[derive(Component, Clone, Serialize, Deserialize)]
struct Acorn {
    weight: u8,
}

#[system(group = FixedStep, with = Walker)]
fn walk(at: &mut LocalTransform) {
    at.position.x += 0.25;
}

/// It has a keyframe every 24 ticks.
fn builder() -> AppBuilder {
    App::builder().systems::<walk>().record_save_period(Duration::from_millis(400))
}

/// Trees that do not compress, and a few walkers. The first tick has run.
fn forest(trees: u32) -> App {
    let (mut app, mut rng) = (builder().build().unwrap(), Rng::with_seed(1));
    let mut tree = |_| (Tree(rng.u64(..)), LocalTransform::from_xyz(rng.f32(), rng.f32(), 0.0));
    app.world_mut().spawn_batch((0..trees).map(&mut tree));
    app.world_mut().spawn_batch((0..10).map(|_| (Walker, LocalTransform::IDENTITY)));
    app.step(1);
    app
}

fn file_of(app: &App) -> Vec<u8> {
    app.recording().unwrap().to_bytes()
}

fn keyframe_ticks(app: &App) -> Vec<u64> {
    let file = file_of(app);
    let keyframes = entries(&file).into_iter().filter(|(kind, _)| *kind == 11);
    keyframes.map(|(_, payload)| u64::from_le_bytes(*payload.first_chunk().unwrap())).collect()
}

#[test]
fn among_twenty_times_the_still_entities_a_recording_grows_no_faster() {
    let growth = |trees| {
        let mut app = forest(trees);
        let start = file_of(&app).len();
        for round in 0..3 {
            // A type that comes and goes must not change how the others are written.
            let acorn = (round == 1).then(|| app.world_mut().spawn(Acorn { weight: 1 }));
            // The first row stands for all in a keyframe's previous and drawn copies.
            let first = app.world().query::<(Entity, &Tree)>().next().unwrap().0;
            app.world_mut().despawn(first).unwrap();
            app.step(30);
            if let Some(acorn) = acorn {
                app.world_mut().despawn(acorn).unwrap();
            }
        }
        assert_eq!(keyframe_ticks(&app), [24, 48, 72]);
        let mut replay = replay_of(&app, builder());
        replay.seek(75).unwrap();
        replay.verify().unwrap();
        file_of(&app).len() - start
    };
    let (few, many) = (growth(200), growth(4_000));
    assert!(many < few + few / 4, "{few} bytes among 200 trees, and {many} among 4,000");
}

#[test]
fn a_world_that_has_changed_wholly_is_stored_whole_once_and_not_in_each_keyframe() {
    let (mut app, mut rng) = (forest(2_000), Rng::with_seed(2));
    app.world_mut().query_mut::<&mut Tree>().for_each(|tree| tree.0 = rng.u64(..));
    app.step(100);
    let settled = file_of(&app).len();
    app.step(100);
    let growth = file_of(&app).len() - settled;
    assert!(growth < 2_000 * size_of::<Tree>() / 2, "four keyframes have taken {growth} bytes");
    replay_of(&app, builder()).seek(200).unwrap();
}

#[test]
fn the_same_game_gives_the_same_file_however_fast_it_runs() {
    let [quick, slow] = [Duration::ZERO, Duration::from_millis(1)].map(|pause| {
        let mut app = forest(300);
        for _ in 0..100 {
            app.step(1);
            thread::sleep(pause);
        }
        file_of(&app)
    });
    assert!(quick == slow);
}

/// For the number of each `Witness`, the threads on which it has been encoded.
static ENCODED_ON: Mutex<BTreeMap<u8, Vec<ThreadId>>> = Mutex::new(BTreeMap::new());

#[derive(Component, Clone, Deserialize)]
struct Witness(u8);

impl Serialize for Witness {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        ENCODED_ON.lock().unwrap().entry(self.0).or_default().push(thread::current().id());
        self.0.serialize(serializer)
    }
}

#[test]
fn a_keyframe_is_encoded_once_on_another_thread_however_often_its_tick_runs() {
    for (witness, confirms) in [(0, true), (1, false)] {
        let mut app = builder().build().unwrap();
        app.world_mut().spawn(Witness(witness));
        app.step(1);
        ENCODED_ON.lock().unwrap().remove(&witness);
        // A rollback that nobody announces must be shorter than an eighth of the period.
        let guesses = if confirms { 8 } else { 2 };
        for tick in 2..=40 {
            app.begin_frame(0.0);
            confirms.then(|| app.set_confirmed_tick(tick - 1));
            app.step(1);
            let known = app.snapshot().unwrap();
            app.step(guesses);
            app.restore(&known).unwrap();
            app.end_frame();
        }
        assert_eq!(keyframe_ticks(&app), [24]);
        let threads = ENCODED_ON.lock().unwrap().remove(&witness).unwrap();
        assert!(matches!(threads[..], [it] if it != thread::current().id()), "{threads:?}");
    }
}

#[test]
fn a_keyframe_of_a_tick_that_is_undone_at_any_stage_is_never_used() {
    for undone_at in [24, 26, 27, 30, 36, 40] {
        for is_load in [false, true] {
            let mut app = forest(20);
            app.step(19);
            let (snapshot, save) = (app.snapshot().unwrap(), app.save().unwrap());
            app.step(undone_at - 20);
            if is_load {
                app.load(&save).unwrap();
            } else {
                app.restore(&snapshot).unwrap();
            }
            app.world_mut().spawn(Tree(0));
            app.step(20);

            let mut replay = replay_of(&app, builder());
            replay.seek(40).unwrap();
            assert_eq!(replay.app().checksum(), app.checksum(), "undone at {undone_at}");
            assert_eq!(keyframe_ticks(&app).len(), 1 + usize::from(undone_at >= 36));
        }
    }
}

/// It cannot be encoded once it has burnt down.
#[derive(Component, Clone, Deserialize)]
struct Fuse(u8);

impl Serialize for Fuse {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            0 => Err(serde::ser::Error::custom("it has burnt down")),
            left => left.serialize(serializer),
        }
    }
}

#[system(group = FixedStep)]
fn burn(fuse: &mut Fuse) {
    fuse.0 = fuse.0.saturating_sub(1);
}

#[test]
fn a_keyframe_that_fails_stops_the_recording_at_the_tick_that_was_to_add_it() {
    let (sender, errors) = mpsc::channel();
    let report = move |error: tickwork::SystemError| _ = sender.send(error.message().to_owned());
    let mut app = builder().systems::<burn>().on_error(report).build().unwrap();
    app.world_mut().spawn(Fuse(10));
    app.step(100);
    let expected = "the recording has stopped after tick 36: a recording is built on saves, and \
                    `Fuse` could not be saved: it has burnt down";
    assert_eq!(errors.try_iter().collect::<Vec<_>>(), [expected]);
    replay_of(&app, builder().systems::<burn>()).verify().unwrap();
}

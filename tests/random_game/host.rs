//! The loop around the game. It plays *episodes* of a few ticks, each of which may take a detour
//! through restores or a load, and ends on the true timeline.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::{fs, mem};

use fastrand::Rng;
use tickwork::PlayerInput;
use tickwork::prelude::*;
use tickwork::replay::{Recording, Replay, Resumed};

use crate::features::FEATURES;
use crate::simulation::{self, Cry, Dice, Feed, Key, Origin, Reported};
use crate::view::{self, Heard, Picture, Via};

const HZ: f32 = 64.0;

/// How an episode gets from its first tick to its last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detour {
    None,
    /// It plays on wrong input, goes back, and plays on the true input.
    WrongGuess,
    /// It plays on the true input twice.
    Replay,
    /// It plays, draws, and plays the same ticks again before the next frame, as a session does.
    Rollback,
    /// It plays, goes back, perhaps plays on wrong input, and restores the end of the first play.
    OtherBranch,
    /// It plays, saves at once or in the background, perhaps plays on, and loads.
    Load,
    /// It plays, and is then started again from its recording.
    Resume,
    /// It plays, and then reloads a prefab file whose change means nothing to it.
    Reload,
}

impl Detour {
    pub const ALL: &[Self] = &[
        Self::None,
        Self::WrongGuess,
        Self::Replay,
        Self::Rollback,
        Self::OtherBranch,
        Self::Load,
    ];
}

#[derive(Clone, Copy)]
pub struct Script {
    pub seed: u64,
    pub rocks: u32,
    pub episodes: u32,
    /// Each episode takes one of these. They change neither the true timeline nor where it is drawn.
    pub detours: &'static [Detour],
}

/// All that could be observed in one frame, and in the ticks before it.
#[derive(Debug, PartialEq)]
pub struct Observation {
    pub tick: u64,
    /// Set on the frame that ends an episode, which shows the true timeline.
    pub ends: Option<Detour>,
    pub checksum: u64,
    /// The simulation's entities in the order of their rows.
    pub rows: Vec<Entity>,
    pub picture: Picture,
    pub reported: Vec<(&'static str, Entity)>,
    pub heard: Vec<(Via, Cry)>,
}

struct Host {
    app: App,
    seed: u64,
    /// Makes the builder of an app that resumes.
    restart: Box<dyn Fn() -> AppBuilder>,
    /// For the files of such an app.
    folder: PathBuf,
    /// Makes the choices within detours.
    rng: Rng,
    /// A display entity that must stay at the world's first origin.
    landmark: Entity,
    trace: Vec<Observation>,
}

/// A path that no other game of this run uses.
fn unused_path() -> PathBuf {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    let name = format!("random-game-{}-{}", std::process::id(), NEXT.fetch_add(1, Relaxed));
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

fn builder(seed: u64) -> AppBuilder {
    App::builder().singleton(FixedConfig::from_hz(HZ)).singleton(Dice(seed))
}

fn set_up(script: Script, builder: AppBuilder) -> App {
    let mut app = builder.build().unwrap();
    simulation::add_rocks(app.world_mut(), script.rocks);
    for feature in FEATURES {
        (feature.setup)(app.world_mut());
    }
    app
}

/// Plays a script on an app that `configure` has had a say in, and returns every frame. If the app
/// records, it also checks the recording.
pub fn play(script: Script, configure: fn(AppBuilder) -> AppBuilder) -> Vec<Observation> {
    let (Script { seed, episodes, detours, .. }, folder) = (script, unused_path());
    let recording = folder.join("game.twr");
    let restart = Box::new(move || configure(builder(seed)).resume(&recording));
    let resumes = detours.contains(&Detour::Resume);
    let mut app = set_up(script, if resumes { restart() } else { configure(builder(seed)) });
    let landmark = app.world_mut().spawn_display(LocalTransform::IDENTITY);
    let rng = Rng::with_seed(!seed);
    let mut host = Host { app, seed, restart, folder, rng, landmark, trace: Vec::new() };

    let mut plan = Rng::with_seed(seed);
    for _ in 0..episodes {
        let detour = detours[host.rng.usize(..detours.len())];
        host.episode(detour, plan.u32(0..7));
        host.draw(plan.f32() * 0.99, Some(detour));
    }
    if resumes {
        fs::remove_dir_all(&host.folder).unwrap();
    } else if let Ok(recording) = host.app.recording() {
        assert_replays(script, recording, &host.trace);
    }
    host.trace
}

/// Seeks backwards to the end of each episode, which loads the nearest save each time. A seek fails
/// unless it arrives at the recorded checksum.
fn assert_replays(script: Script, recording: Recording, trace: &[Observation]) {
    let mut replay = Replay::new(set_up(script, builder(script.seed)), recording).unwrap();
    replay.verify().unwrap();
    let last = replay.recording().last_tick();
    for frame in trace.iter().rev().filter(|frame| frame.ends.is_some() && frame.tick <= last) {
        replay.seek(frame.tick).unwrap();
        // After a load, the recorded tick also holds what the host did before the next.
        if !script.detours.contains(&Detour::Load) {
            let at = format!("seed {}, tick {}", script.seed, frame.tick);
            assert_eq!(replay.app().checksum(), Ok(frame.checksum), "{at}");
        }
    }
}

impl Host {
    fn episode(&mut self, detour: Detour, ticks: u32) {
        let wrong_ticks = self.rng.u32(0..9);
        match detour {
            Detour::None => self.run(ticks, 0),
            Detour::WrongGuess | Detour::Replay => {
                let start = self.app.snapshot().unwrap();
                for _ in 0..self.rng.u32(1..3) {
                    let guess = if detour == Detour::Replay { 0 } else { self.rng.u64(1..) };
                    self.run_and_draw(wrong_ticks, guess);
                    // Netcode restores within a frame, which leaves the drawn copies alone.
                    if wrong_ticks.is_multiple_of(2) {
                        self.draw_after(0.25, None, |app| app.restore(&start).unwrap());
                    } else {
                        self.app.restore(&start).unwrap();
                    }
                }
                self.run_and_draw(ticks, 0);
            }
            Detour::Rollback => {
                let start = self.app.snapshot().unwrap();
                self.run(ticks, 0);
                self.draw(0.5, None);
                self.app.restore(&start).unwrap();
                self.run(ticks, 0);
            }
            Detour::OtherBranch => {
                let start = self.app.snapshot().unwrap();
                self.run_and_draw(ticks, 0);
                let end = self.app.snapshot().unwrap();
                self.app.restore(&start).unwrap();
                self.run_and_draw(wrong_ticks, 1);
                self.app.restore(&end).unwrap();
            }
            Detour::Load => {
                self.run(ticks, 0);
                let path = ticks.is_multiple_of(2).then(unused_path);
                if let Some(path) = &path {
                    self.app.world_mut().singleton_mut::<Saves>().save_to(path);
                    self.draw(0.75, None);
                }
                let bytes = self.app.save().unwrap();
                self.run(wrong_ticks, 1);
                self.draw(0.5, None);
                self.app.load(&bytes).unwrap();
                if let Some(path) = path {
                    assert!(fs::read(&path).unwrap() == bytes, "seed {}: the file", self.seed);
                    fs::remove_file(path).unwrap();
                }
                self.place_landmark();
            }
            Detour::Resume | Detour::Reload => {
                self.run(ticks, 0);
                self.draw(0.5, None);
                let resumed = match detour {
                    // A recording learns of a restore or a load only when the next tick begins.
                    Detour::Resume if ticks > 0 => self.resume(),
                    _ => self.reload(),
                };
                assert_eq!(resumed.first_change(), None, "seed {}: {resumed}", self.seed);
                self.place_landmark();
            }
        }
    }

    fn resume(&mut self) -> Resumed {
        self.app = (self.restart)().build().unwrap();
        self.landmark = self.app.world_mut().spawn_display(LocalTransform::IDENTITY);
        self.app.resumed().unwrap().clone()
    }

    fn reload(&mut self) -> Resumed {
        let file = self.folder.join("unused.ron");
        fs::write(&file, "(version: 1, prefabs: {})").unwrap();
        self.app.world_mut().load_prefab_file(&file).unwrap();
        fs::write(&file, "(version: 1, prefabs: {}) // edited").unwrap();
        self.app.reload_prefabs().unwrap().unwrap()
    }

    /// A save does not say where its origin is.
    fn place_landmark(&mut self) {
        let world = self.app.world_mut();
        let origin = LocalTransform::from_position(world.singleton::<Origin>().0);
        world.teleport(self.landmark, origin).unwrap();
    }

    /// Like `run`, with frames at random points.
    fn run_and_draw(&mut self, ticks: u32, guess: u64) {
        for left in (0..=ticks).rev() {
            if self.rng.u8(..4) == 0 {
                self.draw(0.25, None);
            }
            self.run(left.min(1), guess);
        }
    }

    /// Runs ticks on input that depends on the seed, the tick and `guess`, which is 0 if it is true.
    fn run(&mut self, ticks: u32, guess: u64) {
        for _ in 0..ticks {
            let world = self.app.world_mut();
            let tick = world.singleton::<EcsTime>().tick();
            // A guess is right on every other tick.
            let mut dice =
                Dice(self.seed ^ tick << 32 ^ if tick.is_multiple_of(2) { guess } else { 0 });
            let mut input = PlayerInput::default();
            input.set_held(Key::Stir, dice.below(2) == 0);
            input.set_held(Key::Recentre, dice.below(15) == 0);
            world.singleton_mut::<Input<Key>>().set_next_tick(input);

            if dice.below(12) == 0 {
                world.send(Feed(dice.below(100)));
            }
            for feature in FEATURES {
                (feature.before_tick)(world, &mut dice);
            }
            self.app.step(1);
        }
    }

    /// Runs a frame without ticks.
    fn draw(&mut self, alpha: f32, ends: Option<Detour>) {
        self.draw_after(alpha, ends, |_| ());
    }

    /// Runs a frame with `work` in place of its ticks.
    fn draw_after(&mut self, alpha: f32, ends: Option<Detour>, work: impl FnOnce(&mut App)) {
        self.app.clear_accumulator();
        assert_eq!(self.app.begin_frame(alpha / HZ), 0);
        work(&mut self.app);
        // As netcode, whose replays may span several frames.
        let tick = self.app.world().singleton::<EcsTime>().tick();
        self.app.set_confirmed_tick(tick);
        self.app.end_frame();
        let checksum = self.app.checksum().unwrap();
        let world = self.app.world_mut();
        view::assert_consistent(world);
        let landmark = world.get::<RenderTransform>(self.landmark).unwrap().position;
        assert_eq!(landmark, world.singleton::<Origin>().0, "the landmark");
        self.trace.push(Observation {
            tick: world.singleton::<EcsTime>().tick(),
            ends,
            checksum,
            rows: world.query::<Entity>().filter(|entity| !entity.is_display()).collect(),
            picture: view::picture(world),
            reported: mem::take(&mut world.singleton_mut::<Reported>().0),
            heard: mem::take(&mut world.singleton_mut::<Heard>().0),
        });
    }
}

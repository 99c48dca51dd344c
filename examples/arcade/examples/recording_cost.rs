//! Measures what recording costs in an hour of play: time for each frame, bytes, and the time to seek.
//!
//! `cargo run --release -p arcade --example recording_cost [minutes]`

use std::error::Error;
use std::num::NonZeroU16;
use std::time::{Duration, Instant};

use arcade::{Control, Tally};
use cpu_time::ThreadTime;
use tickwork::prelude::*;
use tickwork::replay::{Recording, Replay};

const TEN_SECONDS: u64 = 600;
const SAVE_PERIOD: usize = 480;
const ROUNDS: usize = 3;
/// How often the seek that comes out worst must have been timed before it is believed.
const ROUNDS_FOR_WORST: usize = 30;

/// Changes about eight keys a second, and starts again whenever the game is over.
fn pilot(app: &mut App, rng: &mut fastrand::Rng) {
    let is_over = app.world().singleton::<Tally>().lives == 0;
    let input = app.world_mut().singleton_mut::<Input<Control>>();
    let before = input.of_frame();
    input.set_held(Control::Start, is_over && !before.held(Control::Start));
    for key in [Control::Left, Control::Right, Control::Thrust, Control::Fire] {
        input.set_held(key, before.held(key) != (rng.u32(..30) == 0));
    }
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// For work so long that, on a busy machine, another process interrupts nearly every run of it.
fn cpu_timed(work: impl FnOnce()) -> Duration {
    let start = ThreadTime::now();
    work();
    start.elapsed()
}

/// Plays the same match several times, and counts each frame with its best time.
fn measure_frames(frames: u32) -> Result<Recording, Box<dyn Error>> {
    let file = std::env::temp_dir().join(format!("recording-cost-{}.twr", std::process::id()));
    let mut best = vec![[Duration::MAX; 3]; frames as usize];
    for _ in 0..ROUNDS {
        let builders =
            [arcade::builder(), arcade::builder().record(), arcade::builder().record_to(&file)];
        let mut games = Vec::new();
        for builder in builders {
            games.push((builder.build()?, fastrand::Rng::with_seed(1)));
        }
        // The games take turns, so that all meet the same noise.
        for turn in best.chunks_mut(SAVE_PERIOD) {
            for (game, (app, rng)) in games.iter_mut().enumerate() {
                for times in &mut *turn {
                    pilot(app, rng);
                    times[game] = times[game].min(timed(|| _ = app.tick_fixed(1.0 / 60.0)));
                }
            }
        }
    }
    let [plain, recorded @ ..] = [0, 1, 2].map(|game| {
        best.iter().map(|times| times[game]).sum::<Duration>().as_secs_f64() * 1e6
            / f64::from(frames)
    });
    println!("a frame without drawing: {plain:.1} µs");
    for (name, time) in ["in memory", "to a file"].iter().zip(recorded) {
        let added = time - plain;
        println!("recording {name} adds {added:.1} µs: {:.0}%", 100.0 * added / plain);
    }
    let recording = Recording::read_from(&file)?;
    std::fs::remove_file(file)?;
    Ok(recording)
}

/// The best times of a seek to one tick, and of replaying the ten seconds before that tick.
struct Seek {
    target: u64,
    jump: Duration,
    play: Duration,
    rounds: usize,
}

impl Seek {
    fn measure(&mut self, replay: &mut Replay) {
        let mut go = |tick| replay.seek(tick).expect("it is recorded");
        go(0);
        self.jump = self.jump.min(cpu_timed(|| go(self.target)));
        let from = self.target - TEN_SECONDS;
        go(from);
        self.play = self.play.min(cpu_timed(|| (from + 1..=self.target).for_each(go)));
        self.rounds += 1;
    }

    fn ratio(&self) -> f64 {
        self.jump.div_duration_f64(self.play)
    }
}

/// Of the ticks between two saves, the last takes longest to reach.
fn measure_seeks(replay: &mut Replay) {
    let targets = (0..replay.recording().last_tick()).skip(SAVE_PERIOD - 1).step_by(SAVE_PERIOD);
    let mut seeks: Vec<_> = targets
        .filter(|&target| target >= TEN_SECONDS)
        .map(|target| Seek { target, jump: Duration::MAX, play: Duration::MAX, rounds: 0 })
        .collect();
    for _ in 0..ROUNDS {
        for seek in &mut seeks {
            seek.measure(replay);
        }
    }
    loop {
        seeks.sort_by(|a, b| a.ratio().total_cmp(&b.ratio()));
        match seeks.last_mut() {
            Some(worst) if worst.rounds < ROUNDS_FOR_WORST => worst.measure(replay),
            _ => break,
        }
    }
    for (name, seek) in [("median", &seeks[seeks.len() / 2]), ("worst", &seeks[seeks.len() - 1])] {
        let (time, ratio) = (seek.jump, seek.ratio());
        println!(
            "the {name} seek to the tick before a save: {time:.1?}, {ratio:.2} of replaying 10 s"
        );
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let minutes =
        std::env::args().nth(1).map_or(Ok(60), |text| text.parse().map(NonZeroU16::get))?;
    let recording = measure_frames(u32::from(minutes) * 3600)?;
    println!("{} ticks take {} bytes", recording.last_tick(), recording.to_bytes().len());
    let mut replay = Replay::new(arcade::builder().build()?, recording)?;
    replay.verify()?;
    measure_seeks(&mut replay);
    Ok(())
}

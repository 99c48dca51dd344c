//! Measures what recording costs in an hour of play: time for each frame, bytes, and the time to seek.
//!
//! `cargo run --release -p arcade --example recording_cost [minutes]`

use std::error::Error;
use std::time::{Duration, Instant};

use arcade::{Control, Tally};
use tickwork::prelude::*;
use tickwork::replay::Replay;

const TEN_SECONDS: u64 = 600;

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

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn main() -> Result<(), Box<dyn Error>> {
    let minutes: u64 = std::env::args().nth(1).map_or(Ok(60), |text| text.parse())?;
    let file = std::env::temp_dir().join(format!("recording-cost-{}.twr", std::process::id()));
    let builders =
        [arcade::builder(), arcade::builder().record(), arcade::builder().record_to(&file)];
    let mut games = Vec::new();
    for builder in builders {
        games.push((builder.build()?, fastrand::Rng::with_seed(1), Vec::new()));
    }

    // The games take turns of 8 s, each with one save, so that all meet the same noise.
    for _ in 0..minutes * 60 / 8 {
        for (app, rng, times) in &mut games {
            let turn = timed(|| {
                for _ in 0..480 {
                    pilot(app, rng);
                    app.tick_fixed(1.0 / 60.0);
                }
            });
            times.push(turn.as_secs_f64() * 1e6 / 480.0);
        }
    }
    std::fs::remove_file(file)?;
    let plain = median(games[0].2.clone());
    println!("a frame without drawing: {plain:.1} µs");
    for (name, (.., times)) in ["in memory", "to a file"].iter().zip(&games[1..]) {
        let added = median(times.clone()) - plain;
        let (of_frame, of_budget) = (100.0 * added / plain, 100.0 * added * 60.0 / 1e6);
        println!(
            "recording {name} adds {added:.1} µs: {of_frame:.0}% of that, {of_budget:.2}% of 1/60 s"
        );
    }

    let recording = games[1].0.recording()?;
    let last = recording.last_tick();
    println!("{last} ticks take {} bytes", recording.to_bytes().len());
    let mut replay = Replay::new(arcade::builder().build()?, recording)?;
    replay.verify()?;

    // The slowest seek is to the tick before a save. Each figure is the best of three.
    let mut ratios = Vec::new();
    for target in (959..last).step_by(480) {
        let (mut seek, mut play) = (Duration::MAX, Duration::MAX);
        for _ in 0..3 {
            replay.seek(0)?;
            seek = seek.min(timed(|| replay.seek(target).expect("it is recorded")));
            replay.seek(target - TEN_SECONDS)?;
            let mut ticks = target - TEN_SECONDS + 1..=target;
            play = play.min(timed(|| ticks.try_for_each(|it| replay.seek(it)).expect("as above")));
        }
        ratios.push(seek.as_secs_f64() / play.as_secs_f64());
    }
    let worst = ratios.iter().copied().fold(0.0, f64::max);
    println!(
        "the slowest seeks take {:.2} of replaying 10 s, and at worst {worst:.2}",
        median(ratios)
    );
    Ok(())
}

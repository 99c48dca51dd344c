//! Measures the frames of a real session in mid-battle, with no rollback and with one of 8 ticks.
//!
//! The time is the thread's CPU time. tickwork's timings give each system's part of it, and all that
//! is not in a system of the game counts as tickwork's. Reading that clock is a system call, so what the
//! timings themselves cost is measured and taken off.

use std::collections::BTreeMap;
use std::time::Duration;

use cpu_time::ThreadTime;
use tickwork::netplay::LossyTransport;
use tickwork::{Input, Threads, Timing};

use super::bots::{self, Bot};
use crate::game::{self, Game, Role};
use crate::rules::pieces::Legs;
use crate::rules::players::{Owner, Signal};
use crate::{Result, TICKS_PER_SECOND};

const DEPTH: u32 = 8;
/// One step, so that each frame has one new tick.
const FRAME: Duration = Duration::from_nanos(1_000_000_000 / TICKS_PER_SECOND as u64 + 1);
/// By then the first waves have met.
const FIRST_TICK: u64 = 300;
const FRAMES: u32 = 300;

/// The mean cost of a frame, in microseconds.
#[derive(Default)]
struct Profile {
    frames: u32,
    units: usize,
    whole: f64,
    /// What reading the clock added to each of the game's part and tickwork's, and is in neither.
    clock: [f64; 2],
    /// The systems in running order: the name, whether it is the game's, and the cost.
    systems: Vec<(&'static str, bool, f64)>,
}

impl Profile {
    /// Adds one frame to the sums.
    fn add(&mut self, whole: Duration, timings: &[Timing]) {
        let reading = cost_of_clock();
        self.frames += 1;
        self.whole += whole.as_secs_f64() * 1e6;
        self.systems.resize(timings.len(), ("", false, 0.0));
        for (system, timing) in self.systems.iter_mut().zip(timings) {
            // A run reads the clock twice. One reading's worth falls inside it, and one outside.
            let (half, is_games) =
                (timing.runs() as f64 * reading, timing.module().starts_with("rts"));
            let total = system.2 + timing.total().as_secs_f64() * 1e6 - half;
            *system = (timing.system(), is_games, total);
            self.whole -= 2.0 * half;
            self.clock[usize::from(!is_games)] += half;
            self.clock[1] += half;
        }
    }

    fn in_game(&self) -> f64 {
        self.systems.iter().filter(|system| system.1).map(|system| system.2).sum()
    }
}

/// The microseconds that one reading of the clock takes just now, at the least.
fn cost_of_clock() -> f64 {
    let gaps = (0..32).map(|_| ThreadTime::now().elapsed());
    gaps.min().unwrap_or_default().as_secs_f64() * 1e6
}

/// Prints the cost of a frame and of a rollback, and where the time goes.
pub fn print() -> Result<()> {
    let [plain, rolled] = [measure(0)?, measure(DEPTH)?];
    let row = |name: &str, cost: &dyn Fn(&Profile) -> f64| {
        let cell =
            |it: &Profile| format!("{:>9.0} {:>5.1}%", cost(it), 100.0 * cost(it) / it.whole);
        println!("  {name:<28}{}{}", cell(&plain), cell(&rolled));
    };
    let systems = |of_game: bool| {
        for (n, system) in rolled.systems.iter().enumerate() {
            if system.1 == of_game && (!of_game || system.2 >= rolled.whole / 200.0) {
                row(&format!("  {}", system.0), &|it| it.systems[n].2);
            }
        }
    };
    println!("{:<30}{:>16}{:>16}", "µs of CPU time in a frame", "no rollback", "8 ticks back");
    row("the game's systems", &Profile::in_game);
    systems(true);
    row("tickwork", &|it| it.whole - it.in_game());
    systems(false);
    row("  outside any system", &|it| it.whole - it.systems.iter().map(|s| s.2).sum::<f64>());
    row("the whole frame", &|it| it.whole);
    println!(
        "a frame costs {:.0} µs, and a rollback of {DEPTH} ticks adds {:.0} µs",
        plain.whole,
        rolled.whole - plain.whole
    );
    let [in_game, outside] = rolled.clock;
    println!(
        "means of {} and {} frames, ending with {} units; with the cost of reading the clock left in, \
         tickwork has {:.1}%",
        plain.frames,
        rolled.frames,
        rolled.units,
        100.0 * (rolled.whole - rolled.in_game() + outside) / (rolled.whole + in_game + outside)
    );
    Ok(())
}

/// Plays two bots against each other and the computer, and times those frames of the first that run
/// `depth` replays and one new tick.
fn measure(depth: u32) -> Result<Profile> {
    let (sockets, addresses) = bots::sockets(2)?;
    let machine = |(player, socket)| -> Result<_> {
        let role = Role::Play(Owner(player));
        // The clock counts only this thread.
        let builder = crate::builder(2).threads(Threads::Off);
        let app = builder.timings(|| ThreadTime::now().as_duration()).build()?;
        // With room to predict, neither machine raises its input delay.
        let settings = game::settings(role, &addresses).input_delay(0).max_prediction(2 * DEPTH);
        // The rival runs first, so it gets our packets a frame later. Both ways then take `DEPTH` frames.
        let delay = DEPTH - u32::from(player);
        let link = LossyTransport::new(socket).delay(delay..=delay);
        Ok(Bot::new(Game::online(app, role, settings, link)?))
    };
    let mut machines = (0..).zip(sockets).map(machine).collect::<Result<Vec<_>>>()?;
    let [ours, rival] = &mut machines[..] else { unreachable!("there are two sockets") };

    let mut sum = Profile::default();
    let mut seen = BTreeMap::new();
    for frame in 0..2 * (FIRST_TICK as u32 + FRAMES) {
        if depth > 0 {
            // An axis that no system reads, and that is never as predicted.
            let input = rival.game.app_mut().world_mut().singleton_mut::<Input<Signal>>();
            let is_near = ours.game.tick() + u64::from(5 * DEPTH) >= FIRST_TICK;
            input.player_mut(1).set_axis(Signal::Retreat, f32::from(is_near) * frame as f32 / 2e3);
        }
        rival.think()?;
        rival.run_frame(FRAME)?;
        ours.think()?;

        let start = ThreadTime::now();
        let (ticks, replays) = ours.run_frame(FRAME)?;
        let whole = start.elapsed();
        let timings = ours.game.app_mut().take_timings();
        if ours.game.tick() > FIRST_TICK + u64::from(FRAMES) {
            break;
        } else if ours.game.tick() > FIRST_TICK {
            *seen.entry(replays).or_insert(0) += 1;
            if (ticks, replays) == (depth + 1, depth) {
                sum.add(whole, &timings);
            }
        }
    }
    if sum.frames < FRAMES / 2 {
        return Err(format!("too few frames rolled back {depth} ticks; by depth: {seen:?}").into());
    }
    sum.units = ours.game.world().query::<&Legs>().count();
    sum.whole /= f64::from(sum.frames);
    sum.clock = sum.clock.map(|total| total / f64::from(sum.frames));
    sum.systems.iter_mut().for_each(|system| system.2 /= f64::from(sum.frames));
    Ok(sum)
}

//! Plays the game to its end, and prints the checksum, the best score and the threads that worked.

use std::collections::HashSet;
use std::error::Error;
use std::sync::{Condvar, LazyLock, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;
use std::{env, fs};

use arcade::{Mote, Tally};
use determinism::{END, game, play};
use tickwork::prelude::*;

const USAGE: &str = "usage: determinism FPS|TRACE [save FILE | load FILE | reseed]";

/// An odd moment in the middle of the game, at the lower tick rate.
const SAVE_TICK: u64 = 613;

/// How long a thread waits for the others to take a block of rows.
const PATIENCE: Duration = Duration::from_mins(1);

static WORKERS: LazyLock<Mutex<HashSet<ThreadId>>> = LazyLock::new(Mutex::default);
static NEW_WORKER: Condvar = Condvar::new();

/// It has the same rows as the game's own `parallel` system, and so is split just as that is.
///
/// On a busy machine one thread can finish every block before another wakes. So each thread waits in
/// its first block until as many have one as the pool has threads. That leaves nothing to luck.
#[system(group = Physics, parallel)]
fn note_worker(_: &[Mote]) {
    let mut workers = WORKERS.lock().unwrap();
    if workers.insert(thread::current().id()) {
        NEW_WORKER.notify_all();
        let pool = rayon::current_num_threads();
        drop(NEW_WORKER.wait_timeout_while(workers, PATIENCE, |workers| workers.len() < pool));
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
    let (frames, task) = arguments.split_first().ok_or(USAGE)?;
    let frames = read_frames(frames)?;

    // A load must replace everything, so it too starts from another game.
    let seed = u64::from(matches!(task, ["reseed"] | ["load", _]));
    let mut app = game(seed).build()?;
    match task {
        [] | ["reseed"] => {}
        ["save", file] => {
            play(&mut app, &frames, SAVE_TICK);
            app.save_to(file)?;
        }
        ["load", file] => app.load_from(file)?,
        _ => return Err(USAGE.into()),
    }
    play(&mut app, &frames, END);

    let (best, workers) = (app.world().singleton::<Tally>().best, WORKERS.lock()?.len());
    println!("{:016x} {best} {workers}", app.checksum()?);
    Ok(())
}

/// A steady frame rate, or a file with each frame's nanoseconds.
fn read_frames(source: &str) -> Result<Vec<Duration>, Box<dyn Error>> {
    if let Ok(fps) = source.parse::<u32>() {
        return Ok(vec![Duration::from_secs(1).checked_div(fps).ok_or(USAGE)?]);
    }
    let trace = fs::read_to_string(source).map_err(|error| format!("{source}: {error}"))?;
    Ok(trace
        .lines()
        .map(|line| line.trim().parse().map(Duration::from_nanos))
        .collect::<Result<_, _>>()?)
}

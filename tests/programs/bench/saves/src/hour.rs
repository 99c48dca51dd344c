//! An hour's recording of a large world in which nothing moves, against its first minute.

use std::fs;

use common::Outcome;
use common::measure::{Engine, Figures};

use crate::game;

pub const COUNT: usize = 1_000_000;
const TICKS_PER_MINUTE: u32 = 60 * 60;

/// Bytes after the first minute, and after the hour.
pub struct Costs {
    file: [u64; 2],
    memory: [u64; 2],
}

impl Costs {
    pub fn file(&self) -> Figures {
        per_entity(self.file)
    }

    pub fn memory(&self) -> Figures {
        per_entity(self.memory)
    }
}

#[expect(clippy::cast_precision_loss, reason = "counts are far below 2^52")]
fn per_entity([minute, hour]: [u64; 2]) -> Figures {
    let mut figures = Figures::default();
    figures.record(Engine::Baseline("after a minute"), minute as f64 / COUNT as f64);
    figures.record(Engine::Tickwork, hour as f64 / COUNT as f64);
    figures
}

pub fn play() -> Outcome<Costs> {
    let path = game::temporary("hour.twr");
    let mut app = game::started(game::builder().record_to(&path), COUNT, 0);
    let mut costs = Costs { file: [0; 2], memory: [0; 2] };
    for (index, minutes) in [1, 59].into_iter().enumerate() {
        app.step(minutes * TICKS_PER_MINUTE);
        (costs.file[index], costs.memory[index]) = (fs::metadata(&path)?.len(), peak_memory()?);
    }
    game::check_recording(&app)?;
    fs::remove_file(path)?;
    Ok(costs)
}

/// The most bytes that this process has had resident. Only Linux tells it this way.
fn peak_memory() -> Outcome<u64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    let kilobytes = line.and_then(|line| line.trim().strip_suffix(" kB"));
    Ok(kilobytes.ok_or("`/proc/self/status` has no `VmHWM`")?.parse::<u64>()? * 1024)
}

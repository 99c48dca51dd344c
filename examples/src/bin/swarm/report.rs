//! What the clock did with the frames, and what they cost.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::Duration;

use tickwork::prelude::*;

use crate::game::Hive;

/// A frame this near to a whole number of steps looks wrong with any other number of ticks.
const NEAR: f64 = 0.15;

#[derive(Default)]
pub struct Report {
    frames_by_ticks: BTreeMap<u32, u64>,
    strays: u64,
    locked: u64,
    busy: Duration,
}

impl Report {
    pub fn add(&mut self, delta: Duration, frame: Frame, busy: Duration, world: &World) {
        let time = world.singleton::<EcsTime>();
        let steps = delta.as_secs_f64() / f64::from(time.fixed_delta());
        let steady = steps.round() >= 1.0 && (steps - steps.round()).abs() <= NEAR;
        let stray = steady && !frame.spilled() && f64::from(frame.ticks()) != steps.round();

        *self.frames_by_ticks.entry(frame.ticks()).or_default() += 1;
        self.strays += u64::from(stray);
        self.locked += u64::from(time.stepper().is_locked());
        self.busy += busy;
    }

    #[expect(clippy::cast_precision_loss, reason = "the counts are far below 2⁵³")]
    pub fn write(&self, out: &mut impl Write, world: &World) -> io::Result<()> {
        let (time, hive) = (world.singleton::<EcsTime>(), world.singleton::<Hive>());
        let (config, entities) = (time.stepper().config(), world.len());
        let counts: Vec<_> = self
            .frames_by_ticks
            .iter()
            .map(|(ticks, frames)| format!("{frames}×{ticks}"))
            .collect();
        let (given, dropped) =
            (time.unscaled_total().as_secs_f64(), time.stepper().dropped().as_secs_f64());
        let per_frame = self.busy.as_secs_f64() / time.frame_count() as f64;
        let build = if cfg!(debug_assertions) { " (a debug build: try --release)" } else { "" };

        let mut line =
            |name: &str, value: String| writeln!(out, "{:15}{value}", format!("{name}:"));
        line("rate", format!("{} Hz, cap {}", config.hz(), config.max_substeps()))?;
        line(
            "entities",
            format!("{entities} ({} spawned, {} despawned)", hive.hatched, hive.died),
        )?;
        line("frames", format!("{} in {given:.3} s", time.frame_count()))?;
        line("ticks", time.tick().to_string())?;
        line("spills", format!("{} ({dropped:.3} s dropped)", time.spills()))?;
        line("final alpha", format!("{:.6}", time.alpha()))?;
        line("frames×ticks", counts.join(" "))?;
        line("stray frames", self.strays.to_string())?;
        if config.rate_lock().is_some() {
            let drift = 1e3 * time.stepper().lock_drift();
            line("locked frames", format!("{} ({drift:+.3} ms of drift)", self.locked))?;
        }
        line(
            "cost",
            format!("{:.2} ns per entity per frame{build}", 1e9 * per_frame / entities as f64),
        )
    }
}

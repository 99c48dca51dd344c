//! The app's clock against a naive exact model, over random deltas and changes of time.
//!
//! The model counts signed attoseconds, takes steps out one by one, and judges the rate lock from
//! a list of past frames.

use std::time::Duration;

use fastrand::Rng;
use tickwork::prelude::*;

use crate::{assert_near, build, time};

const NANOSECOND: i128 = 1_000_000_000;
const SECOND: i128 = NANOSECOND * NANOSECOND;

const LOCK_FRAMES: u8 = 3;
/// The lock's deviation is one over this.
const LOCK_SHARE: u8 = 8;

#[derive(Clone, Copy, Debug)]
enum Change {
    Hz(u8),
    Cap(u8),
    /// In tenths.
    Scale(u8),
    Paused(bool),
}

impl Change {
    /// Mostly nothing, and often a return to normal, so that the lock gets its chance.
    fn random(random: &mut Rng) -> Option<Self> {
        Some(match random.u8(..200) {
            0..=1 => Self::Hz(random.u8(10..=240)),
            2 => Self::Cap(random.u8(1..=8)),
            3 => Self::Scale(random.u8(..=50)),
            4..=7 => Self::Scale(10),
            8 => Self::Paused(true),
            9..=20 => Self::Paused(false),
            _ => return None,
        })
    }

    fn apply(self, time: &mut EcsTime, config: &mut FixedConfig) {
        match self {
            Self::Hz(hz) => config.set_hz(hz.into()),
            Self::Cap(cap) => config.set_max_substeps(cap.into()),
            Self::Scale(tenths) => time.set_time_scale(f64::from(tenths) / 10.0).unwrap(),
            Self::Paused(paused) => time.set_paused(paused),
        }
    }
}

/// The changes of one frame. Those for ticks are taken from the end.
#[singleton]
#[derive(Clone, Debug, Default)]
struct Script {
    in_input: Option<Change>,
    in_ticks: Vec<Option<Change>>,
}

#[system(group = ReadInput)]
fn change_in_input(script: &Script, time: &mut EcsTime, config: &mut FixedConfig) {
    if let Some(change) = script.in_input {
        change.apply(time, config);
    }
}

#[system(group = FixedStep)]
fn change_in_tick(script: &mut Script, time: &mut EcsTime, config: &mut FixedConfig) {
    if let Some(change) = script.in_ticks.pop().flatten() {
        change.apply(time, config);
    }
}

#[derive(Debug, Default)]
struct Model {
    hz: u8,
    cap: Option<u8>,
    tenths: u8,
    paused: bool,
    lock_is_on: bool,
    /// The deltas since the streak was last cleared.
    history: Vec<i128>,
    accumulator: i128,

    ticks: u64,
    spills: u64,
    given: i128,
    elapsed: i128,
    total: i128,
}

impl Model {
    fn step(&self) -> i128 {
        (SECOND - 1) / i128::from(self.hz) + 1
    }

    fn cap(&self) -> u8 {
        let default = self.hz.div_ceil(20).max(3) * self.tenths.div_ceil(10).max(1);
        self.cap.unwrap_or(default.min(64))
    }

    /// The ticks of a locked frame.
    fn lock(&self) -> Option<u8> {
        let recent = self.history.last_chunk::<{ LOCK_FRAMES as usize }>()?;
        (1..=self.cap()).find(|&steps| {
            let error = |delta: &i128| (delta - i128::from(steps) * self.step()).abs();
            recent.iter().all(|delta| error(delta) * i128::from(LOCK_SHARE) <= self.step())
        })
    }

    fn apply(&mut self, change: Option<Change>) {
        let old_step = self.step();
        match change {
            Some(Change::Hz(hz)) => self.hz = hz,
            Some(Change::Cap(cap)) => self.cap = Some(cap),
            Some(Change::Scale(tenths)) => self.tenths = tenths,
            Some(Change::Paused(paused)) => self.paused = paused,
            None => {}
        }
        if self.accumulator > 0 {
            self.accumulator = self.accumulator * self.step() / old_step;
        }
        if self.paused || self.tenths != 10 || self.step() != old_step {
            self.history.clear();
        }
        self.forget_streak_over_cap();
    }

    fn forget_streak_over_cap(&mut self) {
        let over_cap = |&delta: &i128| 2 * delta >= (2 * i128::from(self.cap()) + 1) * self.step();
        if self.history.last().is_some_and(over_cap) {
            self.history.clear();
        }
    }

    fn frame(&mut self, delta: i128, mut script: Script) {
        self.apply(script.in_input);
        if self.paused {
            return;
        }
        let scaled = delta * i128::from(self.tenths) / 10;
        self.given += scaled;
        self.total += delta.min(SECOND / 4) * i128::from(self.tenths) / 10;
        if self.lock_is_on && self.tenths == 10 {
            self.history.push(delta);
            self.forget_streak_over_cap();
        }

        for _ in 0..self.take_due(scaled) {
            self.ticks += 1;
            self.elapsed += self.step();
            self.apply(script.in_ticks.pop().flatten());
            if self.paused {
                break;
            }
        }
    }

    fn take_due(&mut self, scaled: i128) -> u32 {
        if let Some(steps) = self.lock() {
            let (held, reach) = (self.accumulator.max(0), self.step() / i128::from(LOCK_SHARE));
            self.accumulator = held + (self.step() / 2 - held).clamp(-reach, reach);
            return steps.into();
        }
        let mut due = 0;
        self.accumulator += scaled;
        while self.step() - self.accumulator < 1_000 * NANOSECOND {
            self.accumulator -= self.step();
            due += 1;
        }
        self.spills += u64::from(due > self.cap().into());
        due.min(self.cap().into())
    }
}

#[expect(clippy::cast_precision_loss, reason = "compared to a microsecond")]
fn seconds(attos: i128) -> f64 {
    attos as f64 / SECOND as f64
}

/// A frame of about `steps` steps, or now and then of any length.
fn random_delta(random: &mut Rng, model: &Model, steps: i128) -> Duration {
    let whole = steps * model.step() / NANOSECOND;
    let nanos = match random.u8(..20) {
        0 => random.i128(0..500_000_000),
        1 => random.i128(0..=whole),
        // Lands within the microsecond of grace, or just outside it.
        2 => (whole - model.accumulator / NANOSECOND + random.i128(-1_500..1_500)).max(0),
        _ => whole + whole * random.i128(-600..600) / 10_007,
    };
    Duration::from_nanos(nanos.try_into().unwrap())
}

/// Runs a random game beside the model, and calls `check` after each frame.
fn play(seed: u64, mut check: impl FnMut(&EcsTime, &Model)) {
    let mut random = Rng::with_seed(seed);
    let mut model = Model { hz: 60, tenths: 10, lock_is_on: random.bool(), ..Model::default() };
    let mut config = FixedConfig::default();
    if model.lock_is_on {
        config.set_rate_lock(LOCK_FRAMES.into(), f32::from(LOCK_SHARE).recip());
    }
    let mut app = build(module_path!(), config);

    let mut steps = 1;
    for _ in 0..500 {
        if random.u8(..30) == 0 {
            steps = random.i128(1..=4);
        }
        let delta = random_delta(&mut random, &model, steps);
        let in_input = Change::random(&mut random);
        let in_ticks = (0..3).map(|_| Change::random(&mut random)).collect();
        let script = Script { in_input, in_ticks };

        let before = (model.ticks, model.spills);
        model.frame(i128::try_from(delta.as_nanos()).unwrap() * NANOSECOND, script.clone());
        app.world_mut().set_singleton(script);
        let frame = app.tick_fixed(delta);
        let expected = (model.ticks - before.0, model.spills > before.1);
        assert_eq!((frame.ticks().into(), frame.spilled()), expected, "seed {seed}: {model:?}");
        check(time(&app), &model);
    }
}

#[test]
fn the_clock_agrees_with_the_model() {
    let (mut locked, mut in_grace) = (0, 0);
    for seed in 0..40 {
        play(seed, |time, model| {
            assert_eq!((time.tick(), time.spills()), (model.ticks, model.spills));
            assert_eq!(time.stepper().is_locked(), model.lock().is_some(), "{model:?}");
            assert_near(time.alpha(), seconds(model.accumulator.max(0)) / seconds(model.step()));
            for (found, attos) in [(time.elapsed(), model.elapsed), (time.total(), model.total)] {
                assert!((found.as_secs_f64() - seconds(attos)).abs() < 0.501e-9);
            }
            locked += u32::from(model.lock().is_some());
            in_grace += u32::from(model.accumulator < 0);
        });
    }
    assert!(locked > 1_000 && in_grace > 50, "too few cases: {locked} and {in_grace}");
}

#[test]
fn alpha_stays_in_range_and_the_moment_drawn_never_decreases() {
    for seed in 100..120 {
        let mut drawn = (0, 0.0);
        play(seed, |time, _| {
            let now = (time.tick(), time.alpha());
            assert!((0.0..1.0).contains(&now.1) && now >= drawn, "{now:?} after {drawn:?}");
            drawn = now;
        });
    }
}

#[test]
fn the_books_balance() {
    for seed in 200..220 {
        play(seed, |time, model| {
            let stepper = time.stepper();
            let spent = stepper.elapsed() + stepper.accumulator() + stepper.dropped();
            // A shortfall is time spent ahead of being given, and no public figure shows it.
            let given = seconds(model.given - model.accumulator.min(0));
            let earned = given + stepper.lock_drift() + stepper.rate_drift();
            assert!((earned - spent.as_secs_f64()).abs() < 2e-9, "{earned} against {spent:?}");
        });
    }
}

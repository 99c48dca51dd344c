//! The clock's right values, with no world.

mod accumulator;
mod clock;
mod config;
mod delta;
#[cfg(feature = "serde")]
pub(crate) mod encoding;
mod lock;
mod timer;

use super::{Delta, EcsTime, FixedConfig, Frame};

/// The default step, in seconds.
const STEP: f64 = 1.0 / 60.0;

#[track_caller]
fn assert_near(actual: impl Into<f64>, expected: f64) {
    let actual = actual.into();
    assert!((actual - expected).abs() <= 1e-6, "{actual} is not {expected}");
}

/// A clock and its settings, driven as an app drives them.
#[derive(Default)]
struct Driver {
    time: EcsTime,
    config: FixedConfig,
}

impl Driver {
    fn new(config: FixedConfig) -> Self {
        Self { time: EcsTime::default(), config }
    }

    fn frame(&mut self, delta: impl Into<Delta>) -> Frame {
        self.frame_with(delta, |_| {})
    }

    fn frame_with(&mut self, delta: impl Into<Delta>, mut system: impl FnMut(&mut Self)) -> Frame {
        self.time.open_frame(delta.into(), self.config);
        for left in (0..self.time.settle_frame(self.config)).rev() {
            self.tick(&mut system);
            if self.time.is_paused() {
                self.time.drop_due_ticks(left);
                break;
            }
        }
        self.time.close_frame(self.config)
    }

    fn tick<T>(&mut self, system: impl FnOnce(&mut Self) -> T) -> T {
        self.time.begin_tick(self.config);
        let result = system(self);
        self.time.end_tick();
        result
    }
}

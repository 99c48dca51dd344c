//! The clock as a game meets it: through an app and its systems.

mod changing_time;
mod frame_rates;
mod frames;
mod hours_at_any_pace;
mod model;
mod rate_lock;
mod several_rates;
mod tick_view;
mod timers;
mod world_time;

use tickwork::prelude::*;

/// The default step, in seconds.
const STEP: f64 = 1.0 / 60.0;

/// An app of one module's systems.
fn build(module: &'static str, config: FixedConfig) -> App {
    App::builder().only(module).singleton(config).build().unwrap()
}

fn time(app: &App) -> &EcsTime {
    app.world().singleton()
}

fn time_mut(app: &mut App) -> &mut EcsTime {
    app.world_mut().singleton_mut()
}

/// Runs equal frames, and returns the ticks that they ran.
fn run(app: &mut App, frames: u32, delta: f64) -> u32 {
    (0..frames).map(|_| app.tick_fixed(delta).ticks()).sum()
}

#[track_caller]
fn assert_near(actual: impl Into<f64>, expected: f64) {
    let actual = actual.into();
    assert!((actual - expected).abs() <= 1e-6, "{actual} is not {expected}");
}

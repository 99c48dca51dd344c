//! What the player can do. A [`Control`] changes the game, so a tick reads it. A [`Knob`] changes
//! only how the game is watched, so a frame reads it, even in a pause.

use tickwork::TimeError;
use tickwork::prelude::*;
use tickwork::transform::InterpolationMode;

use crate::screens::Screen;

const TICK_RATES: [f32; 6] = [10.0, 20.0, 30.0, 60.0, 120.0, 240.0];
const TIME_SCALES: [f64; 6] = [0.125, 0.25, 0.5, 1.0, 2.0, 4.0];

/// Input for the simulation.
#[derive(Action, Clone, Copy, Debug, PartialEq, Eq, Checksum)]
pub enum Control {
    /// Turns the ship anticlockwise.
    Left,
    /// Turns the ship clockwise.
    Right,
    /// Runs the engine.
    Thrust,
    /// Shoots, again and again while it is held.
    Fire,
    /// Starts a new game, from the menu or from an old one.
    Start,
    /// Goes back to the menu.
    Quit,
    /// Lowers the tick rate.
    FewerTicks,
    /// Raises the tick rate.
    MoreTicks,
}

/// Input for the clock and the picture.
#[derive(Action, Clone, Copy, Debug)]
pub enum Knob {
    /// Pauses or resumes.
    Pause,
    /// Halves the time scale.
    Slower,
    /// Doubles the time scale.
    Faster,
    /// Turns interpolation off or on.
    Interpolation,
}

/// Another step gives another game, so a recording must know in which tick the rate changed.
#[system(group = FixedStep)]
fn choose_tick_rate(input: &Input<Control>, config: &mut FixedConfig) {
    let turn = [Control::FewerTicks, Control::MoreTicks].map(|key| input.just_pressed(key));
    if let Some(hz) = next_notch(&TICK_RATES, config.hz(), turn) {
        config.set_hz(hz);
    }
}

#[system(group = ReadInput)]
fn choose_time_scale(knobs: &Input<Knob>, time: &mut EcsTime) -> Result<(), TimeError> {
    let turn = [Knob::Slower, Knob::Faster].map(|knob| knobs.just_pressed(knob));
    next_notch(&TIME_SCALES, time.time_scale(), turn)
        .map_or(Ok(()), |scale| time.set_time_scale(scale))
}

#[system(group = ReadInput)]
fn choose_interpolation(knobs: &Input<Knob>, mode: &mut InterpolationMode) {
    if knobs.just_pressed(Knob::Interpolation) {
        *mode = match mode {
            InterpolationMode::On => InterpolationMode::Off,
            _ => InterpolationMode::On,
        };
    }
}

#[system(group = ReadInput, run_if = in_state(Screen::Playing))]
fn pause(knobs: &Input<Knob>, input: &mut Input<Control>, time: &mut EcsTime) {
    let leaving = input.just_pressed(Control::Start) || input.just_pressed(Control::Quit);
    if time.is_paused() && leaving {
        // What is pressed in a pause reaches no tick, unless it is handed over.
        let pressed = input.of_frame();
        input.set_next_tick(pressed);
        time.set_paused(false);
    } else if knobs.just_pressed(Knob::Pause) {
        time.set_paused(!time.is_paused());
    }
}

/// Where a dial goes when it is turned down or up; `None` if it stays.
fn next_notch<T: PartialOrd + Copy>(notches: &[T], now: T, [down, up]: [bool; 2]) -> Option<T> {
    let mut notches = notches.iter().copied();
    match (down, up) {
        (true, false) => notches.rfind(|&notch| notch < now),
        (false, true) => notches.find(|&notch| notch > now),
        _ => None,
    }
}

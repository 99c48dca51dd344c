//! A pilot that is written down beforehand, tick by tick, and so flies alike at any frame rate.

use std::ops::Range;

use tickwork::prelude::*;

use crate::controls::Control;

/// Which controls are held in which ticks. While it is empty the player flies.
#[singleton(constant)]
#[derive(Clone, Debug, Default)]
pub struct Script {
    stretches: Vec<(Control, Range<u64>)>,
    /// Each control that the stretches name, once.
    controls: Vec<Control>,
}

impl Script {
    /// The script with one more control held for a stretch of ticks. Tick 2 is the first that a
    /// script can reach.
    #[must_use]
    pub fn hold(mut self, control: Control, ticks: Range<u64>) -> Self {
        if !self.controls.contains(&control) {
            self.controls.push(control);
        }
        self.stretches.push((control, ticks));
        self
    }

    /// Starts a game and flies in loops with the trigger down, until the given tick.
    pub fn joyride(until: u64) -> Self {
        let start = Self::default().hold(Control::Start, 10..11).hold(Control::Fire, 20..until);
        (30..until).step_by(150).fold(start, |script, at| {
            script
                .hold(Control::Thrust, at..at + 70)
                .hold(Control::Left, at + 40..at + 100)
                .hold(Control::Right, at + 120..at + 135)
        })
    }

    fn is_written(&self) -> bool {
        !self.stretches.is_empty()
    }

    fn holds(&self, control: Control, tick: u64) -> bool {
        self.stretches.iter().any(|(held, ticks)| *held == control && ticks.contains(&tick))
    }
}

#[system(group = FixedStep, run_if = Script::is_written)]
fn prompt(script: &Script, input: &mut Input<Control>, time: &EcsTime) {
    let mut next = input.of_tick().continued();
    for &control in &script.controls {
        next.set_held(control, script.holds(control, time.tick() + 1));
    }
    input.set_next_tick(next);
}

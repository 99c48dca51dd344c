//! Runs one phase, and the changes of state that follow it.

use super::App;
use crate::order::Phase;
use crate::schedule::Skipped;
use crate::system::{RunContext, SystemError};

/// How often states may change in a row before that counts as a loop.
const MOST_ROUNDS: u32 = 64;

impl App {
    /// Runs a phase, and returns the first item in it that lacked a singleton.
    pub(super) fn try_phase(&mut self, phase: Phase) -> Option<Skipped> {
        let mut first = None;
        let cx = &mut RunContext::new(&mut self.world, &mut self.queue, &mut *self.on_error);
        self.executor.run(&[phase], cx, &mut |_, unmet| first = Some(unmet));
        first
    }

    pub(super) fn run_phases(&mut self, phases: &[Phase]) {
        let cx = &mut RunContext::new(&mut self.world, &mut self.queue, &mut *self.on_error);
        self.executor.run(phases, cx, &mut |cx, (node, missing)| {
            cx.report(node.name(), missing.to_string());
        });
    }

    pub(super) fn report(&mut self, culprit: &'static str, message: String) {
        (self.on_error)(SystemError::new(&self.world, culprit, message));
    }

    /// Makes every requested change of state, and those that these request in turn.
    #[inline]
    pub(super) fn change_states(&mut self) {
        let slots = &self.world.slots;
        if slots
            .with_frame_hook()
            .iter()
            .any(|&id| slots[id].data_type().hooks.advance_state.is_some())
        {
            self.change_states_until_settled();
        }
    }

    fn change_states_until_settled(&mut self) {
        let settled = self.in_simulation(|app| (0..MOST_ROUNDS).any(|_| !app.change_each_state()));
        if !settled {
            let message = format!(
                "states have changed {MOST_ROUNDS} times in a row; make the `on_enter` and \
                 `on_exit` systems stop asking for each other's states"
            );
            self.report("on_enter", message);
        }
    }

    /// Changes each kind of state at most once, in the order of their names.
    fn change_each_state(&mut self) -> bool {
        let (mut next, mut changed) = (0, false);
        while let Some(&slot) = self.world.slots.with_frame_hook().get(next) {
            next += 1;
            while let Some(advance) = self.world.slots[slot].data_type().hooks.advance_state
                && self.world.slots[slot].is_filled()
                && advance(&mut self.world, slot)
            {
                self.run_phases(&[Phase::Transition]);
                changed = true;
            }
        }
        changed
    }
}

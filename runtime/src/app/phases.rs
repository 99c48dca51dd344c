//! Runs one phase, and the changes of state that follow it.

use super::App;
use crate::entity::Realm;
use crate::order::Phase;
use crate::schedule::Unmet;
use crate::system::{Context, SystemError};

/// How often states may change in a row before that counts as a loop.
const MOST_ROUNDS: u32 = 64;

impl App {
    /// Runs a phase, and returns the first item in it that lacked a singleton.
    pub(super) fn try_phase(&mut self, phase: Phase) -> Option<Unmet> {
        let mut first = None;
        let cx = &mut Context::new(&mut self.world, &mut self.queue, &mut *self.on_error);
        self.executor.run(&[phase], cx, &mut |_, unmet| first = Some(unmet));
        first
    }

    pub(super) fn run_phases(&mut self, phases: &[Phase]) {
        let cx = &mut Context::new(&mut self.world, &mut self.queue, &mut *self.on_error);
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
        if self.world.slots.drivers().iter().any(|(_, driver)| driver.advance.is_some()) {
            self.change_states_until_settled();
        }
    }

    fn change_states_until_settled(&mut self) {
        let horizon = std::mem::replace(&mut self.world.storage.horizon, Realm::Simulation);
        let settled = (0..MOST_ROUNDS).any(|_| !self.change_each_state());
        self.world.storage.horizon = horizon;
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
        while let Some(&(slot, driver)) = self.world.slots.drivers().get(next) {
            next += 1;
            while let Some(advance) = driver.advance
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

//! The requests to `Saves` whose outcomes the game has yet to hear, and the files being written.

use std::collections::VecDeque;
use std::path::PathBuf;

use super::refused::Refused;
use super::task::Task;
use super::{Capture, SaveError, SaveOutcome};

/// Each save that waits for its turn holds a copy of the simulation. A game that asks for saves faster
/// than they can be written is therefore held up once this many are unfinished.
const MOST_UNFINISHED: usize = 4;

#[derive(Debug, Default)]
pub(super) struct Writes {
    /// In the order of the requests. Each begins when the one before it has ended, so a file that is
    /// saved to twice ends up with the later state.
    tasks: VecDeque<Task<SaveOutcome>>,
    /// The failures that `on_error` has yet to hear.
    pub(super) unreported: Vec<String>,
}

impl Writes {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.tasks.is_empty() && self.unreported.is_empty()
    }

    pub(super) fn begin(&mut self, path: PathBuf, state: Capture, refused: Refused) {
        self.tasks.iter().rev().skip(MOST_UNFINISHED - 1).for_each(Task::block);
        // The working directory may change before the file is written.
        let absolute = std::path::absolute(&path);
        let write = move || {
            let written = state.encode().and_then(|bytes| {
                let written = absolute.and_then(|absolute| refused.write(&absolute, &bytes));
                written.map_err(|error| SaveError::io(&path, &error))
            });
            match written {
                Ok(()) => SaveOutcome::Saved(path),
                Err(error) => SaveOutcome::NotSaved(path, error),
            }
        };
        let task = match self.tasks.iter().rfind(|task| !task.is_done()) {
            Some(earlier) => earlier.then(write),
            None => Task::spawn(write),
        };
        self.tasks.push_back(task);
    }

    /// Adds the outcome of a request that is over already. It is given out after the earlier ones.
    pub(super) fn add(&mut self, outcome: SaveOutcome) {
        self.tasks.push_back(Task::ready(outcome));
    }

    /// Returns when every file is written.
    pub(super) fn block(&self) {
        self.tasks.iter().for_each(Task::block);
    }

    /// The outcome of the oldest request, if that is over.
    pub(super) fn take_outcome(&mut self) -> Option<SaveOutcome> {
        self.tasks.pop_front_if(|task| task.is_done()).map(Task::wait)
    }
}

impl Drop for Writes {
    /// An app that is dropped by a panic does not shut down, and the process may end next.
    fn drop(&mut self) {
        self.block();
    }
}

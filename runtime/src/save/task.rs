//! Work that runs on a thread of its own, or at once on a target without threads.
//!
//! It does not use rayon's pool, where a save that takes a second would hold up the ticks' systems.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::thread;

use crate::base::threads::serve_pool_until;

/// A game's `Serialize` and `Deserialize` get as much stack as on a usual main thread.
const STACK_BYTES: usize = 8 << 20;

/// A result that may not be there yet. If this is dropped, the work still runs to its end.
#[derive(Debug)]
pub(crate) struct Task<T>(Arc<OnceLock<Outcome<T>>>);

/// The result or the panic, until [`Task::wait`] takes it.
type Outcome<T> = Mutex<Option<thread::Result<T>>>;

impl<T: Send + 'static> Task<T> {
    pub(crate) fn spawn(work: impl FnOnce() -> T + Send + 'static) -> Self {
        let task = Self(Arc::default());
        let shared = Arc::clone(&task.0);
        run_elsewhere(move || {
            _ = shared.set(Mutex::new(Some(catch_unwind(AssertUnwindSafe(work)))));
        });
        task
    }

    /// Another task, whose work begins when that of this one has ended.
    pub(crate) fn then(&self, work: impl FnOnce() -> T + Send + 'static) -> Self {
        let earlier = Self(Arc::clone(&self.0));
        Self::spawn(move || {
            earlier.block();
            drop(earlier);
            work()
        })
    }

    /// A task that is done from the start.
    pub(crate) fn ready(result: T) -> Self {
        Self(Arc::new(Mutex::new(Some(Ok(result))).into()))
    }

    /// Whether [`wait`](Self::wait) would return at once.
    pub(crate) fn is_done(&self) -> bool {
        self.0.get().is_some()
    }

    /// Returns when the work has ended, and leaves its result where it is.
    pub(crate) fn block(&self) {
        serve_pool_until(|| self.is_done());
        self.0.wait();
    }

    /// The result. If the work has panicked, the panic goes on here.
    pub(crate) fn wait(self) -> T {
        self.block();
        let outcome = self.0.wait().lock().ok().and_then(|mut outcome| outcome.take());
        outcome.expect("it is taken only here").unwrap_or_else(|panic| resume_unwind(panic))
    }
}

fn run_elsewhere<F: FnOnce() + Send + 'static>(work: F) {
    // The work is handed over only once there is a thread, since a failed spawn drops its closure.
    let (sender, receiver) = mpsc::channel::<F>();
    let builder = thread::Builder::new().name("tickwork save".to_owned()).stack_size(STACK_BYTES);
    match builder.spawn(move || receiver.recv().map(|work| work())) {
        Ok(_) => sender.send(work).expect("the thread waits for it"),
        Err(_) => work(),
    }
}

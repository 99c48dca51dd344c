//! A world, its schedule, and the loop that turns frames into ticks. Whatever else takes part in that
//! loop is a [`Tool`].

mod builder;
mod catch_up;
mod frame;
mod rollback;
mod selection;
mod tool;

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::{fmt, thread};

pub use builder::{AppBuilder, BuildError};
pub(crate) use catch_up::{Reload, UndoReload};
pub use selection::SystemList;
pub(crate) use tool::{Part, Tool, Tools};

use crate::ecs::{Definition, OwnTimings, Queue, RunContext, Sender, SystemError, World};
use crate::order::Phase;
use crate::schedule::{Executor, Observer, Plan, Schedule, Timing, Writer};

type OnError = Box<dyn FnMut(SystemError) + Send>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lifecycle {
    /// The `on_create` hooks may have run, but Startup has not finished.
    Starting,
    Running,
    /// Between `begin_frame` and `end_frame`.
    InFrame,
    /// After `shutdown`.
    Over,
}

/// A game's simulation. The game owns the loop, and hands it the duration of each frame.
///
/// ```standalone_crate
/// # use tickwork::prelude::*;
/// let mut app = App::new()?;
/// let frame = app.tick_fixed(0.025);
/// assert_eq!((frame.ticks(), frame.alpha()), (1, 0.5));
/// # Ok::<(), BuildError>(())
/// ```
///
/// If a system panics, the tick or frame stays half run: what was written stays written, and the
/// commands not yet applied are dropped. The app can go on from there, or from a snapshot.
pub struct App {
    pub(crate) world: World,
    plan: Plan,
    pub(crate) executor: Executor,
    queue: Queue,
    pub(crate) on_error: OnError,
    /// The `on_destroy` hooks of the systems and groups created so far, in order of creation.
    on_destroy: Vec<fn(&mut World)>,
    pub(crate) tools: Tools,
    pub(crate) lifecycle: Lifecycle,
    /// Whether the last call that ran code of the game ended in a panic.
    interrupted: bool,
    /// How many ticks and frames have run, which decides when empty tables are swept.
    ticks_and_frames: u64,
}

impl App {
    /// Builds an app from every system, group and singleton in the program.
    ///
    /// # Errors
    /// See [`AppBuilder::build`].
    pub fn new() -> Result<Self, BuildError> {
        Self::builder().build()
    }

    /// Returns a builder, for an app that runs only some systems, or has other settings.
    pub fn builder() -> AppBuilder {
        AppBuilder::default()
    }

    /// Runs the `on_create` hooks, Startup, and the `on_enter` systems of the initial states. Each
    /// of those may change `FixedConfig`, so the clock adopts it after each.
    fn run_startup(&mut self) -> Result<(), BuildError> {
        for definition in self.executor.nodes().into_iter().map(Definition::of) {
            if let Some(on_create) = definition.on_create {
                on_create(&mut self.world);
            }
            self.on_destroy.extend(definition.on_destroy);
        }
        self.world.adopt_config();
        self.call_tools(Tool::before_startup);
        self.run_startup_phase()
    }

    /// All of [`run_startup`](Self::run_startup) that comes after the hooks.
    pub(crate) fn run_startup_phase(&mut self) -> Result<(), BuildError> {
        let mut skipped = None;
        let cx = &mut RunContext::new(&mut self.world, &mut self.queue, &mut *self.on_error);
        self.executor.run(&[Phase::Startup], cx, &mut |_, first| skipped = Some(first));
        if let Some((node, missing)) = skipped.or_else(|| self.executor.first_skipped(cx.world)) {
            return Err(BuildError(format!("`{}` cannot run: {missing}", node.name())));
        }
        self.world.adopt_config();
        self.change_states();
        self.world.adopt_config();
        self.world.fix_constants();
        self.world.rebuild_derived();
        #[cfg(feature = "serde")]
        self.record_startup_slots();
        self.serve_saves();
        self.lifecycle = Lifecycle::Running;
        Ok(())
    }

    /// The world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, mutably.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// What runs, in which order, and why.
    pub fn schedule(&self) -> Schedule<'_> {
        self.plan.schedule(Some(&self.executor))
    }

    /// What each system has cost since the last call, in the order in which they run. It is empty
    /// unless the builder was given [`timings`](AppBuilder::timings).
    pub fn take_timings(&mut self) -> Vec<Timing> {
        self.executor.take_timings()
    }

    /// What commands, snapshots, restores, checksums, saves and loads have cost since the last call,
    /// and which types they cannot skip. It is empty unless the builder was given
    /// [`timings`](AppBuilder::timings).
    pub fn take_own_timings(&mut self) -> OwnTimings {
        self.world.take_own_timings()
    }

    /// Runs Shutdown, and then the `on_destroy` hooks in reverse. Dropping the app does the same.
    ///
    /// It happens once. Afterwards the world can still be read, and frames and steps do nothing.
    pub fn shutdown(&mut self) {
        if self.lifecycle != Lifecycle::Over {
            self.call_tools(Tool::before_shutdown);
        }
        let lifecycle = std::mem::replace(&mut self.lifecycle, Lifecycle::Over);
        self.guarded(|app| {
            if matches!(lifecycle, Lifecycle::Running | Lifecycle::InFrame) {
                app.run_phases(&[Phase::Shutdown]);
                app.serve_saves();
            }
            while let Some(on_destroy) = app.on_destroy.pop() {
                on_destroy(&mut app.world);
            }
        });
    }

    /// Runs code of the game. If it panics, this closes the open tick and frame and drops the
    /// queued commands before the panic goes on, so that the app can still be used.
    pub(crate) fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.interrupted = false;
        catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|panic| {
            self.interrupted = true;
            if self.lifecycle == Lifecycle::InFrame {
                self.lifecycle = Lifecycle::Running;
            }
            self.world.subscribers.sender = Sender::InStep;
            // Ending a tick runs code of the game too. Commands that outlasted a second panic could
            // be applied after a restore, and spawn ids that are in use.
            let ended = catch_unwind(AssertUnwindSafe(|| self.end_tick()));
            self.queue.discard(&mut self.world);
            ended.unwrap_or_else(|second| resume_unwind(second));
            self.call_tools(Tool::after_panic);
            resume_unwind(panic)
        })
    }

    fn run_phases(&mut self, phases: &[Phase]) {
        let cx = &mut RunContext::new(&mut self.world, &mut self.queue, &mut *self.on_error);
        self.executor.run(phases, cx, &mut |cx, (node, missing)| {
            cx.report(node.name(), missing.to_string());
        });
    }

    /// Runs `work` while `observer` is told of each system that runs, and gives the observer back.
    pub(crate) fn observed<O: Observer, T>(
        &mut self,
        observer: O,
        work: impl FnOnce(&mut Self) -> T,
    ) -> (O, T) {
        let outer = self.executor.observer.replace(Box::new(observer));
        let outcome = catch_unwind(AssertUnwindSafe(|| work(self)));
        let observer: Box<dyn Any> =
            std::mem::replace(&mut self.executor.observer, outer).expect("it was set above");
        let outcome = outcome.unwrap_or_else(|panic| resume_unwind(panic));
        (*observer.downcast().expect("it is the one that was set"), outcome)
    }

    /// Tells the observer, if there is one, of a change that no system has made.
    #[inline]
    pub(crate) fn observe(&mut self, writer: Writer) {
        if let Some(observer) = &mut self.executor.observer {
            observer.after(writer, &self.world);
        }
    }

    /// Calls `on_error`. `system` is the name of the system at fault, or else of the phase.
    pub(crate) fn report(&mut self, system: &'static str, message: String) {
        (self.on_error)(SystemError::new(&self.world, system, message));
    }

    #[cfg(not(feature = "serde"))]
    #[expect(clippy::unused_self, reason = "without saves nobody can ask for one")]
    fn serve_saves(&mut self) {}
}

impl Drop for App {
    fn drop(&mut self) {
        // Running more of a game that has just panicked would likely panic again, and so abort.
        if !(self.interrupted && thread::panicking()) {
            self.shutdown();
        }
    }
}

impl fmt::Debug for App {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("App").field("world", &self.world).finish_non_exhaustive()
    }
}

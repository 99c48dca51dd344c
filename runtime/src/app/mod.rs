//! A world, its schedule, and the loop that turns frames into ticks.

mod builder;
mod checks;
mod error;
mod frame;
mod phases;
mod rollback;
#[cfg(feature = "serde")]
mod saves;
mod selection;
mod sync_test;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::{fmt, thread};

pub use builder::AppBuilder;
pub use error::BuildError;
pub use selection::SystemList;

use self::sync_test::SyncTest;
use crate::command::Queue;
use crate::entity::Realm;
use crate::order::Phase;
use crate::schedule::{Executor, Plan, Schedule, Timing};
use crate::storage::with_visible;
use crate::system::{Definition, SystemError};
use crate::time::EcsTime;
use crate::world::{FrameEvent, World};

type OnError = Box<dyn FnMut(SystemError) + Send>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Lifecycle {
    /// The hooks may have run, but Startup has not finished.
    Starting,
    Running,
    /// Between `begin_frame` and `end_frame`.
    InFrame,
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
    world: World,
    plan: Plan,
    executor: Executor,
    queue: Queue,
    on_error: OnError,
    /// Of the items whose `on_create` has run, in that order.
    on_destroy: Vec<fn(&mut World)>,
    sync_test: Option<SyncTest>,
    #[cfg(feature = "serde")]
    catalog: crate::save::Catalog,
    lifecycle: Lifecycle,
    /// Whether the last call ended in a panic.
    interrupted: bool,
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

    /// Starts on an app that runs only some systems, or has other settings.
    pub fn builder() -> AppBuilder {
        AppBuilder::default()
    }

    fn start(
        world: World,
        plan: Plan,
        executor: Executor,
        on_error: OnError,
        sync_test: Option<SyncTest>,
        #[cfg(feature = "serde")] catalog: crate::save::Catalog,
    ) -> Result<Self, BuildError> {
        let mut app = Self {
            queue: Queue::new(&world),
            world,
            plan,
            executor,
            on_error,
            on_destroy: Vec::new(),
            sync_test,
            #[cfg(feature = "serde")]
            catalog,
            lifecycle: Lifecycle::Starting,
            interrupted: false,
            ticks_and_frames: 0,
        };
        app.guarded(Self::run_startup)?;
        app.lifecycle = Lifecycle::Running;
        Ok(app)
    }

    fn run_startup(&mut self) -> Result<(), BuildError> {
        for definition in self.executor.nodes().into_iter().map(Definition::of) {
            if let Some(on_create) = definition.on_create {
                on_create(&mut self.world);
            }
            self.on_destroy.extend(definition.on_destroy);
        }
        self.world.adopt_config();
        let unmet =
            self.try_phase(Phase::Startup).or_else(|| self.executor.first_skipped(&mut self.world));
        unmet.map_or(Ok(()), |unmet| Err(BuildError::unmet(unmet)))?;
        self.world.adopt_config();
        self.change_states();
        self.world.adopt_config();
        #[cfg(feature = "serde")]
        self.record_startup_slots();
        self.serve_saves();
        Ok(())
    }

    /// The world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, to change.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// What runs, in which order, and why.
    pub fn schedule(&self) -> Schedule<'_> {
        self.plan.schedule()
    }

    /// What each system has cost since the last call, in the order in which they run. It is empty
    /// unless the builder was given [`timings`](AppBuilder::timings).
    pub fn take_timings(&mut self) -> Vec<Timing> {
        self.executor.take_timings()
    }

    /// Runs Shutdown, and then the `on_destroy` hooks in reverse. Dropping the app does the same.
    ///
    /// It happens once. Afterwards the world can still be read, and frames and steps do nothing.
    pub fn shutdown(&mut self) {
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

    /// Runs user code, and leaves the app between two frames if that panics.
    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.interrupted = false;
        catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|panic| {
            self.interrupted = true;
            if self.lifecycle == Lifecycle::InFrame {
                self.lifecycle = Lifecycle::Running;
            }
            self.end_tick();
            self.queue.discard(&mut self.world);
            resume_unwind(panic)
        })
    }

    /// Runs `work` with the display entities hidden, as they are from all code of the simulation.
    #[inline]
    fn in_simulation<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        with_visible(self, |app| &mut app.world.storage, Realm::Simulation, work)
    }

    fn end_tick(&mut self) {
        self.world.subscribers.replaying = false;
        self.time().end_tick();
        self.world.emit(FrameEvent::TickEnded);
    }

    #[cfg(not(feature = "serde"))]
    #[expect(clippy::unused_self, reason = "without saves nobody can ask for one")]
    fn serve_saves(&mut self) {}

    #[inline]
    fn time(&mut self) -> &mut EcsTime {
        self.world.time_mut()
    }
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

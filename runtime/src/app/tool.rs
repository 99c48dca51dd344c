//! Tools: what takes part in an app's loop although the app does not know it. The sync test, the
//! recorder and the inspector are tools.
//!
//! A new tool needs no change to the core. It is a folder, a `mod` line in `lib.rs`, and three things:
//!
//! 1. a type that implements [`Tool`], with only the methods that it needs;
//! 2. in an `impl AppBuilder`, a method that adds it: `self.tools.get_or_default::<MyTool>()`;
//! 3. in an `impl App`, a method that reads it: `self.tools.get::<MyTool>()`.
//!
//! `replay/recorder/mod.rs` has all three. Then put the folder into the diagram of
//! `docs/architecture.md`, and run `.ci/public-api --write` to list the new methods.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::App;
use crate::order::Phase;
use crate::time::Frame;

/// Follows an app's loop. An app has at most one tool of each type, and calls its tools in the order
/// in which they were added. A frame makes these calls:
///
/// ```text
/// before_frame
///     around(ReadInput)
///     for each tick: before_tick, around(Tick), after_tick
///     around(Update), around(Presentation), around(LateUpdate)
/// after_frame
/// ```
///
/// A method may do with the app whatever the game's loop may do at that point. While it runs, the
/// tool is out of the app's list: [`Tools::get`] does not find it, and only the other tools hear of
/// what it does. It is put back even after a panic.
///
/// No tool hears of what happens in [silent mode](crate::ecs::TickMode::Silent), or of a tick
/// that [`App::play_tick`] plays from a recording.
#[expect(unused_variables, reason = "the defaults do nothing")]
pub(crate) trait Tool: Any + Send {
    /// Asked once, when the tool is added. One that only keeps data in the app returns `false`, and
    /// then costs a frame nothing.
    fn is_called(&self) -> bool {
        true
    }

    /// The `on_create` hooks have run, and Startup is about to.
    fn before_startup(&mut self, app: &mut App) {}

    /// Startup has run. An error fails the build, with that message.
    fn after_startup(&mut self, app: &mut App) -> Result<(), String> {
        Ok(())
    }

    /// Shutdown is about to run.
    fn before_shutdown(&mut self, app: &mut App) {}

    /// A frame is about to begin.
    fn before_frame(&mut self, app: &mut App) {}

    /// A frame has ended, and its requests to save or load have been served.
    fn after_frame(&mut self, app: &mut App, frame: Frame) {}

    /// A live or a replayed tick is about to begin. The clock is still at the previous tick.
    fn before_tick(&mut self, app: &mut App) {}

    /// A tick has ended without a panic.
    fn after_tick(&mut self, app: &mut App) {}

    /// [`App::step`] has run all of its ticks, outside any frame.
    fn after_steps(&mut self, app: &mut App) {}

    /// Must call `run` once, which runs the tick or the frame phase. It is for a tool that has to
    /// catch a panic, or to keep an observer on the systems meanwhile.
    fn around(&mut self, app: &mut App, part: Part, run: &mut dyn FnMut(&mut App)) {
        run(app);
    }

    /// A snapshot has been restored, by the game or by netcode. `ticks_back` is 0 if the snapshot was
    /// of the present tick or of a later one.
    fn after_restore(&mut self, app: &mut App, ticks_back: u64) {}

    /// A save has been loaded.
    fn after_load(&mut self, app: &mut App) {}

    /// Netcode has said that no rollback will undo the ticks up to `tick`.
    fn after_confirmation(&mut self, app: &mut App, tick: u64) {}

    /// The game's code has panicked. The tick has been closed, and the panic goes on after this call.
    fn after_panic(&mut self, app: &mut App) {}

    /// [`App::silently`] is about to run past ticks. It brings every value back, but all rows will
    /// look written, so this is the last chance to find out which of them the game has changed.
    fn before_silence(&mut self, app: &mut App) {}

    /// [`App::silently`] has brought the present back.
    fn after_silence(&mut self, app: &mut App) {}
}

/// With this name a method such as `Tool::after_tick` can be passed in place of a closure.
type AnyTool = dyn Tool;

/// What [`Tool::around`] surrounds.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    Tick,
    FramePhase(Phase),
}

/// The tools of an app, or of its builder.
#[derive(Default)]
pub(crate) struct Tools {
    /// An entry is `None` while a method of its tool runs.
    list: Vec<Option<Box<dyn Tool>>>,
    /// How many of them are [called](Tool::is_called). Those come first.
    called: usize,
}

impl Tools {
    pub(crate) fn get<T: Tool>(&self) -> Option<&T> {
        self.list.iter().flatten().find_map(|tool| (&**tool as &dyn Any).downcast_ref())
    }

    /// The tool of this type, which is added if there is none.
    pub(crate) fn get_or_default<T: Tool + Default>(&mut self) -> &mut T {
        let index = self.index_of::<T>().unwrap_or_else(|| self.add(T::default()));
        downcast(self.list[index].as_deref_mut().expect("it was just found"))
    }

    /// Adds a tool of a type that the list lacks, and returns its index.
    pub(crate) fn add(&mut self, tool: impl Tool) -> usize {
        let index = if tool.is_called() { self.called } else { self.list.len() };
        self.called += usize::from(tool.is_called());
        self.list.insert(index, Some(Box::new(tool)));
        index
    }

    /// Drops the tool of this type, if there is one. Its entry stays empty, so no index changes.
    pub(crate) fn remove<T: Tool>(&mut self) {
        if let Some(index) = self.index_of::<T>() {
            self.list[index] = None;
        }
    }

    fn index_of<T: Tool>(&self) -> Option<usize> {
        self.list.iter().position(|it| it.as_deref().is_some_and(|it| (it as &dyn Any).is::<T>()))
    }
}

fn downcast<T: Tool>(tool: &mut dyn Tool) -> &mut T {
    (tool as &mut dyn Any).downcast_mut().expect("it was found by its type")
}

impl App {
    /// Gives `work` both a tool and the app, as a method of [`Tool`] has them. `None` if the app has
    /// no such tool.
    pub(crate) fn with_tool<T: Tool, R>(
        &mut self,
        work: impl FnOnce(&mut T, &mut Self) -> R,
    ) -> Option<R> {
        self.lend_tool(self.tools.index_of::<T>()?, |tool, app| work(downcast(tool), app))
    }

    /// `None` if the entry is empty.
    fn lend_tool<R>(
        &mut self,
        index: usize,
        work: impl FnOnce(&mut AnyTool, &mut Self) -> R,
    ) -> Option<R> {
        let mut tool = self.tools.list[index].take()?;
        let outcome = catch_unwind(AssertUnwindSafe(|| work(&mut *tool, self)));
        self.tools.list[index] = Some(tool);
        Some(outcome.unwrap_or_else(|panic| resume_unwind(panic)))
    }

    #[inline]
    fn has_tools_to_call(&self) -> bool {
        self.tools.called > 0 && !self.world.is_silent()
    }

    /// Calls a method of each tool.
    #[inline]
    pub(crate) fn call_tools(&mut self, mut call: impl FnMut(&mut AnyTool, &mut Self)) {
        if self.has_tools_to_call() {
            self.call_each_tool(&mut call);
        }
    }

    #[inline(never)]
    fn call_each_tool(&mut self, call: &mut dyn FnMut(&mut AnyTool, &mut Self)) {
        for index in 0..self.tools.called {
            self.lend_tool(index, &mut *call);
        }
    }

    /// Calls `run` inside the [`Tool::around`] of each tool.
    #[inline]
    pub(super) fn run_within_tools(&mut self, part: Part, mut run: impl FnMut(&mut Self)) {
        if self.has_tools_to_call() { self.nest_tools(0, part, &mut run) } else { run(self) }
    }

    fn nest_tools(&mut self, first: usize, part: Part, run: &mut dyn FnMut(&mut Self)) {
        let next = (first..self.tools.called).find(|&index| self.tools.list[index].is_some());
        let Some(index) = next else { return run(self) };
        self.lend_tool(index, |tool, app| {
            tool.around(app, part, &mut |app| app.nest_tools(index + 1, part, run));
        });
    }
}

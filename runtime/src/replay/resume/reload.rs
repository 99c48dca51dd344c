//! Tuning without a restart: loads the prefab files that have changed, and runs the game again.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use glam::DVec3;

use super::report::Resumed;
use super::rerun::{self, NextTick, Settings};
use crate::app::{App, Lifecycle, Reload};
use crate::base::message::debug_as_display;
use crate::replay::recorder::Recorder;
use crate::replay::recording::{Recording, ReplayError};
use crate::save::{PatchReader, PatchWriter};

/// Why [`App::reload_prefabs`] has left the game and its prefabs as they were.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReloadError {
    /// A file cannot be read, has a mistake, or makes the game panic. The message has the place.
    #[error("{0}")]
    Mistake(String),
    /// The other machines would not have the new prefabs.
    #[error(
        "prefabs cannot be reloaded during a session, since the other machines would not have them"
    )]
    InSession,
    /// The app does not record, or its recording has stopped.
    #[error("reloading prefabs runs the recording again, and {0}")]
    Recording(#[from] ReplayError),
}

debug_as_display!(ReloadError);

impl App {
    /// Loads each prefab file again that has changed on the disk, and runs the game again with it:
    /// Startup, and then the recorded input up to the present tick. Returns `None` if no file has
    /// changed, which costs only reading them, so a game may call it in every frame.
    ///
    /// It covers the files that `World::load_prefab_file` has loaded. To the frame phases it is like a
    /// [load](Self::load), and the display entities that Startup had spawned are spawned anew. The
    /// pause, the keys that are held and the orders that are waiting stay. After
    /// [`resume_last`](crate::AppBuilder::resume_last), it too runs only that span again.
    ///
    /// # Errors
    /// If a file has a mistake, or the game panics with it; during a session; or if the app does not
    /// [record](crate::AppBuilder::record). The simulation and the prefabs are then as they were.
    pub fn reload_prefabs(&mut self) -> Result<Option<Resumed>, ReloadError> {
        if self.world.assets.is_locked() {
            return Err(ReloadError::InSession);
        }
        let recorder = self.tools.get::<Recorder>().ok_or(ReplayError::NotRecording)?;
        recorder.failure.clone().map_or(Ok(()), Err)?;
        let mut slots = self.world.slots().entries().iter().filter(|it| it.slot.is_filled());
        let reload = slots.find_map(|it| it.slot.data_type().callbacks.extension::<Reload>());
        let Some(reload) = reload.filter(|_| self.lifecycle != Lifecycle::Over) else {
            return Ok(None);
        };
        let Some(undo) = (reload.load_changed)(&mut self.world).map_err(ReloadError::Mistake)?
        else {
            return Ok(None);
        };

        let old = self.with_tool(|recorder: &mut Recorder, app| {
            recorder.record_next_tick(app);
            recorder.recording()
        });
        let old = old.ok_or(ReplayError::NotRecording)??;
        let inputs = self.world.input_actions().map(|(slot, _)| slot);
        let inputs: Vec<_> = inputs.filter(|&it| self.world.slots()[it].is_filled()).collect();
        let fed = PatchWriter::default().write(&self.world, self.catalog(), &inputs, None);
        let fed = fed.ok().flatten();

        let outcome = self.with_resume_settings(|app, settings| {
            (reload.pin)(&mut app.world, true);
            let rerun = || app.run_again(&old, settings, fed.as_deref());
            let cause = match catch_unwind(AssertUnwindSafe(rerun)) {
                Ok(Ok(resumed)) => return Ok(Some(resumed)),
                Ok(Err(error)) => error.to_string(),
                Err(panic) => message_of(&*panic).to_owned(),
            };
            let tick = app.world.time().tick();
            let message =
                format!("with the changed prefabs the game fails at tick {tick}: {cause}");
            undo(&mut app.world, message.clone());
            (reload.pin)(&mut app.world, true);
            // A save of the present would do as well, but the recording would hold it as a load.
            app.run_again(&old, settings, fed.as_deref())?;
            Err(ReloadError::Mistake(message))
        });
        (reload.pin)(&mut self.world, false);
        outcome
    }

    /// `fed` is a patch of the input, with what the devices have fed since the last tick.
    fn run_again(
        &mut self,
        old: &Recording,
        settings: &mut Settings,
        fed: Option<&[u8]>,
    ) -> Result<Resumed, ReplayError> {
        // The ticks will shift the display entities again.
        let shifted = DVec3::from(self.world.history.origin.offset);
        if shifted != DVec3::ZERO && settings.span.is_none() {
            self.world.shift_origin(-shifted.as_vec3());
        }
        let resumed = rerun::resume(self, old, settings, NextTick::Live)?;
        let (world, catalog) = self.world_and_catalog();
        fed.map_or(Ok(()), |fed| PatchReader::default().apply(fed, world, catalog))?;
        Ok(resumed)
    }
}

fn message_of(panic: &(dyn Any + Send)) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or_else(|| panic.downcast_ref().copied()).unwrap_or("it has panicked")
}

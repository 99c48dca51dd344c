//! Resuming: runs a recording's input again under today's code, and goes on from its last tick.
//!
//! | File | Job |
//! |---|---|
//! | `mod` | Reads the file, and resumes it at the end of `build` |
//! | `reload` | Does the same in a running app, after its prefab files have changed |
//! | `rerun` | Chooses where to start, runs the ticks, and records them anew |
//! | `startup` | Runs Startup a second time |
//! | `edits` | Applies what the host did between the ticks, and delivers the orders |
//! | `findings`, `report` | What came out differently, and its wording |

mod edits;
mod findings;
mod reload;
mod report;
mod rerun;
mod startup;

use std::fs;
use std::io::{self, ErrorKind};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use self::reload::ReloadError;
pub use self::report::Resumed;
use self::rerun::{NextTick, Settings};
pub(super) use self::startup::Startup;
use super::environment::Comparison;
use super::recorder::Recorder;
use crate::app::{App, AppBuilder, Tool};
use crate::replay::recording::{Recording, ReplayError};

/// It is added after the recorder, and so finds that ready after Startup.
#[derive(Default)]
struct Resumer {
    path: PathBuf,
    /// What the file held, until it has been run.
    old: Option<Recording>,
    resumed: Option<Resumed>,
    /// Why the game has started afresh although there was a file.
    error: Option<ReplayError>,
}

impl Resumer {
    fn start_afresh(&mut self, error: ReplayError, kept_as: &str) {
        let path = self.path.display();
        eprintln!(
            "cannot resume `{path}`, so the game starts afresh: {error}; the file is kept {kept_as}"
        );
        self.error = Some(error);
    }
}

const AS_EARLIER: &str = "as the newest of its earlier recordings";

impl Tool for Resumer {
    fn before_startup(&mut self, _: &mut App) {
        let path = &self.path;
        // If this fails, the recorder reports that it cannot create the file.
        _ = path.parent().map(fs::create_dir_all);
        match Recording::read_from(path) {
            Ok(recording) => self.old = Some(recording),
            Err(ReplayError::Io { kind: ErrorKind::NotFound, .. }) => {}
            // Any other file at that path is the player's, and the recorder refuses it.
            Err(error @ ReplayError::NotARecording) => {
                if path.extension().is_some_and(|it| it == "twr")
                    && let Ok(kept_as) = rename_refused(path)
                {
                    self.start_afresh(error, &format!("as `{}`", kept_as.display()));
                }
            }
            Err(error) => self.start_afresh(error, AS_EARLIER),
        }
    }

    fn after_startup(&mut self, app: &mut App) -> Result<(), String> {
        let (Some(old), path) = (self.old.take(), &self.path) else { return Ok(()) };
        let rerun = |app: &mut App| {
            app.with_resume_settings(|app, it| rerun::resume(app, &old, it, NextTick::AsRecorded))
        };
        // After a panic in guarded code the app runs no Shutdown, which might save this half of a game.
        match catch_unwind(AssertUnwindSafe(|| app.guarded(rerun))) {
            Ok(Ok(resumed)) => self.resumed = Some(resumed),
            Ok(Err(error)) => {
                rerun::start_afresh(app).map_err(|second| {
                    format!(
                        "cannot resume `{}`: {error}; nor start afresh: {second}",
                        path.display()
                    )
                })?;
                self.start_afresh(error, AS_EARLIER);
            }
            Err(panic) => {
                eprintln!(
                    "that was tick {} of `{}`, which is unchanged; mend the game and start it again, \
                     or delete the file to start afresh",
                    app.world().time().tick(),
                    path.display()
                );
                let changed = Comparison::with_latest(app.world(), &old).map(Comparison::suspects);
                if let Some(changed) = changed.ok().filter(|it| !it.is_empty()) {
                    eprintln!(
                        "changed or missing since the recording: {}; what `main` loads after `build` \
                         comes too late, so load it in Startup",
                        changed.join(", ")
                    );
                }
                resume_unwind(panic)
            }
        }
        Ok(())
    }

    /// A save of the last tick lets the next start say which values have come out differently.
    fn before_shutdown(&mut self, app: &mut App) {
        app.with_tool(|recorder: &mut Recorder, app| recorder.save_last_tick(app));
    }
}

fn rename_refused(path: &Path) -> io::Result<PathBuf> {
    let mut names =
        (1..u32::MAX).map(|number| path.with_added_extension(format!("refused-{number}")));
    let free = names.find(|name| !name.exists()).ok_or(ErrorKind::AlreadyExists)?;
    fs::rename(path, &free).map(|()| free)
}

/// Prints a line each second, from the second second on.
fn print_progress() -> impl FnMut(u64, u64) + Send {
    let mut printed_at = None;
    move |tick, last| {
        if printed_at.get_or_insert_with(Instant::now).elapsed() >= Duration::from_secs(1) {
            eprintln!("resuming: tick {tick} of {last}");
            printed_at = None;
        }
        printed_at.take_if(|_| tick == last);
    }
}

impl AppBuilder {
    /// Goes on where the last run of the game stopped, under today's code and prefabs.
    ///
    /// The app [records to](Self::record_to) `path`. If a recording is there already, `build` runs
    /// Startup and then that recording's input, up to its last tick. A tick that panicked is the next
    /// to run, with the input that it had. The ticks that run again are
    /// [replays](crate::EcsTime::is_replay): they write no saves, and the frame phases get none of
    /// their events. [`App::resumed`] says what came out differently.
    ///
    /// If the recording cannot be played, the game starts afresh, prints why, and keeps the file. If
    /// today's code panics in one of its ticks, so does `build`, and the file stays as it is.
    pub fn resume(self, path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        let mut builder = self.record_to(&path);
        builder.tools.get_or_default::<Resumer>().path = path;
        builder
    }

    /// [Resumes](Self::resume), but runs only the last `span` of game time again, from the latest
    /// save before that. So the time that it takes does not grow with the session, and an edit has no
    /// effect on what happened earlier.
    pub fn resume_last(self, path: impl Into<PathBuf>, span: Duration) -> Self {
        let mut builder = self.resume(path);
        builder.tools.get_or_default::<Settings>().span = Some(span);
        builder
    }

    /// Calls `show` after each tick that [`resume`](Self::resume) or [`App::reload_prefabs`] runs
    /// again, with that tick and the last. The default prints a line to standard error each second.
    pub fn on_resume_progress(mut self, show: impl FnMut(u64, u64) + Send + 'static) -> Self {
        self.tools.get_or_default::<Settings>().progress = Box::new(show);
        self
    }
}

impl App {
    /// Where [`resume`](AppBuilder::resume) has put the game, and what came out differently. It is
    /// `None` if the game has started afresh, and only then should `main` set the game up.
    pub fn resumed(&self) -> Option<&Resumed> {
        self.tools.get::<Resumer>()?.resumed.as_ref()
    }

    /// Why the game has started afresh, although [`resume`](AppBuilder::resume) found a file.
    pub fn resume_error(&self) -> Option<&ReplayError> {
        self.tools.get::<Resumer>()?.error.as_ref()
    }

    /// Gives `work` the settings that the builder has made for resuming, or the defaults.
    fn with_resume_settings<T>(&mut self, work: impl FnOnce(&mut Self, &mut Settings) -> T) -> T {
        self.tools.get_or_default::<Settings>();
        self.with_tool(|settings, app| work(app, settings)).expect("they were just added")
    }
}

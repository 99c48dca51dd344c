//! Runs a recording's ticks again, and records them anew.
//!
//! The new recording stays in memory until the last tick has run. So whatever goes wrong before
//! that, and even if the process is killed, the file still holds all of the input.

use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Duration;

use super::edits::{Edited, Edits, Likeness};
use super::findings::{self, Findings};
use super::report::{Resumed, Start};
use crate::app::{App, Tool};
use crate::replay::environment::{Comparison, is_of_this_program};
use crate::replay::layout::Layout;
use crate::replay::player::load;
use crate::replay::recorder::Recorder;
use crate::replay::recording::{Recording, ReplayError, Save, SpanId};
use crate::save::SaveMode;

pub(super) struct Settings {
    /// How much of the end is run again; `None` for all.
    pub(super) span: Option<Duration>,
    pub(super) progress: Box<dyn FnMut(u64, u64) + Send>,
}

impl Tool for Settings {
    fn is_called(&self) -> bool {
        false
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self { span: None, progress: Box::new(super::print_progress()) }
    }
}

/// What becomes of a tick that the recording has begun and not ended. Either way it gets the host's
/// edits and orders.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NextTick {
    /// The app has just been built, and that tick has crashed. It gets its recorded input.
    AsRecorded,
    /// The app has been running, and that tick is yet to come. It gets what is fed.
    Live,
}

/// Runs `work` with the app's loads and saves set up for a recording, and without its recorder.
fn replaying<T>(app: &mut App, work: impl FnOnce(&mut App, &mut Recorder) -> T) -> T {
    let (ignored, renamed) = (app.catalog().ignored.clone(), app.catalog().renamed.clone());
    app.set_save_mode(SaveMode::Replay);
    let with_recorder = || app.with_tool(|recorder, app| work(app, recorder));
    let outcome = catch_unwind(AssertUnwindSafe(with_recorder));
    app.set_save_mode(SaveMode::Play);
    let catalog = app.world_and_catalog().1;
    (catalog.ignored, catalog.renamed) = (ignored, renamed);
    outcome.unwrap_or_else(|panic| resume_unwind(panic)).expect("the app records")
}

/// Leaves the app at the last tick of `old`, with a recorder that goes on from there.
pub(super) fn resume(
    app: &mut App,
    old: &Recording,
    settings: &mut Settings,
    next_tick: NextTick,
) -> Result<Resumed, ReplayError> {
    let mut resumed = replaying(app, |app, recorder| -> Result<_, ReplayError> {
        let recent = settings.span.map(|span| recent_save(app, old, span)).transpose()?.flatten();
        let layout = if is_of_this_program(old, app.catalog())? {
            None
        } else {
            Some(Layout::of(app, old, recent.as_ref().unwrap_or(&old.first_save()).packed)?)
        };
        let mut rerun = Rerun {
            old,
            span: old.start_before(old.first_tick())?.span,
            recorder: recorder.successor()?,
            edits: Edits::default(),
            findings: Findings::new(layout),
        };
        let start = rerun.begin(app, recorder, recent, next_tick)?;
        app.catch_up(|app| rerun.run(app, &mut settings.progress, next_tick))?;
        let changed_data = Comparison::with_latest(app.world(), old)?.suspects();
        rerun.recorder.take_over_from(recorder);
        Ok(Resumed {
            tick: app.world().time().tick(),
            is_before_crash: next_tick == NextTick::AsRecorded && old.unfinished_tick().is_some(),
            start,
            changed_data,
            change: rerun.findings.finish(),
            edits: rerun.edits.applied,
        })
    })?;
    resumed.change.find_suspects(app);
    Ok(resumed)
}

/// Takes an app back to the end of today's Startup, after [`resume`] has failed in `build`.
pub(super) fn start_afresh(app: &mut App) -> Result<(), ReplayError> {
    replaying(app, |app, recorder| {
        if !recorder.startup.run_again(app)? {
            let own = recorder.recording()?;
            load(app, &own, own.first_save().packed, own.first_save().tick)?;
        }
        let mut fresh = recorder.successor()?;
        fresh.start_here(app);
        fresh.take_over_from(recorder);
        Ok(())
    })
}

/// The latest save that is at least `span` before the end; `None` if that is the start.
fn recent_save<'a>(
    app: &App,
    old: &'a Recording,
    span: Duration,
) -> Result<Option<Save<'a>>, ReplayError> {
    let step = Duration::from(app.world().time().step()).as_nanos().max(1);
    let ticks = u64::try_from((span.as_nanos() + step / 2) / step).unwrap_or(u64::MAX);
    let tick = old.last_tick().saturating_sub(ticks).max(old.unbroken_since(old.last_tick()));
    Ok(Some(old.save_before(tick)?).filter(|save| save.tick > old.first_tick()))
}

struct Rerun<'a> {
    old: &'a Recording,
    /// The span of `old` that the app is in.
    span: SpanId,
    /// Writes the new recording.
    recorder: Recorder,
    edits: Edits,
    findings: Findings,
}

impl Rerun<'_> {
    /// Puts the app where the first tick starts from.
    fn begin(
        &mut self,
        app: &mut App,
        earlier: &mut Recorder,
        recent: Option<Save<'_>>,
        next_tick: NextTick,
    ) -> Result<Start, ReplayError> {
        let mut unreadable = None;
        if let Some(save) = recent {
            match load(app, self.old, save.packed, save.tick) {
                Ok(()) => {
                    // A keyframe does not hold the previous copies, from which a frame draws.
                    app.world.copy_prev_now();
                    self.span = save.span;
                    self.recorder.continue_from(self.old, app);
                    return Ok(Start::Recent(save.tick));
                }
                // The input alone may still do.
                Err(error) => unreadable = Some(error.to_string()),
            }
        }
        let is_after_startup =
            next_tick == NextTick::AsRecorded || earlier.startup.run_again(app)?;
        let recorded = self.old.start_before(self.old.first_tick())?;
        let start = if !is_after_startup {
            load(app, self.old, self.old.first_save().packed, self.old.first_save().tick)?;
            Start::Unrepeatable
        } else if recorded.tick != app.world().time().tick() || self.has_host_set_up(app)? {
            Start::Host
        } else {
            Start::Startup { unreadable }
        };
        self.recorder.start_here(app);
        if !matches!(start, Start::Startup { .. }) {
            load(app, self.old, recorded.packed, recorded.tick)?;
            self.recorder.follow_replacement(app.world());
        }
        Ok(start)
    }

    /// The recorder saves the game after Startup, and again if the host has touched it since.
    fn has_host_set_up(&self, app: &App) -> Result<bool, ReplayError> {
        let (first, start) = (self.old.first_save(), self.old.start_before(self.old.first_tick())?);
        if first.span == start.span {
            return Ok(false);
        }
        Ok(first.tick != start.tick
            || !findings::hold_the_same(app, self.old, [first.packed, start.packed])?)
    }

    fn run(
        &mut self,
        app: &mut App,
        progress: &mut dyn FnMut(u64, u64),
        next_tick: NextTick,
    ) -> Result<(), ReplayError> {
        let (old, first) = (self.old, app.world().time().tick());
        self.findings.compare(app, old, old.checksum(first))?;
        for tick in old.run_ticks(first + 1, old.end()) {
            let start = old.start_before(tick - 1)?;
            if mem::replace(&mut self.span, start.span) != start.span {
                load(app, old, start.packed, start.tick)?;
                self.recorder.follow_replacement(app.world());
                self.edits.note(Edited::Game, tick);
            }
            let is_unfinished = tick > old.last_tick();
            if is_unfinished {
                self.recorder.save_last_tick(app);
            }
            let (layout, is_exact) = (self.findings.layout(), self.findings.all_agree());
            let input = self.edits.apply(app, old, tick, Likeness { layout, is_exact })?;
            if is_unfinished {
                if next_tick == NextTick::AsRecorded {
                    input.give_to(&mut app.world);
                    self.recorder.record_next_tick(app);
                }
                return Ok(());
            }
            input.give_to(&mut app.world);
            self.recorder.begin_tick(app.world(), app.catalog());
            app.catch_up_tick(&input);
            self.recorder.end_tick(app.world(), app.catalog());
            // This drops the tick's requests.
            app.serve_saves();
            // If the host then loaded a save of this tick, `checksum` would give that one's.
            self.findings.compare(app, old, old.run_of(tick)?.1)?;
            progress(tick, old.last_tick());
        }
        self.recorder.save_last_tick(app);
        Ok(())
    }
}

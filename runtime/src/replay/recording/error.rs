//! Why a recording could not be made, read or replayed.

use std::collections::TryReserveError;
use std::io;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use crate::base::message::debug_as_display;
use crate::ecs::SnapshotError;
use crate::ecs::codec::Fault;
use crate::save::SaveError;

/// Why a recording could not be made, read or replayed.
///
/// `Debug` gives the message too, since `main` prints that.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// The app was built without [`record`](crate::AppBuilder::record).
    #[error("this app records nothing; build it with `App::builder().record()`")]
    NotRecording,
    /// The simulation cannot be saved, or this build cannot load a save in the recording.
    #[error("a recording is built on saves, and {0}")]
    Save(SaveError),
    /// The simulation has no checksum, or no snapshot.
    #[error(transparent)]
    Snapshot(#[from] SnapshotError),
    /// The file could not be read or written.
    #[error("cannot use `{shown}`: {cause}", shown = .path.display())]
    #[non_exhaustive]
    Io {
        /// The path as it was given.
        path: PathBuf,
        /// `NotFound` if there is no such file.
        kind: io::ErrorKind,
        /// In the operating system's words.
        cause: String,
    },
    /// The bytes are some other kind of file.
    #[error("this is not a recording: it does not begin as one does")]
    NotARecording,
    /// The file has the given format, which is of a later tickwork.
    #[error("the recording has format {0}, which this build cannot read; update the game")]
    NewerFormat(u32),
    /// The file ends before its first save does, so there is nothing to replay.
    #[error("the recording is cut short before the end of its first save, so it holds no tick")]
    Empty,
    /// The file is damaged in the given way.
    #[error("the recording is damaged: {0}")]
    Corrupt(String),
    /// A recording or a trace is beyond the given limit, or there is not enough memory for it.
    #[error("{0}")]
    TooLarge(String),
    /// The recording does not hold this tick.
    #[error("the recording does not hold tick {tick}: {}", why_missing(*.tick, .recorded))]
    #[non_exhaustive]
    NoSuchTick {
        /// The tick that was asked for.
        tick: u64,
        /// The first and the last that it holds. A load may have skipped some between them.
        recorded: RangeInclusive<u64>,
    },
    /// A replayed tick ended with another checksum than the recorded one.
    #[error(
        "the replay first differs from the recording at tick {tick}; {}; to look at the other game \
         regardless, call `allow_divergence`", likely_cause(*.tick, .unknown, .changed)
    )]
    #[non_exhaustive]
    Diverged {
        /// The first such tick.
        tick: u64,
        /// The state that the recording holds and this build does not have.
        unknown: Vec<String>,
        /// What is not as it was in the recorded game, such as "the constant `Prices`".
        changed: Vec<String>,
    },
    /// Every tick agrees, but the listed constants and prefabs are not those of the recorded game.
    #[error(
        "each tick agrees with the recording, but the recorded game differs in {names}; build \
         the replay's app as the recorded one was built", names = .0.join(", and in ")
    )]
    OtherData(Vec<String>),
}

impl ReplayError {
    /// The first tick whose checksum differs, if that is what went wrong.
    pub fn tick(&self) -> Option<u64> {
        if let Self::Diverged { tick, .. } = *self { Some(tick) } else { None }
    }

    pub(crate) fn io(path: &Path, error: &io::Error) -> Self {
        Self::Io { path: path.to_owned(), kind: error.kind(), cause: error.to_string() }
    }
}

impl From<SaveError> for ReplayError {
    fn from(error: SaveError) -> Self {
        Self::Save(error)
    }
}

pub(super) fn out_of_memory(_: TryReserveError) -> ReplayError {
    ReplayError::TooLarge("there is not enough memory for the recording".to_owned())
}

pub(super) fn corrupt(fault: Fault) -> ReplayError {
    ReplayError::Corrupt(fault.into_parts().1)
}

fn why_missing(tick: u64, recorded: &RangeInclusive<u64>) -> String {
    if recorded.contains(&tick) {
        return "the game jumped over it".to_owned();
    }
    format!("it runs from tick {} to tick {}", recorded.start(), recorded.end())
}

fn likely_cause(tick: u64, unknown: &[String], changed: &[String]) -> String {
    match (changed, unknown) {
        ([_, ..], _) => format!("the recorded game differs in {}", changed.join(", and in ")),
        (_, [_, ..]) => format!("this build does not have `{}`", unknown.join("`, `")),
        _ => format!(
            "either the game has changed, or that tick depends on something outside the simulation, \
             such as a static or a file; to find the system, compare `trace({tick}..={tick})` with \
             that of a replay which does agree"
        ),
    }
}

debug_as_display!(ReplayError);

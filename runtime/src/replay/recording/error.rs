//! Why a recording could not be made, read or replayed.

use std::collections::TryReserveError;
use std::error::Error;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::base::message::debug_as_display;
use crate::ecs::codec::Fault;
use crate::ecs::world::SnapshotError;
use crate::save::SaveError;

/// Why a recording could not be made, read or replayed.
///
/// `Debug` gives the message too, since `main` prints that.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReplayError {
    /// The app was built without [`record`](crate::AppBuilder::record).
    NotRecording,
    /// The simulation cannot be saved, or this build cannot load a save in the recording.
    Save(SaveError),
    /// The simulation has no checksum, or no snapshot.
    Snapshot(SnapshotError),
    /// The file could not be read or written.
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
    NotARecording,
    /// The file has the given format, which is of a later tickwork.
    NewerFormat(u32),
    /// The file ends before its first save does, so there is nothing to replay.
    Empty,
    /// The file is damaged in the given way.
    Corrupt(String),
    /// A recording or a trace is beyond the given limit, or there is not enough memory for it.
    TooLarge(String),
    /// The recording does not hold this tick.
    #[non_exhaustive]
    NoSuchTick {
        /// The tick that was asked for.
        tick: u64,
        /// The first and the last that it holds. A load may have skipped some between them.
        recorded: RangeInclusive<u64>,
    },
    /// A replayed tick ended with another checksum than the recorded one.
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

impl From<SnapshotError> for ReplayError {
    fn from(error: SnapshotError) -> Self {
        Self::Snapshot(error)
    }
}

impl From<TryReserveError> for ReplayError {
    fn from(_: TryReserveError) -> Self {
        Self::TooLarge("there is not enough memory for the recording".to_owned())
    }
}

pub(super) fn corrupt(fault: Fault) -> ReplayError {
    ReplayError::Corrupt(fault.into_parts().1)
}

impl fmt::Display for ReplayError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotRecording => {
                f.write_str("this app records nothing; build it with `App::builder().record()`")
            }
            Self::Save(error) => write!(f, "a recording is built on saves, and {error}"),
            Self::Snapshot(error) => error.fmt(f),
            Self::Io { path, cause, .. } => write!(f, "cannot use `{}`: {cause}", path.display()),
            Self::NotARecording => {
                f.write_str("this is not a recording: it does not begin as one does")
            }
            Self::NewerFormat(format) => write!(
                f,
                "the recording has format {format}, which this build cannot read; update the game"
            ),
            Self::Empty => f.write_str(
                "the recording is cut short before the end of its first save, so it holds no tick",
            ),
            Self::Corrupt(cause) => write!(f, "the recording is damaged: {cause}"),
            Self::TooLarge(cause) => f.write_str(cause),
            Self::NoSuchTick { tick, recorded } if recorded.contains(tick) => {
                write!(f, "the recording does not hold tick {tick}: the game jumped over it")
            }
            Self::NoSuchTick { tick, recorded } => write!(
                f,
                "the recording does not hold tick {tick}: it runs from tick {} to tick {}",
                recorded.start(),
                recorded.end()
            ),
            Self::OtherData(changed) => write!(
                f,
                "each tick agrees with the recording, but the recorded game differs in {}; build \
                 the replay's app as the recorded one was built",
                changed.join(", and in ")
            ),
            Self::Diverged { tick, unknown, changed } => {
                write!(f, "the replay first differs from the recording at tick {tick}; ")?;
                if !changed.is_empty() {
                    write!(f, "the recorded game differs in {}", changed.join(", and in "))?;
                } else if unknown.is_empty() {
                    write!(
                        f,
                        "either the game has changed, or that tick depends on something outside \
                         the simulation, such as a static or a file; to find the system, compare \
                         `trace({tick}..={tick})` with that of a replay which does agree"
                    )?;
                } else {
                    write!(f, "this build does not have `{}`", unknown.join("`, `"))?;
                }
                f.write_str("; to look at the other game regardless, call `allow_divergence`")
            }
        }
    }
}

debug_as_display!(ReplayError);

impl Error for ReplayError {}

//! Why a save or a load was refused.

use std::io;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::FORMAT;
use crate::base::message::debug_as_display;
use crate::ecs::codec::{Fault, FaultKind};

/// Why the simulation could not be saved or loaded. The world has not changed.
///
/// `Debug` gives the message too, since `main` prints that.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SaveError {
    /// The named state is neither `Serialize` and `Deserialize`, nor `transient`.
    #[error(
        "`{names}` cannot be saved or loaded; derive `Serialize` and `Deserialize` for each type \
         (a generic one must also declare those bounds) or, if the simulation does not \
         depend on it, mark it `transient`", names = .0.join("`, `")
    )]
    NotSerializable(Vec<String>),
    /// Two types, or two systems with state, would go by one name in a save.
    #[error(
        "`{first}` and `{second}` are both `{name}` in a save; give the newer one another name, with \
         `name = …` in its attribute", first = .paths[0], second = .paths[1]
    )]
    #[non_exhaustive]
    SameName {
        /// That name.
        name: String,
        /// The full path of each.
        paths: [String; 2],
    },
    /// The file could not be read or written.
    #[error("cannot use `{shown}`: {cause}", shown = .path.display())]
    #[non_exhaustive]
    Io {
        /// The path as it was given.
        path: PathBuf,
        /// `NotFound` if there is no such save.
        kind: io::ErrorKind,
        /// In the operating system's words.
        cause: String,
    },
    /// A system asked for a load while netcode was running the app.
    #[error(
        "a load during a networked match would change this machine's game alone; drop the \
         session first or, in netcode of your own, call `App::load_from` on every machine"
    )]
    InSession,
    /// The bytes are some other kind of file.
    #[error("this is not a save: it does not begin as one does")]
    NotASave,
    /// The file ends too soon.
    #[error("the save is cut short: it has {found} bytes, and needs {needed}")]
    #[non_exhaustive]
    Truncated {
        /// The bytes that it has.
        found: u64,
        /// The bytes that it needs at least.
        needed: u64,
    },
    /// The file is damaged, or describes a world that cannot be, in the given way.
    #[error("the save is corrupt: {0}")]
    Corrupt(String),
    /// The file has the given format, which is of a later tickwork.
    #[error(
        "the save has format {0}, and this build reads only up to {FORMAT}; update \
         the game"
    )]
    NewerFormat(u32),
    /// The save is beyond the given limit.
    #[error("the save is too large: {0}")]
    TooLarge(String),
    /// The save holds the named state, which this app does not have.
    #[error(
        "the save holds `{0}`, which this app does not have; on the builder, call \
         `discard_saved` if the game has dropped it, `rename_saved` if it has another \
         name now, or `loadable` if it is a generic component"
    )]
    Unknown(String),
    /// The save holds a `Local` that its system no longer has.
    #[error(
        "the save holds the `Local` `{name}` of `{system}`, which takes none of that name; \
         on the builder, call `rename_saved(\"{system}.{name}\", \"{system}.new_name\")` \
         if it has another name now, or `discard_saved(\"{system}.{name}\")` if the game \
         has dropped it"
    )]
    #[non_exhaustive]
    UnknownLocal {
        /// The system's name.
        system: String,
        /// The name that the parameter had.
        name: String,
    },
    /// The save holds a field that its type no longer reads.
    #[error(
        "the saved `{owner}` has a field `{name}`, whose value would be lost; give the field \
         `#[serde(alias = \"{name}\")]` if it has another name now, or call \
         `discard_saved(\"{owner}.{name}\")` on the builder if the game has dropped it"
    )]
    #[non_exhaustive]
    UnknownField {
        /// The name of the component, singleton or event that holds it or, in a `Local`, of the system.
        owner: String,
        /// The name that the field had.
        name: String,
    },
    /// The save holds a version of a type that this build cannot read.
    #[error(
        "the save holds version {saved} of `{name}`, and {}", other_version(*.saved, .readable)
    )]
    #[non_exhaustive]
    Version {
        /// The state's name.
        name: String,
        /// The version in the save.
        saved: u32,
        /// The versions that this build reads.
        readable: RangeInclusive<u32>,
    },
    /// The `Serialize` of some state failed, or its `Deserialize` refuses what that wrote.
    #[error("`{name}` could not be saved: {cause}")]
    #[non_exhaustive]
    Unwritable {
        /// The state's name.
        name: String,
        /// In serde's words.
        cause: String,
    },
    /// A saved value does not fit its type as that is now.
    #[error(
        "the saved `{name}` does not fit its type: {cause}; if the type has changed, give \
         new fields `#[serde(default)]`, or give it `version = …, from = OlderType`"
    )]
    #[non_exhaustive]
    Unreadable {
        /// The state's name.
        name: String,
        /// In serde's words.
        cause: String,
    },
}

impl SaveError {
    pub(super) fn io(path: &Path, error: &io::Error) -> Self {
        Self::Io { path: path.to_owned(), kind: error.kind(), cause: error.to_string() }
    }

    /// A fault outside any value.
    pub(super) fn framing(fault: Fault) -> Self {
        match fault.into_parts() {
            (FaultKind::Limit, cause) => Self::TooLarge(cause),
            (FaultKind::Bytes | FaultKind::Type | FaultKind::LostField, cause) => {
                Self::Corrupt(cause)
            }
        }
    }

    pub(super) fn reading(name: &str, fault: Fault) -> Self {
        match fault.into_parts() {
            (FaultKind::Limit, cause) => Self::TooLarge(format!("at `{name}`, {cause}")),
            (FaultKind::Bytes, cause) => Self::Corrupt(format!("at `{name}`, {cause}")),
            (FaultKind::Type, cause) => Self::Unreadable { name: name.to_owned(), cause },
            (FaultKind::LostField, field) => {
                Self::UnknownField { owner: owner_of_fields(name).to_owned(), name: field }
            }
        }
    }

    /// The error of a save that could not be loaded as soon as it was written.
    pub(super) fn reading_back(self) -> Self {
        let (name, cause) = match self {
            Self::Unreadable { name, cause } => (name, cause),
            Self::UnknownField { owner, name } => (owner, format!("its field `{name}` is lost")),
            other => return other,
        };
        let cause = format!(
            "it would not load again: {cause}; its `Deserialize` must accept what its `Serialize` \
             writes, it may hold no `&'static str`, and serde reads no 128-bit integer inside \
             `flatten`, `tag` or `untagged`"
        );
        Self::Unwritable { name, cause }
    }

    pub(super) fn writing(name: &str, fault: Fault) -> Self {
        match Self::reading(name, fault) {
            Self::Unreadable { name, cause } => Self::Unwritable { name, cause },
            other => other,
        }
    }
}

/// How a game names saved state in `discard_saved("Owner.field")`: by its own type inside one of the
/// runtime's, and a `Local` by its system.
fn owner_of_fields(state: &str) -> &str {
    const WRAPPERS: [&str; 7] =
        ["Changed<", "EndsWith<", "EventReader<", "Prev<", "RemovedValue<", "Render<", "State<"];
    let (kind, system) = state.split_once(" of ").unwrap_or((state, ""));
    let mut owner = if !system.is_empty() && !kind.contains('<') { system } else { kind };
    while let Some(inner) = WRAPPERS.iter().find_map(|wrapper| owner.strip_prefix(wrapper)) {
        owner = inner;
    }
    owner.split(['<', '>', '(']).next().unwrap_or(owner)
}

/// Why a version cannot be read, and what to do.
fn other_version(saved: u32, readable: &RangeInclusive<u32>) -> String {
    let (oldest, newest) = (readable.start(), readable.end());
    if saved > *newest {
        format!("this build has only version {newest}; update the game")
    } else {
        format!(
            "this build reads none before {oldest}; list the older types with `from = […]` in its attribute"
        )
    }
}

debug_as_display!(SaveError);

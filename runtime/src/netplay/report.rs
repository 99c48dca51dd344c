//! What a session tells the game.

use std::error::Error;
use std::fmt;

use serde::{Deserialize, Serialize};
use tickwork_macros::Event;

use crate::base::message::debug_as_display;
use crate::ecs::SnapshotError;

/// A player has joined or left a running match. Read it with `&mut EventReader<PlayerEvent>`.
///
/// A reader in the ticks gets it on the same tick on every machine: the first in which that player
/// does, or does not, play. The players who start the match do not count as joining it.
///
/// ```
/// use tickwork::netplay::PlayerEvent;
/// use tickwork::prelude::*;
///
/// #[derive(Component, Clone)]
/// struct Hero(u8);
///
/// #[system(group = FixedStep)]
/// fn welcome(players: &mut EventReader<PlayerEvent>, commands: &mut Commands) {
///     for event in players.read() {
///         if let PlayerEvent::Joined(player) = event {
///             commands.spawn(Hero(player));
///         }
///     }
/// }
/// ```
#[derive(Event, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[event(input)]
#[non_exhaustive]
pub enum PlayerEvent {
    /// This player has joined, or has come back.
    Joined(u8),
    /// This player has left. Their actions are released, and stay idle until they come back.
    Left(u8),
}

/// Something that happened in a frame of a [`Session`](super::Session), which goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SessionEvent {
    /// A player's machine has answered one more step of the handshake.
    #[non_exhaustive]
    Synchronizing {
        /// Who answered.
        player: u8,
        /// The steps so far.
        done: u32,
        /// The steps in all.
        total: u32,
    },
    /// A player's machine has finished the handshake.
    #[non_exhaustive]
    Synchronized {
        /// Who has.
        player: u8,
    },
    /// Every machine has the same game, and ticks begin.
    Started,
    /// A guess at remote input was wrong, and ticks ran again.
    #[non_exhaustive]
    RolledBack {
        /// How many did.
        ticks: u32,
    },
    /// Nothing has come from a player for half a second. The
    /// [timeout](super::SessionBuilder::timeout) starts now.
    #[non_exhaustive]
    Interrupted {
        /// Who is silent.
        player: u8,
    },
    /// An interrupted player is back.
    #[non_exhaustive]
    Resumed {
        /// Who is.
        player: u8,
    },
    /// The same inputs gave another state on a player's machine. It comes for each check that
    /// fails. Between players who have a [`Transport`](super::Transport), `DesyncExplained` follows.
    #[non_exhaustive]
    Desync {
        /// Whose state differs from ours.
        player: u8,
        /// The tick after which it did.
        tick: u64,
    },
    /// A tick in which a player [joined](PlayerEvent::Joined) has been confirmed.
    #[non_exhaustive]
    Joined {
        /// Who did.
        player: u8,
        /// Their first tick.
        tick: u64,
    },
    /// A tick in which a player [left](PlayerEvent::Left) has been confirmed.
    #[non_exhaustive]
    Left {
        /// Who did.
        player: u8,
        /// The first tick without them.
        tick: u64,
    },
    /// A spectator or a joiner has [loaded](crate::App::load) a save of the match. That happens again
    /// if the machine that it follows leaves.
    #[non_exhaustive]
    Loaded {
        /// The save's tick.
        tick: u64,
    },
    /// [`Session::desync_report`](super::Session::desync_report) is ready. It comes at most once.
    DesyncExplained,
}

/// Why a [`Session`](super::Session) could not start, or has ended.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum SessionError {
    /// The builder's settings are wrong, as the text explains.
    Settings(String),
    /// The simulation cannot be copied or checksummed.
    Snapshot(SnapshotError),
    /// A player has another game. No tick has run.
    #[non_exhaustive]
    Refused {
        /// Who has.
        player: u8,
        /// How it differs.
        mismatch: Mismatch,
    },
    /// A player stayed silent, or took none of our input, beyond the timeout, or has left, and the
    /// match cannot go on without them. The app is back at the confirmed tick.
    #[non_exhaustive]
    Disconnected {
        /// Who did.
        player: u8,
    },
    /// Something other than the session moved the app's tick, or a panic cut a rollback short.
    #[non_exhaustive]
    OutOfStep {
        /// The tick at which the session left the app, or meant to.
        expected: u64,
        /// The app's tick.
        found: u64,
    },
    /// An `#[event(input)]` was sent to the world or by a frame phase, so only this machine's ticks
    /// would have read it. No tick has run since.
    #[non_exhaustive]
    LocalOrder {
        /// The event's type.
        name: String,
    },
    /// The other machines have given up on this one, and play on without it. The app is back at the
    /// confirmed tick.
    Removed,
    /// This machine cannot join or watch the match.
    #[non_exhaustive]
    CannotJoin {
        /// Why not, and what to do about it.
        reason: String,
    },
}

/// How two machines' games differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mismatch {
    /// In the release of tickwork, or the text given to [`SessionBuilder::version`](super::SessionBuilder::version).
    Version,
    /// In the [fingerprint](crate::Schedule::fingerprint) of the tick phases.
    Schedule,
    /// In the names or the order of the actions.
    Actions,
    /// In the results of glam's maths.
    Maths,
    /// In the value of a `constant` singleton.
    Constants,
    /// In the loaded prefabs.
    Prefabs,
    /// In who has which number.
    Players,
    /// In the [checksum](crate::App::checksum) at the start, which covers the tick and the step.
    State,
    /// In the types given to [`SessionBuilder::orders`](super::SessionBuilder::orders).
    Orders,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Version => "another version of the game; run the same build",
            Self::Schedule => "other systems in a tick, or another order; run the same build",
            Self::Actions => "other actions; run the same build",
            Self::Maths => {
                "other results from glam, although the feature `portable-math` is on; build both \
                 with the same versions of glam and libm, and without glam's feature `fast-math`"
            }
            Self::Constants => {
                "another value in a `constant` singleton; give each machine the same"
            }
            Self::Prefabs => {
                "other prefabs; load the same files on each machine, before the session is made"
            }
            Self::Orders => "other orders; declare the same types with `orders` on each machine",
            Self::Players => "another number on their machine; number the players alike on each",
            Self::State => {
                "another state to start from; use the same level, seed, tick and step, and \
                 compare `App::checksums` to see what differs"
            }
        })
    }
}

impl fmt::Display for SessionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Settings(text) => f.write_str(text),
            Self::Snapshot(error) => error.fmt(f),
            Self::Refused { player, mismatch } => write!(f, "player {player} has {mismatch}"),
            Self::Disconnected { player } => write!(f, "player {player} has stopped answering"),
            Self::OutOfStep { expected, found } => write!(
                f,
                "the app is at tick {found}, and its session at tick {expected}; while a session \
                 lasts, nothing else may step, restore or load the app"
            ),
            Self::Removed => f.write_str(
                "the other players have given up on this machine and play on; come back with `join`",
            ),
            Self::CannotJoin { reason } => write!(f, "cannot join the match: {reason}"),
            Self::LocalOrder { name } => write!(
                f,
                "`{name}` was sent to the world during a session, so the other machines would \
                 never get it; declare it with `orders::<{name}>()`, make the session with \
                 `connect`, and send it with `session.send(player, order)`"
            ),
        }
    }
}

debug_as_display!(SessionError);

impl Error for SessionError {}

impl From<SnapshotError> for SessionError {
    fn from(error: SnapshotError) -> Self {
        Self::Snapshot(error)
    }
}

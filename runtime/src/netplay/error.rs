//! Why a session could not start, or has ended.

use std::error::Error;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::DesyncReport;
use super::protocol::Denial;
use crate::base::message::debug_as_display;
use crate::ecs::SnapshotError;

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
    /// A player stayed silent beyond the timeout, or has left, and the match cannot go on without
    /// them. The app is back at the confirmed tick.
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
    /// The match has not started within the [time](super::SessionBuilder::start_timeout) allowed.
    #[non_exhaustive]
    NoAnswer {
        /// A player whose machine has not answered; `None` for a dedicated host.
        player: Option<u8>,
    },
    /// The dedicated host stayed silent beyond the timeout, or has ended. The app is back at the
    /// confirmed tick.
    HostLost,
    /// The transport has [failed](super::Transport::failure) for good.
    #[non_exhaustive]
    Transport {
        /// Why, and what to do about it.
        cause: String,
    },
    /// This machine's simulation differs from the referee's or from that of most machines, or there is
    /// neither. The app is back at the confirmed tick.
    #[non_exhaustive]
    Desync {
        /// A player at a machine that it differs from.
        player: u8,
        /// The first tick after which it was seen to.
        tick: u64,
        /// Where they first differ. `None` if the other machine could not tell, as after a long pause.
        report: Option<Box<DesyncReport>>,
    },
    /// A frame phase has changed the simulation, which no other machine would have done alike.
    #[non_exhaustive]
    FrameWrite {
        /// The system that did, by itself or through its commands.
        system: String,
    },
}

impl SessionError {
    pub(super) fn cannot_join(reason: impl Into<String>) -> Self {
        Self::CannotJoin { reason: reason.into() }
    }
}

impl From<Denial> for SessionError {
    fn from(denial: Denial) -> Self {
        Self::cannot_join(match denial {
            Denial::NotOpen { player } => format!(
                "player {player} may not join from this address; the machines of the match must list \
                 it with `remote_player`, or allow any address with `open_player({player})`"
            ),
            Denial::Taken { player } => format!("player {player} is still in the match"),
            Denial::Reserved { player } => format!(
                "it keeps no free seat for player {player}; to take a seat back, give the builder its \
                 `ticket`, and to offer one to latecomers, name it with `open_player`"
            ),
            Denial::NoSeat => "it has no free seat; to take a seat back, give the builder its `ticket`, \
                               and to make room, raise `players` or name more seats with `open_player`"
                .to_owned(),
            Denial::NoRoomToWatch => {
                "it has no room for a spectator; raise `max_spectators` on a player's machine".to_owned()
            }
            Denial::TooManyMachines => {
                "its host has no room for so many machines; raise the host's limit".to_owned()
            }
            Denial::OtherMatch => "its host has another `match_id`".to_owned(),
            Denial::Over => "it is over".to_owned(),
            Denial::NoSave { cause } => format!("it cannot be saved: {cause}"),
        })
    }
}

/// How two machines' games differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Mismatch {
    /// In the release of tickwork, or the text given to [`SessionBuilder::version`](super::SessionBuilder::version).
    Version,
    /// In the [fingerprint](crate::Schedule::fingerprint) of the tick phases.
    Schedule,
    /// In the names or the order of the actions.
    Actions,
    /// In the source code of the tick phases' systems, apart from its comments and its layout.
    Code,
    /// In the results of glam's maths.
    Maths,
    /// In the value of a `constant` singleton.
    Constants,
    /// In the loaded prefabs.
    Prefabs,
    /// In who has which number, or in how many start the match.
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
            Self::Code => "other code in a system of the ticks; run the same build",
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
            Self::Players => "another list of players; count and number them alike on each machine",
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
                 never get it; declare it with `orders::<{name}>()`, and send it with \
                 `session.send(player, order)`"
            ),
            Self::NoAnswer { player: Some(player) } => write!(
                f,
                "player {player} has not answered in time; check the addresses and the `match_id` on \
                 each machine, or raise `start_timeout`"
            ),
            Self::NoAnswer { player: None } => f.write_str(
                "the host has not answered in time; check its address, or raise `start_timeout`",
            ),
            Self::HostLost => f.write_str("the host has ended the match, or stopped answering"),
            Self::Transport { cause } => write!(f, "the network has failed: {cause}"),
            Self::Desync { report: Some(report), .. } => report.fmt(f),
            Self::Desync { player, tick, report: None } => write!(
                f,
                "desync with player {player} by tick {tick}; to find its cause, play with \
                 `App::builder().sync_test()`"
            ),
            Self::FrameWrite { system } => write!(
                f,
                "`{system}` has changed the simulation in a frame phase, so the other machines would \
                 differ; make the change in a tick, through an action or an order, or, if no tick \
                 reads it, keep it in a display entity or a `transient` type"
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

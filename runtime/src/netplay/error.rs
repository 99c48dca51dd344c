//! Why a session could not start, or has ended.

use serde::{Deserialize, Serialize};

use super::DesyncReport;
use crate::base::message::debug_as_display;
use crate::ecs::SnapshotError;

/// Why a [`Session`](super::Session) could not start, or has ended.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SessionError {
    /// The builder's settings are wrong, as the text explains.
    #[error("{0}")]
    Settings(String),
    /// The simulation cannot be copied or checksummed.
    #[error(transparent)]
    Snapshot(#[from] SnapshotError),
    /// A player has another game. No tick has run.
    #[error("player {player} has {mismatch}")]
    #[non_exhaustive]
    Refused {
        /// Who has.
        player: u8,
        /// How it differs.
        mismatch: Mismatch,
    },
    /// A player stayed silent beyond the timeout, or has left, and the match cannot go on without
    /// them. The app is back at the confirmed tick.
    #[error("player {player} has left or stopped answering")]
    #[non_exhaustive]
    Disconnected {
        /// Who did.
        player: u8,
    },
    /// Something other than the session moved the app's tick, or a panic cut a rollback short.
    #[error(
        "the app is at tick {found}, and its session at tick {expected}; while a session lasts, \
         nothing else may step, restore or load the app"
    )]
    #[non_exhaustive]
    OutOfStep {
        /// The tick at which the session left the app, or meant to.
        expected: u64,
        /// The app's tick.
        found: u64,
    },
    /// An `#[event(input)]` was sent to the world or by a frame phase, so only this machine's ticks
    /// would have read it. No tick has run since.
    #[error(
        "`{name}` was sent to the world during a session, so the other machines would never get it; \
         declare it with `orders::<{name}>()`, and send it with `session.send(player, order)`"
    )]
    #[non_exhaustive]
    LocalOrder {
        /// The event's type.
        name: String,
    },
    /// The other machines have given up on this one, and play on without it. The app is back at the
    /// confirmed tick.
    #[error("the other players have given up on this machine and play on; come back with `join`")]
    Removed,
    /// This machine cannot join or watch the match.
    #[error("cannot join the match: {reason}")]
    #[non_exhaustive]
    CannotJoin {
        /// Why not, and what to do about it.
        reason: String,
    },
    /// The match has not started within the [time](super::SessionBuilder::start_timeout) allowed.
    #[error("{} has not answered in time; check that each machine has the right addresses and \
         `match_id`, or the right room, or raise `start_timeout`", .player.map_or("the host".to_owned(), |player| format!("player {player}")))]
    #[non_exhaustive]
    NoAnswer {
        /// A player who has not come; `None` if it is the host that has not answered.
        player: Option<u8>,
    },
    /// The dedicated host stayed silent beyond the timeout, or has ended. The app is back at the
    /// confirmed tick.
    #[error("the host has ended the match, or stopped answering")]
    HostLost,
    /// The transport has [failed](super::Transport::failure) for good.
    #[error("{cause}")]
    #[non_exhaustive]
    Transport {
        /// Why, and what to do about it.
        cause: String,
    },
    /// This machine's simulation differs from the referee's or from that of most machines, or there is
    /// neither. The app is back at the confirmed tick.
    #[error("{}", desync(*.player, *.tick, .report.as_deref()))]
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
    #[error(
        "`{system}` has changed the simulation in a frame phase, so the other machines would differ; \
         make the change in a tick, through an action or an order, or, if no tick reads it, keep it in \
         a display entity or a `transient` type"
    )]
    #[non_exhaustive]
    FrameWrite {
        /// The system that did, by itself or through its commands.
        system: String,
    },
}

pub(super) type Outcome<T = ()> = Result<T, SessionError>;

impl SessionError {
    pub(super) fn cannot_join(reason: impl Into<String>) -> Self {
        Self::CannotJoin { reason: reason.into() }
    }
}

fn desync(player: u8, tick: u64, report: Option<&DesyncReport>) -> String {
    let advice = "to find its cause, play with `App::builder().sync_test()`";
    report.map_or(
        format!("desync with player {player} by tick {tick}; {advice}"),
        ToString::to_string,
    )
}

/// How two machines' games differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum Mismatch {
    /// In the release of tickwork, or the text given to [`SessionBuilder::version`](super::SessionBuilder::version).
    #[error("another version of the game; run the same build")]
    Version,
    /// In the [fingerprint](crate::Schedule::fingerprint) of the tick phases.
    #[error("other systems in a tick, or another order; run the same build")]
    Schedule,
    /// In the names or the order of the actions.
    #[error("other actions; run the same build")]
    Actions,
    /// In the source code of the tick phases' systems, apart from its comments and its layout.
    #[error("other code in a system of the ticks; run the same build")]
    Code,
    /// In the results of glam's maths.
    #[error(
        "other results from glam, although the feature `portable-math` is on; build both with the \
         same versions of glam and libm, and without glam's feature `fast-math`"
    )]
    Maths,
    /// In the value of a `constant` singleton.
    #[error("another value in a `constant` singleton; give each machine the same")]
    Constants,
    /// In the loaded prefabs.
    #[error("other prefabs; load the same files on each machine, before the session is made")]
    Prefabs,
    /// In who has which number, or in how many start the match.
    #[error("another list of players; count and number them alike on each machine")]
    Players,
    /// In the [checksum](crate::App::checksum) at the start, which covers the tick and the step.
    #[error(
        "another state to start from; use the same level, seed, tick and step, and compare \
         `App::checksums` to see what differs"
    )]
    State,
    /// In the types given to [`SessionBuilder::orders`](super::SessionBuilder::orders).
    #[error("other orders; declare the same types with `orders` on each machine")]
    Orders,
}

debug_as_display!(SessionError);

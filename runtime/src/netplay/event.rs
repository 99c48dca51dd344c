//! What a session tells the game about a frame.

/// Something that happened in a frame of a [`Session`](super::Session), which goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SessionEvent {
    /// Before the start: a remote player has come, and has the same game.
    #[non_exhaustive]
    Synchronized {
        /// Who has.
        player: u8,
    },
    /// Ticks begin. For a joiner, it now plays.
    Started,
    /// A prediction was wrong, and ticks ran again.
    #[non_exhaustive]
    RolledBack {
        /// How many did.
        ticks: u32,
    },
    /// Nothing has come from a player for half a second. The
    /// [timeout](super::SessionBuilder::timeout) starts now. If a dedicated host is what has gone
    /// silent, the event names the local players.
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
    /// The same input gave another state on a player's machine. One of the two sessions, or both, will
    /// soon end with [`SessionError::Desync`](super::SessionError::Desync).
    #[non_exhaustive]
    Desync {
        /// Whose state differs from ours.
        player: u8,
        /// The tick after which it did.
        tick: u64,
    },
    /// A tick in which a player [joined](super::PlayerEvent::Joined) has been confirmed.
    #[non_exhaustive]
    Joined {
        /// Who did.
        player: u8,
        /// Their first tick.
        tick: u64,
    },
    /// A tick in which a player [left](super::PlayerEvent::Left) has been confirmed.
    #[non_exhaustive]
    Left {
        /// Who did.
        player: u8,
        /// The first tick without them.
        tick: u64,
    },
    /// More of the match's save has arrived, for a progress bar.
    #[non_exhaustive]
    Loading {
        /// The bytes so far.
        received: usize,
        /// The bytes in all.
        total: usize,
    },
    /// This machine has [loaded](crate::App::load) a save of the match, as a joiner or a spectator does.
    #[non_exhaustive]
    Loaded {
        /// The save's tick.
        tick: u64,
    },
    /// [`Session::desync_report`](super::Session::desync_report) is ready.
    DesyncExplained,
    /// For a spectator or a referee: the players have said goodbye, and so the session
    /// [is over](super::Session::is_over). No more ticks run.
    MatchOver,
}

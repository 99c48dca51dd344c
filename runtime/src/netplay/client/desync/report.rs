//! What a session has found out about a desync.

use std::fmt;

use crate::base::message::debug_as_display;
use crate::diagnose::inspect::Origin;
use crate::ecs::Difference;

/// Where two machines' simulations first differ, from
/// [`Session::desync_report`](crate::netplay::Session::desync_report). It prints as one sentence:
///
/// ```text
/// desync with player 1 in tick 57, in `heal`: `Health.points` of entity 2v0 is 11 here and 12 there
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct DesyncReport {
    pub(super) player: u8,
    pub(super) tick: u64,
    pub(super) is_exact: bool,
    pub(super) culprit: Option<Origin>,
    pub(super) difference: Difference,
}

impl DesyncReport {
    /// A player at the other machine.
    pub fn player(&self) -> u8 {
        self.player
    }

    /// The tick in which the machines first differed, if the report [is exact](Self::is_exact).
    /// Otherwise it is the first tick after which they were seen to.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The first system that left the machines different when they ran the ticks again, by itself
    /// or through its commands. `None` if none did, as when the host has changed a value.
    pub fn system(&self) -> Option<&str> {
        self.culprit.as_ref().map(|it| it.system.as_str())
    }

    /// The type, the entity, the field and both values. "Ours" is this machine's.
    pub fn difference(&self) -> &Difference {
        &self.difference
    }

    /// Whether running the ticks again gave each machine what it had the first time. The values are
    /// then those right after the system.
    ///
    /// If not, the cause is something that has changed since, such as a static or a transient value,
    /// or a write from outside the ticks. The values are then those after [`tick`](Self::tick).
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }
}

impl fmt::Display for DesyncReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { player, tick, difference, .. } = self;
        let by_command = self.culprit.as_ref().is_some_and(|it| it.by_command);
        let how = if by_command { "by a command of" } else { "in" };
        write!(f, "desync with player {player} ")?;
        match self.system() {
            Some(system) if self.is_exact => {
                write!(f, "in tick {tick}, {how} `{system}`: {difference}")
            }
            Some(system) => write!(
                f,
                "by tick {tick}, probably {how} `{system}`, where the machines differ in a \
                 replay: {difference}"
            ),
            None => write!(
                f,
                "by tick {tick}: {difference}; a replay does not show the cause, so look for a write \
                 by the host or a frame phase, or for a static or a transient value that has changed"
            ),
        }
    }
}

debug_as_display!(DesyncReport);

//! The log: all that each tick gets from outside the simulation. The host writes it, and every machine
//! keeps a copy.
//!
//! ```text
//! start ............ closed ............
//!        final          |   open: may gain more entries
//! ```
//!
//! The host passes an entry on as soon as it has given it a tick, so that machines can predict with it.
//! A tick with no entry for a player continues that player's last input.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::game::input::RawInput;
use crate::netplay::PlayerEvent;
use crate::netplay::orders::Order;

/// Names a machine for as long as it is in a match. The ids are random, so nothing is ordered by them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct MachineId(pub(super) u64);

/// The machines that play and their players, from the one that has been in the match longest.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Roster(pub(in crate::netplay) Vec<(MachineId, Vec<u8>)>);

impl Roster {
    pub(crate) fn machines(&self) -> impl Iterator<Item = MachineId> {
        self.0.iter().map(|(machine, _)| *machine)
    }

    pub(crate) fn players(&self) -> Vec<u8> {
        let mut players: Vec<_> = self.0.iter().flat_map(|(_, players)| players).copied().collect();
        players.sort_unstable();
        players
    }

    /// Empty for a machine that does not play.
    pub(crate) fn players_at(&self, machine: MachineId) -> &[u8] {
        self.0.iter().find(|(id, _)| *id == machine).map_or(&[], |(_, players)| players)
    }

    pub(crate) fn has(&self, machine: MachineId) -> bool {
        !self.players_at(machine).is_empty()
    }

    pub(crate) fn machine_of(&self, player: u8) -> Option<MachineId> {
        self.0.iter().find(|(_, players)| players.contains(&player)).map(|(machine, _)| *machine)
    }
}

/// What a player does in a tick.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Act {
    /// `kind` numbers the types of action that the match carries.
    Input {
        kind: u8,
        input: RawInput,
    },
    Order(Order),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Entry {
    Act {
        player: u8,
        act: Act,
    },
    /// Who plays from this tick on, and how that differs from before.
    Seats(Box<(Roster, Vec<PlayerEvent>)>),
}

impl Entry {
    fn roster(&self) -> Option<&Roster> {
        if let Self::Seats(seats) = self { Some(&seats.0) } else { None }
    }

    /// About how many bytes of memory it takes.
    pub(crate) fn cost(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Act { act: Act::Input { input, .. }, .. } => {
                    input.values.iter().map(|values| size_of_val(&values[..])).sum()
                }
                Self::Act { act: Act::Order(order), .. } => order.cost(),
                Self::Seats(seats) => size_of_val(&seats.0.0[..]),
            }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Log {
    /// It holds the ticks after this one.
    start: u64,
    closed: u64,
    /// Who plays in each of those two ticks.
    first_roster: Roster,
    roster: Roster,
    /// Only the ticks that have any entry.
    ticks: BTreeMap<u64, Vec<Entry>>,
    cost: usize,
}

impl Log {
    /// A log that goes on from a tick in which `roster` plays.
    pub(crate) fn after(tick: u64, roster: Roster) -> Self {
        Self { start: tick, closed: tick, first_roster: roster.clone(), roster, ..Self::default() }
    }

    pub(crate) fn start(&self) -> u64 {
        self.start
    }

    pub(crate) fn closed(&self) -> u64 {
        self.closed
    }

    pub(crate) fn roster(&self) -> &Roster {
        &self.roster
    }

    /// About how many bytes of memory its entries take.
    pub(crate) fn cost(&self) -> usize {
        self.cost
    }

    pub(crate) fn at(&self, tick: u64) -> &[Entry] {
        self.ticks.get(&tick).map_or(&[], Vec::as_slice)
    }

    /// The entries of the ticks after `tick`, open ones too.
    pub(crate) fn since(&self, tick: u64) -> impl Iterator<Item = (u64, &Entry)> {
        let ticks = self.ticks.range(tick.saturating_add(1)..);
        ticks.flat_map(|(&tick, entries)| entries.iter().map(move |entry| (tick, entry)))
    }

    /// Adds an entry to a tick that is open.
    pub(crate) fn add(&mut self, tick: u64, entry: Entry) {
        self.cost += entry.cost();
        // Most ticks have one entry, for which a `Vec` would reserve four.
        self.ticks.entry(tick).or_insert_with(|| Vec::with_capacity(1)).push(entry);
    }

    /// The last change of the roster after the tick `after`, up to `through`.
    fn last_change(&self, after: u64, through: u64) -> Option<&Roster> {
        let entries = self.since(after).take_while(|(tick, _)| *tick <= through);
        entries.filter_map(|(_, entry)| entry.roster()).last()
    }

    pub(crate) fn roster_at(&self, tick: u64) -> Roster {
        self.last_change(self.start, tick).unwrap_or(&self.first_roster).clone()
    }

    pub(crate) fn close(&mut self, through: u64) {
        if let Some(roster) = self.last_change(self.closed, through) {
            self.roster = roster.clone();
        }
        self.closed = self.closed.max(through);
    }

    /// Forgets the ticks that a lost host had not closed.
    pub(crate) fn drop_open(&mut self) {
        let open = self.ticks.split_off(&(self.closed + 1));
        self.cost -= open.values().flatten().map(Entry::cost).sum::<usize>();
    }

    /// Forgets the closed ticks up to `tick`, and later ones while the log costs more than `limit`.
    pub(crate) fn trim(&mut self, tick: u64, limit: usize) {
        self.start = self.start.max(tick.min(self.closed));
        while let Some(first) = self.ticks.first_entry()
            && (*first.key() <= self.start || (self.cost > limit && *first.key() <= self.closed))
        {
            self.start = self.start.max(*first.key());
            for entry in first.remove() {
                self.cost -= entry.cost();
                if let Entry::Seats(seats) = entry {
                    self.first_roster = seats.0;
                }
            }
        }
    }
}

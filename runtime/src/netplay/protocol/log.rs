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
use crate::netplay::ticket::Owner;

/// Names a machine for as long as it is in a match. The ids are random, so nothing is ordered by them.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct MachineId(pub(crate) u64);

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Roster {
    /// The machines that play and their players, from the one that has been in the match longest.
    pub(crate) seats: Vec<(MachineId, Vec<u8>)>,
    /// Whose ticket takes each seat back. Every machine has this, since any may become the host.
    pub(crate) owners: BTreeMap<u8, Owner>,
}

impl Roster {
    pub(crate) fn machines(&self) -> impl Iterator<Item = MachineId> + Clone {
        self.seats.iter().map(|(machine, _)| *machine)
    }

    pub(crate) fn players(&self) -> Vec<u8> {
        let mut players: Vec<_> = self.seats.iter().flat_map(|seat| &seat.1).copied().collect();
        players.sort_unstable();
        players
    }

    /// Empty for a machine that does not play.
    pub(crate) fn players_at(&self, machine: MachineId) -> &[u8] {
        self.seats.iter().find(|(id, _)| *id == machine).map_or(&[], |(_, players)| players)
    }

    /// A player to name a machine by.
    pub(crate) fn first_at(&self, machine: MachineId) -> Option<u8> {
        self.players_at(machine).first().copied()
    }

    pub(crate) fn has(&self, machine: MachineId) -> bool {
        self.first_at(machine).is_some()
    }
}

/// A change of who plays.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Change {
    pub(crate) roster: Roster,
    /// The players of the machines that go, and of the one that comes.
    pub(crate) leaving: Vec<u8>,
    pub(crate) joining: Vec<u8>,
}

impl Change {
    /// A player who only moves to another session has never been absent, so the game hears nothing of it.
    pub(crate) fn events(&self) -> Vec<PlayerEvent> {
        let left = self.leaving.iter().filter(|player| !self.joining.contains(player));
        let joined = self.joining.iter().filter(|player| !self.leaving.contains(player));
        left.map(|&it| PlayerEvent::Left(it))
            .chain(joined.map(|&it| PlayerEvent::Joined(it)))
            .collect()
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Entry {
    /// `kind` numbers the types of action that the match carries.
    Input {
        player: u8,
        kind: u8,
        input: RawInput,
    },
    Order {
        player: u8,
        order: Order,
    },
    Change(Box<Change>),
}

impl Entry {
    /// The player who has sent it.
    pub(crate) fn player(&self) -> Option<u8> {
        match *self {
            Self::Input { player, .. } | Self::Order { player, .. } => Some(player),
            Self::Change(_) => None,
        }
    }

    /// About how many bytes of memory it takes.
    pub(crate) fn cost(&self) -> usize {
        let held = match self {
            Self::Input { input, .. } => input.values.iter().map(|it| size_of_val(&it[..])).sum(),
            Self::Order { order, .. } => order.cost(),
            Self::Change(change) => size_of_val(&change.roster.seats[..]),
        };
        size_of::<Self>() + held
    }
}

#[derive(Clone, Default)]
pub(crate) struct Log {
    /// It holds the ticks after this one.
    pub(crate) start: u64,
    pub(crate) closed: u64,
    /// Only the ticks that have any entry.
    ticks: BTreeMap<u64, Vec<Entry>>,
    /// Who plays in the tick `start`, and from each later tick on that changes it.
    first_roster: Roster,
    rosters: BTreeMap<u64, Roster>,
    /// About how many bytes of memory its entries take.
    pub(crate) cost: usize,
}

impl Log {
    /// A log that goes on from a tick in which `roster` plays.
    pub(crate) fn after(tick: u64, roster: Roster) -> Self {
        Self { start: tick, closed: tick, first_roster: roster, ..Self::default() }
    }

    pub(crate) fn roster_at(&self, tick: u64) -> &Roster {
        self.rosters.range(..=tick).next_back().map_or(&self.first_roster, |(_, roster)| roster)
    }

    /// Who plays in the last closed tick.
    pub(crate) fn roster(&self) -> &Roster {
        self.roster_at(self.closed)
    }

    pub(crate) fn at(&self, tick: u64) -> &[Entry] {
        self.ticks.get(&tick).map_or(&[], Vec::as_slice)
    }

    /// The entries of the ticks after `tick`, open ones too.
    pub(crate) fn since(&self, tick: u64) -> impl Iterator<Item = (u64, Entry)> {
        let ticks = self.ticks.range(tick.saturating_add(1)..);
        ticks.flat_map(|(&tick, entries)| entries.iter().map(move |entry| (tick, entry.clone())))
    }

    /// Adds an entry to a tick that is open.
    pub(crate) fn add(&mut self, tick: u64, entry: Entry) {
        self.cost += entry.cost();
        if let Entry::Change(change) = &entry {
            self.rosters.insert(tick, change.roster.clone());
        }
        // Most ticks have one entry, for which a `Vec` would reserve four.
        self.ticks.entry(tick).or_insert_with(|| Vec::with_capacity(1)).push(entry);
    }

    /// Forgets the ticks that a lost host had not closed.
    pub(crate) fn drop_open(&mut self) {
        self.rosters.retain(|&tick, _| tick <= self.closed);
        let open = self.ticks.split_off(&(self.closed + 1));
        self.cost -= open.values().flatten().map(Entry::cost).sum::<usize>();
    }

    /// Forgets the closed ticks up to `tick`, and later ones while the log costs more than `limit`.
    pub(crate) fn trim(&mut self, tick: u64, limit: usize) {
        self.start = self.start.max(tick.min(self.closed));
        while let Some(first) = self.ticks.first_entry()
            && (*first.key() <= self.start || (self.cost > limit && *first.key() <= self.closed))
        {
            let (tick, entries) = first.remove_entry();
            self.start = self.start.max(tick);
            self.cost -= entries.iter().map(Entry::cost).sum::<usize>();
            if let Some(roster) = self.rosters.remove(&tick) {
                self.first_roster = roster;
            }
        }
    }
}

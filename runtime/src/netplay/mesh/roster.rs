//! Which machines are in the match.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// The most machines that a match admits over its whole life, counting each return.
const MAX_ADMITTED: usize = 4_096;

/// A random number that names one session. A game that restarts has a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct MachineId(pub(super) u64);

/// The machine of each player who is present.
pub(super) type Seats = BTreeMap<u8, MachineId>;

/// Every machine that has ever been admitted, and those of them that have left. The others are the
/// *members*.
///
/// Both sets only grow. So two rosters are merged by taking their unions, and machines that keep
/// merging each other's rosters end up with the same one, in whatever order the news reaches them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Roster {
    /// With the players at each.
    admitted: BTreeMap<MachineId, Vec<u8>>,
    departed: BTreeSet<MachineId>,
}

impl Roster {
    /// Grows with every change. Two members that have each other's report of the same version have
    /// the same roster.
    pub(super) fn version(&self) -> usize {
        self.admitted.len() + self.departed.len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.admitted.is_empty()
    }

    /// Whether an honest peer could have sent it.
    pub(super) fn is_valid(&self) -> bool {
        let is_set = |players: &Vec<u8>| !players.is_empty() && players.is_sorted_by(|a, b| a < b);
        self.admitted.len() <= MAX_ADMITTED
            && self.admitted.values().all(is_set)
            && self.departed.iter().all(|id| self.admitted.contains_key(id))
    }

    pub(super) fn has_admitted(&self, id: MachineId) -> bool {
        self.admitted.contains_key(&id)
    }

    pub(super) fn is_member(&self, id: MachineId) -> bool {
        self.has_admitted(id) && !self.departed.contains(&id)
    }

    pub(super) fn has_departed(&self, id: MachineId) -> bool {
        self.departed.contains(&id)
    }

    pub(super) fn departed(&self) -> impl Iterator<Item = MachineId> {
        self.departed.iter().copied()
    }

    pub(super) fn members(&self) -> impl Iterator<Item = MachineId> {
        self.admitted.keys().copied().filter(|id| !self.departed.contains(id))
    }

    pub(super) fn players_at(&self, id: MachineId) -> &[u8] {
        self.admitted.get(&id).map_or(&[], Vec::as_slice)
    }

    pub(super) fn seats(&self) -> Seats {
        let seats_at = |id| self.players_at(id).iter().map(move |&player| (player, id));
        self.members().flat_map(seats_at).collect()
    }

    /// Admits a machine, unless it has been here before or one of its players is present.
    pub(super) fn admit(&mut self, id: MachineId, players: &[u8]) {
        let seats = self.seats();
        let is_vacant = players.iter().all(|player| !seats.contains_key(player));
        if is_vacant && !players.is_empty() && self.admitted.len() < MAX_ADMITTED {
            self.admitted.entry(id).or_insert_with(|| players.to_vec());
        }
    }

    pub(super) fn remove(&mut self, id: MachineId) {
        self.departed.insert(id);
    }

    pub(super) fn merge(&mut self, other: &Self) {
        for (&id, players) in &other.admitted {
            self.admitted.entry(id).or_insert_with(|| players.clone());
        }
        self.departed.extend(&other.departed);

        // Two members may each have admitted a machine for the same player. The lower id stays.
        let mut taken = BTreeSet::new();
        for (id, players) in &self.admitted {
            if players.iter().any(|player| taken.contains(player)) {
                self.departed.insert(*id);
            } else if !self.departed.contains(id) {
                taken.extend(players.iter().copied());
            }
        }
    }
}

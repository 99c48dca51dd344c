//! Among peers: which side of a split in the network plays on.
//!
//! No machine can tell a crash from a split. So a host goes on only with a *quorum*: more than half of
//! the machines, or half of them if it is the host that they last had. Two sides cannot both have one.

use crate::netplay::protocol::MachineId;

/// The machines that count towards a quorum.
#[derive(Clone)]
pub(crate) struct Electorate {
    machines: Vec<MachineId>,
    /// Of two halves, the one with this machine has the quorum.
    host: MachineId,
}

impl Electorate {
    pub(crate) fn new(machines: Vec<MachineId>, host: MachineId) -> Self {
        Self { machines, host }
    }

    /// Leaves out a machine whose session is known to have ended, and so is on neither side.
    pub(crate) fn excuse(&mut self, machine: MachineId) {
        self.machines.retain(|&it| it != machine);
        if self.host == machine {
            self.host = self.machines.first().copied().unwrap_or(machine);
        }
    }

    fn holds(&self, counts: &impl Fn(MachineId) -> bool) -> bool {
        let count = self.machines.iter().filter(|&&machine| counts(machine)).count();
        2 * count + usize::from(counts(self.host)) > self.machines.len()
    }
}

/// The other side of a split may not have heard of the latest change of the roster. So until every
/// machine has confirmed that change, a host needs a quorum both before it and after it.
pub(super) struct Quorum {
    settled: Electorate,
    pub(super) latest: Electorate,
}

impl Quorum {
    pub(super) fn new(electorate: Electorate) -> Self {
        Self { settled: electorate.clone(), latest: electorate }
    }

    pub(super) fn excuse(&mut self, machine: MachineId) {
        self.settled.excuse(machine);
    }

    pub(super) fn settle(&mut self) {
        self.settled.clone_from(&self.latest);
    }

    pub(super) fn holds(&self, counts: &impl Fn(MachineId) -> bool) -> bool {
        self.settled.holds(counts) && self.latest.holds(counts)
    }
}

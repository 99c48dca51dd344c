//! Finds the pairs of systems whose order matters and was never asked for.

use std::fmt;

use super::place;
use crate::order::{NodeRef, Phase};
use crate::schedule::forest::{Forest, Id};

/// Two systems that share data, at least one of them writing it, with no declared order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ambiguity {
    earlier: NodeRef,
    later: NodeRef,
    shared: Vec<String>,
}

impl Ambiguity {
    /// The name of the system that happens to run first.
    pub fn earlier(&self) -> &'static str {
        self.earlier.name()
    }

    /// The name of the system that happens to run second.
    pub fn later(&self) -> &'static str {
        self.later.name()
    }

    /// The names of the types that they share.
    pub fn shared(&self) -> impl Iterator<Item = &str> {
        self.shared.iter().map(String::as_str)
    }
}

impl fmt::Display for Ambiguity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}) and ", self.earlier(), place(self.earlier))?;
        write!(f, "{} ({}) share {}", self.later(), place(self.later), self.shared.join(", "))
    }
}

pub(super) fn find(forest: &Forest) -> Vec<Ambiguity> {
    let ahead = ahead_by_edges(forest);
    let is_declared = |(early, late): (Id, Id)| {
        forest[early].position != forest[late].position || ahead[late.0].has(forest[early].rank)
    };
    let mut found = Vec::new();
    for phase in Phase::ALL.into_iter().filter(|&phase| phase != Phase::Transition) {
        let mut systems = forest.systems_in(phase.into());
        // A built-in wins every tie, wherever the other system is written.
        systems.retain(|&id| !forest[id].node.is_built_in());
        for (at, &a) in systems.iter().enumerate() {
            for &b in
                systems[at + 1..].iter().filter(|&&b| !forest.fork(a, b).is_some_and(is_declared))
            {
                let shared = forest[a].footprint.shared_with(&forest[b].footprint);
                if !shared.is_empty() {
                    found.push(Ambiguity {
                        earlier: forest[a].node,
                        later: forest[b].node,
                        shared,
                    });
                }
            }
        }
    }
    found
}

/// For each item, the siblings from which a run of edges leads to it.
fn ahead_by_edges(forest: &Forest) -> Vec<Ranks> {
    let mut ahead = vec![Ranks::default(); forest.len()];
    for siblings in forest.ids().map(|group| &forest[group].children) {
        for &id in siblings {
            let mut ranks = Ranks(vec![0; siblings.len().div_ceil(64)]);
            for &(earlier, _) in &forest[id].earlier {
                ranks.add(forest[earlier].rank);
                ranks.add_all(&ahead[earlier.0]);
            }
            ahead[id.0] = ranks;
        }
    }
    ahead
}

/// A set of siblings, one bit for each.
#[derive(Clone, Default)]
struct Ranks(Vec<u64>);

impl Ranks {
    fn has(&self, rank: usize) -> bool {
        self.0[rank / 64] & (1 << (rank % 64)) != 0
    }

    fn add(&mut self, rank: usize) {
        self.0[rank / 64] |= 1 << (rank % 64);
    }

    fn add_all(&mut self, other: &Self) {
        for (word, other) in self.0.iter_mut().zip(&other.0) {
            *word |= other;
        }
    }
}

//! Finds the pairs of systems whose order matters and was never asked for.

use std::fmt;

use super::label::location;
use crate::ecs::DataKind;
use crate::order::{NodeRef, Phase};
use crate::schedule::forest::{Forest, Id};

/// Two systems that share data, at least one of them writing it, with no declared order.
///
/// ```standalone_crate
/// # use tickwork::prelude::*;
/// #[derive(Component, Clone)]
/// struct Health(u32);
///
/// #[system(group = FixedStep)]
/// fn heal(health: &mut Health) {
///     health.0 += 1;
/// }
///
/// #[system(group = FixedStep)]
/// fn poison(health: &mut Health) {
///     health.0 /= 2;
/// }
///
/// let found = App::new()?.schedule().ambiguities();
/// assert_eq!((found[0].earlier(), found[0].later()), ("heal", "poison"));
/// assert!(found[0].shared().eq(["Health"]));
/// # Ok::<(), BuildError>(())
/// ```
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

    /// The names of the types that they share or, from
    /// [`command_ambiguities`](super::Schedule::command_ambiguities), "the commands of" a system.
    pub fn shared(&self) -> impl Iterator<Item = &str> {
        self.shared.iter().map(String::as_str)
    }
}

impl fmt::Display for Ambiguity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}) and ", self.earlier(), location(self.earlier))?;
        write!(f, "{} ({}) share {}", self.later(), location(self.later), self.shared.join(", "))
    }
}

/// How the order of two systems is decided, where their ancestors are siblings.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Decided {
    /// By a chain of `before` and `after`.
    Constraint,
    /// By `first` or `last`.
    Position,
    /// By nothing but the source.
    Source,
}

pub(super) fn find(forest: &Forest) -> Vec<Ambiguity> {
    compare(forest, |a, b, decided| match decided {
        Decided::Source => forest[a].access.shared_with(&forest[b].access),
        Decided::Constraint | Decided::Position => Vec::new(),
    })
}

/// Commands apply before whatever a constraint puts after their issuer, and at the end of each
/// group. `first` and `last` order two systems, but apply nothing between them.
pub(super) fn find_commands(forest: &Forest) -> Vec<Ambiguity> {
    let uses_entities = |id: Id| {
        let access = &forest[id].access;
        access.is_exclusive()
            || access.type_accesses().any(|it| it.info.kind == DataKind::Component)
    };
    compare(forest, |a, b, decided| {
        let is_in_own_group = forest.fork(a, b).is_some_and(|(ancestor, _)| ancestor != a);
        let doubtful: &[_] = match decided {
            Decided::Source => &[(a, b), (b, a)],
            Decided::Position if !is_in_own_group => &[(a, b)],
            Decided::Position | Decided::Constraint => &[],
        };
        let pairs = doubtful
            .iter()
            .filter(|&&(issuer, user)| forest[issuer].commands && uses_entities(user));
        pairs
            .map(|&(issuer, _)| format!("the commands of {}", forest[issuer].node.name()))
            .collect()
    })
}

/// Asks what every two systems of a phase share, giving the earlier one first.
fn compare(forest: &Forest, shared: impl Fn(Id, Id, Decided) -> Vec<String>) -> Vec<Ambiguity> {
    let before = predecessors(forest);
    let decided = |(early, late): (Id, Id)| {
        if before[late.0].has(forest[early].rank) {
            Decided::Constraint
        } else if forest[early].position == forest[late].position {
            Decided::Source
        } else {
            Decided::Position
        }
    };
    let mut found = Vec::new();
    for phase in Phase::ALL.into_iter().filter(|&phase| phase != Phase::Transition) {
        let mut systems = forest.systems_in(phase.into());
        // An unordered built-in always runs first, so moving a game's system cannot change that.
        systems.retain(|&id| !forest[id].node.is_built_in());
        for (at, &a) in systems.iter().enumerate() {
            for &b in &systems[at + 1..] {
                let shared = shared(a, b, forest.fork(a, b).map_or(Decided::Source, decided));
                if !shared.is_empty() {
                    let (earlier, later) = (forest[a].node, forest[b].node);
                    found.push(Ambiguity { earlier, later, shared });
                }
            }
        }
    }
    found
}

/// For each item, the siblings that `before` and `after` put ahead of it, directly or through other
/// siblings. Siblings are stored in running order, so one pass gives the transitive closure.
fn predecessors(forest: &Forest) -> Vec<RankSet> {
    let mut before = vec![RankSet::default(); forest.len()];
    for siblings in forest.ids().map(|group| &forest[group].children) {
        for &id in siblings {
            let mut ranks = RankSet(vec![0; siblings.len().div_ceil(64)]);
            for &(earlier, _) in &forest[id].earlier {
                ranks.insert(forest[earlier].rank);
                ranks.union_with(&before[earlier.0]);
            }
            before[id.0] = ranks;
        }
    }
    before
}

/// A bit set of siblings, indexed by their rank: their position in their group's running order.
#[derive(Clone, Default)]
struct RankSet(Vec<u64>);

impl RankSet {
    fn has(&self, rank: usize) -> bool {
        self.0[rank / 64] & (1 << (rank % 64)) != 0
    }

    fn insert(&mut self, rank: usize) {
        self.0[rank / 64] |= 1 << (rank % 64);
    }

    fn union_with(&mut self, other: &Self) {
        for (word, other) in self.0.iter_mut().zip(&other.0) {
            *word |= other;
        }
    }
}

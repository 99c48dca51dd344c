//! What a game can ask about its schedule. Nothing here is worked out until it is asked for.

mod ambiguity;
mod diagram;
mod fingerprint;
mod label;
mod outline;
mod tree;
mod why;

use std::fmt;

pub use ambiguity::Ambiguity;
pub(crate) use outline::Outline;

use self::diagram::{Diagram, Graphviz, Mermaid};
use super::{Executor, Plan};
use crate::ecs::SystemAccess;
use crate::order::{NodeRef, Ordered, Phase};

/// The order in which an app runs its systems. It prints as a tree.
///
/// ```standalone_crate
/// # use tickwork::prelude::*;
/// #[system(after = steer)]
/// fn drive() {}
///
/// #[system]
/// fn steer() {}
///
/// let app = App::new()?;
/// println!("{}", app.schedule());
/// assert_eq!(app.schedule().systems_in::<Update>(), ["steer", "drive"]);
/// assert!(app.schedule().ambiguities().is_empty());
/// # Ok::<(), BuildError>(())
/// ```
#[derive(Clone, Copy)]
pub struct Schedule<'app> {
    plan: &'app Plan,
    executor: Option<&'app Executor>,
}

impl Plan {
    /// With the executor, the printed tree also says what the systems have met so far.
    pub(crate) fn schedule<'app>(&'app self, executor: Option<&'app Executor>) -> Schedule<'app> {
        Schedule { plan: self, executor }
    }
}

impl<'app> Schedule<'app> {
    /// The game's own systems and groups that are part of the simulation, and what each takes.
    pub(crate) fn simulation(self) -> impl Iterator<Item = (NodeRef, &'app SystemAccess)> {
        let items = self.plan.forest.ids().map(|id| &self.plan.forest[id]);
        let is_simulated = |node: NodeRef| node.phase().is_some_and(Phase::is_simulation);
        let items =
            items.filter(move |it| it.kept && !it.node.is_built_in() && is_simulated(it.node));
        items.map(|item| (item.node, &item.access))
    }

    /// The names of the systems in the phase or group `G`, at any depth, in running order.
    pub fn systems_in<G: Ordered>(self) -> Vec<&'static str> {
        let forest = &self.plan.forest;
        let systems = forest.find(G::NODE).map(|group| forest.systems_in(group));
        systems.into_iter().flatten().map(|id| forest[id].node.name()).collect()
    }

    /// The pairs of systems that share data, and whose order nothing but their place in the source
    /// decides. Moving or renaming one of them could change the game.
    ///
    /// The built-ins, and systems that run on a change of state, are not compared.
    pub fn ambiguities(self) -> Vec<Ambiguity> {
        ambiguity::find(&self.plan.forest)
    }

    /// The pairs in which one system issues commands, the other uses entities, and no `before` or
    /// `after` decides whether it sees those commands. An unrelated constraint could then change
    /// the game, by moving the point at which they apply.
    ///
    /// It does not look at what the commands do, so it also lists pairs that are harmless.
    pub fn command_ambiguities(self) -> Vec<Ambiguity> {
        ambiguity::find_commands(&self.plan.forest)
    }

    /// Says which of two systems or groups runs first, and what decides that.
    ///
    /// The text is for people, and its wording may change.
    pub fn why<A: Ordered, B: Ordered>(self) -> String {
        why::explain(&self.plan.forest, A::NODE, B::NODE)
    }

    /// The systems of the ticks that must run on the caller's thread with no other beside them, each
    /// with the reason. The built-ins are left out.
    ///
    /// The text is for people, and its wording may change.
    pub fn serial_systems(self) -> Vec<(&'static str, String)> {
        let all = self.executor.iter().flat_map(|executor| &executor.serial_systems);
        let own = all.filter(|(system, _)| !system.is_built_in());
        own.map(|(system, why)| (system.name(), why.to_string())).collect()
    }

    /// A hash of the order within a tick, for peers to compare before they play together.
    ///
    /// It covers the tick phases as they are *before* the builder leaves anything out: the paths of
    /// their systems and groups without the crate's name, their order and nesting, `every` and
    /// `repeat`, and the points where commands apply. So a client and a server that select
    /// differently from one program agree. It covers the `on_enter` and `on_exit` systems in the
    /// same way, with their states, unless those are transient. It does not cover what a system does.
    pub fn fingerprint(self) -> u64 {
        fingerprint::of(self.plan)
    }

    pub(crate) fn outline(self) -> Vec<Outline> {
        outline::of(self.plan)
    }

    /// The groups, systems and constraints in Graphviz's DOT language.
    pub fn to_graphviz(self) -> String {
        Graphviz(Diagram::of(&self.plan.forest)).to_string()
    }

    /// The groups, systems and constraints as a Mermaid flowchart.
    pub fn to_mermaid(self) -> String {
        Mermaid(Diagram::of(&self.plan.forest)).to_string()
    }
}

impl fmt::Display for Schedule<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        tree::write(f, self.plan, self.executor)
    }
}

impl fmt::Debug for Schedule<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps = Phase::ALL.map(|phase| (phase, self.plan.steps(phase)));
        f.debug_map().entries(steps).finish()
    }
}

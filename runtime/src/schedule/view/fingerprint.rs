//! Hashes the order of a tick from text alone, so that every build and platform agrees.

use crate::base::hash::stable_hash;
use crate::order::{NodeRef, Phase, Rhythm};
use crate::schedule::{Plan, PlanStep};

pub(super) fn of(plan: &Plan) -> u64 {
    let ticks = Phase::ALL.into_iter().filter(|phase| phase.is_tick());
    let state = ticks.fold(0, |state, phase| add_steps(state, &plan.full_steps(phase)));
    add_changes(state, plan)
}

/// Adds the `on_enter` and `on_exit` systems, but for those of transient states.
fn add_changes(state: u64, plan: &Plan) -> u64 {
    let hash_of = |step: &PlanStep| match step {
        PlanStep::System(node) | PlanStep::Group(node, _) => plan.changes.get(node)?.hash,
        PlanStep::ApplyCommands => None,
    };
    let mut steps = plan.full_steps(Phase::Transition);
    steps.retain(|step| *step == PlanStep::ApplyCommands || hash_of(step).is_some());
    steps.dedup();
    let Some(first) = steps.iter().position(|step| hash_of(step).is_some()) else { return state };
    let state = add_steps(state, &steps[first..]);
    steps
        .iter()
        .filter_map(hash_of)
        .fold(state, |state, hash| stable_hash(state, &[&hash.to_string()]))
}

fn add_steps(state: u64, steps: &[PlanStep]) -> u64 {
    let state = steps.iter().fold(state, |state, step| match step {
        PlanStep::System(node) => add_item(state, "system", *node),
        PlanStep::Group(node, steps) => add_steps(add_item(state, "group", *node), steps),
        PlanStep::ApplyCommands => stable_hash(state, &["commands"]),
    });
    stable_hash(state, &["end"])
}

fn add_item(state: u64, kind: &str, node: NodeRef) -> u64 {
    // The crate's name is left out, so that a client and a server can differ in it. So is the module
    // of a built-in system, so that reorganising tickwork changes no fingerprint.
    let path = node.module().split_once("::").filter(|_| !node.is_built_in());
    let module = path.map_or("", |(_crate, module)| module);
    let Rhythm { every, offset } = node.rhythm();
    // An offset of 0 is left out, so that such a schedule keeps the fingerprint that is stored for it.
    let every = if offset == 0 { every.to_string() } else { format!("{every}+{offset}") };
    stable_hash(state, &[kind, module, node.name(), &every, &node.repeats().to_string()])
}

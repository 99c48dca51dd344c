//! Hashes the order of a tick from text alone, so that every build and platform agrees.

use crate::hash::stable_hash;
use crate::order::{NodeRef, Phase};
use crate::schedule::{Plan, Step};

pub(super) fn of(plan: &Plan) -> u64 {
    let ticks = Phase::ALL.into_iter().filter(|phase| phase.is_tick());
    ticks.fold(0, |state, phase| add_steps(state, &plan.full_steps(phase)))
}

fn add_steps(state: u64, steps: &[Step]) -> u64 {
    let state = steps.iter().fold(state, |state, step| match step {
        Step::System(node) => add_item(state, "system", *node),
        Step::Group(node, steps) => add_steps(add_item(state, "group", *node), steps),
        Step::ApplyCommands => stable_hash(state, &["commands"]),
    });
    stable_hash(state, &["end"])
}

fn add_item(state: u64, kind: &str, node: NodeRef) -> u64 {
    // The crate's name is left out, so that a client and a server can differ in it. So is the module
    // of a built-in system, so that reorganising tickwork changes no fingerprint.
    let path = node.module().split_once("::").filter(|_| !node.is_built_in());
    let module = path.map_or("", |(_crate, module)| module);
    stable_hash(
        state,
        &[kind, module, node.name(), &node.period().to_string(), &node.repeats().to_string()],
    )
}

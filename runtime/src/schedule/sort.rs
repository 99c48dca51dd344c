//! The topological sort, which puts the children of every group in their one order.
//!
//! 1. `last` is propagated to every item that must follow a `last` item.
//! 2. A depth-first search takes the items by position (`first`, plain, `last`) and then by id. It
//!    outputs each item after the items that it must follow. So the order of the source decides
//!    wherever the constraints do not, and an item that a `first` waits for goes early with it.
//! 3. The same search is the first pass of Kosaraju's algorithm, whose second pass finds the cycles.
//!
//! Edges join only siblings, so one search sorts all groups at once. Nothing here recurses, since a
//! chain of edges may be longer than the stack is deep.

use std::mem;

use super::forest::{Forest, Id, Item};
use crate::base::message::ErrorText;
use crate::order::{Edge, Position, cycle_message};

/// Fills in each item's `children` and `rank`, or words a cycle through an item that is kept.
pub(super) fn sort(forest: &mut Forest) -> Result<(), String> {
    // A `first` that must follow a `last` becomes `last` here, and so pulls nothing forward.
    propagate(forest, Position::Last, |item| &item.later);
    let order = post_order(forest);
    // This changes no order. It records which items went early, for the schedule's explanations.
    propagate(forest, Position::First, |item| &item.earlier);

    if let Some(cycle) = kept_cycle(forest, &order) {
        let edges: Vec<_> = cycle.into_iter().map(Some).collect();
        let message: ErrorText = cycle_message(&edges);
        return Err(message.to_string());
    }
    for id in order {
        if let Some(parent) = forest[id].parent {
            forest[id].rank = forest[parent].children.len();
            forest[parent].children.push(id);
        }
    }
    Ok(())
}

/// Gives `position` to every item that can be reached through `neighbours` from one that has it.
fn propagate(forest: &mut Forest, position: Position, neighbours: fn(&Item) -> &[(Id, Edge)]) {
    let mut pending: Vec<_> = forest.ids().filter(|&id| forest[id].position == position).collect();
    while let Some(id) = pending.pop() {
        let start = pending.len();
        let next = neighbours(&forest[id]).iter().map(|&(next, _)| next);
        pending.extend(next.filter(|&next| forest[next].position != position));
        for &next in &pending[start..] {
            forest[next].position = position;
        }
    }
}

/// The post-order of a depth-first search along the edges to earlier items.
fn post_order(forest: &Forest) -> Vec<Id> {
    // Lists are popped from the back, so the item to take first is sorted last.
    let by_priority = |mut ids: Vec<Id>| {
        ids.sort_unstable_by_key(|&id| std::cmp::Reverse((forest[id].position, id)));
        ids
    };
    let mut order = Vec::with_capacity(forest.len());
    let mut visited = vec![false; forest.len()];
    // Each frame is an item, and its predecessors that are still to visit. The bottom frame has no
    // item, and lists all of them.
    let mut stack = vec![(None, by_priority(forest.ids().collect()))];
    while let Some((waiting, predecessors)) = stack.last_mut() {
        let Some(id) = predecessors.pop() else {
            order.extend(*waiting);
            stack.pop();
            continue;
        };
        if !mem::replace(&mut visited[id.0], true) {
            stack.push((
                Some(id),
                by_priority(forest[id].earlier.iter().map(|&(id, _)| id).collect()),
            ));
        }
    }
    order
}

/// The shortest cycle through the first kept item that is on one.
///
/// In reverse post-order, each search along the edges to later items visits exactly one strongly
/// connected component. Every member of a component of two or more items is on a cycle.
fn kept_cycle(forest: &Forest, order: &[Id]) -> Option<Vec<Edge>> {
    let mut visited = vec![false; forest.len()];
    let mut in_cycles = Vec::new();
    for &start in order.iter().rev() {
        let (mut component, mut pending) = (Vec::new(), vec![start]);
        while let Some(id) = pending.pop() {
            if !mem::replace(&mut visited[id.0], true) {
                component.push(id);
                pending.extend(forest[id].later.iter().map(|&(later, _)| later));
            }
        }
        if component.len() > 1 {
            in_cycles.extend(component);
        }
    }
    let member = in_cycles.into_iter().filter(|&id| forest[id].kept).min()?;
    forest.route(member, member)
}

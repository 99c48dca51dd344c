//! Puts the children of every group in their one order.
//!
//! Edges join siblings only, so one pass sorts all groups at once. Nothing here recurses, since a
//! chain of edges may be longer than the stack is deep.

use std::mem;

use super::forest::{Forest, Id, Item};
use crate::order::{Edge, Position, cycle_message};

/// Fills in each item's `children` and `rank`, or words a cycle through an item that is kept.
pub(super) fn sort(forest: &mut Forest) -> Result<(), String> {
    // Lateness goes first: a `first` that must follow a `last` pulls nothing forward.
    spread(forest, Position::Last, |item| &item.later);
    let order = place(forest);
    spread(forest, Position::First, |item| &item.earlier);

    if let Some(cycle) = kept_cycle(forest, &order) {
        let edges: Vec<_> = cycle.into_iter().map(Some).collect();
        return Err(cycle_message(&edges).to_string());
    }
    for id in order {
        if let Some(parent) = forest[id].parent {
            forest[id].rank = forest[parent].children.len();
            forest[parent].children.push(id);
        }
    }
    Ok(())
}

/// Gives `position` to all that `neighbours` leads to from an item that has it.
fn spread(forest: &mut Forest, position: Position, neighbours: fn(&Item) -> &[(Id, Edge)]) {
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

/// Visits the items by their key, placing each after those that it must follow.
fn place(forest: &Forest) -> Vec<Id> {
    let best_last = |mut ids: Vec<Id>| {
        ids.sort_unstable_by_key(|&id| std::cmp::Reverse((forest[id].position, id)));
        ids
    };
    let mut order = Vec::with_capacity(forest.len());
    let mut visited = vec![false; forest.len()];
    let mut stack = vec![(None, best_last(forest.ids().collect()))];
    while let Some((waiting, unplaced)) = stack.last_mut() {
        let Some(id) = unplaced.pop() else {
            order.extend(*waiting);
            stack.pop();
            continue;
        };
        if !mem::replace(&mut visited[id.0], true) {
            stack.push((
                Some(id),
                best_last(forest[id].earlier.iter().map(|&(id, _)| id).collect()),
            ));
        }
    }
    order
}

/// The second pass of Kosaraju's algorithm, whose first pass `place` has made: each flood fills
/// one set of items that all wait for each other.
fn kept_cycle(forest: &Forest, order: &[Id]) -> Option<Vec<Edge>> {
    let mut flooded = vec![false; forest.len()];
    let mut in_cycles = Vec::new();
    for &start in order.iter().rev() {
        let (mut knot, mut pending) = (Vec::new(), vec![start]);
        while let Some(id) = pending.pop() {
            if !mem::replace(&mut flooded[id.0], true) {
                knot.push(id);
                pending.extend(forest[id].later.iter().map(|&(later, _)| later));
            }
        }
        if knot.len() > 1 {
            in_cycles.extend(knot);
        }
    }
    let member = in_cycles.into_iter().filter(|&id| forest[id].kept).min()?;
    forest.route(member, member)
}

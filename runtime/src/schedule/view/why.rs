//! Explains why one system or group runs before another, for `Schedule::why`.

use super::label::location;
use crate::base::message::ErrorText;
use crate::order::{Edge, NodeRef, Phase, Position};
use crate::schedule::forest::{Forest, Id};

pub(super) fn explain(forest: &Forest, a: NodeRef, b: NodeRef) -> String {
    let find = |node: NodeRef| {
        let runs = |&id: &Id| forest[id].kept || node.parent().is_none();
        let absent = || format!("`{}` is not in this app's schedule", node.name());
        forest.find(node).filter(runs).ok_or_else(absent)
    };
    match (find(a), find(b)) {
        (Ok(a), Ok(b)) => compare(forest, a, b),
        (Err(absent), _) | (_, Err(absent)) => absent,
    }
}

/// The order of two items is that of their ancestors that are siblings, `a_side` and `b_side`.
fn compare(forest: &Forest, a: Id, b: Id) -> String {
    let name = |id: Id| forest[id].node.name();
    let Some((a_side, b_side)) = forest.fork(a, b) else {
        let (inner, outer) = if forest.lineage(a).any(|id| id == b) { (a, b) } else { (b, a) };
        let relation = if a == b { "is" } else { "runs inside" };
        return format!("`{}` {relation} `{}`", name(inner), name(outer));
    };
    let phases_differ = forest[a_side].parent.is_none();
    let rank = |id: Id| if phases_differ { id.0 } else { forest[id].rank };
    if rank(a_side) > rank(b_side) {
        return compare(forest, b, a);
    }
    if b_side == Phase::Transition.into() {
        return format!(
            "`{}` runs when a state changes, in no fixed order with `{}`",
            name(b),
            name(a)
        );
    }

    let mut lines = vec![format!("`{}` runs before `{}`:", name(a), name(b))];
    for (item, side) in [(a, a_side), (b, b_side)].into_iter().filter(|(item, side)| item != side) {
        lines.push(format!("`{}` is in `{}`", name(item), name(side)));
    }
    if phases_differ {
        lines.push(format!("`{}` always runs before `{}`", name(a_side), name(b_side)));
    } else {
        lines.extend(between_siblings(forest, a_side, b_side));
    }
    lines.join("\n  ")
}

/// The strongest reason that applies: constraints, then `first` and `last`, then the tie-break.
fn between_siblings(forest: &Forest, early: Id, late: Id) -> Vec<String> {
    if let Some(edges) = forest.route(early, late) {
        return edges.iter().map(quote).collect();
    }
    if forest[early].position != forest[late].position {
        return [early, late].into_iter().flat_map(|id| position_of(forest, id)).collect();
    }
    if forest[early].node.is_built_in() {
        return vec![format!(
            "nothing orders them, and `{}` is built in",
            forest[early].node.name()
        )];
    }
    let [early, late] = [early, late].map(|id| {
        let node = forest[id].node;
        format!("`{}` ({})", node.name(), location(node))
    });
    vec![
        format!("nothing orders {early} against {late}"),
        "so the order of the source decides; `before` would pin it".to_owned(),
    ]
}

/// Explains why the item counts as `first` or `last`: it says so itself, or a chain of constraints
/// ties it to a sibling that does.
fn position_of(forest: &Forest, id: Id) -> Vec<String> {
    let position = forest[id].position;
    let (word, route): (_, &dyn Fn(Id) -> _) = match position {
        Position::First => ("first", &|source| forest.route(id, source)),
        Position::Last => ("last", &|source| forest.route(source, id)),
        Position::Plain => return Vec::new(),
    };
    let says_so = |&source: &Id| {
        forest[source].node.position() == position && forest[source].position == position
    };
    let siblings = forest[id].parent.into_iter().flat_map(|parent| &forest[parent].children);
    let source = if says_so(&id) {
        Some((id, Vec::new()))
    } else {
        siblings.copied().filter(says_so).find_map(|source| Some((source, route(source)?)))
    };
    let Some((source, edges)) = source else { return Vec::new() };
    let node = forest[source].node;
    let declaration = format!("`{}` says `{word}` ({})", node.name(), location(node));
    edges.iter().map(quote).chain([declaration]).collect()
}

fn quote(edge: &Edge) -> String {
    let mut text = ErrorText::of(&[]);
    edge.explain(&mut text);
    text.to_string()
}

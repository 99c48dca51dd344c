//! The wording of every mistake of order, shared by the compiler's checks and `App::new`.

use super::{Constraint, Edge, NodeRef, Origin, Phase};
use crate::base::message::ErrorText;

const fn push_location<const N: usize>(text: &mut ErrorText<N>, item: NodeRef) {
    if item.is_built_in() {
        return text.push(&[" (built in)"]);
    }
    text.push(&[" (", item.site().file, ":"]);
    text.push_number(item.site().line);
    text.push(&[")"]);
}

/// Quotes a declaration: "`steer` says `before = integrate` (src/ai.rs:12)".
const fn push_quote<const N: usize>(
    text: &mut ErrorText<N>,
    item: NodeRef,
    argument: &str,
    value: NodeRef,
) {
    text.push(&["`", item.name(), "` says `", argument, " = ", value.name(), "`"]);
    push_location(text, item);
}

const fn push_constraint<const N: usize>(text: &mut ErrorText<N>, constraint: Constraint) {
    let Constraint { earlier, later, origin } = constraint;
    match origin {
        Origin::Before => push_quote(text, earlier, "before", later),
        Origin::After => push_quote(text, later, "after", earlier),
        Origin::Builder => {
            text.push(&["the builder puts `", earlier.name(), "` before `", later.name(), "`"]);
        }
    }
}

impl Edge {
    /// Quotes the constraint, and names the groups that it orders if they are not its own ends.
    pub(crate) const fn explain<const N: usize>(&self, text: &mut ErrorText<N>) {
        push_constraint(text, self.cause);
        if !(self.from.is(self.cause.earlier) && self.to.is(self.cause.later)) {
            text.push(&[", which puts `", self.from.name(), "` before `", self.to.name(), "`"]);
        }
    }
}

/// A headline, the constraint at fault, and the fix.
const fn with_constraint(constraint: Constraint, headline: &[&str], fix: &[&str]) -> ErrorText {
    let mut text = ErrorText::of(headline);
    text.push(&[":\n  "]);
    push_constraint(&mut text, constraint);
    text.push(&["\n  "]);
    text.push(fix);
    text
}

/// The item that declares the constraint, the word "before" or "after", and the item that it names.
const fn as_written(constraint: Constraint) -> (NodeRef, &'static str, NodeRef) {
    match constraint.origin {
        Origin::Before | Origin::Builder => (constraint.earlier, "before", constraint.later),
        Origin::After => (constraint.later, "after", constraint.earlier),
    }
}

/// One end of the constraint, `outer`, is the other end or holds it.
pub(super) const fn within_itself(constraint: Constraint, outer: NodeRef) -> ErrorText {
    let (item, side, other) = as_written(constraint);
    let (name, target) = (item.name(), other.name());
    if item.is(other) {
        let fix = "name another system or group, or remove this constraint";
        return with_constraint(constraint, &["`", name, "` cannot run ", side, " itself"], &[fix]);
    }
    let end = if let Origin::After = constraint.origin { "last" } else { "first" };
    let (inner, relation) = if outer.is(item) {
        (target, "`, which is inside it")
    } else {
        (name, "`, which it is in")
    };
    let headline = ["`", name, "` cannot run ", side, " `", target, relation];
    if outer.is(item) {
        let fix = ["move `", inner, "` out of `", name, "`, or remove this constraint"];
        with_constraint(constraint, &headline, &fix)
    } else {
        let fix = ["write `", end, "` instead, or move `", inner, "` out of `", target, "`"];
        with_constraint(constraint, &headline, &fix)
    }
}

/// The constraint's earlier end runs in `early`, a phase that comes after `late`.
pub(super) const fn against_phases(constraint: Constraint, early: Phase, late: Phase) -> ErrorText {
    let (item, side, other) = as_written(constraint);
    let mut text = ErrorText::of(&["`", item.name(), "` cannot run ", side, " `", other.name()]);
    text.push(&["`, because `", late.name(), "` always runs before `", early.name(), "`:\n  "]);
    push_constraint(&mut text, constraint);
    push_phase(&mut text, item);
    push_phase(&mut text, other);
    text.push(&["\n  move `", item.name(), "` to another phase, or remove this constraint"]);
    text
}

const fn push_phase(text: &mut ErrorText, item: NodeRef) {
    if let (Some(_), Some(phase)) = (item.parent(), item.phase()) {
        text.push(&["\n  `", item.name(), "` runs in `", phase.name(), "`"]);
    }
}

/// Only one end of the constraint, `item`, runs on a change of state.
pub(super) const fn across_transition(constraint: Constraint, item: NodeRef) -> ErrorText {
    let other = if item.is(constraint.earlier) { constraint.later } else { constraint.earlier };
    let (item, other) = (item.name(), other.name());
    let why = "` runs when a state changes, so it cannot be ordered against `";
    let fix = "remove this constraint: `on_enter` and `on_exit` systems are ordered only among themselves";
    with_constraint(constraint, &["`", item, why, other, "`"], &[fix])
}

pub(super) const fn not_an_item(spelled: &str) -> ErrorText {
    if let [.., b'>'] = spelled.as_bytes() {
        return ErrorText::of(&[
            "`",
            spelled,
            "` has no instance; write `instantiate!(",
            spelled,
            ")`",
        ]);
    }
    let fix = "name a function marked `#[system]`, a struct marked `#[group]`, or a phase";
    ErrorText::of(&["`", spelled, "` is not a system or a group; ", fix])
}

pub(super) const fn not_a_group(spelled: &str) -> ErrorText {
    let fix = "name a phase such as `FixedStep`, or a struct marked `#[group]`";
    ErrorText::of(&["`", spelled, "` is not a group; ", fix])
}

pub(super) const fn system_as_group(item: NodeRef, system: NodeRef) -> ErrorText {
    let mut text = ErrorText::of(&["`", system.name(), "` is a system, not a group:\n  "]);
    push_quote(&mut text, item, if item.is_system() { "group" } else { "parent" }, system);
    text.push(&["\n  name a phase or a `#[group]`, or write `after = ", system.name()]);
    text.push(&["` to follow that system"]);
    text
}

/// Starts at `start`, a member of the loop.
pub(super) const fn nesting_loop(start: NodeRef) -> ErrorText {
    let mut text =
        ErrorText::of(&["these groups are each inside the next, so none is in a phase:"]);
    text.push(&["\n    ", start.name()]);
    let mut quotes = ErrorText::of(&[]);
    let mut group = start;
    while let Some(parent) = group.parent() {
        text.push(&[" → ", parent.name()]);
        quotes.push(&["\n  "]);
        push_quote(&mut quotes, group, "parent", parent);
        group = parent;
        if group.is(start) {
            break;
        }
    }
    text.push(&[quotes.as_str()]);
    text.conclude("\n  give one of them a phase, or another group, as its `parent`");
    text
}

/// `argument` is `every` or `repeat`.
pub(super) const fn outside_ticks(item: NodeRef, argument: &str, phase: Phase) -> ErrorText {
    let mut text = ErrorText::of(&["`", argument, "` works only in a tick phase, and `"]);
    text.push(&[item.name(), "`"]);
    push_location(&mut text, item);
    match phase {
        Phase::Transition => text.push(&[" runs when a state changes:\n  remove `"]),
        _ => text.push(&[
            " runs in `",
            phase.name(),
            "`:\n  move it to `FixedStep`, `Physics` or `Contacts`, or remove `",
        ]),
    }
    text.push(&[argument, "`"]);
    text
}

pub(super) const fn offset_beyond_every(item: NodeRef) -> ErrorText {
    let mut text = ErrorText::of(&["`", item.name(), "`"]);
    push_location(&mut text, item);
    if let Some(every) = item.get().every {
        text.push(&[" runs once in "]);
        text.push_number(every);
        text.push(&[" ticks, so its `offset` must be less than that"]);
    } else {
        text.push(&[" has an `offset` but no `every`; add that, as in `every = 4, offset = 1`"]);
    }
    text
}

/// The item's groups run once in `outer` ticks, and its `offset` is no multiple of `step`.
pub(super) const fn never_due(item: NodeRef, outer: u32, step: u32) -> ErrorText {
    let mut text = ErrorText::of(&["`", item.name(), "`"]);
    push_location(&mut text, item);
    text.push(&[" would never run: its group runs once in "]);
    text.push_number(outer);
    text.push(&[
        " ticks, and its `offset` falls between those\n  make the `offset` a multiple of ",
    ]);
    text.push_number(step);
    text
}

/// Words a cycle, given its edges in order. It reads the same whichever of them is given first.
pub(crate) const fn cycle_message<const BYTES: usize>(edges: &[Option<Edge>]) -> ErrorText<BYTES> {
    let (mut start, mut systems, mut index) = (0, 0, 0);
    while index < edges.len() {
        if let (Some(edge), Some(best)) = (&edges[index], &edges[start]) {
            systems += edge.from.is_system() as usize;
            if edge.from.is_written_before(best.from) {
                start = index;
            }
        }
        index += 1;
    }
    let members = match systems {
        0 => "groups",
        _ if systems == edges.len() => "systems",
        _ => "systems and groups",
    };
    let mut text = ErrorText::empty();
    text.push(&["these ", members, " must each run before the next, so none can go first:"]);
    let mut step = 0;
    while let (true, Some(edge)) = (step <= edges.len(), &edges[(start + step) % edges.len()]) {
        text.push(&[if step == 0 { "\n    " } else { " → " }, edge.from.name()]);
        step += 1;
    }
    step = 0;
    while let (true, Some(edge)) = (step < edges.len(), &edges[(start + step) % edges.len()]) {
        text.push(&["\n  "]);
        edge.explain(&mut text);
        step += 1;
    }
    text.conclude("\n  remove one of these constraints");
    text
}

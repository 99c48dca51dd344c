//! The checks that the macros call in `const` items. A check fails by panicking, which the compiler
//! shows as an error. Each is `#[track_caller]`, so the error points at the argument that is wrong.

use super::node::{Kind, Root};
use super::report::{CrateReport, Duty, WHOLE_INSTANCE};
use super::rhythm::{Rhythm, RhythmError};
use super::{Constraint, Node, NodeRef, mistake};
use crate::base::message::ErrorText;

/// The member of a nesting loop that is written first.
const fn head_of_loop(member: NodeRef) -> NodeRef {
    let (mut head, mut group) = (member, member);
    while let Some(parent) = group.parent()
        && !parent.is(member)
    {
        if parent.is_written_before(head) {
            head = parent;
        }
        group = parent;
    }
    head
}

/// If the item is in no phase: the item that must report that, and the message.
const fn bad_nesting(item: NodeRef) -> Option<(NodeRef, ErrorText)> {
    match item.root() {
        Root::Phase(..) | Root::Unknown => None,
        Root::InSystem(child) => match child.parent() {
            Some(system) => Some((child, mistake::system_as_group(child, system))),
            None => None,
        },
        Root::Loop(member) => {
            let head = head_of_loop(member);
            Some((head, mistake::nesting_loop(head)))
        }
    }
}

const fn check_count(item: NodeRef, argument: &str, count: Option<u32>) -> Result<(), ErrorText> {
    match item.phase() {
        _ if count.is_none() => Ok(()),
        _ if matches!(count, Some(0)) => {
            Err(ErrorText::of(&["`", argument, "` takes a whole number from 1 up, and this is 0"]))
        }
        Some(phase) if !phase.is_tick() => Err(mistake::outside_ticks(item, argument, phase)),
        _ => Ok(()),
    }
}

const fn validate_offset(item: NodeRef) -> Result<(), ErrorText> {
    let (own, node) = (item.rhythm(), item.get());
    if node.offset.is_some() && (node.every.is_none() || own.offset >= own.every) {
        return Err(mistake::offset_beyond_every(item));
    }
    if own.offset != 0
        && item.phase().is_some()
        && let Some(every) = item.outer_period()
        && let Err(RhythmError::NeverDue(step)) = (Rhythm { every, offset: 0 }).nest(own)
    {
        return Err(mistake::never_due(item, every, step));
    }
    Ok(())
}

/// Checks that the item is in a phase, and in a place that suits its `every`, `offset` and `repeat`.
pub(crate) const fn check_placement(item: NodeRef) -> Result<(), ErrorText> {
    match (bad_nesting(item), check_count(item, "every", item.get().every), validate_offset(item)) {
        (Some((_, mistake)), ..) | (None, Err(mistake), _) | (None, _, Err(mistake)) => {
            Err(mistake)
        }
        (None, Ok(()), Ok(())) => check_count(item, "repeat", item.get().repeat),
    }
}

/// Refuses a type that is no system or group. `spelled` is how the user named it.
#[track_caller]
const fn check_named(item: NodeRef, spelled: &str) {
    if let Kind::NotAnItem = item.get().kind {
        ErrorText::raise(&Err(mistake::not_an_item(spelled)));
    }
}

/// Refuses a parent that is no group, and groups nested in a loop. Only the item whose own `group` or
/// `parent` is wrong reports it, and not the items inside that one.
#[track_caller]
pub const fn check_parent(item: NodeRef, spelled: &str) {
    if let Some(parent) = item.get().parent {
        match parent.get().kind {
            Kind::Phase(_) => return,
            Kind::NotAnItem => ErrorText::raise(&Err(mistake::not_a_group(spelled))),
            _ => {}
        }
    }
    if let Some((culprit, mistake)) = bad_nesting(item)
        && culprit.is(item)
    {
        ErrorText::raise(&Err(mistake));
    }
}

/// What is wrong with an item's `before` and `after`, worked out once for all their entries.
pub struct Verdict<'a> {
    node: &'static Node,
    duty: Duty<'a>,
    wrong: Option<(usize, ErrorText)>,
}

impl<'a> Verdict<'a> {
    /// Checks the constraints of `item`, as far as the check of its crate has left that to do.
    pub const fn of(item: NodeRef, report: Option<&'a CrateReport>) -> Self {
        let duty = CrateReport::duty(report, Some(item));
        let wrong = match duty {
            Duty::Nothing | Duty::Refuse(..) => None,
            Duty::CheckAlone => invalid_constraint(item),
        };
        Self { node: item.get(), duty, wrong }
    }

    /// The index of the constraint to refuse, and the message.
    pub(crate) const fn error(&self) -> Option<(usize, &str)> {
        match (&self.wrong, self.duty) {
            (Some((index, mistake)), _) => Some((*index, mistake.as_str())),
            (None, Duty::Refuse(index, cycle)) => Some((index, cycle)),
            (None, _) => None,
        }
    }
}

/// The item's first constraint that is wrong by itself, with its index.
const fn invalid_constraint(item: NodeRef) -> Option<(usize, ErrorText)> {
    let mut index = 0;
    while let Some(constraint) = Constraint::of(item, index) {
        if let Err(mistake) = constraint.edge() {
            return Some((index, mistake));
        }
        index += 1;
    }
    None
}

/// Refuses one entry of `before` or `after`.
///
/// # Panics
/// If the mistake is at `index`, counting through `before` and then `after`.
#[track_caller]
pub const fn check_constraint(verdict: &Verdict<'_>, index: usize, spelled: &str) {
    let Node { before, after, .. } = verdict.node;
    check_named(
        if index < before.len() { before[index] } else { after[index - before.len()] },
        spelled,
    );
    if !matches!(verdict.duty, Duty::Nothing)
        && let Some((wrong, mistake)) = verdict.error()
        && wrong == index
    {
        panic!("{}", mistake);
    }
}

/// Refuses an instance whose place does not suit what its generic system, or a library, says.
///
/// # Panics
/// If it is such a one.
#[track_caller]
pub const fn check_instance(verdict: &Verdict<'_>) {
    let item = NodeRef::new(verdict.node);
    if let Some(generic) = item.instance_of()
        && check_placement(generic).is_ok()
        && item.phase().is_some()
    {
        ErrorText::raise(&check_placement(item));
    }
    if let Some((WHOLE_INSTANCE, mistake)) = verdict.error() {
        panic!("{}", mistake);
    }
}

/// Refuses an `offset` with which the item would never run.
#[track_caller]
pub const fn check_offset(item: NodeRef) {
    ErrorText::raise(&validate_offset(item));
}

/// Refuses a cycle that several libraries make together.
///
/// # Panics
/// If there is one.
#[track_caller]
pub const fn check_libraries(report: &CrateReport) {
    if let Duty::Refuse(_, cycle) = CrateReport::duty(Some(report), None) {
        panic!("{}", cycle);
    }
}

/// Refuses `every` outside the tick phases.
#[track_caller]
pub const fn check_every(item: NodeRef) {
    ErrorText::raise(&check_count(item, "every", item.get().every));
}

/// Refuses `repeat` outside the tick phases.
#[track_caller]
pub const fn check_repeat(item: NodeRef) {
    ErrorText::raise(&check_count(item, "repeat", item.get().repeat));
}

//! Finds the first change in which two traces differ.
//!
//! Up to that change the two simulations are equal. So if only one side changed a field, the other
//! side's value is the one that the first side had before.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Deref;

use super::trace::{Leaf, SystemRun, TickTrace, Trace};
use crate::diagnose::inspect::{Change, Origin, PlaceKind};
use crate::ecs::{Difference, Entity};

/// Where two traces first differ, from [`Trace::first_difference`].
///
/// It dereferences to a [`Change`], which has the tick and the system after which they differ, and that
/// to the [`Difference`], in which "ours" is the trace whose method was called.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TraceDifference(Change<Difference>);

/// Stands for the system if the simulations differed before the traces began.
const EARLIER: &str = "(an earlier tick)";
/// Stands for the system if the checksums differ and no traced value does.
const UNKNOWN: &str = "(unknown)";

impl Deref for TraceDifference {
    type Target = Change<Difference>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl fmt::Display for TraceDifference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (tick, field) = (self.tick(), &self.what);
        match self.system() {
            EARLIER => write!(
                f,
                "the simulations differ before tick {tick}, so trace earlier ticks; then {field}"
            ),
            _ => write!(f, "at tick {tick}, after {}, {field}", self.origin.writer()),
        }
    }
}

/// A value's new checksum, and the path and both leaves of each field that changed.
type NewValue<'a> = (Option<u64>, Vec<(&'a str, &'a [Leaf; 2])>);

/// A step, with names in place of indexes so that two traces can be compared.
struct NamedStep<'a> {
    writer: (&'a str, bool),
    position: u32,
    /// By whether the value is an inbox, and then by entity, kind and name. So causes tend to come
    /// first: an inbox only repeats what was sent, and a spawn explains its components.
    values: BTreeMap<(bool, Option<Entity>, PlaceKind, &'a str), NewValue<'a>>,
}

impl Trace {
    /// The first change in which two traces differ, among the ticks that both hold.
    pub fn first_difference(&self, other: &Self) -> Option<TraceDifference> {
        let theirs: BTreeMap<_, _> = other.ticks.iter().map(|it| (it.tick, it)).collect();
        self.ticks.iter().find_map(|ours| {
            let theirs = *theirs.get(&ours.tick)?;
            let found = first_in_tick(&self.named(ours), &other.named(theirs));
            let ((system, by_command), difference) = match found {
                _ if ours.checksums[0] != theirs.checksums[0] => {
                    ((EARLIER, false), found.map_or_else(|| checksums(ours, theirs), |it| it.1))
                }
                Some(found) => found,
                None if ours.checksums == theirs.checksums => return None,
                None => ((UNKNOWN, false), checksums(ours, theirs)),
            };
            let origin = Origin::new(ours.tick, system, by_command);
            Some(TraceDifference(Change { origin, what: difference }))
        })
    }

    fn named<'a>(&'a self, tick: &'a TickTrace) -> Vec<NamedStep<'a>> {
        let named = |step: &'a SystemRun| {
            let values = step.values.iter().map(|value| {
                let name = self.name(value.name);
                let fields = value.fields.iter().map(|(path, leaves)| (self.name(*path), leaves));
                let kind = PlaceKind::of(name, value.entity);
                let key = (kind == PlaceKind::Inbox, value.entity, kind, name);
                (key, (value.checksum, fields.collect()))
            });
            let writer = (self.name(step.system), step.by_command);
            NamedStep { writer, position: step.position, values: values.collect() }
        };
        tick.steps.iter().map(named).collect()
    }
}

fn checksums(ours: &TickTrace, theirs: &TickTrace) -> Difference {
    let values = [ours, theirs].map(|tick| Some(format!("{:016x}", tick.checksums[1])));
    Difference::in_field("checksum", None, (String::new(), values))
}

fn first_in_tick<'a>(
    ours: &[NamedStep<'a>],
    theirs: &[NamedStep<'a>],
) -> Option<((&'a str, bool), Difference)> {
    (0..ours.len().max(theirs.len())).find_map(|at| {
        let mut steps = [ours.get(at), theirs.get(at)];
        // Steps with other names and the same changes are one system that was renamed.
        let mut field = first_in_step(steps)?;
        if let [Some(a), Some(b)] = steps
            && a.writer != b.writer
        {
            // One of the two changed nothing on the other side. It is the one that ran first.
            let rank = |own: &NamedStep<'_>, other: &[NamedStep<'_>]| {
                (other[at..].iter().any(|later| later.writer == own.writer), own.position)
            };
            steps =
                if rank(a, theirs) <= rank(b, ours) { [Some(a), None] } else { [None, Some(b)] };
            field = first_in_step(steps).unwrap_or(field);
        }
        Some((steps[0].or(steps[1])?.writer, field))
    })
}

fn first_in_step(steps: [Option<&NamedStep<'_>>; 2]) -> Option<Difference> {
    let keys: BTreeSet<_> = steps.iter().flatten().flat_map(|step| step.values.keys()).collect();
    keys.into_iter().find_map(|key| {
        let changes = steps.map(|step| step?.values.get(key));
        if changes[0].map(|it| it.0) == changes[1].map(|it| it.0) {
            return None;
        }
        let fields = changes.map(|change| change.map_or(&[][..], |it| &it.1));
        let by_path = fields.map(|fields| fields.iter().copied().collect::<BTreeMap<_, _>>());
        let leaf = fields.into_iter().flatten().find_map(|&(path, [before, _])| {
            let now = by_path.each_ref().map(|side| side.get(path).map_or(before, |it| &it[1]));
            (now[0] != now[1]).then(|| (path.to_owned(), now.map(Leaf::text)))
        });
        Some(Difference::in_field(key.3, key.1, leaf.unwrap_or_default()))
    })
}

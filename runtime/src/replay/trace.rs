//! A trace as data: for each system's run, the fields that it changed.
//!
//! It is flat, with each name stored once, so that it is small and reading one needs no recursion.
//! A deserialized trace is untrusted, so an index into its names may be out of range.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::diagnose::inspect::{Change, Origin};
use crate::ecs::{Difference, Entity, Value};

/// What each system changed in some ticks, from [`Replay::trace`](super::Replay::trace).
///
/// It covers all that the checksum does. Serialize it to compare it with the trace of another
/// machine or another build.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trace {
    /// The names of systems, types and fields.
    pub(super) names: Vec<String>,
    pub(super) ticks: Vec<TickTrace>,
    #[serde(default)]
    pub(super) diverged_at: Option<u64>,
}

/// An index into the names.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct NameId(pub(super) u32);

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct TickTrace {
    pub(super) tick: u64,
    /// The simulation's checksum before and after.
    pub(super) checksums: [u64; 2],
    /// The steps that changed something.
    pub(super) steps: Vec<SystemRun>,
}

/// One run of a system, or the applying of its commands.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct SystemRun {
    /// How many steps of the tick came before it, with those that changed nothing.
    pub(super) position: u32,
    pub(super) system: NameId,
    pub(super) by_command: bool,
    pub(super) values: Vec<ValueChange>,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct ValueChange {
    pub(super) name: NameId,
    pub(super) entity: Option<Entity>,
    /// The checksum of the new value; `None` if the value is gone.
    pub(super) checksum: Option<u64>,
    /// The path of each leaf that changed, and the leaf before and after.
    pub(super) fields: Vec<(NameId, [Leaf; 2])>,
}

/// A value without parts. A float is kept as its bits, since not every format can hold a NaN.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Leaf {
    Absent,
    F32(u32),
    F64(u64),
    Text(Box<str>),
}

impl Leaf {
    pub(super) fn of(value: &Value) -> Self {
        match *value {
            Value::F32(it) => Self::F32(if it.is_nan() { u32::MAX } else { it.to_bits() }),
            Value::F64(it) => Self::F64(if it.is_nan() { u64::MAX } else { it.to_bits() }),
            _ => Self::Text(value.to_string().into()),
        }
    }

    pub(super) fn is_nan(&self) -> bool {
        matches!(self, Self::F32(u32::MAX) | Self::F64(u64::MAX))
    }

    pub(super) fn text(&self) -> Option<String> {
        match self {
            Self::Absent => None,
            Self::F32(bits) => Some(format!("{:?}", f32::from_bits(*bits))),
            Self::F64(bits) => Some(format!("{:?}", f64::from_bits(*bits))),
            Self::Text(text) => Some(text.to_string()),
        }
    }
}

impl Trace {
    pub(super) fn name(&self, id: NameId) -> &str {
        self.names.get(id.0 as usize).map_or("?", String::as_str)
    }

    /// The first tick, of these or of those that led to them, that ended with another checksum
    /// than the recorded one. From there on this is the trace of another game.
    pub fn diverged_at(&self) -> Option<u64> {
        self.diverged_at
    }

    /// Every change to a field, in the order in which the systems ran.
    pub fn changes(&self) -> impl Iterator<Item = FieldChange> {
        self.changes_where(|_| true)
    }

    pub(super) fn changes_where(
        &self,
        is_wanted: fn(&[Leaf; 2]) -> bool,
    ) -> impl Iterator<Item = FieldChange> {
        let steps = self.ticks.iter().flat_map(|it| it.steps.iter().map(|step| (it.tick, step)));
        let values =
            steps.flat_map(|(tick, step)| step.values.iter().map(move |it| (tick, step, it)));
        values.flat_map(move |(tick, step, value)| {
            let fields = value.fields.iter().filter(move |(_, leaves)| is_wanted(leaves));
            fields.map(move |(path, leaves)| {
                let field = (self.name(*path).to_owned(), leaves.each_ref().map(Leaf::text));
                Change {
                    origin: Origin::new(tick, self.name(step.system), step.by_command),
                    what: Difference::in_field(self.name(value.name), value.entity, field),
                }
            })
        })
    }
}

/// One change on each line.
impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(tick) = self.diverged_at {
            writeln!(f, "from tick {tick} on, this is not the game that was recorded")?;
        }
        self.changes().try_for_each(|change| writeln!(f, "{change}"))
    }
}

impl fmt::Debug for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ends = self.ticks.first().zip(self.ticks.last());
        let ticks = ends.map(|(first, last)| first.tick..=last.tick);
        f.debug_struct("Trace").field("ticks", &ticks).finish_non_exhaustive()
    }
}

/// One system's change to one field, from a [`Trace`].
pub type FieldChange = Change<Difference>;

impl FieldChange {
    /// The field before, as text; `None` if it was not there.
    pub fn before(&self) -> Option<&str> {
        self.ours()
    }

    /// The field after, as text; `None` if it is gone.
    pub fn after(&self) -> Option<&str> {
        self.theirs()
    }
}

impl fmt::Display for FieldChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (tick, writer, [before, after]) = (self.tick(), self.origin.writer(), self.shown());
        write!(f, "tick {tick}: {writer} changed {} from {before} to {after}", self.place())
    }
}

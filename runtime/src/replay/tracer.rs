//! Makes a trace, by comparing the world with a copy of its values after each system.
//!
//! Only the rows that may have been written are compared, and only by their checksums. A value is
//! described again only if that has changed, and its large lists only where they have.

use std::mem;

use rustc_hash::FxHashMap;

use super::trace::{Leaf, NameId, SystemRun, TickTrace, Trace, ValueChange};
use crate::app::App;
use crate::diagnose::inspect::{Place, alive};
use crate::ecs::{ChangeCursor, Checkpoint, Difference, Entity, InterpolationRole, Value, World};
use crate::replay::recording::ReplayError;
use crate::schedule::{Observer, Writer};

/// The most changes to fields in one trace, which keeps it within about 500 MB.
const MAX_FIELDS: usize = 1 << 22;

/// A value as it was last seen.
struct Seen {
    name: NameId,
    checksum: u64,
    value: Value,
}

/// Something that a trace follows.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Traced {
    /// That an entity is alive, so that spawns and despawns are changes too.
    Entity(Entity),
    Value(Place),
}

impl Traced {
    fn entity(self) -> Option<Entity> {
        match self {
            Self::Entity(entity) | Self::Value(Place::Component(entity, _)) => Some(entity),
            Self::Value(Place::Slot(_)) => None,
        }
    }

    fn exists(self, world: &World) -> bool {
        match self {
            Self::Entity(entity) => world.storage().locate_any(entity).is_some(),
            Self::Value(Place::Component(entity, id)) => world.cell_of(entity, id).is_some(),
            Self::Value(Place::Slot(id)) => world.slots().entry(id).is_checksummed(),
        }
    }
}

#[derive(Default)]
pub(crate) struct Tracer {
    pub(super) trace: Trace,
    name_ids: FxHashMap<String, NameId>,
    seen: FxHashMap<Traced, Seen>,
    seen_at: Checkpoint,
    checksum: Option<u64>,
    /// Until the first look is over, a new value is no change.
    has_begun: bool,
    /// The changes of the running step.
    changes: Vec<ValueChange>,
    /// The steps of the running tick that changed something, and the number of all its steps so far.
    steps: Vec<SystemRun>,
    position: u32,
    /// How many changes to fields the trace holds.
    pub(super) fields: usize,
}

impl Tracer {
    /// Starts from the world as it is.
    pub(crate) fn new(world: &World) -> Self {
        let mut tracer = Self::default();
        tracer.compare(world);
        tracer.has_begun = true;
        tracer
    }

    /// Traces the one tick that `run` runs. Whatever `run` changes before the tick, such as the
    /// orders that it delivers, is the host's change if it then calls `app.observe(Writer::HOST)`.
    pub(crate) fn tick(
        &mut self,
        app: &mut App,
        run: impl FnOnce(&mut App) -> Result<(), ReplayError>,
    ) -> Result<(), ReplayError> {
        let before = app.checksum()?;
        let outcome;
        (*self, outcome) = app.observed(mem::take(self), run);
        outcome?;
        if self.fields > MAX_FIELDS {
            return Err(ReplayError::TooLarge(format!(
                "a trace can hold at most {MAX_FIELDS} changes to fields; trace fewer ticks at a time"
            )));
        }
        let (tick, checksums) = (app.world().time().tick(), [before, app.checksum()?]);
        self.trace.ticks.push(TickTrace { tick, checksums, steps: mem::take(&mut self.steps) });
        self.position = 0;
        Ok(())
    }

    pub(crate) fn finish(self) -> Trace {
        self.trace
    }

    fn name_id(&mut self, name: &str) -> NameId {
        self.name_ids.get(name).copied().unwrap_or_else(|| {
            let id = NameId(self.trace.names.len().try_into().expect("the fields are limited"));
            self.trace.names.push(name.to_owned());
            self.name_ids.insert(name.to_owned(), id);
            id
        })
    }

    /// Adds to `changes` all that differs from what was last seen.
    fn compare(&mut self, world: &World) {
        let storage = world.storage();
        let cursor = ChangeCursor::advance(storage, &mut self.seen_at);
        let mut count = 0;
        for table in storage.simulation_tables() {
            count += table.len();
            cursor.entities(table).for_each(|rows| {
                for &entity in &table.entities()[rows] {
                    self.see(Traced::Entity(entity), 0, || (Difference::ENTITY.into(), alive()));
                }
            });
        }
        for table in storage.simulation_tables().chain(storage.simulation_sets()) {
            for (index, (component, column)) in storage.columns(table).enumerate() {
                let info = &component.data.info;
                if info.role == InterpolationRole::Copy {
                    continue;
                }
                count += table.len();
                cursor.column(table, index).for_each(|rows| {
                    for (row, &entity) in rows.clone().zip(&table.entities()[rows]) {
                        let sum = column.checksum(component.seed, row, &[entity]);
                        let traced = Traced::Value(Place::Component(entity, info.id));
                        let describe = || (info.present_name(), column.describe(row));
                        self.see(traced, sum.map_or(0, |sum| sum.value), describe);
                    }
                });
            }
        }
        let cached: Option<Vec<_>> = world.checksum().is_ok().then(|| world.slot_sums().collect());
        for (index, id) in world.slots().ids().enumerate() {
            let entry = world.slots().entry(id);
            if entry.is_checksummed() {
                let sum = match &cached {
                    Some(sums) => sums[index].checked,
                    None => entry.sum().unwrap_or(0),
                };
                count += 1;
                let describe = || (entry.present_name(), entry.slot.describe());
                self.see(Traced::Value(Place::Slot(id)), sum, describe);
            }
        }
        // `seen` now has all that exists, so something is gone only if `seen` has more than that.
        if self.seen.len() > count {
            self.find_removed(world);
        }
    }

    /// Notes a value, and adds it to `changes` if its checksum is not the one last seen. Only then is
    /// `describe` asked for its name and its contents.
    fn see(&mut self, traced: Traced, checksum: u64, describe: impl FnOnce() -> (String, Value)) {
        if self.seen.get(&traced).is_some_and(|it| it.checksum == checksum) {
            return;
        }
        let (name, value) = Value::lazily(describe);
        let (name, old) = (self.name_id(&name), self.seen.remove(&traced));
        if self.has_begun {
            let fields = self.changed_fields([old.as_ref().map(|it| &it.value), Some(&value)]);
            let entity = traced.entity();
            self.changes.push(ValueChange { name, entity, checksum: Some(checksum), fields });
        }
        self.seen.insert(traced, Seen { name, checksum, value });
    }

    fn changed_fields(&mut self, values: [Option<&Value>; 2]) -> Vec<(NameId, [Leaf; 2])> {
        let mut fields = Vec::new();
        Value::for_each_changed_leaf(values, &mut |path, leaves| {
            fields.push((self.name_id(path), leaves.map(|it| it.map_or(Leaf::Absent, Leaf::of))));
        });
        self.fields += fields.len();
        fields
    }

    fn find_removed(&mut self, world: &World) {
        let mut removed: Vec<_> = self.seen.extract_if(|traced, _| !traced.exists(world)).collect();
        removed.sort_by_key(|(traced, old)| (traced.entity(), self.trace.name(old.name)));
        for (traced, old) in removed {
            let (entity, fields) = (traced.entity(), self.changed_fields([Some(&old.value), None]));
            self.changes.push(ValueChange { name: old.name, entity, checksum: None, fields });
        }
    }
}

impl Observer for Tracer {
    fn after(&mut self, writer: Writer, world: &World) {
        let (checksum, position) = (world.checksum().ok(), self.position);
        self.position += 1;
        if mem::replace(&mut self.checksum, checksum) == checksum || self.fields > MAX_FIELDS {
            return;
        }
        self.compare(world);
        if !self.changes.is_empty() {
            let (system, values) = (self.name_id(writer.name), mem::take(&mut self.changes));
            self.steps.push(SystemRun { position, system, by_command: writer.by_command, values });
        }
    }
}

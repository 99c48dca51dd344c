//! Finds where a rerun first differs from its recording, in which values, and by which systems.
//!
//! A recording has a checksum of each tick, but values only in its saves, and nothing on systems. So
//! the checksums give the tick, and the next save gives the values. The systems are *suspects*: they
//! come from a trace of that tick as it runs today.

use std::any::TypeId;
use std::collections::BTreeSet;

use crate::app::App;
use crate::diagnose::inspect::alive;
use crate::ecs::{Difference, Entity, SlotId, Value, World};
use crate::game::calendar::WorldTime;
use crate::replay::FieldChange;
use crate::replay::layout::Layout;
use crate::replay::recording::{Recording, ReplayError};
use crate::save::{self, Names, Outline};
use crate::schedule::Writer;
use crate::time::EcsTime;

/// How a rerun differs from its recording.
#[derive(Clone, Debug, Default)]
pub(super) struct Change {
    /// The first tick that is known to differ.
    pub(super) tick: Option<u64>,
    /// The first tick from which the checksums differ although the saved values do not, as when a
    /// field has been removed. From there on only the saves are compared.
    pub(super) incomparable_from: Option<u64>,
    /// The tick of the save that has shown differences or, if there are none, of the last one compared.
    pub(super) saved_at: Option<u64>,
    pub(super) differences: Vec<Difference>,
    /// Each type that differs in that save, with the [outermost name](outermost_name) of each field that does.
    differing_fields: BTreeSet<(String, String)>,
    /// One change for each system and field, the likeliest cause first.
    pub(super) suspects: Vec<FieldChange>,
}

pub(super) struct Findings {
    layout: Layout,
    /// Whether the types may have changed since the recording.
    is_other_program: bool,
    change: Change,
    is_done: bool,
}

impl Findings {
    /// `layout` is `None` if this program has made the recording.
    pub(super) fn new(layout: Option<Layout>) -> Self {
        let (is_other_program, layout) = (layout.is_some(), layout.unwrap_or_default());
        Self { layout, is_other_program, change: Change::default(), is_done: false }
    }

    pub(super) fn layout(&self) -> &Layout {
        &self.layout
    }

    pub(super) fn all_agree(&self) -> bool {
        self.change.tick.or(self.change.incomparable_from).is_none()
    }

    /// Compares an app at the end of a tick with the recording's same tick, which has the checksum
    /// `recorded`.
    pub(super) fn compare(
        &mut self,
        app: &App,
        old: &Recording,
        recorded: Option<u64>,
    ) -> Result<(), ReplayError> {
        let tick = app.world().time().tick();
        let Some(recorded) = recorded.filter(|_| !self.is_done) else { return Ok(()) };
        if self.all_agree() {
            if self.layout.checksum(app.world())? == recorded
                || (self.is_other_program && self.layout.explain(app, old, recorded)?)
            {
                return Ok(());
            }
            self.change.tick = Some(tick);
        }
        let save = old.save_before(tick)?;
        // Where the host has loaded a game, the recording has that one in place of the tick's result.
        if save.tick != tick || !(save.is_keyframe || tick == old.first_tick()) {
            return Ok(());
        }
        let today = save::write_keyframe(app.world(), app.catalog(), &Names::AtFirstUse)?;
        let saves = outlines(app, [&today, &old.unpack(save.packed, app.catalog().limit)?])?;
        let Some([ours, theirs]) = saves else {
            self.is_done = true;
            return Ok(());
        };
        let world = app.world();
        let is_compared = |id| world.slots().entry(id).is_checksummed();
        (self.change.differences, self.change.differing_fields) =
            differences(world, ours, theirs, is_compared);
        self.change.saved_at = Some(tick);
        if !self.change.differences.is_empty() {
            self.change.tick.get_or_insert(tick);
            self.is_done = true;
        } else if self.is_other_program && self.layout.checksum(world)? != recorded {
            self.change.incomparable_from =
                self.change.incomparable_from.or(self.change.tick.take());
        } else {
            self.is_done = self.change.tick.is_some();
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Change {
        self.change
    }
}

impl Change {
    /// Traces the first tick that differs, and the one before it, in the app's new recording.
    ///
    /// Had the edited code done the same in the tick before, that one would have differed. So a system
    /// that changes a field only now is the likelier cause. One whose field does not differ in the
    /// save is left out, unless that holds for all.
    pub(super) fn find_suspects(&mut self, app: &mut App) {
        let Some(tick) = self.tick.filter(|_| self.incomparable_from.is_none()) else { return };
        // The start has no trace, and nor has a game without snapshots.
        let Some(Ok(trace)) = tick.checked_sub(1).map(|before| app.trace(before..=tick)) else {
            return;
        };
        let key = |it: &FieldChange| {
            [it.system(), it.name(), outermost_name(it.field())].map(str::to_owned)
        };
        let is_of_system =
            |it: &FieldChange| ![Writer::TICK.name, Writer::HOST.name].contains(&it.system());
        let (mut now, before): (Vec<_>, Vec<_>) =
            trace.changes().filter(is_of_system).partition(|it| it.tick() == tick);
        let before: BTreeSet<_> = before.iter().map(key).collect();
        let differs = |it: &FieldChange| {
            let own = outermost_name(it.field());
            let mut fields = self.differing_fields.iter().filter(|(name, _)| name == it.name());
            fields.any(|(_, field)| field == own || field.is_empty() || own.is_empty())
        };
        if now.iter().any(differs) {
            now.retain(differs);
        }
        now.sort_by_cached_key(|it| before.contains(&key(it)));
        let mut seen = BTreeSet::new();
        now.retain(|it| seen.insert(key(it)));
        self.suspects = now;
    }
}

/// The first name in a path that is no number. It is the same in a trace and in a save, although a
/// save leaves out a newtype, and numbers a vector's axes.
fn outermost_name(path: &str) -> &str {
    path.split('.').find(|name| name.parse::<usize>().is_err()).unwrap_or_default()
}

/// `None` if one of the saves is too large to be compared.
fn outlines(app: &App, [a, b]: [&[u8]; 2]) -> Result<Option<[Outline; 2]>, ReplayError> {
    let outline = |save| Outline::of(save, app.world(), app.catalog());
    Ok(outline(a)?.zip(outline(b)?).map(Into::into))
}

/// Whether two packed saves are known to hold the same simulation, with the same waiting orders.
pub(super) fn hold_the_same(
    app: &App,
    old: &Recording,
    [a, b]: [&[u8]; 2],
) -> Result<bool, ReplayError> {
    let limit = app.catalog().limit;
    let Some([a, b]) = outlines(app, [&old.unpack(a, limit)?, &old.unpack(b, limit)?])? else {
        return Ok(false);
    };
    let inputs: Vec<_> = app.world().input_actions().map(|(slot, _)| slot).collect();
    let has_new_slot = b.slots.iter().any(|(id, _)| a.slot(*id).is_none() && !inputs.contains(id));
    Ok(!has_new_slot && differences(app.world(), a, b, |_| true).0.is_empty())
}

/// The first differing field of each value, among the fields and slots that both saves have. It also
/// returns the [`Change::differing_fields`].
fn differences(
    world: &World,
    mut ours: Outline,
    mut theirs: Outline,
    is_compared: impl Fn(SlotId) -> bool,
) -> (Vec<Difference>, BTreeSet<(String, String)>) {
    let (mut found, mut fields) = (Vec::new(), BTreeSet::new());
    let mut compare = |name: &str, entity, values: [Option<Value>; 2]| {
        let field = match values {
            [Some(ours), Some(theirs)] if ours == theirs => None,
            [Some(mut ours), Some(mut theirs)] => {
                keep_shared_fields(&mut ours, &mut theirs);
                Value::for_each_changed_leaf([Some(&ours), Some(&theirs)], &mut |path, _| {
                    fields.insert((name.to_owned(), outermost_name(path).to_owned()));
                });
                ours.first_difference(&theirs)
            }
            values => {
                fields.insert((name.to_owned(), String::new()));
                Some((String::new(), values.map(|it| it.as_ref().map(Value::to_string))))
            }
        };
        found.extend(field.map(|field| Difference::in_field(name, entity, field)));
    };

    // These are saved with figures of the frames, and no rule decides the rest.
    let clocks = [TypeId::of::<EcsTime>(), TypeId::of::<WorldTime>()];
    let inputs: Vec<_> = world.input_actions().map(|(slot, _)| slot).collect();
    for (id, value) in std::mem::take(&mut ours.slots) {
        let entry = world.slots().entry(id);
        let is_of_game = !inputs.contains(&id) && !clocks.contains(&entry.slot.data_type().info.id);
        if let Some(at) = theirs.slots.iter().position(|it| it.0 == id)
            && is_of_game
            && is_compared(id)
        {
            compare(&entry.present_name(), None, [Some(value), Some(theirs.slots.remove(at).1)]);
        }
    }

    let sides = [&ours.entities, &theirs.entities];
    let lives = |entity: Entity| sides.map(|side| side.binary_search(&entity).is_ok());
    for &entity in sides.into_iter().flatten().filter(|&&entity| lives(entity) != [true; 2]) {
        let alive = lives(entity).map(|lives| lives.then(alive));
        compare(Difference::ENTITY, Some(entity), alive);
    }
    let names: BTreeSet<_> =
        ours.components.keys().chain(theirs.components.keys()).cloned().collect();
    for name in names {
        let mut values = [&mut ours.components, &mut theirs.components]
            .map(|it| it.remove(&name).unwrap_or_default());
        let holders: BTreeSet<_> = values.iter().flat_map(|side| side.keys()).copied().collect();
        for entity in holders.into_iter().filter(|&entity| lives(entity) == [true; 2]) {
            compare(&name, Some(entity), values.each_mut().map(|side| side.remove(&entity)));
        }
    }
    (found, fields)
}

/// Removes the fields that only one of two values has, at any depth.
fn keep_shared_fields(ours: &mut Value, theirs: &mut Value) {
    match (ours, theirs) {
        // A save holds a variant with data as a struct of one field.
        (Value::Struct(_, ours), Value::Struct(_, theirs)) if matches!((&ours[..], &theirs[..]), ([a], [b]) if a.0 != b.0) =>
            {}
        (Value::Struct(_, ours), Value::Struct(_, theirs))
        | (Value::Variant(_, ours), Value::Variant(_, theirs)) => {
            theirs.retain(|(name, _)| ours.iter().any(|own| own.0 == *name));
            ours.retain_mut(|(name, own)| {
                let other = theirs.iter_mut().find(|other| other.0 == *name);
                other.map(|other| keep_shared_fields(own, &mut other.1)).is_some()
            });
        }
        (Value::List(ours), Value::List(theirs)) => {
            ours.iter_mut().zip(theirs).for_each(|(ours, theirs)| keep_shared_fields(ours, theirs));
        }
        (Value::Map(ours), Value::Map(theirs)) => {
            ours.iter_mut().zip(theirs).for_each(|(a, b)| keep_shared_fields(&mut a.1, &mut b.1));
        }
        _ => {}
    }
}

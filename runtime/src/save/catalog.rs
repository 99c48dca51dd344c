//! What each name in a save means to one app.

use std::any::TypeId;
use std::collections::{BTreeMap, HashSet};
use std::fmt;

use super::refused::Refused;
use super::{DEFAULT_LIMIT, SPARSE, SaveError};
use crate::ecs::{DataKind, DataType, RollbackPolicy, Scope, SlotId, World, rollback_policy};
use crate::game::transform::Interpolation;
use crate::order::NodeRef;

/// Follows a system's name in a save, for the state that it has from `World::run`.
pub(super) const ON_DEMAND: &str = "()";

/// Whether an app plays a game of its own, or replays a recorded one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SaveMode {
    Play,
    /// Requests to [`Saves`](super::Saves) are dropped: a save would overwrite the player's file,
    /// and a load is in the recording. A load drops the fields and `Local`s that this build lacks.
    Replay,
}

/// What an app knows for its saves, beyond what its world has met.
#[derive(Clone, Debug)]
pub(crate) struct Catalog {
    pub(crate) mode: SaveMode,
    pub(crate) refused: Refused,
    pub(crate) limit: usize,
    pub(crate) discarded: Vec<String>,
    /// Whole names that a load drops, since a replay has found that this build lacks them.
    pub(crate) ignored: Vec<String>,
    pub(crate) renamed: Vec<(String, String)>,
    /// The tagged systems that this app leaves out, and that another of the same game may run.
    pub(crate) absent_systems: Vec<&'static str>,
    /// Every system that the program registers, and those of them that this app schedules.
    pub(crate) systems: Vec<NodeRef>,
    pub(crate) scheduled: HashSet<NodeRef>,
    /// Those that are scheduled or in a selected module. They win where two share a name.
    pub(crate) in_selected_modules: HashSet<NodeRef>,
    /// The types that the builder made transient.
    pub(crate) transient: Vec<TypeId>,
    /// The slots that had a value once Startup was over.
    pub(crate) startup_slots: Vec<SlotId>,
}

impl Default for Catalog {
    fn default() -> Self {
        Self {
            mode: SaveMode::Play,
            refused: Refused::default(),
            limit: DEFAULT_LIMIT,
            discarded: Vec::new(),
            ignored: Vec::new(),
            renamed: Vec::new(),
            absent_systems: Vec::new(),
            systems: Vec::new(),
            scheduled: HashSet::new(),
            in_selected_modules: HashSet::new(),
            transient: Vec::new(),
            startup_slots: Vec::new(),
        }
    }
}

/// What a component or a slot is called in a save.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Name {
    /// Empty but for a system's own state.
    pub(crate) system: String,
    pub(crate) kind: String,
    /// How many of the system's earlier parameters and filters are of this kind.
    pub(crate) ordinal: usize,
}

impl Name {
    pub(super) fn of_type(kind: impl Into<String>) -> Self {
        Self { system: String::new(), kind: kind.into(), ordinal: 0 }
    }

    fn has_word(&self, word: &str) -> bool {
        words(&self.system, word).chain(words(&self.kind, word)).next().is_some()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.kind)?;
        if self.ordinal > 0 {
            write!(f, " {}", self.ordinal.saturating_add(1))?;
        }
        if self.system.is_empty() || self.system == SPARSE {
            Ok(())
        } else {
            write!(f, " of {}", self.system)
        }
    }
}

/// What a load would do with a name's values, the most useful first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    Read,
    /// Under the name that release 0.1.0 gave to state from `World::run`.
    ReadUnmarked,
    Drop,
    Refuse,
}

impl Use {
    fn of(transient: bool, has_codec: bool) -> Self {
        match (transient, has_codec) {
            (true, _) => Self::Drop,
            (false, true) => Self::Read,
            (false, false) => Self::Refuse,
        }
    }
}

/// One type or slot that a name could refer to.
struct Candidate<T> {
    /// Whether it is outside the app's selection, and its use. The lowest wins. Whatever is outside the selection comes last, so that the tests of one
    /// program can each have a `Health`.
    rank: (bool, Use),
    path: String,
    target: T,
}

/// The candidates for each name, best first.
pub(super) struct Index<T>(BTreeMap<Name, Vec<Candidate<T>>>);

impl<T: Copy> Index<T> {
    fn add(&mut self, name: Name, candidate: Candidate<T>) {
        let candidates = self.0.entry(name).or_default();
        candidates
            .insert(candidates.partition_point(|other| other.rank <= candidate.rank), candidate);
    }

    /// Fails if a load could not tell what `name` means.
    pub(super) fn check(&self, name: &Name) -> Result<(), SaveError> {
        match self.0.get(name).map(Vec::as_slice) {
            Some([first, second, ..]) if first.rank == second.rank && first.rank.1 == Use::Read => {
                let mut paths = [first.path.clone(), second.path.clone()];
                paths.sort();
                Err(SaveError::SameName { name: name.to_string(), paths })
            }
            _ => Ok(()),
        }
    }

    /// Where the values of `saved` go; `None` if they are to be dropped.
    pub(super) fn find(&self, saved: &Name, catalog: &Catalog) -> Result<Option<T>, SaveError> {
        let mut name = saved.clone();
        for (old, new) in &catalog.renamed {
            if self.0.get(&name).is_none_or(|candidates| candidates[0].rank.0) {
                name.system = replace_word(&name.system, old, new);
                name.kind = replace_word(&name.kind, old, new);
            }
        }
        let best = self.0.get(&name).map(|candidates| &candidates[0]);
        let dropped = || catalog.drops(saved) || catalog.drops(&name);
        match best.map(|candidate| (candidate.rank, candidate.target)) {
            Some(((_, Use::Drop), _)) => Ok(None),
            Some(((true, _) | (_, Use::Refuse), _)) | None if dropped() => Ok(None),
            Some(((_, Use::Read | Use::ReadUnmarked), target)) => {
                self.check(&name).map(|()| Some(target))
            }
            Some(((_, Use::Refuse), _)) => Err(SaveError::NotSerializable(vec![name.to_string()])),
            None => Err(SaveError::Unknown(saved.to_string())),
        }
    }
}

impl Catalog {
    /// Whether the simulation can run `system` only through `World::run`.
    pub(super) fn is_on_demand(&self, system: NodeRef) -> bool {
        !self.scheduled.contains(&system) || rollback_policy(system) == RollbackPolicy::Transient
    }

    /// The fields or `Local`s of `name` that the game has discarded, with `Owner.field`.
    pub(super) fn discarded_fields(&self, name: &Name) -> Vec<String> {
        let paths = self.discarded.iter().filter_map(|path| path.split_once('.'));
        let is_owner = |owner: &str| {
            let old_names = self.renamed.iter().filter(|(_, new)| new == owner).map(|it| &*it.0);
            old_names.chain([owner]).any(|word| name.has_word(word))
        };
        paths.filter(|(owner, _)| is_owner(owner)).map(|(_, field)| field.to_owned()).collect()
    }

    pub(super) fn drops(&self, name: &Name) -> bool {
        self.discarded.iter().any(|word| name.has_word(word))
            || self.ignored.contains(&name.to_string())
            || self.absent_systems.contains(&name.system.as_str())
    }
}

/// The components in the world's type registry, with the copies of the interpolated ones, by name.
pub(super) fn components(world: &World) -> Index<DataType> {
    let (registry, mut types) = (&world.storage().types, BTreeMap::new());
    for (&data, scope) in registry.known().filter(|(it, _)| it.info.kind == DataKind::Component) {
        let copies = Interpolation::types_of(&data);
        for data in copies.chain([data]) {
            types.entry(data.info.id).or_insert((data, false)).1 |= scope != Scope::Unselected;
        }
    }
    let mut index = Index(BTreeMap::new());
    for (target, selected) in types.into_values() {
        let usage = Use::of(registry.is_transient(&target), target.versions.is_some());
        let path = (target.info.path)().to_owned();
        let candidate = Candidate { rank: (!selected, usage), path, target };
        index.add(Name::of_type(target.info.label()), candidate);
    }
    index
}

/// A slot with its name in a save.
pub(super) struct NamedSlot {
    pub(super) name: Name,
    pub(super) id: SlotId,
    /// For state from `World::run`, its name in release 0.1.0. That has no [`ON_DEMAND`], and
    /// its ordinal also counts the slots that the frames have for the same system.
    unmarked: Option<Name>,
}

/// Each slot of the world, sorted by name.
pub(super) fn slot_names(world: &World, is_on_demand: impl Fn(NodeRef) -> bool) -> Vec<NamedSlot> {
    let mut counts = BTreeMap::<_, usize>::new();
    let named = world.slots().ids().map(|id| {
        let entry = world.slots().entry(id);
        let info = entry.slot.data_type().info;
        let Some(owner) = entry.meta.owner else {
            return NamedSlot { name: Name::of_type(info.label()), id, unmarked: None };
        };
        let mut next_name = |suffix| {
            let (system, kind) = (format!("{}{suffix}", owner.system.name()), info.saved_kind());
            let count = counts.entry((entry.meta.key.system(), suffix, kind.clone())).or_default();
            *count += 1;
            Name { system, kind, ordinal: *count - 1 }
        };
        let name = next_name("");
        if entry.meta.policy != RollbackPolicy::Transient && is_on_demand(owner.system) {
            return NamedSlot { name: next_name(ON_DEMAND), id, unmarked: Some(name) };
        }
        NamedSlot { name, id, unmarked: None }
    });
    let mut named: Vec<_> = named.collect();
    named.sort_by(|a, b| a.name.cmp(&b.name));
    named
}

pub(super) fn slots(world: &World, is_on_demand: impl Fn(NodeRef) -> bool) -> Index<SlotId> {
    let mut index = Index(BTreeMap::new());
    for NamedSlot { name, id: target, unmarked } in slot_names(world, is_on_demand) {
        let entry = world.slots().entry(target);
        let data = entry.slot.data_type();
        let usage =
            Use::of(entry.meta.policy == RollbackPolicy::Transient, data.versions.is_some());
        let path = match entry.meta.owner {
            Some(owner) => path_of(owner.system),
            None => (data.info.path)().to_owned(),
        };
        let is_empty = !entry.slot.is_filled();
        if let Some(unmarked) = unmarked {
            let rank = (is_empty, usage.max(Use::ReadUnmarked));
            index.add(unmarked, Candidate { rank, path: path.clone(), target });
        }
        index.add(name, Candidate { rank: (is_empty, usage), path, target });
    }
    index
}

pub(super) fn path_of(system: NodeRef) -> String {
    format!("{}::{}", system.module(), system.name())
}

/// The offsets at which `word` is a whole identifier in `text`, as `Angle` is in `Prev<Angle>`.
pub(super) fn words<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(word).map(|(at, _)| at).filter(move |&at| {
        let (before, after) = (&text[..at], &text[at + word.len()..]);
        !word.is_empty() && !before.ends_with(is_letter) && !after.starts_with(is_letter)
    })
}

fn replace_word(text: &str, old: &str, new: &str) -> String {
    let (mut replaced, mut done) = (String::new(), 0);
    for at in words(text, old) {
        replaced.extend([&text[done..at], new]);
        done = at + old.len();
    }
    replaced + &text[done..]
}

//! Finds the entities that match what was typed in the search box.
//!
//! `syntax` reads the text into a `query`, with the components' `names`. `field` compares values.
//! `complete` suggests how a search could go on, and `first` runs one over the recorded ticks.

mod complete;
mod field;
mod first;
mod names;
mod query;
mod syntax;

use std::any::TypeId;
use std::mem;
use std::time::Instant;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub(super) use self::complete::completions;
pub(super) use self::first::FirstMatch;
use self::names::Names;
use self::query::Query;
use super::answer::{NoAnswer, refused};
use super::target::Id;
use super::titles::Census;
use super::walk::{Effort, PerTable, Walk};
use crate::ecs::{Entity, World};

/// The list has three groups: the entities whose title has at most the first of these numbers of
/// holders, those with at most the second, and the rest. So the ship comes before the dust.
const GROUP_LIMITS: [usize; 2] = [256, 8192];

/// An entity's place in the order of the list: its group, and its id.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Key(usize, Id);

impl Key {
    pub(super) fn entity(self) -> Entity {
        self.1.0
    }
}

/// The matches of each group, in ascending order.
#[derive(Default)]
pub(super) struct Found([Vec<Entity>; GROUP_LIMITS.len() + 1]);

impl Found {
    pub(super) fn len(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }

    /// How many come before a key, which need not be among them.
    pub(super) fn before(&self, key: Key) -> usize {
        self.count_while(key.0, |&entity| entity < key.entity())
    }

    pub(super) fn up_to(&self, key: Key) -> usize {
        self.count_while(key.0, |&entity| entity <= key.entity())
    }

    fn count_while(&self, group: usize, holds: impl Fn(&Entity) -> bool) -> usize {
        let earlier: usize = self.0.iter().take(group).map(Vec::len).sum();
        earlier + self.0.get(group).map_or(0, |own| own.partition_point(holds))
    }

    pub(super) fn from(&self, mut offset: usize) -> impl Iterator<Item = Key> {
        self.0.iter().enumerate().flat_map(move |(group, entities)| {
            let skipped = offset.min(entities.len());
            offset -= skipped;
            entities[skipped..].iter().map(move |&entity| Key(group, Id(entity)))
        })
    }

    /// A test of whether an entity is among them, for entities that come in ascending order.
    pub(super) fn ascending_test(&self) -> impl FnMut(Entity) -> bool {
        let mut groups = self.0.each_ref().map(Vec::as_slice);
        move |entity| {
            groups.iter_mut().any(|rest| {
                if rest.first().is_some_and(|&first| first < entity) {
                    *rest = &rest[rest.partition_point(|&other| other < entity)..];
                }
                let is_found = rest.first() == Some(&entity);
                *rest = &rest[usize::from(is_found)..];
                is_found
            })
        }
    }
}

/// One tab's search. It passes over the world again and again, each time in as many frames as it takes.
#[derive(Default)]
pub(super) struct Search {
    text: String,
    /// The past tick that is searched.
    at: Option<u64>,
    query: Query,
    /// The holders of each component when the search was typed. With the present numbers, entities
    /// would jump between the groups.
    holders: Option<FxHashMap<TypeId, usize>>,
    /// The pass that is under way, and what it has found so far.
    walk: Option<Walk>,
    partial: Found,
    /// What the last whole pass found, with its hint, or else what it found wrong with the search.
    outcome: Option<Result<(Found, Option<String>), String>>,
}

impl Search {
    /// Begins anew, unless this is what it searches already.
    pub(super) fn aim(&mut self, text: &str, at: Option<u64>, world: &World) {
        if (self.text.as_str(), self.at) != (text, at) {
            let holders = self.holders.take().filter(|_| self.text == text);
            *self = Self { text: text.to_owned(), at, holders, ..Self::default() };
        }
        self.holders.get_or_insert_with(|| {
            let (census, types) = (Census::of(world), &world.storage().types);
            let ids = types.registered().iter().map(|it| it.data.info.id);
            ids.map(|type_id| (type_id, census.holders(types.id(type_id)))).collect()
        });
    }

    /// Goes on with the pass, or begins the next. `worlds` are the one to search and the live one.
    pub(super) fn advance(
        &mut self,
        worlds: [&World; 2],
        deadline: Instant,
    ) -> Result<(), NoAnswer> {
        let mut walk = if let Some(walk) = self.walk.take() {
            walk
        } else {
            self.query =
                syntax::parse(&self.text, &Names::of(worlds)).map_err(NoAnswer::Refused)?;
            Walk::default()
        };
        if self.walk_on(&mut walk, worlds[0], deadline) {
            let found = mem::take(&mut self.partial);
            self.outcome = Some(self.query.hint().map(|hint| (found, hint)));
        } else {
            self.walk = Some(walk);
        }
        match &self.outcome {
            Some(Err(mistake)) => refused(mistake),
            _ => Ok(()),
        }
    }

    fn walk_on(&mut self, walk: &mut Walk, world: &World, deadline: Instant) -> bool {
        let (storage, census, mut tables) =
            (world.storage(), Census::of(world), PerTable::new(world));
        walk.run(world, deadline, |entity, at| {
            let (verdict, group) = tables.get(at.table, || {
                let table = storage.table(at.table);
                let title = census.title_of(table).map(|id| storage.types[id].data.info.id);
                let holders = title.and_then(|title| self.holders.as_ref()?.get(&title));
                let group = GROUP_LIMITS.partition_point(|limit| Some(limit) < holders);
                (self.query.verdict(world, table), group)
            });
            if verdict.unwrap_or_else(|| self.query.matches(world, entity)) {
                self.partial.0[group].push(entity);
            }
            if verdict.is_some() { Effort::Slight } else { Effort::Great }
        })
    }

    /// What the last whole pass found or, until there is one, what the first has found so far.
    pub(super) fn found(&self) -> &Found {
        if let Some(Ok((found, _))) = &self.outcome { found } else { &self.partial }
    }

    pub(super) fn hint(&self) -> Option<&str> {
        self.outcome.as_ref()?.as_ref().ok()?.1.as_deref()
    }

    pub(super) fn is_selective(&self) -> bool {
        !self.text.trim().is_empty()
    }

    pub(super) fn is_complete(&self) -> bool {
        matches!(self.outcome, Some(Ok(_)))
    }

    pub(super) fn is_scanning(&self) -> bool {
        self.walk.is_some()
    }

    pub(super) fn matches_now(&mut self, world: &World, entity: Entity) -> bool {
        world.contains(entity) && self.query.matches(world, entity)
    }

    /// The name and the text of each of the entity's fields that the search names.
    pub(super) fn fields_of(&self, world: &World, entity: Entity) -> Vec<(String, String)> {
        self.query.fields_of(world, entity)
    }
}

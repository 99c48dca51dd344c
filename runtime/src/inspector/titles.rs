//! Chooses the component that an entity goes by, such as `Ship`.
//!
//! The rarest says most about an entity. Which that is changes as the game goes on, so an entity keeps
//! the title that it was first shown with, for as long as it has that component.

use std::any::TypeId;

use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

use super::target::is_built_in;
use super::values::link;
use crate::ecs::{Column, ComponentId, DataType, Entity, InterpolationRole, Table, World};

/// Beyond this many entities, all titles are chosen anew.
const MAX_KEPT: usize = 1 << 16;

/// How common each component of a world is.
pub(super) struct Census<'w> {
    world: &'w World,
    /// For each component, how many entities have it, and in how many tables it has ever been.
    counts: Vec<(usize, usize)>,
}

impl<'w> Census<'w> {
    pub(super) fn of(world: &'w World) -> Self {
        let mut counts = vec![(0, 0); world.storage().types.registered().len()];
        for table in world.storage().tables_and_sets() {
            for id in table.components() {
                let (holders, tables) = &mut counts[id.index()];
                (*holders, *tables) = (*holders + table.len(), *tables + 1);
            }
        }
        Self { world, counts }
    }

    pub(super) fn holders(&self, id: ComponentId) -> usize {
        self.counts[id.index()].0
    }

    /// The rarest of the components that say what an entity is, and not what state it is in.
    fn most_telling(&self, components: impl Iterator<Item = ComponentId>) -> Option<ComponentId> {
        components.min_by_key(|&id| {
            let data = &self.world.storage().types[id].data;
            (prominence(id, data), self.counts[id.index()], data.info.name)
        })
    }

    /// The title for the entities of a table.
    pub(super) fn title_of(&self, table: &Table) -> Option<ComponentId> {
        self.most_telling(table.components().iter().copied())
    }
}

/// Sorts the game's lasting components first, and the previous and drawn copies last.
fn prominence(id: ComponentId, data: &DataType) -> impl Ord + use<> {
    let is_copy = data.info.role == InterpolationRole::Copy;
    (is_copy, id.is_sparse() || data.info.is_relation, is_built_in(data))
}

/// The type and the name of the title of each entity that has been shown.
#[derive(Default)]
pub(super) struct Titles(FxHashMap<Entity, (TypeId, String)>);

/// Gives titles to the entities of one world.
pub(super) struct Titling<'w> {
    pub(super) world: &'w World,
    census: Census<'w>,
    titles: &'w mut Titles,
}

impl<'w> Titling<'w> {
    pub(super) fn new(world: &'w World, titles: &'w mut Titles) -> Self {
        if titles.0.len() > MAX_KEPT {
            titles.0.clear();
        }
        Self { world, census: Census::of(world), titles }
    }

    /// A dead entity keeps the title that it had.
    fn title(&mut self, entity: Entity) -> Option<&(TypeId, String)> {
        let storage = self.world.storage();
        let given = self.titles.0.get(&entity);
        if given.is_none_or(|(type_id, _)| self.world.cell_of(entity, *type_id).is_none())
            && let Some(id) = self.census.most_telling(storage.components_of(entity).map(|it| it.0))
        {
            let info = &storage.types[id].data.info;
            self.titles.0.insert(entity, (info.id, info.shown_name()));
        }
        self.titles.0.get(&entity)
    }

    pub(super) fn link(&mut self, entity: Entity) -> Json {
        let mut json = link(entity);
        json["title"] = json!(self.title(entity).map(|(_, name)| name));
        json
    }

    /// The entity's components and where their values are, in a steady order with its title first.
    pub(super) fn components(&mut self, entity: Entity) -> Vec<(&'w DataType, &'w Column, usize)> {
        let (storage, title) = (self.world.storage(), self.title(entity).map(|it| it.0));
        let mut all: Vec<_> = storage.components_of(entity).collect();
        all.sort_by_key(|&(id, ..)| {
            let data = &storage.types[id].data;
            (Some(data.info.id) != title, prominence(id, data), data.info.name)
        });
        all.into_iter().map(|(id, column, row)| (&storage.types[id].data, column, row)).collect()
    }
}

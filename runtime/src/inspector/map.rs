//! Where each entity with a transform is, as bytes for the page to draw.
//!
//! An entity takes 17 bytes, all little-endian: two `f32` for its place, the `u64` of its id, and a
//! tag. The tag's high bit says that it matches the search, and the rest is an index into the kinds.
//! After the entities comes JSON with the names of those kinds, and then that JSON's length as a `u32`.

use std::time::Instant;

use glam::Vec3;
use serde::Deserialize;
use serde_json::json;

use super::answer::{Answer, NoAnswer, Reply};
use super::search::Search;
use super::titles::Census;
use super::walk::{Effort, PerTable, Walk};
use crate::ecs::{Entity, Table, TypeInfo, World};
use crate::game::transform::{Composition, LocalTransform, Transform2d};

const BYTES_PER_ENTITY: usize = 17;
const MATCHES: u8 = 0x80;

/// The axis of the world that is vertical on the map. The other is x.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Axis {
    Y,
    Z,
}

/// Where an entity is in world space, by whichever transform it has.
pub(super) fn position(world: &World, entity: Entity) -> Option<Vec3> {
    world.storage().components_of(entity).find_map(|(id, ..)| {
        let composition = world.storage().types[id].data.callbacks.extension::<Composition>()?;
        (composition.position)(world, entity)
    })
}

/// The transforms of one table. tickwork's own are read in place, which is ten times as fast.
#[derive(Clone, Copy)]
enum Transforms<'w> {
    None,
    Spatial(&'w [LocalTransform]),
    Flat(&'w [Transform2d]),
    Custom,
}

impl<'w> Transforms<'w> {
    fn of(world: &'w World, table: &'w Table) -> Self {
        let storage = world.storage();
        let is_transform =
            |&id| storage.types[id].data.callbacks.extension::<Composition>().is_some();
        if let Some(column) = table.column(storage.id_of::<LocalTransform>()) {
            Self::Spatial(column.values())
        } else if let Some(column) = table.column(storage.id_of::<Transform2d>()) {
            Self::Flat(column.values())
        } else if table.components().iter().any(is_transform) {
            Self::Custom
        } else {
            Self::None
        }
    }
}

/// A past tick or the present, and the vertical axis.
type Projection = (Option<u64>, Axis);

struct Pass {
    projection: Projection,
    walk: Walk,
    bytes: Vec<u8>,
    kinds: Vec<String>,
}

/// The map that is being drawn, if one has taken more than a frame.
#[derive(Default)]
pub(super) struct Map(Option<Pass>);

impl Map {
    /// `worlds` are the one to draw and the live one.
    pub(super) fn draw(
        &mut self,
        worlds: [&World; 2],
        projection: Projection,
        search: &mut Search,
        deadline: Instant,
    ) -> Answer {
        // The list keeps the search up to date, and tells what is wrong with it.
        if search.is_selective() && !search.is_complete() {
            _ = search.advance(worlds, deadline);
        }
        let begun = self.0.take().filter(|pass| pass.projection == projection);
        let mut pass = begun.unwrap_or_else(|| Pass {
            projection,
            walk: Walk::default(),
            bytes: Vec::with_capacity(worlds[0].len() * BYTES_PER_ENTITY + 4096),
            kinds: Vec::new(),
        });
        if !pass.run(worlds[0], search, deadline) {
            self.0 = Some(pass);
            return Err(NoAnswer::Pending);
        }
        let is_searched = search.is_selective() && search.is_complete();
        let legend = json!({ "kinds": pass.kinds, "is_searched": is_searched }).to_string();
        pass.bytes.extend(legend.as_bytes());
        pass.bytes.extend(u32::try_from(legend.len())?.to_le_bytes());
        Ok(Reply::Bytes(pass.bytes))
    }
}

impl Pass {
    /// Returns whether it has come to the end.
    fn run(&mut self, world: &World, search: &Search, deadline: Instant) -> bool {
        let (storage, hierarchy, census) = (world.storage(), world.hierarchy(), Census::of(world));
        let (mut tables, mut is_found) = (PerTable::new(world), search.found().ascending_test());
        let is_selective = search.is_selective();
        self.walk.run(world, deadline, |entity, at| {
            let (transforms, kind) = tables.get(at.table, || {
                let table = storage.table(at.table);
                let title = census.title_of(table).map(|id| &storage.types[id].data.info);
                let name = title.map(TypeInfo::shown_name).unwrap_or_default();
                (Transforms::of(world, table), index_of(&mut self.kinds, name))
            });
            let is_root = || hierarchy.parent(entity).is_none();
            let (place, effort) = match transforms {
                Transforms::None => return Effort::Slight,
                Transforms::Spatial(all) if is_root() => {
                    (Some(all[at.row()].position), Effort::Slight)
                }
                Transforms::Flat(all) if is_root() => {
                    (Some(all[at.row()].position.extend(0.0)), Effort::Slight)
                }
                _ => (position(world, entity), Effort::Great),
            };
            if let Some(place) = place.filter(|place| place.is_finite()) {
                let up = if self.projection.1 == Axis::Y { place.y } else { place.z };
                let mut record = [0; BYTES_PER_ENTITY];
                record[..4].copy_from_slice(&place.x.to_le_bytes());
                record[4..8].copy_from_slice(&up.to_le_bytes());
                record[8..16].copy_from_slice(&entity.to_bits().to_le_bytes());
                record[16] = if is_selective && is_found(entity) { kind | MATCHES } else { kind };
                self.bytes.extend_from_slice(&record);
            }
            effort
        })
    }
}

/// Adds the name if it is new. Those that a tag has no room for share its last index.
fn index_of(kinds: &mut Vec<String>, name: String) -> u8 {
    let index = kinds.iter().position(|kind| *kind == name).unwrap_or_else(|| {
        kinds.push(name);
        kinds.len() - 1
    });
    u8::try_from(index).unwrap_or(u8::MAX).min(!MATCHES)
}

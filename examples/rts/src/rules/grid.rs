//! Finds the units and buildings near a place.

use tickwork::glam::{IVec2, Vec2};
use tickwork::prelude::*;
use tickwork::transform::Transform2d;

use super::land;
use super::pieces::{Body, Legs};
use super::players::Owner;

pub struct Neighbour {
    pub entity: Entity,
    pub at: Vec2,
    pub radius: f32,
    pub owner: Owner,
    pub is_building: bool,
    tile: usize,
    next: Option<u32>,
}

/// A linked list for each tile. A unit is on one tile, and a building on all that it touches.
#[singleton(derived = fill)]
#[derive(Default)]
pub struct Grid {
    first: Vec<Option<u32>>,
    neighbours: Vec<Neighbour>,
}

impl Grid {
    pub fn on(&self, tile: IVec2) -> impl Iterator<Item = &Neighbour> {
        let follow = |link: Option<u32>| link.map(|link| &self.neighbours[link as usize]);
        let first = land::index(tile).and_then(|index| self.first[index]);
        std::iter::successors(follow(first), move |neighbour| follow(neighbour.next))
    }

    /// Whatever is in the square that reaches this far from `centre`. A building may come twice.
    pub fn around(&self, centre: Vec2, reach: f32) -> impl Iterator<Item = &Neighbour> {
        land::tiles(centre - reach, centre + reach).flat_map(|tile| self.on(tile))
    }
}

fn fill(world: &mut World) {
    let Grid { mut first, mut neighbours } = std::mem::take(world.singleton_mut());
    first.resize(land::TILES, None);
    neighbours.drain(..).for_each(|neighbour| first[neighbour.tile] = None);

    let pieces = world.query::<(Entity, &Transform2d, &Body, &Owner, Option<&Legs>)>();
    for (entity, at, &Body { radius }, &owner, legs) in pieces {
        let (at, is_building) = (at.position, legs.is_none());
        let reach = if is_building { radius + 0.5 } else { 0.0 };
        for tile in land::tiles(at - reach, at + reach).filter_map(land::index) {
            let next = first[tile].replace(neighbours.len() as u32);
            neighbours.push(Neighbour { entity, at, radius, owner, is_building, tile, next });
        }
    }
    world.set_singleton(Grid { first, neighbours });
}

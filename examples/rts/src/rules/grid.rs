//! Finds the units and buildings near a place.

use tickwork::glam::{IVec2, Vec2};
use tickwork::prelude::*;
use tickwork::transform::Transform2d;

use super::pieces::{Body, Legs};
use super::players::Owner;
use super::{Act, land};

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
#[singleton(derived = keep)]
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

/// A restore need not rebuild the grid, since each tick fills it before anything reads it.
fn keep(_: &mut World) {}

#[system(group = Act, first)]
fn index(grid: &mut Grid, pieces: &Query<(Entity, &Transform2d, &Body, &Owner, Option<&Legs>)>) {
    let Grid { first, neighbours } = grid;
    first.resize(land::TILES, None);
    neighbours.drain(..).for_each(|neighbour| first[neighbour.tile] = None);

    for (entity, at, &Body { radius }, &owner, legs) in pieces.iter() {
        let (at, is_building) = (at.position, legs.is_none());
        let reach = if is_building { radius + 0.5 } else { 0.0 };
        for tile in land::tiles(at - reach, at + reach).filter_map(land::index) {
            let next = first[tile].replace(neighbours.len() as u32);
            neighbours.push(Neighbour { entity, at, radius, owner, is_building, tile, next });
        }
    }
}

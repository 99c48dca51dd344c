//! The map: a square of tiles, each with at most one tree or rock.

use serde::{Deserialize, Serialize};
use tickwork::glam::{IVec2, Vec2};
use tickwork::prelude::*;
use tickwork::transform::Transform2d;

/// The map's side, in tiles.
pub const SIZE: i32 = 384;
pub const TILES: usize = (SIZE * SIZE) as usize;
pub const CENTRE: Vec2 = Vec2::splat(SIZE as f32 / 2.0);
pub const DEPOSITS: usize = 50_000;

#[derive(Clone, Copy, Debug, PartialEq, Checksum, Serialize, Deserialize)]
pub enum Resource {
    Wood,
    Stone,
}

/// A tree or a rock. One that is used up stays, as a stump or as gravel, so [`Land`] never changes.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Deposit {
    pub resource: Resource,
    pub left: u32,
}

/// The deposit on each tile. Only Startup writes it, so a snapshot need not copy it again.
#[singleton]
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Land(Vec<Option<Entity>>);

impl Land {
    pub fn at(&self, tile: IVec2) -> Option<Entity> {
        *self.0.get(index(tile)?)?
    }

    /// The deposits in the square that reaches this far from `centre`, used up or not.
    pub fn around(&self, centre: Vec2, reach: f32) -> impl Iterator<Item = Entity> {
        tiles(centre - reach, centre + reach).filter_map(|tile| self.at(tile))
    }

    /// The nearest deposit of a resource, within `reach`, that is not used up.
    pub fn nearest<'a>(
        &self,
        look_up: impl Fn(Entity) -> Option<(&'a Deposit, &'a Transform2d)>,
        resource: Resource,
        to: Vec2,
        reach: f32,
    ) -> Option<Entity> {
        let candidates = self.around(to, reach).filter_map(|entity| {
            let (deposit, at) = look_up(entity)?;
            (deposit.resource == resource && deposit.left > 0)
                .then(|| (entity, at.position.distance(to)))
        });
        candidates.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(entity, _)| entity)
    }
}

pub fn tile(at: Vec2) -> IVec2 {
    at.as_ivec2()
}

/// Where a tile is in a list of all of them, if it is on the map.
pub fn index(tile: IVec2) -> Option<usize> {
    let is_inside = (0..SIZE).contains(&tile.x) && (0..SIZE).contains(&tile.y);
    is_inside.then(|| (tile.y * SIZE + tile.x) as usize)
}

/// The map's tiles that a rectangle touches, row by row.
pub fn tiles(from: Vec2, to: Vec2) -> impl Iterator<Item = IVec2> {
    let (from, to) = (tile(from).max(IVec2::ZERO), tile(to).min(IVec2::splat(SIZE - 1)));
    (from.y..=to.y).flat_map(move |y| (from.x..=to.x).map(move |x| IVec2::new(x, y)))
}

pub fn all_tiles() -> impl Iterator<Item = IVec2> {
    tiles(Vec2::ZERO, CENTRE * 2.0)
}

pub fn clamp(at: Vec2) -> Vec2 {
    at.clamp(Vec2::splat(0.5), CENTRE * 2.0 - 0.5)
}

/// Where a player's first hall stands. Players 0 and 3 face each other, as do 1 and 2.
pub fn base(player: u8) -> Vec2 {
    let side = |bit: u8| if player & bit == 0 { -1.0 } else { 1.0 };
    CENTRE + Vec2::new(38.0 * side(1), 23.0 * side(2))
}

/// Where a player's army gathers.
pub fn camp(player: u8) -> Vec2 {
    CENTRE.lerp(base(player), 0.58)
}

/// A number from 0 to 1 that depends only on the tile and the `salt`.
pub fn chance(tile: IVec2, salt: u32) -> f32 {
    let mix = |bits: u32, with: u32| (bits ^ (bits >> 15) ^ with).wrapping_mul(0x9E37_79B1);
    let bits = [tile.x as u32, tile.y as u32, salt, 0].into_iter().fold(0x5EED, mix);
    (bits >> 8) as f32 / (1 << 24) as f32
}

/// Smooth noise from 0 to 1, with hills about `width` tiles apart.
pub fn noise(at: Vec2, width: f32, salt: u32) -> f32 {
    let (corner, within) = (tile(at / width), (at / width).fract());
    let weight = within * within * (3.0 - 2.0 * within);
    let row = |y| {
        let [left, right] = [0, 1].map(|x| chance(corner + IVec2::new(x, y), salt));
        left + (right - left) * weight.x
    };
    let top = row(0);
    top + (row(1) - top) * weight.y
}

/// The distance to the nearest road. One leads from each base to the centre.
pub fn distance_to_road(at: Vec2) -> f32 {
    let (at, end) = ((at - CENTRE).abs(), base(3) - CENTRE);
    at.distance(end * (at.dot(end) / end.length_squared()).min(1.0))
}

/// How well a deposit suits a place. Those that score highest get one.
fn wildness(tile: IVec2) -> f32 {
    let at = tile.as_vec2() + 0.5;
    let open_ground = (distance_to_road(at) - 9.5).min(at.distance(CENTRE) - 15.0);
    let natural = noise(at, 19.0, 1) + 0.5 * noise(at, 6.0, 2) + 0.55 * chance(tile, 3);
    // Woods line the open ground, so that every base has some near it.
    match open_ground + 3.0 * noise(at, 5.0, 4) - 1.5 {
        ..0.0 => 0.0,
        ..5.0 => natural + 0.3,
        _ => natural,
    }
}

pub(super) fn plant(world: &mut World) {
    let mut wildest: Vec<_> = all_tiles().map(|tile| (wildness(tile), tile)).collect();
    wildest.sort_by(|a, b| b.0.total_cmp(&a.0));
    wildest.truncate(DEPOSITS);
    // Neighbours get neighbouring rows, so the workers of one wood write to few blocks of rows.
    wildest.sort_by_key(|&(_, tile)| index(tile));

    let deposits = world.spawn_batch(wildest.iter().map(|&(_, tile)| {
        let at = tile.as_vec2() + 0.2 + 0.6 * Vec2::new(chance(tile, 5), chance(tile, 6));
        let is_rock = noise(at, 7.0, 7) > 0.8 || chance(tile, 8) < 0.04;
        let (resource, left) = if is_rock { (Resource::Stone, 120) } else { (Resource::Wood, 40) };
        let size = Vec2::splat(0.8 + 0.45 * chance(tile, 9));
        (Transform2d::from_position(at).with_scale(size), Deposit { resource, left })
    }));
    let mut land = vec![None; TILES];
    for (index, deposit) in wildest.iter().filter_map(|&(_, tile)| index(tile)).zip(deposits) {
        land[index] = Some(deposit);
    }
    world.set_singleton(Land(land));
}

//! The computer's play. It gives the same orders as a human, so a bot can send them over a session.

use tickwork::glam::{IVec2, Vec2};
use tickwork::prelude::*;
use tickwork::transform::Transform2d;

use super::Command;
use super::combat::{Attacks, Weapon};
use super::economy::{Depot, Trainer, Worker};
use super::land::{self, Land, Resource};
use super::orders::{self, Order, obey};
use super::pieces::{Kind, Legs, Site, Task};
use super::players::{Owner, PLAYERS, Players};
use crate::TICKS_PER_SECOND;

/// In the opening, an attack of this many fighters sets out every so many seconds.
const WAVE: usize = 90;
const SECONDS_PER_WAVE: u32 = 12;
/// After this the computer saves up a whole army, and leads it round the centre to a neighbour.
const OPENING_SECONDS: u32 = 60;
const ARMY: usize = 180;
/// The seats, clockwise.
const RING: [Owner; 4] = [Owner(0), Owner(1), Owner(3), Owner(2)];
const MAX_BUILDINGS: usize = 9;
const WORKERS: usize = 100;

#[system(group = Command, after = obey, every = TICKS_PER_SECOND)]
fn think(world: &mut World) {
    let second = (world.singleton::<EcsTime>().tick() / u64::from(TICKS_PER_SECOND)) as u32;
    for owner in (0..PLAYERS).map(Owner) {
        if world.singleton::<Players>().get(owner).is_computer {
            for order in plan(world, owner, second) {
                orders::carry_out(world, owner, order);
            }
        }
    }
}

/// What the computer would order in this second of the match.
pub fn plan(world: &World, owner: Owner, second: u32) -> Vec<Order> {
    let mut orders = employ(world, owner);
    orders.extend(expand(world, owner, second));
    orders.extend(recruit(world, owner, second));
    orders.extend(attack(world, owner, second));
    orders
}

/// The players who still have a hall. The last of them has won.
pub fn survivors(world: &World) -> Vec<Owner> {
    let has_hall = |owner: &Owner| world.query::<(&Owner, &Depot)>().any(|hall| hall.0 == owner);
    (0..PLAYERS).map(Owner).filter(has_hall).collect()
}

fn workers(world: &World, owner: Owner) -> impl Iterator<Item = (Entity, Vec2, Task)> {
    let all = world.query_filtered::<(Entity, &Owner, &Transform2d, &Task), With<Worker>>();
    all.filter(move |row| *row.1 == owner).map(|(unit, _, at, task)| (unit, at.position, *task))
}

/// Sends each idle worker to gather, and one in four of them for stone.
pub(super) fn employ(world: &World, owner: Owner) -> Vec<Order> {
    let (land, look_up) = (world.singleton::<Land>(), |it| world.get(it).zip(world.get(it)));
    let idle = workers(world, owner).filter(|&(.., task)| task == Task::Idle);
    let order = |(unit, at, _): (Entity, Vec2, Task)| {
        let resource =
            if unit.to_bits().is_multiple_of(4) { Resource::Stone } else { Resource::Wood };
        Some(Order::Work { units: vec![unit], on: land.nearest(look_up, resource, at, 16.0)? })
    };
    idle.filter_map(order).collect()
}

fn expand(world: &World, owner: Owner, second: u32) -> Option<Order> {
    let buildings = world.query_filtered::<(&Owner, Option<&Site>), Without<Legs>>();
    let sites: Vec<_> = buildings.filter(|row| *row.0 == owner).map(|row| row.1).collect();
    if sites.len() >= MAX_BUILDINGS || sites.iter().any(Option::is_some) {
        return None;
    }
    let kind = if sites.len() % 2 == 0 { Kind::Tower } else { Kind::Barracks };
    let luck = |salt| land::chance(IVec2::new(owner.0.into(), second.cast_signed()), salt) - 0.5;
    let at = land::base(owner.0) + Vec2::new(luck(1), luck(2)) * 18.0;
    let units = workers(world, owner).take(6).map(|(unit, ..)| unit).collect();
    (orders::can_afford(world, owner, kind) && orders::has_room(world, kind, at))
        .then_some(Order::Build { units, kind, at })
}

fn recruit(world: &World, owner: Owner, second: u32) -> impl Iterator<Item = Order> {
    let needs_workers = workers(world, owner).count() < WORKERS;
    let trainers = world.query::<(Entity, &Owner, &Trainer)>();
    let idle = trainers.filter(move |(_, of, trainer)| **of == owner && trainer.queue.is_empty());
    idle.filter_map(move |(building, _, Trainer { kinds, .. })| {
        let kind = *kinds.get((second as usize).checked_rem(kinds.len())?)?;
        (kind != Kind::Worker || needs_workers).then_some(Order::Train { building, kind })
    })
}

/// Sends the idle fighters that are nearest to an enemy's hall against it.
fn attack(world: &World, owner: Owner, second: u32) -> Option<Order> {
    if second % SECONDS_PER_WAVE != 1 {
        return None;
    }
    let halls = world.query_filtered::<(&Owner, &Transform2d), With<Depot>>();
    let enemies = halls.filter(|hall| *hall.0 != owner);
    let seat = |owner: Owner| RING.iter().position(|&it| it == owner).unwrap_or(0);
    let ((_, hall), size) = if second < OPENING_SECONDS {
        // The player opposite comes first.
        (enemies.max_by_key(|hall| hall.0.0 ^ owner.0)?, WAVE / 3..=WAVE)
    } else {
        let clockwise = |other| (RING.len() + seat(other) - seat(owner)) % RING.len();
        (enemies.min_by_key(|hall| clockwise(*hall.0))?, ARMY..=usize::MAX)
    };
    let fighters = world
        .query_filtered::<(Entity, &Owner, &Task, &Transform2d), (With<Weapon>, Without<Attacks>)>(
        );
    let idle = fighters.filter(|&(_, of, task, _)| *of == owner && *task == Task::Idle);
    let mut idle: Vec<_> =
        idle.map(|row| (row.0, row.3.position.distance(hall.position))).collect();
    idle.sort_by(|a, b| a.1.total_cmp(&b.1));
    let units: Vec<_> = idle.into_iter().take(*size.end()).map(|(unit, _)| unit).collect();
    size.contains(&units.len()).then_some(Order::March { units, to: hall.position })
}

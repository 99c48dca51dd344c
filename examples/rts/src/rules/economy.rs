//! Workers gather and build, and buildings train units.

use serde::{Deserialize, Serialize};
use tickwork::glam::Vec2;
use tickwork::prefab::{PrefabError, Prefabs};
use tickwork::prelude::*;
use tickwork::transform::Transform2d;

use super::Act;
use super::land::{self, Deposit, Land, Resource};
use super::motion::march;
use super::pieces::{Body, Cost, Kind, Legs, Site, Task, Velocity, towards};
use super::players::{MAX_UNITS, Owner, Players};

/// How much a worker carries, and how many ticks it takes to gather that.
pub const LOAD: u32 = 5;
const TICKS_PER_LOAD: u32 = 60;
/// How far from the edge of a thing a worker can work on it.
const REACH: f32 = 0.9;

#[derive(Component, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Worker {
    pub load: Option<Resource>,
    effort: u32,
}

/// A building that workers bring their loads to.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Depot;

#[derive(Component, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Trainer {
    pub kinds: Vec<Kind>,
    /// The units that are paid for, and the ticks spent on the first.
    pub queue: Vec<Kind>,
    progress: u32,
}

/// Only `get_mut` counts as a write, so the other 50,000 deposits stay out of the next snapshot.
#[system(group = Act, after = march)]
fn gather(
    at: &Transform2d,
    legs: &Legs,
    task: &mut Task,
    worker: &mut Worker,
    velocity: &mut Velocity,
    deposits: &mut Query<&mut Deposit>,
    places: &Query<&Transform2d>,
    land: &Land,
) {
    let (Task::Gather(source), None) = (*task, worker.load) else { return };
    let (Some(deposit), Some(place)) = (deposits.get(source), places.get(source)) else { return };
    let (resource, goal) = (deposit.resource, place.position);
    if deposit.left == 0 {
        let look_up = |it| deposits.get(it).zip(places.get(it));
        *task = land.nearest(look_up, resource, goal, 8.0).map_or(Task::Idle, Task::Gather);
    } else if at.position.distance(goal) > REACH {
        *velocity = towards(at, goal, legs);
    } else if worker.effort < TICKS_PER_LOAD {
        worker.effort += 1;
    } else if let Some(deposit) = deposits.get_mut(source) {
        deposit.left = deposit.left.saturating_sub(LOAD);
        *worker = Worker { load: Some(resource), effort: 0 };
    }
}

#[system(group = Act, after = gather)]
fn deliver(
    at: &Transform2d,
    legs: &Legs,
    task: &Task,
    owner: &Owner,
    worker: &mut Worker,
    velocity: &mut Velocity,
    depots: &Query<(&Transform2d, &Body, &Owner), (With<Depot>, Without<Site>)>,
    players: &mut Players,
) {
    let (Task::Gather(_), Some(load)) = (*task, worker.load) else { return };
    let ours = depots.iter().filter(|depot| depot.2 == owner);
    let gaps =
        ours.map(|(to, body, _)| (to.position, to.position.distance(at.position) - body.radius));
    match gaps.min_by(|a, b| a.1.total_cmp(&b.1)) {
        Some((depot, gap)) if gap > REACH => *velocity = towards(at, depot, legs),
        Some(_) => {
            worker.load = None;
            match load {
                Resource::Wood => players.get_mut(*owner).wood += LOAD,
                Resource::Stone => players.get_mut(*owner).stone += LOAD,
            }
        }
        None => {}
    }
}

#[system(group = Act, after = deliver, with = Worker)]
fn build(
    at: &Transform2d,
    legs: &Legs,
    task: &mut Task,
    velocity: &mut Velocity,
    sites: &mut Query<(&Transform2d, &Body, &mut Site)>,
    commands: &mut Commands,
) {
    let Task::Build(building) = *task else { return };
    match sites.get_mut(building) {
        Some((place, body, _)) if at.position.distance(place.position) > body.radius + REACH => {
            *velocity = towards(at, place.position, legs);
        }
        Some((.., Site(0))) => commands.remove::<Site>(building),
        Some((.., Site(left))) => *left -= 1,
        None => *task = Task::Idle,
    }
}

#[system(group = Act, after = build, without = Site)]
fn train(
    at: &Transform2d,
    body: &Body,
    owner: &Owner,
    trainer: &mut Trainer,
    players: &Players,
    prefabs: &Prefabs,
    time: &EcsTime,
    commands: &mut Commands,
) -> Result<(), PrefabError> {
    let Some(kind) = trainer.queue.first() else { return Ok(()) };
    let prefab = prefabs.get(kind.name())?;
    if trainer.progress < prefab.get::<Cost>().map_or(0, |cost| cost.ticks) {
        trainer.progress += 1;
    } else if players.get(*owner).units < MAX_UNITS {
        let door = at.position + Vec2::Y * (body.radius + 0.4);
        let aside = Vec2::from_angle((time.tick() % 31) as f32 / 10.0) * 2.5;
        let task = Task::March(land::clamp(door + aside));
        commands.spawn_prefab(prefab, (*owner, Transform2d::from_position(door), task));
        trainer.queue.remove(0);
        trainer.progress = 0;
    }
    Ok(())
}

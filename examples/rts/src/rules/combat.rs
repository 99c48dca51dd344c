//! Fighters pick a target, close in and strike. Fire and frost last for a while.

use serde::{Deserialize, Serialize};
use tickwork::glam::Vec2;
use tickwork::prelude::*;
use tickwork::transform::Transform2d;

use super::Act;
use super::motion::march;
use super::pieces::{Body, Health, Kind, Legs, Pieces, Site, Velocity, towards};
use super::players::{Owner, Signal};

const SIGHT: f32 = 6.0;
/// A fighter looks around once in this many ticks.
const GLANCE: u64 = 10;
const EFFECT_TICKS: u32 = 75;

#[derive(Clone, Copy, Debug, PartialEq, Checksum, Serialize, Deserialize)]
pub enum Attack {
    Sword,
    FireArrow,
    Frost,
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(requires = [Reload])]
pub struct Weapon {
    pub damage: u32,
    pub range: f32,
    pub reload: u32,
    pub attack: Attack,
}

/// The tick from which the weapon can be used again.
#[derive(Component, Clone, Default, Serialize, Deserialize)]
pub struct Reload(u64);

/// A fighter's target. tickwork removes it when the target dies.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(relation, sparse)]
pub struct Attacks(pub Entity);

/// Loses health, for this many more ticks.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(sparse)]
pub struct Burning(pub u32);

/// Walks at half speed, for this many more ticks.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(sparse, on_add = |w, e| hasten(w, e, 0.5), on_remove = |w, e| hasten(w, e, 2.0))]
pub struct Chilled(pub u32);

fn hasten(world: &mut World, unit: Entity, factor: f32) {
    if let Some(legs) = world.get_mut::<Legs>(unit) {
        legs.speed *= factor;
    }
}

/// The places are left out of the checksum, so that a rollback that shifts them shows no second blow.
#[derive(Event, Clone)]
pub struct Struck {
    pub by: Entity,
    pub attack: Attack,
    #[checksum(skip)]
    pub path: [Vec2; 2],
}

#[derive(Event, Clone)]
pub struct Died {
    pub entity: Entity,
    pub kind: Kind,
    #[checksum(skip)]
    pub at: Vec2,
}

#[system(group = Act, with = Weapon, without = [Attacks, Site])]
fn look_around(
    own: Entity,
    at: &Transform2d,
    owner: &Owner,
    pieces: &Pieces,
    owners: &Query<&Owner>,
    input: &Input<Signal>,
    time: &EcsTime,
    commands: &mut Commands,
) {
    let is_its_turn = (time.tick() + own.to_bits() % GLANCE).is_multiple_of(GLANCE);
    if !is_its_turn || input.player(owner.0).held(Signal::Retreat) {
        return;
    }
    let is_enemy = |other| owners.get(other) != Some(owner);
    if let Some((enemy, _)) = pieces.nearest_where(at.position, SIGHT, is_enemy) {
        commands.insert(own, Attacks(enemy));
    }
}

#[system(group = Act, after = [march, look_around])]
fn fight(
    own: Entity,
    at: &Transform2d,
    owner: &Owner,
    weapon: &Weapon,
    attacks: &Attacks,
    reload: &mut Reload,
    legs: Option<&Legs>,
    velocity: Option<&mut Velocity>,
    targets: &mut Query<(&Transform2d, &Body, &mut Health)>,
    input: &Input<Signal>,
    time: &EcsTime,
    struck: &mut EventWriter<Struck>,
    commands: &mut Commands,
) {
    let target = attacks.0;
    let Some((place, body, _)) = targets.get(target) else { return };
    let goal = place.position;
    let gap = goal.distance(at.position) - body.radius;
    let is_in_range = gap <= weapon.range;
    let has_lost_it = if legs.is_some() { gap > 1.5 * SIGHT } else { !is_in_range };
    if has_lost_it || input.player(owner.0).held(Signal::Retreat) {
        return commands.remove::<Attacks>(own);
    }
    if let (Some(legs), Some(velocity)) = (legs, velocity) {
        *velocity = if is_in_range { Velocity::default() } else { towards(at, goal, legs) };
    }
    if is_in_range
        && time.tick() >= reload.0
        && let Some((.., health)) = targets.get_mut(target)
    {
        reload.0 = time.tick() + u64::from(weapon.reload);
        health.lost += weapon.damage;
        struck.send(Struck { by: own, attack: weapon.attack, path: [at.position, goal] });
        match weapon.attack {
            Attack::Sword => {}
            Attack::FireArrow => commands.insert(target, Burning(EFFECT_TICKS)),
            Attack::Frost => commands.insert(target, Chilled(EFFECT_TICKS)),
        }
    }
}

#[system(group = Contacts)]
fn burn(own: Entity, burning: &mut Burning, health: &mut Health, commands: &mut Commands) {
    burning.0 -= 1;
    health.lost += u32::from(burning.0.is_multiple_of(5));
    if burning.0 == 0 {
        commands.remove::<Burning>(own);
    }
}

#[system(group = Contacts)]
fn thaw(own: Entity, chilled: &mut Chilled, commands: &mut Commands) {
    chilled.0 -= 1;
    if chilled.0 == 0 {
        commands.remove::<Chilled>(own);
    }
}

#[system(group = Contacts, after = [burn, thaw])]
fn die(
    entity: Entity,
    at: &Transform2d,
    kind: &Kind,
    health: &Health,
    died: &mut EventWriter<Died>,
    commands: &mut Commands,
) {
    if health.lost >= health.most {
        died.send(Died { entity, kind: *kind, at: at.position });
        commands.despawn(entity);
    }
}

//! A game in one file whose saves hold a large foreign type: rapier's whole world.
//!
//! Diggers mine ore and ship it, while turrets shoot at raiders. The benchmark of rebuilds edits a copy
//! of this file, so it must compile with each version of tickwork that is measured.

use std::collections::BTreeMap;

use rapier2d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle};
use serde::{Deserialize, Serialize};
use tickwork::glam::Vec2;
use tickwork::prelude::*;
use tickwork::transform::Transform2d;

#[derive(Component, Clone, Serialize, Deserialize)]
struct Health {
    most: u32,
    lost: u32,
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Body {
    radius: f32,
    mass: f32,
}

#[derive(Component, Clone, Default, Serialize, Deserialize)]
struct Thrust(Vec2);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Battery {
    charge: f32,
    capacity: f32,
}

#[derive(Component, Clone, Default, Serialize, Deserialize)]
struct Cargo {
    ore: u32,
    deliveries: Vec<u64>,
}

#[derive(Component, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
enum Job {
    #[default]
    Idle,
    Mine(Entity),
    Ship {
        to: Vec2,
    },
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Seam {
    ore: u32,
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Turret {
    range: f32,
    reload: u32,
    target: Option<Entity>,
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Raider;

#[derive(Component, Clone, Serialize, Deserialize)]
struct Stunned(u32);

#[derive(Event, Clone, Serialize, Deserialize)]
struct Hit {
    victim: Entity,
    damage: u32,
}

#[derive(Event, Clone, Serialize, Deserialize)]
struct Shipped(u32);

#[singleton]
#[derive(Clone, Default, Serialize, Deserialize)]
struct Ledger {
    money: u64,
    wrecks: u32,
    notes: Vec<String>,
}

#[singleton]
#[derive(Default, Serialize, Deserialize)]
struct Rapier {
    world: PhysicsWorld,
    bodies: BTreeMap<Entity, RigidBodyHandle>,
}

fn at(x: f32, y: f32) -> Transform2d {
    Transform2d::from_position(Vec2::new(x, y))
}

fn health(most: u32) -> Health {
    Health { most, lost: 0 }
}

#[system(group = Startup)]
fn lay_out(commands: &mut Commands, rapier: &mut Rapier) {
    rapier.world.gravity *= 0.0;
    for x in [-8.0, 0.0, 8.0] {
        commands.spawn((Seam { ore: 400 }, at(x, 10.0)));
        commands.spawn((Turret { range: 9.0, reload: 0, target: None }, at(x, -4.0)));
    }
}

#[system(group = FixedStep)]
fn hire(ledger: &mut Ledger, diggers: &Query<&Job>, commands: &mut Commands) {
    if diggers.iter().count() < 4 + usize::try_from(ledger.money / 100).unwrap_or(0) {
        let (body, battery) =
            (Body { radius: 0.4, mass: 1.0 }, Battery { charge: 9.0, capacity: 9.0 });
        let work = (Job::Idle, Cargo::default(), Thrust::default());
        commands.spawn((work, body, battery, health(30), at(0.0, 0.0)));
        ledger.money = ledger.money.saturating_sub(10);
    }
}

#[system(group = FixedStep)]
fn raid(waves: &mut Local<u32>, time: &EcsTime, commands: &mut Commands) {
    if time.tick().is_multiple_of(120) {
        **waves += 1;
        let body = Body { radius: 0.6, mass: 2.0 };
        commands.spawn((Raider, body, Thrust::default(), health(20 + **waves), at(20.0, -4.0)));
    }
}

#[system(group = FixedStep)]
fn choose_seam(job: &mut Job, from: &Transform2d, seams: &Query<(Entity, &Seam, &Transform2d)>) {
    let distance = |to: &Transform2d| from.position.distance(to.position);
    if *job == Job::Idle {
        let nearest = seams.iter().min_by(|a, b| distance(a.2).total_cmp(&distance(b.2)));
        *job = nearest.map_or(Job::Idle, |(seam, ..)| Job::Mine(seam));
    }
}

#[system(group = FixedStep, after = choose_seam, without = Stunned)]
fn steer(job: &Job, from: &Transform2d, thrust: &mut Thrust, places: &Query<&Transform2d>) {
    let goal = match *job {
        Job::Idle => None,
        Job::Mine(seam) => places.get(seam).map(|place| place.position),
        Job::Ship { to } => Some(to),
    };
    thrust.0 = goal.map_or(Vec2::ZERO, |goal| (goal - from.position).clamp_length_max(4.0));
}

#[system(group = FixedStep, with = Raider)]
fn charge_in(from: &Transform2d, thrust: &mut Thrust) {
    thrust.0 = -from.position.normalize_or_zero() * 3.0;
}

#[system(group = FixedStep, after = steer)]
fn drain(battery: &mut Battery, thrust: &mut Thrust, time: &EcsTime) {
    battery.charge = (battery.charge - 0.1 * thrust.0.length() * time.delta()).max(0.0);
    if battery.charge == 0.0 {
        thrust.0 *= 0.25;
    }
}

#[system(group = FixedStep, after = drain)]
fn recharge(battery: &mut Battery, place: &Transform2d, time: &EcsTime) {
    if place.position.length() < 3.0 {
        battery.charge = (battery.charge + 4.0 * time.delta()).min(battery.capacity);
    }
}

#[system(group = FixedStep, after = steer)]
fn mine(
    job: &mut Job,
    cargo: &mut Cargo,
    place: &Transform2d,
    seams: &mut Query<(&mut Seam, &Transform2d)>,
) {
    let Job::Mine(seam) = *job else { return };
    match seams.get_mut(seam) {
        None => *job = Job::Idle,
        Some(_) if cargo.ore >= 20 => *job = Job::Ship { to: Vec2::ZERO },
        Some((seam, site)) if seam.ore > 0 && site.position.distance(place.position) < 2.0 => {
            seam.ore -= 1;
            cargo.ore += 1;
        }
        Some(_) => {}
    }
}

#[system(group = FixedStep, after = mine)]
fn ship(
    job: &mut Job,
    cargo: &mut Cargo,
    place: &Transform2d,
    time: &EcsTime,
    shipped: &mut EventWriter<Shipped>,
) {
    if matches!(*job, Job::Ship { to } if to.distance(place.position) < 2.0) {
        shipped.send(Shipped(std::mem::take(&mut cargo.ore)));
        cargo.deliveries.push(time.tick());
        *job = Job::Idle;
    }
}

#[system(group = FixedStep, after = ship)]
fn earn(shipped: &mut EventReader<Shipped>, ledger: &mut Ledger) {
    ledger.money += shipped.read().map(|load| u64::from(load.0)).sum::<u64>();
}

#[system(group = FixedStep, after = mine)]
fn exhaust(entity: Entity, seam: &Seam, ledger: &mut Ledger, commands: &mut Commands) {
    if seam.ore == 0 {
        ledger.notes.push(format!("{entity:?} is exhausted"));
        commands.despawn(entity);
    }
}

#[system(group = FixedStep)]
fn aim(
    turret: &mut Turret,
    from: &Transform2d,
    raiders: &Query<(Entity, &Transform2d), With<Raider>>,
) {
    let mut near = raiders.iter().filter(|it| it.1.position.distance(from.position) < turret.range);
    turret.target = near.next().map(|(raider, _)| raider);
}

#[system(group = FixedStep, after = aim)]
fn fire(turret: &mut Turret, hits: &mut EventWriter<Hit>) {
    turret.reload = turret.reload.saturating_sub(1);
    if let (0, Some(victim)) = (turret.reload, turret.target) {
        hits.send(Hit { victim, damage: 7 });
        turret.reload = 20;
    }
}

#[system(group = FixedStep, after = fire)]
fn wound(hits: &mut EventReader<Hit>, healths: &mut Query<&mut Health>, commands: &mut Commands) {
    for hit in hits.read() {
        if let Some(health) = healths.get_mut(hit.victim) {
            health.lost += hit.damage;
            commands.insert(hit.victim, Stunned(10));
        }
    }
}

#[system(group = FixedStep)]
fn recover(entity: Entity, stunned: &mut Stunned, commands: &mut Commands) {
    stunned.0 = stunned.0.saturating_sub(1);
    if stunned.0 == 0 {
        commands.remove::<Stunned>(entity);
    }
}

#[system(group = FixedStep, before = wound, without = Raider)]
fn repair(health: &mut Health, battery: &Battery) {
    health.lost = health.lost.saturating_sub(u32::from(battery.charge == battery.capacity));
}

#[system(group = Physics, before = step)]
fn remove_bodies(removed: &mut EventReader<Removed<Body>>, rapier: &mut Rapier) {
    for body in removed.read().filter_map(|gone| rapier.bodies.remove(&gone.entity())) {
        rapier.world.remove_body(body);
    }
}

#[system(group = Physics, after = remove_bodies, before = step, added = Body)]
fn add_bodies(entity: Entity, body: &Body, place: &Transform2d, rapier: &mut Rapier) {
    let builder = RigidBodyBuilder::dynamic().translation(place.position.to_array().into());
    let collider = ColliderBuilder::ball(body.radius).mass(body.mass);
    let (handle, _) = rapier.world.insert(builder.linear_damping(1.0), collider);
    rapier.bodies.insert(entity, handle);
}

#[system(group = Physics, after = add_bodies, before = step)]
fn push(entity: Entity, thrust: &Thrust, rapier: &mut Rapier) {
    let body = &mut rapier.world.bodies[rapier.bodies[&entity]];
    body.reset_forces(false);
    body.add_force(thrust.0.to_array().into(), true);
}

#[system(group = Physics)]
fn step(rapier: &mut Rapier, time: &EcsTime) {
    rapier.world.integration_parameters.dt = time.delta();
    rapier.world.step();
}

#[system(group = Physics, after = step, with = Body)]
fn copy_back(entity: Entity, place: &mut Transform2d, rapier: &Rapier) {
    place.position = rapier.world.bodies[rapier.bodies[&entity]].translation().to_array().into();
}

#[system(group = Contacts, with = Raider)]
fn ram(
    from: &Transform2d,
    diggers: &Query<(Entity, &Transform2d), With<Job>>,
    hits: &mut EventWriter<Hit>,
) {
    for (victim, _) in diggers.iter().filter(|it| it.1.position.distance(from.position) < 1.1) {
        hits.send(Hit { victim, damage: 1 });
    }
}

#[system(group = Contacts, after = ram)]
fn wreck(entity: Entity, health: &Health, ledger: &mut Ledger, commands: &mut Commands) {
    if health.lost >= health.most {
        ledger.wrecks += 1;
        commands.despawn(entity);
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut app, mut later) = (App::new()?, App::new()?);
    app.step(600);
    later.load(&app.save()?)?;
    let Ledger { money, wrecks, .. } = later.world().singleton();
    println!("{money} earned and {wrecks} wrecked, with the checksum {}", later.checksum()?);
    Ok(())
}

//! A physics engine inside the tick: `cargo run -p physics`.
//!
//! A crate rests on a trapdoor over lava, beside a balloon. Each tick runs:
//!
//! | Phase | Here |
//! |---|---|
//! | FixedStep | Sets the forces, and despawns the trapdoor when its time has come |
//! | *commands apply* | So Physics finds the trapdoor gone |
//! | Physics | Brings rapier up to date, steps it, and copies the positions back |
//! | Contacts | Despawns whatever touches the lava |
//! | *commands apply* | So no later tick or frame finds what has burnt |
//!
//! Rapier's state is part of the simulation, so a snapshot holds it and the game can roll back.

use std::collections::BTreeMap;

use rapier2d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle, Vector};
use tickwork::glam::{Quat, Vec2};
use tickwork::prelude::*;

const GRAVITY: f32 = 9.81;
const MASS: f32 = 2.0;
/// From the bottom of the resting crate to the top of the lava.
const DROP: f32 = 5.0;
const TRAPDOOR_TICK: u64 = 30;

/// A box with sides of 1.
#[derive(Component, Clone, Copy)]
enum Body {
    Fixed,
    Falling,
}

#[derive(Component, Clone, Default)]
struct Force(Vec2);

#[derive(Component, Clone)]
struct Balloon;

#[derive(Component, Clone)]
struct Trapdoor;

#[derive(Component, Clone)]
struct Lava;

/// Rapier's own state. Checksums leave its world out, and see the transforms that it gives.
#[singleton]
struct Rapier {
    #[checksum(skip)]
    world: PhysicsWorld,
    #[checksum(skip)]
    bodies: BTreeMap<Entity, RigidBodyHandle>,
}

/// `PhysicsWorld` is not `Clone`, but each part of it that rapier itself would serialise is. The
/// rest is scratch space, which the next step fills again.
impl Clone for Rapier {
    fn clone(&self) -> Self {
        let Self { world, bodies } = self;
        let world = PhysicsWorld {
            gravity: world.gravity,
            integration_parameters: world.integration_parameters,
            islands: world.islands.clone(),
            broad_phase: world.broad_phase.clone(),
            narrow_phase: world.narrow_phase.clone(),
            bodies: world.bodies.clone(),
            colliders: world.colliders.clone(),
            impulse_joints: world.impulse_joints.clone(),
            multibody_joints: world.multibody_joints.clone(),
            soft_bodies: world.soft_bodies.clone(),
            ..PhysicsWorld::new()
        };
        Self { world, bodies: bodies.clone() }
    }
}

impl Default for Rapier {
    fn default() -> Self {
        let world = PhysicsWorld { gravity: Vector::NEG_Y * GRAVITY, ..PhysicsWorld::new() };
        Self { world, bodies: BTreeMap::new() }
    }
}

impl Rapier {
    fn touching(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        let colliders = self.world.bodies[self.bodies[&entity]].colliders().iter();
        colliders
            .flat_map(|&collider| self.world.contact_pairs_with(collider))
            .filter(|pair| pair.has_any_active_contact())
            .flat_map(|pair| [pair.collider1, pair.collider2])
            .filter_map(|collider| self.world.colliders[collider].user_data.try_into().ok())
            .filter_map(Entity::from_bits)
            .filter(move |&other| other != entity)
    }
}

#[system(group = FixedStep, with = Balloon)]
fn lift(force: &mut Force) {
    force.0 = Vec2::Y * MASS * GRAVITY;
}

#[system(group = FixedStep, with = Trapdoor)]
fn open(trapdoor: Entity, time: &EcsTime, commands: &mut Commands) {
    if time.tick() == TRAPDOOR_TICK {
        commands.despawn(trapdoor);
    }
}

#[system(group = Physics, before = step)]
fn remove_bodies(removed: &mut EventReader<Removed<Body>>, rapier: &mut Rapier) {
    for body in removed.read().filter_map(|gone| rapier.bodies.remove(&gone.entity())) {
        rapier.world.remove_body(body);
    }
}

#[system(group = Physics, after = remove_bodies, before = step, added = Body)]
fn add_bodies(entity: Entity, body: &Body, transform: &LocalTransform, rapier: &mut Rapier) {
    let builder = match body {
        Body::Fixed => RigidBodyBuilder::fixed(),
        Body::Falling => RigidBodyBuilder::dynamic(),
    };
    let builder = builder.translation(Vector::new(transform.position.x, transform.position.y));
    let collider = ColliderBuilder::cuboid(0.5, 0.5).mass(MASS).user_data(entity.to_bits().into());
    let (body, _) = rapier.world.insert(builder, collider);
    rapier.bodies.insert(entity, body);
}

#[system(group = Physics, after = add_bodies, before = step)]
fn apply_forces(entity: Entity, force: &Force, rapier: &mut Rapier) {
    let body = &mut rapier.world.bodies[rapier.bodies[&entity]];
    body.reset_forces(false);
    body.add_force(force.0.to_array().into(), true);
}

#[system(group = Physics)]
fn step(rapier: &mut Rapier, time: &EcsTime) {
    rapier.world.integration_parameters.dt = time.delta();
    rapier.world.step();
}

#[system(group = Physics, after = step, with = Body)]
fn copy_back(entity: Entity, transform: &mut LocalTransform, rapier: &Rapier) {
    let body = &rapier.world.bodies[rapier.bodies[&entity]];
    transform.position = Vec2::from(body.translation().to_array()).extend(0.0);
    transform.rotation = Quat::from_rotation_z(body.rotation().angle());
}

/// The ticks in which things touched the lava.
#[singleton]
#[derive(Clone, Default)]
struct Burnt(Vec<u64>);

#[system(group = Contacts, with = Lava)]
fn burn(lava: Entity, rapier: &Rapier, time: &EcsTime, burnt: &mut Burnt, commands: &mut Commands) {
    for victim in rapier.touching(lava) {
        burnt.0.push(time.tick());
        commands.despawn(victim);
    }
}

struct Scene {
    app: App,
    cargo: Entity,
    balloon: Entity,
}

impl Scene {
    fn new(builder: AppBuilder) -> Result<Self, BuildError> {
        let mut app = builder.build()?;
        let (world, at) = (app.world_mut(), |x, y| LocalTransform::from_xyz(x, y, 0.0));
        world.spawn((Lava, Body::Fixed, at(0.0, 0.0)));
        world.spawn((Trapdoor, Body::Fixed, at(0.0, DROP)));
        let cargo = world.spawn((Body::Falling, at(0.0, DROP + 1.0)));
        let balloon = world.spawn((Balloon, Body::Falling, Force::default(), at(3.0, DROP)));
        Ok(Self { app, cargo, balloon })
    }

    fn height(&self, entity: Entity) -> Option<f32> {
        self.app.world().get::<LocalTransform>(entity).map(|transform| transform.position.y)
    }

    fn burnt(&self) -> &[u64] {
        &self.app.world().singleton::<Burnt>().0
    }
}

fn main() -> Result<(), BuildError> {
    let mut scene = Scene::new(App::builder())?;
    println!("{}", scene.app.schedule());

    let mut heights = vec![DROP + 1.0];
    while let Some(height) = scene.height(scene.cargo) {
        assert!(heights.len() < 200, "the crate never burnt, and is at {height}");
        scene.app.step(1);
        heights.extend(scene.height(scene.cargo));
    }
    let gone = scene.app.world().singleton::<EcsTime>().tick();

    // Had its force come one tick late, it would have sunk by 0.16 a second.
    let sunk = DROP - scene.height(scene.balloon).expect("nothing despawns it");
    assert!(sunk.abs() < 1e-3, "the balloon sank by {sunk}");
    println!("forces come before physics: the balloon has kept its height");

    // The first tick of a fall covers about 0.0014, and a box at rest settles by far less.
    let fell = (1..).zip(heights.windows(2)).find(|(_, pair)| pair[0] - pair[1] > 1e-3);
    assert_eq!(fell.map(|(tick, _)| tick), Some(TRAPDOOR_TICK));
    println!("commands apply before physics: the trapdoor went, and the crate fell, in one tick");

    // Falling 5 from rest takes √(2 × 5 / 9.81) s, which is 60.6 ticks.
    assert!((60..=62).contains(&(gone - TRAPDOOR_TICK)), "the crate burnt in tick {gone}");
    assert_eq!(scene.burnt(), [gone]);
    println!("commands apply after contacts: the crate touched lava and went in tick {gone}");

    for fps in [30_u8, 144] {
        let mut again = Scene::new(App::builder())?;
        for _ in 0..2 * u32::from(fps) {
            again.app.tick_fixed(1.0 / f64::from(fps));
        }
        assert_eq!(again.burnt(), [gone]);
        assert_eq!(again.app.world().singleton::<Rapier>().world.bodies.len(), 2);
        println!("at {fps} fps it burns in the same tick, and its body leaves rapier");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::error::Error;

    use super::*;

    const TICKS: usize = 180;

    /// Adds crates that tumble over each other on a ledge, so that rapier has contacts to remember.
    fn scene_with_a_pile(builder: AppBuilder) -> Result<Scene, BuildError> {
        let mut scene = Scene::new(builder)?;
        let world = scene.app.world_mut();
        for index in 0..5_u8 {
            let index = f32::from(index);
            world.spawn((Body::Fixed, LocalTransform::from_xyz(10.0 + index, 0.0, 0.0)));
            let at = LocalTransform::from_xyz(11.0 + 0.4 * index, 1.5 + 1.2 * index, 0.0);
            world.spawn((Body::Falling, at));
        }
        Ok(scene)
    }

    #[test]
    fn a_game_that_rolls_back_in_every_tick_agrees_with_one_that_never_does()
    -> Result<(), Box<dyn Error>> {
        let mut plain = scene_with_a_pile(App::builder())?;
        let mut rolled = scene_with_a_pile(App::builder())?;
        for tick in 1..=TICKS {
            let snapshot = rolled.app.snapshot()?;
            // A wrong guess, which the restore must undo in rapier too.
            _ = rolled.app.world_mut().despawn(rolled.balloon);
            rolled.app.step(8);
            rolled.app.restore(&snapshot)?;

            rolled.app.step(1);
            plain.app.step(1);
            assert_eq!(rolled.app.checksums()?.compare(&plain.app.checksums()?), [], "tick {tick}");
        }
        assert_eq!((rolled.burnt().len(), rolled.height(rolled.cargo)), (1, None));
        Ok(())
    }

    #[test]
    fn the_sync_test_finds_nothing() -> Result<(), BuildError> {
        let mut scene = scene_with_a_pile(App::builder().sync_test())?;
        for _ in 0..TICKS {
            scene.app.tick_fixed(1.0 / 60.0);
        }
        assert_eq!(scene.burnt().len(), 1);
        Ok(())
    }
}

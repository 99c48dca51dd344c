//! Sparks and the camera. They move once a frame and are display entities, so however many a fast
//! machine makes, the simulation never knows.

use tickwork::glam::Vec2;
use tickwork::prelude::*;

use crate::dice::Dice;
use crate::motion::{Flat, Velocity};
use crate::ship::Ship;

const EXHAUST_SECONDS: f32 = 0.008;

/// What a spark is made of.
#[derive(Clone, Copy, Debug)]
pub enum Stuff {
    /// From a rock.
    Rock,
    /// From the ship.
    Metal,
    /// From the engine.
    Flame,
}

/// Something has broken. It is all that the simulation tells the effects.
#[derive(Event, Clone, Debug)]
#[event(transient)]
pub struct Blast {
    pub at: Vec2,
    pub radius: f32,
    pub stuff: Stuff,
}

/// A streak of light that slows and fades.
#[derive(Component, Debug)]
pub struct Spark {
    /// Where it is.
    pub place: Vec2,
    /// Units a second.
    pub velocity: Vec2,
    /// It is gone when this fires.
    pub life: Timer,
    /// What it is made of.
    pub stuff: Stuff,
}

/// The eye. Its `RenderTransform` is where it looks, shake and all.
#[derive(Component, Debug, Default)]
pub struct Camera {
    /// The player whose ship it follows.
    pub pilot: u8,
    focus: Vec2,
    shake: f32,
}

/// Its dice are its own: rolling the simulation's in a frame would change the game.
#[system(group = Update)]
fn burst(blasts: &mut EventReader<Blast>, dice: &mut Local<Dice>, commands: &mut Commands) {
    for Blast { at, radius, stuff } in blasts.read() {
        for _ in 0..48 {
            let outward = dice.vector(0.1..1.0) * radius;
            let life = Timer::once(dice.roll(0.3..1.1));
            let (place, velocity) = (at + outward / 2.0, outward * 7.0);
            commands.spawn_display(Spark { place, velocity, life, stuff });
        }
    }
}

#[system(group = Update)]
fn fade(entity: Entity, spark: &mut Spark, time: &EcsTime, commands: &mut Commands) {
    spark.place += spark.velocity * time.delta();
    spark.velocity *= (-2.5 * time.delta()).exp();
    if spark.life.tick(time).fired() {
        commands.despawn(entity);
    }
}

struct Nozzle {
    puffs: Timer,
    dice: Dice,
}

impl Default for Nozzle {
    fn default() -> Self {
        Self { puffs: Timer::repeating(EXHAUST_SECONDS), dice: Dice::default() }
    }
}

#[system(group = LateUpdate)]
fn exhaust(
    ship: &Ship,
    drawn: &RenderTransform,
    velocity: &Velocity,
    nozzle: &mut Local<Nozzle>,
    time: &EcsTime,
    commands: &mut Commands,
) {
    let Nozzle { puffs, dice } = &mut **nozzle;
    if ship.thrusting {
        for _ in 0..puffs.tick(time).count() {
            commands.spawn_display(Spark {
                place: drawn.place() - drawn.heading() * dice.roll(10.0..20.0),
                velocity: velocity.0 - drawn.heading() * 380.0 + dice.vector(0.0..70.0),
                life: Timer::once(dice.roll(0.15..0.45)),
                stuff: Stuff::Flame,
            });
        }
    }
}

/// With no `LocalTransform`, nothing but `follow` ever writes its `RenderTransform`.
#[system(group = Startup)]
fn mount_camera(commands: &mut Commands) {
    commands.spawn_display((Camera::default(), RenderTransform::default()));
}

#[system(group = Update)]
fn jolt(blasts: &mut EventReader<Blast>, cameras: &mut Query<&mut Camera>) {
    for blast in blasts.read() {
        cameras.iter_mut().for_each(|camera| camera.shake += blast.radius / 8.0);
    }
}

/// LateUpdate comes after interpolation, so it aims at where the ship is drawn in this very frame.
#[system(group = LateUpdate)]
fn follow(
    camera: &mut Camera,
    eye: &mut RenderTransform,
    ships: &Query<(&Ship, &RenderTransform), Without<Camera>>,
    time: &EcsTime,
) {
    let own = ships.iter().find(|(ship, _)| ship.pilot == camera.pilot);
    let target = own.map_or(Vec2::ZERO, |(_, drawn)| drawn.place());
    camera.focus = target.lerp(camera.focus, (-4.0 * time.delta()).exp());

    camera.shake *= (-6.0 * time.delta()).exp();
    let clock = time.total().as_secs_f32();
    let wobble = Vec2::new((clock * 71.0).sin(), (clock * 53.0).cos());
    eye.position = (camera.focus + wobble * camera.shake).extend(0.0);
}

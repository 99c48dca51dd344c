//! The players' ships and their shots.

use serde::{Deserialize, Serialize};
use tickwork::glam::Vec2;
use tickwork::prelude::*;

use crate::controls::Control;
use crate::effects::{Blast, Stuff};
use crate::motion::{Flat, Hull, Spin, Velocity, placed};
use crate::rocks::{Rocks, Strikes, strike};
use crate::screens::{Crew, Screen, Tally};

const RADIUS: f32 = 13.0;
/// How far apart the ships start.
const SPACING: f32 = 120.0;
const TURN_RATE: f32 = 4.2;
const THRUST: f32 = 620.0;
const DRAG: f32 = 1.1;
const RELOAD_SECONDS: f32 = 0.18;
const GRACE_SECONDS: f32 = 2.5;
const SHOT_SPEED: f32 = 720.0;
const SHOT_SECONDS: f32 = 0.8;

/// What a player flies.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Ship {
    /// Whether the engine is on.
    pub thrusting: bool,
    /// No rock can harm a new ship until this has finished.
    pub grace: Timer,
    reload: Timer,
    /// The player who flies it.
    pub pilot: u8,
}

impl Ship {
    fn new(pilot: u8) -> Self {
        let (grace, reload) = (Timer::once(GRACE_SECONDS), Timer::once(RELOAD_SECONDS));
        Self { thrusting: false, grace, reload, pilot }
    }

    /// Where it starts, in a row with the others.
    fn berth(&self, Crew(crew): Crew) -> LocalTransform {
        placed(Vec2::X * SPACING * (f32::from(self.pilot) - f32::from(crew - 1) / 2.0))
    }
}

/// A bolt from the ship's gun.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Shot {
    life: Timer,
}

#[system(on_enter = Screen::Playing)]
fn launch(crew: &Crew, commands: &mut Commands) {
    for ship in (0..crew.0).map(Ship::new) {
        let body = (ship.berth(*crew), Velocity::default(), Spin::default(), Hull(RADIUS));
        commands.spawn((ship, body, EndsWith(Screen::Playing)));
    }
}

#[system(group = FixedStep)]
fn fly(
    ship: &mut Ship,
    transform: &LocalTransform,
    velocity: &mut Velocity,
    spin: &mut Spin,
    input: &Input<Control>,
    time: &EcsTime,
) {
    let input = input.player(ship.pilot);
    let push = |control| f32::from(input.held(control));
    spin.0 = (push(Control::Left) - push(Control::Right)) * TURN_RATE;
    let acceleration = transform.heading() * push(Control::Thrust) * THRUST - velocity.0 * DRAG;
    velocity.0 += acceleration * time.delta();
    ship.thrusting = input.held(Control::Thrust);
}

#[system(group = FixedStep, after = fly)]
fn fire(
    ship: &mut Ship,
    transform: &LocalTransform,
    velocity: &Velocity,
    input: &Input<Control>,
    time: &EcsTime,
    commands: &mut Commands,
) {
    ship.reload.tick(time);
    let input = input.player(ship.pilot);
    // At 10 Hz a whole tap fits between two ticks, and is never seen as held.
    let trigger = input.held(Control::Fire) || input.just_pressed(Control::Fire);
    if trigger && ship.reload.is_finished() {
        ship.reload.reset();
        let muzzle = placed(transform.place() + transform.heading() * RADIUS)
            .with_rotation(transform.rotation);
        commands.spawn((
            Shot { life: Timer::once(SHOT_SECONDS) },
            // Physics moves it in this very tick. With a past, it is drawn leaving the muzzle.
            (muzzle, PrevTransform::from(muzzle)),
            Velocity(velocity.0 + transform.heading() * SHOT_SPEED),
            EndsWith(Screen::Playing),
        ));
    }
}

/// A shot strikes along all of this tick's path, or at 10 Hz it would leap over rocks.
#[system(group = Strikes)]
fn land_shots(
    entity: Entity,
    shot: &mut Shot,
    transform: &LocalTransform,
    velocity: &Velocity,
    rocks: &mut Rocks,
    time: &EcsTime,
    commands: &mut Commands,
) {
    let path = [transform.place() - velocity.0 * time.delta(), transform.place()];
    if strike(rocks, path, 2.0) || shot.life.tick(time).fired() {
        commands.despawn(entity);
    }
}

#[system(group = Strikes, last)]
fn crash(
    entity: Entity,
    ship: &mut Ship,
    transform: &LocalTransform,
    rocks: &mut Rocks,
    tally: &mut Tally,
    crew: &Crew,
    time: &EcsTime,
    blasts: &mut EventWriter<Blast>,
    commands: &mut Commands,
) {
    ship.grace.tick(time);
    if ship.grace.is_finished() && strike(rocks, [transform.place(); 2], RADIUS) {
        blasts.send(Blast { at: transform.place(), radius: 90.0, stuff: Stuff::Metal });
        tally.lives -= 1;
        if tally.lives < crew.0 {
            commands.despawn(entity);
        } else {
            commands.insert(entity, (Ship::new(ship.pilot), Velocity::default()));
            commands.teleport(entity, ship.berth(*crew));
        }
    }
}

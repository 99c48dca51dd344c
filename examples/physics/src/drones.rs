//! The players' drones. One that carries a load has a `Joint` to it, which is the rope.

use serde::{Deserialize, Serialize};
use tickwork::glam::{Vec2, vec2};
use tickwork::netplay::PresentPlayers;
use tickwork::physics2d::{
    Body, Collider, Colliders, GravityScale, HitFilter, Joint, JointKind, Layers, Locks, Mass,
    Material, Velocity,
};
use tickwork::prelude::*;

use crate::cargo::{CARGO_LAYER, Cargo};
use crate::piers::Side;

const DRONE_LAYER: u32 = 1 << 2;
const TOP_SPEED: f32 = 6.0;
const ACCELERATION: f32 = 22.0;
/// How far below a drone its hook finds cargo.
const HOOK_REACH: f32 = 1.2;
const SHORTEST_ROPE: f32 = 1.1;
/// The rate at which a load's swing dies down, per second.
const STEADYING: f32 = 2.5;

/// A player's keys.
#[derive(Action, Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the directions say it themselves")]
pub enum Control {
    Left,
    Right,
    Up,
    Down,
    /// While it is held, the drone hooks what is below it, and keeps it.
    Hook,
}

/// A drone, and what its pilot wants of it in this tick.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Drone {
    /// Whose it is.
    pub side: Side,
    /// Whether that player is present. If not, the computer flies it.
    pub has_player: bool,
    /// Where to fly, as a share of the top speed.
    pub stick: Vec2,
    /// Whether its hook is out.
    pub is_hooking: bool,
}

/// The systems that say what each drone is to do.
#[group(parent = FixedStep)]
pub struct Pilots;

#[system(group = Startup)]
fn launch(commands: &mut Commands) {
    for side in Side::BOTH {
        commands.spawn((
            Drone { side, has_player: false, stick: Vec2::ZERO, is_hooking: false },
            Transform2d::from_xy(side.pier_x(), 5.0),
            (Body::Dynamic, Mass(4.0), GravityScale(0.0), Locks::ROTATION),
            (Collider::cuboid(0.6, 0.25), Layers { member_of: DRONE_LAYER, ..Layers::default() }),
        ));
    }
    // A fence keeps the drones in sight and out of the sea. All else passes through it.
    let corners = [(-12.0, 0.0), (12.0, 0.0), (12.0, 12.0), (-12.0, 12.0), (-12.0, 0.0)];
    let only_drones = Layers { collides_with: DRONE_LAYER, ..Layers::default() };
    let slippery = Material { friction: 0.0, ..Material::default() };
    commands.spawn((Collider::polyline(corners.map(Vec2::from)), only_drones, slippery));
}

#[system(group = Pilots)]
pub fn obey_player(drone: &mut Drone, input: &Input<Control>, players: &PresentPlayers) {
    drone.has_player = players.contains(drone.side.player());
    if drone.has_player {
        let keys = input.player(drone.side.player());
        let axis = |less, more| f32::from(keys.held(more)) - f32::from(keys.held(less));
        drone.stick = vec2(axis(Control::Left, Control::Right), axis(Control::Down, Control::Up));
        drone.is_hooking = keys.held(Control::Hook);
    }
}

/// The velocity changes only so fast, so a drone shoves with a limited force, and can be shoved.
#[system(group = FixedStep, after = Pilots)]
fn fly(drone: &Drone, velocity: &mut Velocity, time: &EcsTime) {
    let wanted = drone.stick.clamp_length_max(1.0) * TOP_SPEED;
    velocity.linear = velocity.linear.move_towards(wanted, ACCELERATION * time.delta());
}

#[system(group = FixedStep, after = Pilots, without = Joint)]
fn hook(
    entity: Entity,
    drone: &Drone,
    at: &Transform2d,
    cargo: &Query<&Transform2d, With<Cargo>>,
    colliders: &Colliders,
    commands: &mut Commands,
) {
    let only_cargo = HitFilter::SOLID.on_layers(CARGO_LAYER);
    if drone.is_hooking
        && let Some(hit) =
            colliders.cast_shape(&Collider::ball(0.3), *at, Vec2::NEG_Y, HOOK_REACH, only_cargo)
        && let Some(load) = cargo.get(hit.body)
    {
        // The rope is tied straight above the load's centre, so the load hangs as it lay.
        let knot = Vec2::from_angle(-load.rotation).rotate(Vec2::Y * 0.15);
        let length = at.position.distance(load.transform_point(knot)).max(SHORTEST_ROPE);
        let rope = Joint::new(JointKind::Rope { length }).to(hit.body).colliding();
        commands.insert(entity, rope.with_anchors(Vec2::ZERO, knot));
    }
}

/// Steadies the load, or lets it go. It keeps its speed then, so a drone can throw it.
#[system(group = FixedStep, after = fly, without = Cargo)]
fn carry(
    entity: Entity,
    drone: &Drone,
    rope: &Joint,
    velocity: &Velocity,
    cargo: &mut Query<&mut Velocity, With<Cargo>>,
    time: &EcsTime,
    commands: &mut Commands,
) {
    match rope.other.and_then(|load| cargo.get_mut(load)) {
        Some(load) if drone.is_hooking => {
            let share = STEADYING * time.delta();
            load.linear.x += (velocity.linear.x - load.linear.x) * share;
            load.angular -= load.angular * share;
        }
        _ => commands.remove::<Joint>(entity),
    }
}

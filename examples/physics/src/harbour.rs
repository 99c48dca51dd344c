//! The machinery between the piers: a barge with a seesaw, and a wrecking ball under a trolley.

use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};
use tickwork::glam::{Vec2, vec2};
use tickwork::physics2d::{Body, Collider, Damping, Joint, JointKind, Layers, Mass};
use tickwork::prelude::*;

const LINKS: u8 = 8;
const HALF_LINK: f32 = 0.36;
const BALL_RADIUS: f32 = 0.75;

/// On no layer, so it collides with nothing.
pub const INTANGIBLE: Layers = Layers { member_of: 0, collides_with: 0 };

/// A part of the harbour's machinery.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Fitting {
    /// It catches the cargo, and rolls in the swell.
    Barge,
    /// A board on the barge, which flings what lies on one end when cargo lands on the other.
    Seesaw,
    /// It runs to and fro above the harbour, and so keeps the wrecking ball swinging.
    Trolley,
    /// One of the chain's.
    Link,
    /// The wrecking ball.
    Ball,
}

/// Moves a kinematic body to and fro. Whatever lies on it or hangs from it follows.
#[derive(Component, Clone, Serialize, Deserialize)]
struct Sway {
    middle: Vec2,
    /// How far it goes to each side.
    reach: f32,
    /// How far it tilts to each side, in radians.
    roll: f32,
    cycle: Timer,
}

impl Sway {
    fn body(middle: Vec2, reach: f32, roll: f32, seconds: f32) -> impl Bundle {
        let sway = Self { middle, reach, roll, cycle: Timer::repeating(seconds) };
        (sway, Body::Kinematic, Transform2d::from_position(middle))
    }
}

#[system(group = FixedStep)]
fn sway(sway: &mut Sway, at: &mut Transform2d, time: &EcsTime) {
    sway.cycle.tick(time);
    // glam's sine has the same bits on every platform, which that of `f32` has not.
    let swing = Vec2::from_angle(TAU * sway.cycle.fraction()).y;
    at.position.x = sway.middle.x + sway.reach * swing;
    at.rotation = sway.roll * swing;
}

#[system(group = Startup)]
fn moor_barge(commands: &mut Commands) {
    let (middle, pivot) = (vec2(0.0, 0.3), vec2(0.0, 1.05));
    let hull = Collider::cuboid(4.8, 0.5);
    let barge = commands.spawn((Fitting::Barge, hull, Sway::body(middle, 0.5, 0.04, 7.0)));

    let hinge = Joint::new(JointKind::Revolute).to(barge).with_anchors(Vec2::ZERO, pivot);
    let board = (Body::Dynamic, Collider::cuboid(1.8, 0.08), hinge.colliding());
    commands.spawn((Fitting::Seesaw, board, Transform2d::from_position(middle + pivot)));
}

#[system(group = Startup)]
fn hang_wrecking_ball(commands: &mut Commands) {
    let mut end = vec2(0.0, 12.6);
    let mut above = commands.spawn((Fitting::Trolley, Sway::body(end, 2.6, 0.0, 7.5)));
    let mut anchor = Vec2::ZERO;

    let link = (Fitting::Link, Collider::cuboid(0.08, HALF_LINK), Mass(1.0), INTANGIBLE);
    let ball = (Fitting::Ball, Collider::ball(BALL_RADIUS), Mass(15.0), Layers::default());
    let chain = (0..LINKS).map(|_| (link.clone(), HALF_LINK)).chain([(ball, BALL_RADIUS)]);
    for (part, half_length) in chain {
        let top = Vec2::Y * half_length;
        let hinge = Joint::new(JointKind::Revolute).to(above).with_anchors(top, anchor);
        let air = Damping { linear: 0.15, angular: 1.0 };
        let at = Transform2d::from_position(end - top);
        above = commands.spawn((part, at, Body::Dynamic, hinge, air));
        (end, anchor) = (end - 2.0 * top, -top);
    }
}

//! Draws the bodies, each at its `Render<Transform2d>`.

use macroquad::prelude::Color;
use skyhook::{Cargo, Drone, Fitting, Pier};
use tickwork::glam::{Vec2, vec2};
use tickwork::physics2d::{Collider, Joint, Velocity};
use tickwork::prelude::*;

use crate::pen::{CREAM, GOLD, INK, Pen, STEEL, colour_of};
use crate::{backdrop, specks};

const PINE: Color = Color::from_hex(0xe8_b062);
const OAK: Color = Color::from_hex(0xa8_6a38);
const MOSS: Color = Color::from_hex(0x6f_b56a);
const RUST: Color = Color::from_hex(0xc8_4a38);
const ROPE: Color = Color::from_hex(0xff_ffff);

type Drawn = Render<Transform2d>;

pub fn draw(world: &World) {
    let (pen, seconds) = (Pen::new(), world.singleton::<EcsTime>().total().as_secs_f32());
    backdrop::draw_behind(pen, seconds);
    for (it, at) in world.query::<(&Pier, &Drawn)>() {
        pier(pen.at(at), it);
    }
    for (&it, shape, at) in world.query::<(&Fitting, Option<&Collider>, &Drawn)>() {
        fitting(pen.at(at), it, shape.map_or(Vec2::ZERO, half_size));
    }
    for (&it, at) in world.query::<(&Cargo, &Drawn)>() {
        cargo(pen.at(at), it);
    }
    for (it, velocity, rope, at) in world.query::<(&Drone, &Velocity, Option<&Joint>, &Drawn)>() {
        if let Some(knot) = rope.and_then(|rope| knot(world, rope)) {
            pen.line(at.position, knot, 0.07, ROPE);
            pen.disc(knot, 0.11, colour_of(it.side));
        } else {
            hook(pen.at(at), if it.is_hooking { 1.4 } else { 0.45 });
        }
        drone(pen.at(&at.with_rotation(-0.05 * velocity.linear.x)), it, seconds);
    }
    specks::draw(pen, world);
    backdrop::draw_sea(pen, seconds);
}

fn half_size(shape: &Collider) -> Vec2 {
    match *shape {
        Collider::Cuboid { half_extents } => half_extents,
        Collider::Ball { radius } => Vec2::splat(radius),
        _ => Vec2::ZERO,
    }
}

/// Where a rope is tied to its load.
fn knot(world: &World, rope: &Joint) -> Option<Vec2> {
    Some(world.get::<Drawn>(rope.other?)?.transform_point(rope.other_anchor))
}

fn pier(pen: Pen, pier: &Pier) {
    for x in [-1.2, 1.2] {
        pen.line((x, 0.0), (x, -3.0), 0.3, INK);
        pen.line((x, -0.2), (-x, -1.6), 0.1, INK);
    }
    pen.rectangle(Vec2::ZERO, (1.7, 0.25), INK);
    pen.rectangle((0.0, 0.17), (1.7, 0.08), colour_of(pier.side));
}

fn fitting(pen: Pen, fitting: Fitting, half_size: Vec2) {
    let Vec2 { x, y } = half_size;
    match fitting {
        Fitting::Barge => {
            pen.polygon([(-0.4, y), (0.4, y), (0.0, y + 0.55)], INK);
            pen.polygon([(-x, y), (x, y), (x - 0.3, -y), (0.3 - x, -y)], RUST);
            pen.rectangle((0.0, y - 0.07), (x, 0.07), INK);
            for porthole in [-3.6, -1.8, 0.0, 1.8, 3.6] {
                pen.disc((porthole, 0.1), 0.13, CREAM);
            }
        }
        Fitting::Seesaw => {
            pen.rectangle(Vec2::ZERO, half_size, GOLD);
            pen.disc(Vec2::ZERO, 0.13, INK);
        }
        Fitting::Trolley => {
            pen.rectangle(Vec2::ZERO, (0.6, 0.2), GOLD);
            pen.disc((-0.38, 0.2), 0.16, STEEL);
            pen.disc((0.38, 0.2), 0.16, STEEL);
        }
        Fitting::Link => {
            pen.line((0.0, -y), (0.0, y), 0.08, INK);
            pen.rectangle(Vec2::ZERO, (0.11, y - 0.12), INK);
            pen.rectangle(Vec2::ZERO, (0.04, y - 0.19), STEEL);
        }
        Fitting::Ball => {
            pen.disc(Vec2::ZERO, x, INK);
            pen.disc((-0.25, 0.28), 0.2, STEEL);
        }
    }
}

fn cargo(pen: Pen, cargo: Cargo) {
    let half_size = cargo.half_size();
    let inner @ Vec2 { x, y } = half_size - 0.1;
    match cargo {
        Cargo::Crate => {
            pen.rectangle(Vec2::ZERO, half_size, OAK);
            pen.rectangle(Vec2::ZERO, inner, PINE);
            pen.line(inner, -inner, 0.1, OAK);
            pen.line((-x, y), (x, -y), 0.1, OAK);
        }
        Cargo::Chest => {
            pen.rectangle(Vec2::ZERO, half_size, MOSS);
            for rib in [-0.5, -0.25, 0.0, 0.25, 0.5] {
                pen.line((rib, -y), (rib, y), 0.08, INK.with_alpha(0.3));
            }
        }
        Cargo::Plank => {
            pen.rectangle(Vec2::ZERO, half_size, OAK);
            pen.rectangle(Vec2::ZERO, half_size - 0.05, CREAM);
        }
        Cargo::Barrel => {
            pen.disc(Vec2::ZERO, half_size.x, INK);
            pen.disc(Vec2::ZERO, half_size.x - 0.06, RUST);
            pen.rectangle(Vec2::ZERO, (x, 0.07), CREAM);
        }
    }
}

fn hook(pen: Pen, length: f32) {
    pen.line(Vec2::ZERO, (0.0, -length), 0.05, INK);
    pen.polygon([(0.0, 0.1 - length), (-0.16, -0.1 - length), (0.16, -0.1 - length)], GOLD);
}

fn drone(pen: Pen, drone: &Drone, seconds: f32) {
    let blade = 0.24 + 0.12 * (40.0 * seconds).sin();
    pen.line((-0.55, 0.05), (0.55, 0.05), 0.1, INK);
    for x in [-0.52, 0.52] {
        pen.line((x, 0.0), (x, 0.26), 0.1, INK);
        pen.rectangle((x, 0.26), (blade, 0.03), CREAM);
    }
    pen.disc(Vec2::ZERO, 0.34, colour_of(drone.side));
    pen.disc(drone.stick * 0.07, 0.18, CREAM);
    pen.disc(drone.stick * 0.13 - vec2(0.0, 0.02), 0.09, INK);
}

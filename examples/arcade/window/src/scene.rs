//! Draws the arena. It reads `RenderTransform` and `Render`, never what the simulation writes.

use std::f32::consts::TAU;

use arcade::{ARENA_RADIUS, Camera, Flat, Guard, Mote, Rock, Ship, Shot, Spark, Stuff};
use macroquad::prelude::{Color, clear_background};
use tickwork::glam::Vec2;
use tickwork::prelude::*;

use crate::pen::{AMBER, CYAN, LIME, NIGHT, PINK, Pen, RED, VIOLET, WHITE};

const ZOOM: f32 = 0.85;

pub const SHIP: [Vec2; 4] =
    [Vec2::new(0.0, 20.0), Vec2::new(-14.0, -14.0), Vec2::new(0.0, -7.0), Vec2::new(14.0, -14.0)];

pub fn draw(world: &World) {
    let eye = world.query_filtered::<&RenderTransform, With<Camera>>().single();
    let pen = Pen::new(eye.map_or(Vec2::ZERO, Flat::place), ZOOM);

    clear_background(NIGHT);
    arena(pen);
    for mote in world.query::<&Render<Mote>>() {
        let colour =
            Color::from_vec(VIOLET.with_alpha(0.6).to_vec().lerp(LIME.to_vec(), mote.glow));
        pen.square(mote.place, 2.2 + 2.0 * mote.glow, colour);
    }
    for (rock, drawn) in world.query::<(&Rock, &RenderTransform)>() {
        let corners = compass(rock.outline.len()).zip(rock.outline).map(|(way, far)| way * far);
        outline(pen, drawn, corners, AMBER);
    }
    world.query::<&Spark>().for_each(|each| spark(pen, each));
    for drawn in world.query_filtered::<&RenderTransform, With<Shot>>() {
        pen.glow(&[drawn.place(), drawn.place() + drawn.heading() * 14.0], 3.0, WHITE);
    }
    for drawn in world.query_filtered::<&RenderTransform, With<Guard>>() {
        outline(pen, drawn, compass(6).map(|way| way * Guard::RADIUS), LIME);
    }
    for (ship, drawn) in world.query::<(&Ship, &RenderTransform)>() {
        let colour = if ship.pilot == 0 { CYAN } else { PINK };
        outline(pen, drawn, SHIP, colour);
        let bubble = colour.with_alpha(0.6 * (1.0 - ship.grace.fraction()));
        pen.glow(&circle(drawn.place(), 31.0), 1.5, bubble);
    }
}

fn arena(pen: Pen) {
    let faint = VIOLET.with_alpha(0.1);
    for way in compass(12) {
        pen.line(way * ARENA_RADIUS / 4.0, way * ARENA_RADIUS, 1.5, faint);
    }
    for share in [0.25, 0.5, 0.75] {
        let ring = circle(Vec2::ZERO, ARENA_RADIUS * share);
        ring.windows(2).for_each(|pair| pen.line(pair[0], pair[1], 1.5, faint));
    }
    pen.glow(&circle(Vec2::ZERO, ARENA_RADIUS), 4.0, VIOLET);
}

fn spark(pen: Pen, spark: &Spark) {
    let colour = match spark.stuff {
        Stuff::Rock => AMBER,
        Stuff::Metal => CYAN,
        Stuff::Flame => RED,
    };
    let tail = spark.place - spark.velocity * 0.04;
    pen.glow(&[tail, spark.place], 2.0, colour.with_alpha(0.9 - 0.9 * spark.life.fraction()));
}

/// A shape whose corners are given in the entity's own space.
fn outline(
    pen: Pen,
    drawn: &RenderTransform,
    corners: impl IntoIterator<Item = Vec2>,
    colour: Color,
) {
    let in_world = |corner: Vec2| drawn.transform_point(corner.extend(0.0)).truncate();
    pen.shape(drawn.place(), corners.into_iter().map(in_world), colour);
}

/// Directions at even angles.
#[expect(clippy::cast_precision_loss, reason = "the counts are small")]
fn compass(points: usize) -> impl Iterator<Item = Vec2> {
    (0..points).map(move |point| Vec2::from_angle(TAU * point as f32 / points as f32))
}

fn circle(middle: Vec2, radius: f32) -> Vec<Vec2> {
    compass(96).chain([Vec2::X]).map(|way| middle + way * radius).collect()
}

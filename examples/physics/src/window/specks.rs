//! Dust, spray and confetti. They are display entities, so the simulation never knows of them.

use macroquad::prelude::Color;
use macroquad::rand::gen_range;
use skyhook::{Pier, Scored, Splash};
use tickwork::glam::{Vec2, vec2};
use tickwork::physics2d::ContactStarted;
use tickwork::prelude::*;

use crate::pen::{CREAM, GOLD, Pen, colour_of};

const SPRAY: Color = Color::from_hex(0xbf_e4ff);
/// A contact with less impulse than this raises no dust.
const HARD_KNOCK: f32 = 2.0;

#[derive(Component)]
struct Speck {
    position: Vec2,
    velocity: Vec2,
    colour: Color,
    life: Timer,
}

fn burst(commands: &mut Commands, position: Vec2, count: u32, speed: f32, colour: Color) {
    for _ in 0..count {
        let velocity = Vec2::from_angle(gen_range(0.6, 2.54)) * speed * gen_range(0.3, 1.0);
        let life = Timer::once(speed * gen_range(0.1, 0.2));
        commands.spawn_display(Speck { position, velocity, colour, life });
    }
}

#[system(group = Update)]
fn scatter(
    contacts: &mut EventReader<ContactStarted>,
    splashes: &mut EventReader<Splash>,
    scores: &mut EventReader<Scored>,
    commands: &mut Commands,
) {
    for contact in contacts.read().filter(|contact| contact.impulse > HARD_KNOCK) {
        burst(commands, contact.point, 8, 3.5, CREAM);
    }
    for Splash(x) in splashes.read() {
        burst(commands, vec2(x, 0.0), 30, 7.0, SPRAY);
    }
    for Scored(side) in scores.read() {
        for colour in [colour_of(side), GOLD, CREAM] {
            burst(commands, vec2(side.pier_x(), Pier::LINE), 50, 11.0, colour);
        }
    }
}

#[system(group = Update)]
fn fall(entity: Entity, speck: &mut Speck, time: &EcsTime, commands: &mut Commands) {
    speck.velocity.y -= 9.81 * time.delta();
    speck.position += speck.velocity * time.delta();
    if speck.life.tick(time).fired() {
        commands.despawn(entity);
    }
}

pub fn draw(pen: Pen, world: &World) {
    for speck in world.query::<&Speck>() {
        pen.disc(speck.position, 0.11 * (1.0 - speck.life.fraction()), speck.colour);
    }
}

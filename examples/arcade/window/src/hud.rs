//! Draws the words: the score, the banners, and the dials of the clock.

use arcade::{Screen, Tally};
use macroquad::prelude::Color;
use tickwork::glam::{Vec2, vec2};
use tickwork::prelude::*;
use tickwork::transform::InterpolationMode;

use crate::pen::{Align, CYAN, NIGHT, PINK, Pen, RED, SLATE, WHITE};
use crate::scene::SHIP;

const MARGIN: f32 = 24.0;

pub fn draw(world: &World) {
    let pen = Pen::new(Vec2::ZERO, 1.0);
    let (tally, time) = (world.singleton::<Tally>(), world.singleton::<EcsTime>());
    if *world.singleton::<State<Screen>>().get() == Screen::Menu {
        let help = ["enter to play", "arrows to fly   space to fire", "gather dust to earn guards"];
        banner(pen, "rubble", PINK, &help);
    } else {
        scoreboard(pen, tally);
        if time.is_paused() {
            banner(pen, "paused", WHITE, &["p to resume", "enter to restart   esc for the menu"]);
        } else if tally.lives == 0 {
            banner(pen, "game over", RED, &["enter to play again", "esc for the menu"]);
        }
    }
    dials(pen, world);
}

pub fn banner(pen: Pen, title: &str, colour: Color, lines: &[&str]) {
    pen.square(Vec2::ZERO, 2.0 * pen.reach().max_element(), NIGHT.with_alpha(0.35));
    pen.text(title, vec2(0.0, 60.0), Align::Middle, 72.0, colour);
    for (line, row) in lines.iter().zip(0_u8..) {
        let (height, colour) = if row == 0 { (18.0, WHITE) } else { (12.0, SLATE) };
        pen.text(line, vec2(0.0, -70.0 - 32.0 * f32::from(row)), Align::Middle, height, colour);
    }
}

fn scoreboard(pen: Pen, tally: &Tally) {
    let Vec2 { x: side, y: top } = pen.reach() - MARGIN;
    pen.text(&format!("{:05}", tally.score), vec2(-side, top - 28.0), Align::Left, 28.0, WHITE);
    let record = format!("wave {}  best {}", tally.wave, tally.best);
    pen.text(&record, vec2(-side, top - 54.0), Align::Left, 11.0, SLATE);
    for life in 0..tally.lives {
        let at = vec2(side - 10.0 - 32.0 * f32::from(life), top - 16.0);
        pen.shape(at, SHIP.map(|corner| at + corner * 0.7), CYAN);
    }
}

fn dials(pen: Pen, world: &World) {
    let hz = world.singleton::<FixedConfig>().hz();
    let scale = world.singleton::<EcsTime>().time_scale();
    let mode = world.singleton::<InterpolationMode>();
    let Vec2 { x: side, y: top } = pen.reach();
    pen.line(vec2(-side, -top), vec2(side, -top), 120.0, NIGHT);
    for (keys, value, x, align) in [
        ("keys 1/2", format!("{hz} ticks a second"), MARGIN - side, Align::Left),
        ("keys 3/4", format!("speed {scale}x"), 0.0, Align::Middle),
        ("key i", format!("interpolation {mode:?}"), side - MARGIN, Align::Right),
    ] {
        pen.text(&value, vec2(x, 34.0 - top), align, 13.0, WHITE);
        pen.text(keys, vec2(x, 14.0 - top), align, 10.0, SLATE);
    }
}

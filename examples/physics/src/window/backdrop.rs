//! Draws what has no body: the sky, the city, the gantry and the sea.

use macroquad::prelude::{Color, clear_background};
use tickwork::glam::vec2;

use crate::pen::{CREAM, INK, Pen};

const ZENITH: Color = Color::from_hex(0x35_3a78);
const HORIZON: Color = Color::from_hex(0xf0_9a78);
const CITY: Color = Color::from_hex(0x8a_5f88);
const SEA: Color = Color::from_hex(0x1d_4a78);

/// The scenery goes on to this x on both sides, for a window that is wider than the harbour.
const EDGE: i8 = 24;

pub fn draw_behind(pen: Pen, seconds: f32) {
    let edge = f32::from(EDGE);
    clear_background(ZENITH);
    for band in (0..26_u8).map(f32::from) {
        let colour = Color::from_vec(HORIZON.to_vec().lerp(ZENITH.to_vec(), band / 26.0));
        pen.rectangle((0.0, band / 2.0), (edge, 0.25), colour);
    }
    pen.disc((-4.6, 4.0), 2.1, CREAM.with_alpha(0.12));
    pen.disc((-4.6, 4.0), 1.5, CREAM.with_alpha(0.55));
    for (start, y, half_length) in
        [(14.0, 9.6, 2.2), (15.2, 9.1, 1.4), (28.0, 7.6, 1.9), (3.0, 8.2, 1.6)]
    {
        let x = (start + 0.2 * seconds) % (2.0 * edge) - edge;
        pen.rectangle((x, y), (half_length, 0.16), CREAM.with_alpha(0.13));
    }
    for x in (-EDGE..=EDGE).map(f32::from) {
        let height = 2.1 + (x * 2.4).sin() * 0.7 + (x * 0.9).cos() * 0.6;
        pen.rectangle((x, height / 2.0), (0.5, height / 2.0), CITY.with_alpha(0.55));
    }

    for y in [12.7, 13.4] {
        pen.line((-edge, y), (edge, y), 0.14, INK);
    }
    for x in (-EDGE..EDGE).map(f32::from) {
        pen.line((x, 12.7), (x + 0.5, 13.4), 0.07, INK);
        pen.line((x + 0.5, 13.4), (x + 1.0, 12.7), 0.07, INK);
    }
}

/// The sea is in front of all else, so that things sink into it.
pub fn draw_sea(pen: Pen, seconds: f32) {
    for (level, speed, alpha) in [(0.1, -1.1, 0.6), (-0.25, 1.6, 0.92)] {
        let surface = |x: f32| vec2(x, level + 0.09 * (1.3 * x + speed * seconds).sin());
        for left in (-2 * EDGE..2 * EDGE).map(|step| f32::from(step) / 2.0) {
            let right = left + 0.5;
            let strip = [surface(left), surface(right), vec2(right, -20.0), vec2(left, -20.0)];
            pen.polygon(strip, SEA.with_alpha(alpha));
        }
    }
}

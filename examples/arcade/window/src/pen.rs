//! Glowing lines, in units of which the window is always 600 high, with y up.

use macroquad::prelude::{self as quad, Color};
use tickwork::glam::Vec2;

use crate::font;

const HEIGHT: f32 = 600.0;

pub const NIGHT: Color = Color::from_rgba(0x08, 0x0a, 0x18, 0xff);
pub const CYAN: Color = Color::from_rgba(0x50, 0xf0, 0xff, 0xff);
pub const AMBER: Color = Color::from_rgba(0xff, 0xb4, 0x50, 0xff);
pub const LIME: Color = Color::from_rgba(0x96, 0xff, 0x64, 0xff);
pub const PINK: Color = Color::from_rgba(0xff, 0x50, 0xb4, 0xff);
pub const RED: Color = Color::from_rgba(0xff, 0x46, 0x32, 0xff);
pub const VIOLET: Color = Color::from_rgba(0x82, 0x6e, 0xff, 0xff);
pub const SLATE: Color = Color::from_rgba(0x8c, 0x96, 0xbe, 0xff);
pub const WHITE: Color = Color::from_rgba(0xff, 0xff, 0xff, 0xff);

#[derive(Clone, Copy)]
pub enum Align {
    Left,
    Middle,
    Right,
}

#[derive(Clone, Copy)]
pub struct Pen {
    /// The point in the middle of the window.
    centre: Vec2,
    /// Pixels to a unit.
    scale: f32,
    half_window: Vec2,
}

impl Pen {
    pub fn new(centre: Vec2, zoom: f32) -> Self {
        let window = Vec2::new(quad::screen_width(), quad::screen_height());
        Self { centre, scale: zoom * window.y / HEIGHT, half_window: window / 2.0 }
    }

    /// From the middle of the window to its top right corner.
    pub fn reach(self) -> Vec2 {
        self.half_window / self.scale
    }

    fn pixel(self, point: Vec2) -> quad::Vec2 {
        let Vec2 { x, y } = (point - self.centre) * self.scale;
        quad::vec2(self.half_window.x + x, self.half_window.y - y)
    }

    pub fn line(self, from: Vec2, to: Vec2, width: f32, colour: Color) {
        let (from, to) = (self.pixel(from), self.pixel(to));
        quad::draw_line(from.x, from.y, to.x, to.y, width * self.scale, colour);
    }

    pub fn square(self, middle: Vec2, side: f32, colour: Color) {
        let half = Vec2::X * side / 2.0;
        self.line(middle - half, middle + half, side, colour);
    }

    /// A bright line through the points, in a halo.
    pub fn glow(self, points: &[Vec2], width: f32, colour: Color) {
        for (spread, strength) in [(5.0, 0.06), (2.6, 0.16), (1.0, 1.0)] {
            for pair in points.windows(2) {
                let cap = (pair[1] - pair[0]).normalize_or_zero() * width / 2.0;
                let colour = colour.with_alpha(colour.a * strength);
                self.line(pair[0] - cap, pair[1] + cap, width * spread, colour);
            }
        }
    }

    /// A tinted shape with a glowing edge. All its corners must be in sight of `middle`.
    pub fn shape(self, middle: Vec2, corners: impl IntoIterator<Item = Vec2>, colour: Color) {
        let mut edge: Vec<_> = corners.into_iter().collect();
        edge.extend_from_within(..1);
        let tint = Color::from_vec(NIGHT.to_vec().lerp(colour.to_vec(), 0.13));
        for pair in edge.windows(2) {
            quad::draw_triangle(self.pixel(middle), self.pixel(pair[0]), self.pixel(pair[1]), tint);
        }
        self.glow(&edge, 2.4, colour);
    }

    /// Capitals of the given height, standing on `at`.
    pub fn text(self, text: &str, at: Vec2, align: Align, height: f32, colour: Color) {
        let width = font::width(text) * height;
        let indent = match align {
            Align::Left => 0.0,
            Align::Middle => width / 2.0,
            Align::Right => width,
        };
        for stroke in font::strokes(text) {
            let points: Vec<_> = stroke.map(|p| at - Vec2::X * indent + p * height).collect();
            self.glow(&points, 1.0 + height / 20.0, colour);
        }
    }
}

//! Flat shapes and text, in metres with y up. The harbour is fitted into the window.

use macroquad::prelude::{self as quad, Color};
use tickwork::glam::{Affine2, Vec2, vec2};
use tickwork::prelude::*;

/// The part of the world that is always in sight, and the point in its middle.
const VIEW: Vec2 = vec2(24.0, 15.0);
const MIDDLE: Vec2 = vec2(0.0, 6.0);

pub const INK: Color = Color::from_hex(0x24_1e38);
pub const STEEL: Color = Color::from_hex(0x4c_4a6a);
pub const CREAM: Color = Color::from_hex(0xff_f3dc);
pub const GOLD: Color = Color::from_hex(0xff_c93c);

/// The colour of a player's drone and pier.
pub fn colour_of(side: skyhook::Side) -> Color {
    match side {
        skyhook::Side::West => Color::from_hex(0x2e_e6d6),
        skyhook::Side::East => Color::from_hex(0xff_4f8b),
    }
}

#[derive(Clone, Copy)]
pub struct Pen {
    to_pixels: Affine2,
}

impl Pen {
    /// One that draws in the world's space.
    pub fn new() -> Self {
        let window = vec2(quad::screen_width(), quad::screen_height());
        let scale = (window / VIEW).min_element() * vec2(1.0, -1.0);
        let origin = window / 2.0 - MIDDLE * scale;
        Self { to_pixels: Affine2::from_scale_angle_translation(scale, 0.0, origin) }
    }

    /// One that draws in the space of this transform.
    pub fn at(self, transform: &Transform2d) -> Self {
        Self { to_pixels: self.to_pixels * transform.to_affine() }
    }

    fn pixel(self, point: impl Into<Vec2>) -> quad::Vec2 {
        self.to_pixels.transform_point2(point.into()).to_array().into()
    }

    fn pixels(self, metres: f32) -> f32 {
        metres * self.to_pixels.x_axis.length()
    }

    /// A convex polygon.
    pub fn polygon<const N: usize>(self, corners: [impl Into<Vec2>; N], colour: Color) {
        let corners = corners.map(|corner| self.pixel(corner));
        for edge in corners[1..].windows(2) {
            quad::draw_triangle(corners[0], edge[0], edge[1], colour);
        }
    }

    pub fn rectangle(self, middle: impl Into<Vec2>, half_size: impl Into<Vec2>, colour: Color) {
        let (middle, Vec2 { x, y }) = (middle.into(), half_size.into());
        self.polygon(
            [(x, y), (-x, y), (-x, -y), (x, -y)].map(|to| middle + Vec2::from(to)),
            colour,
        );
    }

    pub fn disc(self, middle: impl Into<Vec2>, radius: f32, colour: Color) {
        let (middle, sides) = (self.pixel(middle), if radius < 0.3 { 12 } else { 48 });
        quad::draw_poly(middle.x, middle.y, sides, self.pixels(radius), 0.0, colour);
    }

    pub fn line(self, from: impl Into<Vec2>, to: impl Into<Vec2>, width: f32, colour: Color) {
        let (from, to) = (self.pixel(from), self.pixel(to));
        quad::draw_line(from.x, from.y, to.x, to.y, self.pixels(width), colour);
    }

    /// Text that stands on `foot`, with its middle above that point.
    #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "a font's size")]
    pub fn text(self, text: &str, foot: impl Into<Vec2>, size: f32, colour: Color) {
        let (foot, size) = (self.pixel(foot), self.pixels(size).round());
        let width = quad::measure_text(text, None, size as u16, 1.0).width;
        quad::draw_text(text, (foot.x - width / 2.0).round(), foot.y.round(), size, colour);
    }
}

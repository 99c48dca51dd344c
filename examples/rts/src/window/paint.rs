//! Paints sprites from ovals and polygons into one texture, so that a frame needs few draw calls.

use macroquad::prelude::{Color, Image, Rect};
use tickwork::glam::Vec2;

const PIXELS_PER_TILE: f32 = 40.0;
const SIDE: u16 = 1024;

/// A part of the texture. `corner` and `size` are in tiles, from the point where the sprite stands.
#[derive(Clone, Copy, Default)]
pub struct Sprite {
    pub source: Rect,
    pub corner: Vec2,
    pub size: Vec2,
}

/// The texture, which is filled in rows, and the sprite that is being painted.
pub struct Canvas {
    pub image: Image,
    sprite: Sprite,
    row_bottom: f32,
}

impl Canvas {
    pub fn new() -> Self {
        let image =
            Image { bytes: vec![0; 4 * usize::from(SIDE).pow(2)], width: SIDE, height: SIDE };
        Self { image, sprite: Sprite::default(), row_bottom: 0.0 }
    }

    /// Paints a sprite that reaches this far to each side, up and down.
    pub fn sprite(&mut self, [side, up, down]: [f32; 3], paint: impl FnOnce(&mut Self)) -> Sprite {
        let pixels = (Vec2::new(2.0 * side, up + down) * PIXELS_PER_TILE).ceil();
        let last = self.sprite.source;
        let fits = last.right() + 2.0 + pixels.x <= f32::from(SIDE);
        let (x, y) = if fits { (last.right() + 2.0, last.y) } else { (0.0, self.row_bottom + 2.0) };
        let source = Rect::new(x, y, pixels.x, pixels.y);
        self.row_bottom = self.row_bottom.max(source.bottom());
        assert!(self.row_bottom <= f32::from(SIDE), "the sprites need a larger texture");
        self.sprite =
            Sprite { source, corner: -Vec2::new(side, up), size: pixels / PIXELS_PER_TILE };
        paint(self);
        self.sprite
    }

    pub fn oval(&mut self, x: f32, y: f32, across: f32, down: f32, colour: Color) {
        let (centre, radii) = (Vec2::new(x, y), Vec2::new(across, down));
        let distance = |at: Vec2| (((at - centre) / radii).length() - 1.0) * radii.min_element();
        self.fill(centre - radii, centre + radii, colour, distance);
    }

    pub fn disc(&mut self, x: f32, y: f32, radius: f32, colour: Color) {
        self.oval(x, y, radius, radius, colour);
    }

    /// A convex polygon, with its corners clockwise.
    pub fn polygon(&mut self, corners: &[[f32; 2]], colour: Color) {
        let corners: Vec<_> = corners.iter().map(|&corner| Vec2::from(corner)).collect();
        let edges = corners.iter().zip(corners.iter().cycle().skip(1));
        let edges: Vec<_> =
            edges.map(|(&from, &to)| (from, (from - to).normalize().perp())).collect();
        let least = corners.iter().copied().fold(Vec2::MAX, Vec2::min);
        let most = corners.iter().copied().fold(Vec2::MIN, Vec2::max);
        self.fill(least, most, colour, |at| {
            edges.iter().map(|&(from, out)| (at - from).dot(out)).fold(f32::MIN, f32::max)
        });
    }

    pub fn block(&mut self, left: f32, top: f32, right: f32, bottom: f32, colour: Color) {
        self.polygon(&[[left, top], [right, top], [right, bottom], [left, bottom]], colour);
    }

    pub fn line(&mut self, from: [f32; 2], to: [f32; 2], width: f32, colour: Color) {
        let (from, to) = (Vec2::from(from), Vec2::from(to));
        let side = (to - from).normalize().perp() * width / 2.0;
        self.polygon(&[from - side, to - side, to + side, from + side].map(Into::into), colour);
    }

    /// Blends a colour over the pixels where `distance` is negative, with a soft edge.
    fn fill(&mut self, least: Vec2, most: Vec2, colour: Color, distance: impl Fn(Vec2) -> f32) {
        let Sprite { source, corner, .. } = self.sprite;
        let limit = Vec2::new(source.w, source.h) - 1.0;
        let pixel =
            |at: Vec2| ((at - corner) * PIXELS_PER_TILE).clamp(Vec2::ZERO, limit).as_uvec2();
        let (least, most) = (pixel(least), pixel(most));
        for (x, y) in (least.y..=most.y).flat_map(|y| (least.x..=most.x).map(move |x| (x, y))) {
            let at = corner + (Vec2::new(x as f32, y as f32) + 0.5) / PIXELS_PER_TILE;
            let cover = colour.a * (0.5 - distance(at) * PIXELS_PER_TILE).clamp(0.0, 1.0);
            if cover > 0.0 {
                let (x, y) = (x + source.x as u32, y + source.y as u32);
                let under = self.image.get_pixel(x, y);
                let alpha = cover + under.a * (1.0 - cover);
                self.image.set_pixel(x, y, Color { a: alpha, ..mix(under, colour, cover / alpha) });
            }
        }
    }
}

pub fn mix(from: Color, to: Color, share: f32) -> Color {
    Color::from_vec(from.to_vec().lerp(to.to_vec(), share.clamp(0.0, 1.0)))
}

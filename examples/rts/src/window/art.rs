//! The pictures, painted when the game starts. The light comes from the upper left.
#![expect(clippy::unreadable_literal, reason = "colours are written as on the web")]

use std::collections::HashMap;

use macroquad::prelude::{
    BLACK, Color, DrawTextureParams, Image, Texture2D, WHITE, draw_texture_ex,
};
use rts::rules::land::{self, Deposit, Land, Resource};
use rts::rules::pieces::Kind;
use rts::rules::players::Owner;
use tickwork::World;
use tickwork::glam::Vec2;

use super::paint::{Canvas, Sprite, mix};

const fn hex(rgb: u32) -> Color {
    Color::from_hex(rgb)
}

pub const TEAMS: [Color; 4] = [hex(0x3b82f0), hex(0xf2b632), hex(0xa560e8), hex(0xe5483d)];
pub const TEAM_NAMES: [&str; 4] = ["Blue", "Yellow", "Purple", "Red"];
const SHADOW: Color = Color::new(0.04, 0.12, 0.1, 0.33);
const TIMBER: Color = hex(0x6b4529);
const STONE: Color = hex(0xb4b2ac);
const STEEL: Color = hex(0xdde4ea);
const SKIN: Color = hex(0xf3c9a0);

fn dark(colour: Color) -> Color {
    mix(colour, hex(0x141a30), 0.3)
}

fn light(colour: Color) -> Color {
    mix(colour, hex(0xfff6c8), 0.25)
}

pub struct Art {
    sprites: Texture2D,
    /// Each has one pixel for each tile.
    pub ground: Texture2D,
    pub minimap: Texture2D,
    pieces: HashMap<(Kind, u8), Sprite>,
    /// Two pines, and then three trees with leaves.
    pub trees: [Sprite; 5],
    pub rock: Sprite,
    pub stump: Sprite,
    pub plants: [Sprite; 3],
    pub flame: Sprite,
    /// These two are white, to be tinted, and have a radius of one tile.
    pub disc: Sprite,
    pub ring: Sprite,
}

impl Art {
    pub fn new(world: &World) -> Self {
        let mut canvas = Canvas::new();
        let kinds = Kind::BUILDINGS.into_iter().chain(Kind::UNITS);
        let pieces = kinds.flat_map(|kind| [0, 1, 2, 3].map(|team| (kind, team)));
        let pieces = pieces.map(|key| (key, piece(&mut canvas, key.0, TEAMS[usize::from(key.1)])));
        let pieces = pieces.collect();
        let greens = [0x1f6b4a, 0x2c7a48, 0x4f9a3c, 0x7aa83a, 0xd9922e];
        let trees = std::array::from_fn(|n| {
            canvas.sprite([1.0, 2.1, 0.35], |c| (if n < 2 { pine } else { oak })(c, hex(greens[n])))
        });
        let rock = canvas.sprite([0.8, 0.8, 0.35], rock);
        let stump = canvas.sprite([0.3, 0.3, 0.15], |c| {
            c.block(-0.15, -0.14, 0.15, 0.06, TIMBER);
            c.oval(0.0, -0.14, 0.15, 0.08, hex(0xd9b47c));
        });
        let plants = [0x5f9440, 0xfff4dc, 0xf5d04e]
            .map(|tip| canvas.sprite([0.3, 0.35, 0.05], |c| plant(c, hex(tip))));
        let flame = canvas.sprite([0.25, 0.6, 0.2], |c| {
            for (size, colour) in [(0.17, hex(0xff6a1f)), (0.09, hex(0xffe066))] {
                c.disc(0.0, 0.0, size, colour);
                c.polygon(&[[-size, -0.03], [0.03, -3.2 * size], [size, -0.03]], colour);
            }
        });
        let disc = canvas.sprite([1.05; 3], |c| c.disc(0.0, 0.0, 1.0, WHITE));
        let ring = canvas.sprite([1.05; 3], |c| {
            let point = |n: f32| (Vec2::from_angle(n * std::f32::consts::TAU / 32.0) * 0.86).into();
            (0..32).for_each(|n| c.line(point(n as f32 - 0.2), point(n as f32 + 1.2), 0.28, WHITE));
        });
        let [ground, minimap] = maps(world).each_ref().map(Texture2D::from_image);
        let sprites = Texture2D::from_image(&canvas.image);
        Self { sprites, ground, minimap, pieces, trees, rock, stump, plants, flame, disc, ring }
    }

    pub fn piece(&self, kind: Kind, owner: Owner) -> Sprite {
        self.pieces[&(kind, owner.0)]
    }

    /// Draws a sprite that stands on a pixel. `scale` is in pixels for each tile, and may mirror x.
    pub fn draw(&self, sprite: Sprite, pixel: Vec2, scale: Vec2, tint: Color) {
        let corner = pixel + sprite.corner * scale.abs();
        let params = DrawTextureParams {
            dest_size: Some((sprite.size * scale.abs()).to_array().into()),
            source: Some(sprite.source),
            flip_x: scale.x < 0.0,
            ..DrawTextureParams::default()
        };
        draw_texture_ex(&self.sprites, corner.x, corner.y, tint, params);
    }
}

/// The ground, and the same with the deposits on it.
fn maps(world: &World) -> [Image; 2] {
    let mut maps =
        [(); 2].map(|()| Image::gen_image_color(land::SIZE as u16, land::SIZE as u16, BLACK));
    for tile in land::all_tiles() {
        let (at, grain) = (tile.as_vec2() + 0.5, land::noise(tile.as_vec2(), 2.5, 21));
        let grass =
            mix(hex(0x6ea648), hex(0x9bc25a), 0.75 * land::noise(at, 11.0, 20) + 0.25 * grain);
        let yard = (at - land::CENTRE).abs().distance(land::base(3) - land::CENTRE) - 3.5;
        let path = land::distance_to_road(at).min(yard).min(at.distance(land::CENTRE) - 3.0);
        let ground = mix(grass, hex(0xcdb27a), (2.9 - path - 1.8 * grain) * 0.6);
        let deposit = world.singleton::<Land>().at(tile).and_then(|it| world.get::<Deposit>(it));
        let colours = match deposit.map(|deposit| deposit.resource) {
            None => [ground; 2],
            Some(Resource::Wood) => [mix(ground, hex(0x2f6238), 0.55), hex(0x24603c)],
            Some(Resource::Stone) => [mix(ground, hex(0x77806c), 0.55), hex(0x969a98)],
        };
        for (map, colour) in maps.iter_mut().zip(colours) {
            map.set_pixel(tile.x as u32, tile.y as u32, colour);
        }
    }
    maps
}

fn plant(c: &mut Canvas, tip: Color) {
    for (x, y) in [(-0.16, -0.16), (0.0, -0.26), (0.17, -0.19)] {
        c.line([x / 3.0, 0.0], [x, y], 0.05, hex(0x5f9440));
        c.disc(x, y, 0.05, tip);
    }
}

fn pine(c: &mut Canvas, green: Color) {
    c.oval(0.25, 0.05, 0.7, 0.27, SHADOW);
    c.block(-0.08, -0.4, 0.08, 0.05, TIMBER);
    for (half, base) in [(0.64, -0.25), (0.52, -0.7), (0.37, -1.15)] {
        let top = [0.0, base - 0.88];
        c.polygon(&[[-half, base], top, [half, base], [0.0, base + 0.12]], dark(green));
        c.polygon(&[[-half, base], top, [0.1, base + 0.05]], mix(green, light(green), -base * 0.7));
    }
}

fn oak(c: &mut Canvas, green: Color) {
    c.oval(0.22, 0.05, 0.75, 0.28, SHADOW);
    c.block(-0.1, -0.6, 0.1, 0.05, TIMBER);
    let crowns = [(-0.32, -0.8, 0.42), (0.32, -0.82, 0.42), (0.0, -1.2, 0.5)];
    for (shift, size, colour) in
        [(0.0, 1.0, dark(green)), (0.07, 0.82, green), (0.16, 0.4, light(green))]
    {
        for (x, y, radius) in crowns {
            c.disc(x - shift, y - shift, radius * size, colour);
        }
    }
}

fn rock(c: &mut Canvas) {
    let grey = hex(0x9a9ea3);
    c.oval(0.15, 0.08, 0.62, 0.24, SHADOW);
    c.polygon(
        &[[-0.52, 0.05], [-0.36, -0.46], [0.06, -0.66], [0.42, -0.4], [0.54, 0.06], [0.0, 0.2]],
        dark(grey),
    );
    c.polygon(&[[-0.52, 0.05], [-0.36, -0.46], [0.08, -0.3], [0.0, 0.2]], grey);
    c.polygon(&[[-0.36, -0.46], [0.06, -0.66], [0.42, -0.4], [0.08, -0.3]], light(grey));
}

fn piece(canvas: &mut Canvas, kind: Kind, team: Color) -> Sprite {
    match kind {
        Kind::Hall => canvas.sprite([2.7, 4.0, 1.7], |c| {
            house(c, 1.9, team);
            for x in [-1.75, 1.75] {
                turret(c, x, 1.2, 0.42, team);
            }
            flag(c, -2.5, team);
        }),
        Kind::Barracks => canvas.sprite([2.1, 3.2, 1.3], |c| {
            house(c, 1.4, team);
            flag(c, -1.85, team);
        }),
        Kind::Tower => canvas.sprite([1.3, 3.5, 0.9], |c| {
            c.oval(0.3, 0.4, 0.98, 0.42, SHADOW);
            turret(c, 0.0, 0.4, 0.6, team);
        }),
        _ => canvas.sprite([0.6, 1.3, 0.2], |c| unit(c, kind, team)),
    }
}

fn house(c: &mut Canvas, half: f32, team: Color) {
    let (eaves, floor, ridge) = (-0.25 * half, 0.55 * half, -1.35 * half);
    c.oval(0.2 * half, floor - 0.1, 1.2 * half, 0.36 * half, SHADOW);
    c.block(-half, eaves, half, floor, hex(0xeedfbd));
    c.block(-half, floor - 0.25, half, floor, STONE);
    for x in [-0.96, -0.34, 0.34, 0.96] {
        c.line([x * half, eaves], [x * half, floor - 0.25], 0.12, TIMBER);
    }
    for x in [-0.62 * half, 0.62 * half] {
        c.block(x - 0.15, 0.0, x + 0.15, 0.35, hex(0x3d3a4a));
    }
    c.disc(0.0, 0.15 * half, 0.2 * half, dark(TIMBER));
    c.block(-0.2 * half, 0.15 * half, 0.2 * half, floor, dark(TIMBER));
    c.block(-half, eaves, half, eaves + 0.2, SHADOW);
    for row in (0..6).rev() {
        let [top, bottom] = [row, row + 1].map(|n| {
            let share = n as f32 / 6.0;
            ((0.72 + 0.42 * share) * half, ridge + (eaves - ridge) * share)
        });
        let tiles = mix(light(team), dark(team), 0.1 * row as f32 + 0.22 * (row % 2) as f32);
        let low = bottom.1 + 0.03;
        c.polygon(&[[-top.0, top.1], [top.0, top.1], [bottom.0, low], [-bottom.0, low]], tiles);
    }
}

fn turret(c: &mut Canvas, x: f32, floor: f32, half: f32, team: Color) {
    let top = floor - 1.0 - 2.2 * half;
    c.oval(x, floor, half, 0.35 * half, dark(STONE));
    c.block(x - half, top, x + half, floor, dark(STONE));
    c.block(x - half, top, x + 0.35 * half, floor + 0.05, STONE);
    c.block(x - half, top, x - 0.55 * half, floor, light(STONE));
    c.block(x - 0.12, top + 0.45, x + 0.08, top + 0.9, hex(0x3d3a4a));
    let (wide, peak) = (1.4 * half, [x, top - 2.4 * half]);
    c.polygon(&[[x - wide, top], peak, [x + wide, top], [x, top + 0.2]], dark(team));
    c.polygon(&[[x - wide, top], peak, [x + 0.15, top + 0.17]], team);
}

fn flag(c: &mut Canvas, foot: f32, team: Color) {
    c.line([0.0, foot], [0.0, foot - 1.25], 0.08, TIMBER);
    c.polygon(&[[0.04, foot - 1.25], [0.95, foot - 0.98], [0.04, foot - 0.7]], light(team));
}

/// A unit that faces right.
fn unit(c: &mut Canvas, kind: Kind, team: Color) {
    c.oval(0.0, 0.02, 0.3, 0.13, SHADOW);
    for x in [-0.09, 0.09] {
        c.line([x, -0.2], [x, 0.03], 0.11, hex(0x3a2c28));
    }
    c.oval(0.0, -0.34, 0.24, 0.26, dark(dark(team)));
    c.oval(-0.02, -0.36, 0.19, 0.22, team);
    c.disc(0.02, -0.68, 0.15, SKIN);
    match kind {
        Kind::Worker => {
            c.oval(0.02, -0.77, 0.25, 0.07, hex(0xe8cf78));
            c.oval(0.02, -0.82, 0.12, 0.09, hex(0xe8cf78));
            c.line([0.2, -0.2], [0.36, -0.66], 0.06, TIMBER);
            c.block(0.32, -0.68, 0.5, -0.52, STEEL);
        }
        Kind::Soldier => {
            c.oval(0.01, -0.77, 0.17, 0.12, hex(0xaab4c0));
            c.line([0.24, -0.3], [0.42, -0.88], 0.07, STEEL);
            c.oval(-0.17, -0.33, 0.16, 0.2, dark(dark(team)));
            c.oval(-0.17, -0.33, 0.11, 0.15, light(team));
        }
        Kind::Archer => {
            c.polygon(&[[-0.22, -0.62], [-0.08, -0.96], [0.2, -0.74]], dark(team));
            for end in [-0.8, -0.1] {
                c.line([0.42, -0.45], [0.25, end], 0.07, TIMBER);
            }
        }
        _ => {
            c.polygon(&[[-0.27, 0.03], [-0.15, -0.4], [0.15, -0.4], [0.27, 0.03]], team);
            c.polygon(&[[-0.24, -0.72], [-0.02, -1.24], [0.26, -0.72]], dark(team));
            c.line([0.33, 0.0], [0.33, -0.85], 0.06, TIMBER);
            c.disc(0.33, -0.9, 0.1, hex(0xb8f4ff));
        }
    }
}

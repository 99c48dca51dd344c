//! Draws the map and what is on it, from the back to the front.

use macroquad::prelude::{
    Color, DrawTextureParams, WHITE, clear_background, draw_line, draw_rectangle,
    draw_rectangle_lines, draw_texture_ex,
};
use rts::effects::{Effect, Look};
use rts::rules::combat::{Attack, Burning, Chilled};
use rts::rules::economy::Worker;
use rts::rules::land::{self, Deposit, Land, Resource};
use rts::rules::orders;
use rts::rules::pieces::{Body, Cost, Health, Kind, Site, Velocity};
use rts::rules::players::Owner;
use tickwork::glam::Vec2;
use tickwork::prelude::*;
use tickwork::transform::Transform2d;

use super::art::Art;
use super::camera::{Camera, pointer, screen};
use super::controls::{Controls, Selected};
use super::paint::{Sprite, mix};

const SELECTION: Color = Color::from_rgba(200, 255, 225, 255);
const PROGRESS: Color = Color::from_rgba(80, 225, 255, 255);
const HEALTHY: Color = Color::from_rgba(130, 230, 90, 255);
const HURT: Color = Color::from_rgba(255, 70, 50, 255);
const FROST: Color = Color::from_rgba(150, 225, 255, 255);
const FIRE: Color = Color::from_rgba(255, 170, 50, 255);

pub fn draw(world: &World, art: &Art, camera: &Camera, controls: &Controls) {
    // Tall things reach into the picture from beyond its edges.
    let (least, most) = (camera.to_map(Vec2::ZERO) - 3.0, camera.to_map(screen()) + 4.0);
    let scene = Scene { world, art, camera, least, most };
    scene.ground();
    scene.things();
    scene.bars();
    world.query::<&Effect>().for_each(|effect| scene.effect(effect));

    if let Some(from) = controls.drag.map(|from| camera.to_pixel(from)) {
        let (corner, size) = (from.min(pointer()), (from - pointer()).abs());
        draw_rectangle(corner.x, corner.y, size.x, size.y, SELECTION.with_alpha(0.15));
        draw_rectangle_lines(corner.x, corner.y, size.x, size.y, 4.0, SELECTION);
    }
    if let Some(kind) = controls.placing {
        let at = camera.to_map(pointer());
        let tint = if orders::has_room(world, kind, at) { PROGRESS } else { HURT };
        scene.sprite(art.ring, at, Vec2::new(1.0, 0.6) * (kind.radius(world) + 0.6), tint);
        scene.sprite(art.piece(kind, Owner(0)), at, Vec2::ONE, tint.with_alpha(0.6));
    }
}

struct Scene<'a> {
    world: &'a World,
    art: &'a Art,
    camera: &'a Camera,
    least: Vec2,
    most: Vec2,
}

impl Scene<'_> {
    fn shows(&self, at: Vec2) -> bool {
        at.clamp(self.least, self.most) == at
    }

    fn sprite(&self, sprite: Sprite, at: Vec2, scale: Vec2, tint: Color) {
        self.art.draw(sprite, self.camera.to_pixel(at), scale * self.camera.zoom, tint);
    }

    fn ground(&self) {
        clear_background(Color::from_rgba(16, 28, 24, 255));
        let corner = self.camera.to_pixel(Vec2::ZERO);
        let dest_size = Some([land::SIZE as f32 * self.camera.zoom; 2].into());
        let params = DrawTextureParams { dest_size, ..DrawTextureParams::default() };
        draw_texture_ex(&self.art.ground, corner.x, corner.y, WHITE, params);
        for tile in land::tiles(self.least, self.most) {
            let (at, luck) = (tile.as_vec2() + land::chance(tile, 30), land::chance(tile, 31));
            if luck < 0.11 && land::distance_to_road(at) > 2.5 {
                let plant = self.art.plants[((luck * 60.0) as usize).saturating_sub(4)];
                self.sprite(plant, at, Vec2::ONE, WHITE);
            }
        }
        for at in self.world.query_filtered::<&Render<Transform2d>, With<Selected>>() {
            self.sprite(self.art.ring, at.position, Vec2::new(0.45, 0.28), SELECTION);
        }
    }

    fn things(&self) {
        let land = self.world.singleton::<Land>();
        let deposits = land::tiles(self.least, self.most).filter_map(|tile| land.at(tile));
        let pieces = self.world.query_filtered::<Entity, With<Kind>>();
        let mut things: Vec<_> = deposits
            .chain(pieces)
            .filter_map(|entity| Some((entity, self.world.get::<Render<Transform2d>>(entity)?)))
            .filter(|(_, at)| self.shows(at.position))
            .collect();
        things.sort_by(|a, b| a.1.position.y.total_cmp(&b.1.position.y));
        for (entity, at) in things {
            match self.world.get::<Deposit>(entity) {
                Some(deposit) => self.deposit(deposit, at),
                None => _ = self.piece(entity, at),
            }
        }
    }

    fn deposit(&self, deposit: &Deposit, at: &Transform2d) {
        let luck = land::chance(land::tile(at.position), 32);
        let (sprite, scale) = match (deposit.resource, deposit.left) {
            (Resource::Stone, 0) => (self.art.rock, at.scale * 0.3),
            (Resource::Stone, _) => (self.art.rock, at.scale),
            (Resource::Wood, 0) => (self.art.stump, at.scale),
            (Resource::Wood, _) => {
                let species = 0.7 * land::noise(at.position, 13.0, 33) + 0.3 * luck;
                (self.art.trees[((species - 0.22) * 7.5).min(4.0) as usize], at.scale)
            }
        };
        let shade = 1.0 - 0.16 * (luck * 17.0).fract();
        self.sprite(sprite, at.position, scale, Color::new(shade, shade, shade, 1.0));
    }

    fn piece(&self, entity: Entity, at: &Transform2d) -> Option<()> {
        let (world, art) = (self.world, self.art);
        let seconds = world.singleton::<EcsTime>().total().as_secs_f32();
        let beat = (seconds * 11.0 + (entity.to_bits() % 97) as f32).sin();
        let is_walking = world.get::<Velocity>(entity).is_some_and(|it| it.0 != Vec2::ZERO);
        let foot = at.position - Vec2::Y * if is_walking { 0.09 * beat.abs() } else { 0.0 };
        let tint = match (world.get::<Site>(entity), world.get::<Chilled>(entity)) {
            (Some(_), _) => WHITE.with_alpha(0.55),
            (_, Some(_)) => FROST,
            _ => WHITE,
        };
        self.sprite(art.piece(*world.get(entity)?, *world.get(entity)?), foot, at.scale, tint);
        if let Some(load) = world.get::<Worker>(entity).and_then(|worker| worker.load) {
            let (sprite, size) =
                if load == Resource::Wood { (art.stump, 1.2) } else { (art.rock, 0.4) };
            self.sprite(sprite, foot - Vec2::new(0.22 * at.scale.x, 0.4), Vec2::splat(size), WHITE);
        }
        if world.get::<Burning>(entity).is_some() {
            self.sprite(art.flame, foot - Vec2::Y * 0.55, Vec2::new(1.0, 1.0 + 0.25 * beat), WHITE);
        }
        Some(())
    }

    fn bars(&self) {
        type Row<'a> = (&'a Render<Transform2d>, &'a Body, &'a Health, &'a Cost, Option<&'a Site>);
        for (at, body, health, cost, site) in self.world.query::<Row>() {
            let healthy = 1.0 - health.lost as f32 / health.most as f32;
            let (share, colour) = match site {
                _ if !self.shows(at.position) => continue,
                Some(site) => (1.0 - site.0 as f32 / cost.ticks as f32, PROGRESS),
                None if health.lost > 0 => (healthy, mix(HURT, HEALTHY, healthy * 1.4 - 0.2)),
                None => continue,
            };
            let above = Vec2::new(body.radius, 0.6 + 1.9 * body.radius.min(1.4));
            let corner = self.camera.to_pixel(at.position - above).round();
            let (width, height) =
                (2.0 * body.radius * self.camera.zoom, (2.0 + 3.0 * body.radius).floor());
            draw_rectangle(corner.x, corner.y, width, height, Color::new(0.0, 0.0, 0.0, 0.55));
            draw_rectangle(corner.x, corner.y, width * share, height, colour);
        }
    }

    fn effect(&self, &Effect { look, path: [from, to], progress }: &Effect) {
        let (at, fading) = (from.lerp(to, progress), 1.0 - progress);
        let disc = |at, radius, colour| self.sprite(self.art.disc, at, Vec2::splat(radius), colour);
        let flight = |share: f32| {
            from.lerp(to, share) - Vec2::Y * (0.5 + from.distance(to) * share * (1.0 - share))
        };
        match look {
            _ if !self.shows(at) => {}
            Look::Blow(Attack::Sword) => {
                disc(to - Vec2::Y * 0.45, 0.1 + 0.2 * progress, WHITE.with_alpha(fading));
            }
            Look::Blow(Attack::FireArrow) => {
                let [tail, head] =
                    [progress - 0.13, progress].map(|it| self.camera.to_pixel(flight(it)));
                draw_line(
                    tail.x,
                    tail.y,
                    head.x,
                    head.y,
                    1.6,
                    Color::from_rgba(255, 235, 190, 255),
                );
                disc(flight(progress), 0.2, FIRE.with_alpha(0.35));
                disc(flight(progress), 0.09, FIRE);
            }
            Look::Blow(Attack::Frost) => {
                for (behind, radius, alpha) in
                    [(0.1, 0.1, 0.4), (0.05, 0.14, 0.6), (0.0, 0.26, 0.4)]
                {
                    disc(flight(progress - behind), radius, FROST.with_alpha(alpha));
                }
                disc(flight(progress), 0.12, WHITE);
            }
            Look::Smoke { radius } => {
                disc(
                    at,
                    radius * (0.3 + 0.7 * progress),
                    Color::new(0.9, 0.88, 0.85, 0.6 * fading),
                );
            }
            Look::Marker => self.sprite(self.art.ring, at, Vec2::new(1.3, 0.8) * fading, WHITE),
        }
    }
}

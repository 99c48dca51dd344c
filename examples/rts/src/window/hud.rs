//! Draws the stocks, the minimap, the keys and the messages.

use macroquad::prelude::{
    Color, DrawTextureParams, WHITE, draw_rectangle, draw_rectangle_lines, draw_text,
    draw_texture_ex, measure_text,
};
use rts::TICKS_PER_SECOND;
use rts::game::Game;
use rts::rules::computer;
use rts::rules::pieces::{Body, Kind};
use rts::rules::players::{Owner, PLAYERS, Players};
use tickwork::glam::Vec2;
use tickwork::prelude::*;
use tickwork::transform::Transform2d;

use super::art::{Art, TEAM_NAMES, TEAMS};
use super::camera::{Camera, MINIMAP_SIDE, on_minimap, pointer, screen};
use super::controls::{self, Controls, Selected};

const PANEL: Color = Color::from_rgba(20, 26, 34, 255);
const EDGE: Color = Color::from_rgba(120, 104, 72, 255);
const TEXT: Color = Color::from_rgba(245, 238, 220, 255);
const DIM: Color = Color::from_rgba(160, 168, 176, 255);
const GOLD: Color = Color::from_rgba(255, 210, 100, 255);
/// The built-in font is sharp at multiples of this size.
const FONT: f32 = 16.0;

pub fn draw(game: &Game, art: &Art, camera: &Camera, controls: &Controls) {
    let world = game.world();
    stocks(game, art);
    minimap(world, art, camera);
    if let Some(me) = game.player() {
        cards(world, art, me);
    }
    if let Some(notice) = controls.notice() {
        banner(notice, 70.0, FONT);
    }
    let survivors = computer::survivors(world);
    match survivors[..] {
        [] => banner("Every hall has fallen", 120.0, 2.0 * FONT),
        [Owner(winner)] => {
            banner(&format!("{} wins", TEAM_NAMES[usize::from(winner)]), 120.0, 2.0 * FONT);
        }
        _ if game.player().is_some_and(|me| !survivors.contains(&me)) => {
            banner("Your last hall has fallen", 120.0, 2.0 * FONT);
        }
        _ if world.singleton::<EcsTime>().is_paused() => banner("Paused", 120.0, 2.0 * FONT),
        _ if game.session().is_some() && game.tick() == 0 => {
            banner("Connecting", 120.0, 2.0 * FONT);
        }
        _ => {}
    }
    if controls.is_inspecting {
        inspect(world, camera);
    }
}

fn panel(corner: Vec2, size: Vec2) {
    draw_rectangle(corner.x, corner.y, size.x, size.y, PANEL);
    draw_rectangle_lines(corner.x, corner.y, size.x, size.y, 4.0, EDGE);
}

fn write(text: &str, at: Vec2, size: f32, colour: Color) {
    draw_text(text, at.x.round(), at.y.round(), size, colour);
}

fn width(text: &str, size: f32) -> f32 {
    measure_text(text, None, size as u16, 1.0).width
}

fn banner(text: &str, top: f32, size: f32) {
    let outer = Vec2::new(width(text, size) + 2.0 * size, 2.0 * size);
    let corner = Vec2::new((screen().x - outer.x) / 2.0, top);
    panel(corner, outer);
    write(text, corner + Vec2::new(1.0, 1.25) * size, size, GOLD);
}

fn stocks(game: &Game, art: &Art) {
    let (world, players) = (game.world(), game.world().singleton::<Players>());
    panel(Vec2::splat(-2.0), Vec2::new(screen().x + 4.0, 42.0));
    let count = |sprite, zoom, x: f32, amount: u32| {
        art.draw(sprite, Vec2::new(x, 31.0), Vec2::splat(zoom), WHITE);
        write(&amount.to_string(), Vec2::new(x + 20.0, 28.0), 2.0 * FONT, TEXT);
    };
    if let Some(me) = game.player() {
        count(art.trees[2], 15.0, 26.0, players.get(me).wood);
        count(art.rock, 24.0, 146.0, players.get(me).stone);
    }
    for owner in (0..PLAYERS).map(Owner) {
        let x = screen().x - 96.0 * f32::from(PLAYERS - owner.0) + 14.0;
        count(art.piece(Kind::Soldier, owner), 27.0, x, players.get(owner).units);
    }
    let seconds = game.tick() / u64::from(TICKS_PER_SECOND);
    let selected = world.query::<&Selected>().count();
    let status = match game {
        Game::Replay(_) => "replay   , and . skip".to_owned(),
        _ if game.player().is_none() => "watching".to_owned(),
        _ => format!("{selected} selected"),
    };
    let ping = game.session().and_then(|session| session.stats().ping());
    let ping = ping.map(|ping| format!("   ping {} ms", ping.as_millis())).unwrap_or_default();
    let line = format!("{}:{:02}   {status}{ping}", seconds / 60, seconds % 60);
    write(&line, Vec2::new((screen().x - width(&line, FONT)) / 2.0, 24.0), FONT, DIM);
}

fn minimap(world: &World, art: &Art, camera: &Camera) {
    let (corner, size) = (on_minimap(Vec2::ZERO), Vec2::splat(MINIMAP_SIDE));
    panel(corner - 5.0, size + 10.0);
    let dest_size = Some(size.to_array().into());
    let params = DrawTextureParams { dest_size, ..DrawTextureParams::default() };
    draw_texture_ex(&art.minimap, corner.x, corner.y, WHITE, params);
    for (at, owner, body) in world.query::<(&Transform2d, &Owner, &Body)>() {
        let width = 1.0 + 1.5 * body.radius;
        let dot = on_minimap(at.position) - width / 2.0;
        draw_rectangle(dot.x, dot.y, width, width, TEAMS[usize::from(owner.0)]);
    }
    let [from, to] = [Vec2::ZERO, screen()]
        .map(|pixel| on_minimap(camera.to_map(pixel)).clamp(corner, corner + size).round());
    draw_rectangle_lines(from.x, from.y, to.x - from.x, to.y - from.y, 2.0, WHITE);
}

/// What can be trained and built, with the key and the price of each.
fn cards(world: &World, art: &Art, me: Owner) {
    const CARD: Vec2 = Vec2::new(72.0, 84.0);
    let kinds = Kind::UNITS.into_iter().chain(Kind::BUILDINGS);
    for (n, (kind, key)) in kinds.zip(["1", "2", "3", "4", "H", "B", "T"]).enumerate() {
        let corner = screen() - Vec2::new((CARD.x + 4.0) * (7 - n) as f32 + 5.0, CARD.y + 9.0);
        let (sprite, cost) = (art.piece(kind, me), kind.cost(world));
        panel(corner, CARD);
        let zoom = (50.0 / sprite.size.y).min(36.0);
        let foot = Vec2::new(CARD.x / 2.0, 54.0 - (sprite.size.y + sprite.corner.y) * zoom);
        art.draw(sprite, corner + foot, Vec2::splat(zoom), WHITE);
        write(key, corner + Vec2::new(6.0, 15.0), FONT, GOLD);
        let price = format!("{}/{}", cost.wood, cost.stone);
        for (text, y, colour) in [(kind.name(), 65.0, TEXT), (&price, 78.0, DIM)] {
            write(text, corner + Vec2::new((CARD.x - width(text, FONT)) / 2.0, y), FONT, colour);
        }
    }
    let corner = Vec2::new(MINIMAP_SIDE + 24.0, screen().y - 51.0);
    let keys = [
        "drag: select   right click: order   Q: workers   E: army",
        "R: retreat   I: inspect   P: pause   F5: save   F9: load",
    ];
    panel(corner, Vec2::new(width(keys[0], FONT) + 20.0, 42.0));
    for (line, y) in keys.into_iter().zip([17.0, 33.0]) {
        write(line, corner + Vec2::new(10.0, y), FONT, DIM);
    }
}

/// Lists the components of whatever is under the pointer.
fn inspect(world: &World, camera: &Camera) {
    let entity = controls::entity_at(world, camera.to_map(pointer()));
    let listing =
        entity.and_then(|entity| Some(format!("{entity:?}\n{}", world.inspect(entity).ok()?)));
    let listing = listing.unwrap_or_else(|| "Point at something to inspect it".to_owned());
    let widest = listing.lines().map(|line| width(line, FONT)).fold(0.0, f32::max);
    let corner = Vec2::new(9.0, 50.0);
    panel(corner, Vec2::new(widest + 20.0, FONT * listing.lines().count() as f32 + 14.0));
    for (n, line) in listing.lines().enumerate() {
        write(line, corner + Vec2::new(10.0, 19.0 + FONT * n as f32), FONT, TEXT);
    }
}

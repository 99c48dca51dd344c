//! Turns the mouse and the keys into a selection and into orders.

use macroquad::prelude::{
    KeyCode, MouseButton, get_time, is_key_down, is_key_pressed, is_mouse_button_down,
    is_mouse_button_pressed,
};
use rts::effects::{Effect, Look};
use rts::game::Game;
use rts::rules::combat::Weapon;
use rts::rules::economy::{Trainer, Worker};
use rts::rules::land::{Deposit, Land};
use rts::rules::orders::{self, Order};
use rts::rules::pieces::{Body, Kind, Legs, Site};
use rts::rules::players::Owner;
use rts::{Result, TICKS_PER_SECOND};
use tickwork::glam::Vec2;
use tickwork::prelude::*;
use tickwork::transform::Transform2d;

use super::camera::{self, Camera, pointer};

const SAVE: &str = "timberline.sav";
const NOTICE_SECONDS: f64 = 4.0;
const TRAIN_KEYS: [KeyCode; 4] = [KeyCode::Key1, KeyCode::Key2, KeyCode::Key3, KeyCode::Key4];
const BUILD_KEYS: [KeyCode; 3] = [KeyCode::H, KeyCode::B, KeyCode::T];

/// It is transient, so each machine has its own selection, and a rollback keeps it.
#[derive(Component)]
#[component(transient, sparse)]
pub struct Selected;

#[derive(Default)]
pub struct Controls {
    /// Where on the map the selection box began.
    pub drag: Option<Vec2>,
    /// The building that the next click places.
    pub placing: Option<Kind>,
    pub is_inspecting: bool,
    /// A message, and when it was given.
    notice: Option<(String, f64)>,
}

impl Controls {
    /// Shows a message for a moment, and prints it.
    pub fn tell(&mut self, message: String) {
        if self.notice() != Some(&message) {
            eprintln!("{message}");
        }
        self.notice = Some((message, get_time()));
    }

    pub fn notice(&self) -> Option<&str> {
        let (message, since) = self.notice.as_ref()?;
        (get_time() - since < NOTICE_SECONDS).then_some(message)
    }

    pub fn read(&mut self, game: &mut Game, camera: &mut Camera) {
        game.set_retreat(is_key_down(KeyCode::R));
        self.is_inspecting ^= is_key_pressed(KeyCode::I);
        if is_key_pressed(KeyCode::Escape) {
            self.placing = None;
        }
        for outcome in [self.time_keys(game), self.order_keys(game), self.mouse(game, camera)] {
            outcome.unwrap_or_else(|error| self.tell(error.to_string()));
        }
    }

    fn time_keys(&mut self, game: &mut Game) -> Result<()> {
        let tick = game.tick();
        if is_key_pressed(KeyCode::P) {
            let time = game.app_mut().world_mut().singleton_mut::<EcsTime>();
            time.set_paused(!time.is_paused());
        }
        if is_key_pressed(KeyCode::F5) {
            game.app_mut().save_to(SAVE)?;
            self.tell(format!("Saved tick {tick} to {SAVE}"));
        }
        if is_key_pressed(KeyCode::F9) {
            let Game::Alone(app) = game else { return Err("Only a game alone can load".into()) };
            app.load_from(SAVE)?;
            self.tell(format!("Loaded tick {}", game.tick()));
        }
        for (key, seconds) in [(KeyCode::Comma, -10), (KeyCode::Period, 10)] {
            if let (true, Game::Replay(replay)) = (is_key_pressed(key), &mut *game) {
                let (first, last) =
                    (replay.recording().first_tick(), replay.recording().last_tick());
                let to = tick.saturating_add_signed(seconds * i64::from(TICKS_PER_SECOND));
                replay.seek(to.clamp(first, last))?;
                self.tell(format!("Went to tick {} of {last}", game.tick()));
            }
        }
        Ok(())
    }

    fn order_keys(&mut self, game: &mut Game) -> Result<()> {
        let Some(me) = game.player() else { return Ok(()) };
        if is_key_pressed(KeyCode::Q) {
            self.select(game, |world, unit, _| world.get::<Worker>(unit).is_some());
        }
        if is_key_pressed(KeyCode::E) {
            self.select(game, |world, unit, _| world.get::<Weapon>(unit).is_some());
        }
        for (_, kind) in
            BUILD_KEYS.into_iter().zip(Kind::BUILDINGS).filter(|it| is_key_pressed(it.0))
        {
            if selected::<Worker>(game).is_empty() {
                return Err("Select some workers first".into());
            }
            self.placing = Some(kind);
        }
        for (_, kind) in TRAIN_KEYS.into_iter().zip(Kind::UNITS).filter(|it| is_key_pressed(it.0)) {
            let trainers =
                game.world().query_filtered::<(Entity, &Owner, &Trainer), Without<Site>>();
            let able = trainers.filter(|(_, owner, it)| **owner == me && it.kinds.contains(&kind));
            let free = able.filter(|(.., it)| it.queue.len() < orders::MAX_QUEUE);
            let (building, ..) = free
                .min_by_key(|(.., it)| it.queue.len())
                .ok_or_else(|| format!("No building is free to train another {}", kind.name()))?;
            check_price(game.world(), me, kind)?;
            game.send(Order::Train { building, kind })?;
        }
        Ok(())
    }

    fn mouse(&mut self, game: &mut Game, camera: &mut Camera) -> Result<()> {
        let on_minimap = camera::from_minimap(pointer());
        let at = on_minimap.unwrap_or_else(|| camera.to_map(pointer()));
        let is_click = is_mouse_button_pressed(MouseButton::Left);
        let is_down = is_mouse_button_down(MouseButton::Left);
        if is_mouse_button_pressed(MouseButton::Right) && self.placing.take().is_none() {
            command(game, at)?;
        }
        if on_minimap.is_some() && self.drag.is_none() && (is_click || is_down) {
            camera.centre = at;
        } else if is_click && let (Some(kind), Some(me)) = (self.placing, game.player()) {
            check_price(game.world(), me, kind)?;
            if !orders::has_room(game.world(), kind, at) {
                return Err("There is no room".into());
            }
            self.placing = None;
            game.send(Order::Build { units: selected::<Worker>(game), kind, at })?;
        } else if is_click {
            self.drag = Some(at);
        }
        if let Some(from) = self.drag.take_if(|_| !is_down) {
            let to = camera.to_map(pointer());
            let (least, most) = (from.min(to) - 0.4, from.max(to) + 0.4);
            self.select(game, |_, _, at| at.clamp(least, most) == at);
        }
        Ok(())
    }

    /// Selects the player's units that are wanted. With Shift, they join those that are selected.
    fn select(&mut self, game: &mut Game, is_wanted: impl Fn(&World, Entity, Vec2) -> bool) {
        let Some(me) = game.player() else { return };
        let adds = is_key_down(KeyCode::LeftShift) || is_key_down(KeyCode::RightShift);
        let old = if adds { Vec::new() } else { selected::<Legs>(game) };
        let units = game.world().query_filtered::<(Entity, &Owner, &Transform2d), With<Legs>>();
        let new: Vec<_> = units
            .filter(|&(unit, owner, at)| *owner == me && is_wanted(game.world(), unit, at.position))
            .filter_map(|(unit, ..)| game.is_confirmed(unit).then_some(unit))
            .collect();
        let world = game.app_mut().world_mut();
        for unit in old {
            _ = world.remove::<Selected>(unit);
        }
        for unit in new {
            _ = world.insert(unit, Selected);
        }
        self.placing = None;
    }
}

fn selected<C: Component>(game: &Game) -> Vec<Entity> {
    game.world().query_filtered::<Entity, (With<Selected>, With<C>)>().collect()
}

fn check_price(world: &World, me: Owner, kind: Kind) -> Result<()> {
    let (name, cost) = (kind.name(), kind.cost(world));
    let refusal = || format!("One {name} costs {} wood and {} stone", cost.wood, cost.stone).into();
    orders::can_afford(world, me, kind).then_some(()).ok_or_else(refusal)
}

/// The unit or building that is drawn at a place, or else the tree or rock.
pub fn entity_at(world: &World, at: Vec2) -> Option<Entity> {
    let nearest = |a: &(Entity, f32), b: &(Entity, f32)| a.1.total_cmp(&b.1);
    // Everything is drawn rising from where it stands.
    let foot = at + Vec2::Y * 0.35;
    let pieces = world.query::<(Entity, &Transform2d, &Body)>();
    let pieces = pieces.map(|(piece, it, body)| (piece, it.position.distance(foot) - body.radius));
    let deposits = world.singleton::<Land>().around(foot, 1.0).filter_map(|deposit| {
        world.get::<Deposit>(deposit).filter(|it| it.left > 0)?;
        Some((deposit, world.get::<Transform2d>(deposit)?.position.distance(foot)))
    });
    let piece = pieces.filter(|it| it.1 < 0.2).min_by(nearest);
    Some(piece.or_else(|| deposits.filter(|it| it.1 < 0.8).min_by(nearest))?.0)
}

/// A right click: attack an enemy, work on a deposit or a site, or else go there.
fn command(game: &mut Game, to: Vec2) -> Result<()> {
    let (mut units, workers) = (selected::<Legs>(game), selected::<Worker>(game));
    let (world, me) = (game.world(), game.player());
    if units.is_empty() {
        return Ok(());
    }
    let mut orders = Vec::new();
    if let Some(target) = entity_at(world, to).filter(|&target| game.is_confirmed(target)) {
        if world.get::<Owner>(target).is_some_and(|&owner| Some(owner) != me) {
            let fighters = std::mem::replace(&mut units, workers);
            orders.push(Order::Attack { units: fighters, target });
        } else if world.get::<Deposit>(target).is_some() || world.get::<Site>(target).is_some() {
            units.retain(|unit| !workers.contains(unit));
            orders.push(Order::Work { units: workers, on: target });
        }
    }
    orders.push(Order::March { units, to });
    game.app_mut().world_mut().spawn_display(Effect::new(Look::Marker, [to; 2]));
    orders.into_iter().try_for_each(|order| game.send(order))
}

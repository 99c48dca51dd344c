//! Each player has a squad, and orders its units about. A squad goes when its player does.
#![expect(missing_docs, reason = "a game's systems and fields are not an API")]

use serde::{Deserialize, Serialize};
use tickwork::AppBuilder;
use tickwork::glam::Vec3;
use tickwork::netplay::PlayerEvent;
use tickwork::prelude::*;

pub const PLAYERS: u8 = 4;
const SQUAD: u8 = 20;
const SPEED: f32 = 3.0;

#[derive(Action, Clone, Copy, Debug)]
pub enum Key {
    Hurry,
}

/// The order to move some units.
#[derive(Event, Clone, Debug, Serialize, Deserialize)]
#[event(input)]
pub struct March {
    pub units: Vec<Entity>,
    pub to: Vec3,
}

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Unit {
    pub owner: u8,
    goal: Vec3,
}

/// How many orders each player's present squad has been given.
#[singleton]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Obeyed(pub [u32; PLAYERS as usize]);

/// The game, before its settings.
pub fn builder() -> AppBuilder {
    App::builder().only(module_path!())
}

fn enlist(owner: u8, commands: &mut Commands) {
    for rank in 0..SQUAD {
        let at = LocalTransform::from_xyz(rank.into(), owner.into(), 0.0);
        commands.spawn((at, Unit { owner, goal: at.position }));
    }
}

#[system(group = Startup)]
fn muster(commands: &mut Commands) {
    (0..PLAYERS).for_each(|player| enlist(player, commands));
}

#[system(group = FixedStep)]
fn follow_players(
    players: &mut EventReader<PlayerEvent>,
    units: &Query<(Entity, &Unit)>,
    obeyed: &mut Obeyed,
    commands: &mut Commands,
) {
    for event in players.read() {
        match event {
            PlayerEvent::Joined(player) => enlist(player, commands),
            PlayerEvent::Left(player) => {
                obeyed.0[usize::from(player)] = 0;
                let squad = units.iter().filter(|(_, unit)| unit.owner == player);
                squad.for_each(|(entity, _)| commands.despawn(entity));
            }
            _ => {}
        }
    }
}

#[system(group = FixedStep, after = follow_players)]
fn obey(orders: &mut EventReader<March>, units: &mut Query<&mut Unit>, obeyed: &mut Obeyed) {
    for (player, March { units: named, to }) in orders.read_with_player() {
        let Some(player) = player else { continue };
        obeyed.0[usize::from(player)] += 1;
        for entity in named {
            // The stamp cannot be forged, so nobody commands another's units.
            if let Some(unit) = units.get_mut(entity)
                && unit.owner == player
            {
                unit.goal = to;
            }
        }
    }
}

#[system(group = Physics)]
fn walk(at: &mut LocalTransform, unit: &Unit, input: &Input<Key>, time: &EcsTime) {
    let haste = if input.player(unit.owner).held(Key::Hurry) { 2.0 } else { 1.0 };
    at.position = at.position.move_towards(unit.goal, SPEED * haste * time.delta());
}

//! The duel: two fighters slide along opposite walls, and shoot at each other.
#![expect(missing_docs, reason = "a game's systems and fields are not an API")]

use tickwork::glam::Vec3;
use tickwork::prelude::*;
use tickwork::{AppBuilder, PlayerInput};

const HALF_WIDTH: f32 = 5.0;
const HALF_LENGTH: f32 = 4.0;
const FIGHTER_SPEED: f32 = 6.0;
const SHOT_SPEED: f32 = 12.0;
const REACH: f32 = 1.0;

#[derive(Action, Clone, Copy, Debug)]
pub enum Move {
    Slide,
    Fire,
}

#[derive(Component, Clone, Debug)]
pub struct Fighter {
    pub player: u8,
    pub shots: u32,
    pub wounds: u32,
}

#[derive(Component, Clone, Debug)]
struct Shot {
    owner: u8,
    velocity: Vec3,
}

/// Both players' input for each tick. A replay writes over the guesses.
#[singleton(transient)]
#[derive(Debug, Default)]
pub struct Journal(pub std::collections::BTreeMap<u64, [PlayerInput<Move>; 2]>);

/// A bug to plant: on this tick, this machine alone wounds player 1.
#[singleton(transient)]
#[derive(Debug, Default)]
pub struct Glitch(pub Option<u64>);

/// The duel, before its settings.
pub fn builder() -> AppBuilder {
    App::builder().only(module_path!()).singleton(FixedConfig::default().with_max_substeps(16))
}

#[system(group = Startup)]
fn enter(commands: &mut Commands) {
    for (player, y) in [(0, -HALF_LENGTH), (1, HALF_LENGTH)] {
        let fighter = Fighter { player, shots: 0, wounds: 0 };
        commands.spawn((fighter, LocalTransform::from_xyz(0.0, y, 0.0)));
    }
}

#[system(group = FixedStep)]
pub fn slide(at: &mut LocalTransform, fighter: &Fighter, input: &Input<Move>, time: &EcsTime) {
    let speed = input.player(fighter.player).axis(Move::Slide) * FIGHTER_SPEED;
    at.position.x = (at.position.x + speed * time.delta()).clamp(-HALF_WIDTH, HALF_WIDTH);
}

#[system(group = FixedStep, after = slide)]
fn fire(fighter: &mut Fighter, at: &LocalTransform, input: &Input<Move>, commands: &mut Commands) {
    if input.player(fighter.player).just_pressed(Move::Fire) {
        fighter.shots += 1;
        let velocity = Vec3::NEG_Y * at.position.y.signum() * SHOT_SPEED;
        commands.spawn((*at, Shot { owner: fighter.player, velocity }));
    }
}

#[system(group = FixedStep)]
pub fn record(journal: &mut Journal, input: &Input<Move>, time: &EcsTime) {
    journal.0.insert(time.tick(), [0, 1].map(|player| input.player(player).of_tick()));
}

#[system(group = Physics)]
fn fly(at: &mut LocalTransform, shot: &Shot, time: &EcsTime) {
    at.position += shot.velocity * time.delta();
}

#[system(group = Contacts)]
fn strike(
    entity: Entity,
    shot: &Shot,
    at: &LocalTransform,
    fighters: &mut Query<(&mut Fighter, &LocalTransform)>,
    commands: &mut Commands,
) {
    let struck = fighters.iter_mut().find(|(fighter, target)| {
        fighter.player != shot.owner && target.position.distance(at.position) < REACH
    });
    if let Some((fighter, _)) = struck {
        fighter.wounds += 1;
        commands.despawn(entity);
    } else if at.position.y.abs() > HALF_LENGTH + REACH {
        commands.despawn(entity);
    }
}

/// A bug on purpose. With `&Glitch` the compiler would refuse it.
#[system(group = Contacts, after = strike)]
fn misbehave(fighter: &mut Fighter, glitch: &mut Glitch, time: &EcsTime) {
    if glitch.0 == Some(time.tick()) && fighter.player == 1 {
        fighter.wounds += 1;
    }
}

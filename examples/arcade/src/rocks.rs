//! Rocks come in waves, and break in two when they are struck.

use serde::{Deserialize, Serialize};
use tickwork::glam::Vec2;
use tickwork::prelude::*;

use crate::dice::Dice;
use crate::effects::{Blast, Stuff};
use crate::motion::{ARENA_RADIUS, Flat, Hull, Spin, Velocity, placed};
use crate::screens::{Screen, Tally};
use crate::ship::Ship;

/// How near to a ship a new wave may appear.
const ELBOW_ROOM: f32 = 260.0;

#[derive(Clone, Copy, Debug, Checksum, Serialize, Deserialize)]
enum Size {
    Boulder,
    Stone,
    Pebble,
}

impl Size {
    fn radius(self) -> f32 {
        match self {
            Self::Boulder => 60.0,
            Self::Stone => 34.0,
            Self::Pebble => 18.0,
        }
    }

    /// What it scores, and what it breaks into.
    fn spoils(self) -> (u32, &'static [Self]) {
        match self {
            Self::Boulder => (20, &[Self::Stone; 2]),
            Self::Stone => (50, &[Self::Pebble; 2]),
            Self::Pebble => (100, &[]),
        }
    }
}

/// The enemy.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Rock {
    /// How far each corner is from the middle, at even angles.
    pub outline: [f32; 11],
    size: Size,
    struck: bool,
}

fn new_rock(size: Size, at: Vec2, velocity: Vec2, dice: &mut Dice) -> impl Bundle {
    let outline = std::array::from_fn(|_| size.radius() * dice.roll(0.78..1.15));
    let rock = Rock { outline, size, struck: false };
    (rock, placed(at), Velocity(velocity), Spin(dice.roll(-1.2..1.2)), Hull(size.radius()))
}

/// Every rock, for [`strike`].
pub type Rocks<'w> = Query<'w, (&'static LocalTransform, &'static mut Rock)>;

/// The systems that strike rocks.
#[group(parent = Contacts)]
pub struct Strikes;

/// Sweeps a disc along a path and strikes one whole rock that it touches, if there is any.
pub fn strike(rocks: &mut Rocks, [from, to]: [Vec2; 2], radius: f32) -> bool {
    let (direction, length) = (to - from).normalize_and_length();
    let touched = rocks.iter_mut().find(|(transform, rock)| {
        let nearest = from + direction * direction.dot(transform.place() - from).clamp(0.0, length);
        !rock.struck && nearest.distance(transform.place()) < radius + rock.size.radius()
    });
    touched.map(|(_, rock)| rock.struck = true).is_some()
}

#[system(group = Contacts, after = Strikes)]
fn crumble(
    entity: Entity,
    rock: &Rock,
    transform: &LocalTransform,
    velocity: &Velocity,
    dice: &mut Dice,
    tally: &mut Tally,
    blasts: &mut EventWriter<Blast>,
    commands: &mut Commands,
) {
    if !rock.struck {
        return;
    }
    let (points, fragments) = rock.size.spoils();
    tally.earn(points);
    blasts.send(Blast { at: transform.place(), radius: rock.size.radius(), stuff: Stuff::Rock });
    commands.despawn(entity);
    for &size in fragments {
        let velocity = velocity.0 + dice.vector(40.0..100.0);
        let fragment = new_rock(size, transform.place(), velocity, dice);
        commands.spawn((fragment, EndsWith(Screen::Playing)));
    }
}

#[system(group = FixedStep)]
fn send_wave(
    ships: &Query<&LocalTransform, With<Ship>>,
    rocks: &Query<&Rock>,
    tally: &mut Tally,
    dice: &mut Dice,
    commands: &mut Commands,
) {
    if ships.is_empty() || !rocks.is_empty() {
        return;
    }
    tally.wave = tally.wave.saturating_add(1);
    let pace = 40.0 + 15.0 * f32::from(tally.wave);
    for _ in 0..6 + 2 * u32::from(tally.wave) {
        let at = loop {
            let at = dice.point_within(ARENA_RADIUS - Size::Boulder.radius());
            if ships.iter().all(|ship| at.distance(ship.place()) >= ELBOW_ROOM) {
                break at;
            }
        };
        let boulder = new_rock(Size::Boulder, at, dice.vector(pace / 2.0..pace), dice);
        commands.spawn((boulder, EndsWith(Screen::Playing)));
    }
}

#[system(on_enter = Screen::Menu)]
fn decorate_menu(dice: &mut Dice, commands: &mut Commands) {
    for size in [Size::Boulder, Size::Stone, Size::Pebble].repeat(7) {
        let rock = new_rock(size, dice.vector(280.0..570.0), dice.vector(20.0..70.0), dice);
        commands.spawn((rock, EndsWith(Screen::Menu)));
    }
}

//! The two piers, the towers on them, and the score.

use serde::{Deserialize, Serialize};
use tickwork::glam::{Vec2, vec2};
use tickwork::physics2d::{Collider, Joint, Material, Solver};
use tickwork::prelude::*;

use crate::cargo::{Cargo, discard};
use crate::drones::Drone;

/// How long a tower must stand above the line.
const STAND_SECONDS: f32 = 3.0;

/// Whose a pier or a drone is.
#[derive(Clone, Copy, Debug, PartialEq, Checksum, Serialize, Deserialize)]
pub enum Side {
    /// Player 0's.
    West,
    /// Player 1's.
    East,
}

impl Side {
    /// In the order of their players.
    pub const BOTH: [Self; 2] = [Self::West, Self::East];

    /// The number of its player.
    pub fn player(self) -> u8 {
        self as u8
    }

    /// Where the middle of its pier is.
    pub fn pier_x(self) -> f32 {
        match self {
            Self::West => -8.5,
            Self::East => 8.5,
        }
    }
}

/// Where a player builds.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Pier {
    /// Whose it is.
    pub side: Side,
    /// The y of the tower's highest point.
    pub top: f32,
    /// It runs while the tower reaches the line.
    pub standing: Timer,
    /// How many towers have stood.
    pub score: u32,
}

impl Pier {
    /// The y of its deck.
    pub const DECK: f32 = 1.5;
    /// The y that a tower must reach.
    pub const LINE: f32 = 5.6;
}

/// A tower has stood for long enough.
#[derive(Event, Clone)]
#[event(transient)]
pub struct Scored(pub Side);

#[system(group = Startup)]
fn build_piers(commands: &mut Commands) {
    for side in Side::BOTH {
        let middle = vec2(side.pier_x(), Pier::DECK - 0.25);
        commands.spawn((
            Pier { side, top: Pier::DECK, standing: Timer::once(STAND_SECONDS), score: 0 },
            Transform2d::from_position(middle),
            Collider::cuboid(1.7, 0.25),
            Material { friction: 0.9, ..Material::default() },
        ));
        commands.spawn(Cargo::Crate.at(middle + Vec2::Y * 0.75));
    }
}

#[system(group = Contacts)]
fn judge(
    entity: Entity,
    pier: &mut Pier,
    cargo: &Query<(&Cargo, &Transform2d)>,
    ropes: &Query<&Joint, With<Drone>>,
    solver: &Solver,
    time: &EcsTime,
    scored: &mut EventWriter<Scored>,
    commands: &mut Commands,
) {
    let is_carried = |piece| ropes.iter().any(|rope| rope.other == Some(piece));
    let tower = tower_on(entity, solver, |piece| cargo.get(piece).is_some() && !is_carried(piece));
    let pieces = tower.iter().filter_map(|&piece| cargo.get(piece));
    let tops = pieces.map(|(cargo, at)| at.position.y + cargo.half_height(at.rotation));
    pier.top = tops.fold(Pier::DECK, f32::max);

    if pier.top < Pier::LINE {
        pier.standing.reset();
    } else if pier.standing.tick(time).fired() {
        pier.score += 1;
        scored.send(Scored(pier.side));
        for (piece, sideways) in tower.into_iter().zip([-1.5, 1.0, -0.5, 2.0].into_iter().cycle()) {
            discard(piece, sideways, commands);
        }
    }
}

/// The pieces that touch the pier, those that touch them, and so on.
fn tower_on(pier: Entity, solver: &Solver, counts: impl Fn(Entity) -> bool) -> Vec<Entity> {
    let (mut tower, mut unvisited) = (Vec::new(), vec![pier]);
    while let Some(support) = unvisited.pop() {
        for piece in solver.touching(support) {
            if counts(piece) && !tower.contains(&piece) {
                tower.push(piece);
                unvisited.push(piece);
            }
        }
    }
    tower
}

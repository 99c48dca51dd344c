//! The start of a match: the land, and for each player a base, 100 workers and 400 fighters.

use std::path::PathBuf;

use tickwork::glam::Vec2;
use tickwork::prefab::PrefabError;
use tickwork::prelude::*;

use super::pieces::Kind;
use super::players::{Owner, PLAYERS};
use super::{computer, land, orders};

const WORKERS: usize = 100;
const FIGHTERS: usize = 400;
/// The fighters are these, over and over.
const RANKS: [Kind; 7] = {
    use Kind::{Archer, Mage, Soldier};
    [Soldier, Archer, Soldier, Mage, Soldier, Archer, Soldier]
};

const PREFABS: [(&str, &str); 2] = [
    ("units.ron", include_str!("../../prefabs/units.ron")),
    ("buildings.ron", include_str!("../../prefabs/buildings.ron")),
];

/// Where the prefab files are read from. Without a folder, the game uses those that are compiled in.
#[singleton(transient)]
#[derive(Default)]
pub struct PrefabFolder(pub Option<PathBuf>);

#[system(group = Startup)]
fn set_up(world: &mut World) -> Result<(), PrefabError> {
    for (name, compiled_in) in PREFABS {
        match &world.singleton::<PrefabFolder>().0 {
            Some(folder) => world.load_prefab_file(folder.join(name))?,
            None => world.load_prefabs(name, compiled_in)?,
        }
    }
    land::plant(world);
    (0..PLAYERS).for_each(|player| settle(world, Owner(player)));
    Ok(())
}

fn settle(world: &mut World, owner: Owner) {
    let base = land::base(owner.0);
    let inwards = (land::CENTRE - base).signum();
    for (kind, x, y) in [
        (Kind::Hall, 0.0, 0.0),
        (Kind::Barracks, 6.5, -1.5),
        (Kind::Tower, 12.0, -0.5),
        (Kind::Tower, 4.0, 8.0),
    ] {
        kind.spawn(world, owner, base + inwards * Vec2::new(x, y));
    }
    for n in 0..WORKERS {
        let around = Vec2::from_angle(n as f32 * 2.4) * (3.0 + n as f32 * 0.04);
        Kind::Worker.spawn(world, owner, base + around);
    }
    for (at, kind) in orders::formation(land::camp(owner.0), FIGHTERS).zip(RANKS.iter().cycle()) {
        kind.spawn(world, owner, at);
    }
    for order in computer::employ(world, owner) {
        orders::carry_out(world, owner, order);
    }
}

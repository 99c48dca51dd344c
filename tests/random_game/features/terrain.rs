//! A `PagedVec` in a singleton and in a component, each beside a `Vec` that gets the same writes.

use serde::{Deserialize, Serialize};
use tickwork::PagedVec;
use tickwork::prelude::*;

use super::Feature;
use crate::simulation::{Dice, stir_animals};

pub const FEATURE: Feature = Feature { setup, before_tick, check, ..Feature::NONE };

/// Wide, so that a short list has several pages.
type Tile = [u64; 32];

#[derive(Clone, Default, Checksum, Serialize, Deserialize)]
struct Strip {
    paged: PagedVec<Tile>,
    /// The first number of each tile.
    plain: Vec<u64>,
}

impl Strip {
    fn new() -> Self {
        Self { paged: vec![[0; 32]; 17].into(), plain: vec![0; 17] }
    }

    fn change(&mut self, dice: &mut Dice) {
        let (at, value) = (dice.below(20) as usize, dice.below(100).into());
        if at >= self.plain.len() {
            self.paged.push([value; 32]);
            self.plain.push(value);
        } else if value < 15 {
            assert_eq!(self.paged.pop().map(|tile| tile[0]), self.plain.pop());
        } else {
            (self.paged[at][0], self.plain[at]) = (value, value);
        }
    }
}

#[singleton]
#[derive(Clone, Default, Serialize, Deserialize)]
struct Ground(Strip);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Garden(Strip);

fn setup(world: &mut World) {
    world.set_singleton(Ground(Strip::new()));
    world.spawn(Garden(Strip::new()));
}

fn before_tick(world: &mut World, dice: &mut Dice) {
    if dice.below(4) == 0 {
        world.singleton_mut::<Ground>().0.change(dice);
    }
}

#[system(group = FixedStep, after = stir_animals, every = 2)]
fn tend(garden: &mut Garden, ground: &mut Ground, dice: &mut Dice) {
    match dice.below(12) {
        0 => garden.0 = ground.0.clone(),
        1..6 => garden.0.change(dice),
        _ => ground.0.change(dice),
    }
}

fn check(world: &World) {
    let gardens = world.query::<&Garden>().map(|garden| &garden.0);
    for Strip { paged, plain } in gardens.chain([&world.singleton::<Ground>().0]) {
        assert!(paged.iter().map(|tile| &tile[0]).eq(plain));
    }
}

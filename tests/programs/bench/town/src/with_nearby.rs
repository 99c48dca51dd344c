//! The town on tickwork with `Nearby`. These three systems replace the grid and the three that use it.

use common::measure::{Engine, Entry};
use tickwork::Positioned;
use tickwork::glam::Vec2;
use tickwork::prelude::*;

use crate::game::{Aim, Blue, Crowd, PERSONAL_SPACE, Position, Push, Red, SIGHT};
use crate::on_tickwork::{self, GridSystems, steer};

impl Positioned for Position {
    type Point = Vec2;

    fn position(&self) -> Vec2 {
        self.0
    }
}

#[system(group = FixedStep, before = steer, with = Red)]
fn red_looks(aim: &mut Aim, at: &Position, foes: &Nearby<Position, With<Blue>>) {
    aim.0 = foes.nearest(at.0, SIGHT).map(|(_, foe)| foe);
}

#[system(group = FixedStep, before = steer, without = Red)]
fn blue_looks(aim: &mut Aim, at: &Position, foes: &Nearby<Position, With<Red>>) {
    aim.0 = foes.nearest(at.0, SIGHT).map(|(_, foe)| foe);
}

#[system(group = FixedStep, before = steer)]
fn keep_apart(push: &mut Push, at: &Position, soldiers: &Nearby<Position>) {
    let mut crowd = Crowd::default();
    soldiers.within(at.0, PERSONAL_SPACE).for_each(|(_, other)| crowd.add(*at, other));
    *push = crowd.push();
}

pub fn entry(engine: Engine, count: usize) -> Entry {
    let builder = App::builder().only(module_path!()).exclude::<GridSystems>();
    on_tickwork::entry(engine, count, builder)
}

//! Generic systems and singletons, a struct of parameters, and `offset`.

use std::marker::PhantomData;

use serde::{Deserialize, Serialize};
use tickwork::prelude::*;
use tickwork::{Disabled, SystemParam, instantiate};

use super::Feature;
use crate::simulation::{Dice, Rock, stir_animals};
use crate::view::{Picture, Shown};

pub const FEATURE: Feature = Feature { draw, check, ..Feature::NONE };

trait Effect: Component + From<u8> {
    fn ticks_left(&mut self) -> &mut u8;
}

#[derive(Component, Clone, Default, Serialize, Deserialize)]
struct Lasting<const KIND: u8>(u8);

impl<const KIND: u8> From<u8> for Lasting<KIND> {
    fn from(ticks: u8) -> Self {
        Self(ticks)
    }
}

impl<const KIND: u8> Effect for Lasting<KIND> {
    fn ticks_left(&mut self) -> &mut u8 {
        &mut self.0
    }
}

type Scorched = Lasting<0>;
type Frosted = Lasting<1>;

#[singleton]
#[derive(Default, Clone, Serialize, Deserialize)]
struct Tally<T> {
    given: u32,
    expired: u32,
    effect: PhantomData<T>,
}

#[derive(SystemParam)]
struct Weather<'a> {
    dice: &'a mut Dice,
    commands: &'a mut Commands<'a>,
    runs: &'a mut Local<u8>,
}

#[system(group = FixedStep, after = stir_animals, every = 2)]
#[allow(clippy::needless_pass_by_value, reason = "a struct of parameters is taken by value")]
fn afflict<T: Effect>(
    rocks: &Query<Entity, (With<Rock>, Without<T>)>,
    weather: Weather,
    tally: &mut Tally<T>,
) {
    **weather.runs = (**weather.runs + 1) % 7;
    if let Some(rock) = weather.dice.pick(rocks.iter()) {
        weather.commands.insert(rock, T::from(**weather.runs + 1));
        tally.given += 1;
    }
}

#[system(group = FixedStep, after = afflict)]
fn expire<T: Effect>(
    entity: Entity,
    effect: &mut T,
    tally: &mut Tally<T>,
    commands: &mut Commands,
) {
    *effect.ticks_left() -= 1;
    if *effect.ticks_left() == 0 {
        commands.remove::<T>(entity);
        tally.expired += 1;
    }
}

instantiate!(afflict::<Scorched>);
instantiate!(afflict::<Frosted>, offset = 1);
instantiate!(expire::<Scorched>);
instantiate!(expire::<Frosted>, every = 3, offset = 2);

fn draw(world: &World, picture: &mut Picture) {
    let (scorched, frosted) =
        (world.singleton::<Tally<Scorched>>(), world.singleton::<Tally<Frosted>>());
    let text = format!("{} and {} effects have expired", scorched.expired, frosted.expired);
    picture.push((None, Shown::Text(text), None));
}

fn check(world: &World) {
    fn balances<T: Effect + Default + Clone>(world: &World) {
        let Tally { given, expired, .. } = *world.singleton::<Tally<T>>();
        assert_eq!(world.query::<(&T, Option<&Disabled>)>().count(), (given - expired) as usize);
    }
    balances::<Scorched>(world);
    balances::<Frosted>(world);
}

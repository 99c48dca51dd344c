//! Ants, whose systems can all run side by side or be split, with every kind of output that threads
//! could put out of order: ids, commands, events and errors.
//!
//! They roll no `Dice`, since systems that write one singleton run one after another.

use std::cell::RefCell;
use std::thread;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickwork::Threads;
use tickwork::prelude::*;

use super::Feature;
use crate::simulation::{Dice, Key};

pub const FEATURE: Feature = Feature { setup, ..Feature::NONE };

const ANTS: u32 = 24;

/// A random number, from which an ant takes its choices.
#[derive(Component, Clone, Serialize, Deserialize)]
struct Whim(u32);

#[derive(Component, Clone, PartialEq, Serialize, Deserialize)]
struct Load(u32);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Tiredness(f32);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Rested(f32);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(sparse)]
struct Scout(u32);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Veteran;

/// The last larva that an ant has laid.
#[derive(Component, Clone, Serialize, Deserialize)]
struct Laid(Option<Entity>);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Larva(u32);

#[derive(Event, Clone, Serialize, Deserialize)]
struct Found(Entity);

#[singleton]
#[derive(Clone, Default, Serialize, Deserialize)]
struct Store(u64);

#[singleton(constant)]
#[derive(Clone, Copy, Default, Hash)]
struct Mischief {
    delays: bool,
    errors: bool,
}

impl Mischief {
    /// Now and then it holds up this thread, so that later jobs overtake its own, or fails.
    fn befall(self, ant: Entity, roll: u32) -> Result<(), String> {
        if self.delays && roll.is_multiple_of(19) {
            thread::sleep(Duration::from_micros(u64::from(roll % 200)));
        }
        if self.errors && roll.is_multiple_of(31) { Err(format!("{ant:?}")) } else { Ok(()) }
    }
}

thread_local! {
    static ERRORS: RefCell<Vec<String>> = RefCell::default();
}

/// Makes the ants' systems fail now and then and, unless `threads` is off, dawdle.
pub fn with_delays_and_errors(builder: AppBuilder, threads: Threads) -> AppBuilder {
    builder
        .threads(threads)
        .singleton(Mischief { delays: threads != Threads::Off, errors: true })
        .on_error(|error| ERRORS.with_borrow_mut(|errors| errors.push(error.to_string())))
}

/// What the apps of this thread have reported since the last call.
pub fn take_errors() -> Vec<String> {
    ERRORS.take()
}

fn setup(world: &mut World) {
    for number in 0..ANTS {
        let whim = Whim(world.singleton_mut::<Dice>().below(u32::MAX));
        let ant = world.spawn((whim, Load(0), Tiredness(0.0), Rested(0.0), Laid(None)));
        if number.is_multiple_of(3) {
            world.insert(ant, (LocalTransform::IDENTITY, Scout(0))).unwrap();
        }
        if number.is_multiple_of(2) {
            world.insert(ant, Veteran).unwrap();
        }
    }
}

#[group(parent = FixedStep)]
struct Colony;

#[system(group = Colony)]
fn muse(ant: Entity, whim: &mut Whim, input: &Input<Key>, luck: &Mischief) -> Result<(), String> {
    let stirred = u64::from(whim.0) + u64::from(input.just_pressed(Key::Stir));
    whim.0 = fastrand::Rng::with_seed(stirred).u32(..);
    luck.befall(ant, whim.0)
}

#[system(group = Colony, with = Whim)]
fn crawl(at: &mut LocalTransform, whim: &Whim) {
    at.position.x += if whim.0.is_multiple_of(2) { 0.25 } else { -0.25 };
}

#[system(group = Colony)]
fn forage(
    ant: Entity,
    whim: &Whim,
    load: &mut Load,
    found: &mut EventWriter<Found>,
    luck: &Mischief,
) -> Result<(), String> {
    if whim.0.is_multiple_of(5) {
        load.0 += 1;
        found.send(Found(ant));
    }
    luck.befall(ant, whim.0 >> 1)
}

#[system(group = Colony)]
fn lay(
    ant: Entity,
    whim: &Whim,
    laid: &mut Laid,
    commands: &mut Commands,
    luck: &Mischief,
) -> Result<(), String> {
    let outcome = luck.befall(ant, whim.0 >> 2);
    if whim.0.is_multiple_of(7) {
        laid.0 = Some(commands.spawn(Larva(whim.0 % 4)));
    }
    outcome
}

/// Nothing but its commands keeps it behind `lay`.
#[system(group = Colony)]
fn hatch(entity: Entity, larva: &mut Larva, commands: &mut Commands) {
    larva.0 += 1;
    match larva.0 {
        3 => _ = commands.spawn(Larva(4)),
        5.. => commands.despawn(entity),
        _ => {}
    }
}

#[system(group = Colony, changed = Load)]
fn shed(load: &Load, commands: &mut ParallelCommands) {
    if load.0 % 4 == 3 {
        commands.spawn(Larva(4));
    }
}

#[system(group = Colony)]
fn count_finds(found: &mut EventReader<Found>, store: &mut Store) {
    found.read().for_each(|Found(ant)| store.0 = store.0.wrapping_mul(31) ^ ant.to_bits());
}

#[system(group = Colony, run_if = |store: &Store| store.0.is_multiple_of(2))]
fn range(ant: Entity, scout: &mut Scout, luck: &Mischief) -> Result<(), String> {
    scout.0 += 1;
    luck.befall(ant, scout.0)
}

// These two write one sparse set by id, at the same time, and `Without` keeps them apart.

#[system(group = Colony)]
fn recall(scouts: &mut Query<(Entity, &mut Scout), With<Veteran>>, luck: &Mischief) {
    let (ant, _) = scouts.iter().next().unwrap();
    _ = luck.befall(ant, 19);
    scouts.get_mut(ant).unwrap().1.0 += 2;
}

#[system(group = Colony)]
fn dispatch(scouts: &mut Query<(Entity, &mut Scout), Without<Veteran>>) {
    let (ant, _) = scouts.iter().last().unwrap();
    scouts.get_mut(ant).unwrap().1.0 += 3;
}

// These two share nothing, but see different deltas.

#[system(group = Colony)]
fn tire(tiredness: &mut Tiredness, time: &EcsTime) {
    tiredness.0 += time.delta();
}

#[system(group = Colony, every = 3)]
fn rest(rested: &mut Rested, time: &EcsTime, input: &Input<Key>) {
    rested.0 += time.delta() + f32::from(u8::from(input.just_pressed(Key::Recentre)));
}

//! The game's ticks. Every choice comes from `Dice`, which the input stirs, so a wrong guess at the
//! input soon changes everything.

use serde::{Deserialize, Serialize};
use tickwork::glam::{Quat, Vec3};
use tickwork::prelude::*;

#[derive(Action, Clone, Copy)]
pub enum Key {
    Stir,
    Recentre,
}

#[derive(States, Clone, Copy, Debug, PartialEq, Default, Serialize, Deserialize)]
pub enum Season {
    #[default]
    Summer,
    Winter,
}

#[derive(States, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
pub enum Wind {
    #[default]
    Calm,
    Storm,
}

/// Never changes. It tells apart two entities that got one id on different branches of history.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Breed(pub u32);

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Health(pub u32);

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Velocity(Vec3);

#[derive(Component, Clone, Debug, PartialEq, Lerp, Serialize, Deserialize)]
pub struct Glow(pub f32);

/// Is born, moves, is linked to others and dies.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Animal;

/// No system has these as its rows to write. A few are written by id.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Rock;

/// A display child that a tick gives to an animal.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Flame {
    pub tick: u64,
    pub breed: u32,
}

/// Something for the frames to notice once: as an event, or as a display entity.
#[derive(
    Event, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Cry {
    pub tick: u64,
    pub what: u32,
}

#[derive(Component)]
pub struct Spark(pub Cry);

#[derive(Event, Clone, Serialize, Deserialize)]
#[event(input)]
pub struct Feed(pub u32);

#[singleton]
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, limit: u32) -> u32 {
        let mut rng = fastrand::Rng::with_seed(self.0);
        self.0 = rng.u64(..);
        rng.u32(..limit)
    }

    /// A multiple of 1/8, so that sums of these are exact.
    pub fn length(&mut self) -> f32 {
        f32::from(u8::try_from(self.below(64)).unwrap()) / 8.0 - 4.0
    }

    pub fn position(&mut self) -> Vec3 {
        Vec3::new(self.length(), self.length(), self.length())
    }

    pub fn pick(&mut self, entities: impl Iterator<Item = Entity>) -> Option<Entity> {
        let entities: Vec<_> = entities.collect();
        entities.get(self.below(u32::MAX) as usize % entities.len().max(1)).copied()
    }
}

/// The sum of the shifts of the origin.
#[singleton]
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Origin(pub Vec3);

/// A running hash of what the ticks have observed, which puts that into the checksum.
#[singleton]
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Observed(u64);

/// Each row that `added`, `changed` or `Removed` has given to a system, with that system's name.
#[singleton(transient)]
#[derive(Default)]
pub struct Reported(pub Vec<(&'static str, Entity)>);

/// Puts a row that a system was given into the checksum, and into the trace.
pub fn observe(
    system: &'static str,
    entity: Entity,
    observed: &mut Observed,
    reported: &mut Reported,
) {
    observed.0 = observed.0.wrapping_mul(31).wrapping_add(entity.to_bits() + system.len() as u64);
    reported.0.push((system, entity));
}

pub fn add_rocks(world: &mut World, count: u32) {
    for breed in 0..count {
        let at = LocalTransform::from_position(world.singleton_mut::<Dice>().position());
        let rock = world.spawn((Rock, Breed(breed), Health(100), at));
        if (1..=4).contains(&(breed % 16)) {
            world.insert(rock, Glow(1.0)).unwrap();
        }
    }
}

#[system(group = FixedStep, first)]
fn obey(
    input: &Input<Key>,
    orders: &mut EventReader<Feed>,
    dice: &mut Dice,
    origin: &mut Origin,
    commands: &mut Commands,
) {
    dice.0 ^= u64::from(input.just_pressed(Key::Stir));
    orders.read().for_each(|Feed(amount)| dice.0 ^= u64::from(amount));
    if input.just_pressed(Key::Recentre) {
        let offset = dice.position();
        origin.0 += offset;
        commands.shift_origin(offset);
    }
}

#[system(group = FixedStep, after = obey)]
fn breed(
    dice: &mut Dice,
    time: &EcsTime,
    season: &State<Season>,
    cries: &mut EventWriter<Cry>,
    commands: &mut Commands,
) {
    // The ticks on which animals are born do not depend on the dice, so two branches give one id to
    // different animals.
    if time.tick().is_multiple_of(2) {
        let (tick, breed) = (time.tick(), dice.below(1 << 20));
        let at = LocalTransform::from_position(dice.position());
        let animal = commands.spawn((Animal, Breed(breed), Health(5), Glow(0.0), at));
        if dice.below(3) == 0 {
            commands.insert(animal, EndsWith(*season.get()));
        }
        let flame = commands.spawn_display((Flame { tick, breed }, LocalTransform::IDENTITY));
        commands.set_parent(flame, animal);
        cries.send(Cry { tick, what: breed });
    }
    // Few values, so that a wrong guess often gives the right one.
    let cry = Cry { tick: time.tick(), what: dice.below(3) };
    if cry.what > 0 {
        cries.send(cry);
        commands.spawn_display(Spark(cry));
    }
}

#[system(group = FixedStep, after = breed)]
pub fn stir_animals(
    animals: &Query<Entity, With<Animal>>,
    rocks: &Query<Entity, With<Rock>>,
    tree: &Hierarchy,
    dice: &mut Dice,
    commands: &mut Commands,
) {
    let Some(animal) = dice.pick(animals.iter()) else { return };
    let other =
        if dice.below(3) == 0 { dice.pick(rocks.iter()) } else { dice.pick(animals.iter()) };
    let other = other.unwrap();
    match dice.below(10) {
        0 | 1 => commands.insert(animal, Velocity(dice.position())),
        2 => commands.remove::<Velocity>(animal),
        3 | 4 if other != animal && !tree.ancestors(other).any(|it| it == animal) => {
            commands.set_parent(animal, other);
        }
        5 => commands.remove_parent(animal),
        6 => commands.teleport(animal, LocalTransform::from_position(dice.position())),
        7 => commands.teleport(animal, Glow(dice.length())),
        8 => commands.despawn(animal),
        _ => {}
    }
}

#[system(group = FixedStep, after = stir_animals)]
fn change_weather(dice: &mut Dice, season: &mut State<Season>, wind: &mut State<Wind>) {
    let roll = dice.below(40);
    if roll < 2 {
        season.set([Season::Summer, Season::Winter][dice.below(2) as usize]);
    }
    if roll.is_multiple_of(10) {
        wind.set([Wind::Calm, Wind::Storm][dice.below(2) as usize]);
    }
}

#[system(on_enter = Season::Winter)]
fn freeze(dice: &mut Dice, commands: &mut Commands) {
    let at = LocalTransform::from_position(dice.position());
    commands.spawn((Breed(dice.below(1 << 20)), Health(1), at, EndsWith(Season::Winter)));
}

#[system(on_exit = Wind::Storm)]
fn calm_down(dice: &mut Dice) {
    dice.0 ^= 0xca1;
}

#[system(group = Physics, parallel)]
fn walk(at: &mut LocalTransform, velocity: &Velocity, time: &EcsTime) {
    at.position += velocity.0 * time.delta();
    at.rotation = (at.rotation * Quat::from_xyzw(0.0, 0.6, 0.0, 0.8)).normalize();
}

#[system(group = Physics, parallel)]
fn erode(entity: Entity, breed: &Breed, time: &EcsTime, commands: &mut ParallelCommands) {
    if (u64::from(breed.0) + time.tick()).is_multiple_of(211) {
        commands.insert(entity, Health(breed.0 % 9));
    }
}

#[system(group = Physics, with = Animal, every = 3, run_if = in_state(Wind::Storm))]
fn flicker(glow: &mut Glow) {
    glow.0 += 0.5;
}

#[system(group = Contacts, with = Animal, every = 8)]
fn starve(animal: Entity, health: &mut Health, commands: &mut Commands) {
    match health.0.checked_sub(1) {
        Some(less) => health.0 = less,
        None => commands.despawn(animal),
    }
}

#[system(group = Contacts, changed = Health)]
fn health_changed(entity: Entity, observed: &mut Observed, reported: &mut Reported) {
    observe("health_changed", entity, observed, reported);
}

#[system(group = Contacts, changed = LocalTransform, every = 5)]
fn moved(entity: Entity, observed: &mut Observed, reported: &mut Reported) {
    observe("moved", entity, observed, reported);
}

#[system(group = Contacts, added = Velocity)]
fn started(entity: Entity, observed: &mut Observed, reported: &mut Reported) {
    observe("started", entity, observed, reported);
}

#[system(group = Contacts, every = 2)]
fn stopped(
    removed: &mut EventReader<Removed<Velocity>>,
    observed: &mut Observed,
    reported: &mut Reported,
) {
    removed.read().for_each(|it| observe("stopped", it.entity(), observed, reported));
}

#[system(group = Contacts, every = 5, offset = 2)]
fn count_presses(input: &Input<Key>, time: &EcsTime, observed: &mut Observed) {
    let edges = [input.just_pressed(Key::Recentre), input.just_released(Key::Recentre)];
    observed.0 ^= time.frame_count() * (u64::from(edges[0]) + 2 * u64::from(edges[1]));
}

#[system(group = Contacts, every = 3, run_if = in_state(Season::Summer), discard_events)]
fn echo(cries: &mut EventReader<Cry>, observed: &mut Observed) {
    cries.read().for_each(|cry| observed.0 ^= u64::from(cry.what));
}

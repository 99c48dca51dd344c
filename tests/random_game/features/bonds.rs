//! Relations, hooks, required, sparse and disabled components, removed values and a derived index.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tickwork::prelude::*;
use tickwork::{Disabled, Or, Related, RemovedValue};

use super::Feature;
use crate::simulation::{Animal, Dice, Observed, Reported, Rock, observe, stir_animals};

pub const FEATURE: Feature = Feature { check, ..Feature::NONE };

/// Lives on an animal, a rock or another flea, and dies with that.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(relation, on_target_despawn = despawn, requires = [Hunger, LocalTransform])]
#[component(on_add = enlist, on_remove = discharge)]
struct Flea(Entity);

#[derive(Component, Clone, Default, Serialize, Deserialize)]
struct Hunger(u32);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(relation, sparse)]
struct Chases(Entity);

#[derive(Component, Clone, PartialEq, Serialize, Deserialize)]
#[component(sparse)]
struct Itch(u32);

/// What a frame puts on each flea.
#[derive(Component)]
#[component(relation, on_target_despawn = despawn)]
struct LabelOf(Entity);

/// The number of fleas, which only hooks change.
#[singleton]
#[derive(Clone, Default, Serialize, Deserialize)]
struct Census(usize);

/// The host of each flea. Within a tick, hooks keep it up to date.
#[singleton(derived = list_hosts)]
#[derive(Default)]
struct Hosts(BTreeMap<Entity, Entity>);

fn hosts(world: &World) -> BTreeMap<Entity, Entity> {
    let fleas = world.query::<(Entity, &Flea, Option<&Disabled>)>();
    fleas.map(|(flea, host, _)| (flea, host.0)).collect()
}

fn list_hosts(world: &mut World) {
    world.singleton_mut::<Hosts>().0 = hosts(world);
}

fn enlist(world: &mut World, flea: Entity) {
    let host = world.get::<Flea>(flea).unwrap().0;
    world.singleton_mut::<Census>().0 += 1;
    world.singleton_mut::<Hosts>().0.insert(flea, host);
    _ = world.insert(host, Itch(4));
}

fn discharge(world: &mut World, flea: Entity) {
    world.singleton_mut::<Census>().0 -= 1;
    world.singleton_mut::<Hosts>().0.remove(&flea);
}

type Host = Or<(With<Animal>, With<Flea>)>;

#[system(group = FixedStep, after = stir_animals)]
fn breed_fleas(
    hosts: &Query<Entity, Host>,
    rocks: &Query<Entity, With<Rock>>,
    fleas: &Hosts,
    dice: &mut Dice,
    commands: &mut Commands,
) {
    let Some(host) = dice.pick(hosts.iter().chain(rocks.iter().take(2))) else { return };
    commands.spawn((Flea(host), (dice.below(2) == 0).then_some(Hunger(7))));
    let Some(flea) = dice.pick(fleas.0.keys().copied()) else { return };
    match dice.below(9) {
        0 | 1 => commands.despawn(flea),
        2..5 => commands.insert(flea, Chases(host)),
        5 => commands.insert(flea, Disabled),
        6 => commands.remove::<Disabled>(flea),
        7 => commands.remove_bundle::<(Chases, Itch)>(flea),
        _ => commands.insert(flea, Flea(host)),
    }
}

#[system(group = FixedStep, after = breed_fleas)]
fn bite(hunger: &mut Hunger, at: &mut LocalTransform) {
    hunger.0 += 1;
    at.position.x += 0.125;
}

#[system(group = FixedStep, after = bite)]
fn scratch(entity: Entity, itch: &mut Itch, commands: &mut Commands) {
    itch.0 -= 1;
    if itch.0 == 0 {
        commands.remove::<Itch>(entity);
    }
}

#[system(group = FixedStep, after = scratch, changed = Itch)]
fn notice_itches(
    host: Entity,
    fleas: &Related<Flea>,
    chasers: &Related<Chases>,
    observed: &mut Observed,
    reported: &mut Reported,
) {
    for entity in fleas.sources(host).chain(chasers.sources(host)).chain([host]) {
        observe("notice_itches", entity, observed, reported);
    }
}

#[system(group = FixedStep, after = notice_itches)]
fn mourn(dead: &mut EventReader<RemovedValue<Hunger>>, dice: &mut Dice) {
    dead.read().for_each(|event| dice.0 ^= u64::from(event.value().0));
}

#[system(group = LateUpdate, with = Flea)]
fn label(flea: Entity, labels: &Related<LabelOf>, commands: &mut Commands) {
    if labels.display_sources(flea).next().is_none() {
        commands.spawn_display(LabelOf(flea));
    }
}

fn check(world: &World) {
    let hosts = hosts(world);
    assert_eq!(
        (&world.singleton::<Hosts>().0, world.singleton::<Census>().0),
        (&hosts, hosts.len())
    );
    for (&flea, &host) in &hosts {
        assert!(world.contains(host));
        assert!(world.singleton::<Related<Flea>>().sources(host).any(|it| it == flea));
    }
    assert!(world.query::<&Chases>().all(|chases| world.contains(chases.0)));
    assert!(world.query::<&LabelOf>().all(|label| hosts.contains_key(&label.0)));
    for flea in world.query_filtered::<Entity, With<Flea>>() {
        assert_eq!(world.singleton::<Related<LabelOf>>().display_sources(flea).count(), 1);
    }
}

//! A small game with every kind of state, simple enough to follow with a pencil.
//!
//! `harbour-v1.sav` is a save of it, so its types and the names of its systems must stay as they are.
//! The fuzzer plays it too, so no value may make it panic.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickwork::AppBuilder;
use tickwork::calendar::{Calendar, WorldTime};
use tickwork::prelude::*;

#[derive(Action, Clone, Copy)]
pub enum Helm {
    Horn,
    Rudder,
}

#[derive(States, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Tide {
    #[default]
    Low,
    High,
}

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ship {
    pub name: String,
    pub tows: Option<Entity>,
    pub hold: Vec<Cargo>,
}

/// Has each of serde's kinds of value, and feeds the checksum through `Serialize` alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(clippy::zero_sized_map_values, reason = "it is here for its map and its unit")]
pub enum Cargo {
    Ballast,
    Debt(i64),
    Gold(u128, char),
    Fish { tonnes: f64, fresh: bool, by_deck: BTreeMap<u8, ()> },
    Letter(std::ffi::CString),
}

#[derive(Component, Clone, Debug, PartialEq, Lerp, Serialize, Deserialize)]
#[component(name = Bearing, version = 2)]
pub struct Heading(pub f32);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Barrel(pub u32);

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Beacon(pub Timer);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Flag<T: Clone + Serialize + serde::de::DeserializeOwned>(pub T);

#[derive(Event, Clone, Debug, Serialize, Deserialize)]
pub struct Splash(pub u32);

#[singleton]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Log {
    pub high_tides: u32,
    pub flashes: u32,
    pub horns: u32,
    pub splashes: Vec<u32>,
    pub sunk: Vec<Entity>,
    pub new_barrels: Vec<u32>,
    pub refits: u32,
    /// Depends on the order of the rows.
    pub wake: f32,
}

#[system(group = Startup)]
fn launch(commands: &mut Commands) {
    let dinghy = Ship { name: "Pip".into(), tows: None, hold: Vec::new() };
    let dinghy = commands.spawn((dinghy, LocalTransform::from_xyz(0.0, 2.0, 0.0), NoInterpolation));
    let ship = Ship { name: "Zoë".into(), tows: Some(dinghy), hold: hold() };
    let ship = commands.spawn((ship, LocalTransform::IDENTITY, Heading(0.0), Flag(7_u8)));
    commands.set_parent(dinghy, ship);
}

pub fn hold() -> Vec<Cargo> {
    vec![
        Cargo::Ballast,
        Cargo::Debt(-300),
        Cargo::Gold(1 << 100, '€'),
        Cargo::Fish { tonnes: 0.1, fresh: true, by_deck: [(2, ()), (200, ())].into() },
        Cargo::Letter(c"ahoy".into()),
    ]
}

#[system(on_enter = Tide::High)]
fn flood(log: &mut Log, commands: &mut Commands) {
    log.high_tides = log.high_tides.wrapping_add(1);
    commands.spawn((Beacon(Timer::repeating(Duration::from_millis(70))), EndsWith(Tide::High)));
}

#[system(group = FixedStep)]
fn turn_tide(tide: &mut State<Tide>, clock: &EcsTime) {
    match clock.tick() % 40 {
        2 => tide.set(Tide::High),
        30 => tide.set(Tide::Low),
        _ => {}
    }
}

#[system(group = FixedStep)]
fn sail(transform: &mut LocalTransform, heading: &mut Heading) {
    transform.position.x += 0.5;
    heading.0 += 10.0;
}

#[system(group = FixedStep)]
fn flash(beacon: &mut Beacon, time: &EcsTime, log: &mut Log) {
    log.flashes = log.flashes.wrapping_add(beacon.0.tick(time).count());
}

#[system(group = FixedStep)]
fn jettison(count: &mut Local<u32>, splashes: &mut EventWriter<Splash>, commands: &mut Commands) {
    **count = count.wrapping_add(1);
    commands.spawn(Barrel(**count));
    splashes.send(Splash(**count));
}

/// Sinks the odd barrels, every third tick.
#[system(group = Physics, every = 3)]
fn sink(entity: Entity, barrel: &Barrel, log: &mut Log, commands: &mut Commands) {
    log.wake = log.wake * 0.5 + f32::from(u8::try_from(barrel.0 % 256).unwrap());
    if barrel.0 % 2 == 1 {
        commands.despawn(entity);
    }
}

#[system(group = Contacts, every = 4)]
fn keep_log(
    splashes: &mut EventReader<Splash>,
    sunk: &mut EventReader<Removed<Barrel>>,
    log: &mut Log,
) {
    log.splashes.extend(splashes.read().map(|splash| splash.0));
    log.sunk.extend(sunk.read().map(Removed::entity));
}

#[system(group = Contacts, every = 4, added = Barrel)]
fn spot(barrel: &Barrel, log: &mut Log) {
    log.new_barrels.push(barrel.0);
}

#[system(group = Contacts, changed = Ship)]
fn inspect(_: Entity, log: &mut Log) {
    log.refits = log.refits.wrapping_add(1);
}

#[system(group = Contacts)]
fn listen(input: &Input<Helm>, log: &mut Log) {
    log.horns = log.horns.wrapping_add(u32::from(input.player(1).just_pressed(Helm::Horn)));
}

pub fn builder() -> AppBuilder {
    App::builder().only(module_path!())
}

pub fn app() -> App {
    builder().build().unwrap()
}

/// Six frames of one tick of 20 ms, and then a press and a request that no tick has seen.
pub fn under_way() -> App {
    let mut world_time = WorldTime::new(Calendar::gregorian());
    world_time.set_speed(100.0).unwrap();
    let config = FixedConfig::from_hz(50.0).with_max_substeps(5);
    let mut app = builder().singleton(config).singleton(world_time).build().unwrap();
    app.world_mut().singleton_mut::<Input<Helm>>().set_axis(Helm::Rudder, -0.25);
    for _ in 0..6 {
        app.tick_fixed(Duration::from_millis(20));
    }
    app.world_mut().singleton_mut::<Input<Helm>>().player_mut(1).press(Helm::Horn);
    app.world_mut().singleton_mut::<State<Tide>>().set(Tide::High);
    app
}

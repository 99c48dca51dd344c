//! A game that uses every feature which reaches a save or a recording.
//!
//! The fixtures hold this game, so its names and what its ticks do are fixed. Its floats are only
//! added and multiplied, so their bits are the same on every platform, and with `portable-math`.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::ops::AddAssign;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tickwork::calendar::{Calendar, WorldTime};
use tickwork::glam::{Vec2, Vec3};
use tickwork::prefab::{PrefabError, Prefabs};
use tickwork::prelude::*;
use tickwork::transform::Transform2d;
use tickwork::{Disabled, Related, RemovedValue, Stopwatch, instantiate};

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(requires = [LocalTransform, Hull], on_add = enlist, on_remove = discharge)]
pub struct Ship {
    pub name: String,
    pub crew: u32,
}

#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Hull {
    pub dents: u32,
}

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Pilot(pub u8);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cargo {
    Ore { tonnes: u16 },
    Mail(String, char),
    Spices(BTreeMap<String, Option<i64>>),
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(sparse)]
pub struct Burning(pub Timer);

/// Counts the ticks until a disabled ship is back.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Repairs(pub u32);

pub trait Amount:
    Checksum + Clone + Serialize + DeserializeOwned + From<bool> + AddAssign + Send + Sync + 'static
{
}

impl Amount for u8 {}
impl Amount for i64 {}

#[derive(Component, Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Stock<T: Amount>(pub T);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(relation, on_target_despawn = despawn)]
pub struct TowedBy(pub Entity);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(relation)]
pub struct Follows {
    pub leader: Entity,
    pub gap: f32,
}

#[derive(Component, Clone, Debug, PartialEq, Lerp, Serialize, Deserialize)]
pub struct Beam {
    pub centre: Vec2,
    pub reach: f32,
    #[lerp(skip)]
    pub sweeps: u32,
}

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Sign {
    pub number: u32,
    #[checksum(skip)]
    pub text: String,
}

#[derive(Component)]
#[component(transient)]
struct Sprite;

#[singleton]
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Ledger {
    pub sailors: u32,
    pub coins: u64,
    pub hours: u32,
    pub storms: u32,
    pub open_for: Stopwatch,
    /// Depends on everything that was [noted](Self::note), and on its order.
    pub history: u64,
}

impl Ledger {
    fn note(&mut self, number: impl Into<u64>) {
        self.history = self.history.wrapping_mul(31).wrapping_add(number.into());
    }

    fn note_entities(&mut self, entities: impl IntoIterator<Item = Entity>) {
        entities.into_iter().for_each(|entity| self.note(entity.to_bits()));
    }
}

#[singleton(manual)]
#[derive(Clone, Serialize, Deserialize)]
pub struct Tide {
    pub drift: f32,
}

#[singleton(derived = count_dents)]
#[derive(Default)]
pub struct Damage(pub u32);

#[singleton]
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Restocked<T> {
    pub times: u32,
    goods: PhantomData<T>,
}

#[singleton(transient)]
#[derive(Default)]
pub struct Statistics {
    pub ticks_counted: u32,
}

#[derive(Event, Clone, Serialize, Deserialize)]
struct Rammed(Entity);

#[derive(Event, Clone, Serialize, Deserialize)]
#[event(input)]
pub enum Order {
    Launch(String),
    Copy(Entity),
    Scuttle(Entity),
    /// Moves a ship's first cargo behind the others.
    Restow(Entity),
    Dock(Entity),
    Recentre,
    Forecast(Weather),
}

#[derive(Action, Clone, Copy)]
pub enum Helm {
    Ram,
    Steer,
    Look,
}

#[derive(States, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Weather {
    #[default]
    Calm,
    Storm,
}

pub struct Server;

const PREFABS: &str = r#"(
    version: 1,
    prefabs: {
        "barge": (
            components: { "Hull": (dents: 1), "LocalTransform": (position: (4, 0, 0)) },
            children: [
                (components: { "Cargo": Ore(tonnes: 40), "LocalTransform": (position: (0, 1, 0)) }),
                (components: { "Cargo": Mail("north", 'é') }),
                (components: { "Cargo": Spices({ "mace": -3, "salt": None }) }),
            ],
        ),
    },
)"#;

fn enlist(world: &mut World, ship: Entity) {
    world.singleton_mut::<Ledger>().sailors += world.get::<Ship>(ship).unwrap().crew;
}

fn discharge(world: &mut World, ship: Entity) {
    world.singleton_mut::<Ledger>().sailors -= world.get::<Ship>(ship).unwrap().crew;
    world.singleton_mut::<Ledger>().note_entities([ship]);
}

fn count_dents(world: &mut World) {
    world.singleton_mut::<Damage>().0 = world.query::<&Hull>().map(|hull| hull.dents).sum();
}

pub fn ship(name: &str, crew: u32) -> Ship {
    Ship { name: name.to_owned(), crew }
}

#[system(group = Startup)]
fn open_harbour(world: &mut World) -> Result<(), PrefabError> {
    world.spawn((ship("Ada", 3), Pilot(0), Stock(5_u8)));
    world.spawn((ship("Bea", 4), Pilot(1), Stock(-7_i64)));
    world.spawn((Transform2d::from_xy(2.0, 3.0), Sign { number: 1, text: "Quay".to_owned() }));
    world.spawn(Beam { centre: Vec2::ZERO, reach: 1.0, sweeps: 0 });
    world.load_prefabs("harbour.ron", PREFABS)
}

#[system(group = FixedStep, first)]
fn recount_dents(world: &mut World) {
    count_dents(world);
}

#[system(group = FixedStep)]
fn obey(
    orders: &mut EventReader<Order>,
    prefabs: &Prefabs,
    tree: &Hierarchy,
    weather: &mut State<Weather>,
    ledger: &mut Ledger,
    commands: &mut Commands,
) -> Result<(), PrefabError> {
    for (player, order) in orders.read_with_player() {
        ledger.note(player.unwrap_or(9));
        match order {
            Order::Launch(name) => _ = commands.spawn_prefab(prefabs.get("barge")?, ship(&name, 2)),
            Order::Copy(ship) => _ = commands.clone_entity(ship),
            Order::Scuttle(ship) => commands.despawn(ship),
            Order::Restow(ship) => {
                let cargo = tree.children_in_order(ship).next().unwrap();
                commands.remove_parent(cargo);
                commands.set_parent(cargo, ship);
            }
            Order::Dock(ship) => commands.insert(ship, (Disabled, Repairs(30))),
            Order::Recentre => commands.shift_origin(Vec3::new(-8.0, 2.0, 0.0)),
            Order::Forecast(next) => weather.set(next),
        }
    }
    Ok(())
}

#[system(group = FixedStep, after = obey)]
fn steer(
    entity: Entity,
    pilot: &Pilot,
    at: &mut LocalTransform,
    input: &Input<Helm>,
    rammed: &mut EventWriter<Rammed>,
    ledger: &mut Ledger,
) {
    let helm = input.player(pilot.0);
    at.position.x += helm.axis(Helm::Steer);
    at.position.z += helm.motion(Helm::Look);
    ledger.note(2 * u8::from(helm.held(Helm::Ram)) + u8::from(helm.just_released(Helm::Ram)));
    if helm.just_pressed(Helm::Ram) {
        rammed.send(Rammed(entity));
    }
}

#[system(group = FixedStep, after = steer, with = Disabled)]
fn repair(entity: Entity, repairs: &mut Repairs, commands: &mut Commands) {
    repairs.0 -= 1;
    if repairs.0 == 0 {
        commands.remove_bundle::<(Disabled, Repairs)>(entity);
    }
}

#[system(group = FixedStep, every = 4, offset = 1)]
fn restock<T: Amount>(stock: &mut Stock<T>, restocked: &mut Restocked<T>) {
    stock.0 += T::from(true);
    restocked.times += 1;
}

instantiate!(restock::<u8>);
instantiate!(restock::<i64>);

#[system(on_enter = Weather::Storm)]
fn raise_waves(ledger: &mut Ledger, config: &mut FixedConfig, commands: &mut Commands) {
    ledger.storms += 1;
    config.set_hz(32.0);
    for x in [1.0, 2.0, 3.0] {
        commands.spawn((Transform2d::from_xy(x, 0.0), EndsWith(Weather::Storm)));
    }
}

#[system(on_exit = Weather::Storm)]
fn pay_for_storm(ledger: &mut Ledger) {
    ledger.coins += 50;
}

#[group(parent = Physics, repeat = 2)]
struct Motion;

#[system(group = Motion, with = Ship)]
fn drift(at: &mut LocalTransform, water: &Tide, time: &EcsTime) {
    at.position.y += water.drift * time.delta();
}

#[system(group = Motion, run_if = in_state(Weather::Storm))]
fn sway(at: &mut Transform2d, time: &EcsTime) {
    at.position.y += time.delta();
}

#[system(group = Physics, after = Motion, with = Ship)]
fn wrap(entity: Entity, at: &LocalTransform, commands: &mut Commands) {
    if at.position.y > 3.0 {
        commands.teleport(entity, at.with_position(at.position - Vec3::Y * 3.0));
    }
}

#[system(group = Physics, every = 2)]
fn sweep(beam: &mut Beam, time: &EcsTime) {
    beam.centre.x += time.delta();
    beam.reach += 0.5;
    beam.sweeps += 1;
}

#[system(group = Contacts)]
fn dent(rammed: &mut EventReader<Rammed>, hulls: &mut Query<&mut Hull>, commands: &mut Commands) {
    for Rammed(ship) in rammed.read() {
        hulls.get_mut(ship).unwrap().dents += 1;
        commands.insert(ship, Burning(Timer::once(Duration::from_millis(150))));
    }
}

#[system(group = Contacts, after = dent)]
fn burn(
    entity: Entity,
    fire: &mut Burning,
    time: &EcsTime,
    ledger: &mut Ledger,
    commands: &mut Commands,
) {
    ledger.note_entities([entity]);
    if fire.0.tick(time).fired() {
        commands.remove::<Burning>(entity);
    }
}

#[system(group = Contacts, after = burn, every = 5, changed = Hull)]
fn survey(entity: Entity, ledger: &mut Ledger) {
    ledger.note_entities([entity]);
}

#[system(group = Contacts, after = survey, every = 3, added = Cargo)]
fn charge_duty(_: Entity, ledger: &mut Ledger) {
    ledger.coins += 7;
}

/// It runs seldom, so its inboxes are seldom empty.
#[system(group = Contacts, after = charge_duty, every = 20)]
fn audit(
    rammed: &mut EventReader<Rammed>,
    sunk: &mut EventReader<Removed<Ship>>,
    lost: &mut EventReader<RemovedValue<Cargo>>,
    audits: &mut Local<u32>,
    rammings: &mut Local<u32>,
    wrecks: &mut Local<Vec<Entity>>,
    ledger: &mut Ledger,
) {
    **audits += 1;
    **rammings += 100 * u32::try_from(rammed.read().count()).unwrap();
    wrecks.extend(sunk.read().map(Removed::entity));
    ledger.note(**audits);
    ledger.note(**rammings);
    ledger.note_entities(wrecks.iter().copied());
    ledger.note_entities(lost.read().map(|it| it.entity()));
}

/// Makes the checksum depend on the order of rows, of children and of the sources of relations.
#[system(group = Contacts, after = audit, with = Ship)]
fn call_roll(
    ship: Entity,
    tree: &Hierarchy,
    towed: &Related<TowedBy>,
    followers: &Related<Follows>,
    ledger: &mut Ledger,
) {
    ledger.note_entities([ship]);
    ledger.note_entities(tree.children_in_order(ship));
    ledger.note_entities(towed.sources(ship).chain(followers.sources(ship)));
}

#[system(group = FixedStep, after = obey, before = steer)]
fn keep_time(calendar: &WorldTime, time: &EcsTime, damage: &Damage, ledger: &mut Ledger) {
    ledger.hours += u32::try_from(calendar.hours_begun().count()).unwrap();
    ledger.open_for.tick(time);
    ledger.note(damage.0);
}

#[system(group = Contacts, tag = Server)]
fn count_ticks(ticks: &mut Local<u32>, statistics: &mut Statistics) {
    **ticks += 1;
    statistics.ticks_counted = **ticks;
}

#[system(group = Update, added = Ship)]
fn dress(ship: Entity, commands: &mut Commands) {
    commands.insert(ship, Sprite);
    commands.spawn_display((LocalTransform::IDENTITY, TowedBy(ship)));
}

pub fn builder() -> AppBuilder {
    let calendar = Calendar::new([("Ebb", 10), ("Flood", 12)], ["Work", "Rest"]).unwrap();
    let mut world_time = WorldTime::new(calendar);
    world_time.set_speed(14_400.0).unwrap();
    App::builder()
        .only(module_path!())
        .tag::<Server>()
        .loadable::<EndsWith<Weather>>()
        .singleton(FixedConfig::from_hz(64.0))
        .singleton(Tide { drift: 4.0 })
        .singleton(world_time)
}

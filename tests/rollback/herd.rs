//! A small game with every kind of state, whose result depends on the order of its rows.

use std::time::Duration;

use tickwork::AppBuilder;
use tickwork::prelude::*;

pub struct Client;

#[derive(Action, Clone, Copy)]
pub enum Whistle {
    Call,
}

#[derive(Component, Clone, Debug, PartialEq)]
pub struct Sheep {
    pub weight: f32,
    pub mother: Option<Entity>,
}

#[derive(Component, Clone)]
pub struct Shorn(Timer);

#[derive(Component)]
#[component(transient)]
pub struct Sprite(pub u64);

#[derive(Event, Clone, Debug, PartialEq)]
pub struct Born(pub Entity);

#[singleton]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Farm {
    pub blend: f32,
    pub births: u64,
    pub weighings: u64,
    pub calls: u64,
}

#[system(group = Startup)]
fn stock(commands: &mut Commands) {
    for weight in 1..9_u8 {
        commands.spawn((
            Sheep { weight: f32::from(weight) * 1.37, mother: None },
            LocalTransform::IDENTITY,
        ));
    }
}

#[system(group = FixedStep)]
fn live(
    entity: Entity,
    sheep: &mut Sheep,
    farm: &mut Farm,
    turn: &mut Local<u32>,
    born: &mut EventWriter<Born>,
    commands: &mut Commands,
) {
    **turn += 1;
    farm.blend = farm.blend * 0.7 + sheep.weight;
    sheep.weight = (sheep.weight + farm.blend) % 50.0;
    match **turn % 23 {
        0 => {
            let lamb = commands
                .spawn((Sheep { weight: 1.0, mother: Some(entity) }, LocalTransform::IDENTITY));
            born.send(Born(lamb));
        }
        7 if **turn > 100 => commands.despawn(entity),
        11 => commands.insert(entity, Shorn(Timer::once(Duration::from_millis(70)))),
        _ => {}
    }
}

#[system(group = Physics)]
fn regrow(entity: Entity, shorn: &mut Shorn, time: &EcsTime, commands: &mut Commands) {
    if shorn.0.tick(time).fired() {
        commands.remove::<Shorn>(entity);
    }
}

#[system(group = Contacts, every = 10)]
fn register(born: &mut EventReader<Born>, farm: &mut Farm) {
    farm.births += born.read().count() as u64;
}

#[system(group = Contacts, every = 3, changed = Sheep)]
fn weigh(_: Entity, farm: &mut Farm) {
    farm.weighings += 1;
}

#[system(group = Contacts)]
fn listen(input: &Input<Whistle>, farm: &mut Farm) {
    farm.calls += u64::from(input.just_pressed(Whistle::Call));
}

#[system(group = Contacts, tag = Client)]
fn bleat(_: &mut EventReader<Born>, ticks: &mut Local<u32>) {
    **ticks += 1;
}

#[system(group = Update, tag = Client, added = Sheep)]
fn dress(sheep: Entity, time: &EcsTime, commands: &mut Commands) {
    commands.insert(sheep, Sprite(time.frame_count()));
}

#[system(group = Update, tag = Client)]
fn sparkle(commands: &mut Commands) {
    commands.spawn_display(LocalTransform::IDENTITY);
}

pub fn builder() -> AppBuilder {
    App::builder().only(module_path!())
}

pub fn app() -> App {
    builder().build().unwrap()
}

/// The whole game, read without the checksum.
pub fn state(app: &App) -> (Vec<(Entity, Sheep, bool)>, Farm) {
    let rows = app.world().query::<(Entity, &Sheep, Option<&Shorn>)>();
    let rows = rows.map(|(entity, sheep, shorn)| (entity, sheep.clone(), shorn.is_some()));
    (rows.collect(), app.world().singleton::<Farm>().clone())
}

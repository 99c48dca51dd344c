//! A small game that uses all that a recording holds. The fixture is a recording of it, so changing
//! what its ticks do breaks the promise that old recordings keep replaying.

use serde::{Deserialize, Serialize};
use tickwork::prelude::*;

#[derive(Action, Clone, Copy)]
pub enum Key {
    Dig,
    Steer,
}

#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cart {
    pub load: u32,
    pub speed: f32,
}

#[singleton]
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Stone(pub u32);

/// Buys a cart with this speed.
#[derive(Event, Clone, Serialize, Deserialize)]
#[event(input)]
pub struct Buy(pub f32);

#[system(group = FixedStep)]
fn buy(orders: &mut EventReader<Buy>, commands: &mut Commands) {
    for Buy(speed) in orders.read() {
        commands.spawn((Cart { load: 0, speed }, LocalTransform::IDENTITY));
    }
}

#[system(group = FixedStep)]
fn dig(cart: &mut Cart, input: &Input<Key>) {
    let diggers =
        u32::from(input.held(Key::Dig)) + u32::from(input.player(3).just_pressed(Key::Dig));
    cart.load = cart.load.wrapping_add(diggers);
}

#[system(group = Physics)]
fn roll(transform: &mut LocalTransform, cart: &Cart, input: &Input<Key>) {
    transform.position.x += cart.speed + input.axis(Key::Steer) + input.motion(Key::Steer);
}

#[system(group = Contacts)]
fn deliver(
    entity: Entity,
    cart: &Cart,
    stone: &mut Stone,
    trips: &mut Local<u32>,
    commands: &mut Commands,
) {
    if cart.load >= 20 {
        **trips = trips.wrapping_add(1);
        stone.0 = stone.0.wrapping_add(cart.load).wrapping_add(**trips);
        commands.despawn(entity);
    }
}

pub fn builder() -> AppBuilder {
    App::builder().only(module_path!())
}

/// Does what a host might before the given tick: input, orders, and changes of its own.
pub fn meddle(app: &mut App, tick: u32) {
    let world = app.world_mut();
    let input = world.singleton_mut::<Input<Key>>();
    input.set_held(Key::Dig, tick % 7 < 3);
    input.player_mut(3).set_held(Key::Dig, tick % 11 == 5);
    match tick % 30 {
        1 => world.send(Buy(0.25)),
        4 => input.set_axis(Key::Steer, 0.5),
        9 => input.add_motion(Key::Steer, -2.0),
        12 => input.set_axis(Key::Steer, 0.0),
        15 => world.singleton_mut::<Stone>().0 += 1000,
        19 => world.query_mut::<&mut Cart>().for_each(|cart| cart.speed += 1.0),
        23 => _ = world.spawn((Cart::default(), LocalTransform::IDENTITY)),
        _ => {}
    }
}

/// Plays on, and returns the checksum after each tick.
pub fn play(app: &mut App, ticks: std::ops::RangeInclusive<u32>) -> Vec<u64> {
    let tick = |tick| {
        meddle(app, tick);
        app.step(1);
        app.checksum().unwrap()
    };
    ticks.map(tick).collect()
}

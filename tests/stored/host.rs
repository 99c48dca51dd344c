//! What the host did, between the ticks, in the game that the fixtures hold.

use std::ops::RangeInclusive;
use std::time::Duration;

use tickwork::PlayerInput;
use tickwork::prelude::*;

use crate::harbour::{self, Follows, Helm, Hull, Ledger, Order, Ship, TowedBy, Weather, ship};

/// The save was made after this tick, with the next one's input and order waiting.
pub const SAVED_TICK: u64 = 53;
pub const LAST_TICK: u64 = 90;

/// The ship of this name; of a ship and its copy, the one with the lower id.
pub fn named(world: &World, name: &str) -> Entity {
    let ships = world.query::<(Entity, &Ship, Option<&tickwork::Disabled>)>();
    ships.filter(|it| it.1.name == name).map(|it| it.0).min().unwrap()
}

fn feed_input(input: &mut Input<Helm>, tick: u64) {
    input.set_held(Helm::Ram, matches!(tick % 16, 2 | 3));
    input.set_axis(Helm::Steer, f32::from((tick / 6 % 3) as u8) * 0.25);
    if tick.is_multiple_of(9) {
        input.add_motion(Helm::Look, 1.5);
    }
    let mut second = PlayerInput::default();
    second.set_held(Helm::Ram, tick % 25 == 1);
    second.set_axis(Helm::Steer, -0.5);
    input.player_mut(1).set_next_tick(second);
}

pub fn prepare(app: &mut App, tick: u64) {
    let world = app.world_mut();
    feed_input(world.singleton_mut(), tick);
    let (ada, bea) = (named(world, "Ada"), named(world, "Bea"));
    match tick {
        3 => world.send(Order::Launch("Cog".to_owned())),
        6 => world.send_as(1, Order::Restow(named(world, "Cog"))),
        9 => world.send(Order::Copy(named(world, "Cog"))),
        12 => world.send(Order::Launch("Dhow".to_owned())),
        14 => {
            let dhow = named(world, "Dhow");
            world.spawn((ship("Raft", 1), TowedBy(dhow)));
            world.insert(bea, Follows { leader: dhow, gap: 1.0 }).unwrap();
            world.spawn((ship("Skiff", 1), Follows { leader: ada, gap: 2.0 }, TowedBy(bea)));
        }
        17 => world.insert(named(world, "Cog"), Follows { leader: ada, gap: 3.0 }).unwrap(),
        21 => world.singleton_mut::<Ledger>().coins += 1_000,
        24 => world.get_mut::<Hull>(bea).unwrap().dents += 10,
        27 | 80 => world.send(Order::Recentre),
        30 | 84 => world.send(Order::Forecast(Weather::Storm)),
        33 => world.set_parent(named(world, "Skiff"), bea).unwrap(),
        36 => world.teleport(ada, LocalTransform::from_xyz(16.0, 0.0, 0.0)).unwrap(),
        42 => world.send(Order::Dock(named(world, "Skiff"))),
        47 => world.send(Order::Scuttle(named(world, "Dhow"))),
        53 => world.send(Order::Launch("Ketch".to_owned())),
        54 => world.send_as(1, Order::Restow(named(world, "Ketch"))),
        62 => world.send(Order::Forecast(Weather::Calm)),
        66 => world.singleton_mut::<FixedConfig>().set_hz(128.0),
        76 => world.despawn(named(world, "Cog")).unwrap(),
        _ => {}
    }
}

pub fn run_tick(app: &mut App) {
    app.step(1);
    app.tick_fixed(0.0);
}

pub fn play(app: &mut App, ticks: RangeInclusive<u64>) {
    for tick in ticks {
        prepare(app, tick);
        run_tick(app);
    }
}

/// Plays and records the whole game, in which five ticks are undone. Also returns the save.
pub fn whole_game() -> (App, Vec<u8>) {
    let builder = harbour::builder().record_save_period(Duration::from_millis(625));
    let mut app = builder.build().unwrap();
    play(&mut app, 1..=38);
    let snapshot = app.snapshot().unwrap();
    app.world_mut().send(Order::Launch("Undone".to_owned()));
    app.step(5);
    app.restore(&snapshot).unwrap();
    play(&mut app, 39..=SAVED_TICK);

    prepare(&mut app, SAVED_TICK + 1);
    let save = app.save().unwrap();
    run_tick(&mut app);
    play(&mut app, SAVED_TICK + 2..=LAST_TICK);
    (app, save)
}

//! Released formats are frozen. `harbour-v1.sav` to `harbour-v3.sav` are `harbour::under_way` as
//! formats 1 to 3 first wrote it: never write them again.

use std::time::Duration;

use tickwork::calendar::WorldTime;
use tickwork::prelude::*;

use crate::forge;
use crate::harbour::{self, Barrel, Beacon, Flag, Heading, Helm, Log, Ship, Tide};

const FORMAT_1: &[u8] = include_bytes!("harbour-v1.sav");
const FORMAT_2: &[u8] = include_bytes!("harbour-v2.sav");
pub const FILE: &[u8] = include_bytes!("harbour-v3.sav");

fn id(index: u64, generation: u64) -> Entity {
    Entity::from_bits(generation << 32 | index).unwrap()
}

fn opened() -> App {
    let mut app = harbour::app();
    app.load(FORMAT_1).unwrap();
    app
}

#[test]
fn the_entities_of_a_version_1_file_come_back() {
    let app = opened();
    let (world, dinghy, ship, beacon) = (app.world(), id(0, 1), id(1, 1), id(4, 1));
    assert_eq!(world.len(), 6);
    assert_eq!(world.get(dinghy), Some(&Ship { name: "Pip".into(), tows: None, hold: vec![] }));
    assert_eq!(world.get(dinghy), Some(&LocalTransform::from_xyz(0.0, 2.0, 0.0)));
    assert!(world.get::<NoInterpolation>(dinghy).is_some());
    assert_eq!(world.singleton::<Hierarchy>().parent(dinghy), Some(ship));
    assert_eq!(world.singleton::<Hierarchy>().children(ship).collect::<Vec<_>>(), [dinghy]);

    let zoe = Ship { name: "Zoë".into(), tows: Some(dinghy), hold: harbour::hold() };
    assert_eq!(world.get(ship), Some(&zoe));
    assert_eq!(world.get(ship), Some(&Flag(7_u8)));
    assert_eq!(world.get(ship), Some(&LocalTransform::from_xyz(3.0, 0.0, 0.0)));
    assert_eq!(world.get::<PrevTransform>(ship).unwrap().position.x, 2.5);
    assert_eq!(world.get::<RenderTransform>(ship).unwrap().position.x, 2.5);
    assert_eq!(world.get(ship), Some(&Heading(60.0)));
    assert_eq!(world.get(ship), Some(&Prev::new(Heading(50.0))));
    assert_eq!(world.get(ship), Some(&Render::new(Heading(50.0))));

    // Lit at the end of tick 2, so 80 ms ago, with a period of 70.
    assert_eq!(world.get::<Beacon>(beacon).unwrap().0.elapsed(), Duration::from_millis(10));
    assert_eq!(world.get(beacon), Some(&EndsWith(Tide::High)));

    // Tick 3 sank barrels 1 and 3, whose places went to 5 and 4. Tick 6 sank 5.
    let barrels: Vec<_> = world.query::<(Entity, &Barrel)>().map(|(id, b)| (id, b.0)).collect();
    assert_eq!(barrels, [(id(3, 1), 2), (id(5, 2), 4), (id(6, 1), 6)]);
}

#[test]
fn the_singletons_of_a_version_1_file_come_back() {
    let app = opened();
    let (world, time) = (app.world(), app.world().singleton::<EcsTime>());
    assert_eq!((time.tick(), time.elapsed()), (6, Duration::from_millis(120)));
    assert_eq!(time.fixed_delta(), 0.02);
    assert_eq!(*world.singleton::<FixedConfig>(), FixedConfig::from_hz(50.0).with_max_substeps(5));
    let world_time = world.singleton::<WorldTime>();
    assert_eq!((world_time.since_epoch().as_micros(), world_time.speed()), (12_000_000, 100.0));
    assert_eq!(world_time.played(), Duration::from_millis(120));
    assert_eq!(*world.singleton::<State<Tide>>().get(), Tide::High);
    assert_eq!(world.singleton::<Input<Helm>>().of_tick().axis(Helm::Rudder), -0.25);
    let log = Log {
        high_tides: 1,
        flashes: 1,
        horns: 0,
        splashes: vec![1, 2, 3, 4],
        sunk: vec![id(2, 1), id(5, 1)],
        new_barrels: vec![2, 4],
        refits: 2,
        // Each barrel of the rows 1 2 3, and then 2 4 5 6, is added to half the wake.
        wake: 10.015_625,
    };
    assert_eq!(*world.singleton::<Log>(), log);
}

#[test]
fn the_hidden_state_of_a_version_1_file_shows_in_the_next_ticks() {
    let mut app = opened();
    app.step(2);
    let (world, log) = (app.world(), app.world().singleton::<Log>());
    assert_eq!(world.get(id(2, 3)), Some(&Barrel(7)), "the free id, and the Local");
    assert_eq!(log.splashes, [1, 2, 3, 4, 5, 6, 7, 8], "the inbox");
    assert_eq!(log.sunk, [id(2, 1), id(5, 1), id(2, 2)], "the inbox of removals");
    assert_eq!(log.new_barrels, [2, 4, 6, 7, 8], "the memory of `added`");
    assert_eq!(log.refits, 2, "the memory of `changed`");
    assert_eq!(log.horns, 1, "the pending press");
    assert_eq!(log.high_tides, 2, "the requested restart, and no other `on_enter`");
}

#[test]
fn today_s_save_of_that_game_has_the_same_bytes() {
    assert_eq!(harbour::under_way().save().unwrap(), FILE);
}

#[test]
fn the_files_of_all_formats_hold_the_same_game() {
    for file in [FORMAT_1, FORMAT_2, FILE] {
        let mut app = harbour::app();
        app.load(file).unwrap();
        assert_eq!(app.checksum(), opened().checksum());
        assert_eq!(app.save().unwrap(), FILE);
    }
}

#[test]
fn the_header_is_as_the_manual_describes_it() {
    assert_eq!(forge::seal(&FORMAT_1[24..]), FORMAT_1);
    let mut sealed = forge::seal(&FILE[24..]);
    sealed[8] = 3;
    assert_eq!(sealed, FILE);
    assert_eq!(forge::seal(b"123456789")[20..24], 0xcbf4_3926_u32.to_le_bytes(), "CRC-32's check");
}

#[test]
fn the_example_in_the_manual_loads() {
    let manual = include_str!("../../docs/save-format.md");
    let dump = manual.split("```text\n").last().unwrap().split("```").next().unwrap();
    let pairs = dump.lines().flat_map(|line| line.split("  ").next().unwrap().split(' '));
    let bytes: Vec<_> = pairs.map(|pair| u8::from_str_radix(pair, 16).unwrap()).collect();
    let mut app = harbour::app();
    app.load(&bytes).unwrap();
    assert_eq!(
        app.world().query::<(Entity, &Barrel)>().collect::<Vec<_>>(),
        [(id(1, 1), &Barrel(300))]
    );
    assert_eq!(app.world_mut().spawn(Barrel(0)), id(0, 2));
}

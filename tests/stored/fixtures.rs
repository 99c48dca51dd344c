//! A save and a recording, both of format 1, of the game in `harbour.rs`.

use tickwork::glam::{Vec2, Vec3};
use tickwork::prelude::*;
use tickwork::replay::{Recording, Replay};
use tickwork::transform::Transform2d;
use tickwork::{Disabled, Related};

use crate::harbour::{
    self, Beam, Burning, Cargo, Damage, Follows, Hull, Ledger, Repairs, Restocked, Ship, Sign,
    Statistics, Stock, TowedBy, Weather,
};
use crate::host::{self, LAST_TICK, SAVED_TICK, named};

const SAVE: &[u8] = include_bytes!("harbour-v1.sav");
const RECORDING: &[u8] = include_bytes!("harbour-v1.twr");
const CHECKSUM_OF_SAVE: u64 = 0x744d_cb33_7044_6f99;
const CHECKSUM_AT_END: u64 = 0x9dda_cae6_b948_a4e9;

fn loaded() -> App {
    let mut app = harbour::builder().build().unwrap();
    app.load(SAVE).unwrap();
    app
}

fn replay() -> Replay {
    let recording = Recording::from_bytes(RECORDING).unwrap();
    Replay::new(harbour::builder().build().unwrap(), recording).unwrap()
}

#[test]
fn the_save_holds_its_entities() {
    let app = loaded();
    let world = app.world();
    let [ada, bea, cog, skiff] = ["Ada", "Bea", "Cog", "Skiff"].map(|name| named(world, name));
    let ships: Vec<_> = world.query::<&Ship>().map(|ship| ship.name.as_str()).collect();
    assert_eq!(ships, ["Cog", "Bea", "Ada", "Cog", "Ketch"]);
    assert_eq!([ada, bea].map(|ship| world.get::<Hull>(ship).unwrap().dents), [4, 13]);
    assert_eq!(world.get::<LocalTransform>(ada).unwrap().position, Vec3::new(20.5, 2.25, 3.0));
    assert_eq!(world.get::<Stock<u8>>(ada).unwrap().0, 5 + 14);
    assert_eq!(world.get::<Stock<i64>>(bea).unwrap().0, -7 + 14);
    assert!(world.query_filtered::<Entity, With<Burning>>().eq([ada, bea]));
    assert!(world.get::<Disabled>(skiff).is_some());
    assert_eq!(world.get::<Repairs>(skiff).unwrap().0, 18);

    let tree = world.singleton::<Hierarchy>();
    let cargo: Vec<&Cargo> = tree.children_in_order(cog).filter_map(|it| world.get(it)).collect();
    let spices = [("mace".to_owned(), Some(-3)), ("salt".to_owned(), None)].into();
    let mail = Cargo::Mail("north".to_owned(), 'é');
    assert_eq!(cargo, [&mail, &Cargo::Spices(spices), &Cargo::Ore { tonnes: 40 }]);
    assert_eq!(tree.parent(skiff), Some(bea));
    assert!(world.singleton::<Related<Follows>>().sources(ada).eq([skiff, cog]));
    assert!(world.singleton::<Related<TowedBy>>().sources(bea).eq([skiff]));

    let beam = Beam { centre: Vec2::new(1.156_25, 0.0), reach: 14.0, sweeps: 26 };
    assert_eq!(world.query::<&Beam>().single().unwrap(), &beam);
    let (sign, at) = world.query::<(&Sign, &Transform2d)>().single().unwrap();
    assert_eq!((sign.number, sign.text.as_str(), at.position.x), (1, "Quay", -6.0));
    assert_eq!(world.query::<&EndsWith<Weather>>().count(), 3);
}

#[test]
fn the_save_holds_its_singletons() {
    let app = loaded();
    let world = app.world();
    assert_eq!(world.singleton::<EcsTime>().tick(), SAVED_TICK);
    assert_eq!(world.singleton::<FixedConfig>().hz(), 32.0);
    assert!(world.singleton::<State<Weather>>().is(Weather::Storm));
    let ledger = world.singleton::<Ledger>();
    assert_eq!((ledger.sailors, ledger.coins, ledger.storms), (14, 1_000 + 9 * 7, 1));
    // That is 30 ticks at 64 Hz and 23 at 32 Hz, with four hours to a second.
    assert_eq!((ledger.open_for.elapsed().as_secs_f64(), ledger.hours), (1.1875, 4));
    assert_eq!(world.singleton::<Restocked<i64>>().times, 14);
    assert_eq!(world.singleton::<Damage>().0, 4 + 13 + 3);
}

/// The end depends on the save's `Local`s, inboxes, last seen values, input and waiting order.
#[test]
fn the_save_goes_on_to_the_released_checksum() {
    let mut app = loaded();
    assert_eq!(app.checksum().unwrap(), CHECKSUM_OF_SAVE);
    host::run_tick(&mut app);
    host::play(&mut app, SAVED_TICK + 2..=LAST_TICK);
    assert_eq!(app.checksum().unwrap(), CHECKSUM_AT_END);
    assert_eq!(u64::from(app.world().singleton::<Statistics>().ticks_counted), LAST_TICK);
}

#[test]
fn the_recording_verifies() {
    let mut replay = replay();
    replay.verify().unwrap();
    assert_eq!((replay.recording().first_tick(), replay.recording().last_tick()), (0, LAST_TICK));
    assert_eq!(replay.app().checksum().unwrap(), CHECKSUM_AT_END);
}

#[test]
fn a_seek_in_the_recording_reaches_the_recorded_state() {
    let mut replay = replay();
    for tick in (0..=LAST_TICK).rev().step_by(7).chain([LAST_TICK]) {
        replay.seek(tick).unwrap();
        assert_eq!(replay.app().checksum().ok(), replay.recording().checksum(tick), "{tick}");
    }
}

#[test]
fn the_game_played_today_is_the_one_that_was_stored() {
    let (app, save) = host::whole_game();
    let (today, stored) = (app.recording().unwrap(), Recording::from_bytes(RECORDING).unwrap());
    for tick in 0..=LAST_TICK {
        assert_eq!(today.checksum(tick), stored.checksum(tick), "{tick}");
    }
    let mut reloaded = harbour::builder().build().unwrap();
    reloaded.load(&save).unwrap();
    assert_eq!(reloaded.world().differences(loaded().world()).unwrap(), []);
}

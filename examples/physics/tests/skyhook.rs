//! Plays Skyhook with no window.

use std::collections::BTreeMap;
use std::time::Duration;

use skyhook::{Cargo, Control, Drone, Pier, Side};
use tickwork::glam::Vec2;
use tickwork::netplay::{Line, Session, SessionEvent, SimulatedNetwork};
use tickwork::physics2d::Joint;
use tickwork::prelude::*;
use tickwork::replay::{Recording, Replay};

use self::Control::{Down, Hook, Left, Right, Up};

const FRAME: f32 = 1.0 / 60.0;

fn hold(app: &mut App, keys: &[Control]) {
    let input = app.world_mut().singleton_mut::<Input<Control>>();
    for key in [Left, Right, Up, Down, Hook] {
        input.set_held(key, keys.contains(&key));
    }
}

fn fly(app: &mut App, keys: &[Control], ticks: u32) {
    hold(app, keys);
    for _ in 0..ticks {
        app.tick_fixed(FRAME);
    }
}

fn pier(app: &App, side: Side) -> &Pier {
    app.world().query::<&Pier>().find(|pier| pier.side == side).unwrap()
}

fn tower_height(app: &App, side: Side) -> f32 {
    pier(app, side).top - Pier::DECK
}

/// What hangs from a side's drone.
fn load(app: &App, side: Side) -> Option<Entity> {
    app.world().query::<(&Drone, &Joint)>().find(|(drone, _)| drone.side == side)?.1.other
}

fn position(app: &App, entity: Entity) -> Vec2 {
    app.world().get::<Transform2d>(entity).unwrap().position
}

/// Each pier begins with a crate, and its drone above that.
fn lift_the_first_crate(app: &mut App) -> Entity {
    fly(app, &[Down, Hook], 25);
    fly(app, &[Up, Hook], 40);
    load(app, Side::West).expect("the hook has caught nothing")
}

#[test]
fn a_player_lifts_a_crate_and_sets_it_down() {
    let mut app = skyhook::builder().build().unwrap();
    let piece = lift_the_first_crate(&mut app);
    assert!(position(&app, piece).y > Pier::DECK + 1.5);
    assert_eq!(tower_height(&app, Side::West), 0.0);

    fly(&mut app, &[Down, Hook], 70);
    fly(&mut app, &[Up], 40);
    assert_eq!(load(&app, Side::West), None);
    assert!((tower_height(&app, Side::West) - 1.0).abs() < 0.02, "a crate is a metre high");
}

#[test]
fn a_player_pushes_a_crate_into_the_sea() {
    let mut app = skyhook::builder().build().unwrap();
    let mut cargo = app.world().query::<(Entity, &Cargo, &Transform2d)>();
    let (piece, ..) = cargo.find(|(.., at)| at.position.x == Side::West.pier_x()).unwrap();
    drop(cargo);

    fly(&mut app, &[Right], 14);
    fly(&mut app, &[Down], 60);
    assert!(
        (position(&app, piece).x - Side::West.pier_x()).abs() < 0.01,
        "it was touched too soon"
    );
    fly(&mut app, &[Left], 150);
    assert!(app.world().get::<Cargo>(piece).is_none());
}

#[test]
fn the_computer_builds_a_tower_that_scores_and_is_cleared_away() {
    let mut app = skyhook::builder().build().unwrap();
    let mut seconds_above_the_line = 0.0;
    while pier(&app, Side::East).score == 0 {
        assert!(app.world().singleton::<EcsTime>().total().as_secs() < 120, "it has not scored");
        let is_above = pier(&app, Side::East).top >= Pier::LINE;
        seconds_above_the_line = if is_above { seconds_above_the_line + FRAME } else { 0.0 };
        app.step(1);
    }
    assert!((seconds_above_the_line - 3.0_f32).abs() < 0.05, "{seconds_above_the_line}");
    assert_eq!(pier(&app, Side::West).score, 0);

    app.step(10);
    assert_eq!(tower_height(&app, Side::East), 0.0);
}

#[test]
fn the_computer_lets_go_of_a_load_that_has_landed_on_its_drone() {
    let mut app = skyhook::builder().build().unwrap();
    let hooked = (0..1_200).find_map(|_| {
        app.step(1);
        load(&app, Side::East)
    });
    let drone = app.world().query::<(Entity, &Drone, &Joint)>().next().unwrap().0;
    let on_top = position(&app, drone) + Vec2::Y * 0.8;
    app.world_mut().get_mut::<Transform2d>(hooked.unwrap()).unwrap().position = on_top;
    app.step(1);
    assert_eq!(load(&app, Side::East), None);
}

#[test]
fn cargo_that_nobody_claims_is_thrown_overboard_after_25_seconds() {
    let mut app = skyhook::builder().build().unwrap();
    let mut seconds_on_barge = BTreeMap::<Entity, u32>::new();
    for _ in 0..30 {
        app.step(60);
        for (piece, _, at) in app.world().query::<(Entity, &Cargo, &Transform2d)>() {
            *seconds_on_barge.entry(piece).or_default() += u32::from(at.position.x.abs() < 5.0);
        }
    }
    let longest = seconds_on_barge.into_values().max().unwrap();
    assert!((25..=27).contains(&longest), "a piece has stayed for {longest} s");
}

#[test]
fn a_save_with_a_load_on_the_rope_goes_on_as_the_original() {
    let mut original = skyhook::builder().build().unwrap();
    original.check_save().unwrap();
    let piece = lift_the_first_crate(&mut original);
    fly(&mut original, &[Left, Hook], 10);

    let mut loaded = skyhook::builder().build().unwrap();
    loaded.load(&original.save().unwrap()).unwrap();
    for app in [&mut original, &mut loaded] {
        fly(app, &[Right, Hook], 60);
        assert_eq!(load(app, Side::West), Some(piece));
        fly(app, &[], 90);
    }
    assert_eq!(loaded.checksum().unwrap(), original.checksum().unwrap());
}

#[test]
fn a_recording_replays_a_throw() {
    let mut app = skyhook::builder().record().build().unwrap();
    let piece = lift_the_first_crate(&mut app);
    fly(&mut app, &[Right, Hook], 40);
    fly(&mut app, &[], 60);
    assert!(position(&app, piece).x > Side::West.pier_x() + 4.0);

    let recording = Recording::from_bytes(&app.recording().unwrap().to_bytes()).unwrap();
    let last_tick = recording.last_tick();
    let mut replay = Replay::new(skyhook::builder().build().unwrap(), recording).unwrap();
    replay.verify().unwrap();
    replay.seek(last_tick).unwrap();
    assert_eq!(position(replay.app(), piece), position(&app, piece));
}

#[test]
fn two_players_agree_over_a_poor_line() {
    let network = SimulatedNetwork::new(7);
    let line = Line::default().latency(Duration::from_millis(30)).loss(0.03);
    let mut machines = [(0, 1), (1, 0)].map(|(me, rival)| {
        let mut app = skyhook::builder().build().unwrap();
        let rules = Session::<Control, u8>::builder().local_player(me).remote_player(rival, rival);
        let session = rules.connect(&mut app, network.connect(me, line)).unwrap();
        (app, session)
    });

    // Each hooks the crate on its pier, and swings it at the other.
    let mut rollbacks = [0, 0];
    for _ in 0..270 {
        network.advance(FRAME);
        for (me, (app, session)) in machines.iter_mut().enumerate() {
            match session.confirmed_tick() {
                ..30 => hold(app, &[Down, Hook]),
                30..80 => hold(app, &[Up, Hook]),
                _ => hold(app, &[[Right, Left][me], Hook]),
            }
            session.tick_fixed(app, FRAME).unwrap();
            let is_rollback = |event: &&_| matches!(event, SessionEvent::RolledBack { .. });
            rollbacks[me] += session.events().iter().filter(is_rollback).count();
        }
    }

    assert!(!rollbacks.contains(&0), "a machine has predicted nothing wrongly: {rollbacks:?}");
    for (app, _) in &machines {
        for side in Side::BOTH {
            let carried = position(app, load(app, side).unwrap());
            assert!(carried.x.abs() < 5.0, "{side:?} has carried its crate only to {carried}");
        }
    }
    let [(_, west), (_, east)] = &machines;
    let tick = west.confirmed_tick().min(east.confirmed_tick()) / 10 * 10;
    assert!(tick >= 200, "only {tick} ticks are confirmed");
    assert!(west.checksums(tick).unwrap().compare(&east.checksums(tick).unwrap()).is_empty());
}

//! The solver as a part of the simulation: restores, saves and checksums.

use super::contacts::{events, listening};
use super::physics::{Impulse, Solver};
use super::*;

/// A heap, a chain and a platform, over a floor of many tiles.
fn busy_scene(builder: AppBuilder) -> (App, Entity) {
    let mut app = builder.build().unwrap();
    app.world_mut().spawn_batch((-20..20_i8).map(|x| (at(f32::from(x), -0.5), cuboid(0.5, 0.5))));
    let mut link = app.world_mut().spawn((at(-4.0, 4.0), Body::Fixed));
    for x in [-3.0, -2.0, -1.0] {
        let joint = hinge().to(link).with_anchors(vector(-1.0, 0.0), Vector::ZERO);
        link = app.world_mut().spawn((at(x, 4.0), Body::Dynamic, Collider::ball(0.3), joint));
    }
    app.world_mut().spawn((
        at(6.0, 0.6),
        Body::Kinematic,
        cuboid(0.5, 0.5),
        Velocity::linear(vector(-2.0, 0.0)),
    ));
    for (x, y) in [(0.0, 0.5), (0.3, 1.6), (-0.2, 2.7), (1.5, 0.5), (1.2, 3.0)] {
        block(&mut app, x, y);
    }
    let roller = ball(&mut app, -8.0, 0.5);
    give(&mut app, roller, Velocity::linear(vector(9.0, 0.0)));
    (app, roller)
}

fn checksums(app: &mut App, ticks: u32) -> Vec<u64> {
    (0..ticks).map(|_| (app.step(1), app.checksum().unwrap()).1).collect()
}

#[test]
fn a_restore_and_a_load_go_on_bit_for_bit_in_this_app_and_in_another() {
    let (mut original, _) = busy_scene(builder());
    for _ in 0..4 {
        let (snapshot, save) = (original.snapshot().unwrap(), original.save().unwrap());
        let expected = checksums(&mut original, 35);
        let (mut restored, mut loaded) = (app(), app());
        restored.restore(&snapshot).unwrap();
        loaded.load(&save).unwrap();
        original.restore(&snapshot).unwrap();
        for app in [&mut restored, &mut loaded, &mut original] {
            assert_eq!(checksums(app, 35), expected);
        }
    }
}

#[test]
fn an_edit_that_no_step_had_seen_is_seen_again_after_a_restore() {
    let mut app = app();
    let ground = floor(&mut app);
    let sleeper = block(&mut app, 0.0, 0.5);
    app.step(90);
    app.world_mut().get_mut::<Transform>(ground).unwrap().position.y = -2.5;
    let snapshot = app.snapshot().unwrap();
    for _ in 0..2 {
        app.restore(&snapshot).unwrap();
        app.step(90);
        assert_at(&app, sleeper, (0.0, -1.5));
    }
}

#[test]
fn a_recording_verifies_and_the_sync_test_finds_nothing() {
    let (mut played, roller) = busy_scene(builder().record().sync_test_depth(2).sync_test_saves());
    played.step(20);
    give(&mut played, roller, Impulse::linear(vector(0.0, 3.0)));
    played.step(20);
    let mut replay = tickwork::replay::Replay::new(app(), played.recording().unwrap()).unwrap();
    replay.verify().unwrap();
    replay.seek(40).unwrap();
    assert_eq!(replay.app().checksum(), played.checksum());
}

#[test]
fn the_checksum_notices_a_difference_that_is_only_in_the_solver() {
    let (mut one, _) = busy_scene(builder());
    one.step(30);
    let mut other = app();
    other.load(&one.save().unwrap()).unwrap();
    one.step(1);
    one.world_mut().set_singleton(solver(&other).clone());
    other.step(1);
    let difference = one.checksums().unwrap().compare(&other.checksums().unwrap());
    assert!(
        matches!(&difference[..], [only] if only.to_string().contains("Solver")),
        "{difference:?}"
    );
}

#[test]
fn a_save_from_another_rapier_goes_on_from_its_components_and_repeats_no_contact() {
    let mut original = listening(app());
    floor(&mut original);
    let [resting, lifted] = [0.0, 3.0].map(|x| block(&mut original, x, 0.5));
    let hook = original.world_mut().spawn((at(-9.0, 9.0), Body::Fixed));
    let bob = ball(&mut original, -7.0, 9.0);
    give(&mut original, bob, hinge().to(hook).with_anchors(vector(-2.0, 0.0), Vector::ZERO));
    original.step(50);
    give(&mut original, lifted, at(3.0, 30.0));

    let mut stored = serde_json::to_value(solver(&original)).unwrap();
    stored["engine"] = "rapier 0.1.0, layout 1".into();
    let mut later = listening(app());
    later.load(&original.save().unwrap()).unwrap();
    later.world_mut().set_singleton(serde_json::from_value::<Solver>(stored).unwrap());
    assert!(solver(&later).body(bob).is_none());

    original.step(30);
    later.step(30);
    for entity in [resting, lifted, bob] {
        assert!(position(&later, entity).distance(position(&original, entity)) < 0.01);
    }
    let (started, ended) = events(&mut later);
    assert_eq!((started.len(), ended.len(), ended[0].colliders[1]), (0, 1, lifted));
}

#[test]
fn a_game_without_bodies_saves_nothing_of_physics() {
    let mut app = app();
    app.world_mut().spawn(at(1.0, 2.0));
    app.step(3);
    let save = app.save().unwrap();
    assert!(!save.windows(7).any(|it| it == b"physics"));
    ball(&mut app, 0.0, 0.0);
    assert!(app.save().unwrap().windows(7).any(|it| it == b"physics"), "names can be found so");
}

//! A loaded game goes on as the saved one does.

use tickwork::prelude::*;

use crate::harbour::{self, Barrel, Helm, Log};

/// The game, read without the checksum.
fn state(app: &App) -> (Vec<(Entity, Barrel)>, Log) {
    let rows = app.world().query::<(Entity, &Barrel)>().map(|(id, barrel)| (id, barrel.clone()));
    (rows.collect(), app.world().singleton::<Log>().clone())
}

#[test]
fn a_save_from_any_tick_goes_on_alike_in_a_new_app_and_in_one_that_has_played() {
    let mut played = harbour::app();
    for ticks in 0..45 {
        let (mut original, mut new) = (harbour::under_way(), harbour::app());
        original.step(ticks);
        let bytes = original.save().unwrap();
        let expected = (original.checksum().unwrap(), state(&original));
        original.step(50);
        for app in [&mut new, &mut played] {
            app.load(&bytes).unwrap();
            assert_eq!((app.checksum().unwrap(), state(app)), expected);
            assert_eq!(app.save().unwrap(), bytes);
            app.step(50);
            assert_eq!(state(app), state(&original));
            assert_eq!(app.save().unwrap(), original.save().unwrap());
        }
    }
}

#[test]
fn a_load_leaves_the_keys_of_the_real_device_as_they_are() {
    let bytes = harbour::under_way().save().unwrap();
    let mut app = harbour::app();
    app.world_mut().singleton_mut::<Input<Helm>>().press(Helm::Rudder);
    app.load(&bytes).unwrap();
    assert!(app.world().singleton::<Input<Helm>>().held(Helm::Rudder));

    assert_eq!(app.tick_fixed(0.02).ticks(), 1);
    let input = app.world().singleton::<Input<Helm>>();
    assert!(input.of_tick().held(Helm::Rudder));
    assert!(
        !input.player(1).of_tick().held(Helm::Horn),
        "it was held only when the game was saved"
    );
    assert_eq!(app.world().singleton::<Log>().horns, 1, "but its press is not lost");
}

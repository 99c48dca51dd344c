//! A loaded game goes on as the saved one does.

use std::panic::{AssertUnwindSafe, catch_unwind};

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
    for ticks in (0..13).chain(23..26) {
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

#[test]
fn a_save_of_what_a_panicking_restore_left_behind_can_be_loaded() {
    #[derive(Component)]
    struct Brittle(u8);

    impl Clone for Brittle {
        fn clone(&self) -> Self {
            assert_eq!(self.0, 0, "a copy cannot be copied");
            Self(1)
        }
    }

    let mut app = harbour::under_way();
    app.world_mut().spawn(Brittle(0));
    let snapshot = app.snapshot().unwrap();
    assert!(catch_unwind(AssertUnwindSafe(|| app.restore(&snapshot))).is_err());
    harbour::app().load(&app.save().unwrap()).unwrap();
}

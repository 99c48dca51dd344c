//! Singletons that are rebuilt, and not copied.

use std::sync::mpsc;

use serde::{Deserialize, Serialize};
use tickwork::prelude::*;

#[derive(Component, Clone, Serialize, Deserialize)]
struct Weight(u32);

/// It has none of the traits that snapshots, checksums and saves need.
#[singleton(derived = weigh)]
#[derive(Default)]
struct Total(Opaque);

#[derive(Default)]
struct Opaque(u32);

fn weigh(world: &mut World) {
    world.singleton_mut::<Total>().0.0 = world.query::<&Weight>().map(|it| it.0).sum();
}

#[system(group = Startup)]
fn start(commands: &mut Commands) {
    commands.spawn(Weight(1));
}

#[system(group = FixedStep)]
fn double(total: &Total, commands: &mut Commands) {
    commands.spawn(Weight(total.0.0));
}

#[system(group = FixedStep, after = double)]
fn keep_up(world: &mut World) {
    weigh(world);
}

#[system(group = FixedStep, after = double)]
fn drift(total: &mut Total) {
    total.0.0 += 1;
}

fn total(app: &App) -> u32 {
    app.world().singleton::<Total>().0.0
}

#[test]
fn it_is_built_after_startup_and_rebuilt_after_a_restore_and_a_load() {
    let mut app = App::builder().only(module_path!()).exclude::<drift>().build().unwrap();
    assert_eq!(total(&app), 1);
    app.step(3);
    app.world_mut().spawn_display(Weight(1000));
    let (snapshot, save, checksum) = (app.snapshot().unwrap(), app.save().unwrap(), app.checksum());
    app.world_mut().singleton_mut::<Total>().0.0 = 0;
    assert_eq!(app.checksum(), checksum);

    app.restore(&snapshot).unwrap();
    assert_eq!(total(&app), 8);
    app.step(1);
    app.load(&save).unwrap();
    assert_eq!(total(&app), 8);
}

#[test]
fn the_sync_test_passes_a_pure_one_and_catches_one_that_drifts() {
    let findings = |builder: AppBuilder| {
        let (sender, errors) = mpsc::channel();
        let builder = builder.only(module_path!()).sync_test_saves();
        builder.on_error(move |it| sender.send(it.to_string()).unwrap()).build().unwrap().step(5);
        errors.try_iter().collect::<Vec<_>>()
    };
    assert_eq!(findings(App::builder().exclude::<drift>()), [""; 0]);
    let findings = findings(App::builder().exclude::<keep_up>());
    assert!(findings[0].contains("`Weight`") && findings[0].contains("`derived`"), "{findings:?}");
}

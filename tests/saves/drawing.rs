//! What the frame phases make of a load.

use tickwork::prelude::*;

use crate::harbour::{self, Barrel, Ship, Splash};

#[derive(Component)]
#[component(transient)]
struct Sprite(u64);

#[derive(Component)]
struct Label;

#[singleton(transient)]
#[derive(Default)]
struct Volume(u8);

#[system(group = Update, added = Ship)]
fn dress(ship: Entity, time: &EcsTime, commands: &mut Commands) {
    commands.insert(ship, Sprite(time.frame_count()));
    let label = commands.spawn_display(Label);
    commands.set_parent(label, ship);
}

#[test]
fn the_frame_phases_see_every_entity_go_and_the_saved_ones_come() {
    let mut app = harbour::builder().only(module_path!()).build().unwrap();
    app.world_mut().events::<Removed<Ship>>();
    let bytes = app.save().unwrap();
    app.world_mut().spawn(Ship { name: "Late".into(), tows: None, hold: Vec::new() });
    let camera = app.world_mut().spawn_display(Sprite(0));
    app.world_mut().singleton_mut::<Volume>().0 = 11;
    app.tick_fixed(0.0);
    assert_eq!(app.world().query::<&Label>().count(), 3);

    app.load(&bytes).unwrap();
    assert_eq!(app.world_mut().events::<Removed<Ship>>().len(), 3);
    assert_eq!(app.world().query::<&Label>().count(), 0);
    assert_eq!(
        app.world().query::<(Entity, &Sprite)>().map(|row| row.0).collect::<Vec<_>>(),
        [camera]
    );
    assert_eq!(app.world().singleton::<Volume>().0, 11);

    app.tick_fixed(0.0);
    assert_eq!(app.world().query::<&Label>().count(), 2);
    assert_eq!(
        app.world().query::<(&Ship, &Sprite)>().map(|row| row.1.0).collect::<Vec<_>>(),
        [2, 2]
    );
}

#[test]
fn the_ticks_after_a_load_are_no_replays() {
    let mut app = harbour::app();
    let bytes = app.save().unwrap();
    app.step(5);
    app.load(&bytes).unwrap();
    app.world_mut().events::<Splash>();
    app.step(2);
    assert_eq!(app.world_mut().events::<Splash>().read().map(|s| s.0).collect::<Vec<_>>(), [1, 2]);
}

#[test]
fn a_load_leaves_the_pause_and_the_scale_alone() {
    let mut app = harbour::app();
    let time = app.world_mut().singleton_mut::<EcsTime>();
    time.set_paused(true);
    time.set_time_scale(2.0).unwrap();
    app.load(crate::fixture::FILE).unwrap();
    app.tick_fixed(1.0);
    assert_eq!(app.world().singleton::<EcsTime>().time_scale(), 2.0);
    assert_eq!(app.world().query::<&Barrel>().count(), 3);
}

//! Readers that are given the value that an entity lost.

use serde::{Deserialize, Serialize};
use tickwork::RemovedValue;
use tickwork::prelude::*;

#[derive(Component, Clone, Serialize, Deserialize)]
struct Bounty(u32);

#[singleton]
#[derive(Clone, Default, Serialize, Deserialize)]
struct Purse(u32);

#[system(group = FixedStep)]
fn pay(removed: &mut EventReader<RemovedValue<Bounty>>, purse: &mut Purse) {
    purse.0 += removed.read().map(|event| event.into_value().0).sum::<u32>();
}

fn heard(app: &mut App) -> Vec<(Entity, u32)> {
    let events = app.world_mut().events::<RemovedValue<Bounty>>();
    events.read().map(|event| (event.entity(), event.value().0)).collect()
}

#[test]
fn waiting_values_are_saved_and_then_read_once() {
    let app = || App::builder().only(module_path!()).build().unwrap();
    let (mut saver, mut loader) = (app(), app());
    let world = saver.world_mut();
    let [a, b, c] = [1, 20, 300].map(|value| world.spawn(Bounty(value)));
    world.get_mut::<Bounty>(a).unwrap().0 += 1;
    _ = (world.despawn(a), world.remove::<Bounty>(b), world.remove_bundle::<Bounty>(c));

    loader.load(&saver.save().unwrap()).unwrap();
    assert_eq!(loader.checksum(), saver.checksum());
    loader.step(2);
    assert_eq!(loader.world().singleton::<Purse>().0, 322);
}

#[test]
fn a_frame_gets_the_values_that_a_restore_or_a_load_takes_away() {
    let mut app = App::builder().only(module_path!()).build().unwrap();
    let old = app.world_mut().spawn(Bounty(1));
    let (snapshot, save) = (app.snapshot().unwrap(), app.save().unwrap());
    assert_eq!(heard(&mut app), []);

    let new = app.world_mut().spawn(Bounty(2));
    app.restore(&snapshot).unwrap();
    assert_eq!(heard(&mut app), [(new, 2)]);
    app.world_mut().insert(old, Bounty(3)).unwrap();
    app.load(&save).unwrap();
    assert_eq!(heard(&mut app), [(old, 3)]);
}

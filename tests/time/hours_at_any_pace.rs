//! The calendar tells each system of each hour once.

use tickwork::calendar::WorldTime;
use tickwork::prelude::*;

use crate::STEP;

#[singleton]
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
struct Rung([Vec<u32>; 2]);

#[singleton(transient)]
#[derive(Default)]
struct Shown([Vec<u32>; 2]);

fn hours(world: &WorldTime) -> impl Iterator<Item = u32> {
    world.hours_begun().map(|start| start.time().hour())
}

#[system(group = FixedStep, every = 10)]
fn seldom(world: &WorldTime, rung: &mut Rung) {
    rung.0[0].extend(hours(world));
}

#[group(parent = Physics, repeat = 3)]
struct Substep;

#[system(group = Substep)]
fn often(world: &WorldTime, rung: &mut Rung) {
    rung.0[1].extend(hours(world));
}

#[system(group = ReadInput)]
fn early(world: &WorldTime, shown: &mut Shown) {
    shown.0[0].extend(hours(world));
}

#[system(group = Update)]
fn late(world: &WorldTime, shown: &mut Shown) {
    shown.0[1].extend(hours(world));
}

#[test]
fn each_system_hears_of_each_hour_once() {
    for ticks_a_frame in [0.25, 1.0, 3.0] {
        // An hour every four ticks.
        let mut world = WorldTime::default();
        world.set_speed(54_000.0).unwrap();
        let builder = App::builder().only(module_path!()).singleton(world);
        let mut app = builder.sync_test_saves().build().unwrap();
        while crate::time(&app).tick() < 30 {
            app.tick_fixed(ticks_a_frame * STEP);
        }
        app.tick_fixed(0.0);
        let (rung, shown) = (app.world().singleton::<Rung>(), app.world().singleton::<Shown>());
        for heard in rung.0.iter().chain(&shown.0) {
            assert_eq!(*heard, [1, 2, 3, 4, 5, 6, 7], "{ticks_a_frame} ticks a frame");
        }
    }
}

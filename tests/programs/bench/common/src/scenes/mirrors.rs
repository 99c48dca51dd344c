//! A restore that changes nothing, while the frame phases mirror three components.
//!
//! A mirror is what a renderer keeps: a collection outside the simulation, which one system fills
//! through `added` and another empties through `Removed`.

use std::collections::HashSet;

use tickwork::Snapshot;
use tickwork::prelude::*;

use super::movers::{self, Spin, Velocity};
use crate::bodies;
use crate::checksum::Checksum;
use crate::measure::{Engine, Entry};

pub const COUNT: usize = 10_000;

#[derive(Component, Clone)]
struct Team(u8);

#[singleton(transient)]
#[derive(Default)]
struct Mirrors([HashSet<Entity>; 3]);

macro_rules! mirror {
    ($index:literal: $component:ident, $hide:ident, $show:ident) => {
        #[system(before = $show)]
        fn $hide(removed: &mut EventReader<Removed<$component>>, mirrors: &mut Mirrors) {
            for removed in removed.read() {
                mirrors.0[$index].remove(&removed.entity());
            }
        }

        #[system(added = $component)]
        fn $show(entity: Entity, mirrors: &mut Mirrors) {
            mirrors.0[$index].insert(entity);
        }
    };
}

mirror!(0: Velocity, hide_velocity, show_velocity);
mirror!(1: Spin, hide_spin, show_spin);
mirror!(2: Team, hide_team, show_team);

type Mirroring = (hide_velocity, show_velocity, hide_spin, show_spin, hide_team, show_team);

pub fn restore() -> Vec<Entry> {
    entries(|_| {})
}

/// With the frame that follows, so that work which a restore puts off is counted too.
pub fn restore_and_frame() -> Vec<Entry> {
    entries(frame_without_tick)
}

fn frame_without_tick(app: &mut App) {
    app.tick_fixed(0.0_f64);
}

fn entries(afterwards: fn(&mut App)) -> Vec<Entry> {
    let mirrored = |world: &World| world.singleton::<Mirrors>().0.iter().flat_map(ids).collect();
    let present = |world: &World| ids(&world.query::<Entity>().collect()).repeat(3);
    let without = movers::app(0).0;
    vec![
        entry(Engine::Tickwork, movers::app_with::<Mirroring>(), afterwards, mirrored),
        entry(Engine::Baseline("without them"), without, afterwards, present),
    ]
}

fn ids(entities: &HashSet<Entity>) -> Vec<u64> {
    entities.iter().map(|&entity| entity.to_bits()).collect()
}

/// `shown` gives the ids that the three mirrors hold, or would hold.
fn entry(
    engine: Engine,
    mut app: App,
    afterwards: fn(&mut App),
    shown: fn(&World) -> Vec<u64>,
) -> Entry {
    let rows = bodies::random(COUNT).map(|body| (movers::bundle(body), Team(1)));
    let entities = app.world_mut().spawn_batch(rows);
    bodies::frame(&mut app);
    let snapshot = app.snapshot().expect("every type is `Clone`");
    let run = move |(app, snapshot): &mut (App, Snapshot)| {
        app.restore(snapshot).expect("it is this app's");
        afterwards(app);
    };
    let after_a_frame = move |app: &mut App| {
        frame_without_tick(app);
        Checksum::exactly(shown(app.world()).into_iter().fold(0, u64::wrapping_add))
    };
    // The mirrors must still follow a despawn, and a restore that undoes it.
    Entry::new(engine, (app, snapshot), run, move |(app, snapshot)| {
        app.world_mut().despawn(entities[COUNT / 2]).expect("it is alive");
        let despawned = after_a_frame(app);
        app.restore(snapshot).expect("it is this app's");
        despawned.then(after_a_frame(app)).then(movers::checksum(app.world()))
    })
}

//! A few moving entities among many that stand still, beside the moving ones alone.

use fastrand::Rng;
use tickwork::Snapshot;
use tickwork::prelude::*;

use super::movers::{self, fly};
use crate::bodies;
use crate::checksum::Checksum;
use crate::measure::{Engine, Entry};

pub const MOVING: usize = 2_000;
const STILL: usize = 100_000;
const HITS_PER_TICK: usize = 10;

#[derive(Clone, Copy)]
pub enum Run {
    /// One tick and one presentation.
    Frame,
    /// A snapshot, a tick, a restore, the tick again and a checksum.
    Rollback,
}

/// How many still entities each tick writes.
#[derive(Clone, Copy, PartialEq)]
pub enum Writes {
    None,
    Ten,
}

#[derive(Component, Clone, PartialEq)]
struct Damage(usize);

/// The entity that is hit after this one. The links form one ring in a random order, so that each
/// tick finds new ids to write without a list of them all in a singleton.
#[derive(Component, Clone)]
struct Next(Entity);

#[singleton]
#[derive(Clone, Default)]
struct Hits {
    next: Option<Entity>,
    dealt: usize,
    noticed: usize,
}

#[system(group = FixedStep, after = fly, before = notice)]
fn hit(hits: &mut Hits, targets: &mut Query<(&mut LocalTransform, &mut Damage, &Next)>) {
    for _ in 0..HITS_PER_TICK {
        let Some((at, damage, next)) = hits.next.and_then(|id| targets.get_mut(id)) else { return };
        at.position.y -= 0.25;
        damage.0 += 1;
        hits.next = Some(next.0);
        hits.dealt += 1;
    }
}

#[system(group = FixedStep, changed = Damage)]
fn notice(_: &Damage, hits: &mut Hits) {
    hits.noticed += 1;
}

pub fn entries(run: Run, writes: Writes) -> Vec<Entry> {
    vec![
        entry(Engine::Tickwork, run, STILL, writes),
        entry(Engine::Baseline("the 2,000 alone"), run, 0, Writes::None),
    ]
}

fn entry(engine: Engine, run: Run, still: usize, writes: Writes) -> Entry {
    let app = app(still, writes);
    match run {
        Run::Frame => Entry::new(engine, app, bodies::frame, move |app| checksum(app, still)),
        Run::Rollback => Entry::new(
            engine,
            (app, Snapshot::default()),
            |(app, snapshot)| {
                app.snapshot_into(snapshot).expect("every type is `Clone`");
                app.step(1);
                app.restore(snapshot).expect("it is this app's");
                app.step(1);
                std::hint::black_box(app.checksum().expect("every type can be hashed"));
            },
            move |(app, _)| checksum(app, still),
        ),
    }
}

fn app(still: usize, writes: Writes) -> App {
    let mut app = match writes {
        Writes::None => movers::app_with::<notice>(),
        Writes::Ten => movers::app_with::<(hit, notice)>(),
    };
    let world = app.world_mut();
    world.spawn_batch(bodies::random(MOVING).map(movers::bundle));
    let mut ring = world.spawn_batch(bodies::random(still).map(|body| (body.at, Damage(0))));
    if writes == Writes::Ten {
        Rng::with_seed(10).shuffle(&mut ring);
        for (&entity, &next) in ring.iter().zip(ring.iter().cycle().skip(1)) {
            world.insert(entity, Next(next)).expect("it is alive");
        }
    }
    // `notice` sees every entity once, as new, before the first is hit.
    bodies::first_frame(&mut app);
    bodies::frame(&mut app);
    if writes == Writes::Ten {
        app.world_mut().singleton_mut::<Hits>().next = Some(ring[0]);
    }
    app
}

/// Of the moving entities. The baseline has no still ones, so those are checked here.
fn checksum(app: &mut App, still: usize) -> Checksum {
    // After a tick that hits nothing, every still entity must be drawn where it is.
    app.world_mut().singleton_mut::<Hits>().next = None;
    bodies::frame(app);
    let world = app.world();
    let mut rows = world.query_filtered::<(&LocalTransform, &RenderTransform), With<Damage>>();
    assert!(rows.all(|(at, drawn)| at.position == drawn.position), "a drawing is out of date");

    let Hits { dealt, noticed, .. } = *world.singleton::<Hits>();
    assert_eq!(world.query::<&Damage>().map(|damage| damage.0).sum::<usize>(), dealt);
    assert_eq!(noticed, still + dealt, "`changed` reports each new entity and each hit");
    movers::checksum(world)
}

//! The same rules as systems that take `Nearby`. The time is that of the whole tick.
#![expect(clippy::cast_precision_loss, reason = "counts are far below 2^24")]

use std::iter;

use common::checksum::Checksum;
use common::measure::{Engine, Entry};
use fastrand::Rng;
use tickwork::glam::Vec2;
use tickwork::prelude::*;
use tickwork::{Positioned, Snapshot};

use crate::TICKS;
use crate::crowd::{self, AREA, Crowd, Mover, Search, Tally};

#[derive(Component, Clone, Copy)]
struct Position(Vec2);

impl Positioned for Position {
    type Point = Vec2;

    #[inline]
    fn position(&self) -> Vec2 {
        self.0
    }
}

#[derive(Component, Clone)]
struct Red;

#[derive(Component, Clone)]
struct Blue;

#[system(group = FixedStep, first)]
fn advance(at: &mut Position, mover: &mut Mover) {
    at.0 = mover.advance();
}

#[inline]
fn look<F>(at: Position, mover: &Mover, tally: &mut Tally, foes: &Nearby<Position, F>) {
    tally.add_nearest(foes.nearest(at.0, mover.radius).map(|(_, foe)| foe.distance_squared(at.0)));
}

#[system(group = FixedStep, with = Red)]
fn red_looks(at: &Position, mover: &Mover, tally: &mut Tally, foes: &Nearby<Position, With<Blue>>) {
    look(*at, mover, tally, foes);
}

#[system(group = FixedStep, with = Blue, without = Red)]
fn blue_looks(at: &Position, mover: &Mover, tally: &mut Tally, foes: &Nearby<Position, With<Red>>) {
    look(*at, mover, tally, foes);
}

#[system(group = FixedStep)]
fn gather(at: &Position, mover: &Mover, tally: &mut Tally, all: &Nearby<Position>) {
    let mut sum = *tally;
    for (_, other) in all.within(at.0, mover.radius) {
        sum.add_neighbour(other);
    }
    *tally = sum;
}

fn app(crowd: &Crowd) -> App {
    let builder = match crowd.search {
        Search::Nearest => App::builder().systems::<(advance, red_looks, blue_looks)>(),
        Search::Within => App::builder().systems::<(advance, gather)>(),
    };
    let mut app = builder.build().expect("the systems are valid");
    let (red, blue) = crowd.movers.split_at(crowd.movers.len() / 2);
    let row = |mover: &Mover| (Position(Vec2::ZERO), *mover, Tally::default());
    app.world_mut().spawn_batch(red.iter().map(|mover| (row(mover), Red)));
    app.world_mut().spawn_batch(blue.iter().map(|mover| (row(mover), Blue)));
    app
}

fn checksum(app: &App) -> Checksum {
    crowd::checksum(app.world().query::<&Tally>())
}

pub fn entry(crowd: &Crowd) -> Entry {
    Entry::new(Engine::Tickwork, app(crowd), |app| app.step(1), |app| checksum(app))
}

#[derive(Clone, Copy)]
pub enum Run {
    Ticks,
    /// Each is a snapshot, a tick, a restore, and the tick again.
    Rollbacks,
}

/// The still entities are in the same index as the movers, and as dense. They surround the movers' map
/// just out of range, so that each search finds what it would without them.
pub fn beside_still(engine: Engine, crowd: &Crowd, still: usize, run: Run) -> Entry {
    let (mut app, mut rng) = (app(crowd), Rng::with_seed(8));
    let (side, clearing) = (((still + crowd.movers.len()) as f32 * AREA).sqrt(), crowd.size + 8.0);
    let places = iter::repeat_with(|| (Vec2::new(rng.f32(), rng.f32()) - 0.5) * side);
    let places = places.filter(|place| place.abs().max_element() > clearing / 2.0).take(still);
    app.world_mut().spawn_batch(places.map(|place| Position(place + crowd.size / 2.0)));
    let work = move |(app, snapshot): &mut (App, Snapshot)| {
        for _ in 0..TICKS {
            if let Run::Rollbacks = run {
                app.snapshot_into(snapshot).expect("every type is `Clone`");
                app.step(1);
                app.restore(snapshot).expect("it is this app's");
            }
            app.step(1);
        }
    };
    Entry::new(engine, (app, Snapshot::default()), work, |(app, _)| checksum(app))
}

//! What the manual promises, each as a small game.

use tickwork::glam::Vec2;
use tickwork::prelude::*;
use tickwork::{Positioned, Threads};

use crate::support::{Log, app_of, log, panic_of};

#[derive(Component, Clone)]
struct Blue;

/// The entities within 5 of the origin, and the nearest of them.
#[singleton(transient)]
#[derive(Default)]
struct Seen(Vec<(Entity, Vec2)>, Option<Entity>);

#[system(group = FixedStep)]
fn look(all: &Nearby<Transform2d>, seen: &mut Seen) {
    let nearest = all.nearest(Vec2::ZERO, 5.0).map(|(entity, _)| entity);
    *seen = Seen(all.within(Vec2::ZERO, 5.0).collect(), nearest);
}

fn seen(world: &mut World) -> Vec<(Entity, Vec2)> {
    world.run::<look>();
    world.singleton::<Seen>().0.clone()
}

#[test]
fn the_radius_is_inclusive_the_order_is_by_entity_and_a_tie_goes_to_the_lowest() {
    let mut world = World::new();
    let places = [(3.0, 4.0), (0.0, -2.0), (5.001, 0.0), (-2.0, 0.0)].map(Vec2::from);
    let [edge, below, _, left] = places.map(|at| world.spawn(Transform2d::from_position(at)));
    // In another table, which a query visits before the first.
    world.insert(left, Blue).unwrap();
    assert_eq!(seen(&mut world), [(edge, places[0]), (below, places[1]), (left, places[3])]);
    assert_eq!(world.singleton::<Seen>().1, Some(below));
}

#[test]
fn a_child_counts_at_its_place_in_the_world_even_under_a_disabled_parent() {
    let mut world = World::new();
    let ship =
        world.spawn((Transform2d::from_xy(20.0, 0.0).with_scale(Vec2::splat(2.0)), Disabled));
    let deck = world.spawn_child(ship, ()).unwrap();
    let sailor = world.spawn_child(deck, Transform2d::from_xy(-9.0, 0.0)).unwrap();
    assert_eq!(seen(&mut world), [(sailor, Vec2::new(2.0, 0.0))]);

    world.get_mut::<Transform2d>(ship).unwrap().position.y = 1.0;
    assert_eq!(seen(&mut world), [(sailor, Vec2::new(2.0, 1.0))]);
    world.remove_parent(deck).unwrap();
    assert_eq!(seen(&mut world), []);
}

#[system(group = FixedStep)]
fn leap(at: &mut Transform2d, all: &Nearby<Transform2d>, log: &mut Log) {
    let xs: Vec<_> = all.within(at.position, 1.5).map(|(_, other)| other.x).collect();
    log.note(format!("{xs:?}"));
    at.position.x += 10.0;
}

#[test]
fn a_system_that_moves_its_rows_sees_them_as_they_were_when_it_began() {
    let mut app = app_of::<leap>();
    app.world_mut().spawn_batch([0.0, 1.0].map(|x| Transform2d::from_xy(x, 0.0)));
    app.step(3);
    let expected = ["[0.0, 1.0]", "[10.0, 11.0]", "[20.0, 21.0]"].map(|line| [line; 2]);
    assert_eq!(log(&mut app), expected.concat());
}

#[derive(Component, Clone, Default)]
struct Crowd(usize);

/// Counts its neighbours on a line, and then moves away from the origin.
#[system(group = FixedStep)]
fn spread(at: &mut Transform2d, crowd: &mut Crowd, all: &Nearby<Transform2d>) {
    crowd.0 += all.within(at.position, 4.0).len();
    at.position.x *= 2.0;
}

#[test]
fn rows_that_are_split_over_threads_share_one_index() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    pool.install(|| {
        let mut app = App::builder().systems::<spread>().threads(Threads::Always).build().unwrap();
        let place = |x: u16| (Transform2d::from_xy(x.into(), 0.0), Crowd(0));
        let line = app.world_mut().spawn_batch((0..10_000).map(place));
        app.step(4);
        // The gaps are 1, 2, 4 and then 8.
        let crowd = |entity: &Entity| app.world().get::<Crowd>(*entity).unwrap().0;
        assert!(line[4..9_996].iter().all(|entity| crowd(entity) == 9 + 5 + 3 + 1));
    });
}

#[system(group = Presentation)]
fn look_in_a_frame(all: &Nearby<Transform2d>, log: &mut Log) {
    log.note(all.within(Vec2::ZERO, 5.0).len());
}

#[test]
fn only_the_frames_find_display_entities() {
    let mut app = app_of::<(look, look_in_a_frame)>();
    let solid = app.world_mut().spawn(Transform2d::IDENTITY);
    app.world_mut().spawn_display(Transform2d::IDENTITY);
    for _ in 0..2 {
        app.tick_fixed(0.02);
        assert_eq!(app.world().singleton::<Seen>().0, [(solid, Vec2::ZERO)]);
        assert_eq!(log(&mut app), ["2"]);
    }
}

#[derive(SystemParam)]
struct Senses<'a> {
    all: &'a Nearby<Transform2d>,
    blues: &'a Nearby<Transform2d, With<Blue>>,
}

#[system(group = FixedStep)]
fn count_pairs(Senses { all, blues }: Senses, log: &mut Log) {
    let around = |(_, at)| all.within(at, 1.0).count();
    log.note(blues.within(Vec2::ZERO, 9.0).map(around).sum::<usize>());
}

#[test]
fn searches_can_be_nested_and_be_fields_of_a_struct() {
    let mut app = app_of::<count_pairs>();
    app.world_mut().spawn_batch([0.0, 5.0].map(|x| (Transform2d::from_xy(x, 0.0), Blue)));
    app.world_mut().spawn_batch([1.0, 4.0, 6.0, 8.0].map(|x| Transform2d::from_xy(x, 0.0)));
    app.step(1);
    assert_eq!(log(&mut app), ["5"]);
}

#[system(group = FixedStep, without = Blue)]
fn drift(at: &mut Transform2d) {
    at.position.x += 1.0;
}

#[system(group = FixedStep)]
fn watch_blues(_: &Nearby<Transform2d, With<Blue>>) {}

#[test]
fn its_order_with_a_writer_matters_whatever_the_filter_since_a_parent_may_move() {
    let app = app_of::<(drift, watch_blues)>();
    let ambiguities = app.schedule().ambiguities();
    assert!(ambiguities.iter().any(|it| it.to_string().contains("watch_blues")), "{ambiguities:?}");
}

#[derive(Component, Clone)]
struct Fragile(Option<Vec2>);

impl Positioned for Fragile {
    type Point = Vec2;

    fn position(&self) -> Vec2 {
        self.0.expect("it is lost")
    }
}

#[system(group = FixedStep)]
fn count_fragile(all: &Nearby<Fragile>, log: &mut Log) {
    log.note(all.within(Vec2::ZERO, 1.0).len());
}

#[test]
fn a_panic_in_the_game_s_position_loses_no_change() {
    let mut world = World::new();
    let all = world.spawn_batch((0..200).map(|_| Fragile(Some(Vec2::ZERO))));
    world.run::<count_fragile>();
    world.insert(all[0], Fragile(None)).unwrap();
    world.insert(all[199], Fragile(Some(Vec2::ONE))).unwrap();
    assert_eq!(panic_of(|| world.run::<count_fragile>()), "it is lost");

    world.insert(all[0], Fragile(Some(Vec2::ZERO))).unwrap();
    world.run::<count_fragile>();
    assert_eq!(world.singleton::<Log>().0, ["200", "199"]);
}

thread_local! {
    static READS: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}

/// Counts how often the index reads it.
#[derive(Component, Clone, Copy)]
struct Counted(Vec2);

impl Positioned for Counted {
    type Point = Vec2;

    fn position(&self) -> Vec2 {
        READS.set(READS.get() + 1);
        self.0
    }
}

#[system(group = FixedStep, with = Blue)]
fn graze(at: &mut Counted, all: &Nearby<Counted>) {
    at.0.y += if all.within(at.0, 1.0).len() > 1 { 0.5 } else { -0.5 };
}

#[test]
fn entities_that_stand_still_are_not_read_again_in_a_tick_or_a_rollback() {
    let mut app = app_of::<graze>();
    app.world_mut().spawn_batch((0..5_000).map(|x: u16| Counted(Vec2::new(x.into(), 0.0))));
    app.world_mut().spawn_batch((0..10).map(|_| (Counted(Vec2::ZERO), Blue)));
    app.step(1);
    let snapshot = app.snapshot().unwrap();
    READS.set(0);
    app.step(2);
    app.restore(&snapshot).unwrap();
    app.step(2);
    assert_eq!(READS.get(), 4 * 10);
}

//! How a rollback's correction is drawn.

use std::f32::consts::FRAC_PI_2;
use std::time::Duration;

use tickwork::Snapshot;
use tickwork::glam::{Quat, Vec3};
use tickwork::prelude::*;
use tickwork::transform::{Compose, Smoothing, Transform2d};

/// A game in which nothing moves, and the snapshot from before its three ticks.
struct Scene {
    app: App,
    start: Snapshot,
    ship: Entity,
    turret: Entity,
}

impl Scene {
    fn new(smoothing: Smoothing) -> Self {
        let mut app = App::builder().systems::<()>().singleton(smoothing).build().unwrap();
        let ship = app.world_mut().spawn(LocalTransform::from_scale(2.0));
        let turret = app.world_mut().spawn(LocalTransform::from_xyz(1.0, 0.0, 0.0));
        app.world_mut().set_parent(turret, ship).unwrap();
        let start = app.snapshot().unwrap();
        app.step(3);
        app.tick_fixed(0.0);
        Self { app, start, ship, turret }
    }

    /// A frame that takes no time, and replays the ticks after a change to their first state.
    fn correct(&mut self, change: impl FnOnce(&mut World)) {
        self.app.begin_frame(0.0);
        self.app.restore(&self.start).unwrap();
        change(self.app.world_mut());
        self.app.step(3);
        self.app.end_frame();
    }

    fn move_ship(&mut self, x: f32) {
        let ship = self.ship;
        self.correct(|world| pose(world, ship).position.x = x);
    }

    /// Frames that run no tick.
    fn wait(&mut self, frames: u32, seconds: f32) {
        for _ in 0..frames {
            self.app.begin_frame(seconds);
            self.app.end_frame();
        }
    }

    #[track_caller]
    fn assert_drawn(&self, entity: Entity, x: f32, y: f32) {
        let drawn = self.app.world().get::<RenderTransform>(entity).unwrap().position;
        assert!(drawn.abs_diff_eq(Vec3::new(x, y, 0.0), 1e-3), "it is drawn at {drawn}");
    }
}

fn pose(world: &mut World, entity: Entity) -> &mut LocalTransform {
    world.get_mut(entity).unwrap()
}

fn tenth() -> Smoothing {
    Smoothing::over(Duration::from_millis(100))
}

#[test]
fn a_correction_is_spread_evenly_at_any_frame_rate_and_leaves_the_simulation_alone() {
    let mut plain = Scene::new(Smoothing::over(Duration::ZERO));
    plain.move_ship(8.0);
    plain.assert_drawn(plain.ship, 8.0, 0.0);
    for (frames, seconds) in [(1, 0.025), (5, 0.005)] {
        let mut scene = Scene::new(tenth());
        scene.move_ship(8.0);
        for x in [0.0, 2.0, 4.0, 6.0, 8.0, 8.0] {
            scene.assert_drawn(scene.ship, x, 0.0);
            scene.assert_drawn(scene.turret, x + 2.0, 0.0);
            assert_eq!(scene.app.checksum(), plain.app.checksum());
            scene.wait(frames, seconds);
        }
    }
}

#[test]
fn a_second_correction_starts_from_what_is_drawn_and_a_replay_that_changes_nothing_is_none() {
    let mut scene = Scene::new(tenth());
    scene.move_ship(8.0);
    scene.wait(1, 0.05);
    scene.move_ship(-4.0);
    scene.assert_drawn(scene.ship, 4.0, 0.0);
    scene.wait(1, 0.05);
    scene.move_ship(-4.0);
    scene.assert_drawn(scene.ship, 0.0, 0.0);
    scene.wait(1, 0.051);
    scene.assert_drawn(scene.ship, -4.0, 0.0);
}

#[test]
fn a_corrected_child_of_a_corrected_parent_stays_attached_while_that_turns() {
    let mut scene = Scene::new(tenth());
    let (ship, turret) = (scene.ship, scene.turret);
    scene.correct(|world| {
        pose(world, ship).rotation = Quat::from_rotation_z(FRAC_PI_2);
        pose(world, turret).position.x = 3.0;
    });
    scene.assert_drawn(turret, 2.0, 0.0);
    // Half way it is 2 from a ship of scale 2, at 45 degrees.
    scene.wait(1, 0.05);
    scene.assert_drawn(turret, 8_f32.sqrt(), 8_f32.sqrt());
    scene.wait(1, 0.06);
    scene.assert_drawn(turret, 0.0, 6.0);
}

#[test]
fn a_correction_beyond_the_limit_or_from_nan_is_a_jump() {
    let mut scene = Scene::new(tenth().max_distance(5.0));
    scene.move_ship(6.0);
    scene.assert_drawn(scene.ship, 6.0, 0.0);
    scene.move_ship(f32::NAN);
    scene.move_ship(1.0);
    scene.assert_drawn(scene.ship, 1.0, 0.0);
}

#[test]
fn a_shifted_origin_a_reused_id_and_a_restore_without_a_replay_are_no_corrections() {
    let mut scene = Scene::new(tenth());
    scene.correct(|world| world.shift_origin(Vec3::Y * 100.0));
    scene.assert_drawn(scene.turret, 2.0, 100.0);

    let mut shots = Vec::new();
    for x in [10.0, 20.0] {
        scene.correct(|world| shots.push(world.spawn(LocalTransform::from_xyz(x, 0.0, 0.0))));
    }
    assert_eq!(shots[0], shots[1]);
    scene.assert_drawn(shots[1], 20.0, 0.0);

    scene.move_ship(8.0);
    scene.app.restore(&scene.start).unwrap();
    scene.wait(1, 0.0);
    scene.assert_drawn(scene.ship, 0.0, 0.0);
}

#[test]
fn in_a_crowd_at_rest_each_rollback_smooths_just_the_entities_that_it_moved() {
    let mut rng = fastrand::Rng::with_seed(5);
    let mut scene = Scene::new(tenth());
    let world = scene.app.world_mut();
    let mut crowd: Vec<_> = (0..3_000).map(|_| world.spawn(LocalTransform::IDENTITY)).collect();
    for round in 1..=40_u8 {
        // Between two rollbacks, entities move, and others take over the rows of those that go.
        let world = scene.app.world_mut();
        pose(world, crowd[rng.usize(..crowd.len())]).position.y += 1.0;
        world.despawn(crowd.swap_remove(rng.usize(..crowd.len()))).unwrap();
        scene.start = scene.app.snapshot().unwrap();
        let [mispredicted, moved, gone] =
            [0, 1, 2].map(|third| crowd[900 * third + rng.usize(..900)]);
        pose(scene.app.world_mut(), mispredicted).position.x += 4.0;
        scene.app.step(3);
        scene.wait(1, 0.0);
        let places = |scene: &Scene| -> Vec<_> {
            let place = |&it| scene.app.world().get::<LocalTransform>(it).unwrap().position;
            crowd.iter().filter(|&&it| it != gone).map(|it| (*it, place(it))).collect()
        };
        let before = places(&scene);

        scene.correct(|world| {
            pose(world, moved).position.x += f32::from(round);
            world.despawn(gone).unwrap();
        });
        for (seconds, expected) in [(0.0, before), (0.2, places(&scene))] {
            scene.wait(1, seconds);
            for (entity, at) in expected {
                scene.assert_drawn(entity, at.x, at.y);
            }
        }
        crowd.retain(|&it| it != gone);
    }
}

#[test]
fn a_2d_transform_is_smoothed_along_the_shorter_arc_and_carries_its_children() {
    let mut scene = Scene::new(tenth());
    let world = scene.app.world_mut();
    let [hero, sword] = [0.0, 2.0].map(|x| world.spawn(Transform2d::from_xy(x, 0.0)));
    world.set_parent(sword, hero).unwrap();
    scene.start = scene.app.snapshot().unwrap();
    scene.app.step(3);
    let corrected = Transform2d::from_xy(8.0, 0.0).with_rotation(3.0 * FRAC_PI_2);
    scene.correct(|world| *world.get_mut(hero).unwrap() = corrected);
    for (x, y) in [(2.0, 0.0), (4.0 + 2_f32.sqrt(), -2_f32.sqrt()), (8.0, -2.0)] {
        let drawn = scene.app.world().get::<Render<Transform2d>>(sword).unwrap().position;
        assert!(drawn.abs_diff_eq((x, y).into(), 1e-3), "it is drawn at {drawn}");
        scene.wait(1, 0.05);
    }
}

/// A game's own transform. Only with `SMOOTHED` does it say where it is.
#[derive(Component, Clone, Lerp)]
struct Place<const SMOOTHED: bool>(Vec3);

impl<const SMOOTHED: bool> Compose for Place<SMOOTHED> {
    fn compose(&self, child: &Self) -> Self {
        Self(self.0 + child.0)
    }

    fn relative_to(&self, parent: &Self) -> Option<Self> {
        Some(Self(self.0 - parent.0))
    }

    fn translate(&mut self, offset: Vec3) {
        self.0 += offset;
    }

    fn position_and_rotation(&self) -> Option<(Vec3, Quat)> {
        SMOOTHED.then_some((self.0, Quat::IDENTITY))
    }
}

#[test]
fn a_games_own_transform_is_smoothed_with_its_children_if_it_gives_its_position() {
    let mut scene = Scene::new(tenth());
    let world = scene.app.world_mut();
    let [cart, rider] =
        [Vec3::ZERO, Vec3::X].map(|at| world.spawn((Place::<true>(at), Place::<false>(at))));
    world.set_parent(rider, cart).unwrap();
    scene.start = scene.app.snapshot().unwrap();
    scene.app.step(3);
    scene.correct(|world| {
        world.get_mut::<Place<true>>(cart).unwrap().0.x = 8.0;
        world.get_mut::<Place<false>>(cart).unwrap().0.x = 8.0;
    });
    for x in [1.0, 5.0, 9.0] {
        let world = scene.app.world();
        let drawn = world.get::<Render<Place<true>>>(rider).unwrap().0;
        assert!(drawn.abs_diff_eq(Vec3::X * x, 1e-3), "it is drawn at {drawn}");
        assert_eq!(world.get::<Render<Place<false>>>(rider).unwrap().0, Vec3::X * 9.0);
        scene.wait(1, 0.05);
    }
}

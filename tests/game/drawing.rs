//! What is drawn between two ticks.

use std::f32::consts::FRAC_PI_2;

use tickwork::glam::{Quat, Vec2, Vec3};
use tickwork::prelude::*;
use tickwork::transform::InterpolationMode;

use crate::support::{STEP, app_of, set_paused};

/// Moves one unit a tick.
#[derive(Component)]
struct Walker;

#[system(group = FixedStep, with = Walker)]
fn walk(transform: &mut LocalTransform) {
    transform.position.x += 1.0;
}

/// What to do in which tick.
#[singleton(manual)]
struct Script(u64, fn(Entity, &mut Commands));

#[system(group = FixedStep, after = walk, with = Walker)]
fn act(walker: Entity, script: Option<&Script>, time: &EcsTime, commands: &mut Commands) {
    if let Some(Script(_, action)) = script.filter(|script| script.0 == time.tick()) {
        action(walker, commands);
    }
}

fn at(x: f32) -> LocalTransform {
    LocalTransform::from_xyz(x, 0.0, 0.0)
}

fn walking() -> (App, Entity) {
    let mut app = app_of::<(walk, act)>();
    let walker = app.world_mut().spawn((Walker, at(0.0)));
    (app, walker)
}

fn child_of(app: &mut App, parent: Entity) -> Entity {
    let child = app.world_mut().spawn(at(1.0));
    app.world_mut().set_parent(child, parent).unwrap();
    child
}

fn drawn(app: &App, entity: Entity) -> RenderTransform {
    *app.world().get(entity).unwrap()
}

#[track_caller]
fn assert_drawn_at(app: &App, entity: Entity, x: f32) {
    let position = drawn(app, entity).position;
    assert!(position.abs_diff_eq(Vec3::X * x, 2e-3), "drawn at {position}, not at {x}");
}

fn newcomers(app: &App) -> Vec<f32> {
    app.world()
        .query_filtered::<&RenderTransform, Without<Walker>>()
        .map(|drawn| drawn.position.x)
        .collect()
}

#[test]
fn a_new_entity_is_first_drawn_where_it_was_spawned() {
    #[system(group = Update)]
    fn from_update(commands: &mut Commands) {
        commands.spawn(at(100.0));
    }

    let mut app = app_of::<(act, from_update)>();
    app.world_mut().spawn(Walker);
    app.world_mut().spawn(at(100.0));
    app.world_mut().set_singleton(Script(1, |_, commands| _ = commands.spawn(at(100.0))));
    app.tick_fixed(1.5 * STEP);
    assert_eq!(newcomers(&app), [100.0; 3]);
}

#[test]
fn a_stated_previous_position_is_kept() {
    let (mut app, _) = walking();
    app.world_mut().set_singleton(Script(1, |_, commands| {
        commands.spawn((at(100.0), PrevTransform::from(&at(99.0))));
    }));
    app.tick_fixed(1.25 * STEP);
    assert_eq!(newcomers(&app), [99.25]);
}

#[test]
fn a_teleport_leaves_no_streak_and_takes_the_children_along() {
    for (tick, expected) in [(1, 1001.5), (3, 1000.0)] {
        let (mut app, walker) = walking();
        let child = child_of(&mut app, walker);
        app.world_mut()
            .set_singleton(Script(tick, |walker, commands| commands.teleport(walker, at(1000.0))));
        app.tick_fixed(3.5 * STEP);
        assert_drawn_at(&app, walker, expected);
        assert_drawn_at(&app, child, expected + 1.0);
    }
}

#[test]
fn moving_the_origin_keeps_motion_smooth() {
    let (mut app, walker) = walking();
    let child = child_of(&mut app, walker);
    let camera = app.world_mut().spawn_display(RenderTransform::from(&at(0.0)));
    app.world_mut()
        .set_singleton(Script(2, |_, commands| commands.shift_origin(Vec3::X * -10_000.0)));
    app.tick_fixed(STEP);
    for quarter in 1..12_u8 {
        app.tick_fixed(STEP / 4.0);
        let origin = drawn(&app, camera).position.x;
        assert_eq!(origin, if quarter < 4 { 0.0 } else { -10_000.0 });
        assert_drawn_at(&app, walker, origin + f32::from(quarter) / 4.0);
        assert_drawn_at(&app, child, origin + f32::from(quarter) / 4.0 + 1.0);
    }
}

/// An entity that has just turned, in a tick, from one rotation to another.
fn turned(from: Quat, to: Quat) -> (App, Entity, Entity) {
    let mut app = app_of::<()>();
    let parent = app.world_mut().spawn(LocalTransform::from_rotation(from));
    let child = child_of(&mut app, parent);
    app.step(1);
    app.world_mut().insert(parent, LocalTransform::from_rotation(to)).unwrap();
    (app, parent, child)
}

#[test]
fn a_child_keeps_its_distance_while_its_parent_turns() {
    let (mut app, _, child) = turned(Quat::IDENTITY, Quat::from_rotation_z(FRAC_PI_2));
    for tenth in 1..10_u8 {
        app.tick_fixed(STEP / 10.0);
        let on_the_circle = Vec2::from_angle(FRAC_PI_2 * f32::from(tenth) / 10.0).extend(0.0);
        assert!(drawn(&app, child).position.abs_diff_eq(on_the_circle, 1e-5));
    }
    assert!(app.world().world_transform(child).unwrap().position.abs_diff_eq(Vec3::Y, 1e-6));
}

#[test]
fn a_rotation_takes_the_short_way() {
    let degrees = |angle: f32| Quat::from_rotation_z(angle.to_radians());
    for (from, to, halfway) in
        [(degrees(40.0), -degrees(40.0), 40.0), (degrees(350.0), degrees(10.0), 0.0)]
    {
        let (mut app, parent, _) = turned(from, to);
        app.tick_fixed(STEP / 2.0);
        assert!(
            (drawn(&app, parent).rotation * Vec3::X).abs_diff_eq(degrees(halfway) * Vec3::X, 1e-5)
        );
    }
}

#[test]
fn a_games_own_types_are_spawned_drawn_teleported_and_shifted_alike() {
    #[derive(Component, Clone, Debug, PartialEq, Lerp)]
    struct Look {
        position: Vec2,
        colour: [f32; 3],
        #[lerp(skip)]
        awake: bool,
    }

    #[derive(Component, Clone, Debug, PartialEq)]
    struct Degrees(f32);

    impl Lerp for Degrees {
        fn interpolate(&self, to: &Self, alpha: f32) -> Self {
            Self((self.0 + ((to.0 - self.0 + 180.0).rem_euclid(360.0) - 180.0) * alpha) % 360.0)
        }
    }

    #[system(group = FixedStep)]
    fn change(look: &mut Look, heading: &mut Degrees) {
        look.position.x += 4.0;
        look.colour[1] += 1.0;
        look.awake = true;
        heading.0 = (heading.0 + 20.0) % 360.0;
    }

    let look = |x, green| Look {
        position: Vec2::new(x, 0.0),
        colour: [0.0, green, 0.0],
        awake: green > 0.0,
    };
    let mut app = app_of::<change>();
    let ghost = app.world_mut().spawn((look(100.0, 0.0), Degrees(350.0)));
    let shown = |app: &mut App, delta: f64| {
        app.tick_fixed(delta);
        (**app.world().get::<Render<Look>>(ghost).unwrap()).clone()
    };
    assert_eq!(shown(&mut app, 0.0), look(100.0, 0.0));
    assert_eq!(shown(&mut app, 1.5 * STEP), look(102.0, 0.5));
    assert_eq!(app.world().get::<Render<Degrees>>(ghost).unwrap().0, 0.0);
    app.world_mut().shift_origin_with(|look: &mut Look| look.position.x -= 100.0);
    assert_eq!(shown(&mut app, 0.0), look(2.0, 0.5));
    app.world_mut().teleport(ghost, look(500.0, 0.0)).unwrap();
    assert_eq!(shown(&mut app, 0.0), look(500.0, 0.0));
}

#[test]
fn an_entity_can_opt_out_and_a_display_entity_is_drawn_where_it_is() {
    let (mut app, walker) = walking();
    app.world_mut().insert(walker, NoInterpolation).unwrap();
    let spark = app.world_mut().spawn_display(at(0.0));
    app.tick_fixed(STEP);
    app.world_mut().insert(spark, at(7.0)).unwrap();
    app.tick_fixed(1.5 * STEP);
    assert_drawn_at(&app, walker, 2.0);
    assert_drawn_at(&app, spark, 7.0);
}

#[test]
fn a_camera_follows_this_frames_target_and_nothing_overwrites_it() {
    #[system(group = LateUpdate, without = Walker)]
    fn follow(camera: &mut RenderTransform, target: &Query<&RenderTransform, With<Walker>>) {
        camera.position = target.single().unwrap().position;
        camera.scale += 1.0;
    }

    let mut app = app_of::<(walk, follow)>();
    let walker = app.world_mut().spawn((Walker, at(0.0)));
    let camera = app.world_mut().spawn_display(RenderTransform::default());
    for frame in 1..20_u8 {
        app.tick_fixed(0.007);
        assert_eq!(drawn(&app, camera).position, drawn(&app, walker).position);
        assert_eq!(drawn(&app, camera).scale, 1.0 + f32::from(frame));
    }
}

#[test]
fn a_pause_holds_the_drawn_position() {
    let (mut app, walker) = walking();
    app.tick_fixed(2.4 * STEP);
    set_paused(&mut app, true);
    for _ in 0..100 {
        app.tick_fixed(0.007);
        assert_drawn_at(&app, walker, 1.4);
    }
    set_paused(&mut app, false);
    app.tick_fixed(0.1 * STEP);
    assert_drawn_at(&app, walker, 1.5);
}

#[test]
fn the_copies_can_be_ensured_on_a_bare_world() {
    let mut world = World::new();
    let entity = world.spawn((at(3.0), RenderTransform::from(&at(9.0))));
    EnsurePrevRender(&mut world);
    assert_eq!(world.get::<PrevTransform>(entity).unwrap().position.x, 3.0);
    assert_eq!(world.get::<RenderTransform>(entity).unwrap().position.x, 9.0);
}

#[test]
fn turning_interpolation_off_draws_the_last_tick_and_leaves_the_simulation_alone() {
    let (mut app, walker) = walking();
    let child = child_of(&mut app, walker);
    app.tick_fixed(1.25 * STEP);
    let checksum = app.checksum().unwrap();
    for (mode, x) in [(InterpolationMode::Off, 1.0), (InterpolationMode::On, 0.25)] {
        app.world_mut().set_singleton(mode);
        app.tick_fixed(0.0);
        assert_drawn_at(&app, walker, x);
        assert_drawn_at(&app, child, x + 1.0);
        assert_eq!(app.checksum().unwrap(), checksum);
    }
}

#[test]
fn an_entity_that_loses_its_transform_is_no_longer_drawn_and_comes_back_with_no_streak() {
    let (mut app, walker) = walking();
    let camera = app.world_mut().spawn_display(RenderTransform::default());
    app.tick_fixed(STEP * 2.5);
    app.world_mut().remove::<LocalTransform>(walker).unwrap();
    app.tick_fixed(0.0);
    let world = app.world_mut();
    assert_eq!(
        world.query::<(Entity, &RenderTransform)>().map(|row| row.0).collect::<Vec<_>>(),
        [camera]
    );
    assert!(world.get::<PrevTransform>(walker).is_none());
    world.insert(walker, at(50.0)).unwrap();
    app.tick_fixed(0.0);
    assert_drawn_at(&app, walker, 50.0);
}

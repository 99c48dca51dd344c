//! The 2D transform, a game's own 3D one, and changing parents in place. Most tests run for these
//! two and for `LocalTransform`, and take their expected values from products of glam's matrices.

use tickwork::HierarchyError;
use tickwork::glam::{Mat3, Mat4, Quat, Vec2, Vec3};
use tickwork::prelude::*;
use tickwork::transform::{Compose, InterpolationMode, Transform2d};

/// A transform with a scale on each axis. It is not `Copy`, as a game's own need not be.
#[derive(Component, Clone, Lerp)]
struct Pose {
    position: Vec3,
    rotation: Quat,
    stretch: [Vec3; 3],
}

impl Pose {
    fn stretch(&self) -> Mat3 {
        Mat3::from_cols(self.stretch[0], self.stretch[1], self.stretch[2])
    }

    fn of(position: Vec3, rotation: Quat, linear: Mat3) -> Self {
        let Mat3 { x_axis, y_axis, z_axis } = Mat3::from_quat(rotation.inverse()) * linear;
        Self { position, rotation, stretch: [x_axis, y_axis, z_axis] }
    }

    fn linear(&self) -> Mat3 {
        Mat3::from_quat(self.rotation) * self.stretch()
    }
}

impl Compose for Pose {
    fn compose(&self, child: &Self) -> Self {
        let position = self.position + self.linear() * child.position;
        Self::of(position, self.rotation * child.rotation, self.linear() * child.linear())
    }

    fn relative_to(&self, parent: &Self) -> Option<Self> {
        let undo = parent.linear().try_inverse()?;
        let rotation = parent.rotation.inverse() * self.rotation;
        Some(Self::of(undo * (self.position - parent.position), rotation, undo * self.linear()))
    }

    fn translate(&mut self, offset: Vec3) {
        self.position += offset;
    }
}

/// What the tests need of each type.
trait Kind: Compose {
    /// At `x`, turned about z, and scaled by `width` along x, or along all axes if that is all it can.
    fn new(x: f32, angle: f32, width: f32) -> Self;
    fn matrix(&self) -> Mat4;
    fn drawn(world: &World, entity: Entity) -> Mat4;
}

impl Kind for LocalTransform {
    fn new(x: f32, angle: f32, width: f32) -> Self {
        Self::new(Vec3::X * x, Quat::from_rotation_z(angle), width)
    }

    fn matrix(&self) -> Mat4 {
        self.to_matrix()
    }

    fn drawn(world: &World, entity: Entity) -> Mat4 {
        world.get::<RenderTransform>(entity).unwrap().to_matrix()
    }
}

impl Kind for Transform2d {
    fn new(x: f32, angle: f32, width: f32) -> Self {
        Self::new(Vec2::X * x, angle, Vec2::new(width, 1.0))
    }

    fn matrix(&self) -> Mat4 {
        let affine = self.to_affine();
        let [x, y] = [affine.x_axis, affine.y_axis].map(|axis| axis.extend(0.0));
        Mat4::from_mat3_translation(Mat3::from_cols(x, y, Vec3::Z), self.position.extend(0.0))
    }

    fn drawn(world: &World, entity: Entity) -> Mat4 {
        world.get::<Render<Self>>(entity).unwrap().matrix()
    }
}

impl Kind for Pose {
    fn new(x: f32, angle: f32, width: f32) -> Self {
        let stretch = [Vec3::X * width, Vec3::Y, Vec3::Z];
        Self { position: Vec3::X * x, rotation: Quat::from_rotation_z(angle), stretch }
    }

    fn matrix(&self) -> Mat4 {
        Mat4::from_mat3_translation(self.linear(), self.position)
    }

    fn drawn(world: &World, entity: Entity) -> Mat4 {
        world.get::<Render<Self>>(entity).unwrap().matrix()
    }
}

fn matrix<T: Kind>(x: f32, angle: f32, width: f32) -> Mat4 {
    T::new(x, angle, width).matrix()
}

type Step = Box<dyn FnOnce(&mut World) + Send + Sync>;

/// What the next tick does, in order.
#[singleton(transient)]
#[derive(Default)]
struct Steps(Vec<Step>);

#[system(group = FixedStep)]
fn take_steps(steps: &mut Steps, commands: &mut Commands) {
    steps.0.drain(..).for_each(|step| commands.queue(step));
}

fn app() -> App {
    App::builder().systems::<take_steps>().singleton(FixedConfig::from_hz(16.0)).build().unwrap()
}

fn put<T: Kind>(entity: Entity, to: T) -> Step {
    Box::new(move |world| *world.get_mut(entity).unwrap() = to)
}

fn tick(app: &mut App, steps: impl Into<Vec<Step>>) {
    app.world_mut().set_singleton(Steps(steps.into()));
    app.step(1);
}

/// Runs a frame without ticks.
fn drawn<T: Kind>(app: &mut App, entity: Entity, alpha: f32) -> Mat4 {
    app.clear_accumulator();
    assert_eq!(app.tick_fixed(alpha / 16.0).ticks(), 0);
    T::drawn(app.world(), entity)
}

#[track_caller]
fn assert_near(found: Mat4, expected: Mat4) {
    assert!(found.abs_diff_eq(expected, 1e-3), "\n{found}\nis not\n{expected}");
}

macro_rules! for_each_kind {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[test]
            fn in_3d() {
                super::$test::<super::LocalTransform>();
            }

            #[test]
            fn in_2d() {
                super::$test::<super::Transform2d>();
            }

            #[test]
            fn with_an_own_type() {
                super::$test::<super::Pose>();
            }
        }
    )*};
}

for_each_kind!(
    a_turned_child_is_drawn_exactly_under_a_stretched_parent_that_moves,
    a_teleport_takes_the_children_along_at_once,
    a_shift_moves_roots_and_display_entities_and_a_restore_moves_them_back,
    a_change_of_parent_at_any_point_in_a_tick_keeps_the_drawn_path,
    between_turning_parents_both_ends_of_the_drawn_path_stay,
    a_display_entity_keeps_its_place_in_the_frame_that_moves_it,
    the_children_of_an_entity_without_a_transform_stay_in_place,
    a_parent_of_no_size_is_refused_and_nothing_changes,
);

fn a_turned_child_is_drawn_exactly_under_a_stretched_parent_that_moves<T: Kind>() {
    let mut app = app();
    let world = app.world_mut();
    let [root, arm, hand] = [(0.0, 0.0, 2.0), (1.0, 0.7, 0.5), (3.0, -0.3, 1.5)]
        .map(|(x, angle, width)| world.spawn(T::new(x, angle, width)));
    let group = world.spawn(());
    for (child, parent) in [(arm, root), (group, arm), (hand, group)] {
        world.set_parent(child, parent).unwrap();
    }
    let below_root = matrix::<T>(1.0, 0.7, 0.5) * matrix::<T>(3.0, -0.3, 1.5);
    tick(&mut app, [put(root, T::new(8.0, 1.0, 4.0))]);
    assert_near(drawn::<T>(&mut app, hand, 0.25), matrix::<T>(2.0, 0.25, 2.5) * below_root);

    let end = matrix::<T>(8.0, 1.0, 4.0) * below_root;
    assert_near(app.world().world_transform_of::<T>(hand).unwrap().matrix(), end);
    // At rest, the frames must not compose what is composed already.
    tick(&mut app, []);
    (0..3).for_each(|_| assert_near(drawn::<T>(&mut app, hand, 0.5), end));
}

fn a_teleport_takes_the_children_along_at_once<T: Kind>() {
    let mut app = app();
    let [ship, gun] = [0.0, 1.0].map(|x| app.world_mut().spawn(T::new(x, 0.0, 1.0)));
    app.world_mut().set_parent(gun, ship).unwrap();
    let jump: Step = Box::new(move |world| world.teleport(ship, T::new(50.0, 0.0, 1.0)).unwrap());
    tick(&mut app, [jump]);
    assert_near(drawn::<T>(&mut app, gun, 0.25), matrix::<T>(51.0, 0.0, 1.0));
}

fn a_shift_moves_roots_and_display_entities_and_a_restore_moves_them_back<T: Kind>() {
    let mut app = app();
    let world = app.world_mut();
    let [ship, gun] = [100.0, 1.0].map(|x| world.spawn(T::new(x, 0.0, 1.0)));
    let [wreck, flame] = [90.0, 2.0].map(|x| world.spawn_display(T::new(x, 0.0, 1.0)));
    world.set_parent(gun, ship).unwrap();
    world.set_parent(flame, gun).unwrap();
    let places = |app: &mut App| [gun, wreck, flame].map(|it| drawn::<T>(app, it, 0.5).w_axis.x);

    assert_eq!(places(&mut app), [101.0, 90.0, 103.0]);
    let before = app.snapshot().unwrap();
    let shift: Step = Box::new(|world| world.shift_origin(Vec3::X * -100.0));
    tick(&mut app, [put(ship, T::new(104.0, 0.0, 1.0)), shift]);
    assert_eq!(places(&mut app), [3.0, -10.0, 5.0]);
    app.restore(&before).unwrap();
    assert_eq!(places(&mut app), [101.0, 90.0, 103.0]);
}

/// The box and both carts move in one tick, and the box changes carts before, between or after.
fn a_change_of_parent_at_any_point_in_a_tick_keeps_the_drawn_path<T: Kind>() {
    for (point, detaches) in (0..4).flat_map(|point| [(point, false), (point, true)]) {
        let mut app = app();
        let world = app.world_mut();
        let [old, new, cargo] = [(10.0, 0.0, 2.0), (-5.0, 0.9, 0.5), (1.0, 0.4, 1.0)]
            .map(|(x, angle, width)| world.spawn(T::new(x, angle, width)));
        world.set_parent(cargo, old).unwrap();
        tick(&mut app, []);
        let start = drawn::<T>(&mut app, cargo, 0.99);

        let slide = |entity, x| -> Step {
            Box::new(move |world| world.get_mut::<T>(entity).unwrap().translate(Vec3::X * x))
        };
        let mut steps = vec![slide(old, 4.0), slide(cargo, 1.0), slide(new, -8.0)];
        let change: Step = Box::new(move |world| {
            let before = world.world_transform_of::<T>(cargo).unwrap().matrix();
            if detaches {
                assert_eq!(world.remove_parent_in_place(cargo), Ok(Some(old)));
            } else {
                world.set_parent_in_place(cargo, new).unwrap();
            }
            assert_near(world.world_transform_of::<T>(cargo).unwrap().matrix(), before);
        });
        steps.insert(point, change);
        tick(&mut app, steps);

        let end = app.world().world_transform_of::<T>(cargo).unwrap().matrix();
        for alpha in [0.0, 0.25, 0.75] {
            assert_near(drawn::<T>(&mut app, cargo, alpha), start + (end - start) * alpha);
        }
        let parent = app.world().singleton::<Hierarchy>().parent(cargo);
        assert_eq!(parent, (!detaches).then_some(new));
    }
}

fn between_turning_parents_both_ends_of_the_drawn_path_stay<T: Kind>() {
    for is_smooth in [true, false] {
        let mut app = app();
        let world = app.world_mut();
        let [old, new, cargo] = [10.0, -5.0, 1.0].map(|x| world.spawn(T::new(x, 0.2, 1.5)));
        world.set_parent(cargo, old).unwrap();
        if !is_smooth {
            world.insert(new, NoInterpolation).unwrap();
        }
        tick(&mut app, [put(old, T::new(11.0, 0.5, 2.0)), put(new, T::new(-4.0, -0.3, 1.0))]);
        let ends = |app: &mut App| [0.0, 0.9999].map(|alpha| drawn::<T>(app, cargo, alpha));
        let before = ends(&mut app);
        app.world_mut().set_parent_in_place(cargo, new).unwrap();
        ends(&mut app).into_iter().zip(before).for_each(|(now, then)| assert_near(now, then));
    }
}

fn a_display_entity_keeps_its_place_in_the_frame_that_moves_it<T: Kind>() {
    for mode in [InterpolationMode::On, InterpolationMode::Off] {
        let mut app = app();
        let world = app.world_mut();
        world.set_singleton(mode);
        let [old, new] = [10.0, -5.0].map(|x| world.spawn(T::new(x, 0.2, 1.5)));
        let spark = world.spawn_display(T::new(1.0, 0.3, 1.0));
        world.set_parent(spark, old).unwrap();
        tick(&mut app, [put(old, T::new(14.0, 1.0, 2.0)), put(new, T::new(-9.0, -0.8, 1.0))]);
        let before = drawn::<T>(&mut app, spark, 0.5);
        app.world_mut().set_parent_in_place(spark, new).unwrap();
        assert_near(drawn::<T>(&mut app, spark, 0.5), before);
        app.world_mut().remove_parent_in_place(spark).unwrap();
        assert_near(drawn::<T>(&mut app, spark, 0.9), before);
    }
}

fn the_children_of_an_entity_without_a_transform_stay_in_place<T: Kind>() {
    let mut world = World::new();
    let [ship, crate_, lid] = [10.0, 3.0, 1.0].map(|x| world.spawn(T::new(x, 0.5, 2.0)));
    let group = world.spawn(());
    world.set_parent(crate_, group).unwrap();
    world.set_parent(lid, crate_).unwrap();
    world.set_parent_in_place(group, ship).unwrap();
    let expected = matrix::<T>(3.0, 0.5, 2.0) * matrix::<T>(1.0, 0.5, 2.0);
    assert_near(world.world_transform_of::<T>(lid).unwrap().matrix(), expected);
}

fn a_parent_of_no_size_is_refused_and_nothing_changes<T: Kind>() {
    let mut world = World::new();
    // Another kind of transform, which could be kept in place, must not be rewritten either.
    let flat =
        world.spawn((Transform2d::from_xy(7.0, 0.0), LocalTransform::from_xyz(7.0, 0.0, 0.0)));
    world.insert(flat, T::new(7.0, 0.0, 0.0)).unwrap();
    let cargo = world.spawn((Transform2d::IDENTITY, LocalTransform::IDENTITY));
    world.insert(cargo, T::new(0.0, 0.0, 1.0)).unwrap();

    let error = world.set_parent_in_place(cargo, flat).unwrap_err();
    assert!(matches!(error, HierarchyError::ZeroScale { .. }), "{error}");
    let error = world.set_parent_in_place(cargo, cargo).unwrap_err();
    assert!(matches!(error, HierarchyError::Loop { .. }), "{error}");
    assert_eq!(world.singleton::<Hierarchy>().parent(cargo), None);
    assert_eq!(world.get(cargo), Some(&Transform2d::IDENTITY));
    assert_eq!(world.get(cargo), Some(&LocalTransform::IDENTITY));
}

#[test]
fn a_sprite_flips_at_once_with_what_it_holds_while_it_moves_smoothly() {
    let mut app = app();
    let [hero, sword] = [0.0, 1.0].map(|x| app.world_mut().spawn(Transform2d::from_xy(x, 0.0)));
    app.world_mut().set_parent(sword, hero).unwrap();
    let facing_left = |x| Transform2d::from_xy(x, 0.0).with_scale(Vec2::new(-1.0, 1.0));
    tick(&mut app, [put(hero, facing_left(-4.0))]);
    for alpha in [0.0, 0.25, 0.5] {
        let expected = facing_left(-4.0 * alpha - 1.0).matrix();
        assert_eq!(drawn::<Transform2d>(&mut app, sword, alpha), expected);
    }
}

#[test]
fn a_command_in_a_tick_sees_the_previous_transforms_of_a_fused_copy() {
    #[derive(Component)]
    struct Cart;

    #[system(group = FixedStep, with = Cart)]
    fn roll(at: &mut LocalTransform) {
        at.position.x += 4.0;
    }

    #[system(group = FixedStep, after = roll, with = LocalTransform, without = Cart, every = 3)]
    fn board(rider: Entity, carts: &Query<Entity, With<Cart>>, commands: &mut Commands) {
        commands.set_parent_in_place(rider, carts.iter().next().unwrap());
    }

    let builder = App::builder().systems::<(roll, board)>();
    let mut app = builder.singleton(FixedConfig::from_hz(16.0)).build().unwrap();
    app.world_mut().spawn((Cart, LocalTransform::IDENTITY));
    let rider = app.world_mut().spawn(LocalTransform::from_xyz(20.0, 0.0, 0.0));
    let places = [3, 1].map(|ticks| {
        app.step(ticks);
        drawn::<LocalTransform>(&mut app, rider, 0.5).w_axis.x
    });
    assert_eq!(places, [20.0, 22.0]);
}

#[test]
fn a_save_tells_the_built_in_2d_transform_from_a_games_own_of_that_name() {
    mod own {
        #[derive(tickwork::Component, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        pub struct Transform2d(pub u8);
    }

    let at = Transform2d::new(Vec2::ONE, 0.5, Vec2::new(-1.0, 2.0));
    let [mut app, mut later] = [app(), app()];
    let hero = app.world_mut().spawn((at, own::Transform2d(3)));
    app.step(1);
    later.load(&app.save().unwrap()).unwrap();
    assert_eq!(later.world().get(hero), Some(&at));
    assert_eq!(later.world().get(hero), Some(&Prev::new(at)));
    assert_eq!(later.world().get(hero), Some(&own::Transform2d(3)));
}

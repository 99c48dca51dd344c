//! Transforms reach a renderer as bytes, or as the types of another maths library.

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice, pod_read_unaligned};
use mint::{ColumnMatrix3, ColumnMatrix4, Quaternion, Vector2, Vector3};
use tickwork::glam::{Quat, Vec2, Vec3};
use tickwork::prelude::*;
use tickwork::transform::Transform2d;

use crate::support::{STEP, app_of};

/// A third of a turn about (1, 1, 1), which takes x to y, y to z and z to x with no rounding.
const CYCLE_AXES: Quat = Quat::from_xyzw(0.5, 0.5, 0.5, 0.5);

const SHEARED: Transform2d = Transform2d {
    position: Vec2::new(1.0, 2.0),
    rotation: 0.0,
    scale: Vec2::new(-4.0, 5.0),
    shear: 6.0,
};

fn bytes(floats: &[f32]) -> Vec<u8> {
    floats.iter().flat_map(|float| float.to_ne_bytes()).collect()
}

/// What a renderer would copy to its buffer, after a frame.
fn upload<C: Component + Pod>(app: &mut App) -> Vec<u8> {
    app.tick_fixed(STEP);
    app.world().query::<&C>().chunks().flat_map(cast_slice::<C, u8>).copied().collect()
}

#[test]
fn a_chunk_of_transforms_is_position_scale_and_rotation_with_no_padding() {
    let mut app = app_of::<()>();
    let half_turn = Quat::from_xyzw(0.0, 1.0, 0.0, 0.0);
    app.world_mut().spawn(LocalTransform::new(Vec3::new(1.0, 2.0, 3.0), half_turn, 4.0));
    app.world_mut().spawn(LocalTransform::from_xyz(5.0, 6.0, 7.0).with_scale(8.0));
    let rows = [[1.0, 2.0, 3.0, 4.0, 0.0, 1.0, 0.0, 0.0], [5.0, 6.0, 7.0, 8.0, 0.0, 0.0, 0.0, 1.0]];
    let expected = bytes(rows.as_flattened());
    assert_eq!(upload::<LocalTransform>(&mut app), expected);
    assert_eq!(upload::<PrevTransform>(&mut app), expected);
    assert_eq!(upload::<RenderTransform>(&mut app), expected);
}

#[test]
fn a_chunk_of_2d_transforms_is_position_rotation_scale_and_shear_with_no_padding() {
    let mut app = app_of::<()>();
    app.world_mut().spawn(SHEARED.with_rotation(3.0));
    app.world_mut().spawn(Transform2d::from_xy(7.0, 8.0));
    let expected = bytes(&[1.0, 2.0, 3.0, -4.0, 5.0, 6.0, 7.0, 8.0, 0.0, 1.0, 1.0, 0.0]);
    assert_eq!(upload::<Transform2d>(&mut app), expected);
    assert_eq!(upload::<Prev<Transform2d>>(&mut app), expected);
    assert_eq!(upload::<Render<Transform2d>>(&mut app), expected);
}

#[test]
fn the_drawn_copy_of_a_games_own_plain_type_can_be_uploaded() {
    #[derive(Component, Clone, Copy, Lerp, Pod, Zeroable)]
    #[repr(C)]
    struct Tint(Vec3);

    let mut app = app_of::<()>();
    app.world_mut().spawn(Tint(Vec3::new(0.25, 0.5, 1.0)));
    assert_eq!(upload::<Render<Tint>>(&mut app), bytes(&[0.25, 0.5, 1.0]));
}

#[test]
fn a_transform_is_read_back_from_bytes_at_any_address() {
    let transform = LocalTransform::new(Vec3::new(1.0, 2.0, 3.0), CYCLE_AXES, 4.0);
    let packet = [&[0xFF], bytes_of(&transform)].concat();
    assert_eq!(pod_read_unaligned::<LocalTransform>(&packet[1..]), transform);
}

#[test]
fn the_fields_convert_to_mint_and_back() {
    let rotation = Quat::from_xyzw(0.1, 0.2, 0.3, 0.4);
    let theirs = Quaternion { v: Vector3 { x: 0.1, y: 0.2, z: 0.3 }, s: 0.4 };
    assert_eq!(Quaternion::from(rotation), theirs);
    let transform = LocalTransform::new(theirs.v.into(), theirs.into(), 1.0);
    assert_eq!((transform.position, transform.rotation), (Vec3::new(0.1, 0.2, 0.3), rotation));
    assert_eq!(Vector2::from(SHEARED.position), Vector2 { x: 1.0, y: 2.0 });
}

#[test]
fn each_3d_transform_converts_to_its_matrix() {
    let local = LocalTransform::new(Vec3::new(3.0, 4.0, 5.0), CYCLE_AXES, 2.0);
    let expected = ColumnMatrix4::from([
        [0.0, 2.0, 0.0, 0.0],
        [0.0, 0.0, 2.0, 0.0],
        [2.0, 0.0, 0.0, 0.0],
        [3.0, 4.0, 5.0, 1.0],
    ]);
    let found: [ColumnMatrix4<f32>; 3] =
        [local.into(), PrevTransform::from(local).into(), (&RenderTransform::from(local)).into()];
    assert_eq!(found, [expected; 3]);
}

#[test]
fn each_2d_transform_converts_to_its_matrix_with_mirror_and_shear() {
    let expected = ColumnMatrix3::from([[-4.0, 0.0, 0.0], [6.0, 5.0, 0.0], [1.0, 2.0, 1.0]]);
    let found: [ColumnMatrix3<f32>; 3] =
        [SHEARED.into(), Prev::new(SHEARED).into(), (&Render::new(SHEARED)).into()];
    assert_eq!(found, [expected; 3]);
}

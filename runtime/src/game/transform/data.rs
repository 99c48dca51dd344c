//! Implements `Component` for the transforms, `Prev` and `Render`, and `Checksum` for glam's types.

use glam::{Affine2, Affine3A, DQuat, DVec2, DVec3, DVec4, IVec2, IVec3, IVec4, Mat2, Mat3, Mat4};
use glam::{Quat, UVec2, UVec3, UVec4, Vec2, Vec3, Vec3A, Vec4};

use super::lerp::{Lerp, Prev, Render};
use super::registry::{Composition, Interpolation};
use super::transform_2d::Transform2d;
use super::types::{LocalTransform, PrevTransform, RenderTransform};
#[cfg(feature = "serde")]
use crate::ecs::Codec;
use crate::ecs::{
    AsComponent, Checksum, Checksummer, CloneFns, Component, Data, Declaration, Descriptor, FROZEN,
    Saved, StateVTable, Value, describe_impls, frozen, label,
};

macro_rules! checksum_as_array {
    ($method:ident: $($type:ty),*) => {$(
        frozen!($type);

        impl Checksum for $type {
            #[inline]
            fn checksum(&self, sum: &mut Checksummer) {
                self.$method().checksum(sum);
            }
        }
    )*};
}

checksum_as_array!(to_array: Vec2, Vec3, Vec3A, Vec4, Quat, DVec2, DVec3, DVec4, DQuat);
checksum_as_array!(to_array: IVec2, IVec3, IVec4, UVec2, UVec3, UVec4);
checksum_as_array!(to_cols_array: Mat2, Mat3, Mat4, Affine2, Affine3A);

macro_rules! describe_fields {
    ($fields:tt: $($type:ident),*) => {$(describe_fields!($type $fields);)*};
    ($type:ident [$($field:ident)*]) => {
        describe_impls!([] $type: |it| Value::of_struct(stringify!($type), [$((stringify!($field), it.$field.describe())),*]););
    };
}

describe_fields!([x y]: Vec2, DVec2, IVec2, UVec2);
describe_fields!([x y z]: Vec3, Vec3A, DVec3, IVec3, UVec3);
describe_fields!([x y z w]: Vec4, DVec4, IVec4, UVec4, Quat, DQuat);

macro_rules! transform {
    ($type:ident, $name:literal, [$($field:ident),*] $($role:tt)*) => {
        impl Checksum for $type {
            #[inline]
            fn checksum(&self, sum: &mut Checksummer) {
                ($(self.$field),*).checksum(sum);
            }
        }

        #[cfg(feature = "serde")]
        impl Saved for $type {
            const CODEC: Option<Codec<Self>> = Codec::SERDE;
        }

        frozen!($type);

        describe_fields!($type [$($field)*]);

        impl Component for $type {}

        impl Data for $type {
            type DeclaredAs = AsComponent;
            const DESCRIPTOR: Descriptor<Self> =
                Descriptor::component(Declaration::built_in($name), StateVTable::WHOLE.frozen_if(FROZEN).saved(Self::CODEC).described())$($role)*;
        }
    };
}

transform! {
    LocalTransform, "LocalTransform", [position, rotation, scale]
        .interpolated(Some(&Interpolation::of::<Self>()))
        .composed(Some(&Composition::of::<Self>()))
}
transform! {
    PrevTransform, "PrevTransform", [position, rotation, scale]
        .transient_with(&LocalTransform::DESCRIPTOR)
        .copy_of(&Interpolation::of::<LocalTransform>())
}
transform! {
    RenderTransform, "RenderTransform", [position, rotation, scale]
        .transient_with(&LocalTransform::DESCRIPTOR)
        .copy_of(&Interpolation::of::<LocalTransform>())
        .drawn(true)
}
// Saves find types by name, and a game may well have a `Transform2d` of its own.
transform! {
    Transform2d, "tickwork::Transform2d", [position, rotation, scale, shear]
        .interpolated(Some(&Interpolation::of::<Self>()))
        .composed(Some(&Composition::of::<Self>()))
}

macro_rules! lerp_copy {
    ($($name:ident { is_drawn: $is_drawn:literal }),*) => {$(
        impl<T: Component + Lerp> Component for $name<T> {}

        impl<T: Component + Lerp> Data for $name<T> {
            type DeclaredAs = AsComponent;
            const DESCRIPTOR: Descriptor<Self> = Descriptor::component(
                Declaration::wrapping(stringify!($name), T::DESCRIPTOR.info.key, label::<T>),
                StateVTable::new(CloneFns::NEW, None).frozen_if(T::DESCRIPTOR.vtable.is_frozen).saved(Self::CODEC).described_by(Some(|copy: &Self| T::DESCRIPTOR.vtable.describe(copy))),
            )
            .transient_with(&T::DESCRIPTOR)
            .copy_of(&const { Interpolation::of::<T>() })
            .drawn($is_drawn);
        }

        #[cfg(feature = "serde")]
        impl<T: Component> Saved for $name<T> {
            const CODEC: Option<Codec<Self>> = Codec::around(
                T::DESCRIPTOR.vtable.codec,
                |copy, encoder| encoder.put(T::DESCRIPTOR.vtable.codec, copy),
                |decoder| decoder.take(T::DESCRIPTOR.vtable.codec).map(Self::new),
            );
        }
    )*};
}

lerp_copy!(Prev { is_drawn: false }, Render { is_drawn: true });

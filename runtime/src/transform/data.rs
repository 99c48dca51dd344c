//! Makes components of the three transforms, and gives glam's types a checksum.

use glam::{Affine2, Affine3A, DQuat, DVec2, DVec3, DVec4, IVec2, IVec3, IVec4, Mat2, Mat3, Mat4};
use glam::{Quat, UVec2, UVec3, UVec4, Vec2, Vec3, Vec3A, Vec4};

use super::passes::Interpolation;
use super::{LocalTransform, PrevTransform, RenderTransform};
use crate::access::Role;
use crate::data::{
    About, AsComponent, Checksum, Checksummer, Component, Data, Declaration, Keeping, Saved,
};
use crate::storage::DerivedFrom;

macro_rules! checksum_as_array {
    ($method:ident: $($type:ty),*) => {$(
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

macro_rules! transform {
    ($type:ident $($role:tt)*) => {
        impl Checksum for $type {
            #[inline]
            fn checksum(&self, sum: &mut Checksummer) {
                (self.position, self.rotation, self.scale).checksum(sum);
            }
        }

        #[cfg(feature = "serde")]
        impl Saved for $type {
            const CODEC: Option<crate::data::Codec<Self>> = crate::data::Codec::SERDE;
        }

        impl Component for $type {}

        impl Data for $type {
            type DeclaredAs = AsComponent;
            const ABOUT: About<Self> =
                About::component(Declaration::built_in(stringify!($type)), Keeping::WHOLE.saved(Self::CODEC))$($role)*;
        }
    };
}

transform!(LocalTransform.interpolated(Some(&Interpolation::of::<Self>())).mirrored());
transform!(PrevTransform.role(Role::Copy).behaviour(&DerivedFrom::of::<LocalTransform>()));
transform!(RenderTransform.role(Role::Copy).behaviour(&DerivedFrom::of::<LocalTransform>()));

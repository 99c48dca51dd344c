//! Converts each built-in transform to mint's matrix. glam's own feature converts the fields.
#![cfg(feature = "mint")]

use glam::Mat3;
use mint::{ColumnMatrix3, ColumnMatrix4};

use crate::game::transform::{
    LocalTransform, Prev, PrevTransform, Render, RenderTransform, Transform2d,
};

macro_rules! into_matrix {
    ($($transform:ty),* => $matrix:ty, |$name:ident| $to_glam:expr) => {$(
        impl From<&$transform> for $matrix {
            #[inline]
            fn from($name: &$transform) -> Self {
                $to_glam.into()
            }
        }

        impl From<$transform> for $matrix {
            #[inline]
            fn from(transform: $transform) -> Self {
                Self::from(&transform)
            }
        }
    )*};
}

into_matrix! {
    LocalTransform, PrevTransform, RenderTransform => ColumnMatrix4<f32>,
    |transform| transform.to_matrix()
}

into_matrix! {
    Transform2d, Prev<Transform2d>, Render<Transform2d> => ColumnMatrix3<f32>,
    |transform| Mat3::from(transform.to_affine())
}

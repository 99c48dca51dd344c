//! `Pod` for the transforms and their copies, so that a chunk of them can be read as bytes.
#![cfg(feature = "bytemuck")]
#![expect(unsafe_code, reason = "bytemuck's derives would have to be on the types' declarations")]

use bytemuck::{Pod, Zeroable};

use crate::game::transform::{
    LocalTransform, Prev, PrevTransform, Render, RenderTransform, Transform2d,
};

/// The size of a field, which must be `Pod`.
const fn pod_size<T, Field: Pod>(_: fn(&T) -> &Field) -> usize {
    size_of::<Field>()
}

macro_rules! pod {
    ($($type:ty: $($field:ident),*;)*) => {$(
        const _: () = assert!(size_of::<$type>() == 0 $(+ pod_size(|it: &$type| &it.$field))*);
        // SAFETY: the type is `repr(C)`, and the assertion shows that `Pod` fields fill all of it.
        unsafe impl Pod for $type {}
        // SAFETY: every `Pod` may be all zeros.
        unsafe impl Zeroable for $type {}
    )*};
}

pod! {
    LocalTransform: position, scale, rotation;
    PrevTransform: position, scale, rotation;
    RenderTransform: position, scale, rotation;
    Transform2d: position, rotation, scale, shear;
}

// SAFETY: `Prev<T>` is `repr(transparent)` around a `T`, and has no invariant of its own.
unsafe impl<T: Pod> Pod for Prev<T> {}
// SAFETY: as above.
unsafe impl<T: Zeroable> Zeroable for Prev<T> {}
// SAFETY: `Render<T>` is `repr(transparent)` around a `T`, and has no invariant of its own.
unsafe impl<T: Pod> Pod for Render<T> {}
// SAFETY: as above.
unsafe impl<T: Zeroable> Zeroable for Render<T> {}

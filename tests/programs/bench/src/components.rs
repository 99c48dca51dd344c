//! The components that every engine stores.

use tickwork::glam::{Mat4, Quat, Vec3};
use tickwork::transform::{LocalTransform, PrevTransform, RenderTransform};

macro_rules! components {
    ($($name:ident($inner:ty)),* $(,)?) => {$(
        #[derive(Clone, Copy, tickwork::Component, bevy_ecs::component::Component, shipyard::Component)]
        #[repr(transparent)]
        pub struct $name(pub $inner);
    )*};
}

components!(
    Position(Vec3),
    Heading(Vec3),
    Velocity(Vec3),
    Spin(Quat),
    Matrix(Mat4),
    Health(f32),
    Poison(f32),
    Fuse(u32),
    Cooldown(u32),
    // Only a crate's own types can be components of bevy_ecs and shipyard.
    PeerLocal(LocalTransform),
    PeerPrev(PrevTransform),
    PeerRender(RenderTransform),
);

/// Puts an entity in another table.
#[derive(Clone, Copy, tickwork::Component, bevy_ecs::component::Component)]
pub struct Marker<const N: usize>;

impl<const N: usize> shipyard::Component for Marker<N> {
    type Tracking = shipyard::track::Untracked;
}

/// A different number for each row.
#[expect(clippy::cast_precision_loss, reason = "any nearby number will do")]
pub fn number(row: usize) -> f32 {
    (row + 1) as f32
}

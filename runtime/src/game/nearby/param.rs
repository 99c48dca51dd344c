//! How a system gets a `Nearby`.

use std::marker::PhantomData;

use super::Nearby;
use super::follower::Follower;
use super::layers::Layers;
use super::positioned::{Point, Positioned};
use super::source::TypedSource;
use crate::ecs::{Access, AccessMode, Data, Filter, Hierarchy, World};
use crate::game::index::{Index, index_param};

impl<T: Positioned, F: Filter + 'static> Index for Nearby<T, F> {
    const HOLDS_DISPLAY_ENTITIES: bool = true;

    fn empty() -> Self {
        Self { follower: Follower::default(), layers: Layers::new(T::Point::AXES), of: PhantomData }
    }

    fn prepare(world: &mut World) {
        world.register_query::<(&T, F)>();
    }

    fn update(&mut self, world: &World) {
        self.follower.update(world, &TypedSource::<T, F>::new(world), &mut self.layers);
    }
}

// The filter is inside an `AnyOf`, so that it proves no system apart from this one: an ancestor's
// transform is read whether or not the ancestor passes.
index_param!([T: Positioned, F: Filter + 'static] Nearby<T, F>: Access::All(&[
    Access::one(T::DESCRIPTOR.info, AccessMode::Read),
    Access::one(Hierarchy::DESCRIPTOR.info, AccessMode::Read),
    Access::AnyOf(&F::ACCESS),
]));

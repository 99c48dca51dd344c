//! Reads one component out of any engine's world, for a checksum.

/// A world that can list every value of one component.
pub trait Column<C> {
    fn column(&mut self) -> Vec<C>;
}

impl<C: tickwork::Component + Copy> Column<C> for tickwork::World {
    fn column(&mut self) -> Vec<C> {
        self.query::<&C>().copied().collect()
    }
}

impl<C: tickwork::Component + Copy> Column<C> for tickwork::App {
    fn column(&mut self) -> Vec<C> {
        self.world_mut().column()
    }
}

impl<C: bevy_ecs::component::Component + Copy> Column<C> for bevy_ecs::world::World {
    fn column(&mut self) -> Vec<C> {
        self.query::<&C>().iter(self).copied().collect()
    }
}

impl<C: hecs::Component + Copy> Column<C> for hecs::World {
    fn column(&mut self) -> Vec<C> {
        self.query_mut::<&C>().into_iter().copied().collect()
    }
}

impl<C: legion::storage::Component + Copy> Column<C> for legion::World {
    fn column(&mut self) -> Vec<C> {
        <&C as legion::IntoQuery>::query().iter(self).copied().collect()
    }
}

impl<C: shipyard::Component + Send + Sync + Copy> Column<C> for shipyard::World {
    fn column(&mut self) -> Vec<C> {
        self.borrow::<shipyard::View<C>>().expect("nothing else borrows it").as_slice().to_vec()
    }
}

impl<C: Copy> Column<C> for Vec<C> {
    fn column(&mut self) -> Vec<C> {
        self.clone()
    }
}

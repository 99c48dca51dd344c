//! What units and buildings are made of. The files in `prefabs/` give the numbers.

use serde::{Deserialize, Serialize};
use tickwork::glam::Vec2;
use tickwork::prefab::Prefab;
use tickwork::prelude::*;
use tickwork::transform::Transform2d;

use super::players::{Owner, Players};

#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    Worker,
    Soldier,
    Archer,
    Mage,
    Hall,
    Barracks,
    Tower,
}

impl Kind {
    pub const UNITS: [Self; 4] = [Self::Worker, Self::Soldier, Self::Archer, Self::Mage];
    pub const BUILDINGS: [Self; 3] = [Self::Hall, Self::Barracks, Self::Tower];

    /// The name of its prefab.
    pub fn name(self) -> &'static str {
        match self {
            Self::Worker => "worker",
            Self::Soldier => "soldier",
            Self::Archer => "archer",
            Self::Mage => "mage",
            Self::Hall => "hall",
            Self::Barracks => "barracks",
            Self::Tower => "tower",
        }
    }

    /// # Panics
    /// If the prefab files lack it.
    pub fn prefab(self, world: &World) -> Prefab {
        world.prefab(self.name()).expect("each kind has a prefab")
    }

    pub fn cost(self, world: &World) -> Cost {
        self.prefab(world).get().copied().unwrap_or_default()
    }

    pub fn radius(self, world: &World) -> f32 {
        self.prefab(world).get::<Body>().map_or(0.0, |body| body.radius)
    }

    pub fn spawn(self, world: &mut World, owner: Owner, at: Vec2) -> Entity {
        world.spawn_prefab(&self.prefab(world), (owner, Transform2d::from_position(at)))
    }
}

#[derive(Component, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Cost {
    pub wood: u32,
    pub stone: u32,
    pub ticks: u32,
}

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Body {
    pub radius: f32,
}

/// Finds the units and buildings near a place. The systems that take it share one index.
pub type Pieces = Nearby<Transform2d, With<Body>>;

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Health {
    pub most: u32,
    #[serde(default)]
    pub lost: u32,
}

/// What makes a piece a unit. The hooks keep its owner's count, however it comes or goes.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(requires = [Velocity, Task])]
#[component(on_add = |w, e| count(w, e, 1), on_remove = |w, e| count(w, e, -1))]
pub struct Legs {
    pub speed: f32,
}

fn count(world: &mut World, unit: Entity, change: i32) {
    if let Some(&owner) = world.get::<Owner>(unit) {
        let player = world.singleton_mut::<Players>().get_mut(owner);
        player.units = player.units.saturating_add_signed(change);
    }
}

#[derive(Component, Clone, Default, Serialize, Deserialize)]
pub struct Velocity(pub Vec2);

/// What a unit was last told to do.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Task {
    #[default]
    Idle,
    /// Go there, and fight whoever is on the way.
    March(Vec2),
    Gather(Entity),
    Build(Entity),
}

/// A building that is not finished, and the ticks of work that it still needs.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(sparse)]
pub struct Site(pub u32);

/// The velocity that takes a unit straight to `goal`.
pub fn towards(at: &Transform2d, goal: Vec2, legs: &Legs) -> Velocity {
    Velocity((goal - at.position).normalize_or_zero() * legs.speed)
}

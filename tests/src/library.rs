//! Systems in another crate than the tests that order against them.

use tickwork::prelude::*;

/// Holds [`blow`] and [`pour`].
#[group(parent = LateUpdate)]
pub struct Weather;

/// Runs before [`pour`].
#[system(group = Weather)]
pub fn blow() {}

/// Runs after [`blow`].
#[system(group = Weather, after = blow)]
pub fn pour() {}

/// Something that wears off.
pub trait Effect {
    /// The ticks that it has left.
    fn ticks_left(&mut self) -> &mut u32;
}

/// Keeps an entity's effects from wearing off. It is private, and only a filter names it.
#[derive(Component, Clone)]
struct Timeless;

/// Stops time for an entity's effects.
pub fn preserve(world: &mut World, entity: Entity) {
    _ = world.insert(entity, Timeless);
}

/// Removes an effect when its time is up.
#[system(group = FixedStep, without = Timeless, run_if = has_begun)]
pub fn expire<T: Effect + Component>(entity: Entity, effect: &mut T, commands: &mut Commands) {
    *effect.ticks_left() -= 1;
    if *effect.ticks_left() == 0 {
        commands.remove::<T>(entity);
    }
}

fn has_begun(time: &EcsTime) -> bool {
    time.tick() > 1
}

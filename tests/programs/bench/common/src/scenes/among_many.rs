//! Work on a few entities, whose cost must not depend on the 100,000 others in the world.

use tickwork::prelude::*;

use crate::checksum::Checksum;
use crate::measure::{Engine, Entry};

pub const COUNT: usize = 1_000;
const OTHERS: usize = 100_000;

#[derive(Component)]
#[component(relation, on_target_despawn = despawn)]
struct OwnedBy(Entity);

#[derive(Component)]
struct Health(f32);

#[derive(Component)]
#[component(sparse)]
struct Burning(f32);

#[system(group = FixedStep)]
fn burn(health: &mut Health, burning: &Burning) {
    health.0 -= burning.0;
}

/// Entities in groups of five: a target and its four sources.
fn spawn_owners(world: &mut World, entities: usize, owners: &mut Vec<Entity>) {
    for _ in 0..entities / 5 {
        let owner = world.spawn(());
        (0..4).for_each(|_| _ = world.spawn(OwnedBy(owner)));
        owners.push(owner);
    }
}

fn both(entry: fn(Engine, usize) -> Entry) -> Vec<Entry> {
    vec![entry(Engine::Tickwork, OTHERS), entry(Engine::Baseline("without them"), 0)]
}

/// Despawning targets. Spawning them again is not timed.
pub fn cascade() -> Vec<Entry> {
    both(|engine, others| {
        let mut world = World::new();
        spawn_owners(&mut world, others, &mut Vec::new());
        Entry::prepared(
            engine,
            (world, Vec::new()),
            |(world, owners)| spawn_owners(world, COUNT, owners),
            |(world, owners)| owners.drain(..).for_each(|owner| _ = world.despawn(owner)),
            move |(world, _)| Checksum::exactly((world.len() - others) as u64),
        )
    })
}

/// A tick of a system that needs a sparse component.
pub fn sparse_system() -> Vec<Entry> {
    both(|engine, others| {
        let mut app = App::builder().systems::<burn>().build().expect("the system is valid");
        let world = app.world_mut();
        let all = world.spawn_batch((0..COUNT + others).map(|_| Health(0.0)));
        for &entity in all.iter().step_by(all.len() / COUNT) {
            _ = world.insert(entity, Burning(0.5));
        }
        Entry::new(
            engine,
            app,
            |app| app.step(1),
            |app| {
                Checksum::of(
                    app.world().query_filtered::<&Health, With<Burning>>().map(|it| [it.0]),
                )
            },
        )
    })
}

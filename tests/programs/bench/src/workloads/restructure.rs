//! Giving every entity a second component, and taking it away again.

use common::checksum::Checksum;
use common::measure::{Engine, Entry};
use shipyard::{EntitiesView, Remove, ViewMut};

use crate::column::Column;
use crate::components::{Health, Poison, number};

pub const COUNT: usize = 10_000;

const DOSE: Poison = Poison(0.5);

/// [`Poison`] in the storage that `bevy_ecs` advises for components that come and go.
#[derive(Clone, Copy, bevy_ecs::component::Component)]
#[component(storage = "SparseSet")]
struct SparsePoison(f32);

/// The same for tickwork. The two derives would read each other's attribute.
#[derive(Clone, Copy, tickwork::Component)]
#[component(sparse)]
struct OurSparsePoison(f32);

fn rows() -> impl ExactSizeIterator<Item = (Health,)> {
    (0..COUNT).map(|row| (Health(number(row)),))
}

/// The checksum runs both halves once more, to see the world between them.
fn entry<W: Column<Health> + Column<P> + 'static, E: Copy + 'static, P: 'static>(
    engine: Engine,
    (world, entities): (W, Vec<E>),
    add: impl Fn(&mut W, &[E]) + Copy + 'static,
    remove: impl Fn(&mut W, &[E]) + Copy + 'static,
    dose: fn(P) -> f32,
) -> Entry {
    let doses = move |world: &mut W| Checksum::of(world.column().into_iter().map(|p| [dose(p)]));
    Entry::new(
        engine,
        (world, entities),
        move |(world, entities)| {
            add(world, entities);
            remove(world, entities);
        },
        move |(world, entities)| {
            add(world, entities);
            let poisoned = doses(world);
            remove(world, entities);
            poisoned.then(doses(world)).then(super::iterate::healths(world))
        },
    )
}

fn on_bevy<P: bevy_ecs::component::Component + Copy>(poison: P, dose: fn(P) -> f32) -> Entry {
    let mut world = bevy_ecs::world::World::new();
    let entities = world.spawn_batch(rows()).collect();
    entry(
        Engine::Bevy,
        (world, entities),
        move |world, entities| world.insert_batch(entities.iter().map(|&entity| (entity, poison))),
        |world, all| all.iter().for_each(|&entity| _ = world.entity_mut(entity).remove::<P>()),
        dose,
    )
}

fn on_tickwork<P: tickwork::Component + Copy>(poison: P, dose: fn(P) -> f32) -> Entry {
    let mut world = tickwork::World::new();
    let entities = world.spawn_batch(rows());
    entry(
        Engine::Tickwork,
        (world, entities),
        move |world, all| all.iter().for_each(|&entity| _ = world.insert(entity, poison)),
        |world, all| all.iter().for_each(|&entity| _ = world.remove::<P>(entity)),
        dose,
    )
}

fn on_shipyard() -> Entry {
    let mut world = shipyard::World::new();
    let entities = world.bulk_add_entity(rows()).collect();
    entry(
        Engine::Shipyard,
        (world, entities),
        |world, all| {
            world.run(|entities: EntitiesView, mut poisons: ViewMut<Poison>| {
                for &entity in all {
                    entities.add_component(entity, &mut poisons, DOSE);
                }
            });
        },
        |world, all| {
            world.run(|mut poisons: ViewMut<Poison>| {
                for &entity in all {
                    poisons.remove(entity);
                }
            });
        },
        |Poison(dose)| dose,
    )
}

/// The engines that have sparse sets, each with those.
pub fn sparse_entries() -> Vec<Entry> {
    vec![
        on_tickwork(OurSparsePoison(DOSE.0), |OurSparsePoison(dose)| dose),
        on_bevy(SparsePoison(DOSE.0), |SparsePoison(dose)| dose),
        on_shipyard(),
    ]
}

/// The same, with tickwork given all entities in one call.
pub fn sparse_batch_entries() -> Vec<Entry> {
    let mut world = tickwork::World::new();
    let entities = world.spawn_batch(rows());
    let poisoned = |&entity: &tickwork::Entity| (entity, OurSparsePoison(DOSE.0));
    let ours = entry(
        Engine::Tickwork,
        (world, entities),
        move |world, all| _ = world.insert_batch(all.iter().map(poisoned)),
        |world, all| _ = world.remove_batch::<OurSparsePoison>(all.iter().copied()),
        |OurSparsePoison(dose)| dose,
    );
    vec![ours, on_bevy(SparsePoison(DOSE.0), |SparsePoison(dose)| dose), on_shipyard()]
}

pub fn entries() -> Vec<Entry> {
    let dose = |Poison(dose)| dose;
    let mut hecs = hecs::World::new();
    let hecs_entities = hecs.spawn_batch(rows()).collect();
    let mut legion = legion::World::default();
    let legion_entities = legion.extend(rows()).to_vec();
    vec![
        on_tickwork(DOSE, dose),
        on_bevy(DOSE, dose),
        on_bevy(SparsePoison(DOSE.0), |SparsePoison(dose)| dose),
        entry(
            Engine::Hecs,
            (hecs, hecs_entities),
            |world, all| all.iter().for_each(|&entity| _ = world.insert_one(entity, DOSE)),
            |world, all| all.iter().for_each(|&entity| _ = world.remove_one::<Poison>(entity)),
            dose,
        ),
        entry(
            Engine::Legion,
            (legion, legion_entities),
            |world, all| {
                for &one in all {
                    world.entry(one).expect("alive").add_component(DOSE);
                }
            },
            |world, all| {
                for &one in all {
                    world.entry(one).expect("alive").remove_component::<Poison>();
                }
            },
            dose,
        ),
        on_shipyard(),
        entry(
            Engine::Arrays,
            (Tables::new(), (0..COUNT).collect()),
            |tables, all| all.iter().for_each(|&entity| tables.add(entity)),
            |tables, all| all.iter().for_each(|&entity| tables.remove(entity)),
            dose,
        ),
    ]
}

/// The two tables, written out for these components alone.
struct Tables {
    rows: Vec<usize>,
    owners: [Vec<usize>; 2],
    healths: [Vec<Health>; 2],
    poisons: Vec<Poison>,
}

impl Tables {
    fn new() -> Self {
        Self {
            rows: (0..COUNT).collect(),
            owners: [(0..COUNT).collect(), Vec::new()],
            healths: [rows().map(|row| row.0).collect(), Vec::new()],
            poisons: Vec::new(),
        }
    }

    fn add(&mut self, entity: usize) {
        self.shift(entity, 0, 1);
        self.poisons.push(DOSE);
    }

    fn remove(&mut self, entity: usize) {
        self.poisons.swap_remove(self.rows[entity]);
        self.shift(entity, 1, 0);
    }

    #[inline]
    fn shift(&mut self, entity: usize, from: usize, to: usize) {
        let row = self.rows[entity];
        let health = self.healths[from].swap_remove(row);
        self.owners[from].swap_remove(row);
        if let Some(&moved) = self.owners[from].get(row) {
            self.rows[moved] = row;
        }
        self.rows[entity] = self.owners[to].len();
        self.owners[to].push(entity);
        self.healths[to].push(health);
    }
}

impl Column<Health> for Tables {
    fn column(&mut self) -> Vec<Health> {
        self.healths.concat()
    }
}

impl Column<Poison> for Tables {
    fn column(&mut self) -> Vec<Poison> {
        self.poisons.clone()
    }
}

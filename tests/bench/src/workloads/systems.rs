//! What it costs to run a system at all: many of them, over one entity.

use std::hint::black_box;

use legion::IntoQuery;
use shipyard::{IntoIter, ViewMut};

use super::iterate::healths;
use crate::components::Health;
use crate::measure::{Engine, Entry};

pub const COUNT: usize = 200;

/// Changes at every call, stays exact, and never overflows.
#[inline]
fn flip(health: &mut Health) {
    health.0 = f32::from_bits(health.0.to_bits().wrapping_add(1) & 0x3FFF_FFFF);
}

pub fn entries() -> Vec<Entry> {
    vec![on_tickwork(), on_bevy(), on_hecs(), on_legion(), on_shipyard(), on_arrays()]
}

/// A module of each name, with a hundred systems in it.
macro_rules! hundred_systems {
    ($($module:ident)*) => {$(
        mod $module {
            hundred_systems!(@tens a b c d e f g h i j);
        }
    )*};
    (@tens $($module:ident)*) => {$(
        mod $module {
            hundred_systems!(@ones a b c d e f g h i j);
        }
    )*};
    (@ones $($system:ident)*) => {$(
        #[tickwork::system(group = tickwork::phase::FixedStep)]
        fn $system(health: &mut crate::components::Health) {
            crate::workloads::systems::flip(health);
        }
    )*};
}

mod many {
    mod hundreds {
        hundred_systems!(a b);
    }
    #[cfg(feature = "thousands")]
    hundred_systems!(a b c d e f g h i j k l m n o p q r);
}

fn app(module: &str) -> tickwork::App {
    let only = format!("{}::{module}", module_path!());
    let mut app = tickwork::App::builder().only(&only).build().expect("the systems are valid");
    app.world_mut().spawn(Health(1.0));
    app
}

fn on_tickwork() -> Entry {
    Entry::new(Engine::Tickwork, app("many::hundreds"), |app| app.step(1), healths)
}

/// One tick of 2,000 systems, and twenty ticks of 100.
#[cfg(feature = "thousands")]
pub fn scaling() -> Vec<Entry> {
    vec![
        Entry::new(Engine::Tickwork, app("many"), |app| app.step(1), healths),
        Entry::new(Engine::Baseline("100 systems"), app("many::a"), |app| app.step(20), healths),
    ]
}

fn on_bevy() -> Entry {
    use bevy_ecs::prelude::{Query, Schedule, World};
    let mut world = World::new();
    world.spawn(Health(1.0));
    let mut schedule = Schedule::default();
    for _ in 0..COUNT {
        schedule.add_systems(|mut query: Query<&mut Health>| {
            query.iter_mut().for_each(|mut health| flip(&mut health));
        });
    }
    Entry::new(Engine::Bevy, world, move |world| schedule.run(world), healths)
}

/// hecs has no schedule, so each system is a boxed closure with a prepared query.
fn on_hecs() -> Entry {
    let mut world = hecs::World::new();
    world.spawn((Health(1.0),));
    let system = |_| -> Box<dyn FnMut(&mut hecs::World)> {
        let mut query = hecs::PreparedQuery::<&mut Health>::new();
        black_box(Box::new(move |world| query.query_mut(world).for_each(flip)))
    };
    let mut systems: Vec<_> = (0..COUNT).map(system).collect();
    let run = move |world: &mut _| systems.iter_mut().for_each(|system| system(world));
    Entry::new(Engine::Hecs, world, run, healths)
}

fn on_legion() -> Entry {
    let mut world = legion::World::default();
    world.push((Health(1.0),));
    let mut builder = legion::Schedule::builder();
    for _ in 0..COUNT {
        let system = legion::SystemBuilder::new("flip").with_query(<&mut Health>::query());
        builder.add_system(system.build(|_, world, (), query| query.for_each_mut(world, flip)));
    }
    let (mut schedule, mut resources) = (builder.build(), legion::Resources::default());
    Entry::new(Engine::Legion, world, move |world| schedule.execute(world, &mut resources), healths)
}

fn on_shipyard() -> Entry {
    let mut world = shipyard::World::new();
    world.add_entity((Health(1.0),));
    let system = |mut all: ViewMut<Health>| (&mut all).iter().for_each(flip);
    let workload =
        (0..COUNT).fold(shipyard::Workload::new("all"), |all, _| all.with_system(system));
    workload.add_to_world(&world).expect("the systems are valid");
    let run = |world: &mut shipyard::World| world.run_default_workload().expect("it was added");
    Entry::new(Engine::Shipyard, world, run, healths)
}

fn on_arrays() -> Entry {
    let systems: Vec<fn(&mut [Health])> = vec![|all| all.iter_mut().for_each(flip); COUNT];
    let run = move |all: &mut Vec<_>| black_box(&systems).iter().for_each(|system| system(all));
    Entry::new(Engine::Arrays, vec![Health(1.0)], run, healths)
}

//! What it costs to run a system at all: many of them, over one entity.
//!
//! Each is a different function, as in a game. One function run 200 times would hide the cost of
//! the jumps that the processor fails to predict.

use std::hint::black_box;

use common::measure::{Engine, Entry};
use legion::IntoQuery;
use shipyard::{IntoIter, ViewMut};

use super::iterate::healths;
use crate::components::Health;

pub const COUNT: usize = 200;

/// The low 16 bits count the calls, and those above add up the systems' numbers.
#[inline]
fn stamp<const HUNDREDS: u32, const TENS: u32, const ONES: u32>(health: &mut Health) {
    let step = (HUNDREDS * 100 + TENS * 10 + ONES) << 16 | 1;
    health.0 = f32::from_bits((health.0.to_bits() + step) & 0x3FFF_FFFF);
}

/// Evaluates `$each` for each of 200 systems, or of the listed hundreds, with `$work` as that system's function.
macro_rules! for_each_system {
    (|$work:ident| $each:expr) => {
        for_each_system!(|$work| $each; 0 1)
    };
    (|$work:ident| $each:expr; $($hundreds:literal)*) => {
        $(for_each_system!(@tens $work $each; $hundreds; 0 1 2 3 4 5 6 7 8 9);)*
    };
    (@tens $work:ident $each:expr; $hundreds:literal; $($tens:literal)*) => {
        $(for_each_system!(@ones $work $each; $hundreds $tens; 0 1 2 3 4 5 6 7 8 9);)*
    };
    (@ones $work:ident $each:expr; $hundreds:literal $tens:literal; $($ones:literal)*) => {
        $({
            let $work = stamp::<$hundreds, $tens, $ones>;
            $each;
        })*
    };
}

/// A module of each name, with a hundred of tickwork's systems in it.
macro_rules! declare_systems {
    ($($module:ident $hundreds:literal)*) => {$(
        mod $module {
            declare_systems!(@tens $hundreds; a 0 b 1 c 2 d 3 e 4 f 5 g 6 h 7 i 8 j 9);
        }
    )*};
    (@tens $hundreds:literal; $($module:ident $tens:literal)*) => {$(
        mod $module {
            declare_systems!(@ones $hundreds $tens; a 0 b 1 c 2 d 3 e 4 f 5 g 6 h 7 i 8 j 9);
        }
    )*};
    (@ones $hundreds:literal $tens:literal; $($system:ident $ones:literal)*) => {$(
        #[tickwork::system(group = tickwork::phase::FixedStep)]
        fn $system(health: &mut crate::components::Health) {
            crate::workloads::systems::stamp::<$hundreds, $tens, $ones>(health);
        }
    )*};
}

mod many {
    mod few {
        declare_systems!(a 0 b 1);
    }
    // They differ from the first two hundred only in number, and would take clippy minutes.
    #[cfg(all(feature = "many-systems", not(clippy)))]
    declare_systems!(c 2 d 3 e 4 f 5 g 6 h 7 i 8 j 9 k 10 l 11 m 12 n 13 o 14 p 15 q 16 r 17 s 18 t 19);
}

fn app(module: &str) -> tickwork::App {
    let only = format!("{}::{module}", module_path!());
    let mut app = tickwork::App::builder().only(&only).build().expect("the systems are valid");
    app.world_mut().spawn(Health(1.0));
    app
}

fn on_tickwork(module: &str) -> Entry {
    Entry::new(Engine::Tickwork, app(module), |app| app.step(1), healths)
}

pub fn entries() -> Vec<Entry> {
    let ours = on_tickwork("many::few");
    vec![ours, on_bevy(), on_hecs(), on_legion(), on_shipyard(), on_arrays(COUNT)]
}

pub fn hundred() -> Vec<Entry> {
    vec![on_tickwork("many::few::a"), on_arrays(100)]
}

#[cfg(feature = "many-systems")]
pub fn two_thousand() -> Vec<Entry> {
    vec![on_tickwork("many"), on_arrays(2_000)]
}

trait Work: Fn(&mut Health) + Copy + Send + Sync + 'static {}

impl<F: Fn(&mut Health) + Copy + Send + Sync + 'static> Work for F {}

fn on_bevy() -> Entry {
    use bevy_ecs::prelude::{DetectChangesMut, Query, Schedule, World};

    fn add(schedule: &mut Schedule, work: impl Work) {
        schedule.add_systems(move |mut query: Query<&mut Health>| {
            query.iter_mut().for_each(|mut health| work(health.bypass_change_detection()));
        });
    }

    let mut world = World::new();
    world.spawn(Health(1.0));
    let mut schedule = Schedule::default();
    for_each_system!(|work| add(&mut schedule, work));
    Entry::new(Engine::Bevy, world, move |world| schedule.run(world), healths)
}

/// hecs has no schedule, so each system is a boxed closure with a prepared query.
fn on_hecs() -> Entry {
    fn system(work: impl Work) -> Box<dyn FnMut(&mut hecs::World)> {
        let mut query = hecs::PreparedQuery::<&mut Health>::new();
        Box::new(move |world| query.query_mut(world).for_each(work))
    }

    let mut world = hecs::World::new();
    world.spawn((Health(1.0),));
    let mut systems = Vec::new();
    for_each_system!(|work| systems.push(system(work)));
    let run = move |world: &mut _| systems.iter_mut().for_each(|system| system(world));
    Entry::new(Engine::Hecs, world, run, healths)
}

fn on_legion() -> Entry {
    fn add(builder: &mut legion::systems::Builder, work: impl Work) {
        let system = legion::SystemBuilder::new("stamp").with_query(<&mut Health>::query());
        builder
            .add_system(system.build(move |_, world, (), query| query.for_each_mut(world, work)));
    }

    let mut world = legion::World::default();
    world.push((Health(1.0),));
    let mut builder = legion::Schedule::builder();
    for_each_system!(|work| add(&mut builder, work));
    let (mut schedule, mut resources) = (builder.build(), legion::Resources::default());
    Entry::new(Engine::Legion, world, move |world| schedule.execute(world, &mut resources), healths)
}

fn on_shipyard() -> Entry {
    fn add(workload: shipyard::Workload, work: impl Work) -> shipyard::Workload {
        workload.with_system(move |mut all: ViewMut<Health>| (&mut all).iter().for_each(work))
    }

    let mut world = shipyard::World::new();
    world.add_entity((Health(1.0),));
    let mut workload = shipyard::Workload::new("all");
    for_each_system!(|work| workload = add(workload, work));
    workload.add_to_world(&world).expect("the systems are valid");
    let run = |world: &mut shipyard::World| world.run_default_workload().expect("it was added");
    Entry::new(Engine::Shipyard, world, run, healths)
}

fn on_arrays(count: usize) -> Entry {
    type System = Box<dyn Fn(&mut [Health])>;

    fn system(work: impl Work) -> System {
        Box::new(move |all| all.iter_mut().for_each(work))
    }

    let mut systems = Vec::new();
    for_each_system!(|work| systems.push(system(work)));
    #[cfg(all(feature = "many-systems", not(clippy)))]
    for_each_system!(|work| systems.push(system(work)); 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19);
    systems.truncate(count);
    let run = move |all: &mut Vec<_>| black_box(&systems).iter().for_each(|system| system(all));
    Entry::new(Engine::Arrays, vec![Health(1.0)], run, healths)
}

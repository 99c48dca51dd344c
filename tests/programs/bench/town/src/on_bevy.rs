//! The town on `bevy_ecs`: slices of each table, without change detection, in each way of using
//! threads that it offers.
#![expect(clippy::needless_pass_by_value, reason = "bevy's systems take parameters by value")]

use std::iter::zip;

use bevy_ecs::batching::BatchingStrategy;
use bevy_ecs::prelude::*;
use bevy_ecs::query::{ArchetypeFilter, ContiguousQueryData};
use bevy_ecs::schedule::{MultiThreadedExecutor, SingleThreadedExecutor};
use bevy_tasks::{ComputeTaskPool, TaskPool};
use common::checksum::Checksum;
use common::measure::{Engine, Entry};

use crate::TICKS;
use crate::game::{self, Aim, Choice, Drift, Growth, Harvests, Life, MapSize, Needs, Offset};
use crate::game::{Options, Patrol, Position, Push, Red, Soil, Town, Velocity};
use crate::grid::Grid;

/// Whether systems run side by side.
#[derive(Clone, Copy)]
pub enum Executor {
    OneThread,
    Threads,
}

/// How the three heavy systems loop over their rows. The light ones lose by being split.
#[derive(Resource, Clone, Copy)]
pub enum Loops {
    Plain,
    Split { batches_per_thread: usize },
}

impl Loops {
    fn run<'w, 's, D: ContiguousQueryData, F: ArchetypeFilter>(
        self,
        rows: Query<'w, 's, D, F>,
        work: impl Fn(D::Contiguous<'w, 's>) + Send + Sync + Clone,
    ) {
        match self {
            Self::Plain => rows.contiguous_iter_inner().expect("dense").for_each(work),
            Self::Split { batches_per_thread } => {
                let batches = BatchingStrategy::new().batches_per_thread(batches_per_thread);
                let rows = rows.contiguous_par_iter_inner().expect("dense");
                rows.batching_strategy(batches).for_each(work);
            }
        }
    }
}

fn fill_grid(mut grid: ResMut<Grid>, size: Res<MapSize>, soldiers: Query<(&Position, Has<Red>)>) {
    grid.fill(*size, soldiers.iter().map(|(at, is_red)| (*at, is_red)));
}

fn look(soldiers: Query<(&mut Aim, &Position, Has<Red>)>, grid: Res<Grid>, loops: Res<Loops>) {
    let grid = &*grid;
    loops.run(soldiers, |(mut aims, positions, is_red)| {
        zip(aims.bypass_change_detection(), positions)
            .for_each(|(aim, at)| *aim = grid.aim(*at, is_red));
    });
}

fn avoid(soldiers: Query<(&mut Push, &Position)>, grid: Res<Grid>, loops: Res<Loops>) {
    let grid = &*grid;
    loops.run(soldiers, |(mut pushes, positions)| {
        zip(pushes.bypass_change_detection(), positions)
            .for_each(|(push, at)| *push = grid.push(*at));
    });
}

fn steer(soldiers: Query<(&mut Velocity, &Position, &Patrol, &Aim, &Push)>) {
    Loops::Plain.run(soldiers, |(mut velocities, positions, patrols, aims, pushes)| {
        let rows = zip(velocities.bypass_change_detection(), positions).zip(patrols);
        for (((velocity, at), patrol), (aim, push)) in rows.zip(zip(aims, pushes)) {
            game::steer(velocity, *at, *patrol, *aim, *push);
        }
    });
}

fn march(soldiers: Query<(&mut Position, &Velocity)>, size: Res<MapSize>) {
    let size = *size;
    Loops::Plain.run(soldiers, |(mut positions, velocities)| {
        zip(positions.bypass_change_detection(), velocities)
            .for_each(|(at, velocity)| game::march(at, *velocity, size));
    });
}

fn crave(citizens: Query<&mut Needs>) {
    Loops::Plain.run(citizens, |mut needs| {
        needs.bypass_change_detection().iter_mut().for_each(game::crave);
    });
}

fn choose(citizens: Query<(&mut Choice, &Needs)>, options: Res<Options>, loops: Res<Loops>) {
    let options = &*options;
    loops.run(citizens, |(mut choices, needs)| {
        zip(choices.bypass_change_detection(), needs)
            .for_each(|(choice, needs)| game::choose(choice, needs, options));
    });
}

fn indulge(citizens: Query<(&mut Needs, &Choice)>, options: Res<Options>) {
    let options = &*options;
    Loops::Plain.run(citizens, |(mut needs, choices)| {
        zip(needs.bypass_change_detection(), choices)
            .for_each(|(needs, choice)| game::indulge(needs, *choice, options));
    });
}

fn grow(crops: Query<(&mut Growth, &Soil, &mut Harvests)>) {
    Loops::Plain.run(crops, |(mut growths, soils, mut harvests)| {
        zip(growths.bypass_change_detection(), soils)
            .zip(harvests.bypass_change_detection())
            .for_each(|((growth, soil), harvests)| game::grow(growth, *soil, harvests));
    });
}

fn drift(sparks: Query<(&mut Offset, &Drift)>) {
    Loops::Plain.run(sparks, |(mut offsets, drifts)| {
        zip(offsets.bypass_change_detection(), drifts)
            .for_each(|(offset, drift)| game::drift(offset, *drift));
    });
}

fn fade(sparks: Query<(&mut Life, &mut Offset)>) {
    Loops::Plain.run(sparks, |(mut lives, mut offsets)| {
        zip(lives.bypass_change_detection(), offsets.bypass_change_detection())
            .for_each(|(life, offset)| game::fade(life, offset));
    });
}

pub fn entry(engine: Engine, count: usize, executor: Executor, loops: Loops) -> Entry {
    ComputeTaskPool::get_or_init(TaskPool::default);
    let (town, mut world) = (Town::new(count), World::new());
    world.insert_resource(town.size);
    world.insert_resource(town.options);
    world.insert_resource(loops);
    world.init_resource::<Grid>();
    world.spawn_batch(town.red);
    world.spawn_batch(town.blue);
    world.spawn_batch(town.citizens);
    world.spawn_batch(town.crops);
    world.spawn_batch(town.sparks);

    let mut schedule = Schedule::default();
    match executor {
        Executor::OneThread => schedule.set_executor(SingleThreadedExecutor::new()),
        Executor::Threads => schedule.set_executor(MultiThreadedExecutor::new()),
    };
    schedule.add_systems((
        (fill_grid, (look, avoid), steer, march).chain(),
        (crave, choose, indulge).chain(),
        grow,
        (drift, fade).chain(),
    ));
    Entry::new(engine, world, move |world| (0..TICKS).for_each(|_| schedule.run(world)), checksum)
}

fn checksum(world: &mut World) -> Checksum {
    let (mut soldiers, mut citizens) =
        (world.query::<(&Position, &Velocity)>(), world.query::<(&Needs, &Choice)>());
    let (mut crops, mut sparks) =
        (world.query::<(&Growth, &Harvests)>(), world.query::<(&Offset, &Life)>());
    game::checksum(
        soldiers.iter(world),
        citizens.iter(world),
        crops.iter(world),
        sparks.iter(world),
    )
}

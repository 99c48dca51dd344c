//! The headline frame: one tick that moves and turns every entity, then interpolation.

use std::hint::black_box;

use common::bodies::{self, ALPHA, STEP};
use common::checksum::Checksum;
use common::heap::heap_bytes;
use common::measure::{Engine, Entry, Figures};
use legion::IntoQuery;
use shipyard::{IntoIter, View, ViewMut};
use tickwork::glam::Quat;
use tickwork::prelude::*;
use tickwork::transform::{integrate_positions, integrate_rotations, interpolate_transforms};

use super::app_of;
use crate::column::Column;
use crate::components::{PeerLocal, PeerPrev, PeerRender, Spin, Velocity};
use crate::raw::{our_kernel, widest};

/// How tickwork and the plain arrays move the entities. The peers always go row by row.
#[derive(Clone, Copy)]
pub enum Motion {
    Rows,
    Helpers,
}

/// How the peers interpolate. tickwork and the plain arrays always use tickwork's kernel.
#[derive(Clone, Copy, PartialEq)]
pub enum Drawing {
    Slerp,
    Nlerp,
    OurKernel,
}

/// Which transforms tickwork's entities are spawned with. The peers' always get all three.
#[derive(Clone, Copy)]
pub enum Spawned {
    AllTransforms,
    /// The first frame adds the other two.
    LocalAlone,
}

pub fn entries(count: usize, motion: Motion, drawing: Drawing) -> Vec<Entry> {
    let mut entries = vec![
        on_tickwork(count, motion),
        on_bevy(count, drawing),
        on_hecs(count, drawing),
        on_legion(count, drawing),
        on_arrays(count, motion),
    ];
    // shipyard lends no mutable slices, so it cannot take the kernel.
    if drawing != Drawing::OurKernel {
        entries.push(on_shipyard(count, drawing));
    }
    entries
}

/// tickwork beside the plain arrays alone.
pub fn without_peers(count: usize) -> Vec<Entry> {
    vec![on_tickwork(count, Motion::Rows), on_arrays(count, Motion::Rows)]
}

/// The frame with a `parallel` system and two threads, beside the same frame on one.
pub fn on_threads(count: usize) -> Vec<Entry> {
    let threaded = filled(app_of::<by_rows_on_threads>(), count, Spawned::AllTransforms);
    let serial = app(count, Motion::Rows);
    vec![
        Entry::on_two_threads(Engine::Tickwork, threaded, bodies::frame, our_checksum),
        Entry::new(Engine::Baseline("serial"), serial, bodies::frame, our_checksum),
    ]
}

/// The bytes of heap per entity, in a world of `count`.
#[expect(clippy::cast_precision_loss, reason = "counts are far below 2^52")]
pub fn heap(count: usize, spawned: Spawned) -> Figures {
    let mut figures = Figures::default();
    let mut weigh = |make: &dyn Fn() -> Entry| {
        let mut engine = Engine::Arrays;
        let bytes = heap_bytes(|| {
            let entry = make();
            engine = entry.engine;
            entry
        });
        figures.record(engine, bytes as f64 / count as f64);
    };
    for make in [on_bevy, on_hecs, on_legion, on_shipyard] {
        weigh(&|| make(count, Drawing::Slerp));
    }
    weigh(&|| {
        let mut app = filled(app_of::<by_rows>(), count, spawned);
        bodies::frame(&mut app);
        Entry::new(Engine::Tickwork, app, bodies::frame, our_checksum)
    });
    weigh(&|| on_arrays(count, Motion::Rows));
    figures
}

fn bodies(count: usize) -> impl ExactSizeIterator<Item = (LocalTransform, Velocity, Spin)> {
    bodies::random(count).map(|body| (body.at, Velocity(body.velocity), Spin(body.spin)))
}

fn peer_rows(
    count: usize,
) -> impl ExactSizeIterator<Item = (PeerLocal, PeerPrev, PeerRender, Velocity, Spin)> {
    bodies(count).map(|(at, velocity, spin)| {
        (PeerLocal(at), PeerPrev(at.into()), PeerRender(at.into()), velocity, spin)
    })
}

#[inline]
fn advance(transform: &mut LocalTransform, velocity: &Velocity, spin: &Spin, delta: f32) {
    bodies::advance(transform, velocity.0, spin.0, delta);
}

#[inline]
fn draw(
    (prev, local, render): (&PeerPrev, &PeerLocal, &mut PeerRender),
    alpha: f32,
    rotation: impl Fn(Quat, Quat, f32) -> Quat,
) {
    let (prev, local) = (&prev.0, &local.0);
    render.0 = RenderTransform {
        position: prev.position.lerp(local.position, alpha),
        scale: prev.scale + (local.scale - prev.scale) * alpha,
        rotation: rotation(prev.rotation, local.rotation, alpha),
    };
}

// A peer that lends slices gets these three, whose arguments are known not to overlap.

fn copy_chunk(prev: &mut [PeerPrev], local: &[PeerLocal]) {
    for (prev, local) in prev.iter_mut().zip(local) {
        prev.0 = local.0.into();
    }
}

fn advance_chunk(local: &mut [PeerLocal], velocities: &[Velocity], spins: &[Spin]) {
    let delta = black_box(STEP);
    for ((local, velocity), spin) in local.iter_mut().zip(velocities).zip(spins) {
        advance(&mut local.0, velocity, spin, delta);
    }
}

fn draw_chunk(prev: &[PeerPrev], local: &[PeerLocal], render: &mut [PeerRender], how: Drawing) {
    let alpha = black_box(ALPHA);
    if how == Drawing::OurKernel {
        return our_kernel(prev, local, render, alpha);
    }
    let rows = prev.iter().zip(local).zip(render);
    draw_rows(rows.map(|((prev, local), render)| (prev, local, render)), how);
}

fn draw_rows<'a>(
    rows: impl Iterator<Item = (&'a PeerPrev, &'a PeerLocal, &'a mut PeerRender)>,
    how: Drawing,
) {
    let alpha = black_box(ALPHA);
    if how == Drawing::Nlerp {
        rows.for_each(|row| draw(row, alpha, Quat::lerp));
    } else {
        rows.for_each(|row| draw(row, alpha, Quat::slerp));
    }
}

/// The simulation's bits, and how far the picture trails it.
fn checksum(local: &[LocalTransform], render: &[RenderTransform]) -> Checksum {
    let lag = |(local, render): (&LocalTransform, &RenderTransform)| {
        let turn = (local.rotation - render.rotation).length();
        f64::from(local.position.distance(render.position) + turn)
    };
    let near = local.iter().zip(render).map(lag).sum();
    Checksum { near, ..Checksum::of(local.iter().map(bodies::floats)) }
}

fn our_checksum(app: &mut App) -> Checksum {
    checksum(&app.column(), &app.column())
}

fn peer_checksum(world: &mut (impl Column<PeerLocal> + Column<PeerRender>)) -> Checksum {
    let local: Vec<_> = world.column().into_iter().map(|PeerLocal(at)| at).collect();
    let render: Vec<_> = world.column().into_iter().map(|PeerRender(at)| at).collect();
    checksum(&local, &render)
}

#[system(group = FixedStep)]
fn by_rows(transform: &mut LocalTransform, velocity: &Velocity, spin: &Spin, time: &EcsTime) {
    advance(transform, velocity, spin, time.delta());
}

#[system(group = FixedStep, parallel)]
fn by_rows_on_threads(at: &mut LocalTransform, velocity: &Velocity, spin: &Spin, time: &EcsTime) {
    advance(at, velocity, spin, time.delta());
}

#[system(group = FixedStep)]
fn by_helpers(all: &mut [LocalTransform], velocities: &[Velocity], spins: &[Spin], time: &EcsTime) {
    integrate_positions(all, velocities, |velocity| velocity.0, time.delta());
    integrate_rotations(all, spins, |spin| spin.0);
}

pub fn app(count: usize, motion: Motion) -> App {
    let app = match motion {
        Motion::Rows => app_of::<by_rows>(),
        Motion::Helpers => app_of::<by_helpers>(),
    };
    filled(app, count, Spawned::AllTransforms)
}

/// The same world in an app that skips nothing, and so copies even what has not changed.
pub fn app_without_skipping(count: usize) -> App {
    let app = App::builder().systems::<by_rows>().skip_nothing().build();
    filled(app.expect("the system is valid"), count, Spawned::AllTransforms)
}

fn filled(mut app: App, count: usize, spawned: Spawned) -> App {
    let world = app.world_mut();
    match spawned {
        Spawned::LocalAlone => world.spawn_batch(bodies(count)),
        Spawned::AllTransforms => world.spawn_batch(bodies(count).map(|(at, velocity, spin)| {
            (at, PrevTransform::from(at), RenderTransform::from(at), velocity, spin)
        })),
    };
    bodies::first_frame(&mut app);
    app
}

fn on_tickwork(count: usize, motion: Motion) -> Entry {
    Entry::new(Engine::Tickwork, app(count, motion), bodies::frame, our_checksum)
}

fn on_bevy(count: usize, drawing: Drawing) -> Entry {
    let mut world = bevy_ecs::world::World::new();
    world.spawn_batch(peer_rows(count));
    let mut copy = world.query::<(&mut PeerPrev, &PeerLocal)>();
    let mut step = world.query::<(&mut PeerLocal, &Velocity, &Spin)>();
    let mut show = world.query::<(&PeerPrev, &PeerLocal, &mut PeerRender)>();
    let frame = move |world: &mut bevy_ecs::world::World| {
        for (mut prev, local) in copy.contiguous_iter_mut(world).expect("dense") {
            copy_chunk(prev.bypass_change_detection(), local);
        }
        for (mut local, velocities, spins) in step.contiguous_iter_mut(world).expect("dense") {
            advance_chunk(local.bypass_change_detection(), velocities, spins);
        }
        for (prev, local, mut render) in show.contiguous_iter_mut(world).expect("dense") {
            draw_chunk(prev, local, render.bypass_change_detection(), drawing);
        }
    };
    Entry::new(Engine::Bevy, world, frame, peer_checksum)
}

fn on_hecs(count: usize, drawing: Drawing) -> Entry {
    let mut world = hecs::World::new();
    world.spawn_batch(peer_rows(count));
    let frame = move |world: &mut hecs::World| {
        for table in world.archetypes() {
            let (Some(mut local), Some(mut prev), Some(mut render), Some(velocities), Some(spins)) = (
                table.get::<&mut PeerLocal>(),
                table.get::<&mut PeerPrev>(),
                table.get::<&mut PeerRender>(),
                table.get::<&Velocity>(),
                table.get::<&Spin>(),
            ) else {
                continue;
            };
            copy_chunk(&mut prev, &local);
            advance_chunk(&mut local, &velocities, &spins);
            draw_chunk(&prev, &local, &mut render, drawing);
        }
    };
    Entry::new(Engine::Hecs, world, frame, peer_checksum)
}

fn on_legion(count: usize, drawing: Drawing) -> Entry {
    let mut world = legion::World::default();
    world.extend(peer_rows(count));
    let mut copy = <(&mut PeerPrev, &PeerLocal)>::query();
    let mut step = <(&mut PeerLocal, &Velocity, &Spin)>::query();
    let mut show = <(&PeerPrev, &PeerLocal, &mut PeerRender)>::query();
    let frame = move |world: &mut legion::World| {
        for chunk in copy.iter_chunks_mut(world) {
            let (prev, local) = chunk.into_components();
            copy_chunk(prev, local);
        }
        for chunk in step.iter_chunks_mut(world) {
            let (local, velocities, spins) = chunk.into_components();
            advance_chunk(local, velocities, spins);
        }
        for chunk in show.iter_chunks_mut(world) {
            let (prev, local, render) = chunk.into_components();
            draw_chunk(prev, local, render, drawing);
        }
    };
    Entry::new(Engine::Legion, world, frame, peer_checksum)
}

fn on_shipyard(count: usize, drawing: Drawing) -> Entry {
    let mut world = shipyard::World::new();
    world.bulk_add_entity(peer_rows(count));
    let frame = move |world: &mut shipyard::World| {
        world.run(|mut prev: ViewMut<PeerPrev>, local: View<PeerLocal>| {
            (&mut prev, &local).iter().for_each(|(prev, local)| prev.0 = local.0.into());
        });
        world.run(|mut local: ViewMut<PeerLocal>, velocity: View<Velocity>, spin: View<Spin>| {
            let delta = black_box(STEP);
            let rows = (&mut local, &velocity, &spin).iter();
            rows.for_each(|(local, velocity, spin)| advance(&mut local.0, velocity, spin, delta));
        });
        world.run(|prev: View<PeerPrev>, local: View<PeerLocal>, mut to: ViewMut<PeerRender>| {
            draw_rows((&prev, &local, &mut to).iter(), drawing);
        });
    };
    Entry::new(Engine::Shipyard, world, frame, peer_checksum)
}

fn on_arrays(count: usize, motion: Motion) -> Entry {
    let (local, velocities, spins): (Vec<_>, Vec<_>, Vec<_>) = bodies(count).collect();
    let mut prev: Vec<_> = local.iter().map(Into::into).collect();
    let render: Vec<_> = local.iter().map(Into::into).collect();
    let frame = move |(local, render): &mut (Vec<LocalTransform>, Vec<RenderTransform>)| {
        let delta = black_box(STEP);
        widest(|| prev.iter_mut().zip(&*local).for_each(|(prev, local)| *prev = local.into()));
        match motion {
            Motion::Rows => widest(|| {
                for ((local, velocity), spin) in local.iter_mut().zip(&velocities).zip(&spins) {
                    advance(local, velocity, spin, delta);
                }
            }),
            Motion::Helpers => {
                integrate_positions(local, &velocities, |velocity| velocity.0, delta);
                integrate_rotations(local, &spins, |spin| spin.0);
            }
        }
        interpolate_transforms(&prev, local, render, black_box(ALPHA));
    };
    Entry::new(Engine::Arrays, (local, render), frame, |(local, render)| checksum(local, render))
}

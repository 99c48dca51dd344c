//! The generated loops. Only an optimised build vectorises them, so CI also runs these in release.

use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use tickwork::glam::{Quat, Vec3};
use tickwork::prelude::*;

#[derive(Component, Clone, Copy)]
struct Body {
    position: Vec3,
    rotation: Quat,
}

#[derive(Component, Clone, Copy)]
struct Heat(f32);

/// Sums of products, whose last bits would change if they were fused or reordered.
#[system(group = FixedStep)]
fn stir(body: &mut Body, heat: &mut Heat) {
    heat.0 = heat.0 * 0.9 + (heat.0 * heat.0 + 0.3).sqrt() / 7.0;
    body.position += body.rotation * Vec3::splat(heat.0) * 0.016;
    body.rotation = (Quat::from_xyzw(0.01, heat.0 * 0.02, 0.03, 1.0) * body.rotation).normalize();
}

#[system(group = FixedStep, after = stir)]
fn cool(heat: &mut Heat) {
    heat.0 = heat.0 * 0.97 + heat.0 * heat.0 * 0.001;
}

fn bits((body, heat): (&Body, &Heat)) -> [[u32; 4]; 2] {
    [body.position.extend(heat.0).to_array(), body.rotation.to_array()]
        .map(|four| four.map(f32::to_bits))
}

fn after_twenty_ticks(rows: &[(Body, Heat)]) -> Vec<[[u32; 4]; 2]> {
    let mut app = App::builder().systems::<(stir, cool)>().build().unwrap();
    app.world_mut().spawn_batch(rows.iter().copied());
    app.step(20);
    app.world().query::<(&Body, &Heat)>().map(bits).collect()
}

#[test]
fn the_wide_loop_and_the_portable_loop_give_the_bits_of_a_plain_call() {
    let mut rng = Rng::with_seed(1);
    let mut row = |_| {
        let position = Vec3::new(rng.f32(), rng.f32(), rng.f32());
        (Body { position, rotation: Quat::from_scaled_axis(position) }, Heat(rng.f32()))
    };
    let rows: Vec<_> = (0..203).map(&mut row).collect();
    let plainly = |&(mut body, mut heat): &(Body, Heat)| {
        for _ in 0..20 {
            stir(black_box(&mut body), black_box(&mut heat));
            cool(black_box(&mut heat));
        }
        bits((&body, &heat))
    };
    let expected: Vec<_> = rows.iter().map(plainly).collect();
    assert_eq!(after_twenty_ticks(&rows), expected);
    // A system with fewer than eight rows takes the portable loop on any processor.
    assert_eq!(rows.chunks(7).flat_map(after_twenty_ticks).collect::<Vec<_>>(), expected);
}

#[test]
fn a_system_follows_its_rows_as_their_table_grows_shrinks_and_is_restored() {
    let mut app = App::builder().systems::<cool>().build().unwrap();
    let cooled = |app: &mut App| {
        app.world_mut().query_mut::<&mut Heat>().for_each(|heat| heat.0 = 1.0);
        app.step(1);
        app.world().query::<&Heat>().filter(|heat| heat.0 < 1.0).count()
    };
    let first = app.world_mut().spawn(Heat(0.0));
    assert_eq!(cooled(&mut app), 1);
    let snapshot = app.snapshot().unwrap();
    app.world_mut().spawn_batch(vec![Heat(0.0); 5000]);
    assert_eq!(cooled(&mut app), 5001);
    app.world_mut().despawn(first).unwrap();
    assert_eq!(cooled(&mut app), 5000);
    app.restore(&snapshot).unwrap();
    assert_eq!(cooled(&mut app), 1);
}

#[test]
fn a_batch_whose_iterator_panics_leaves_the_rows_before_it_whole() {
    let mut world = World::new();
    let body = Body { position: Vec3::X, rotation: Quat::IDENTITY };
    world.spawn((body, Heat(0.0)));
    let rows = [1.0, 2.0, 3.0].into_iter().inspect(|&heat| assert!(heat < 3.0));
    catch_unwind(AssertUnwindSafe(|| world.spawn_batch(rows.map(|heat| (body, Heat(heat))))))
        .unwrap_err();
    let found =
        world.query::<(Entity, &Body)>().map(|(entity, _)| world.get::<Heat>(entity).unwrap().0);
    assert_eq!(found.collect::<Vec<_>>(), [0.0, 1.0, 2.0]);
}

#[test]
fn a_batch_takes_every_row_of_an_iterator_that_promises_fewer() {
    let mut world = World::new();
    let unpromised = [3.0, -1.0, 4.0].into_iter().filter(|&heat| heat > 0.0);
    let entities = world.spawn_batch([1.0, 2.0].into_iter().chain(unpromised).map(Heat));
    let found = entities.into_iter().map(|entity| world.get::<Heat>(entity).unwrap().0);
    assert_eq!(found.collect::<Vec<_>>(), [1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn in_a_batch_the_later_of_two_like_components_wins() {
    let mut world = World::new();
    world.spawn_batch([(Heat(1.0), Heat(2.0)), (Heat(3.0), Heat(4.0))]);
    assert_eq!(world.query::<&Heat>().map(|heat| heat.0).collect::<Vec<_>>(), [2.0, 4.0]);
}

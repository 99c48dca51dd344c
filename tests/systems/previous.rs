//! The copy to `PrevTransform` may be made inside a system's loop, and no program can tell.

use std::collections::BTreeMap;
use std::time::Duration;

use fastrand::Rng;
use tickwork::AppBuilder;
use tickwork::prelude::*;

use crate::support::panic_of;

#[derive(Component)]
struct Speed(f32);

#[derive(Component)]
struct Light;

#[derive(Component)]
#[component(sparse)]
struct Picked;

#[singleton]
#[derive(Default)]
struct Sightings(Vec<f32>);

#[system(group = FixedStep, before = drift)]
fn speed_up(speed: &mut Speed, at: &LocalTransform) {
    speed.0 += at.position.x.fract();
}

#[system(group = FixedStep, without = Light)]
fn drift(at: &mut LocalTransform, speed: &Speed) {
    at.position.x += speed.0;
}

#[system(group = FixedStep, after = drift, every = 2)]
fn swell(at: &mut LocalTransform, light: Option<&Light>) {
    at.scale += if light.is_some() { 1.0 } else { 0.5 };
}

#[system(group = FixedStep, after = swell, without = Speed)]
fn push(at: &mut LocalTransform, others: &mut Query<&mut LocalTransform, With<Speed>>) {
    at.position.y += 1.0;
    others.iter_mut().take(3).for_each(|other| other.position.y -= 1.0);
}

#[system(group = Physics, with = Light)]
fn rise(all: &mut [LocalTransform]) {
    for at in all {
        at.position.z += 1.0;
    }
}

#[system(group = Physics, after = rise, with = Picked)]
fn lift(at: &mut LocalTransform) {
    at.position.z += 0.25;
}

#[system(group = Contacts, parallel)]
fn sink(at: &mut LocalTransform) {
    at.position.z -= 0.125;
}

#[system(group = FixedStep, before = speed_up)]
fn meddle(entity: Entity, at: &LocalTransform, time: &EcsTime, commands: &mut Commands) {
    match (entity.to_bits() + time.tick()) % 17 {
        0 => commands.despawn(entity),
        1 => commands.insert(entity, Light),
        2 => commands.insert(entity, at.with_scale(9.0)),
        3 => commands.teleport(entity, LocalTransform::IDENTITY),
        4 => _ = commands.spawn((*at, PrevTransform::default(), Speed(1.0))),
        _ => {}
    }
}

#[system(group = Physics, before = rise)]
fn peek(world: &mut World) {
    let seen: Vec<_> = world.query::<&PrevTransform>().map(|prev| prev.position.x).collect();
    world.singleton_mut::<Sightings>().0.extend(seen);
}

const WRITERS: [fn(AppBuilder) -> AppBuilder; 7] = [
    AppBuilder::systems::<speed_up>,
    AppBuilder::systems::<drift>,
    AppBuilder::systems::<swell>,
    AppBuilder::systems::<push>,
    AppBuilder::systems::<rise>,
    AppBuilder::systems::<lift>,
    AppBuilder::systems::<sink>,
];

fn some_writers(rng: &mut Rng) -> AppBuilder {
    let chosen = WRITERS.into_iter().filter(|_| rng.bool());
    chosen.fold(App::builder().systems::<speed_up>(), |builder, add| add(builder))
}

fn crowd(builder: AppBuilder, rng: &mut Rng) -> App {
    let mut app = builder.build().unwrap();
    let world = app.world_mut();
    for _ in 0..rng.usize(20..90) {
        let entity = world.spawn(LocalTransform::from_xyz(rng.f32(), rng.f32(), rng.f32()));
        _ = rng.bool().then(|| world.insert(entity, Speed(rng.f32())));
        _ = rng.bool().then(|| world.insert(entity, Light));
        _ = rng.bool().then(|| world.insert(entity, Picked));
    }
    app
}

fn locals(app: &App) -> BTreeMap<Entity, LocalTransform> {
    app.world().query::<(Entity, &LocalTransform)>().map(|(id, at)| (id, *at)).collect()
}

fn previous(app: &App) -> BTreeMap<Entity, LocalTransform> {
    app.world().query::<(Entity, &PrevTransform)>().map(|(id, at)| (id, (*at).into())).collect()
}

#[test]
fn after_a_tick_the_previous_transforms_are_those_that_it_began_with() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let mut app = crowd(some_writers(rng), rng);
        for tick in 1..=4 {
            let before = locals(&app);
            app.step(1);
            assert!(previous(&app) == before, "seed {seed}, tick {tick}");
        }
    }
}

#[test]
fn commands_and_the_whole_world_find_what_they_do_when_the_copy_is_made_at_once() {
    for seed in 0..200 {
        // Timings keep each system's work to itself.
        let [put_off, at_once] = [false, true].map(|timed| {
            let rng = &mut Rng::with_seed(seed);
            let mut builder = some_writers(rng);
            if seed % 3 != 0 {
                builder = builder.systems::<meddle>();
            }
            if seed % 3 != 1 {
                builder = builder.systems::<peek>();
            }
            if timed {
                builder = builder.timings(|| Duration::ZERO);
            }
            let mut app = crowd(builder, rng);
            let history = [(); 4].map(|()| {
                app.step(1);
                (locals(&app), previous(&app))
            });
            (history, app.world().singleton::<Sightings>().0.clone())
        });
        assert!(put_off == at_once, "seed {seed}");
    }
}

#[test]
fn a_panic_among_the_rows_leaves_every_previous_transform_copied() {
    #[system(group = FixedStep)]
    fn stumble(at: &mut LocalTransform, steps: &mut Local<usize>, time: &EcsTime) {
        at.position.x += 1.0;
        **steps += usize::from(time.tick() == 2);
        assert!(**steps != 13 || time.tick() != 2, "stumbled");
    }

    let mut app = crowd(App::builder().systems::<stumble>(), &mut Rng::with_seed(1));
    app.step(1);
    let before = locals(&app);
    assert_eq!(panic_of(|| app.step(1)), "stumbled");
    assert!(previous(&app) == before);
    let before = locals(&app);
    app.step(1);
    assert!(previous(&app) == before);
}

#[test]
fn a_world_that_is_replaced_before_the_copy_is_refused_without_an_abort() {
    #[system(group = FixedStep, before = CopyPrev)]
    fn replace(world: &mut World) {
        *world = World::new();
    }

    let mut app = App::builder().systems::<(replace, drift)>().build().unwrap();
    assert!(panic_of(|| app.step(1)).contains("the `World` was replaced"));
}

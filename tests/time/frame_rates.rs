//! One simulation has the same bits however its ticks are spread over frames.

use tickwork::calendar::WorldTime;
use tickwork::glam::Vec3;
use tickwork::prelude::*;

use crate::{build, time_mut};

#[derive(Component)]
struct Comet {
    velocity: Vec3,
    life: Timer,
}

/// The mean position, a float sum that depends on the order of rows.
#[singleton]
#[derive(Default)]
struct Centre(Vec3);

#[derive(Debug, PartialEq)]
struct State {
    comets: Vec<(Entity, [u32; 3], Timer)>,
    world_micros: i64,
}

#[singleton]
#[derive(Default)]
struct Captured(Option<State>);

#[group(parent = Physics, repeat = 3)]
struct Substep;

#[system(group = FixedStep, every = 7)]
fn launch(random: &mut Local<u64>, commands: &mut Commands) {
    **random += 1;
    let mut random = fastrand::Rng::with_seed(**random);
    let velocity = Vec3::from([(); 3].map(|()| random.f32() - 0.5));
    let life = Timer::once(1.0 + 4.0 * random.f32());
    commands.spawn((LocalTransform::IDENTITY, Comet { velocity, life }));
}

#[system(group = FixedStep)]
fn find_centre(centre: &mut Centre, comets: &Query<&LocalTransform>) {
    centre.0 = comets.iter().map(|comet| comet.position).sum::<Vec3>() / 30.0;
}

#[system(group = Substep)]
fn fly(transform: &mut LocalTransform, comet: &mut Comet, centre: &Centre, time: &EcsTime) {
    comet.velocity += (centre.0 - transform.position) * time.delta();
    transform.position += comet.velocity * time.delta();
}

#[system(group = Contacts)]
fn burn_up(entity: Entity, comet: &mut Comet, time: &EcsTime, commands: &mut Commands) {
    if comet.life.tick(time).fired() {
        commands.despawn(entity);
    }
}

#[system(group = Contacts, after = burn_up, every = 600)]
fn capture(
    captured: &mut Captured,
    comets: &Query<(Entity, &LocalTransform, &Comet)>,
    world: &WorldTime,
) {
    let comets = comets.iter().map(|(entity, transform, comet)| {
        (entity, transform.position.to_array().map(f32::to_bits), comet.life.clone())
    });
    let world_micros = world.since_epoch().as_micros();
    captured.0 = Some(State { comets: comets.collect(), world_micros });
}

fn state_in_tick_600(config: FixedConfig, mut frame: impl FnMut(&mut App)) -> State {
    let mut app = build(module_path!(), config);
    for _ in 0..10_000 {
        frame(&mut app);
        if let Some(state) = app.world_mut().singleton_mut::<Captured>().0.take() {
            return state;
        }
    }
    panic!("tick 600 never came");
}

fn state_with_no_frames() -> State {
    let state = state_in_tick_600(FixedConfig::default(), |app| app.step(1));
    assert!(state.comets.len() > 10 && state.world_micros == 10_000_000, "{state:?}");
    state
}

#[test]
fn the_state_is_the_same_at_30_60_and_144_fps() {
    let expected = state_with_no_frames();
    for fps in [30.0, 60.0, 144.0] {
        let state = state_in_tick_600(FixedConfig::default(), |app| _ = app.tick_fixed(1.0 / fps));
        assert_eq!(state, expected, "at {fps} fps");
    }
}

#[test]
fn the_state_is_the_same_under_jitter_spills_and_the_lock() {
    let (expected, mut random) = (state_with_no_frames(), fastrand::Rng::with_seed(6));
    let config = FixedConfig::default().with_rate_lock(5, 0.1);
    for (least, spread) in [(0.016, 0.002), (0.0, 0.1)] {
        let state =
            state_in_tick_600(config, |app| _ = app.tick_fixed(least + spread * random.f64()));
        assert_eq!(state, expected);
    }
}

#[test]
fn the_state_is_the_same_in_slow_motion_and_through_pauses() {
    let mut random = fastrand::Rng::with_seed(7);
    let state = state_in_tick_600(FixedConfig::default(), |app| {
        time_mut(app).set_time_scale(random.f64()).unwrap();
        time_mut(app).set_paused(random.u8(..4) == 0);
        app.tick_fixed(1.0 / 60.0);
    });
    assert_eq!(state, state_with_no_frames());
}

//! An entity that a rollback takes away, and that the replay spawns again.

use tickwork::PlayerInput;
use tickwork::prelude::*;

/// Its axis is the look of the shot that a tick fires, if it is held.
#[derive(Action, Clone, Copy)]
enum Key {
    Fire,
    Ignite,
}

#[derive(Component, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
struct Shot(f32);

#[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
struct Burning(u64);

/// How many frames have shown the shot.
#[derive(Component)]
#[component(transient)]
struct Animation(u32);

#[derive(Component)]
struct Trail;

#[singleton(transient)]
#[derive(Default)]
struct Noticed(Vec<&'static str>);

#[system(group = FixedStep)]
fn fire(
    input: &Input<Key>,
    time: &EcsTime,
    shots: &Query<Entity, With<Shot>>,
    commands: &mut Commands,
) {
    if input.held(Key::Fire) {
        commands.spawn((Shot(input.axis(Key::Fire)), LocalTransform::IDENTITY));
    }
    if input.held(Key::Ignite) {
        shots.iter().for_each(|shot| commands.insert(shot, Burning(time.tick())));
    }
}

#[system(group = Update)]
fn forget(
    shots: &mut EventReader<Removed<Shot>>,
    fires: &mut EventReader<Removed<Burning>>,
    drawn: &mut EventReader<Removed<RenderTransform>>,
    noticed: &mut Noticed,
) {
    noticed.0.extend(shots.read().map(|_| "removed"));
    noticed.0.extend(fires.read().map(|_| "put out"));
    noticed.0.extend(drawn.read().map(|_| "undrawn"));
}

#[system(group = Update, after = forget, added = Shot)]
fn dress(shot: Entity, noticed: &mut Noticed, commands: &mut Commands) {
    noticed.0.push("added");
    commands.insert(shot, Animation(0));
    let trail = commands.spawn_display(Trail);
    commands.set_parent(trail, shot);
}

#[system(group = LateUpdate)]
fn animate(animation: &mut Animation) {
    animation.0 += 1;
}

type Game = (fire, forget, dress, animate);

#[derive(Clone, Copy)]
enum Act {
    Wait,
    Fire(f32),
    Ignite,
}

use Act::{Fire, Ignite, Wait};

fn run(app: &mut App, acts: &[Act]) {
    for &act in acts {
        let mut input = PlayerInput::default();
        input.set_held(Key::Ignite, matches!(act, Ignite));
        if let Fire(look) = act {
            input.set_held(Key::Fire, true);
            input.set_axis(Key::Fire, look);
        }
        app.world_mut().singleton_mut::<Input<Key>>().set_next_tick(input);
        app.step(1);
    }
}

/// Runs a frame. Returns what it noticed, each shot's animation, and the number of trails.
fn draw(app: &mut App) -> (Vec<&'static str>, Vec<u32>, usize) {
    app.tick_fixed(0.0);
    let noticed = std::mem::take(&mut app.world_mut().singleton_mut::<Noticed>().0);
    let (world, tree) = (app.world(), app.world().singleton::<Hierarchy>());
    let trails = world.query_filtered::<Entity, With<Trail>>();
    let parents: Vec<_> = trails.map(|trail| tree.parent(trail).unwrap()).collect();
    assert!(parents.iter().all(|&parent| world.get::<Shot>(parent).is_some()));
    (noticed, world.query::<&Animation>().map(|it| it.0).collect(), parents.len())
}

/// What the frame after a rollback shows, which is the same under the sync test.
fn corrected(guess: &[Act], truth: &[Act]) -> (Vec<&'static str>, Vec<u32>, usize) {
    let [plain, tested] = [App::builder(), App::builder().sync_test_saves()].map(|builder| {
        let mut app = builder.systems::<Game>().build().unwrap();
        let start = app.snapshot().unwrap();
        run(&mut app, guess);
        assert_eq!(draw(&mut app), (vec!["added"], vec![1], 1));
        app.restore(&start).unwrap();
        run(&mut app, truth);
        draw(&mut app)
    });
    assert_eq!(plain, tested);
    plain
}

#[test]
fn a_shot_that_the_replay_fires_alike_carries_on() {
    for acts in [&[Fire(1.0), Wait, Ignite][..], &[Wait, Fire(1.0)]] {
        assert_eq!(corrected(acts, acts), (vec![], vec![2], 1));
    }
}

#[test]
fn it_loses_only_what_the_replay_does_not_give_it_again() {
    assert_eq!(corrected(&[Fire(1.0), Ignite], &[Fire(1.0), Wait]), (vec!["put out"], vec![2], 1));
}

#[test]
fn a_component_that_the_replay_gives_with_another_value_is_new() {
    let (guess, truth) = ([Fire(1.0), Ignite, Wait], [Fire(1.0), Wait, Ignite]);
    assert_eq!(corrected(&guess, &truth), (vec!["put out"], vec![2], 1));
}

#[test]
fn an_older_entity_keeps_a_component_that_the_replay_gives_it_alike() {
    for (truth, expected) in [([Ignite, Wait], &[][..]), ([Wait, Ignite], &["put out"])] {
        let mut app = App::builder().systems::<Game>().build().unwrap();
        run(&mut app, &[Fire(1.0)]);
        let start = app.snapshot().unwrap();
        run(&mut app, &[Ignite, Wait]);
        draw(&mut app);
        app.restore(&start).unwrap();
        run(&mut app, &truth);
        assert_eq!(draw(&mut app).0, expected);
    }
}

#[test]
fn another_shot_with_its_id_starts_afresh() {
    for truth in [[Fire(2.0), Wait], [Wait, Fire(1.0)]] {
        let expected = (vec!["removed", "undrawn", "added"], vec![1], 1);
        assert_eq!(corrected(&[Fire(1.0), Wait], &truth), expected);
    }
}

#[test]
fn a_shot_that_the_replay_does_not_fire_is_removed() {
    assert_eq!(corrected(&[Fire(1.0)], &[Wait]), (vec!["removed", "undrawn"], vec![], 0));
}

#[test]
fn a_spawn_that_cannot_be_compared_is_never_taken_for_the_same() {
    #[derive(Clone)]
    struct Handle;

    #[derive(Component, Clone)]
    struct Mesh(Handle);

    #[system(group = FixedStep)]
    fn place(commands: &mut Commands) {
        commands.spawn((Shot(1.0), Mesh(Handle)));
    }

    let mut app = App::builder().systems::<(place, forget, dress)>().build().unwrap();
    let start = app.snapshot().unwrap();
    app.step(1);
    draw(&mut app);
    app.restore(&start).unwrap();
    app.step(1);
    assert_eq!(draw(&mut app).0, ["removed", "added"]);
}

#[test]
fn the_hosts_inbox_hears_of_it_without_a_frame() {
    let mut app = App::builder().systems::<Game>().build().unwrap();
    app.world_mut().events::<Removed<Shot>>();
    let start = app.snapshot().unwrap();
    run(&mut app, &[Fire(1.0)]);
    app.restore(&start).unwrap();
    assert_eq!(app.world_mut().events::<Removed<Shot>>().len(), 1);
}

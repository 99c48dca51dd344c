//! Recording a game, and going to any tick of it.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickwork::Saves;
use tickwork::prelude::*;
use tickwork::replay::Replay;

use crate::quarry::{self, Buy, Cart, Stone};
use crate::replay_of;

fn checksum_at(replay: &mut Replay, tick: usize) -> u64 {
    replay.seek(tick as u64).unwrap();
    replay.app().checksum().unwrap()
}

#[test]
fn a_seek_in_any_direction_gives_the_tick_of_an_app_that_records_nothing() {
    let mut plain = quarry::builder().build().unwrap();
    let expected = [vec![plain.checksum().unwrap()], quarry::play(&mut plain, 1..=300)].concat();
    let mut app = quarry::builder().record_save_period(Duration::from_secs(1)).build().unwrap();
    assert_eq!(quarry::play(&mut app, 1..=300), expected[1..]);

    let (mut replay, mut rng) = (replay_of(&app, quarry::builder()), fastrand::Rng::with_seed(1));
    for tick in [300, 0, 60, 59, 61].into_iter().chain((0..40).map(|_| rng.usize(..=300))) {
        assert_eq!(checksum_at(&mut replay, tick), expected[tick], "tick {tick}");
    }
    replay.verify().unwrap();
    let error = replay.seek(301).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the recording does not hold tick 301: it runs from tick 0 to tick 300"
    );
}

#[test]
fn a_replay_is_watched_in_real_time_and_holds_still_in_a_pause_and_at_its_end() {
    let mut app = quarry::builder().record_save_period(Duration::from_secs(1)).build().unwrap();
    let expected = quarry::play(&mut app, 1..=100);
    let mut replay = replay_of(&app, quarry::builder());
    let frame = |replay: &mut Replay, seconds: f64| {
        let frame = replay.tick_fixed(seconds).unwrap();
        (frame.ticks(), replay.app().checksum().unwrap())
    };
    let pause = |replay: &mut Replay, is_paused| {
        replay.app_mut().world_mut().singleton_mut::<EcsTime>().set_paused(is_paused);
    };

    // 2.5 steps.
    assert_eq!(frame(&mut replay, 2.5 / 60.0), (2, expected[1]));
    assert!((replay.app().world().singleton::<EcsTime>().alpha() - 0.5).abs() < 1e-3);
    pause(&mut replay, true);
    assert_eq!(frame(&mut replay, 1.0), (0, expected[1]));
    pause(&mut replay, false);
    for tick in 3..=100 {
        assert_eq!(frame(&mut replay, 1.0 / 60.0), (1, expected[tick - 1]), "tick {tick}");
    }
    assert_eq!(frame(&mut replay, 3.0 / 60.0), (0, expected[99]));

    replay.seek(40).unwrap();
    replay.app_mut().world_mut().spawn(LocalTransform::IDENTITY);
    assert_eq!(frame(&mut replay, 1.0 / 60.0).1, expected[40], "the stray entity is gone");
}

#[test]
fn frames_of_any_length_restores_and_loads_replay_as_the_game_finally_went() {
    for seed in 0..12 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let builder = quarry::builder().record_save_period(Duration::from_millis(400));
        let builder = match seed % 3 {
            0 => builder.sync_test_depth(2).sync_test_saves(),
            1 => builder.skip_nothing(),
            _ => builder,
        };
        let mut app = builder.build().unwrap();
        let (mut snapshot, mut save) = (app.snapshot().unwrap(), app.save().unwrap());
        for frame in 1..=120 {
            quarry::meddle(&mut app, frame);
            match rng.u32(..30) {
                0..3 => snapshot = app.snapshot().unwrap(),
                3 => save = app.save().unwrap(),
                4..6 => app.restore(&snapshot).unwrap(),
                6 => app.load(&save).unwrap(),
                _ => {}
            }
            app.tick_fixed(rng.f64() * 0.04);
        }
        app.step(1);
        let mut replay = replay_of(&app, quarry::builder());
        replay.verify().unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert_eq!(replay.app().world().differences(app.world()).unwrap(), [], "seed {seed}");
    }
}

#[test]
fn a_change_by_the_host_costs_about_what_it_changes() {
    let mut app = quarry::builder().record().build().unwrap();
    app.world_mut()
        .spawn_batch((0..500_u16).map(|speed| Cart { load: 0, speed: f32::from(speed).sqrt() }));
    let mut cost = |action: &dyn Fn(&mut App)| {
        let before = app.recording().unwrap().to_bytes().len();
        action(&mut app);
        app.tick_fixed(1.0 / 60.0);
        app.recording().unwrap().to_bytes().len() - before
    };
    assert!(cost(&|_| {}) > 2000, "the setup is a save");
    assert!(cost(&|app| app.world_mut().send(Buy(1.0))) < 100);
    // The last frame gave the new cart its drawn copies, which is no change by the host.
    assert_eq!(cost(&|_| {}), 12);
    assert!(cost(&|app| app.world_mut().singleton_mut::<Stone>().0 = 7) < 100);
    assert!(cost(&|app| app.restore(&app.snapshot().unwrap()).unwrap()) < 100);
    assert_eq!(cost(&|app| drop(app.trace(1..=3).unwrap())), 12);
    assert!(cost(&|app| _ = app.world_mut().spawn(Cart::default())) < 1000);
    replay_of(&app, quarry::builder()).verify().unwrap();
}

#[test]
fn the_start_holds_what_the_host_set_up_before_the_first_tick() {
    let mut app = quarry::builder().record().build().unwrap();
    app.world_mut().spawn(Cart::default());
    let set_up = app.checksum().unwrap();
    app.world_mut().send(Buy(1.0));
    app.step(1);
    let mut replay = replay_of(&app, quarry::builder());
    assert_eq!(
        [0, 1].map(|tick| checksum_at(&mut replay, tick)),
        [set_up, app.checksum().unwrap()]
    );
    assert_eq!(replay.app().world().len(), 2);
}

#[test]
fn a_load_of_a_later_save_leaves_a_gap() {
    let mut other = quarry::builder().build().unwrap();
    quarry::play(&mut other, 1..=50);
    let mut app = quarry::builder().record().build().unwrap();
    let early = quarry::play(&mut app, 1..=10);
    app.load(&other.save().unwrap()).unwrap();
    let late = quarry::play(&mut app, 51..=60);

    let mut replay = replay_of(&app, quarry::builder());
    assert_eq!([60, 10].map(|tick| checksum_at(&mut replay, tick)), [late[9], early[9]]);
    assert!(replay.seek(30).unwrap_err().to_string().contains("jumped over"));
    replay.verify().unwrap();
}

#[system(group = Update)]
fn tip(stone: &mut Stone) {
    stone.0 += 1;
}

#[test]
fn a_change_that_a_frame_makes_is_kept_as_the_hosts() {
    let mut app = quarry::builder().systems::<tip>().record().build().unwrap();
    (0..3).for_each(|_| _ = app.tick_fixed(1.0 / 30.0));
    let mut replay = replay_of(&app, quarry::builder().systems::<tip>());
    replay.verify().unwrap();
    let writes = replay.singleton_writes::<Stone>(0..=6).unwrap();
    assert_eq!(
        writes.iter().map(ToString::to_string).collect::<Vec<_>>(),
        [
            "tick 3: `(host)` changed Stone(0) to Stone(1)",
            "tick 5: `(host)` changed Stone(1) to Stone(2)"
        ]
    );
}

struct Server;

#[system(group = FixedStep, tag = Server)]
fn levy(orders: &mut EventReader<Buy>, stone: &mut Stone) {
    stone.0 += u32::from(orders.take_any());
}

#[system(group = FixedStep)]
fn charge(orders: &mut EventReader<Buy>, stone: &mut Stone) {
    for (player, _) in orders.read_with_player() {
        stone.0 = stone.0 * 10 + player.map_or(9, u32::from);
    }
}

#[test]
fn an_offline_order_keeps_its_player_in_the_game_and_in_its_replay() {
    let builder = || App::builder().systems::<charge>();
    let mut app = builder().record().build().unwrap();
    app.step(2);
    app.world_mut().send_as(3, Buy(1.0));
    app.world_mut().send(Buy(1.0));
    app.world_mut().send_as(1, Buy(1.0));
    app.step(1);
    assert_eq!(app.world().singleton::<Stone>().0, 391);
    let mut replay = replay_of(&app, builder());
    replay.verify().unwrap();
    assert_eq!(replay.app().world().singleton::<Stone>().0, 391);
}

#[test]
fn an_order_for_a_tagged_system_is_kept_although_no_checksum_covers_its_inbox() {
    let builder = || App::builder().systems::<levy>();
    let mut app = builder().record().build().unwrap();
    app.step(2);
    app.world_mut().send(Buy(1.0));
    app.step(1);
    let mut replay = replay_of(&app, builder());
    replay.verify().unwrap();
    assert_eq!(replay.app().world().singleton::<Stone>().0, 1);
}

#[singleton(transient)]
#[derive(Default)]
struct SavePath(std::path::PathBuf);

#[system(group = FixedStep)]
fn autosave(path: &mut SavePath, saves: &mut Saves) {
    saves.save_to(&path.0);
}

#[system(group = Update)]
fn save_in_frame(path: &SavePath, saves: &mut Saves) {
    saves.save_to(&path.0);
}

#[system(group = Shutdown)]
fn save_on_exit(path: &SavePath, saves: &mut Saves) {
    saves.save_to(&path.0);
}

#[test]
fn a_replay_writes_no_save_until_it_becomes_a_game_again() {
    let folder = crate::folder("autosave");
    let builder = |name| {
        App::builder()
            .systems::<(autosave, save_in_frame, save_on_exit)>()
            .singleton(SavePath(folder.join(name)))
    };
    let mut app = builder("live.sav").record().build().unwrap();
    app.step(2);
    let mut replay = replay_of(&app, builder("replayed.sav"));
    replay.verify().unwrap();
    replay.app_mut().end_frame();
    replay.seek(0).unwrap();
    replay.tick_fixed(0.02).unwrap();
    drop(replay);
    assert!(!folder.join("replayed.sav").exists());

    drop(replay_of(&app, builder("played on.sav")).into_app());
    drop(app);
    assert!(folder.join("live.sav").exists() && folder.join("played on.sav").exists());
}

#[test]
fn a_trace_writes_no_save_and_keeps_the_hosts_request() {
    let folder = crate::folder("traced autosave");
    let (auto, asked) = (folder.join("auto.sav"), folder.join("asked.sav"));
    let builder = App::builder().systems::<autosave>().singleton(SavePath(auto.clone()));
    let mut app = builder.record().build().unwrap();
    app.step(2);
    app.wait_for_saves();
    std::fs::remove_file(&auto).unwrap();
    app.world_mut().singleton_mut::<Saves>().save_to(&asked);
    app.trace(1..=2).unwrap();
    drop(app);
    assert!(asked.exists() && !auto.exists());
}

#[test]
fn a_frame_of_a_replay_draws_the_tick_and_a_change_lasts_until_the_next_seek() {
    let mut app = quarry::builder().record_save_period(Duration::from_secs(2)).build().unwrap();
    let carts = [1.0, 2.0]
        .map(|speed| app.world_mut().spawn((Cart { load: 0, speed }, LocalTransform::IDENTITY)));
    app.step(180);
    let mut replay = replay_of(&app, quarry::builder());
    replay.seek(120).unwrap();
    replay.app_mut().end_frame();
    let drawn =
        carts.map(|cart| replay.app().world().get::<RenderTransform>(cart).unwrap().position.x);
    assert_eq!(drawn, [120.0, 240.0]);

    replay.app_mut().world_mut().despawn(carts[0]).unwrap();
    assert_eq!(checksum_at(&mut replay, 180), app.checksum().unwrap());
}

static HEARD: AtomicU32 = AtomicU32::new(0);

#[derive(Event, Clone, Serialize, Deserialize)]
struct Clang;

#[derive(Component)]
#[component(transient)]
struct Sprite;

#[system(group = FixedStep)]
fn hammer(clangs: &mut EventWriter<Clang>, commands: &mut Commands) {
    clangs.send(Clang);
    commands.spawn_display(Sprite);
}

#[system(group = Update)]
fn listen(clangs: &mut EventReader<Clang>) {
    clangs.read().for_each(|Clang| _ = HEARD.fetch_add(1, Relaxed));
}

#[test]
fn an_app_traces_its_own_past_and_its_frames_notice_nothing() {
    let builder = || quarry::builder().systems::<(hammer, listen)>();
    let mut app = builder().record().build().unwrap();
    quarry::play(&mut app, 1..=20);
    let cart = app.world_mut().spawn((Cart::default(), Sprite));
    let before = (app.checksum().unwrap(), app.world().len());

    let trace = app.trace(1..=20).unwrap();
    assert_eq!(trace, replay_of(&app, builder()).trace(1..=20).unwrap());
    assert_eq!((app.checksum().unwrap(), app.world().len()), before);
    assert!(app.world().get::<Sprite>(cart).is_some());
    app.tick_fixed(1.0 / 60.0);
    assert_eq!(HEARD.load(Relaxed), 21);
    replay_of(&app, builder()).verify().unwrap();
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(sparse)]
struct Rust(u32);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(relation, on_target_despawn = despawn)]
struct TowedBy(Entity);

#[singleton(derived = weigh)]
#[derive(Default)]
struct Weight(u32);

fn weigh(world: &mut World) {
    world.singleton_mut::<Weight>().0 = world.query::<&Cart>().map(|cart| cart.load).sum();
}

#[system(group = FixedStep)]
fn corrode(rust: &mut Rust, weight: &Weight) {
    rust.0 += 1 + weight.0;
}

#[system(group = Contacts)]
fn crumble(entity: Entity, rust: &Rust, commands: &mut Commands) {
    if rust.0 > 100 {
        commands.despawn(entity);
    }
}

#[test]
fn the_hosts_changes_to_sparse_components_relations_and_derived_singletons_replay() {
    let builder = || App::builder().systems::<(corrode, crumble)>();
    let mut app = builder().record().build().unwrap();
    let [old, new] = [(); 2].map(|()| app.world_mut().spawn(Cart::default()));
    let trailer = app.world_mut().spawn(TowedBy(old));
    let changes: [&dyn Fn(&mut World); 7] = [
        &|_| {},
        &|world| world.insert(new, Rust(0)).unwrap(),
        &|world| world.insert(trailer, TowedBy(new)).unwrap(),
        &|world| world.insert(old, Rust(0)).unwrap(),
        &|world| drop(world.remove::<Rust>(old)),
        &|world| world.get_mut::<Rust>(new).unwrap().0 = 50,
        &|world| {
            world.get_mut::<Cart>(old).unwrap().load = 60;
            weigh(world);
        },
    ];
    for change in changes {
        change(app.world_mut());
        app.step(1);
    }
    assert_eq!(app.world().len(), 1, "the trailer went with its new cart");

    let mut replay = replay_of(&app, builder());
    replay.verify().unwrap();
    let trace = replay.trace(1..=7).unwrap();
    let of_old = trace.changes().filter(|it| it.name() == "Rust" && it.entity() == Some(old));
    assert_eq!(
        of_old.map(|change| change.to_string()).collect::<Vec<_>>(),
        [
            "tick 4: `(host)` changed `Rust.0` of entity 0v1 from absent to 0",
            "tick 4: `corrode` changed `Rust.0` of entity 0v1 from 0 to 1",
            "tick 5: `(host)` changed `Rust.0` of entity 0v1 from 1 to absent",
        ]
    );
    let last = replay.writes::<TowedBy>(trailer, 1..=7).unwrap().pop().unwrap();
    assert_eq!(last.to_string(), "tick 7: a command of `crumble` removed TowedBy(1v1)");
}

// Frozen: see main.rs. Every recorded number below is what commit be758e8 gives.
//
// The step is 1/64 s and the simulation only adds and multiplies, so no result depends on the
// platform or on glam's features.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickwork::calendar::{
    Calendar, GameDateTime, GameTimeDuration, HoursTime, TimeFormat, TimeUnits, WorldTime,
};
use tickwork::glam::{Vec2, Vec3};
use tickwork::prelude::*;
use tickwork::transform::{InterpolationMode, integrate_positions};
use tickwork::{
    Checksummer, HierarchyError, PlayerInput, QueryError, SaveError, SaveOutcome, Saves, Snapshot,
    Stopwatch,
};

type Outcome = Result<(), Box<dyn std::error::Error>>;

// The game's data.

#[derive(Component, Clone, Serialize, Deserialize)]
struct Velocity(Vec3);

#[derive(Component, Clone, PartialEq, Serialize, Deserialize)]
#[component(name = Hull, version = 3, from = [ArmourV1, ArmourV2], crate = tickwork)]
struct Armour {
    plates: u32,
}

#[derive(Deserialize)]
struct ArmourV1(u8);

#[derive(Deserialize)]
struct ArmourV2(u16);

impl From<ArmourV1> for ArmourV2 {
    fn from(old: ArmourV1) -> Self {
        Self(old.0.into())
    }
}

impl From<ArmourV2> for Armour {
    fn from(old: ArmourV2) -> Self {
        Self { plates: old.0.into() }
    }
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Pilot(u8);

#[derive(Component, Clone, PartialEq, Serialize, Deserialize)]
struct Shield(u8);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Docked;

#[derive(Component, Clone, Serialize, Deserialize)]
struct Torpedo {
    fuse: Timer,
    target: Option<Entity>,
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Dust(u32);

#[derive(Component, Clone, Lerp, Serialize, Deserialize)]
#[lerp(crate = tickwork)]
struct Radar {
    centre: Vec2,
    reach: Reach,
    #[lerp(skip)]
    sweeps: u32,
}

#[derive(Clone, Serialize, Deserialize)]
struct Reach(f32);

impl Lerp for Reach {
    fn interpolate(&self, to: &Self, alpha: f32) -> Self {
        Self(self.0 + (to.0 - self.0) * alpha)
    }
}

impl Checksum for Reach {
    fn checksum(&self, sum: &mut Checksummer) {
        self.0.checksum(sum);
    }
}

#[derive(Checksum, Clone, Serialize, Deserialize)]
#[checksum(crate = tickwork)]
enum Goods {
    Ore { tonnes: u16 },
    Mail(String, char),
}

#[derive(Clone, Hash, Serialize, Deserialize)]
struct OnlyHashed(u32, bool);

#[derive(Clone, Serialize, Deserialize)]
struct OnlySerialized {
    duty: i64,
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Cargo {
    goods: Vec<Goods>,
    seal: OnlyHashed,
    papers: OnlySerialized,
    #[checksum(skip)]
    remark: String,
}

#[derive(Component)]
#[component(transient)]
struct Sprite(u32);

#[derive(Component)]
struct Flash;

#[derive(Component)]
struct Banner;

#[derive(Bundle)]
#[bundle(crate = tickwork)]
struct Ship {
    at: LocalTransform,
    velocity: Velocity,
    armour: Armour,
}

fn ship(x: f32, plates: u32) -> Ship {
    let at = LocalTransform::from_xyz(x, 0.0, 0.0);
    Ship { at, velocity: Velocity(Vec3::Y), armour: Armour { plates } }
}

#[singleton(name = Tally, version = 2, from = ScoreV1, crate = tickwork)]
#[derive(Clone, Default, Serialize, Deserialize)]
struct Score {
    hits: u32,
    wrecks: u32,
    launched: u32,
    damaged: u32,
    rounds: u32,
    hours: u32,
    dust: u64,
    height: f32,
    played: Stopwatch,
}

#[derive(Deserialize)]
struct ScoreV1(u32);

impl From<ScoreV1> for Score {
    fn from(old: ScoreV1) -> Self {
        Self { hits: old.0, ..Self::default() }
    }
}

#[singleton(manual)]
#[derive(Clone, Serialize, Deserialize)]
struct Rules {
    drag: f32,
}

#[singleton(transient)]
#[derive(Default)]
struct Screen {
    log: Vec<&'static str>,
    hits_heard: u32,
    drawn: usize,
    saves: u32,
}

/// Made transient by the builder.
#[singleton]
#[derive(Default)]
struct FrameCounter(u32);

#[derive(Event, Clone, Serialize, Deserialize)]
#[event(name = Impact, version = 2, from = HitV1, crate = tickwork)]
struct Hit(Entity);

#[derive(Deserialize)]
struct HitV1(Entity);

impl From<HitV1> for Hit {
    fn from(old: HitV1) -> Self {
        Self(old.0)
    }
}

#[derive(Event, Clone, Serialize, Deserialize)]
struct Settled(u32);

#[derive(Event, Clone)]
#[event(transient)]
struct Click;

#[derive(Event, Clone, Serialize, Deserialize)]
#[event(input)]
enum Order {
    Build(f32),
    Recentre,
    Enter(Stage),
}

#[derive(Action, Clone, Copy)]
#[action(name = Button, crate = tickwork)]
enum Key {
    Fire,
    Steer,
    Look,
}

#[derive(States, Clone, Debug, PartialEq, Default, Serialize, Deserialize)]
#[states(name = Mode, version = 2, from = StageV1, crate = tickwork)]
enum Stage {
    #[default]
    Harbour,
    Battle,
}

#[derive(Deserialize)]
struct StageV1(bool);

impl From<StageV1> for Stage {
    fn from(old: StageV1) -> Self {
        if old.0 { Self::Battle } else { Self::Harbour }
    }
}

#[derive(States, Clone, PartialEq, Default)]
#[states(transient)]
enum Page {
    #[default]
    Map,
    Options,
}

struct Client;
struct Diagnostics;

// The game's systems.

fn open(world: &mut World) {
    world.singleton_mut::<Screen>().log.push("open");
}

fn close(world: &mut World) {
    world.singleton_mut::<Screen>().log.push("close");
}

#[system(group = Startup, on_create = open, on_destroy = close, crate = tickwork)]
fn populate(commands: &mut Commands, screen: &mut Screen) {
    screen.log.push("startup");
    for player in 0..2 {
        let hull = commands.spawn((ship(8.0 * f32::from(player), 50), Pilot(player)));
        let radar = Radar { centre: Vec2::ZERO, reach: Reach(1.0), sweeps: 0 };
        commands.spawn_child(hull, (LocalTransform::from_xyz(0.0, 2.0, 0.0), radar));
    }
    let cargo = Cargo {
        goods: vec![Goods::Ore { tonnes: 40 }, Goods::Mail("north".into(), 'é')],
        seal: OnlyHashed(7, true),
        papers: OnlySerialized { duty: -3 },
        remark: "fragile".into(),
    };
    commands.spawn((ship(-4.0, 2), cargo, Docked, NoInterpolation));
}

#[system(group = Shutdown)]
fn say_goodbye(screen: &mut Screen) {
    screen.log.push("shutdown");
}

#[system(on_enter = Stage::Battle)]
fn begin_battle(commands: &mut Commands, score: &mut Score) {
    score.rounds += 1;
    for index in 0..4_u8 {
        let raider = ship(16.0 + f32::from(index), 1 + u32::from(index));
        commands.spawn((raider, Shield(index % 2), EndsWith(Stage::Battle)));
    }
}

#[system(on_exit = Stage::Harbour)]
fn undock(docked: &Query<Entity, With<Docked>>, commands: &mut Commands) {
    for entity in docked {
        commands.remove::<Docked>(entity);
    }
}

#[system(group = FixedStep, first)]
fn obey(orders: &mut EventReader<Order>, stage: &mut State<Stage>, commands: &mut Commands) {
    for order in orders.read() {
        match order {
            Order::Build(x) => _ = commands.spawn(ship(x, 3)),
            Order::Recentre => commands.shift_origin(Vec3::new(-8.0, 0.0, 0.0)),
            Order::Enter(next) => stage.set(next),
        }
    }
}

#[group(parent = FixedStep, after = obey, before = Upkeep, run_if = in_state(Stage::Battle))]
struct Combat;

#[system(group = Combat)]
fn steer(pilot: &Pilot, velocity: &mut Velocity, input: &Input<Key>) {
    let controls = input.player(pilot.0);
    velocity.0.x = controls.axis(Key::Steer);
    velocity.0.z += controls.motion(Key::Look);
}

#[system(group = Combat, after = steer, name = Fire)]
fn fire(
    pilot: &Pilot,
    at: &LocalTransform,
    input: &Input<Key>,
    targets: &Query<(Entity, &Armour), Without<Pilot>>,
    shots: &mut Local<usize>,
    commands: &mut Commands,
) {
    if input.player(pilot.0).just_pressed(Key::Fire) {
        **shots += 1;
        let target = targets.iter().nth(**shots % targets.len().max(1)).map(|(entity, _)| entity);
        let torpedo = Torpedo { fuse: Timer::once(Duration::from_millis(100)), target };
        commands.spawn((*at, PrevTransform::from(*at), Velocity(Vec3::X * 4.0), torpedo));
    }
}

#[group(parent = FixedStep, last, every = 2, crate = tickwork)]
struct Upkeep;

const SELDOM: u32 = 8;

#[system(group = FixedStep, after = Combat, every = SELDOM, with = [Armour, Velocity], without = [Pilot, Docked])]
fn recharge(entity: Entity, shield: Option<&mut Shield>, commands: &mut Commands) {
    match shield {
        Some(shield) => shield.0 = shield.0.min(1),
        None => commands.insert(entity, Shield(1)),
    }
}

#[system(group = Upkeep)]
fn sweep(radar: &mut Radar, time: &EcsTime) {
    radar.centre.x += time.delta();
    radar.reach.0 += 0.5;
    radar.sweeps += 1;
}

#[system(group = FixedStep, after = obey, run_if = [|time: &EcsTime| time.tick() == 2, in_state(Stage::Harbour)])]
fn raise_dust(world: &mut World) {
    world.spawn_batch((0..4_200).map(Dust));
}

#[system(group = Physics, parallel, before = count_dust)]
fn drift(
    entity: Entity,
    dust: &mut Dust,
    time: &EcsTime,
    settled: &mut EventWriter<Settled>,
    commands: &mut ParallelCommands,
) {
    dust.0 += 1;
    if time.tick() >= 4 {
        commands.despawn(entity);
    } else if dust.0 % 2_000 == 0 {
        settled.send(Settled(dust.0));
        commands.spawn(Shield((dust.0 / 2_000) as u8));
    }
}

#[system(group = Physics)]
fn count_dust(settled: &mut EventReader<Settled>, score: &mut Score) {
    for Settled(value) in settled.read() {
        score.dust = score.dust * 3 + u64::from(value);
    }
}

#[group(parent = Physics, first, repeat = 2)]
struct Motion;

#[system(group = Motion, without = Docked)]
fn fly(at: &mut [LocalTransform], velocities: &[Velocity], time: &EcsTime) {
    integrate_positions(at, velocities, |velocity| velocity.0, time.delta());
}

#[system(group = Motion, after = fly)]
fn slow(velocity: &mut Velocity, rules: &Rules) {
    velocity.0.z *= rules.drag;
}

#[system(group = Physics, after = Motion, with = Pilot)]
fn wrap(entity: Entity, at: &LocalTransform, commands: &mut Commands) {
    if at.position.y > 0.5 {
        commands.teleport(entity, at.with_position(at.position - Vec3::Y));
    }
}

#[system(group = Contacts, before = [damage, bury])]
fn detonate(
    entity: Entity,
    torpedo: &mut Torpedo,
    time: &EcsTime,
    hits: &mut EventWriter<Hit>,
    commands: &mut Commands,
) {
    if torpedo.fuse.tick(time).fired() {
        torpedo.target.into_iter().for_each(|target| hits.send(Hit(target)));
        commands.despawn(entity);
    }
}

#[system(group = Contacts)]
fn damage(
    hits: &mut EventReader<Hit>,
    ships: &mut Query<(&mut Armour, Option<&mut Shield>)>,
    score: &mut Score,
) {
    for Hit(target) in hits.read() {
        score.hits += 1;
        match ships.get_mut(target) {
            Some((_, Some(shield))) if shield.0 > 0 => shield.0 -= 1,
            Some((armour, _)) => armour.plates = armour.plates.saturating_sub(1),
            None => {}
        }
    }
}

#[system(group = Contacts, after = damage, changed = [Armour, Shield])]
fn bury(entity: Entity, armour: &Armour, score: &mut Score, commands: &mut Commands) {
    score.damaged += 1;
    if armour.plates == 0 {
        commands.queue(move |world| _ = world.despawn(entity));
    }
}

#[system(group = Contacts, after = bury, added = Torpedo)]
fn count_launches(_: Entity, score: &mut Score) {
    score.launched += 1;
}

#[system(group = Contacts, last)]
fn keep_score(
    wrecks: &mut EventReader<Removed<Armour>>,
    radars: &Query<Entity, With<Radar>>,
    locals: &Query<&LocalTransform>,
    tree: &Hierarchy,
    calendar: &WorldTime,
    time: &EcsTime,
    score: &mut Score,
) -> Result<(), String> {
    score.wrecks += wrecks.read().count() as u32;
    score.hours += calendar.hours_begun().count() as u32;
    score.played.tick(time);
    for radar in radars {
        let at = tree.world_transform(radar, |entity| locals.get(entity)).ok_or("no transform")?;
        score.height += at.position.y;
    }
    Ok(())
}

check_order![crate = tickwork, obey, Combat, steer, Fire, Upkeep, detonate, damage, bury];

#[system(group = ReadInput)]
fn count_frames(frames: &mut FrameCounter) {
    frames.0 += 1;
}

#[group(tag = Client)]
struct Interface;

#[system(group = Interface, added = Armour)]
fn dress(entity: Entity, commands: &mut Commands) {
    commands.insert(entity, Sprite(7));
}

#[system(group = Interface)]
fn flash(hits: &mut EventReader<Hit>, screen: &mut Screen, commands: &mut Commands) {
    for _ in hits.read() {
        screen.hits_heard += 1;
        commands.spawn_display((LocalTransform::IDENTITY, Flash));
    }
}

#[system(group = Interface, run_if = just_entered(Stage::Battle))]
fn hoist_banner(commands: &mut Commands) {
    commands.spawn_display((Banner, EndsWith(Stage::Battle)));
}

#[system(group = Interface)]
fn turn_page(clicks: &mut EventReader<Click>, page: &mut State<Page>) {
    if clicks.read().count() > 0 {
        page.set(Page::Options);
    }
}

#[system(group = Update, tag = [Client, Diagnostics])]
fn note_saves(outcomes: &mut EventReader<SaveOutcome>, _: &Saves, screen: &mut Screen) {
    screen.saves += outcomes.read().filter(|it| matches!(it, SaveOutcome::Saved(_))).count() as u32;
}

#[system(group = Presentation, after = Interpolate, tag = Client)]
fn cull(drawn: &Query<&RenderTransform, With<Sprite>>, screen: &mut Screen) {
    screen.drawn = drawn.iter().chunks().map(|chunk| chunk.len()).sum();
}

#[system(group = LateUpdate, tag = Client)]
fn draw_radar(radar: &Render<Radar>, previous: &Prev<Radar>) {
    assert!(radar.reach.0 >= previous.reach.0);
}

// The host.

const HALF_STEP: f64 = 1.0 / 128.0;
const LAST_TICK: u64 = 96;

fn builder() -> AppBuilder {
    let calendar = Calendar::new([("Ebb", 10), ("Flood", 12)], ["Work", "Rest"]).unwrap();
    let mut world_time = WorldTime::new(calendar);
    world_time.set_speed(14_400.0).unwrap();
    App::builder()
        .singleton(FixedConfig::from_hz(64.0).with_max_substeps(4))
        .singleton(Rules { drag: 0.5 })
        .singleton(State::new(Stage::Harbour))
        .singleton(world_time)
        .transient::<FrameCounter>()
}

fn client() -> App {
    builder().tag::<Client>().build().unwrap()
}

fn tick_of(app: &App) -> u64 {
    app.world().singleton::<EcsTime>().tick()
}

/// Gives the next tick its input and its orders.
fn feed(app: &mut App) {
    let tick = tick_of(app) + 1;
    for player in 0..2 {
        let mut input = PlayerInput::default();
        input.set_held(Key::Fire, (tick + 2 * u64::from(player)) % 5 == 0);
        input.set_axis(Key::Steer, (tick % 4) as f32 / 4.0 - f32::from(player));
        input.add_motion(Key::Look, (tick % 3) as f32);
        app.world_mut().singleton_mut::<Input<Key>>().player_mut(player).set_next_tick(input);
    }
    match tick {
        8 | 70 => app.world_mut().send(Order::Enter(Stage::Battle)),
        20 | 50 => app.world_mut().send(Order::Build(tick as f32)),
        40 => app.world_mut().send(Order::Recentre),
        88 => app.world_mut().send(Order::Enter(Stage::Harbour)),
        _ => {}
    }
}

/// Plays two frames to a tick, and checks each recorded checksum on the way.
fn play_to(app: &mut App, last: u64) {
    while tick_of(app) < last {
        feed(app);
        assert_eq!(app.tick_fixed(HALF_STEP).ticks() + app.tick_fixed(HALF_STEP).ticks(), 1);
        check(app);
    }
}

/// The generation and the index.
fn id(entity: Entity) -> (u64, u64) {
    (entity.to_bits() >> 32, entity.to_bits() & 0xffff_ffff)
}

fn rows(world: &World) -> Vec<(u64, u64)> {
    world.query::<Entity>().filter(|entity| !entity.is_display()).map(id).collect()
}

/// The checksum after each of these ticks.
const CHECKSUMS: [(u64, u64); 9] = [
    (0, 0x7b43f1e8e565ab1f),
    (3, 0x646fd45d25c4f5f8),
    (8, 0xfb57620734990f84),
    (16, 0xc429ac847fc29ba9),
    (32, 0x31f998f6aea92284),
    (41, 0x06d76174c1ac9982),
    (64, 0x1072f2569b3e6027),
    (80, 0x39f4e78224232340),
    (96, 0x7f469063da0ac69d),
];

/// The ids of all entities, in the order of their rows, after each of these ticks.
const ROWS: [(u64, &[(u64, u64)]); 6] = [
    (8, &[(1, 4), (2, 4204), (2, 4203), (2, 4202), (2, 4201), (1, 0), (1, 2), (1, 1), (1, 3),
        (1, 4205), (1, 4206), (1, 4207), (1, 4208)]),
    (32, &[(1, 4), (2, 4201), (2, 4203), (2, 4202), (1, 0), (1, 2), (3, 4199), (1, 1), (1, 3),
        (4, 4198), (4, 4200), (1, 4205), (1, 4206), (1, 4207), (1, 4208)]),
    (41, &[(2, 4201), (2, 4203), (2, 4202), (1, 0), (1, 2), (3, 4199), (1, 1), (1, 3), (2, 4),
        (5, 4198), (1, 4205), (1, 4206), (1, 4207), (1, 4208)]),
    (64, &[(2, 4201), (1, 0), (1, 2), (3, 4199), (3, 4202), (1, 1), (1, 3), (5, 4203), (5, 4),
        (1, 4205), (1, 4206), (1, 4207), (1, 4208)]),
    (80, &[(6, 4203), (6, 4198), (6, 4204), (2, 4197), (1, 0), (1, 2), (1, 1), (1, 3),
        (4, 4199), (4, 4202), (11, 4200), (1, 4205), (1, 4206), (1, 4207), (1, 4208)]),
    (96, &[(1, 0), (1, 2), (1, 1), (1, 3), (1, 4205), (1, 4206), (1, 4207), (1, 4208)]),
];

fn check(app: &App) {
    let tick = tick_of(app);
    if let Some((_, checksum)) = CHECKSUMS.iter().find(|(at, _)| *at == tick) {
        assert_eq!(app.checksum().unwrap(), *checksum, "the checksum of tick {tick}");
    }
    if let Some((_, ids)) = ROWS.iter().find(|(at, _)| *at == tick) {
        assert_eq!(rows(app.world()), *ids, "the rows of tick {tick}");
    }
}

#[test]
fn a_client_gives_the_released_checksums_ids_and_row_order() {
    let mut app = client();
    check(&app);
    play_to(&mut app, LAST_TICK);
    let (score, screen) = (app.world().singleton::<Score>(), app.world().singleton::<Screen>());
    assert_eq!((score.rounds, score.hours), (2, 6));
    assert_eq!(score.played.elapsed(), Duration::from_millis(1_500));
    assert_eq!([score.launched, score.hits, score.damaged, score.wrecks], [32, 32, 37, 11]);
    assert_eq!(screen.hits_heard, score.hits);
    assert_eq!(app.world().query::<&Flash>().count(), score.hits as usize);
    assert_eq!(screen.drawn, app.world().query::<&Armour>().count());
    assert_eq!(app.world().singleton::<FrameCounter>().0, 192);
}

#[test]
fn a_headless_server_gives_the_same() {
    let mut app = builder().headless().build().unwrap();
    while tick_of(&app) < LAST_TICK {
        feed(&mut app);
        app.step(1);
        check(&app);
    }
}

#[test]
fn the_sync_test_finds_nothing_and_changes_nothing() {
    let findings = Arc::new(Mutex::new(Vec::new()));
    let sink = Arc::clone(&findings);
    let report = move |error: tickwork::SystemError| sink.lock().unwrap().push(error.to_string());
    let mut app = builder().tag::<Client>().sync_test().on_error(report).build().unwrap();
    play_to(&mut app, LAST_TICK);
    assert_eq!(*findings.lock().unwrap(), [""; 0]);
}

#[test]
fn a_restored_snapshot_plays_on_to_the_same_results() -> Outcome {
    let (mut app, mut snapshot) = (client(), Snapshot::default());
    play_to(&mut app, 32);
    app.snapshot_into(&mut snapshot)?;
    let then = app.checksums()?;
    play_to(&mut app, 80);
    assert!(app.checksums()?.compare(&then).iter().any(|it| it.entity().is_some()));

    app.restore(&snapshot)?;
    assert_eq!((snapshot.tick(), app.checksums()?.total()), (Some(32), then.total()));
    play_to(&mut app, 64);
    app.forget_future();

    let mut other = client();
    other.restore(&app.snapshot()?)?;
    play_to(&mut other, LAST_TICK);
    Ok(())
}

#[test]
fn a_loaded_save_plays_on_to_the_same_results() -> Outcome {
    let mut app = client();
    play_to(&mut app, 32);
    let bytes = app.save()?;

    let later = builder().loadable::<EndsWith<Stage>>().save_limit(1 << 24);
    let mut later = later.discard_saved("Gone").rename_saved("shoot", "Fire").build()?;
    assert!(matches!(later.load(&[b'?'; 64]), Err(SaveError::NotASave)));
    later.load(&bytes)?;
    check(&later);
    assert_eq!(later.world().query::<&Armour>().count(), app.world().query::<&Armour>().count());
    play_to(&mut later, LAST_TICK);
    Ok(())
}

#[test]
fn a_save_that_was_asked_for_reaches_its_file() -> Outcome {
    let file = std::env::temp_dir().join(format!("tickwork-released-{}.sav", std::process::id()));
    let mut app = builder().tag::<Client>().tag::<Diagnostics>().build()?;
    play_to(&mut app, 15);
    app.world_mut().singleton_mut::<Saves>().save_to(&file);
    play_to(&mut app, 16);
    assert_eq!(app.world().singleton::<Screen>().saves, 1);

    let mut later = client();
    later.load_from(&file)?;
    std::fs::remove_file(&file)?;
    play_to(&mut later, 32);
    Ok(())
}

#[test]
fn frames_draw_between_ticks_and_never_across_a_teleport() -> Outcome {
    let mut app = client();
    let probe = app.world_mut().spawn(ship(0.0, 9));
    let drawn = |app: &App| app.world().get::<RenderTransform>(probe).unwrap().position;
    let frame = app.tick_fixed(3.0 * HALF_STEP);
    assert_eq!((frame.ticks(), frame.alpha(), frame.spilled()), (1, 0.5, false));
    assert_eq!(drawn(&app), Vec3::Y / 128.0);

    app.world_mut().teleport(probe, LocalTransform::from_xyz(5.0, 0.0, 0.0))?;
    app.tick_fixed(0.0);
    assert_eq!(drawn(&app), Vec3::X * 5.0);
    app.world_mut().shift_origin(Vec3::X);
    app.tick_fixed(0.0);
    assert_eq!(drawn(&app), Vec3::X * 6.0);

    app.tick_fixed(2.0 * HALF_STEP);
    assert!(app.world().query::<&Render<Radar>>().all(|it| (it.reach.0, it.sweeps) == (1.25, 1)));
    app.world_mut().shift_origin_with(|radar: &mut Radar| radar.centre.y += 3.0);
    *app.world_mut().singleton_mut::<InterpolationMode>() = InterpolationMode::Off;
    app.tick_fixed(0.0);
    assert!(app.world().query::<&Render<Radar>>().all(|it| (it.reach.0, it.centre.y) == (1.5, 3.0)));
    assert_eq!(drawn(&app), app.world().get::<LocalTransform>(probe).unwrap().position);
    Ok(())
}

#[test]
fn the_interface_is_no_part_of_the_simulation() {
    let mut app = client();
    play_to(&mut app, 10);
    app.world_mut().send(Click);
    let label = app.world_mut().spawn_display(LocalTransform::IDENTITY);
    play_to(&mut app, 16);
    assert!(label.is_display() && app.world().contains(label));
    assert!(app.world().singleton::<State<Page>>().is(Page::Options));
    assert_eq!(app.world().singleton::<State<Stage>>().get(), &Stage::Battle);
    assert_eq!(app.world().query::<&Banner>().count(), 1);
    play_to(&mut app, LAST_TICK);
    assert_eq!(app.world().query::<&Banner>().count(), 0);

    app.shutdown();
    assert_eq!(app.world().singleton::<Screen>().log, ["open", "startup", "shutdown", "close"]);
}

#[test]
fn a_press_between_ticks_reaches_exactly_one() {
    let mut app = client();
    let input = app.world_mut().singleton_mut::<Input<Key>>();
    input.press(Key::Fire);
    input.release(Key::Fire);
    input.set_axis(Key::Steer, 0.5);
    input.add_motion(Key::Look, 2.0);
    let mut next_tick = || {
        app.tick_fixed(HALF_STEP);
        app.tick_fixed(HALF_STEP);
        let seen = app.world().singleton::<Input<Key>>().of_tick();
        (seen.just_pressed(Key::Fire), seen.held(Key::Fire), seen.axis(Key::Steer), seen.motion(Key::Look))
    };
    assert_eq!([next_tick(), next_tick()], [(true, false, 0.5, 2.0), (false, false, 0.5, 0.0)]);
}

#[test]
fn the_clock_scales_pauses_and_caps() -> Outcome {
    let mut app = client();
    app.world_mut().singleton_mut::<EcsTime>().set_time_scale(2.0)?;
    assert_eq!(app.tick_fixed(HALF_STEP).ticks(), 1);
    app.world_mut().singleton_mut::<EcsTime>().set_paused(true);
    assert_eq!(app.tick_fixed(Duration::from_millis(50)).ticks(), 0);
    app.world_mut().singleton_mut::<EcsTime>().set_paused(false);
    let due = app.begin_frame(0.125_f32);
    app.step(due);
    assert_eq!((due, app.end_frame().spilled(), tick_of(&app)), (4, true, 5));

    let mut stepper = FixedStepper::new(FixedConfig::from_step(Duration::from_millis(20))?);
    assert_eq!([0.015, 0.015, 0.04].map(|delta| stepper.advance(delta)), [0, 1, 2]);
    assert_eq!((stepper.tick(), stepper.alpha()), (3, 0.5));

    let mut timer = Timer::repeating(0.25);
    assert_eq!(timer.tick(&EcsTime::with_delta(0.625)).count(), 2);
    assert_eq!((timer.fraction(), timer.remaining()), (0.5, Duration::from_millis(125)));
    Ok(())
}

#[test]
fn the_calendar_counts_dates() -> Outcome {
    let calendar = Calendar::gregorian();
    let evening = HoursTime::new(22, 30, 0.0, TimeUnits::ORDINARY)?;
    let start = GameDateTime::new(calendar.date(2024, 2, 28)?, evening);
    let later = calendar.add(start, GameTimeDuration::new(1, 2, 0, 0.0, calendar.units())?)?;
    assert_eq!((later.date().month(), later.date().day(), later.time().minute()), (3, 1, 30));
    assert_eq!(calendar.between(start, later)?.as_secs_f64(), 26.0 * 3_600.0);
    assert_eq!(TimeFormat::default().format(later, &calendar)?, "01 / 03 / 2024 00 : 30 : 00");
    assert!(calendar.date(2023, 2, 29).is_err());
    Ok(())
}

#[test]
fn a_bare_world_gives_the_released_ids_and_row_order() -> Outcome {
    let mut world = World::new();
    let ships = world.spawn_batch((0..6).map(|index| ship(index as f32, index)));
    world.despawn(ships[1])?;
    world.insert(ships[0], (Docked, Shield(2)))?;
    world.insert(ships[3], Shield(1))?;
    assert!(world.remove::<Velocity>(ships[4])?.is_some());
    let buoy = world.spawn(LocalTransform::from_xyz(0.0, 1.0, 0.0));
    let label = world.spawn_display(Flash);
    assert_eq!(rows(&world), [(1, 0), (1, 4), (1, 3), (1, 2), (1, 5), (2, 1)]);
    assert_eq!(id(label), (1, 1 << 31));
    assert_eq!(Entity::from_bits(buoy.to_bits()), Some(buoy));
    assert_eq!(world.despawn(ships[1]).unwrap_err().entity(), ships[1]);

    world.query_filtered_mut::<&mut Armour, With<Shield>>().for_each(|it| it.plates += 10);
    assert_eq!(world.get::<Armour>(ships[3]).unwrap().plates, 13);
    assert!(matches!(world.query::<&Shield>().single(), Err(QueryError::NotOne(2))));

    world.set_parent(buoy, ships[5])?;
    assert!(matches!(world.set_parent(ships[5], buoy), Err(HierarchyError::Loop { .. })));
    assert_eq!(world.singleton::<Hierarchy>().children(ships[5]).collect::<Vec<_>>(), [buoy]);
    assert_eq!(world.world_transform(buoy).unwrap().position, Vec3::new(5.0, 1.0, 0.0));
    world.despawn(ships[5])?;
    assert!(!world.contains(buoy));

    world.run::<undock>();
    assert!(world.get::<Docked>(ships[0]).is_none());
    Ok(())
}

#[test]
fn a_system_is_still_a_plain_function() {
    let (mut score, mut settled) = (Score::default(), [Settled(1), Settled(2)].into_iter().collect());
    count_dust(&mut settled, &mut score);
    assert_eq!((score.dust, settled.len()), (5, 0));
}

#[test]
fn the_builder_selects_systems_and_the_schedule_lists_them() -> Outcome {
    assert!(App::new().is_err(), "`Rules` is manual");
    let app = client();
    let schedule = app.schedule();
    assert_eq!(schedule.systems_in::<Combat>(), ["steer", "Fire"]);
    assert_eq!(
        schedule.systems_in::<phase::Contacts>(),
        ["detonate", "damage", "bury", "count_launches", "keep_score"]
    );
    assert!(!schedule.ambiguities().iter().any(|it| (it.earlier(), it.later()) == ("fly", "slow")));
    assert!(schedule.why::<fly, slow>().contains("slow"));
    for text in [schedule.to_string(), schedule.to_graphviz(), schedule.to_mermaid()] {
        assert!(text.contains("detonate"));
    }
    assert_eq!(schedule.fingerprint(), builder().headless().build()?.schedule().fingerprint());

    let chosen = builder().only(module_path!()).require(module_path!()).link::<(fly, slow)>();
    let chosen = chosen.exclude::<slow>().order::<wrap, drift>();
    let chosen = chosen.run_if::<wrap, _>(|rules: &Rules| rules.drag > 0.0).build()?;
    assert_eq!(chosen.schedule().systems_in::<Physics>(), ["fly", "wrap", "drift", "count_dust"]);

    let mut timed = App::builder().systems::<(fly,)>().timings(|| Duration::ZERO).build()?;
    timed.step(3);
    assert!(timed.take_timings().iter().any(|it| (it.system(), it.runs()) == ("fly", 6)));
    Ok(())
}

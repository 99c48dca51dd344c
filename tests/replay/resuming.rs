//! A game starts again under edited code, and is back at the same tick. Each module is one build.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use tickwork::prelude::*;
use tickwork::replay::{Recording, Replay, ReplayError};

use crate::{folder, quarry};

/// A shop that earns a wage in each tick and a tip while a key is held, and sells on orders.
macro_rules! build {
    ($name:ident { $($field:tt)* } wage: $wage:expr, reader: $reader:ident($($pace:tt)*), $($more:item)*) => {
        pub mod $name {
            use serde::{Deserialize, Serialize};
            use tickwork::prelude::*;

            #[derive(Action, Clone, Copy)]
            pub enum Key {
                Smile,
            }

            #[singleton]
            #[derive(Clone, Default, Serialize, Deserialize)]
            pub struct Till {
                pub gold: u64,
                pub sold: u64,
                $($field)*
            }

            #[derive(Event, Clone, Serialize, Deserialize)]
            #[event(input)]
            pub struct Sell(pub u64);

            #[system(group = FixedStep)]
            fn earn(till: &mut Till, input: &Input<Key>, time: &EcsTime) {
                let wage: fn(u64) -> u64 = $wage;
                till.gold += wage(time.tick()) + 100 * u64::from(input.held(Key::Smile));
            }

            #[system(group = Physics, $($pace)*)]
            fn $reader(orders: &mut EventReader<Sell>, total: &mut Local<u64>, till: &mut Till) {
                **total += orders.read().map(|Sell(amount)| amount).sum::<u64>();
                till.sold = **total;
            }

            $($more)*

            pub fn builder() -> AppBuilder {
                App::builder().only(module_path!())
            }

            #[allow(dead_code, reason = "not every test asks")]
            pub fn till(app: &App) -> (u64, u64) {
                let till = app.world().singleton::<Till>();
                (till.gold, till.sold)
            }
        }
    };
}

build!(first {} wage: |_| 1, reader: sell(),);
build!(raise_at_40 {} wage: |tick| if tick < 40 { 1 } else { 3 }, reader: sell(),);
build!(bonus_at_70 {} wage: |tick| if tick == 70 { 1001 } else { 1 }, reader: sell(),);
build!(new_field { pub gems: u32 } wage: |_| 1, reader: sell(),);
build!(default_field { #[serde(default)] pub gems: u32 } wage: |_| 1, reader: sell(),
    #[system(group = Contacts)]
    fn mine(till: &mut Till) {
        till.gems += 1;
    }
);
build!(new_field_and_raise { pub gems: u32 } wage: |tick| 1 + u64::from(tick >= 40), reader: sell(),);
build!(renamed {} wage: |_| 1, reader: trade(),);
build!(slow_reader {} wage: |_| 1, reader: sell(every = 25),);
build!(crashes_at_30 {} wage: |tick| if tick == 30 { panic!("no wage") } else { 1 }, reader: sell(),);
build!(second_reader {} wage: |_| 1, reader: sell(),
    #[singleton]
    #[derive(Clone, Default, Serialize, Deserialize)]
    pub struct Receipts(pub Vec<(Option<u8>, u64)>);

    #[system(group = Contacts)]
    fn note(orders: &mut EventReader<Sell>, receipts: &mut Receipts) {
        receipts.0.extend(orders.read_with_player().map(|(player, Sell(amount))| (player, amount)));
    }
);
build!(rich_start {} wage: |_| 1, reader: sell(),
    #[system(group = Startup)]
    fn inherit(till: &mut Till) {
        till.gold = 5000;
    }
);

/// Sells 7 before each tenth tick, and smiles in the ticks from 28 to 30.
fn feed(app: &mut App, tick: u64) {
    if tick.is_multiple_of(10) {
        app.world_mut().send_as(2, first::Sell(7));
    }
    let input = app.world_mut().singleton_mut::<Input<first::Key>>();
    input.set_held(first::Key::Smile, (28..=30).contains(&tick));
}

/// Leaves a recording of the first build in which `till` ends at `(ticks + 300, 7 * (ticks / 10))`.
fn play_first(builder: AppBuilder, ticks: u64) {
    let mut app = builder.build().unwrap();
    for tick in 1..=ticks {
        feed(&mut app, tick);
        app.step(1);
    }
}

fn recorded(test: &str, ticks: u64) -> std::path::PathBuf {
    let path = folder(test).join("new folder/dev.twr");
    play_first(first::builder().resume(&path), ticks);
    path
}

fn tick(app: &App) -> u64 {
    app.world().singleton::<EcsTime>().tick()
}

fn report(app: &App) -> String {
    app.resumed().unwrap().to_string()
}

fn files_beside(path: &Path) -> Vec<Vec<u8>> {
    let files = fs::read_dir(path.parent().unwrap()).unwrap();
    files.map(|file| fs::read(file.unwrap().path()).unwrap()).collect()
}

#[test]
fn an_unchanged_game_goes_on_as_if_it_had_never_stopped() {
    let path = folder("unchanged").join("dev.twr");
    let mut plain = quarry::builder().build().unwrap();
    for ticks in [1..=40, 41..=47, 48..=100] {
        let mut app = quarry::builder().resume(&path).build().unwrap();
        let resumed = app.resumed().map(|it| (it.tick(), it.first_change()));
        assert_eq!(resumed, (*ticks.start() > 1).then(|| (u64::from(ticks.start() - 1), None)));
        assert_eq!(quarry::play(&mut app, ticks.clone()), quarry::play(&mut plain, ticks));
    }
    let recording = Recording::read_from(&path).unwrap();
    assert_eq!((recording.first_tick(), recording.last_tick()), (0, 100));
    Replay::new(quarry::builder().build().unwrap(), recording).unwrap().verify().unwrap();
}

#[test]
fn a_changed_rule_is_reported_with_its_tick_its_system_and_its_value() {
    let path = recorded("rule", 100);
    let app = raise_at_40::builder().resume(&path).build().unwrap();
    assert_eq!((tick(&app), raise_at_40::till(&app)), (100, (39 + 3 * 61 + 300, 70)));
    assert_eq!(
        report(&app),
        "resumed at tick 100\n\
         the first tick that came out differently is 40\n  \
           tick 40: `earn` changed `Till.gold` from 339 to 342\n\
         at tick 100:\n  \
           `Till.gold` is 522, and was 400"
    );
    drop(app);
    let again = raise_at_40::builder().resume(&path).build().unwrap();
    assert_eq!(report(&again), "resumed at tick 100\nevery tick came out as recorded");
}

#[test]
fn todays_startup_runs_in_place_of_the_recorded_one() {
    let app = rich_start::builder().resume(recorded("startup", 50)).build().unwrap();
    assert_eq!(rich_start::till(&app), (5350, 35));
    assert_eq!(app.resumed().unwrap().first_change(), Some(0));
    assert!(report(&app).ends_with("`Till.gold` is 5000, and was 0"), "{}", report(&app));
}

#[test]
fn a_new_field_or_a_renamed_system_is_no_change() {
    let app = new_field::builder().resume(recorded("field", 50)).build().unwrap();
    assert_eq!((new_field::till(&app), app.resumed().unwrap().first_change()), ((350, 35), None));

    let app = renamed::builder().resume(recorded("renamed", 50)).build().unwrap();
    assert_eq!(renamed::till(&app), (350, 35));
    assert_eq!(report(&app), "resumed at tick 50\nevery tick came out as recorded");
}

#[test]
fn a_new_field_does_not_hide_the_tick_at_which_a_rule_differs() {
    let app = new_field_and_raise::builder().resume(recorded("both", 50)).build().unwrap();
    assert_eq!(app.resumed().unwrap().first_change(), Some(40));
}

#[test]
fn after_a_field_is_removed_the_saves_are_compared() {
    let path = folder("removed").join("dev.twr");
    let record = || {
        _ = fs::remove_file(&path);
        let builder = new_field::builder().record_save_period(Duration::from_millis(500));
        builder.resume(&path).build().unwrap().step(100);
    };
    record();
    let app = first::builder().resume(&path).build().unwrap();
    assert_eq!(app.resumed().unwrap().first_change(), None);
    assert!(report(&app).ends_with("they agree up to the last, of tick 100"), "{}", report(&app));
    record();
    let app = raise_at_40::builder().resume(&path).build().unwrap();
    assert_eq!(app.resumed().unwrap().first_change(), Some(60));
}

#[test]
fn each_order_reaches_each_of_todays_readers_once() {
    let app = second_reader::builder().resume(recorded("reader", 35)).build().unwrap();
    assert_eq!(app.world().singleton::<second_reader::Receipts>().0, [(Some(2), 7); 3]);

    let path = recorded("pace", 99);
    let mut app = slow_reader::builder().resume(&path).build().unwrap();
    app.step(1);
    assert_eq!(slow_reader::till(&app).1, 63);
    drop(app);
    assert_eq!(first::till(&first::builder().resume(&path).build().unwrap()).1, 63);
}

#[test]
fn the_tick_that_panicked_runs_next_with_its_input_and_its_orders() {
    let path = folder("panic").join("dev.twr");
    let mut app = crashes_at_30::builder().resume(&path).build().unwrap();
    app.step(29);
    app.world_mut().send(crashes_at_30::Sell(7));
    app.world_mut().singleton_mut::<Input<crashes_at_30::Key>>().press(crashes_at_30::Key::Smile);
    catch_unwind(AssertUnwindSafe(move || app.step(1))).unwrap_err();

    // A start that runs no tick loses nothing.
    drop(crashes_at_30::builder().resume(&path).build().unwrap());
    let mut app = first::builder().resume(&path).build().unwrap();
    assert!(
        report(&app).starts_with("resumed at tick 29; tick 30 never ended"),
        "{}",
        report(&app)
    );
    assert_eq!(app.tick_fixed(2.0 / 60.0).ticks(), 2);
    assert_eq!(first::till(&app), (131, 7));
    drop(app);
    let app = first::builder().resume(&path).build().unwrap();
    assert_eq!(report(&app), "resumed at tick 31\nevery tick came out as recorded");
}

#[test]
fn an_edit_that_panics_on_the_way_leaves_the_file_as_it_was() {
    let path = recorded("new panic", 50);
    let before = files_beside(&path);
    catch_unwind(|| crashes_at_30::builder().resume(&path).build()).unwrap_err();
    assert_eq!(files_beside(&path), before);
}

#[test]
fn what_the_host_has_done_is_applied_as_recorded_and_named() {
    let path = folder("host").join("dev.twr");
    let mut app = first::builder().resume(&path).build().unwrap();
    app.world_mut().singleton_mut::<first::Till>().gold = 1000;
    app.step(20);
    app.world_mut().singleton_mut::<first::Till>().gold = 2000;
    app.step(10);
    app.world_mut().spawn(LocalTransform::IDENTITY);
    app.step(5);
    let save = app.save().unwrap();
    app.step(9);
    app.load(&save).unwrap();
    app.step(15);
    drop(app);

    // The second start finds the same in the recording that the first has made.
    for _ in 0..2 {
        let app = rich_start::builder().resume(&path).build().unwrap();
        assert_eq!((rich_start::till(&app), app.world().len()), ((2030, 0), 1));
        assert!(app.resumed().unwrap().may_hide_changes());
        assert_eq!(
            report(&app),
            "resumed at tick 50\n\
             it began from the recorded start, and not from today's Startup, since the host had set that up\n\
             every tick came out as recorded\n\
             the host's edits were applied as recorded, and may hide a change:\n  \
               the whole game, by a load or a restore, before tick 36\n  \
               the whole game, for a change to its entities or their links, before tick 31\n  \
               `Till` before tick 21"
        );
    }
}

#[test]
fn an_edit_just_after_a_load_is_not_taken_for_a_change() {
    let path = folder("edit after load").join("dev.twr");
    let mut app = first::builder().resume(&path).build().unwrap();
    app.step(5);
    app.load(&app.save().unwrap()).unwrap();
    app.world_mut().singleton_mut::<first::Till>().gold = 1000;
    app.step(5);
    drop(app);
    let app = first::builder().resume(&path).build().unwrap();
    assert_eq!((first::till(&app).0, app.resumed().unwrap().first_change()), (1005, None));
}

#[test]
fn a_host_that_only_borrows_before_the_first_tick_has_not_set_the_game_up() {
    let path = folder("borrow").join("dev.twr");
    let mut app = first::builder().resume(&path).build().unwrap();
    app.world_mut().singleton_mut::<first::Till>();
    app.tick_fixed(0.0);
    app.step(5);
    drop(app);
    assert_eq!(rich_start::till(&rich_start::builder().resume(&path).build().unwrap()).0, 5005);
}

#[test]
fn a_recording_that_cannot_be_played_is_kept_and_the_game_starts_afresh() {
    let path = folder("afresh").join("dev.twr");
    let mut app = first::builder().resume(&path).build().unwrap();
    app.step(20);
    app.world_mut().singleton_mut::<first::Till>().gold = 0;
    app.step(20);
    drop(app);
    let without_gems = fs::read(&path).unwrap();
    let mut damaged = without_gems.clone();
    damaged[60] ^= 1;

    for (old, cause) in [(without_gems, "gems"), (damaged, "damaged"), (b"?".to_vec(), "not a rec")]
    {
        fs::write(&path, &old).unwrap();
        let mut app = new_field::builder().resume(&path).build().unwrap();
        assert!(app.resumed().is_none());
        assert!(
            app.resume_error().unwrap().to_string().contains(cause),
            "{:?}",
            app.resume_error()
        );
        app.step(3);
        assert_eq!((tick(&app), new_field::till(&app)), (3, (3, 0)));
        drop(app);
        assert!(files_beside(&path).contains(&old));
        let app = new_field::builder().resume(&path).build().unwrap();
        assert_eq!(report(&app), "resumed at tick 3\nevery tick came out as recorded");
    }
}

#[test]
fn only_the_last_seconds_run_again_on_request_and_the_earlier_input_is_kept() {
    let path = folder("last").join("dev.twr");
    let second = Duration::from_secs(1);
    play_first(first::builder().record_save_period(second).resume(&path), 200);

    let (sender, shown) = mpsc::channel();
    let builder =
        raise_at_40::builder().on_resume_progress(move |now, last| _ = sender.send((now, last)));
    let mut app = builder.resume_last(&path, second).build().unwrap();
    assert!(shown.try_iter().eq((121..=200).map(|tick| (tick, 200))));
    assert_eq!(raise_at_40::till(&app), (120 + 3 * 80 + 300, 140));
    let said = "only the last 80 ticks ran again, from the recorded save of tick 120";
    assert!(report(&app).contains(said), "{}", report(&app));
    app.world_mut().singleton_mut::<Input<raise_at_40::Key>>().press(raise_at_40::Key::Smile);
    app.step(1);
    drop(app);
    assert_eq!(first::till(&first::builder().resume(&path).build().unwrap()), (601, 140));
}

#[test]
fn every_tick_runs_again_if_the_last_saves_do_not_load() {
    let path = folder("last fails").join("dev.twr");
    let second = Duration::from_secs(1);
    play_first(first::builder().record_save_period(second).resume(&path), 200);
    let app = new_field::builder().resume_last(&path, second).build().unwrap();
    assert_eq!(new_field::till(&app), (500, 140));
    assert!(report(&app).contains("every tick ran again"), "{}", report(&app));
}

mod noisy {
    use serde::{Deserialize, Serialize};
    use tickwork::Saves;
    use tickwork::prelude::*;

    #[derive(States, Clone, Copy, Debug, PartialEq, Default, Serialize, Deserialize)]
    pub enum Screen {
        #[default]
        Menu,
        Playing,
    }

    #[derive(Event, Clone)]
    pub struct Bang;

    #[derive(Component)]
    pub struct Shown(pub &'static str);

    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Shell;

    #[singleton(transient)]
    #[derive(Default)]
    pub struct Noticed {
        pub save_to: std::path::PathBuf,
        pub sounds: usize,
    }

    #[system(on_enter = Screen::Menu)]
    fn show_menu(commands: &mut Commands) {
        commands.spawn_display((Shown("menu"), EndsWith(Screen::Menu)));
    }

    #[system(on_enter = Screen::Playing)]
    fn show_score(commands: &mut Commands) {
        commands.spawn_display((Shown("score"), EndsWith(Screen::Playing)));
    }

    #[system(group = FixedStep)]
    fn fire(world: &mut World) {
        let shell = world.spawn(Shell);
        world.despawn(shell).unwrap();
        world.spawn_display(Shown("spark"));
        world.send(Bang);
        let is_live = !world.singleton::<EcsTime>().is_replay();
        world.singleton_mut::<Noticed>().sounds += usize::from(is_live);
        if world.singleton::<EcsTime>().tick() == 5 {
            world.singleton_mut::<State<Screen>>().set(Screen::Playing);
            world.singleton_mut::<EcsTime>().set_paused(true);
            let path = world.singleton_mut::<Noticed>().save_to.clone();
            world.singleton_mut::<Saves>().save_to(path);
        }
    }

    #[system]
    fn listen(
        bangs: &mut EventReader<Bang>,
        removed: &mut EventReader<Removed<Shell>>,
        noticed: &mut Noticed,
    ) {
        noticed.sounds += bangs.read().count() + removed.read().count();
    }
}

#[test]
fn the_ticks_that_run_again_write_no_save_and_make_no_sound() {
    use noisy::{Noticed, Shown};
    let folder = folder("noisy");
    let (path, save) = (folder.join("dev.twr"), folder.join("auto.sav"));
    let build = || {
        let builder = App::builder().only(concat!(module_path!(), "::noisy")).resume(&path);
        builder.singleton(Noticed { save_to: save.clone(), sounds: 0 }).build().unwrap()
    };
    build().step(10);
    fs::remove_file(&save).unwrap();

    let mut app = build();
    app.tick_fixed(0.0);
    assert_eq!(app.world().singleton::<Noticed>().sounds, 0);
    assert_eq!(app.world().query::<&Shown>().map(|it| it.0).collect::<Vec<_>>(), ["score"]);
    assert_eq!(app.tick_fixed(1.0 / 60.0).ticks(), 1);
    assert_eq!(app.world().singleton::<Noticed>().sounds, 3);
    drop(app);
    assert!(!save.exists());
}

fn replay_in(builder: AppBuilder, ticks: u32) -> Replay {
    let mut app = first::builder().record().build().unwrap();
    app.step(ticks);
    crate::replay_of(&app, builder)
}

#[test]
fn a_seek_in_another_build_does_not_jump_over_a_tick_that_differs() {
    for tick in [480, 1000] {
        let mut replay = replay_in(bonus_at_70::builder(), 1000);
        assert_eq!(replay.seek(tick).unwrap_err().tick(), Some(70));
        replay.allow_divergence();
        replay.seek(990).unwrap();
        assert_eq!(bonus_at_70::till(replay.app()).0, 1990);
    }
}

#[test]
fn a_replay_judges_only_what_was_recorded_and_keeps_what_is_new_right() {
    let mut replay = replay_in(default_field::builder(), 1000);
    replay.verify().unwrap();
    replay.seek(500).unwrap();
    assert_eq!(replay.app().world().singleton::<default_field::Till>().gems, 500);

    replay_in(second_reader::builder(), 50).verify().unwrap();
    replay_in(renamed::builder(), 50).verify().unwrap();
    let error = replay_in(raise_at_40::builder(), 50).verify().unwrap_err();
    assert!(matches!(error, ReplayError::Diverged { tick: 40, .. }));
}

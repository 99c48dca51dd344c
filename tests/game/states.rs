//! States, and the entities that end with them.

use tickwork::prelude::*;

use crate::support::{Log, STEP, app_of, log, set_paused};

#[derive(States, Clone, Copy, Debug, PartialEq, Default)]
enum Screen {
    #[default]
    Menu,
    Playing,
}

#[derive(States, Clone, PartialEq, Default)]
struct Paused(bool);

#[system(on_enter = Screen::Menu)]
fn show_menu(log: &mut Log) {
    log.note("enter menu");
}

#[system(on_enter = Screen::Playing)]
fn build_level(commands: &mut Commands, log: &mut Log) {
    let ship = commands.spawn(EndsWith(Screen::Playing));
    let flame = commands.spawn_display(());
    commands.set_parent(flame, ship);
    commands.spawn_display(EndsWith(Screen::Playing));
    log.note("enter playing");
}

#[system(on_exit = Screen::Playing)]
fn tally(level: &Query<&EndsWith<Screen>>, log: &mut Log) {
    log.note(format_args!("exit playing with {}", level.len()));
}

type Game = (show_menu, build_level, tally);

fn go_to<S: States>(app: &mut App, state: S) -> Vec<String> {
    app.world_mut().singleton_mut::<State<S>>().set(state);
    app.tick_fixed(0.0);
    log(app)
}

#[test]
fn the_first_state_is_entered_while_the_app_is_built() {
    assert_eq!(log(&mut app_of::<Game>()), ["enter menu"]);
    let mut app =
        App::builder().systems::<Game>().singleton(State::new(Screen::Playing)).build().unwrap();
    assert_eq!(log(&mut app), ["enter playing"]);
}

#[test]
fn pausing_keeps_the_level_and_entering_again_restarts_it() {
    let mut app = app_of::<Game>();
    go_to(&mut app, Screen::Playing);
    let level: Vec<_> = app.world().query::<Entity>().collect();
    assert!(go_to(&mut app, Paused(true)).is_empty());
    assert!(app.world().query::<Entity>().eq(level.iter().copied()));

    assert_eq!(go_to(&mut app, Screen::Playing), ["exit playing with 1", "enter playing"]);
    assert!(level.iter().all(|&old| !app.world().contains(old)));
    assert_eq!(app.world().len(), 3);
    assert_eq!(go_to(&mut app, Screen::Menu), ["exit playing with 1", "enter menu"]);
    assert!(app.world().is_empty());
}

#[test]
fn a_change_asked_for_in_a_tick_comes_at_the_end_of_that_tick() {
    #[system(group = FixedStep, run_if = in_state(Screen::Menu))]
    fn start(screen: &mut State<Screen>) {
        screen.set(Screen::Playing);
    }

    #[system(group = Contacts)]
    fn watch(screen: &State<Screen>, log: &mut Log) {
        log.note(format_args!("{:?}", screen.get()));
    }

    for frames in [1, 3, 12] {
        let mut app = app_of::<(start, watch, build_level)>();
        (0..frames).for_each(|_| _ = app.tick_fixed(3.0 * STEP / f64::from(frames)));
        assert_eq!(log(&mut app), ["Menu", "enter playing", "Playing", "Playing"]);
    }
}

#[test]
fn a_change_asked_for_in_a_pause_comes_at_the_end_of_that_phase() {
    #[system(group = Update)]
    fn click(screen: &mut State<Screen>) {
        screen.set(Screen::Playing);
    }

    #[system(group = Presentation, run_if = in_state(Screen::Playing))]
    fn draw(log: &mut Log) {
        log.note("draw");
    }

    let mut app = app_of::<(click, draw, build_level)>();
    set_paused(&mut app, true);
    app.tick_fixed(STEP);
    assert_eq!(log(&mut app), ["enter playing", "draw"]);
}

#[test]
#[should_panic(expected = "states have changed 64 times in a row")]
fn states_that_ask_for_each_other_for_ever_are_an_error() {
    #[system(on_enter = Screen::Menu)]
    fn again(screen: &mut State<Screen>) {
        screen.set(Screen::Menu);
    }

    app_of::<again>();
}

#[test]
fn a_transient_state_is_no_part_of_the_simulation() {
    #[derive(States, Clone, PartialEq, Default)]
    #[states(transient)]
    enum Page {
        #[default]
        Main,
        Options,
    }

    #[system(group = Update, run_if = just_entered(Page::Options))]
    fn show_options(commands: &mut Commands) {
        commands.spawn_display(EndsWith(Page::Options));
    }

    let turn_to = |app: &mut App, page| {
        app.world_mut().singleton_mut::<State<Page>>().set(page);
        app.tick_fixed(0.0);
    };
    let mut app = App::builder().systems::<show_options>().sync_test().build().unwrap();
    let (snapshot, save) = (app.snapshot().unwrap(), app.save().unwrap());
    let checksum = app.checksum().unwrap();
    turn_to(&mut app, Page::Options);
    assert_eq!(app.checksum(), Ok(checksum));

    app.restore(&snapshot).unwrap();
    app.load(&save).unwrap();
    app.tick_fixed(STEP);
    assert!(app.world().singleton::<State<Page>>().is(Page::Options));
    assert_eq!(app.world().query::<&EndsWith<Page>>().count(), 1);
    turn_to(&mut app, Page::Main);
    assert_eq!(app.world().query::<&EndsWith<Page>>().count(), 0);
}

#[test]
fn when_kinds_of_state_change_together_every_exit_comes_before_any_entry() {
    // `Paused` sorts before `Screen`, and `Tool` after it.
    #[derive(States, Clone, PartialEq, Default)]
    struct Tool(u8);

    #[system(on_enter = Paused(true))]
    fn dim(log: &mut Log) {
        log.note("enter paused");
    }

    #[system(on_exit = Tool(0))]
    fn holster(log: &mut Log) {
        log.note("exit tool");
    }

    let mut app = app_of::<(Game, dim, holster)>();
    log(&mut app);
    app.world_mut().singleton_mut::<State<Paused>>().set(Paused(true));
    app.world_mut().singleton_mut::<State<Tool>>().set(Tool(1));
    assert_eq!(go_to(&mut app, Screen::Playing), ["exit tool", "enter playing", "enter paused"]);

    let backwards = App::builder().systems::<(dim, holster)>().order::<dim, holster>();
    let error = backwards.build().unwrap_err().to_string();
    assert!(error.contains("`holster` is ordered after `dim`, but every `on_exit`"), "{error}");
}

#[test]
fn an_entry_that_panicked_does_not_run_again_when_another_kind_changes() {
    #[system(on_enter = Screen::Playing)]
    fn fail(log: &mut Log) {
        log.note("tried");
        panic!("no level");
    }

    let mut app = app_of::<fail>();
    let entry = std::panic::AssertUnwindSafe(|| go_to(&mut app, Screen::Playing));
    assert!(std::panic::catch_unwind(entry).is_err());
    assert_eq!(go_to(&mut app, Paused(true)), ["tried"]);
}

#[test]
fn a_group_that_discards_events_starts_without_those_of_the_last_state() {
    #[derive(Event, Clone)]
    struct Click(&'static str);

    #[group(parent = FixedStep, run_if = in_state(Screen::Playing), discard_events)]
    struct Play;

    #[system(group = Play, every = 2)]
    fn build(clicks: &mut EventReader<Click>, log: &mut Log) {
        clicks.read().for_each(|click| log.note(format_args!("build {}", click.0)));
    }

    #[system(group = FixedStep, run_if = in_state(Screen::Playing))]
    fn hoard(clicks: &mut EventReader<Click>, log: &mut Log) {
        clicks.read().for_each(|click| log.note(format_args!("hoard {}", click.0)));
    }

    let mut app = app_of::<(build, hoard)>();
    app.world_mut().send(Click("early"));
    app.step(2);
    app.world_mut().send(Click("just before"));
    go_to(&mut app, Screen::Playing);
    app.world_mut().send(Click("in play"));
    app.step(2);
    let expected = ["hoard early", "hoard just before", "hoard in play", "build in play"];
    assert_eq!(log(&mut app), expected);
}

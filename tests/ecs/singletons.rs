//! Singletons: made by default, given by hand, or bound to a thread.

use std::cell::Cell;
use std::rc::Rc;
use std::thread;

use tickwork::prelude::*;

use crate::support::panic_of;

#[singleton]
#[derive(Default)]
struct Score(u32);

#[singleton(manual)]
struct Level(u32);

#[singleton(manual, transient)]
struct Window(Rc<Cell<u32>>);

#[system(group = FixedStep)]
fn earn(score: &mut Score, level: &Level) {
    score.0 += level.0;
}

#[test]
fn a_build_that_lacks_a_manual_singleton_fails_by_name() {
    #[system(run_if = |level: &Level| level.0 > 1)]
    fn gated() {}

    let error = App::builder().systems::<earn>().build().unwrap_err();
    assert!(
        format!("{error:?}").starts_with("`earn` cannot run: the singleton `Level` has no value")
    );
    assert!(App::builder().systems::<gated>().build().is_err());
}

#[test]
fn the_builder_or_startup_can_give_a_singleton_its_value() {
    #[system(group = Startup)]
    fn load(world: &mut World) {
        world.set_singleton(Level(5));
    }

    let mut given =
        App::builder().systems::<earn>().singleton(Level(3)).singleton(Score(10)).build().unwrap();
    let mut loaded = App::builder().systems::<(earn, load)>().build().unwrap();
    given.step(2);
    loaded.step(2);
    assert_eq!([&given, &loaded].map(|app| app.world().singleton::<Score>().0), [16, 10]);
}

#[test]
fn an_optional_singleton_is_none_until_it_is_set() {
    #[system(group = FixedStep)]
    fn guess(score: &mut Score, level: Option<&Level>) {
        score.0 += level.map_or(1, |level| level.0);
    }

    let mut app = App::builder().systems::<guess>().build().unwrap();
    app.step(1);
    assert!(panic_of(|| app.world().singleton::<Level>().0).contains("`Level` has no value"));
    app.world_mut().set_singleton(Level(10));
    app.step(1);
    assert_eq!(app.world().singleton::<Score>().0, 11);
}

#[test]
fn an_app_moves_between_threads_but_a_singleton_that_is_not_send_does_not() {
    #[system]
    fn draw(window: &Window) {
        window.0.set(window.0.get() + 1);
    }

    let frames = Rc::new(Cell::new(0));
    let build = || {
        App::builder()
            .systems::<(earn, draw)>()
            .singleton(Level(1))
            .singleton(Window(frames.clone()))
            .build()
            .unwrap()
    };
    let mut app = build();
    let away = thread::spawn(move || {
        app.step(2);
        (panic_of(|| app.tick_fixed(0.0)), app)
    });
    let (message, mut app) = away.join().unwrap();
    assert!(
        message.contains("Window` is not `Send`, and was reached on another thread"),
        "{message}"
    );
    app.tick_fixed(0.0);
    assert_eq!((frames.get(), app.world().singleton::<Score>().0), (1, 2));

    let message = thread::spawn(move || panic_of(|| drop(app))).join().unwrap();
    assert!(message.contains("was dropped on another thread"), "{message}");
    assert_eq!(Rc::strong_count(&frames), 2, "the value is leaked rather than dropped there");
    drop(build());
    assert_eq!(Rc::strong_count(&frames), 2);
}

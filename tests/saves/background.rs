//! What `Saves` is asked for is encoded and written while the game goes on.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Barrier, Mutex, MutexGuard, mpsc};
use std::thread;
use std::time::Duration;

use serde::{Deserialize, Serialize, Serializer};
use tickwork::prelude::*;
use tickwork::{AppBuilder, SaveError};

use crate::files::folder;

/// One for each test that holds a save up.
static LOCKS: [Mutex<()>; 6] = [const { Mutex::new(()) }; 6];

/// It cannot be encoded while its lock is held.
#[derive(Component, Clone, Deserialize)]
struct Slow(usize);

impl Serialize for Slow {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        drop(LOCKS[self.0].lock());
        self.0.serialize(serializer)
    }
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Age(u64);

#[system(group = FixedStep)]
fn grow(age: &mut Age) {
    age.0 += 1;
}

fn builder() -> AppBuilder {
    App::builder().only(module_path!())
}

/// A game whose saves cannot end until the guard is dropped.
fn held_up(lock: usize) -> (App, MutexGuard<'static, ()>) {
    let mut app = builder().build().unwrap();
    app.world_mut().spawn((Age(0), Slow(lock)));
    assert_eq!(outcomes(&mut app), []);
    (app, LOCKS[lock].lock().unwrap())
}

/// Asks for a save, and runs the tick at whose end it begins.
fn save_next_tick(app: &mut App, path: &Path) {
    app.world_mut().singleton_mut::<Saves>().save_to(path);
    app.step(1);
}

fn outcomes(app: &mut App) -> Vec<SaveOutcome> {
    app.world_mut().events().read().collect()
}

fn age(app: &App) -> u64 {
    app.world().query::<&Age>().next().unwrap().0
}

fn saved_age(path: &Path) -> u64 {
    let mut app = builder().build().unwrap();
    app.load_from(path).unwrap();
    age(&app)
}

#[test]
fn frames_go_on_during_a_save_which_holds_the_state_of_its_request() {
    let (path, (mut app, guard)) = (folder("background-frames").join("slot.sav"), held_up(0));
    save_next_tick(&mut app, &path);
    for _ in 0..10 {
        app.tick_fixed(0.05);
    }
    assert_eq!((age(&app), outcomes(&mut app), path.exists()), (31, vec![], false));

    drop(guard);
    let mut heard = Vec::new();
    while heard.is_empty() {
        thread::yield_now();
        app.tick_fixed(0.0);
        heard = outcomes(&mut app);
    }
    assert_eq!((saved_age(&path), heard), (1, vec![SaveOutcome::Saved(path)]));
}

#[test]
fn a_file_ends_up_with_the_last_state_and_the_outcomes_come_in_order() {
    let (folder, (mut app, guard)) = (folder("background-order"), held_up(1));
    let [slot, other] = ["slot.sav", "other.sav"].map(|name| folder.join(name));
    save_next_tick(&mut app, &slot);
    // The later saves are not held up, and so could overtake the first.
    let elder = app.world().query::<Entity>().next().unwrap();
    app.world_mut().remove::<Slow>(elder).unwrap();
    save_next_tick(&mut app, &other);
    save_next_tick(&mut app, &slot);
    assert_eq!(outcomes(&mut app), []);

    drop(guard);
    app.wait_for_saves();
    assert_eq!((saved_age(&slot), saved_age(&other)), (3, 2));
    assert_eq!(outcomes(&mut app), [&slot, &other, &slot].map(|it| SaveOutcome::Saved(it.clone())));
}

#[test]
fn a_load_a_direct_save_and_the_end_of_the_app_wait_for_it() {
    type Ending = fn(App, &Path) -> u64;
    let endings: [(Ending, u64); 4] = [
        (|mut app, path| app.load_from(path).map(|()| age(&app)).unwrap(), 1),
        (|app, path| app.save_to(path).map(|()| drop(app)).map(|()| saved_age(path)).unwrap(), 3),
        (|app, path| (drop(app), saved_age(path)).1, 1),
        (
            |mut app, path| {
                app.world_mut().singleton_mut::<Saves>().load_from(path);
                app.step(1);
                age(&app)
            },
            1,
        ),
    ];
    for (end, expected) in endings {
        let (path, (mut app, guard)) = (folder("background-waits").join("slot.sav"), held_up(2));
        save_next_tick(&mut app, &path);
        app.step(2);
        drop(guard);
        assert_eq!(end(app, &path), expected);
    }
}

#[system(group = Update)]
fn crash(age: &Age) {
    assert!(age.0 < 1_000, "the game has a bug");
}

#[test]
fn a_game_that_panics_still_gets_its_file() {
    let (path, (mut app, guard)) = (folder("background-crash").join("slot.sav"), held_up(3));
    save_next_tick(&mut app, &path);
    app.world_mut().spawn(Age(1_000));
    drop(guard);
    catch_unwind(AssertUnwindSafe(move || _ = { app }.tick_fixed(0.0))).unwrap_err();
    assert_eq!(saved_age(&path), 1);
}

#[test]
fn a_game_that_asks_faster_than_the_disk_writes_is_never_more_than_four_saves_ahead() {
    let folder = folder("background-flood");
    let mut app = builder().build().unwrap();
    app.world_mut().spawn_batch((0..500).map(|_| Age(0)));
    let path = |tick: u64| folder.join(tick.to_string());
    for tick in 1..=24 {
        save_next_tick(&mut app, &path(tick));
        assert!(tick <= 4 || saved_age(&path(tick - 4)) == tick - 4);
    }
}

#[derive(Component, Serialize, Deserialize)]
struct Unique(u8);

#[test]
fn a_simulation_that_cannot_be_cloned_is_saved_too() {
    let path = folder("background-unique").join("slot.sav");
    let mut app = builder().build().unwrap();
    app.world_mut().spawn((Age(0), Unique(7)));
    save_next_tick(&mut app, &path);
    let expected = app.save().unwrap();
    drop(app);
    assert_eq!(std::fs::read(path).unwrap(), expected);
}

#[test]
fn it_has_the_bytes_of_a_direct_save_with_every_kind_of_state() {
    let path = folder("background-harbour").join("slot.sav");
    let mut app = crate::harbour::under_way();
    let expected = app.save().unwrap();
    app.world_mut().singleton_mut::<Saves>().save_to(&path);
    app.wait_for_saves();
    assert_eq!(std::fs::read(path).unwrap(), expected);
}

/// It is written with a field that it cannot read.
#[derive(Component, Clone, Serialize, Deserialize)]
struct Forgetful {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    items: Vec<u8>,
}

#[test]
fn a_save_that_would_not_load_is_refused_and_the_old_file_stays() {
    let path = folder("background-refused").join("slot.sav");
    let (mut app, guard) = held_up(4);
    save_next_tick(&mut app, &path);
    app.world_mut().spawn(Forgetful { items: Vec::new() });
    save_next_tick(&mut app, &path);
    drop(guard);
    app.wait_for_saves();
    let heard = outcomes(&mut app);
    assert!(matches!(heard[1], SaveOutcome::NotSaved(_, SaveError::Unwritable { .. })));
    assert_eq!(saved_age(&path), 1);
}

#[test]
fn a_failure_that_is_still_unknown_at_the_end_of_the_app_goes_to_on_error() {
    let (sender, errors) = mpsc::channel();
    let mut app = builder().on_error(move |error| sender.send(error).unwrap()).build().unwrap();
    app.world_mut().spawn(Slow(5));
    assert_eq!(outcomes(&mut app), [], "the outcome has a reader, which will not run again");
    let guard = LOCKS[5].lock();
    save_next_tick(&mut app, &PathBuf::from("nowhere/slot.sav"));
    drop((guard, app));
    assert!(errors.try_recv().unwrap().message().starts_with("cannot use `nowhere/slot.sav`"));
}

#[derive(Component, Clone, Deserialize)]
struct Cursed;

impl Serialize for Cursed {
    fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
        panic!("it is cursed")
    }
}

#[test]
fn a_panic_of_a_serialize_goes_on_in_the_game_and_costs_no_later_save() {
    let path = folder("background-cursed").join("slot.sav");
    let mut app = builder().build().unwrap();
    let victim = app.world_mut().spawn((Age(0), Cursed));
    let save = |app: &mut App| {
        save_next_tick(app, &path);
        app.wait_for_saves();
    };
    let panic = catch_unwind(AssertUnwindSafe(|| save(&mut app))).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"it is cursed"));
    app.world_mut().remove::<Cursed>(victim).unwrap();
    save(&mut app);
    assert_eq!(saved_age(&path), 2);
}

#[test]
fn a_save_that_uses_rayon_ends_although_every_thread_of_the_pool_waits_for_such_a_save() {
    #[derive(Component, Clone, Deserialize)]
    struct Harvest(u32);

    impl Serialize for Harvest {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let (sheaves, (finish, finished)) = (self.0, mpsc::channel());
            rayon::spawn(move || _ = finish.send(sheaves));
            // Only a failing test waits for the whole minute.
            finished.recv_timeout(Duration::from_mins(1)).unwrap().serialize(serializer)
        }
    }

    let (folder, all_busy) = (folder("rayon"), Barrier::new(rayon::current_num_threads()));
    rayon::broadcast(|on| {
        let (mut app, path) = (builder().build().unwrap(), folder.join(on.index().to_string()));
        app.world_mut().spawn(Harvest(7));
        all_busy.wait();
        save_next_tick(&mut app, &path);
        app.shutdown();
        assert!(path.exists());
    });
}

//! Each module is one release of a game, and each loads the saves of those before it.

use tickwork::prelude::*;
use tickwork::{AppBuilder, SaveError};

mod first {
    use serde::{Deserialize, Serialize};
    use tickwork::prelude::*;

    #[derive(Component, Clone, PartialEq, Serialize, Deserialize)]
    pub struct Hp(pub u8);

    #[derive(Component, Clone, Lerp, Serialize, Deserialize)]
    pub struct Mana(pub f32);

    #[derive(Component, Serialize, Deserialize)]
    pub struct Stats {
        pub speed: u8,
        pub luck: u8,
        pub class: Class,
    }

    #[derive(Serialize, Deserialize)]
    pub enum Class {
        Bard,
        Monk,
    }

    #[derive(Event, Clone, Serialize, Deserialize)]
    pub struct Hit(pub u8);

    #[derive(States, Clone, Default, PartialEq, Serialize, Deserialize)]
    pub enum Level {
        #[default]
        Cave,
    }

    #[derive(Action, Clone, Copy)]
    pub enum Key {
        Jump,
        Duck,
    }

    #[system(group = Startup)]
    fn begin(world: &mut World) {
        world.spawn((Hp(10), Stats { speed: 3, luck: 4, class: Class::Monk }));
        world.spawn((Hp(20), Mana(1.0), Stats { speed: 5, luck: 6, class: Class::Bard }));
        world.spawn(EndsWith(Level::Cave));
    }

    #[system(group = FixedStep)]
    fn count(ticks: &mut Local<u8>, hits: &mut EventWriter<Hit>) {
        **ticks += 1;
        hits.send(Hit(**ticks));
    }

    #[system(group = Physics, every = 3)]
    fn hurt(_: &mut EventReader<Hit>) {}

    #[system(group = Physics, changed = Hp)]
    pub fn wince(_: Entity) {}
}

/// Renames three types and a system, changes most of the rest, drops `Mana` and gains some state.
mod third {
    use serde::{Deserialize, Serialize};
    use tickwork::prelude::*;

    #[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[component(name = Hp, version = 3, from = [HealthV1, HealthV2])]
    pub struct Health {
        pub now: u32,
        pub most: u32,
    }

    #[derive(Deserialize)]
    struct HealthV1(u8);

    #[derive(Deserialize)]
    struct HealthV2(u32);

    impl From<HealthV1> for HealthV2 {
        fn from(old: HealthV1) -> Self {
            Self(u32::from(old.0) * 10)
        }
    }

    impl From<HealthV2> for Health {
        fn from(old: HealthV2) -> Self {
            Self { now: old.0, most: 500 }
        }
    }

    #[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
    pub struct Stats {
        pub class: Class,
        #[serde(default)]
        pub armour: u8,
        pub speed: i64,
    }

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    pub enum Class {
        Monk,
        Witch,
        Bard,
    }

    #[derive(Event, Clone, Serialize, Deserialize)]
    #[event(version = 2, from = u8)]
    pub struct Hit(pub u32);

    impl From<u8> for Hit {
        fn from(old: u8) -> Self {
            Self(u32::from(old) * 10)
        }
    }

    #[derive(States, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
    #[states(name = Level)]
    pub enum Place {
        #[default]
        Town,
        Cave,
    }

    #[derive(Action, Clone, Copy)]
    #[action(name = Key)]
    pub enum Button {
        Run,
        Jump,
    }

    #[singleton]
    #[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
    pub struct Diary {
        pub ticks: u32,
        pub new_ticks: u32,
        pub hits: Vec<u32>,
        pub winces: u32,
    }

    #[singleton(manual)]
    #[derive(Serialize, Deserialize)]
    pub struct Difficulty(pub u8);

    #[system(group = Startup)]
    fn begin(world: &mut World) {
        world.set_singleton(Difficulty(2));
    }

    #[system(group = FixedStep)]
    fn tally(
        _: &mut EventReader<Hit>,
        old: &mut Local<u32>,
        new: &mut Local<u32>,
        diary: &mut Diary,
    ) {
        (**old, **new) = (**old + 1, **new + 1);
        (diary.ticks, diary.new_ticks) = (**old, **new);
    }

    #[system(group = Physics, every = 3)]
    fn hurt(hits: &mut EventReader<Hit>, diary: &mut Diary) {
        diary.hits.extend(hits.read().map(|hit| hit.0));
    }

    #[system(group = Physics, changed = Health)]
    fn wince(_: Entity, diary: &mut Diary) {
        diary.winces += 1;
    }
}

fn release(module: &str) -> AppBuilder {
    App::builder().only(&format!("{}::{module}", module_path!()))
}

fn first_save() -> Vec<u8> {
    let mut app = release("first").build().unwrap();
    app.step(2);
    let keys = app.world_mut().singleton_mut::<Input<first::Key>>();
    keys.press(first::Key::Jump);
    keys.press(first::Key::Duck);
    app.save().unwrap()
}

fn third() -> App {
    let builder = release("third").discard_saved("Mana").discard_saved("Stats.luck");
    builder.rename_saved("count", "tally").rename_saved("count.ticks", "tally.old").build().unwrap()
}

#[test]
fn a_later_release_loads_renamed_changed_and_dropped_types() {
    use third::{Class, Health, Place, Stats};
    let mut app = third();
    app.load(&first_save()).unwrap();
    let rows: Vec<_> = app.world().query::<(&Health, &Stats)>().collect();
    let bard =
        (&Health { now: 200, most: 500 }, &Stats { class: Class::Bard, armour: 0, speed: 5 });
    let monk =
        (&Health { now: 100, most: 500 }, &Stats { class: Class::Monk, armour: 0, speed: 3 });
    assert_eq!(rows, [bard, monk]);
    for (entity, health) in app.world().query::<(Entity, &Health)>() {
        assert_eq!(app.world().get(entity), Some(health), "two tables have become one");
    }
    assert_eq!(app.world().query::<&first::Mana>().count(), 0);
    assert_eq!(*app.world().singleton::<State<Place>>().get(), Place::Cave);
    assert_eq!(app.world().query::<&EndsWith<Place>>().next(), Some(&EndsWith(Place::Cave)));
}

#[test]
fn the_state_of_systems_is_migrated_and_what_is_new_takes_its_default() {
    use third::{Button, Diary, Difficulty};
    let mut app = third();
    app.step(50);
    app.load(&first_save()).unwrap();
    assert_eq!(*app.world().singleton::<Diary>(), Diary::default());
    assert_eq!(app.world().singleton::<Difficulty>().0, 2, "it has no default, so it stays");

    app.step(1);
    let diary = Diary { ticks: 3, new_ticks: 1, hits: vec![10, 20], winces: 0 };
    assert_eq!(*app.world().singleton::<Diary>(), diary);
    let input = app.world().singleton::<Input<Button>>().of_tick();
    assert!(input.just_pressed(Button::Jump) && !input.just_pressed(Button::Run));
}

#[test]
fn each_older_version_is_read_as_its_own_type() {
    use crate::forge::{natural, with_component};
    let mut app = third();
    app.load(&with_component("Hp", 2, &natural(7))).unwrap();
    let health = third::Health { now: 7, most: 500 };
    assert_eq!(app.world().query::<&third::Health>().next(), Some(&health));
}

#[test]
fn state_that_the_game_has_lost_is_refused_until_it_is_discarded() {
    let release = |module| release(module).discard_saved("Stats.luck");
    let mut app = release("third").build().unwrap();
    assert_eq!(app.load(&first_save()), Err(SaveError::Unknown("Local of count".into())));
    let error = app.load(&crate::forge::with_component("Wreck", 1, &[1])).unwrap_err();
    assert!(error.to_string().starts_with("the save holds `Wreck`, which this app does not have"));

    let mut app = release("third").discard_saved("coun").discard_saved("").build().unwrap();
    assert!(app.load(&first_save()).is_err(), "only a whole name counts");
    assert!(app.load(&crate::forge::with_component("Wreck", 1, &[1])).is_err());
    release("third").discard_saved("count").build().unwrap().load(&first_save()).unwrap();
}

#[test]
fn a_discard_never_drops_what_the_app_has() {
    let mut app = release("first").discard_saved("Hp").discard_saved("count").build().unwrap();
    app.load(&first_save()).unwrap();
    assert_eq!(app.save().unwrap(), first_save());
}

#[test]
fn a_type_that_has_become_transient_is_dropped() {
    let without_wince = release("first").exclude::<first::wince>().discard_saved("wince");
    let mut app = without_wince.transient::<first::Hp>().build().unwrap();
    app.load(&first_save()).unwrap();
    assert_eq!((app.world().len(), app.world().query::<&first::Hp>().count()), (3, 0));
}

#[test]
fn a_version_that_this_build_cannot_read_is_named() {
    let mut app = third();
    app.load(&first_save()).unwrap();
    assert_eq!(
        release("first").build().unwrap().load(&app.save().unwrap()).unwrap_err().to_string(),
        "the save holds version 3 of `Hp`, and this build has only version 1; update the game"
    );
    let older = crate::forge::with_component("Bearing", 1, &[128]);
    assert_eq!(
        crate::harbour::app().load(&older).unwrap_err().to_string(),
        "the save holds version 1 of `Bearing`, and this build reads none before 2; list the older \
         types with `from = […]` in its attribute"
    );
}

#[test]
fn a_type_that_changed_without_a_version_is_never_misread() {
    let mut app = release("third").build().unwrap();
    app.world_mut().spawn(third::Stats { class: third::Class::Monk, armour: 1, speed: 2 });
    let error = release("first").build().unwrap().load(&app.save().unwrap()).unwrap_err();
    let message = "the saved `Stats` does not fit its type: missing field `luck`;";
    assert!(error.to_string().starts_with(message), "{error}");
}

//! Saves that hold sparse components, links, disabled entities and removed values.

use serde::{Deserialize, Serialize};
use tickwork::prelude::*;

use crate::forge;
use tickwork::{Disabled, Related, RemovedValue};

/// What [`camp`] saved when these kinds of state were added. It is never written again.
const FIXTURE: &[u8] = include_bytes!("../saves/camp-v1.sav");

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(relation, on_target_despawn = despawn)]
struct Follows(Entity);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(sparse)]
struct Fever(u32);

#[singleton]
#[derive(Clone, Default, Serialize, Deserialize)]
struct Cured(u32);

#[system(group = FixedStep)]
fn cure(removed: &mut EventReader<RemovedValue<Fever>>, cured: &mut Cured) {
    cured.0 += removed.read().map(|event| event.value().0).sum::<u32>();
}

#[system(group = FixedStep)]
fn worsen(fever: &mut Fever) {
    fever.0 = fever.0.saturating_add(1);
}

fn app() -> App {
    App::builder().only(module_path!()).build().unwrap()
}

fn camp() -> (App, [Entity; 4]) {
    let mut app = app();
    let world = app.world_mut();
    let all @ [chief, a, b, c] = [(); 4].map(|()| world.spawn(()));
    for (follower, fever) in [(c, 30), (a, 10), (b, 20)] {
        world.insert(follower, (Follows(chief), Fever(fever))).unwrap();
    }
    world.remove::<Fever>(c).unwrap();
    world.insert(c, Disabled).unwrap();
    (app, all)
}

#[test]
fn the_fixture_loads_whole() {
    let ((built, [chief, a, b, c]), mut app) = (camp(), app());
    app.load(FIXTURE).unwrap();
    assert_eq!(app.checksum(), built.checksum());
    app.step(1);

    let world = app.world();
    assert!(world.singleton::<Related<Follows>>().sources(chief).eq([c, a, b]));
    assert!(world.query::<(Entity, &Fever)>().map(|it| (it.0, it.1.0)).eq([(b, 21), (a, 11)]));
    assert!(world.query_filtered::<Entity, With<Disabled>>().eq([c]));
    assert_eq!(world.singleton::<Cured>().0, 30);
}

#[test]
fn with_any_byte_changed_it_is_refused_or_loads_as_a_consistent_world() {
    let (mut app, mut loaded) = (app(), 0);
    for at in 24..FIXTURE.len() {
        for byte in [0, 1, 2, 0x0c, 0x80, 0x81, 0x82, 0x83] {
            let mut bytes = FIXTURE.to_vec();
            bytes[at] = byte;
            if app.load(&forge::seal(&bytes[24..])).is_err() {
                continue;
            }
            loaded += 1;
            let world = app.world();
            for (source, target, _) in world.query::<(Entity, &Follows, Option<&Disabled>)>() {
                assert!(
                    world.singleton::<Related<Follows>>().sources(target.0).any(|it| it == source)
                );
            }
            let all: Vec<_> = world.query::<(Entity, Option<&Disabled>)>().map(|it| it.0).collect();
            for entity in all {
                _ = app.world_mut().despawn(entity);
            }
            assert!(app.world().is_empty() && app.world().query::<&Fever>().count() == 0);
        }
    }
    assert!(loaded > 50, "many of the changes give another valid save");
}

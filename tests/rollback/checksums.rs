//! What a checksum depends on, and what it does not.

use std::collections::HashMap;

use tickwork::SnapshotError;
use tickwork::prelude::*;

use crate::herd::{self, Farm, Sheep, state};

#[test]
fn a_client_at_any_frame_rate_agrees_with_a_headless_server() {
    struct Server;

    let mut server = herd::builder().tag::<Server>().headless().build().unwrap();
    server.step(120);
    for fps in [30, 60, 144] {
        let mut client = herd::builder().tag::<herd::Client>().build().unwrap();
        (0..2 * fps).for_each(|_| _ = client.tick_fixed(1.0 / f64::from(fps)));
        assert_eq!(state(&client), state(&server));
        assert_eq!(client.checksum(), server.checksum());
        assert_eq!(client.schedule().fingerprint(), server.schedule().fingerprint());
    }
}

#[test]
fn a_mismatch_leads_to_the_type_and_the_entity() {
    let (ours, mut theirs) = (herd::app(), herd::app());
    let sheep = state(&ours).0[3].0;
    let weight = &mut theirs.world_mut().get_mut::<Sheep>(sheep).unwrap().weight;
    *weight = weight.next_up();
    theirs.world_mut().singleton_mut::<Farm>().calls = 1;

    assert_ne!(ours.checksum(), theirs.checksum());
    let (ours, total) = (ours.checksums().unwrap(), ours.checksum().unwrap());
    assert_eq!(ours.total(), total);
    let differences = ours.compare(&theirs.checksums().unwrap());
    let found: Vec<_> =
        differences.iter().map(|difference| (difference.name(), difference.entity())).collect();
    assert_eq!(found, [("Farm", None), ("Sheep", Some(sheep))]);
}

fn checksum_of(bundle: impl Bundle) -> Result<u64, SnapshotError> {
    let mut app = App::builder().systems::<()>().build().unwrap();
    app.world_mut().spawn(bundle);
    app.checksum()
}

#[test]
fn every_field_counts_but_for_skipped_ones_the_bits_of_a_nan_and_the_order_of_a_map() {
    #[derive(Checksum)]
    enum Shape {
        Circle(f32),
        Square(f32),
    }

    #[derive(Hash)]
    struct Team(u8);

    #[derive(Component)]
    struct Body {
        shapes: Vec<Shape>,
        team: Team,
        loot: HashMap<u32, f32>,
        #[checksum(skip)]
        _cache: u32,
    }

    let body = |shape, team, loot: u32, cache| {
        let loot = (0..loot).map(|item| (item, 0.5)).collect();
        checksum_of(Body { shapes: vec![shape], team: Team(team), loot, _cache: cache }).unwrap()
    };
    let plain = body(Shape::Circle(f32::NAN), 1, 20, 0);
    assert_eq!(plain, body(Shape::Circle(-f32::NAN), 1, 20, 9));
    assert_ne!(plain, body(Shape::Square(f32::NAN), 1, 20, 0));
    assert_ne!(plain, body(Shape::Circle(1.0), 1, 20, 0));
    assert_ne!(plain, body(Shape::Circle(f32::NAN), 2, 20, 0));
    assert_ne!(plain, body(Shape::Circle(f32::NAN), 1, 21, 0));
}

#[test]
fn two_entities_that_trade_values_change_the_checksum() {
    let pair = |weights: [f32; 2]| {
        let mut app = App::builder().systems::<()>().build().unwrap();
        app.world_mut().spawn_batch(weights.map(|weight| Sheep { weight, mother: None }));
        app.checksum().unwrap()
    };
    assert_ne!(pair([1.0, 2.0]), pair([2.0, 1.0]));
}

#[test]
fn a_field_that_cannot_be_fed_is_an_error_that_names_it() {
    struct Opaque;

    #[derive(Component)]
    struct Crate {
        contents: Opaque,
    }

    assert_eq!(
        checksum_of(Crate { contents: Opaque }),
        Err(SnapshotError::NoChecksum("Crate.contents".to_owned()))
    );
}

#[test]
fn reading_a_singleton_from_outside_the_selection_changes_nothing_and_writing_it_does() {
    struct Client;
    struct Server;

    #[singleton]
    #[derive(Clone, Default)]
    struct Volume(u8);

    #[system(tag = Client)]
    fn play(_: &Volume) {}

    let mut server = App::builder().systems::<play>().tag::<Server>().build().unwrap();
    let client = App::builder().systems::<play>().tag::<Client>().build().unwrap();
    let untouched = server.checksum();
    assert_eq!(client.checksum(), untouched);
    assert_eq!(server.world().singleton::<Volume>().0, 0);
    assert_eq!(server.checksum(), untouched);

    server.world_mut().singleton_mut::<Volume>().0 = 1;
    assert_ne!(server.checksum(), untouched);
    server.world_mut().singleton_mut::<Volume>().0 = 0;
    assert_eq!(server.checksum(), untouched);
}

#[test]
fn a_generic_field_without_a_bound_is_told_to_add_one() {
    #[derive(Component)]
    struct Timed<T>(T);

    #[derive(Component)]
    struct Bounded<T: Checksum>(T);

    assert!(checksum_of(Timed(1_u8)).unwrap_err().to_string().contains("add `T: Checksum`"));
    assert!(checksum_of(Bounded(1_u8)).is_ok());
}

#[test]
fn a_renamed_type_goes_by_its_present_name_in_differences_schedules_and_errors() {
    #[derive(Component, PartialEq)]
    #[component(name = Hp)]
    struct Health(u8);

    #[derive(Event, Clone)]
    #[event(name = Ouch)]
    struct Hurt;

    #[system(group = FixedStep, added = Health, without = [Sheep, LocalTransform])]
    fn heal(_: &mut Health) {}

    #[system(group = FixedStep, every = 9)]
    fn wince(_: &mut EventReader<Hurt>) {}

    let [ours, theirs] = [1, 2].map(|health| {
        let mut app = App::builder().systems::<(heal, wince)>().build().unwrap();
        app.world_mut().spawn(Health(health));
        (0..health).for_each(|_| app.world_mut().send(Hurt));
        app
    });
    let differences = ours.checksums().unwrap().compare(&theirs.checksums().unwrap());
    let names: Vec<_> = differences.iter().map(tickwork::Difference::name).collect();
    assert_eq!(names, ["EventReader<Hurt> of wince, state 1", "Health"]);
    let schedule = ours.schedule().to_string();
    assert!(
        schedule.contains(": without Sheep, LocalTransform; added Health; writes Health"),
        "{schedule}"
    );
    assert_eq!(ours.snapshot().unwrap_err(), SnapshotError::NotClone(vec!["Health".to_owned()]));
}

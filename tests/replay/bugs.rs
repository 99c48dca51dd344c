//! Three planted bugs, and the tick, the system and the field that the tools name for each.

use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
use tickwork::glam::Vec2;
use tickwork::prelude::*;
use tickwork::replay::{Replay, Trace};

#[derive(Component, Clone, Default, Serialize, Deserialize)]
struct Boat {
    crew: u32,
    place: Vec2,
    heading: Vec2,
}

#[system(group = FixedStep)]
fn sail(boat: &mut Boat) {
    boat.place.x += 1.0;
}

#[system(group = Contacts)]
fn follow(transform: &mut LocalTransform, boat: &Boat) {
    transform.position = (boat.place + boat.heading).extend(0.0);
}

/// Records 50 ticks of two boats, and returns the second, which starts at x = 3.
fn voyage(builder: AppBuilder) -> (App, Entity) {
    let mut app = builder.record().build().unwrap();
    let boats = [(-100.0, 9), (3.0, 5)].map(|(x, crew)| {
        let boat = Boat { crew, place: Vec2::new(x, 0.0), heading: Vec2::X };
        app.world_mut().spawn((boat, LocalTransform::IDENTITY))
    });
    app.step(50);
    (app, boats[1])
}

fn replay(app: &App, builder: AppBuilder) -> Replay {
    Replay::new(builder.build().unwrap(), app.recording().unwrap()).unwrap()
}

/// The bug: a boat that is exactly at the buoy divides zero by zero.
#[system(group = Physics)]
fn steer(boat: &mut Boat) {
    let to_buoy = 20.0 - boat.place.x;
    boat.heading.x = to_buoy / to_buoy.abs();
}

#[test]
fn a_nan_is_traced_to_the_system_that_made_it_and_not_to_one_that_spread_it() {
    let builder = || App::builder().systems::<(sail, steer, follow)>();
    let (app, boat) = voyage(builder());
    let mut replay = replay(&app, builder());
    replay.verify().unwrap();

    let nan = replay.first_nan(1..=50).unwrap().unwrap();
    assert_eq!(
        nan.to_string(),
        "tick 17: `steer` changed `Boat.heading.x` of entity 1v1 from 1.0 to NaN"
    );
    assert_eq!(
        (nan.tick(), nan.system(), nan.entity(), nan.field()),
        (17, "steer", Some(boat), "heading.x")
    );
    assert_eq!(replay.first_nan(1..=16).unwrap(), None);

    let writes = replay.writes::<Boat>(boat, 17..=17).unwrap();
    let seen: Vec<_> = writes.iter().map(|it| (it.tick(), it.system(), it.field())).collect();
    assert_eq!(seen, [(17, "sail", "place.x".to_owned()), (17, "steer", "heading.x".to_owned())]);
    assert!(writes[1].after().unwrap().get("heading.x").unwrap().as_f64().unwrap().is_nan());
}

#[singleton(transient)]
#[derive(Default)]
struct Graphics {
    waves: f32,
}

/// The bug: past x = 30, a graphics setting pushes the boat.
#[system(group = Physics)]
fn rock(boat: &mut Boat, graphics: &mut Graphics) {
    if boat.place.x > 30.0 {
        boat.place.y += graphics.waves;
    }
}

#[test]
fn a_value_that_depends_on_a_transient_singleton_is_found_by_comparing_traces() {
    let builder =
        |waves| App::builder().systems::<(sail, rock, follow)>().singleton(Graphics { waves });
    let (app, boat) = voyage(builder(0.5));
    let sent = postcard::to_allocvec(&replay(&app, builder(0.5)).trace(1..=50).unwrap()).unwrap();
    let theirs: Trace = postcard::from_bytes(&sent).unwrap();
    assert_eq!(theirs.first_difference(&theirs), None);

    // With no waves, the system changes nothing at all on our side.
    for (waves, shown) in [(0.25, "0.25"), (0.0, "0.0")] {
        let mut ours = replay(&app, builder(waves));
        assert_eq!(ours.verify().unwrap_err().tick(), Some(28));
        let trace = ours.trace(1..=50).unwrap();
        let found = trace.first_difference(&theirs).unwrap();
        assert_eq!(
            found.to_string(),
            format!(
                "at tick 28, after `rock`, `Boat.place.y` of entity 1v1 is {shown} here and 0.5 there"
            )
        );
        assert_eq!(
            (found.entity(), found.name(), found.theirs()),
            (Some(boat), "Boat", Some("0.5"))
        );
        let reverse = theirs.first_difference(&trace).unwrap();
        assert_eq!(
            (reverse.system(), reverse.ours(), reverse.theirs()),
            ("rock", Some("0.5"), Some(shown))
        );

        let late = ours.trace(40..=50).unwrap().first_difference(&theirs).unwrap();
        assert_eq!((late.tick(), late.system()), (40, "(an earlier tick)"));
    }
}

/// The bug: at x = 40 it means to add a sailor, but replaces the rest of the crew too.
#[system(group = FixedStep, after = sail)]
fn recruit(entity: Entity, boat: &Boat, commands: &mut Commands) {
    if boat.place.x == 40.0 {
        commands.insert(entity, Boat { crew: 1, ..boat.clone() });
    }
}

/// Its commands are applied together with those of `recruit`, and they come last.
#[system(group = FixedStep, last)]
fn drop_flotsam(commands: &mut Commands) {
    commands.spawn(());
}

#[test]
fn a_wrong_write_through_a_command_is_traced_to_the_system_that_issued_it() {
    let builder = || App::builder().systems::<(sail, recruit, drop_flotsam, follow)>();
    let (app, boat) = voyage(builder());
    let mut ours = replay(&app, builder());

    let writes = ours.writes::<Boat>(boat, 1..=50).unwrap();
    let [write] = &writes.iter().filter(|write| write.field() == "crew").collect::<Vec<_>>()[..]
    else {
        panic!("{writes:?}")
    };
    assert_eq!((write.tick(), write.system(), write.is_by_command()), (37, "recruit", true));
    let crews = [write.before(), write.after()].map(|boat| boat?.get("crew")?.as_f64());
    assert_eq!(crews, [Some(5.0), Some(1.0)]);

    let mended = replay(&app, builder().exclude::<recruit>()).trace(1..=50).unwrap();
    assert_eq!(
        ours.trace(1..=50).unwrap().first_difference(&mended).unwrap().to_string(),
        "at tick 37, after a command of `recruit`, `Boat.crew` of entity 1v1 is 1 here and 5 there"
    );
}

#[system(group = Contacts)]
fn sink(entity: Entity, boat: &Boat, commands: &mut Commands) {
    if boat.place.x == 10.0 {
        commands.despawn(entity);
    }
}

#[test]
fn a_despawn_is_a_write_and_a_change_of_the_entity_itself() {
    let builder = || App::builder().systems::<(sail, sink)>();
    let (app, boat) = voyage(builder());
    let mut ours = replay(&app, builder());
    let last = ours.writes::<Boat>(boat, 0..=50).unwrap().pop().unwrap();
    assert_eq!((last.tick(), last.system(), last.after()), (7, "sink", None));

    let theirs = replay(&app, builder().exclude::<sink>()).trace(7..=7).unwrap();
    assert_eq!(
        ours.trace(7..=7).unwrap().first_difference(&theirs).unwrap().to_string(),
        "at tick 7, after a command of `sink`, `Entity` of entity 1v1 is absent here and alive there"
    );
    assert!(ours.trace(1..=51).unwrap_err().to_string().contains("does not hold tick 51"));
}

#[system(group = FixedStep)]
fn swell(graphics: &mut Graphics) {
    graphics.waves += 1.0;
}

#[system(group = Update)]
fn mutiny(entity: Entity, boat: &Boat, commands: &mut Commands) {
    commands.insert(entity, Boat { crew: 0, ..boat.clone() });
}

fn first_finding(builder: AppBuilder) -> String {
    let findings = Arc::new(Mutex::new(Vec::new()));
    let sink_ = Arc::clone(&findings);
    let builder =
        builder.sync_test().on_error(move |error| sink_.lock().unwrap().push(error.to_string()));
    let mut app = builder.build().unwrap();
    app.world_mut().spawn((
        Boat { crew: 4, place: Vec2::X * 30.0, ..Boat::default() },
        LocalTransform::IDENTITY,
    ));
    app.tick_fixed(1.0 / 60.0);
    findings.lock().unwrap().remove(0)
}

#[test]
fn the_sync_test_names_the_system_the_field_and_both_values() {
    let in_tick = first_finding(App::builder().systems::<(sail, swell, rock, follow)>());
    let cause = "\n  it begins with `rock`\
                 \n  `Boat.place.y` of entity 0v1 was 1.0, and is now 2.0\
                 \n  `LocalTransform.position.y` of entity 0v1 was 1.0, and is now 2.0";
    assert!(in_tick.ends_with(cause), "{in_tick}");

    let in_frame = first_finding(App::builder().systems::<(sail, mutiny)>());
    let cause =
        "\n  it begins with a command of `mutiny`\n  `Boat.crew` of entity 0v1 was 4, and is now 0";
    assert!(in_frame.ends_with(cause), "{in_frame}");
}

//! Planted desyncs, and what the machines then report.

use tickwork::netplay::{DesyncReport, SessionEvent};
use tickwork::prelude::*;

use super::game::{Key, Note};
use super::lobby::{Lobby, Machine, Settings, settings};
use super::net::Conditions;

const TICK: u64 = 57;

/// What only machine 1 does wrong.
// A derived singleton whose function does nothing is the one way to give a condition a value that no snapshot holds.
#[singleton(derived = |_| {})]
#[derive(Clone, Copy, Default, PartialEq)]
enum Bug {
    #[default]
    None,
    Nan,
    ExtraPoint,
    Command,
    Despawn,
    Condition,
    LongerList,
    /// Adds the number of runs so far, so that no replay gives the same.
    Counter(u32),
}

#[derive(Component, Clone)]
struct Unit {
    health: u32,
    speed: f32,
}

#[singleton]
#[derive(Clone, Default)]
struct Tally {
    inputs: u64,
    list: Vec<u32>,
    after_list: u8,
}

/// The one unit that a bug hits.
#[singleton]
#[derive(Clone, Default)]
struct Victim(Option<Entity>);

#[derive(Event, Clone)]
struct Beat;

#[singleton(transient)]
#[derive(Default)]
struct Beats(u64);

#[system(group = FixedStep)]
fn count(
    tally: &mut Tally,
    input: &Input<Key>,
    notes: &mut EventReader<Note>,
    time: &EcsTime,
    beats: &mut EventWriter<Beat>,
) {
    let held = (0..3).filter(|&player| input.player(player).held(Key::Fire)).count();
    tally.inputs += (held + notes.read().count()) as u64 * time.tick();
    beats.send(Beat);
}

#[system(group = FixedStep, after = count)]
fn heal(
    units: &mut Query<&mut Unit>,
    victim: &Victim,
    bug: &mut Bug,
    time: &EcsTime,
    tally: &mut Tally,
) {
    let Some(unit) = units.get_mut(victim.0.unwrap()).filter(|_| time.tick() == TICK) else {
        return;
    };
    match bug {
        Bug::Nan => unit.speed = f32::NAN,
        Bug::ExtraPoint => unit.health += 1,
        Bug::LongerList => tally.list.push(7),
        Bug::Counter(runs) => {
            *runs += 1;
            unit.health += *runs;
        }
        _ => {}
    }
}

#[system(group = Physics)]
fn curse(victim: &Victim, bug: &Bug, time: &EcsTime, commands: &mut Commands) {
    match (bug, time.tick(), victim.0) {
        (Bug::Command, TICK, Some(victim)) => {
            commands.insert(victim, Unit { health: 0, speed: 1.5 });
        }
        (Bug::Despawn, TICK, Some(victim)) => commands.despawn(victim),
        _ => {}
    }
}

#[expect(clippy::trivially_copy_pass_by_ref, reason = "a condition borrows its singletons")]
fn is_lucky(time: &EcsTime, bug: &Bug) -> bool {
    time.tick() == TICK && *bug == Bug::Condition
}

#[system(group = Contacts, before = age, run_if = is_lucky)]
fn reward(tally: &mut Tally) {
    tally.after_list = 9;
}

/// It changes the victim after each bug, so the values at the end of the tick are other ones.
#[system(group = Contacts)]
fn age(units: &mut Query<&mut Unit>, victim: &Victim) {
    units.get_mut(victim.0.unwrap()).into_iter().for_each(|unit| unit.health += 100);
}

#[system]
fn listen(heard: &mut Beats, beats: &mut EventReader<Beat>) {
    heard.0 += beats.read().count() as u64;
}

fn start(bug: Bug, machines: u8, units: usize, conditions: Conditions) -> (Lobby, Entity) {
    let (mut lobby, mut victim) = (Lobby::new(1, conditions), None);
    for me in 0..machines {
        let bug = if me == 1 { bug } else { Bug::None };
        let mut app = App::builder().only(module_path!()).singleton(bug).build().unwrap();
        let world = app.world_mut();
        let all: Vec<_> = (0..units).map(|_| world.spawn(Unit { health: 0, speed: 1.5 })).collect();
        victim = Some(all[units * 2 / 3]);
        world.set_singleton(Victim(victim));
        lobby.open_with(app, me, settings(me, 0..machines), Settings::connect);
    }
    lobby.run_until(Machine::has_started);
    (lobby, victim.unwrap())
}

/// Plays, with input and orders, until well after every machine has its report.
fn reports(lobby: &mut Lobby) -> Vec<DesyncReport> {
    for frame in 0..90 {
        for (&me, machine) in &mut lobby.machines {
            machine.controls(me).set_held(Key::Fire, (frame + me) % 7 < 3);
            if frame % 4 == me {
                machine.send_note(me, Vec::new()).unwrap();
            }
        }
        lobby.run(1);
    }
    lobby.run_until(|machine| machine.session.desync_report().is_some());
    lobby.run(40);
    let report = |machine: &Machine| {
        let explained = machine.events.iter().filter(|it| **it == SessionEvent::DesyncExplained);
        assert_eq!((explained.count(), &machine.error), (1, &None));
        // The frames have noticed nothing of the ticks that ran again.
        assert_eq!(machine.app.world().singleton::<Beats>().0, machine.tick());
        machine.session.desync_report().unwrap().clone()
    };
    lobby.machines.values().map(report).collect()
}

#[test]
fn both_machines_name_the_tick_system_entity_field_and_values_of_each_bug() {
    // `age` has run 56 times before the bug.
    let cases = [
        (Bug::Nan, "heal", "Unit", "speed", Some("1.5"), Some("NaN")),
        (Bug::ExtraPoint, "heal", "Unit", "health", Some("5600"), Some("5601")),
        (Bug::Command, "curse", "Unit", "health", Some("5600"), Some("0")),
        (Bug::Despawn, "curse", "Entity", "", Some("alive"), None),
        (Bug::Condition, "reward", "Tally", "after_list", Some("0"), Some("9")),
        (Bug::LongerList, "heal", "Tally", "list.0", None, Some("7")),
    ];
    for (bug, system, name, field, sound, wrong) in cases {
        let (mut lobby, victim) = start(bug, 2, 3, Conditions::GOOD);
        let sides = [(1, sound, wrong), (0, wrong, sound)];
        for (report, (player, ours, theirs)) in reports(&mut lobby).iter().zip(sides) {
            let found = report.difference();
            assert_eq!(
                (report.is_exact(), report.player(), report.tick(), report.system()),
                (true, player, TICK, Some(system)),
                "{report}"
            );
            assert_eq!(
                (found.name(), found.entity(), found.field(), found.ours(), found.theirs()),
                (name, (name != "Tally").then_some(victim), field, ours, theirs)
            );
        }
    }
}

#[test]
fn a_large_world_is_explained_through_a_bad_network_in_a_few_kilobytes() {
    let (mut lobby, victim) = start(Bug::Command, 3, 5_000, Conditions::BAD);
    lobby.net.wires().tape = Some(Vec::new());
    let reports = reports(&mut lobby);
    let expected = format!(
        "desync with player 1 in tick 57, by a command of `curse`: `Unit.health` of entity {victim:?} \
         is 5600 here and 0 there"
    );
    assert_eq!([reports[0].to_string(), reports[2].to_string()], [expected.as_str(); 2]);
    // Its 10,000 checksums alone would be 80 kB.
    let tape = lobby.net.wires().tape.take().unwrap();
    let sent: usize = tape.iter().filter(|it| (it.0, it.1) == (1, 0)).map(|it| it.2.len()).sum();
    assert!(sent < 60_000, "{sent} bytes");
    // The two sound machines are still in step.
    let differing = lobby.at(0).events.iter().filter_map(|event| match *event {
        SessionEvent::Desync { player, .. } => Some(player),
        _ => None,
    });
    assert!(differing.into_iter().all(|player| player == 1));
}

#[test]
fn a_bug_that_a_replay_does_not_repeat_gets_a_suspect_and_the_values_that_were_compared() {
    let (mut lobby, victim) = start(Bug::Counter(0), 2, 3, Conditions::GOOD);
    let report = reports(&mut lobby).remove(0);
    assert_eq!((report.is_exact(), report.tick(), report.system()), (false, 60, Some("heal")));
    let wrong = lobby.at(1).app.world().get::<Unit>(victim).unwrap().health % 100;
    let expected = (6_000 + wrong).to_string();
    let found = report.difference();
    assert_eq!((found.ours(), found.theirs()), (Some("6000"), Some(expected.as_str())));
}

#[test]
fn a_write_by_the_host_is_blamed_on_no_system() {
    let (mut lobby, victim) = start(Bug::None, 2, 3, Conditions::GOOD);
    // With no input there is no rollback, which would undo the write.
    lobby.run_until(|machine| machine.tick() >= 22);
    lobby.at(1).app.world_mut().get_mut::<Unit>(victim).unwrap().speed = 2.5;
    lobby.run(20);
    let report = reports(&mut lobby).remove(0);
    assert_eq!((report.is_exact(), report.tick(), report.system()), (false, 30, None));
    let text = report.to_string();
    assert!(text.contains("is 1.5 here and 2.5 there") && text.contains("by the host"), "{text}");
}

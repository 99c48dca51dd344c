//! Planted desyncs, and what the machines then report.

use tickwork::netplay::{DesyncReport, SessionError, SessionEvent};
use tickwork::prelude::*;

use crate::game::{Key, Note};
use crate::lobby::{HOST, Lobby, Machine, Settings, hosted, settings};
use crate::net::Conditions;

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

fn game(bug: Bug, units: usize) -> (App, Entity) {
    let mut app = App::builder().only(module_path!()).singleton(bug).build().unwrap();
    let world = app.world_mut();
    let all: Vec<_> = (0..units).map(|_| world.spawn(Unit { health: 0, speed: 1.5 })).collect();
    world.set_singleton(Victim(Some(all[units * 2 / 3])));
    (app, all[units * 2 / 3])
}

/// A match in which machine 1 has the bug.
fn start(bug: Bug, machines: u8, units: usize, conditions: Conditions) -> (Lobby, Entity) {
    let mut lobby = Lobby::new(1, conditions);
    for me in 0..machines {
        let (app, _) = game(if me == 1 { bug } else { Bug::None }, units);
        lobby.open_with(app, me, settings(me, 0..machines), Settings::connect);
    }
    lobby.run_until(Machine::has_started);
    (lobby, game(bug, units).1)
}

/// Plays, with input and orders, until well after the desync. Returns the reports that machines have.
fn reports(lobby: &mut Lobby) -> Vec<DesyncReport> {
    for frame in 0..60 {
        for (&me, machine) in lobby.machines.range_mut(..HOST) {
            machine.controls(me).set_held(Key::Fire, (frame + me) % 7 < 3);
            if frame % 4 == me {
                _ = machine.send_note(me, Vec::new());
            }
        }
        lobby.run(1);
    }
    while lobby.errors().is_empty() {
        assert!(lobby.machines.values().all(|machine| machine.tick() < 1_000));
        lobby.run(1);
    }
    lobby.run(60);
    let report = |machine: &Machine| {
        let explained = machine.events.iter().filter(|it| **it == SessionEvent::DesyncExplained);
        let report = machine.session.desync_report();
        assert_eq!(explained.count(), report.iter().count());
        match &machine.error {
            Some(SessionError::Desync { report: held, .. }) => assert_eq!(held.as_deref(), report),
            // The frames have noticed nothing of the ticks that ran again.
            None => assert_eq!(machine.app.world().singleton::<Beats>().0, machine.tick()),
            Some(other) => panic!("{other}"),
        }
        report.cloned()
    };
    lobby.machines.values().filter_map(report).collect()
}

fn ended(lobby: &Lobby) -> Vec<u8> {
    lobby.errors().into_iter().map(|(address, _)| address).collect()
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
        let reports = reports(&mut lobby);
        assert_eq!((reports.len(), ended(&lobby)), (2, vec![0, 1]));
        assert_eq!(lobby.at(0).message(), reports[0].to_string());
        for (report, (player, ours, theirs)) in reports.iter().zip(sides) {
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
    assert_eq!(reports[0].to_string(), expected);
    // Its 10,000 checksums alone would be 80 kB.
    let tape = lobby.net.wires().tape.take().unwrap();
    let sent: usize = tape.iter().filter(|it| (it.0, it.1) == (1, 0)).map(|it| it.2.len()).sum();
    assert!(sent < 60_000, "{sent} bytes");
    assert_eq!((ended(&lobby), lobby.at(2).session.players()), (vec![1], vec![0, 2]));
    assert!(
        lobby
            .at(2)
            .events
            .iter()
            .any(|it| matches!(it, SessionEvent::Desync { player: 1, tick: 60, .. }))
    );
}

#[test]
fn a_host_that_differs_from_the_majority_hands_over_to_it() {
    let mut lobby = Lobby::new(1, Conditions::GOOD);
    for (me, bug) in (0..).zip([Bug::Nan, Bug::None, Bug::None]) {
        lobby.open_with(game(bug, 3).0, me, settings(me, 0..3), Settings::connect);
    }
    reports(&mut lobby);
    assert!(
        lobby.at(0).message().ends_with("is NaN here and 1.5 there"),
        "{}",
        lobby.at(0).message()
    );
    lobby.run(60);
    assert_eq!((ended(&lobby), lobby.at(2).session.players()), (vec![0], vec![1, 2]));
}

#[test]
fn a_referee_outweighs_the_majority() {
    let mut lobby = Lobby::new(1, Conditions::GOOD);
    lobby.open_with(game(Bug::None, 3).0, HOST, settings(HOST, []).players(3), Settings::referee);
    for (me, bug) in (0..).zip([Bug::Nan, Bug::None, Bug::Nan]) {
        lobby.open_with(game(bug, 3).0, me, hosted(3).local_player(me), Settings::connect);
    }
    reports(&mut lobby);
    assert_eq!((ended(&lobby), lobby.at(HOST).session.players()), (vec![0, 2], vec![1]));
    assert!([0, 2].iter().all(|&me| lobby.at(me).message().contains("in tick 57, in `heal`")));
}

#[test]
fn a_spectator_that_differs_ends_alone() {
    let mut lobby = Lobby::playing(2, |settings| settings.max_spectators(1));
    lobby.open(9, settings(9, [0]), Settings::spectate);
    lobby.run_until(Machine::has_started);
    lobby.run(30);
    lobby.at(9).app.world_mut().singleton_mut::<crate::game::Ledger>().presses[7] = 1;
    lobby.run(120);
    lobby.finish();
    assert_eq!(ended(&lobby), [9]);
    assert!(
        lobby.at(9).message().contains("`Ledger.presses.7` is 1 here and 0 there"),
        "{}",
        lobby.at(9).message()
    );
    assert!(lobby.at(0).session.desync_report().is_none());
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
    while lobby.at(1).tick() < 22 {
        lobby.run(1);
    }
    lobby.at(1).app.world_mut().get_mut::<Unit>(victim).unwrap().speed = 2.5;
    lobby.run(20);
    let report = reports(&mut lobby).remove(0);
    assert_eq!((report.is_exact(), report.tick(), report.system()), (false, 30, None));
    let text = report.to_string();
    assert!(text.contains("is 1.5 here and 2.5 there") && text.contains("by the host"), "{text}");
}

#[test]
fn a_machine_that_was_paused_for_long_ends_with_a_desync_that_has_no_report() {
    let (mut lobby, _) = start(Bug::Nan, 3, 3, Conditions::GOOD);
    lobby.at(1).time().set_paused(true);
    lobby.run(300);
    lobby.at(1).time().set_paused(false);
    lobby.run(60);
    assert!(matches!(
        lobby.errors()[..],
        [(1, SessionError::Desync { tick: 60, report: None, .. })]
    ));
    assert!(
        lobby.at(1).message().starts_with("desync with player 0 by tick 60; to find its cause")
    );
}

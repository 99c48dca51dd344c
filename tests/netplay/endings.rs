//! What ends a session: other builds, desyncs, silence, and a game that breaks its rules.

use tickwork::netplay::{Mismatch, SessionError, SessionEvent};
use tickwork::prelude::*;

use crate::lobby::{Lobby, Machine, STEP, Settings, settings};
use crate::net::Conditions;
use crate::tally::{Script, game, pair, started, table};

#[test]
fn state_that_cannot_be_copied_is_named_at_the_start() {
    #[derive(Component)]
    struct Handle;

    let (mut app, port) = (game().build().unwrap(), Lobby::new(1, Conditions::GOOD).net.port(0));
    app.world_mut().spawn(Handle);
    let error = settings(0, 0..2).connect(&mut app, port).unwrap_err();
    assert!(error.to_string().starts_with("`Handle` cannot be put in a snapshot"), "{error}");
}

/// Three builds of one game. The first two differ only in a comment and in their layout.
mod builds {
    use tickwork::prelude::*;

    #[singleton]
    #[derive(Clone, Default)]
    pub struct Gold(u32);

    macro_rules! build {
        ($name:ident, $gold:ident, $body:tt) => {
            pub mod $name {
                use super::*;

                #[system(group = FixedStep)]
                pub fn earn($gold: &mut Gold) $body
            }
        };
    }
    build!(first, gold, {
        gold.0 += 1;
    });
    #[rustfmt::skip]
    build!(tidied, gold, {
        // One coin.
        gold.0+=1;
    });
    build!(tuned, gold, {
        gold.0 += 2;
    });
}

#[test]
fn both_machines_refuse_another_rate_or_other_code_in_a_system() {
    let first = || App::builder().systems::<(builds::first::earn,)>();
    for (theirs, expected) in [
        (App::builder().systems::<(builds::tidied::earn,)>(), None),
        (App::builder().systems::<(builds::tuned::earn,)>(), Some(Mismatch::Code)),
        (first().singleton(FixedConfig::from_hz(30.0)), Some(Mismatch::State)),
    ] {
        let mut lobby = table([(first(), settings(0, 0..2)), (theirs, settings(1, 0..2))]);
        lobby.run(60);
        for machine in lobby.machines.values() {
            let mismatch = machine.error.as_ref().map(|error| match error {
                SessionError::Refused { mismatch, .. } => *mismatch,
                other => panic!("{other}"),
            });
            assert_eq!((mismatch, machine.tick() == 0), (expected, expected.is_some()));
        }
    }
}

#[test]
fn a_desync_in_a_local_ends_both_machines_at_the_next_check_also_in_lockstep() {
    for prediction in [0, 8, 32] {
        let mut lobby = pair(|settings| settings.max_prediction(prediction));
        lobby.at(1).app.world_mut().singleton_mut::<Script>().miscount = 141;
        lobby.run_until(|_| false);
        for (me, error) in lobby.errors() {
            let SessionError::Desync { player, tick, report: Some(report), .. } = error else {
                panic!()
            };
            assert_eq!(
                (player, tick, report.tick(), report.system()),
                (1 - me, 150, 141, Some("follow_script"))
            );
            assert_eq!(lobby.at(me).tick(), lobby.at(me).session.confirmed_tick());
        }
        let [ours, theirs] = [0, 1].map(|me| lobby.at(me).session.checksums(150).unwrap());
        let differences = ours.compare(&theirs);
        assert_eq!(differences.len(), 1);
        assert!(differences[0].name().contains("follow_script"), "{differences:?}");
    }
}

#[test]
fn both_machines_are_told_of_each_others_coming_of_an_interruption_and_of_its_end() {
    let mut lobby = pair(|settings| settings);
    lobby.net.wires().is_jammed = true;
    lobby.run(60);
    lobby.net.wires().is_jammed = false;
    lobby.settle();
    for (me, machine) in &lobby.machines {
        assert!(
            matches!(machine.events[..], [
                SessionEvent::Synchronized { player: a, .. },
                SessionEvent::Started,
                SessionEvent::Interrupted { player: b, .. },
                SessionEvent::Resumed { player: c, .. },
            ] if [a, b, c] == [1 - me; 3]),
            "{:?}",
            machine.events
        );
    }
}

#[test]
fn a_disconnect_leaves_the_app_at_the_confirmed_tick_and_able_to_play_on() {
    for (me, prediction, paused) in [(0, 8, false), (1, 8, false), (1, 8, true), (0, 0, false)] {
        let mut lobby = pair(|settings| settings.max_prediction(prediction));
        lobby.kill(1 - me);
        lobby.at(me).time().set_paused(paused);
        lobby.run(90);
        assert_eq!(lobby.errors(), []);
        lobby.run(10);
        let mut machine = lobby.machines.remove(&me).unwrap();
        assert!(
            matches!(machine.error, Some(SessionError::Disconnected { player, .. }) if player == 1 - me)
        );

        let confirmed = machine.session.confirmed_tick();
        assert_eq!(machine.tick(), confirmed);
        machine.time().set_paused(false);
        lobby.open_with(machine.app, 0, settings(0, [0]), Settings::connect);
        lobby.run_until(Machine::has_started);
        lobby.at(0).tap(0);
        lobby.run(10);
        assert!(lobby.at(0).tick() >= confirmed + 9 && lobby.at(0).tally().presses[0] == 1);
    }
}

#[test]
fn a_match_whose_packets_are_lost_in_one_direction_ends_on_both_machines() {
    for cut in [(0, 1), (1, 0)] {
        let mut lobby = pair(|settings| settings);
        lobby.net.wires().cuts.push(cut);
        lobby.run(200);
        for (&me, machine) in &lobby.machines {
            assert!(
                matches!(machine.error, Some(SessionError::Disconnected { player, .. }) if player == 1 - me)
            );
            assert_eq!(machine.tick(), machine.session.confirmed_tick());
        }
    }
}

#[test]
fn stepping_the_app_behind_the_sessions_back_ends_it_and_frames_go_on() {
    let mut lobby = pair(|settings| settings);
    let machine = lobby.at(0);
    let (expected, frames) = (machine.tick(), machine.time().frame_count());
    machine.app.step(2);
    (0..3).for_each(|_| machine.frame(STEP));
    let Some(SessionError::OutOfStep { expected: left_at, found, .. }) = machine.error else {
        panic!("{:?}", machine.error)
    };
    assert_eq!((left_at, found), (expected, expected + 2));
    assert_eq!((machine.tick(), machine.time().frame_count()), (expected + 2, frames + 3));
}

mod frames {
    use super::*;

    #[derive(Event, Clone)]
    #[event(input)]
    struct Build;

    /// No tick reads this one.
    #[derive(Event, Clone)]
    #[event(input)]
    struct Hover;

    #[singleton]
    #[derive(Clone, Default)]
    struct Gold(u32);

    #[derive(Component, Clone)]
    struct Tower(u32);

    /// What the player's next click does.
    #[singleton(transient)]
    #[derive(Clone, Copy, Default, PartialEq)]
    enum Click {
        #[default]
        Nothing,
        Order,
        Pay,
        Upgrade,
        Place,
        Decorate,
    }

    #[system(group = ReadInput)]
    fn pay(click: &Click, gold: &mut Gold) {
        gold.0 += u32::from(*click == Click::Pay);
    }

    #[system(group = Update)]
    fn upgrade(click: &Click, towers: &Query<Entity, With<Tower>>, commands: &mut Commands) {
        if let (Click::Upgrade, Some(tower)) = (click, towers.iter().next()) {
            commands.insert(tower, Tower(2));
        }
    }

    #[system(group = LateUpdate)]
    fn place(click: &Click, commands: &mut Commands, builds: &mut EventWriter<Build>) {
        match click {
            Click::Order => builds.send(Build),
            Click::Place => _ = commands.spawn(Tower(1)),
            Click::Decorate => _ = commands.spawn_display((Tower(0), LocalTransform::IDENTITY)),
            _ => {}
        }
    }

    #[system]
    fn hover(hovers: &mut EventReader<Hover>) {
        hovers.clear();
    }

    #[system(group = FixedStep)]
    fn computer_player(builds: &mut EventWriter<Build>, gold: &mut Gold) {
        builds.send(Build);
        gold.0 += 1;
    }

    #[system(group = Physics)]
    fn obey(builds: &mut EventReader<Build>, commands: &mut Commands) {
        builds.read().for_each(|_| _ = commands.spawn((Tower(1), LocalTransform::IDENTITY)));
    }

    fn lobby(game: impl Fn() -> AppBuilder) -> Lobby {
        started(table([0, 1].map(|me| (game(), settings(me, 0..2)))))
    }

    #[test]
    fn an_order_that_only_this_machine_would_get_ends_the_session_with_the_right_call() {
        let mistakes: [fn(&mut World); 2] =
            [|world| world.send(Build), |world| _ = world.set_singleton(Click::Order)];
        for mistake in mistakes {
            let mut lobby = lobby(|| App::builder().only(module_path!()));
            lobby.at(0).app.world_mut().send(Hover);
            lobby.settle();
            mistake(lobby.at(0).app.world_mut());
            lobby.run(2);
            let error = lobby.at(0).message();
            assert!(error.starts_with("`Build` was sent to the world"), "{error}");
            assert!(error.contains("`session.send(player, order)`"), "{error}");
        }
    }

    #[test]
    fn a_frame_phase_that_changes_the_simulation_is_named_and_one_that_only_borrows_it_is_not() {
        let everything = || App::builder().only(module_path!());
        // With no system that borrows in each frame, the first borrow is the mistake itself.
        let quiet = || App::builder().systems::<(upgrade, place, computer_player, obey)>();
        for (game, click, culprit) in [
            (everything as fn() -> _, Click::Pay, Some("pay")),
            (everything, Click::Upgrade, Some("upgrade")),
            (everything, Click::Decorate, None),
            (quiet, Click::Upgrade, Some("upgrade")),
            (quiet, Click::Place, Some("place")),
        ] {
            let mut lobby = lobby(game);
            assert_eq!(lobby.errors(), []);
            lobby.at(1).app.world_mut().set_singleton(click);
            lobby.run(1);
            lobby.at(1).app.world_mut().set_singleton(Click::Nothing);
            lobby.run(60);
            let named = lobby.at(1).error.as_ref().map(|error| match error {
                SessionError::FrameWrite { system, .. } => system.as_str(),
                other => panic!("{other}"),
            });
            assert_eq!(named, culprit);
        }
    }
}

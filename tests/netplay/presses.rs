//! Each press reaches one tick, on every machine, and no other input reaches any.

use tickwork::netplay::{Mismatch, Session, SessionError};
use tickwork::prelude::*;
use tickwork::replay::Replay;

use crate::game::Key;
use crate::lobby::{Lobby, Machine, STEP, Settings, settings};
use crate::tally::{Clicks, Tally, game, pair, started, table};

#[test]
fn no_press_or_motion_is_lost_or_doubled_through_stalls_and_rollbacks() {
    for (seed, delay, prediction) in [(1, 0, 8), (2, 2, 8), (3, 16, 32), (4, 3, 1), (5, 6, 0)] {
        let patient = |it: Settings| it.timeout(std::time::Duration::from_mins(1));
        let mut lobby = pair(|it| patient(it).input_delay(delay).max_prediction(prediction));
        let mut dice = fastrand::Rng::with_seed(seed);
        let (mut presses, mut motion) = ([0; 3], [0.0; 3]);
        for frame in 0..1_500 {
            for (&player, machine) in &mut lobby.machines {
                // Within four frames a tick falls due, even if it cannot run.
                if frame % 4 == 0 && dice.bool() {
                    machine.tap(player);
                    presses[usize::from(player)] += 1;
                }
                machine.controls(player).add_motion(Key::Steer, 1.0);
                motion[usize::from(player)] += 1.0;
            }
            lobby.net.wires().is_jammed = frame % 150 > 90;
            lobby.frame((0.4 + dice.f64() * 2.0) * STEP);
        }
        lobby.net.wires().is_jammed = false;
        lobby.run(30);
        lobby.settle();
        for machine in lobby.machines.values() {
            assert_eq!((machine.tally().presses, machine.tally().motion), (presses, motion));
        }
        assert_eq!(lobby.at(1).rollbacks().is_empty(), prediction == 0, "seed {seed}");
    }
}

#[test]
fn a_guess_keeps_what_is_held_and_repeats_no_edge() {
    let mut lobby = pair(|settings| settings.input_delay(0));
    lobby.at(1).controls(1).press(Key::Fire);
    lobby.at(1).controls(1).add_motion(Key::Steer, 3.0);
    for _ in 0..60 {
        lobby.run(1);
        let tally = lobby.at(0).tally();
        assert!(tally.presses[1] <= 1 && tally.motion[1] <= 3.0, "{tally:?}");
    }
    assert_eq!(lobby.at(0).rollbacks().len(), 1);
    assert!(lobby.at(0).tally().held[1] > 50);
}

#[test]
fn a_rollback_does_not_bring_back_a_key_for_the_rest_of_the_frame() {
    let mut lobby = pair(|settings| settings.input_delay(0).max_prediction(32));
    (0..100).for_each(|_| lobby.frame(3.0 * STEP));
    let mut held = 0;
    for frame in 0..100 {
        let (down, before) = (frame % 20 < 10, lobby.at(0).tick());
        lobby.at(0).controls(0).set_held(Key::Fire, down);
        lobby.at(1).tap(1);
        lobby.frame(3.0 * STEP);
        held += u64::from(down) * (lobby.at(0).tick() - before);
    }
    lobby.settle();
    assert!(lobby.at(0).rollbacks().len() > 90);
    assert_eq!(u64::from(lobby.at(1).tally().held[0]), held);
}

#[test]
fn a_frame_reader_hears_of_a_replayed_tick_once() {
    let mut lobby = pair(|settings| settings.input_delay(0));
    for _ in 0..20 {
        lobby.at(1).tap(1);
        lobby.run(1);
        lobby.at(0).tap(0);
        lobby.run(6);
    }
    lobby.settle();
    assert_eq!(lobby.at(0).rollbacks().len(), 20);
    assert_eq!(lobby.at(0).app.world().singleton::<Clicks>().0, 20);
}

#[test]
fn the_first_tick_gets_only_what_is_still_held_from_the_wait() {
    let mut lobby = table([0, 1].map(|me| (game(), settings(me, 0..2))));
    lobby.at(0).controls(0).press(Key::Fire);
    lobby.at(0).controls(0).add_motion(Key::Steer, 500.0);
    lobby.settle();
    let tally = lobby.at(1).tally();
    assert_eq!((tally.presses[0], tally.motion[0]), (0, 0.0));
    assert!(tally.held[0] > 0);
}

#[test]
fn two_players_can_share_a_machine_and_machines_can_differ_in_delay() {
    let first = settings(0, 0..2).local_player(2).input_delay(0);
    let second = settings(1, 0..2).remote_player(2, 0).input_delay(16);
    let mut lobby = started(table([(game(), first), (game(), second)]));
    for (machine, player) in [(0, 0), (1, 1), (0, 2), (1, 1), (0, 2), (0, 2)] {
        lobby.at(machine).tap(player);
        lobby.run(20);
    }
    lobby.settle();
    assert!(lobby.machines.values().all(|machine| machine.tally().presses == [1, 2, 3]));
}

#[test]
fn three_machines_agree_under_the_sync_test() {
    let mut lobby = started(table([0, 1, 2].map(|me| (game().sync_test(), settings(me, 0..3)))));
    for player in [0, 1, 2, 1, 2, 2] {
        lobby.at(player).tap(player);
        lobby.run(20);
    }
    lobby.settle();
    assert!(lobby.machines.values().all(|machine| machine.tally().presses == [1, 2, 3]));
}

#[test]
fn a_recording_has_the_confirmed_input_and_none_of_the_guesses() {
    let mut lobby =
        started(table([0, 1].map(|me| (game().record(), settings(me, 0..2).input_delay(0)))));
    for _ in 0..10 {
        lobby.at(1).tap(1);
        lobby.run(7);
    }
    lobby.settle();
    let machine = lobby.at(0);
    let recording = machine.app.recording().unwrap();
    let last_tick = recording.last_tick();
    assert!(!machine.rollbacks().is_empty() && last_tick < machine.tick());
    assert_eq!(last_tick, machine.session.confirmed_tick());

    let mut replay = Replay::new(game().build().unwrap(), recording).unwrap();
    replay.verify().unwrap();
    replay.seek(last_tick).unwrap();
    assert_eq!(replay.app().world().singleton::<Tally>().presses, [0, 10, 0]);
}

fn input<A: Action>(machine: &mut Machine) -> &mut Input<A> {
    machine.app.world_mut().singleton_mut()
}

#[test]
fn plain_input_is_the_only_local_players_until_the_session_is_gone() {
    let mut lobby = pair(|settings| settings);
    input(lobby.at(1)).press(Key::Fire);
    assert!(
        input::<Key>(lobby.at(1)).player(1).held(Key::Fire) && input(lobby.at(1)).held(Key::Fire)
    );
    lobby.settle();
    assert!(lobby.machines.values().all(|machine| machine.tally().presses == [0, 1, 0]));

    let Machine { mut app, session, .. } = lobby.machines.remove(&1).unwrap();
    drop(session);
    app.world_mut().singleton_mut::<Input<Key>>().press(Key::Fire);
    app.step(1);
    assert_eq!(app.world().singleton::<Tally>().presses, [1, 1, 0]);
}

#[test]
fn input_for_a_remote_player_or_for_nobody_reaches_no_tick() {
    let mut lobby = pair(|settings| settings);
    for _ in 0..30 {
        for player in [0, 2] {
            lobby.at(1).tap(player);
        }
        lobby.run(1);
    }
    lobby.settle();
    assert_eq!(lobby.at(1).tally().presses, [0; 3]);
}

mod vehicle {
    use super::*;

    #[derive(Action, Clone, Copy)]
    enum Vehicle {
        Horn,
    }

    #[derive(Action, Clone, Copy)]
    enum Menu {
        Louder,
    }

    #[singleton]
    #[derive(Clone, Default)]
    struct Honks(u32);

    #[singleton(transient)]
    #[derive(Default)]
    struct Volume(u32);

    #[system(group = FixedStep)]
    fn honk(honks: &mut Honks, input: &Input<Vehicle>) {
        honks.0 += u32::from(input.player(1).just_pressed(Vehicle::Horn));
    }

    #[system(group = Update)]
    fn adjust(volume: &mut Volume, input: &Input<Menu>) {
        volume.0 += u32::from(input.just_pressed(Menu::Louder));
    }

    fn game() -> AppBuilder {
        App::builder().only(module_path!())
    }

    #[test]
    fn a_second_type_of_action_is_carried_if_a_tick_reads_it() {
        let mut lobby = started(table([0, 1].map(|me| (game(), settings(me, 0..2)))));
        input(lobby.at(1)).press(Vehicle::Horn);
        lobby.settle();
        assert!(lobby.machines.values().all(|it| it.app.world().singleton::<Honks>().0 == 1));
    }

    #[test]
    fn input_that_no_tick_reads_stays_out_of_the_match_even_if_it_is_held_at_the_start() {
        let mut lobby = Lobby::new(1, crate::net::Conditions::GOOD);
        for me in 0..2 {
            let mut app = game().build().unwrap();
            app.world_mut().singleton_mut::<Input<Menu>>().set_held(Menu::Louder, me == 1);
            app.tick_fixed(10.0 * STEP);
            lobby.open_with(app, me, settings(me, 0..2), Settings::connect);
        }
        for frame in 0..100 {
            input(lobby.at(1)).set_held(Menu::Louder, frame % 20 >= 10);
            lobby.run(1);
        }
        assert_eq!((lobby.errors(), lobby.at(0).rollbacks()), (vec![], vec![]));
        assert_eq!([0, 1].map(|me| lobby.at(me).app.world().singleton::<Volume>().0), [0, 6]);
        assert!(lobby.at(0).session.confirmed_tick() > 60);
    }

    #[test]
    fn a_build_with_other_actions_is_refused() {
        let mut lobby = table([(game(), settings(0, 0..2))]);
        let mut app = game().build().unwrap();
        let settings = Session::<Menu, u8>::builder().remote_player(0, 0).local_player(1);
        let mut session = settings.connect(&mut app, lobby.net.port(1)).unwrap();
        let error =
            (0..60).find_map(|_| (lobby.run(1), session.tick_fixed(&mut app, STEP)).1.err());
        for (error, other) in [(lobby.at(0).error.clone(), 1), (error, 0)] {
            assert!(
                matches!(error, Some(SessionError::Refused { player, mismatch: Mismatch::Actions, .. }) if player == other)
            );
        }
    }
}

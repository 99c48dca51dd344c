//! Matches through a host that is no player's machine: one with no game, or a referee.

use std::time::Duration;

use tickwork::netplay::{
    Host, HostLimits, HostPhase, Line, Mismatch, Session, SessionError, SessionEvent,
    SimulatedNetwork, Transport,
};
use tickwork::prelude::*;
use tickwork::replay::Replay;

use crate::game::{Key, Ledger, Note, game};
use crate::lobby::{HOST, Lobby, Machine, STEP, Settings, hosted, settings};
use crate::net::Conditions;

fn room(players: u8, adjust: impl Fn(Settings) -> Settings) -> Lobby {
    let mut lobby = Lobby::new(1, Conditions::GOOD).with_host(HostLimits::default());
    (0..players).for_each(|me| lobby.open(me, adjust(hosted(players)), Settings::connect));
    lobby.run_until(Machine::has_started);
    lobby
}

#[test]
fn a_host_says_when_its_next_tick_is_due() {
    assert_eq!(Host::<u8>::new(HostLimits::default()).until_update(), Duration::from_millis(20));
    let mut lobby = room(2, |settings| settings);
    lobby.run(10);
    let (host, port) = lobby.host.as_mut().unwrap();
    let (first, error) = (host.closed_tick(), Duration::from_micros(10));
    for tick in first..first + 5 {
        host.update(port, host.until_update().saturating_sub(error));
        assert_eq!(host.closed_tick(), tick);
        host.update(port, 2 * error);
        assert_eq!(host.closed_tick(), tick + 1);
    }
}

fn phase(lobby: &Lobby) -> HostPhase {
    lobby.host.as_ref().unwrap().0.phase()
}

#[test]
fn players_get_seats_in_the_order_in_which_they_come_and_the_last_one_plays_on() {
    let mut lobby = Lobby::new(1, Conditions::BAD).with_host(HostLimits::default());
    // The first to come goes again, and so leaves neither its seat nor its rules.
    lobby.open(9, hosted(5).version("other"), Settings::connect);
    lobby.run(100);
    lobby.machines.clear();
    for me in [7, 5, 6] {
        lobby.run(100);
        assert_eq!(phase(&lobby), HostPhase::Waiting);
        lobby.open(me, hosted(3), Settings::connect);
    }
    lobby.settle();
    assert_eq!([7, 5, 6].map(|me| lobby.at(me).session.local_players()[0]), [0, 1, 2]);
    lobby.at(6).app.world_mut().singleton_mut::<Input<_>>().press(Key::Fire);
    lobby.machines.remove(&7);
    lobby.kill(5);
    lobby.run(120);
    lobby.settle();
    assert_eq!((lobby.at(6).session.players(), lobby.at(6).ledger().presses[2]), (vec![2], 1));
    lobby.kill(6);
    lobby.run(120);
    assert_eq!(phase(&lobby), HostPhase::Over);
}

#[test]
fn players_who_wait_in_vain_give_up_after_ten_minutes_and_name_an_empty_seat() {
    let mut lobby = Lobby::new(1, Conditions::GOOD).with_host(HostLimits::default());
    lobby.open(0, hosted(3), Settings::connect);
    lobby.open(1, hosted(3), Settings::connect);
    lobby.open(9, hosted(3), Settings::spectate);
    (0..2_399).for_each(|_| lobby.frame(0.25));
    assert_eq!(lobby.errors(), []);
    (0..3).for_each(|_| lobby.frame(0.25));
    assert!(
        lobby.machines.values().all(|it| matches!(it.error, Some(SessionError::NoAnswer { .. })))
    );
    assert!(lobby.at(0).message().starts_with("player 2 has not answered in time"));
}

#[test]
fn a_referee_and_a_spectator_end_with_no_error_when_the_players_have_left() {
    let mut lobby = Lobby::new(1, Conditions::GOOD);
    lobby.open(HOST, settings(HOST, []).players(2).max_spectators(1), Settings::referee);
    (0..2).for_each(|me| lobby.open(me, hosted(2), Settings::connect));
    lobby.open(9, hosted(2), Settings::spectate);
    lobby.settle();
    lobby.machines.retain(|&address, _| address > 1);
    lobby.run(20);
    assert_eq!(lobby.errors(), []);
    for machine in lobby.machines.values() {
        assert!(
            machine.session.is_over() && machine.events.last() == Some(&SessionEvent::MatchOver)
        );
    }
    assert_eq!(lobby.at(9).app.checksum(), lobby.at(HOST).app.checksum());
}

#[test]
fn a_machine_that_differs_is_refused_alone() {
    let mut lobby = Lobby::new(1, Conditions::GOOD).with_host(HostLimits::default());
    lobby.open(0, hosted(2), Settings::connect);
    lobby.run(30);
    lobby.open(1, hosted(2).version("2"), Settings::connect);
    lobby.open(2, hosted(3), Settings::connect);
    lobby.open(3, hosted(2).match_id(5), Settings::connect);
    lobby.run(30);
    lobby.open(4, hosted(2), Settings::connect);
    lobby.finish();
    assert!(matches!(
        lobby.errors()[..],
        [
            (1, SessionError::Refused { mismatch: Mismatch::Version, .. }),
            (2, SessionError::Refused { mismatch: Mismatch::Players, .. }),
            (3, SessionError::CannotJoin { .. }),
        ]
    ));
    assert_eq!(lobby.at(4).session.players(), [0, 1]);
}

#[test]
fn only_its_owner_takes_a_seat_back_and_latecomers_get_the_open_ones() {
    let open = |settings: Settings| settings.open_player(2);
    let mut lobby = room(2, open);
    lobby.open(2, open(hosted(2)), Settings::connect);
    lobby.settle();
    let tickets = [1, 2].map(|me| lobby.at(me).session.ticket());
    for me in [1, 2] {
        lobby.kill(me);
    }
    lobby.run(200);

    lobby.open(10, hosted(2), Settings::connect);
    lobby.open(11, hosted(2).local_player(1), Settings::connect);
    lobby.open(12, hosted(2).local_player(2), Settings::join);
    lobby.run(30);
    (10..13)
        .for_each(|me| assert!(lobby.at(me).message().contains("give the builder its `ticket`")));
    (20..)
        .zip(tickets)
        .for_each(|(me, ticket)| lobby.open(me, hosted(2).ticket(ticket), Settings::connect));
    lobby.finish();
    assert_eq!([20, 21].map(|me| lobby.at(me).session.local_players().to_vec()), [[1], [2]]);

    // An open seat whose owner has said goodbye is open again.
    lobby.machines.remove(&21);
    lobby.run(10);
    lobby.open(30, hosted(2), Settings::connect);
    lobby.finish();
    assert_eq!((lobby.errors().len(), lobby.at(30).session.local_players()), (3, &[2][..]));
}

#[test]
fn a_match_is_over_once_every_machine_has_restarted() {
    let mut lobby = room(2, |settings| settings.timeout(Duration::from_secs(30)));
    for me in 0..2 {
        let ticket = lobby.at(me).session.ticket();
        lobby.kill(me);
        lobby.open(me, hosted(2).ticket(ticket), Settings::connect);
    }
    lobby.run(60);
    assert!(lobby.machines.values().all(|it| it.message() == "cannot join the match: it is over"));
}

#[test]
fn a_key_that_was_held_before_a_restart_is_let_go_unless_it_is_held_again() {
    for is_held_again in [false, true] {
        let mut lobby = room(2, |settings| settings);
        lobby.at(1).controls(1).press(Key::Fire);
        lobby.run(30);
        let ticket = lobby.at(1).session.ticket();
        lobby.kill(1);
        lobby.open(1, hosted(2).ticket(ticket), Settings::connect);
        lobby.at(1).controls(1).set_held(Key::Fire, is_held_again);
        lobby.settle();
        assert_eq!((lobby.at(0).changes(), lobby.at(0).ledger().held[1]), (vec![], is_held_again));
    }
}

#[test]
fn of_two_sessions_with_one_ticket_the_later_keeps_the_seat() {
    for (sleep, changes) in [(0, vec![]), (900, vec![(1, false), (1, true)])] {
        let mut lobby = room(2, |settings| settings);
        let earlier = lobby.machines.remove(&1).unwrap();
        lobby.run(sleep);
        lobby.open(2, hosted(2).ticket(earlier.session.ticket()), Settings::connect);
        lobby.run(60);
        lobby.machines.insert(1, earlier);
        lobby.run(200);
        assert!(matches!(lobby.errors()[..], [(1, _)]), "{:?}", lobby.errors());
        assert_eq!(lobby.at(0).changes(), changes);
    }
}

#[test]
fn a_machine_that_has_slept_catches_up_and_takes_its_seat_back_if_it_has_lost_it() {
    for (frames, changes) in [(600, vec![]), (2_400, vec![(1, false), (1, true)])] {
        let mut lobby = room(2, |settings| settings.timeout(Duration::from_secs(30)));
        let mut asleep = lobby.machines.remove(&1).unwrap();
        for _ in 0..frames / 60 {
            lobby.at(0).send_note(0, vec![1]).unwrap();
            lobby.run(60);
        }
        asleep.frame(f64::from(frames) * STEP);
        lobby.machines.insert(1, asleep);
        lobby.run(120);
        assert!(lobby.at(0).tick().abs_diff(lobby.at(1).tick()) <= 3);
        lobby.at(1).tap(1);
        lobby.settle();
        assert_eq!((lobby.at(1).changes(), lobby.at(0).ledger().presses[1]), (changes, 1));
    }
}

#[test]
fn a_host_that_goes_silent_or_is_replaced_ends_its_machines_at_their_confirmed_tick() {
    for is_replaced in [false, true] {
        let mut lobby = room(2, |settings| settings);
        lobby.host = None;
        let mut lobby = if is_replaced { lobby.with_host(HostLimits::default()) } else { lobby };
        lobby.run(if is_replaced { 40 } else { 100 });
        assert_eq!(lobby.errors(), [(0, SessionError::HostLost), (1, SessionError::HostLost)]);
        assert_eq!(lobby.at(1).tick(), lobby.at(1).session.confirmed_tick());
    }
}

#[test]
fn what_is_beyond_a_hosts_limits_is_refused_with_its_cause() {
    let mut lobby =
        Lobby::new(1, Conditions::GOOD).with_host(HostLimits::default().machines(3).save(50));
    (0..2).for_each(|me| lobby.open(me, hosted(2).max_spectators(5), Settings::connect));
    lobby.run_until(Machine::has_started);
    (8..10).for_each(|me| lobby.open(me, hosted(2), Settings::spectate));
    lobby.finish();
    assert!(
        lobby.at(8).message().ends_with("and the host's limit is 50"),
        "{}",
        lobby.at(8).message()
    );
    assert!(lobby.at(9).message().contains("no room for so many machines"));
    assert_eq!(lobby.errors().len(), 2);
}

#[test]
fn a_strangers_copies_of_a_players_packets_change_nothing() {
    let mut lobby = room(2, |settings| settings);
    lobby.net.wires().tape = Some(Vec::new());
    lobby.at(1).send_note(1, vec![3]).unwrap();
    lobby.run(30);
    let mut stranger = lobby.net.port(66);
    let tape = lobby.net.wires().tape.take().unwrap();
    tape.iter().filter(|it| it.1 == HOST).for_each(|(.., packet)| stranger.send(&HOST, packet));
    lobby.settle();
    assert_eq!((stranger.receive(), lobby.at(0).ledger().notes.bytes), (None, 3));
}

#[test]
fn a_referee_runs_and_records_the_match_and_gives_latecomers_their_save() {
    let mut lobby = Lobby::new(1, Conditions::GOOD);
    let rules = settings(HOST, []).players(2).open_player(2).max_spectators(1);
    lobby.open_with(game().record().build().unwrap(), HOST, rules, Settings::referee);
    (0..2).for_each(|me| lobby.open(me, hosted(2), Settings::connect));
    lobby.run_until(Machine::has_started);
    lobby.net.wires().tape = Some(Vec::new());
    lobby.open(2, hosted(2), Settings::connect);
    lobby.open(9, hosted(2), Settings::spectate);
    lobby.settle();
    let tape = lobby.net.wires().tape.take().unwrap();
    assert!(tape.iter().all(|(from, _, packet)| *from >= 2 || packet.len() < 100));
    lobby.at(2).tap(2);
    lobby.at(1).send_note(1, vec![4]).unwrap();
    lobby.settle();

    let referee = lobby.at(HOST);
    assert_eq!((referee.screen().replays, referee.session.players()), (0, vec![0, 1, 2]));
    let mut replay =
        Replay::new(game().build().unwrap(), referee.app.recording().unwrap()).unwrap();
    replay.verify().unwrap();
    replay.seek(referee.tick()).unwrap();
    let ledger: &Ledger = replay.app().world().singleton();
    assert_eq!((ledger.presses[2], ledger.notes.bytes), (1, 4));
}

#[test]
fn a_game_that_has_only_orders_needs_no_type_of_action() {
    let network = SimulatedNetwork::new(1);
    let mut machines = [0, 1].map(|me| {
        let mut app = App::builder().systems::<()>().build().unwrap();
        app.world_mut().events::<Note>();
        let settings = Session::<(), u8>::builder().local_player(me).remote_player(1 - me, 1 - me);
        (
            settings
                .orders::<Note>()
                .connect(&mut app, network.connect(me, Line::default()))
                .unwrap(),
            app,
        )
    });
    machines[1].0.send(1, Note { player: 1, machine: 0, serial: 7, padding: Vec::new() }).unwrap();
    for _ in 0..30 {
        network.advance(STEP);
        for (session, app) in &mut machines {
            session.tick_fixed(app, STEP).unwrap();
        }
    }
    assert!(machines[0].1.world_mut().events::<Note>().read().map(|note| note.serial).eq([7]));
}

mod crowd {
    use super::*;

    const PLAYERS: u8 = 64;
    const FRAMES: u32 = 420;

    #[derive(Action, Clone, Copy)]
    enum Trigger {
        Fire,
    }

    #[singleton]
    #[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
    struct Shots(std::collections::BTreeMap<u8, u32>);

    #[system(group = FixedStep)]
    fn count(shots: &mut Shots, input: &Input<Trigger>) {
        for player in
            (0..PLAYERS).filter(|&player| input.player(player).just_pressed(Trigger::Fire))
        {
            *shots.0.entry(player).or_default() += 1;
        }
    }

    #[test]
    fn of_64_players_one_stalls_and_one_is_killed_and_returns_and_the_others_keep_their_ticks() {
        let (network, mut host) = (SimulatedNetwork::new(1), Host::new(HostLimits::default()));
        let mut hosts_end = network.connect(HOST, Line::default());
        let home = Line::default().latency(Duration::from_millis(25)).loss(0.01);
        let enter = |address, settings: tickwork::netplay::SessionBuilder<Trigger, u8>| {
            let mut app = App::builder().only(module_path!()).build().unwrap();
            let settings = settings.host(HOST).players(PLAYERS);
            (settings.connect(&mut app, network.connect(address, home)).unwrap(), app)
        };
        let seated = |me| enter(me, Session::builder().local_player(me));
        let mut machines: Vec<_> = (0..PLAYERS).map(seated).collect();
        let tick = |app: &App| app.world().singleton::<EcsTime>().tick();
        let (mut first_ticks, mut has_returned) = (Vec::new(), false);
        for frame in 0..60 + FRAMES {
            network.advance(STEP);
            host.update(&mut hosts_end, Duration::from_secs_f64(STEP));
            match frame {
                60 => first_ticks = machines.iter().map(|(_, app)| tick(app)).collect(),
                200 => machines[1] = enter(200, Session::builder().ticket(machines[1].0.ticket())),
                _ => {}
            }
            for (me, (session, app)) in (0..).zip(&mut machines) {
                let delta = match (me, frame) {
                    (0, 100..220) => continue,
                    (1, 140..200) => {
                        network.set_line(1, home.loss(1.0));
                        continue;
                    }
                    (0, 220) => 2.0,
                    _ => STEP,
                };
                let is_down = (60..420).contains(&frame) && frame % 90 == me;
                app.world_mut().singleton_mut::<Input<Trigger>>().set_held(Trigger::Fire, is_down);
                session.tick_fixed(app, delta).unwrap();
                has_returned |=
                    me == 1 && frame > 200 && session.events().contains(&SessionEvent::Started);
            }
        }

        let checked =
            machines.iter().map(|(session, _)| session.confirmed_tick()).min().unwrap() / 10 * 10;
        let expected = machines[0].0.checksums(checked).unwrap();
        for (me, ((session, app), first_tick)) in (0..).zip(machines.iter().zip(first_ticks)) {
            assert_eq!(
                (session.checksums(checked).as_ref(), session.players().len()),
                (Some(&expected), 64)
            );
            assert!(100 * (tick(app) - first_tick) >= 97 * u64::from(FRAMES), "machine {me}");
            assert!(me < 2 || app.world().singleton::<Shots>().0[&me] == 4);
        }
        assert!(has_returned);
    }
}

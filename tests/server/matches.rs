//! Playing, watching and returning through a server or a referee's listener.

use std::time::Duration;

use tickwork::netplay::server::ConnectionId;
use tickwork::netplay::{Session, SessionBuilder, SessionError, SessionEvent};

use crate::game::*;
use crate::relay::Relay;

#[test]
fn players_and_a_spectator_meet_by_a_code_and_end_on_one_checksum() {
    let server = on_loopback().start().unwrap();
    let mut machines = pair(server.address(), CODE);
    let mut seats: Vec<_> = machines.iter().map(|it| it.session.local_players().to_vec()).collect();
    seats.sort();
    assert_eq!(seats, [[0], [1]]);
    assert_heard(&mut machines, "before the spectator");

    machines.push(Machine::new(|app| rules().watch(app, server.address(), CODE)));
    machines[1].say("after");
    play_until(&mut machines, |machine| machine.chat().len() == 2);
    let tick = (machines[0].session.confirmed_tick() / 10 + 3) * 10;
    let mut checksums = [None; 3];
    wait_until(|| {
        for (machine, checksum) in machines.iter_mut().zip(&mut checksums) {
            machine.run_frame();
            *checksum = checksum.or(machine.session.checksums(tick).map(|it| it.total()));
        }
        checksums.iter().all(Option::is_some)
    });
    assert_eq!(checksums, [checksums[0]; 3]);
}

#[test]
fn two_rooms_hear_nothing_of_each_other() {
    let server = on_loopback().start().unwrap();
    let mut machines = pair(server.address(), "NORTH");
    machines.extend(pair(server.address(), "SOUTH"));
    let lines = [machines[0].say("north"), machines[2].say("south")];
    play_until(&mut machines, |machine| !machine.chat().is_empty());
    let chats: Vec<_> = machines.iter().map(Machine::chat).collect();
    assert_eq!(chats, [&lines[..1], &lines[..1], &lines[1..], &lines[1..]]);

    let page = server.metrics();
    let counts = ["rooms", "matches", "players", "connections"].map(|name| metric(&page, name));
    assert_eq!(counts, [2, 2, 4, 4]);
}

#[test]
fn a_code_is_free_again_when_its_match_is_over() {
    let server = on_loopback().start().unwrap();
    let mut machines = pair(server.address(), CODE);
    assert_heard(&mut machines, "the first match");
    drop(machines);
    wait_until(|| server.rooms() == 0 && metric(&server.metrics(), "connections") == 0);
    assert_eq!(["matches", "players"].map(|name| metric(&server.metrics(), name)), [0, 0]);

    let mut machines = pair(server.address(), CODE);
    assert_heard(&mut machines, "the second");
    assert_eq!(machines[1].chat().len(), 1);
}

#[test]
fn a_player_or_a_spectator_who_mistypes_the_code_is_told_so_and_opens_no_room() {
    let server = on_loopback().start().unwrap();
    let friend = Machine::open(server.address(), CODE).seated();
    for come in [SessionBuilder::enter, SessionBuilder::watch] {
        let ending = Machine::new(|app| come(rules(), app, server.address(), "K7QX-29NB")).ending();
        assert_says(&ending, "no room has this code");
    }
    assert_eq!(server.rooms(), 1);
    play_until(&mut [friend, Machine::enter(server.address(), CODE)], Machine::has_started);
}

#[test]
fn a_spectator_ends_with_no_error_when_the_players_have_left() {
    let server = on_loopback().start().unwrap();
    let mut machines = pair(server.address(), CODE);
    machines.insert(0, Machine::new(|app| rules().watch(app, server.address(), CODE)));
    play_until(&mut machines, Machine::has_started);
    machines.truncate(1);
    play_until(&mut machines, |spectator| spectator.events.contains(&SessionEvent::MatchOver));
}

#[test]
fn a_router_sees_neither_the_code_nor_an_order() {
    let server = on_loopback().start().unwrap();
    let relay = Relay::to(server.address());
    assert_heard(&mut pair(&relay.address, "SECRETROOM"), "attack at dawn");
    let seen = String::from_utf8_lossy(&relay.line.lock().unwrap().seen).into_owned();
    assert!(!seen.is_empty() && !seen.contains("SECRETROOM") && !seen.contains("attack at dawn"));
}

#[test]
fn a_player_whose_connection_drops_comes_back_on_another_and_no_order_is_lost() {
    let server = on_loopback().start().unwrap();
    let relay = Relay::to(server.address());
    let enter = |address| {
        Machine::new(|app| rules().timeout(Duration::from_mins(2)).open_room(app, address, CODE))
    };
    let mut machines = [enter(&relay.address), enter(server.address())];
    play_until(&mut machines, Machine::has_started);

    relay.line.lock().unwrap().is_cut = true;
    let line = machines[0].say("into the void");
    play_until(&mut machines, |_| metric(&server.metrics(), "connections") == 1);
    assert!(machines[1].chat().is_empty());

    relay.line.lock().unwrap().is_cut = false;
    play_until(&mut machines[..], |machine| machine.chat() == [line.clone()]);
    assert!(!machines[1].events.iter().any(|event| matches!(event, SessionEvent::Left { .. })));
}

#[test]
fn only_the_ticket_takes_a_seat_back() {
    let server = on_loopback().start().unwrap();
    let mut machines = pair(server.address(), CODE);
    let gone = machines.remove(0);
    let (ticket, seat) = (gone.session.ticket(), gone.session.local_players()[0]);
    drop(gone);

    for thief in [rules(), rules().local_player(seat)] {
        let mut thief = Machine::new(|app| thief.enter(app, server.address(), CODE));
        wait_until(|| {
            [&mut thief, &mut machines[0]].into_iter().for_each(Machine::run_frame);
            thief.error.is_some()
        });
        assert!(
            !thief.has_started() && !matches!(thief.error, Some(SessionError::Transport { .. }))
        );
    }
    machines
        .insert(0, Machine::new(|app| rules().ticket(ticket).enter(app, server.address(), CODE)));
    play_until(&mut machines, Machine::has_started);
    assert_eq!(machines[0].session.local_players(), [seat]);
    assert_heard(&mut machines, "back");
}

#[test]
fn a_referee_runs_the_match_of_its_listener() {
    let listener = on_loopback().listen(CODE).unwrap();
    let (address, mut app) = (listener.server().address().to_owned(), new_app());
    let rules = Session::<(), ConnectionId>::builder().orders::<Say>();
    let mut referee = rules.referee(&mut app, listener).unwrap();
    assert_says(&Machine::enter(&address, "OTHER").ending(), "no room has this code");

    let mut machines = [Machine::enter(&address, CODE), Machine::enter(&address, CODE)];
    let mut line = None;
    wait_until(|| {
        machines.iter_mut().for_each(Machine::run_frame);
        referee.tick_fixed(&mut app, 1.0 / 60.0).unwrap();
        if machines[0].has_started() {
            line.get_or_insert_with(|| machines[0].say("seen by the referee"));
        }
        !app.world().singleton::<Chat>().0.is_empty()
    });
    assert_eq!(app.world().singleton::<Chat>().0, [line.unwrap()]);
}

#[test]
fn a_server_that_drains_finishes_its_matches_and_starts_none() {
    let server = on_loopback().start().unwrap();
    let mut waiting = Machine::open(server.address(), "WAITING").seated();
    let mut machines = pair(server.address(), CODE);
    server.drain();
    assert_says(&waiting.ending(), "shutting down");
    assert_says(&Machine::open(server.address(), "LATE").ending(), "shutting down");

    machines.push(Machine::new(|app| rules().watch(app, server.address(), CODE)));
    assert_heard(&mut machines, "still playing");
    drop(machines);
    wait_until(|| server.rooms() == 0);
}

#[test]
fn a_server_that_stops_tells_its_players() {
    let server = on_loopback().start().unwrap();
    let mut machines = pair(server.address(), CODE);
    drop(server);
    assert_says(&machines[0].ending(), "the server has stopped");
}

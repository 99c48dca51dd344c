//! What a server refuses, and that it goes on serving the others.

use tickwork::netplay::server::ServerLimits;
use tickwork::netplay::{Transport, WebTransport};

use crate::game::*;

#[test]
fn a_room_beyond_the_limit_is_refused_and_an_open_one_can_still_be_entered() {
    let server = server_with(ServerLimits::default().rooms(1));
    let first = Machine::open(server.address(), CODE).seated();
    assert_says(&Machine::open(server.address(), "OTHER").ending(), "all the rooms");
    play_until(&mut [first, Machine::enter(server.address(), CODE)], Machine::has_started);
    assert_eq!(metric(&server.metrics(), "refusals_total{reason=\"rooms\"}"), 1);
}

#[test]
fn a_connection_beyond_a_limit_is_refused_until_another_has_closed() {
    let limits = ServerLimits::default;
    for (limits, reason) in [
        (limits().connections(2), "all the connections"),
        (limits().connections_per_address(2), "from your network"),
    ] {
        let server = server_with(limits);
        let mut machines = pair(server.address(), CODE);
        assert_says(&Machine::open(server.address(), "OTHER").ending(), reason);
        assert_heard(&mut machines, "undisturbed");
        drop(machines);
        wait_until(|| metric(&server.metrics(), "connections") == 0);
        pair(server.address(), "OTHER");
    }
}

#[test]
fn a_storm_of_connections_is_refused_without_a_handshake_for_each() {
    let server = server_with(ServerLimits::default().connections_per_address(1));
    let connect = |_| WebTransport::open_room(server.address(), CODE).unwrap();
    let mut storm: Vec<_> = (0..60).map(connect).collect();
    let mut reasons = Vec::new();
    wait_until(|| {
        storm.retain_mut(|it| {
            it.receive().is_some() || it.failure().map(|it| reasons.push(it)).is_none()
        });
        storm.len() <= 1
    });
    assert!(reasons.iter().any(|reason| reason.contains("too many connections")), "{reasons:?}");
}

#[test]
fn an_address_that_is_out_of_guesses_learns_nothing_more_but_keeps_its_own_room() {
    // A guess comes back only after a minute.
    let limits = ServerLimits::default().guesses_per_minute(1);
    let listener = on_loopback().limits(limits.clone()).listen(CODE).unwrap();
    let guess = |code| Machine::enter(listener.server().address(), code).ending();
    assert_says(&guess("WRONG"), "no room has this code");
    assert_says(&guess("WRONGER"), "too many codes");
    assert_eq!(guess(CODE), guess("WRONGEST"));

    let server = server_with(limits.clone());
    let guess = |code| Machine::enter(server.address(), code).ending();
    assert_says(&guess("WRONG"), "no room has this code");
    assert_says(&guess("WRONGER"), "too many codes");

    let server = server_with(limits);
    let first = Machine::open(server.address(), CODE).seated();
    assert_says(&Machine::open(server.address(), "OTHER").ending(), "too many codes");
    play_until(&mut [first, Machine::enter(server.address(), CODE)], Machine::has_started);
}

#[test]
fn a_flood_ends_its_own_connection_and_not_the_match_in_its_room() {
    let server = server_with(ServerLimits::default().bytes_per_second(32_000));
    let mut machines = pair(server.address(), CODE);
    let mut flooder = WebTransport::enter(server.address(), CODE).unwrap();
    wait_until(|| {
        (0..100).for_each(|_| flooder.send(&(), &[7; 1_000]));
        machines.iter_mut().for_each(Machine::run_frame);
        flooder.receive().is_none() && flooder.failure().is_some()
    });
    assert_says(&flooder.failure().unwrap(), "far more bytes");
    assert!(metric(&server.metrics(), "dropped_packets_total") > 0);
    assert_heard(&mut machines, "undisturbed");
}

#[test]
fn when_memory_is_short_the_room_that_holds_it_is_ended_and_no_other() {
    let server = server_with(ServerLimits::default().buffered_bytes(200_000));
    let mut machines = pair(server.address(), CODE);
    let mut hoarders = pair(server.address(), "HOARD");
    // The second runs no more frames, so all that the first says waits for it.
    let (speaker, mut sent) = (hoarders[0].session.local_players()[0], 0);
    wait_until(|| {
        // A session takes only so many bytes of orders at a time.
        if sent < 40 && hoarders[0].session.send(speaker, Say("a".repeat(10_000))).is_ok() {
            sent += 1;
        }
        machines.iter_mut().chain(&mut hoarders[..1]).for_each(Machine::run_frame);
        hoarders[0].error.is_some()
    });
    assert_says(&hoarders[0].ending(), "short of memory");
    assert_heard(&mut machines, "undisturbed");
    assert!(metric(&server.metrics(), "buffered_bytes") < 100_000);
}

#[test]
fn a_limit_that_lets_nobody_play_is_an_error() {
    let error = |limits| on_loopback().limits(limits).start().unwrap_err().to_string();
    assert_says(&error(ServerLimits::default().rooms(0)), "0 rooms; allow at least 1");
    assert_says(&error(ServerLimits::default().bytes_per_second(100)), "at least 32000");
}

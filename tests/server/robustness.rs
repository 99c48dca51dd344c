//! Nothing that goes wrong in one room, or arrives at the socket, reaches another match.

use std::fmt::Debug;
use std::net::UdpSocket;

use tickwork::netplay::{Transport, WebTransport};
use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

use crate::game::*;

/// Panics when a room logs that a match of three has started. No other test has one.
struct Saboteur;

impl Subscriber for Saboteur {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_event() && metadata.target().starts_with("tickwork::netplay::server")
    }

    fn event(&self, event: &Event<'_>) {
        event.record(&mut |field: &Field, value: &dyn Debug| {
            assert!(field.name() != "players" || format!("{value:?}") != "3", "a planted fault");
        });
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}

#[test]
fn a_panic_ends_only_its_own_room() {
    tracing::subscriber::set_global_default(Saboteur).unwrap();
    let server = on_loopback().threads(1.try_into().unwrap()).start().unwrap();
    let mut bystanders = pair(server.address(), CODE);
    let enter =
        || Machine::new(|app| rules().players(3).open_room(app, server.address(), "DOOMED"));
    let mut doomed = [enter(), enter(), enter()];
    wait_until(|| {
        doomed.iter_mut().chain(&mut bystanders).for_each(Machine::run_frame);
        doomed.iter().all(|machine| machine.error.is_some())
    });
    assert_says(&doomed[0].ending(), "a fault in the server");
    assert_heard(&mut bystanders, "undisturbed");

    wait_until(|| server.rooms() == 1);
    let counts = ["panics_total", "matches", "players"].map(|name| metric(&server.metrics(), name));
    assert_eq!(counts, [1, 1, 2]);
    pair(server.address(), "DOOMED");
}

#[test]
fn random_bytes_at_the_socket_and_in_the_room_disturb_no_match() {
    let server = on_loopback().start().unwrap();
    let mut machines = pair(server.address(), CODE);
    let outside = UdpSocket::bind("127.0.0.1:0").unwrap();
    let mut inside = WebTransport::enter(server.address(), CODE).unwrap();
    play_until(&mut machines, |_| metric(&server.metrics(), "connections") == 3);

    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..1_000 {
        let mut bytes = vec![0; rng.usize(..1_400)];
        rng.fill(&mut bytes);
        inside.send(&(), &bytes);
        // Half begin as the first packet of a connection does.
        let head: &[u8] = if rng.bool() { &[0xc0, 0, 0, 0, 1, 8] } else { &[] };
        outside.send_to(&[head, &bytes].concat(), split(server.address()).0).unwrap();
        if round % 100 == 0 {
            assert_heard(&mut machines, &format!("round {round}"));
        }
    }
    assert_heard(&mut machines, "at the end");
    assert_eq!(metric(&server.metrics(), "panics_total"), 0);
}

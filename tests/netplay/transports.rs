//! The built-in transports by themselves.

use std::ops::Range;

use std::net::SocketAddr;
use std::time::Duration;

use tickwork::App;
use tickwork::netplay::{Line, LossyTransport, Session, SimulatedNetwork, Transport, UdpTransport};

struct Numbered(Range<u16>);

impl Transport<u16> for Numbered {
    fn send(&mut self, _: &u16, _: &[u8]) {}

    fn receive(&mut self) -> Option<(u16, Vec<u8>)> {
        Some((self.0.next()?, Vec::new()))
    }
}

/// The numbers that arrive in each of the next six frames.
fn frames(mut transport: impl Transport<u16>) -> [Vec<u16>; 6] {
    [(); 6].map(|()| std::iter::from_fn(|| Some(transport.receive()?.0)).collect())
}

#[test]
fn without_settings_every_packet_arrives_at_once_and_in_order() {
    let [first, ..] = frames(LossyTransport::new(Numbered(0..10_000)));
    assert!(first.into_iter().eq(0..10_000));
}

#[test]
fn packets_arrive_once_each_and_evenly_over_the_frames_of_the_delay() {
    let arrived = frames(LossyTransport::new(Numbered(0..3_000)).delay(2..=4));
    // Four standard deviations of a third of 3,000 are 103.
    let counts = arrived.each_ref().map(Vec::len);
    assert!(counts[2..5].iter().all(|count| count.abs_diff(1_000) < 103), "{counts:?}");
    let mut all = arrived[2..5].concat();
    all.sort_unstable();
    assert!(all.into_iter().eq(0..3_000));
}

#[test]
fn the_share_that_is_lost_is_as_set_and_the_seed_chooses_which() {
    let kept = |loss, seed| frames(LossyTransport::new(Numbered(0..10_000)).loss(loss).seed(seed));
    // Four standard deviations are 120.
    assert!(kept(0.1, 1).concat().len().abs_diff(9_000) < 120);
    assert_eq!(kept(0.1, 1), kept(0.1, 1));
    assert_ne!(kept(0.1, 1), kept(0.1, 2));
    assert!(kept(1.0, 1).concat().is_empty());
}

#[test]
#[should_panic(expected = "a loss is from 0 to 1, as 0.05 for 5%, not 5")]
fn a_loss_in_percent_is_refused() {
    _ = LossyTransport::new(Numbered(0..0)).loss(5.0);
}

#[test]
fn a_simulated_line_carries_its_bandwidth_and_drops_what_its_queue_cannot_hold() {
    let slow = Line::default().bandwidth(10_000, Duration::from_millis(450));
    for lines in [[slow, Line::default()], [Line::default(), slow]] {
        let network = SimulatedNetwork::new(1);
        let [mut from, mut to] = [0, 1].map(|at: u8| network.connect(at, lines[usize::from(at)]));
        // With its headers each takes 100 ms.
        (0..9).for_each(|number| from.send(&1, &[number; 972]));
        let arrivals = (1..20).filter_map(|step| {
            network.advance(0.05);
            Some((step * 50, to.receive()?.1[0]))
        });
        assert_eq!(
            arrivals.collect::<Vec<_>>(),
            [(100, 0), (200, 1), (300, 2), (400, 3), (500, 4)]
        );
    }
}

#[test]
fn a_simulated_network_loses_on_both_lines_and_across_a_split() {
    let network = SimulatedNetwork::new(1);
    let [mut from, mut to] = [0, 1].map(|at: u8| network.connect(at, Line::default().loss(0.1)));
    let mut count_arrivals = || {
        (0..10_000).for_each(|_| from.send(&1, &[]));
        std::iter::from_fn(|| to.receive()).count()
    };
    // Four standard deviations are 157.
    assert!(count_arrivals().abs_diff(8_100) < 157);
    network.split([1]);
    assert_eq!(count_arrivals(), 0);
    network.split([]);
    assert!(count_arrivals().abs_diff(8_100) < 157);
}

#[test]
fn an_ipv6_socket_talks_with_an_ipv4_one_by_its_ipv4_address() {
    // A machine with no IPv6 at all has nothing to test.
    let Ok(both) = UdpTransport::bind("[::ffff:127.0.0.1]:0") else { return };
    let mut sockets = [both, UdpTransport::bind("127.0.0.1:0").unwrap()];
    let addresses = sockets
        .each_ref()
        .map(|it| SocketAddr::from(([127, 0, 0, 1], it.local_addr().unwrap().port())));
    for (from, to) in [(0, 1), (1, 0)] {
        sockets[from].send(&addresses[to], b"hi");
        assert_eq!(sockets[from].failure(), None);
        let received = std::iter::repeat_with(|| sockets[to].receive()).flatten().next();
        assert_eq!(received, Some((addresses[from], b"hi".to_vec())));
    }
}

#[test]
fn an_address_that_a_socket_can_never_reach_ends_the_session_at_once() {
    let mut app = App::builder().systems::<()>().build().unwrap();
    let settings =
        <Session>::builder().remote_player(0, "[::1]:9".parse().unwrap()).local_player(1);
    let mut session =
        settings.connect(&mut app, UdpTransport::bind("127.0.0.1:0").unwrap()).unwrap();
    let error = (0..2).find_map(|_| session.tick_fixed(&mut app, 0.01).err()).unwrap().to_string();
    assert!(error.contains("cannot send to [::1]:9: an IPv4 socket cannot reach IPv6"), "{error}");
}

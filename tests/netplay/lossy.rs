//! `LossyTransport`, over a transport that holds numbered packets.

use std::ops::Range;

use tickwork::netplay::{LossyTransport, Transport};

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

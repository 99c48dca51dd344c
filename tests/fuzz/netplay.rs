//! Plays short matches in memory while the fuzzer rewrites their packets.
//!
//! Most rewritten packets are given a valid checksum again, as a dishonest peer would, so that they
//! reach what lies behind it. A match may then end with any error, but nothing may panic or hang.
#![no_main]

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use tickwork::netplay::ggrs::{self, NonBlockingSocket};
use tickwork::netplay::{Session, SessionBuilder};
use tickwork::prelude::*;

/// The runtime's own code for sealing a GGRS message, under the paths that it expects.
#[expect(dead_code, reason = "only `seal` is used")]
#[path = "../../runtime/src/netplay"]
mod netplay {
    pub use tickwork::netplay::Mismatch;

    #[path = "socket/filter.rs"]
    mod filter;
    pub mod engine {
        pub mod message;
    }

    pub fn reseal(message: &ggrs::Message, original: &ggrs::Message) -> ggrs::Message {
        use engine::message::Message;
        let magic = filter::seal(Message::from_ggrs(original)).magic;
        filter::seal(Message { magic, ..Message::from_ggrs(message) }).to_ggrs()
    }
}

const FRAMES: u32 = 90;

#[derive(Action, Clone, Copy)]
enum Key {
    Fire,
    Steer,
}

#[singleton]
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
struct Score(u32);

#[system(group = FixedStep)]
fn score(score: &mut Score, input: &Input<Key>) {
    score.0 += (0..3).map(|player| u32::from(input.player(player).held(Key::Fire))).sum::<u32>();
}

/// The packets on their way, and the fuzzer's bytes that say what becomes of them.
struct Wire {
    packets: VecDeque<(u8, u8, Vec<u8>)>,
    script: VecDeque<u8>,
    /// How many packets pass untouched before the script is read again.
    untouched: u8,
}

impl Wire {
    fn next(&mut self) -> usize {
        self.script.pop_front().unwrap_or(0).into()
    }

    /// Rewrites a packet, and returns whether to make its checksum valid again.
    fn rewrite(&mut self, bytes: &mut Vec<u8>) -> bool {
        if self.untouched > 0 || self.script.is_empty() {
            self.untouched = self.untouched.saturating_sub(1);
            return false;
        }
        self.untouched = self.next() as u8;
        let (kind, at, len) = (self.next(), self.next() % (bytes.len() + 1), self.next() % 32);
        let new: Vec<_> = (0..len).map(|_| self.next() as u8).collect();
        let end = [at + len, at + 1, at, bytes.len()][kind % 4].min(bytes.len());
        bytes.splice(at..end, new);
        kind < 240
    }

    fn take(&mut self, to: u8) -> Option<(u8, Vec<u8>)> {
        let at = self.packets.iter().position(|packet| packet.1 == to)?;
        self.packets.remove(at).map(|(from, _, bytes)| (from, bytes))
    }
}

struct Port(u8, Rc<RefCell<Wire>>);

impl NonBlockingSocket<u8> for Port {
    fn send_to(&mut self, original: &ggrs::Message, &to: &u8) {
        let mut wire = self.1.borrow_mut();
        let mut bytes = postcard::to_allocvec(original).unwrap();
        if wire.rewrite(&mut bytes)
            && let Ok(message) = postcard::from_bytes(&bytes)
        {
            bytes = postcard::to_allocvec(&netplay::reseal(&message, original)).unwrap();
        }
        wire.packets.push_back((self.0, to, bytes));
    }

    fn receive_all_messages(&mut self) -> Vec<(u8, ggrs::Message)> {
        let packets = std::iter::from_fn(|| self.1.borrow_mut().take(self.0));
        packets
            .filter_map(|(from, bytes)| Some((from, postcard::from_bytes(&bytes).ok()?)))
            .collect()
    }
}

fn settings(me: u8, machines: u8, options: u8) -> SessionBuilder<Key, u8> {
    let (delay, prediction) = [(2, 8), (0, 32), (16, 0), (16, 32)][usize::from(options % 4)];
    let settings = Session::builder().input_delay(delay).max_prediction(prediction);
    (0..machines).fold(settings.timeout(Duration::from_millis(100)), |settings, player| {
        if player == me {
            settings.local_player(me)
        } else {
            settings.remote_player(player, player)
        }
    })
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [options, untouched, script @ ..] = input else { return };
    let script = script.iter().copied().collect();
    let wire =
        Rc::new(RefCell::new(Wire { packets: VecDeque::new(), script, untouched: *untouched }));
    let count = 2 + (options >> 7);
    let machines = (0..count).map(|me| {
        let mut app = App::new().unwrap();
        let settings = settings(me, count, options >> (2 * me));
        (settings.start(&mut app, Port(me, wire.clone())).unwrap(), app)
    });
    let mut machines: Vec<_> = machines.collect();
    for frame in 0..FRAMES {
        for (me, (session, app)) in (0..).zip(&mut machines) {
            let controls = app.world_mut().singleton_mut::<Input<Key>>().player_mut(me);
            controls.set_held(Key::Fire, (frame + u32::from(me)) % 7 < 3);
            controls.set_axis(Key::Steer, (frame / 5) as f32);
            _ = session.tick_fixed(app, 1.0 / 30.0);
        }
    }
});

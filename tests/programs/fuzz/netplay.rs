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
use tickwork::netplay::{Session, SessionBuilder, Transport};
use tickwork::prelude::*;

/// The runtime's own code for sealing a GGRS message, under the paths that it expects.
#[expect(dead_code, reason = "only `seal` is used")]
#[path = "../../../runtime/src/netplay"]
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

const FRAMES: u32 = 45;

#[derive(Action, Clone, Copy)]
enum Key {
    Fire,
    Steer,
}

#[derive(Event, Clone, serde::Serialize, serde::Deserialize)]
#[event(input)]
enum Order {
    Say(String),
    All(Vec<Order>),
}

#[singleton]
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
struct Score(u32);

/// Set on one machine of some matches, so that they desync and ask each other why.
#[singleton(transient)]
#[derive(Default)]
struct Cheat(bool);

/// A tick that read a transient singleton by `&` would not compile.
#[system(group = Physics)]
fn cheat(score: &mut Score, cheat: &mut Cheat) {
    score.0 += u32::from(cheat.0);
}

#[system(group = FixedStep)]
fn score(score: &mut Score, input: &Input<Key>, orders: &mut EventReader<Order>) {
    score.0 +=
        orders.read_with_player().filter_map(|(player, _)| player).map(u32::from).sum::<u32>();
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

impl Transport<u8> for Port {
    fn send(&mut self, &to: &u8, original: &[u8]) {
        assert!(original.len() <= 1_200);
        let mut wire = self.1.borrow_mut();
        let (check, content) = original.split_first_chunk().unwrap();
        let mut rewritten = content.to_vec();
        let mut check = u32::from_le_bytes(*check);
        if wire.rewrite(&mut rewritten) {
            check ^= crc32fast::hash(content) ^ crc32fast::hash(&rewritten);
        }
        wire.packets.push_back((self.0, to, [&check.to_le_bytes(), &rewritten[..]].concat()));
    }

    fn receive(&mut self) -> Option<(u8, Vec<u8>)> {
        self.1.borrow_mut().take(self.0)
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

/// One of the machines of a match, which is of one of four kinds. In the last two, machine 2 is late.
fn open(kind: u8, options: u8, port: Port, app: &mut App) -> Session<Key, u8> {
    let me = port.0;
    let settings = |listed| settings(me, listed, options >> (2 * me));
    let mesh =
        |listed| settings(listed).orders::<Order>().open_player(2).max_spectators(1).min_players(1);
    let session = match (kind % 4, me) {
        (0, _) => settings(3).start(app, port),
        (1, _) => mesh(3).connect(app, port),
        (2, 2) => mesh(3).join(app, port),
        (_, 2) => mesh(2).spectate(app, port),
        _ => mesh(2).connect(app, port),
    };
    session.unwrap()
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [kind, options, untouched, script @ ..] = input else { return };
    let (script, untouched) = (script.iter().copied().collect(), *untouched);
    let wire = Rc::new(RefCell::new(Wire { packets: VecDeque::new(), script, untouched }));
    let machines = (0..3).map(|me| {
        let cheat = Cheat(me == 1 && *options >= 128);
        let mut app = App::builder().save_limit(1 << 20).singleton(cheat).build().unwrap();
        (me, open(*kind, *options, Port(me, wire.clone()), &mut app), app)
    });
    let mut machines: Vec<_> = machines.collect();
    for frame in 0..FRAMES {
        if frame == u32::from(kind / 4) {
            machines.remove(0);
        }
        for (me, session, app) in &mut machines {
            let controls = app.world_mut().singleton_mut::<Input<Key>>().player_mut(*me);
            controls.set_held(Key::Fire, (frame + u32::from(*me)) % 7 < 3);
            controls.set_axis(Key::Steer, (frame / 5) as f32);
            if frame % 4 == 0 {
                _ = session.send(*me, Order::All(vec![Order::Say("hello".to_owned())]));
            }
            _ = session.tick_fixed(app, 1.0 / 30.0);
        }
    }
});

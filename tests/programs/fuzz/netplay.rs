//! Plays the clients of one room of a server, whose host must survive whatever they send.
//!
//! A packet with a wrong CRC or key, or a stream that is out of step, is dropped early. So the fuzzer's
//! bytes are a script for *forgers*, which speak the lower layers rightly, and whose messages are the
//! fuzzer's own. Some scripts also have a real session in the room, which hears what the host makes of
//! those. A match may end with any error, but nothing may panic or hang.
#![no_main]

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::LazyLock;
use std::time::Duration;

use serde::Serialize;
use tickwork::netplay::{Host, HostLimits, HostPhase, Session, SessionBuilder, Transport};
use tickwork::prelude::*;

const HOST: u8 = 100;
const HONEST: u8 = 101;
const FORGERS: u8 = 4;
const FRAME: Duration = Duration::from_millis(17);
/// The most bytes that a forger puts into one segment.
const SEGMENT: usize = 700;
/// The numbers of `Hello::Accepted` and `ToHost::Apply`.
const ACCEPTED: u8 = 4;
const APPLY: u8 = 0;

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
struct Score(usize);

#[system(group = FixedStep)]
fn score(score: &mut Score, input: &Input<Key>, orders: &mut EventReader<Order>) {
    score.0 +=
        orders.read().count() + (0..3).filter(|&it| input.player(it).held(Key::Fire)).count();
}

/// The packets on their way: from, to, and the bytes.
type Wire = Rc<RefCell<VecDeque<(u8, u8, Vec<u8>)>>>;

struct Port(u8, Wire);

impl Transport<u8> for Port {
    fn send(&mut self, &to: &u8, packet: &[u8]) {
        assert!(self.0 < FORGERS || packet.len() <= 1_000, "it would not fit a datagram");
        self.1.borrow_mut().push_back((self.0, to, packet.to_vec()));
    }

    fn receive(&mut self) -> Option<(u8, Vec<u8>)> {
        let mut wire = self.1.borrow_mut();
        let at = wire.iter().position(|packet| packet.1 == self.0)?;
        wire.remove(at).map(|(from, _, bytes)| (from, bytes))
    }
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).unwrap()
}

fn key_of(numbers: [u64; 2]) -> u32 {
    crc32fast::hash(numbers.map(u64::to_le_bytes).as_flattened())
}

fn hello_key() -> u32 {
    key_of([u64::from_le_bytes(*b"tickwork"), 0])
}

/// A packet's key, and its content.
fn open(packet: &[u8]) -> (u32, &[u8]) {
    let (check, content) = packet.split_first_chunk().unwrap();
    (u32::from_le_bytes(*check) ^ crc32fast::hash(content), content)
}

/// The layouts in `netplay/protocol/hello.rs` and `netplay/link/packet.rs`.
type Hello<'a> = (u64, u64, Option<u64>, bool, &'a [u8]);
type Packet<'a> = (u64, Option<(u64, u64)>, [(u64, &'a [u8]); 2], (u8, u64, Vec<&'a [u8]>));

fn rules(ticket: u8) -> SessionBuilder<Key, u8> {
    let rules = Session::builder().host(HOST).orders::<Order>().timeout(Duration::from_secs(1));
    let ticket = format!("{ticket:032x}").parse().unwrap();
    rules.open_player(2).max_spectators(1).min_players(1).ticket(ticket)
}

fn new_app() -> App {
    App::builder().save_limit(1 << 20).build().unwrap()
}

/// What real sessions have sent, for forgers to send again with changes.
#[derive(Default)]
struct Samples {
    release: u64,
    /// The first hello of each of two players, a latecomer and a spectator.
    introductions: Vec<Vec<u8>>,
    /// Their messages, each with its lane.
    messages: Vec<(u8, Vec<u8>)>,
}

static SAMPLES: LazyLock<Samples> = LazyLock::new(|| {
    let (wire, mut host, mut samples) =
        (Wire::default(), Host::new(HostLimits::default()), Samples::default());
    let (mut machines, mut streams) = (Vec::new(), <[[Vec<Vec<u8>>; 2]; 4]>::default());
    for frame in 0..120 {
        if let Some(me) = [0, 1, 20, 21].iter().position(|&arrival| arrival == frame) {
            let (mut app, port, rules) = (new_app(), Port(me as u8, wire.clone()), rules(me as u8));
            let session =
                if me < 3 { rules.connect(&mut app, port) } else { rules.spectate(&mut app, port) };
            machines.push((session.unwrap(), app));
        }
        machines.iter_mut().for_each(|(session, app)| play(session, app, frame));
        for (from, _, packet) in wire.borrow().iter().filter(|packet| packet.1 == HOST) {
            let (key, content) = open(packet);
            if key == hello_key() {
                let (release, _, _, _, request): Hello = postcard::from_bytes(content).unwrap();
                samples.release = release;
                if samples.introductions.len() == usize::from(*from) {
                    samples.introductions.push(request.to_vec());
                }
            } else {
                let (.., (lane, first, run)): Packet = postcard::from_bytes(content).unwrap();
                let stream = &mut streams[usize::from(*from)][usize::from(lane)];
                stream.extend(run.iter().skip(stream.len() - first as usize).map(|it| it.to_vec()));
            }
        }
        host.update(&mut Port(HOST, wire.clone()), FRAME);
    }
    for (lane, segments) in streams.iter().flat_map(|lanes| (0..).zip(lanes)) {
        let mut stream = &segments.concat()[..];
        while let Ok((message, rest)) = postcard::take_from_bytes::<&[u8]>(stream) {
            let alike = samples.messages.iter().filter(|(_, it)| it[0] == message[0]).count();
            if alike < 8 {
                samples.messages.push((lane, message.to_vec()));
            }
            stream = rest;
        }
    }
    // If the layouts above fall behind the engine's, no script would get past them.
    let mut room = Room::new(&samples, false);
    (0..2).for_each(|forger| room.arrive(forger, &samples.introductions[forger]));
    (0..10).for_each(|_| room.run_frame(FRAME));
    assert_eq!((room.host.phase(), room.host.players()), (HostPhase::Playing, 2));
    samples
});

fn play(session: &mut Session<Key, u8>, app: &mut App, frame: u32) {
    let input = app.world_mut().singleton_mut::<Input<Key>>();
    input.set_held(Key::Fire, frame % 7 < 3);
    input.set_axis(Key::Steer, (frame / 5) as f32);
    if let (Some(&player), 0) = (session.local_players().first(), frame % 4) {
        _ = session.send(player, Order::All(vec![Order::Say("hello".to_owned())]));
    }
    _ = session.tick_fixed(app, FRAME);
}

#[derive(Default)]
struct Forger {
    token: u64,
    /// The id in its introduction, and that of the host which has accepted it.
    machine: u64,
    host: u64,
    /// How many segments of each lane it has sent, and has received.
    sent: [u64; 2],
    received: [u64; 2],
    /// The stamp of the host's latest packet.
    heard: u64,
    is_silent: bool,
}

struct Room<'a> {
    samples: &'a Samples,
    wire: Wire,
    host: Host<u8>,
    forgers: [Forger; FORGERS as usize],
    honest: Option<(Session<Key, u8>, App)>,
    frame: u32,
}

impl<'a> Room<'a> {
    fn new(samples: &'a Samples, has_honest: bool) -> Self {
        let (wire, limits) = (Wire::default(), HostLimits::default().machines(8).backlog(1 << 16));
        let honest = has_honest
            .then(new_app)
            .map(|mut app| (rules(9).connect(&mut app, Port(HONEST, wire.clone())).unwrap(), app));
        Self {
            samples,
            wire,
            host: Host::new(limits),
            forgers: Default::default(),
            honest,
            frame: 0,
        }
    }

    fn seal(&self, from: usize, key: u32, content: &[u8]) {
        let check = (crc32fast::hash(content) ^ key).to_le_bytes();
        Port(from as u8, self.wire.clone()).send(&HOST, &[&check, content].concat());
    }

    fn hello(&self, from: usize, request: &[u8]) {
        let hello: Hello = (self.samples.release, self.forgers[from].token, None, false, request);
        self.seal(from, hello_key(), &encode(&hello));
    }

    fn on_link(&self, from: usize, content: &[u8]) {
        self.seal(from, key_of([self.forgers[from].token, self.forgers[from].host]), content);
    }

    fn run(&self, from: usize, lane: u8, first: u64, segments: Vec<&[u8]>) {
        let acknowledgements = self.forgers[from].received.map(|next| (next, &[][..]));
        let echo = Some((self.forgers[from].heard, 0));
        let packet: Packet = (self.frame.into(), echo, acknowledgements, (lane, first, segments));
        self.on_link(from, &encode(&packet));
    }

    fn message(&mut self, from: usize, lane: u8, message: &[u8]) {
        for part in encode(&message).chunks(SEGMENT) {
            self.run(from, lane, self.forgers[from].sent[usize::from(lane)], vec![part]);
            self.forgers[from].sent[usize::from(lane)] += 1;
        }
    }

    /// Introduces itself, and applies on the link that it gets.
    fn arrive(&mut self, from: usize, introduction: &[u8]) {
        let (_, machine): (u8, u64) = postcard::from_bytes(introduction).unwrap_or_default();
        self.forgers[from] =
            Forger { token: u64::from(self.frame) + 1, machine, ..Forger::default() };
        self.hello(from, introduction);
        self.run_frame(FRAME);
        self.message(from, 0, &[APPLY]);
        self.run_frame(FRAME);
    }

    fn run_frame(&mut self, delta: Duration) {
        self.frame += 1;
        self.honest.iter_mut().for_each(|(session, app)| play(session, app, self.frame));
        (0..self.forgers.len())
            .filter(|&it| !self.forgers[it].is_silent)
            .for_each(|it| self.run(it, 0, 0, Vec::new()));
        self.host.update(&mut Port(HOST, self.wire.clone()), delta);
        for (me, forger) in (0..).zip(&mut self.forgers) {
            while let Some((_, packet)) = Port(me, self.wire.clone()).receive() {
                let (key, content) = open(&packet);
                if key == hello_key() {
                    let (.., reply): Hello = postcard::from_bytes(content).unwrap();
                    if let Ok((ACCEPTED, host)) = postcard::from_bytes(reply) {
                        forger.host = host;
                    }
                } else if key == key_of([forger.host, forger.token]) {
                    let (stamp, .., (lane, first, run)): Packet =
                        postcard::from_bytes(content).unwrap();
                    forger.heard = stamp;
                    let received = &mut forger.received[usize::from(lane)];
                    *received = (first + run.len() as u64).max(*received);
                }
            }
        }
    }
}

struct Script<'a>(&'a [u8]);

impl<'a> Script<'a> {
    fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    fn below(&mut self, limit: usize) -> usize {
        usize::from(self.byte()) % limit
    }

    fn bytes(&mut self, limit: usize) -> &'a [u8] {
        let len = self.below(limit).min(self.0.len());
        self.0.split_off(..len).unwrap()
    }

    /// A sample in which up to three runs of bytes are replaced.
    fn edit(&mut self, sample: &[u8]) -> Vec<u8> {
        let mut bytes = sample.to_vec();
        for _ in 0..self.below(4) {
            let at = self.below(bytes.len() + 1);
            let end = bytes.len().min(at + self.below(12));
            bytes.splice(at..end, self.bytes(12).iter().copied());
        }
        bytes
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (samples, mut script) = (&*SAMPLES, Script(input));
    let mut room = Room::new(samples, script.byte() >= 192);
    while !script.0.is_empty() && room.frame < 300 {
        let (from, lane) = (script.below(FORGERS.into()), script.byte() % 2);
        match script.below(14) {
            0 | 1 => room.arrive(from, &samples.introductions[script.below(4)]),
            2 => {
                let sample = &samples.introductions[script.below(4)];
                room.arrive(from, &script.edit(sample));
            }
            3 | 4 => {
                let (lane, sample) = &samples.messages[script.below(samples.messages.len())];
                room.message(from, *lane, &script.edit(sample));
            }
            5 => room.message(from, lane, script.bytes(64)),
            // A message that names a machine, whose id the fuzzer could not guess.
            6 => {
                let machine = encode(&room.forgers[script.below(FORGERS.into())].machine);
                room.message(from, lane, &[script.bytes(4), &machine, script.bytes(32)].concat());
            }
            7 => room.message(
                from,
                lane,
                &[script.bytes(8), &script.bytes(8).repeat(1 << script.below(16))].concat(),
            ),
            8 => {
                let first = room.forgers[from].sent[usize::from(lane)] + u64::from(script.byte());
                room.run(
                    from,
                    lane,
                    first,
                    (0..script.below(4)).map(|_| script.bytes(32)).collect(),
                );
            }
            9 => room.on_link(from, script.bytes(64)),
            10 => room.hello(from, &[script.bytes(4), &encode(&room.forgers[from].host)].concat()),
            11 => room.seal(from, hello_key(), script.bytes(64)),
            12 => room.forgers[from].is_silent ^= true,
            _ => {
                let delta = FRAME * (1 << script.below(6));
                (0..=script.below(12)).for_each(|_| room.run_frame(delta));
            }
        }
    }
    (0..3).for_each(|_| room.run_frame(FRAME));
});

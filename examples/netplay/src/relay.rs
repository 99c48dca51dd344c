//! A bad network between two peers: it delays, reorders and drops their packets.

use std::collections::BTreeMap;
use std::net::{SocketAddr, UdpSocket};
use std::ops::Range;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{io, panic};

use tickwork::netplay::MAX_PACKET_SIZE;

/// The share of the packets that is dropped.
const LOSS: f64 = 0.1;
/// At the peers' speed this is 2 to 8 ticks. Each packet draws its own, which reorders them.
const DELAY_MICROS: Range<u64> = 2_000..8_000;
const NAP: Duration = Duration::from_micros(500);

/// What a relay did with the packets.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traffic {
    /// How many it passed on.
    pub delivered: u64,
    /// How many of those came after one that was sent later.
    pub reordered: u64,
    /// How many it threw away.
    pub dropped: u64,
}

/// A thread with a port for each of two peers. What one sends to its port, the other gets from its.
#[derive(Debug)]
pub struct Relay {
    ports: [SocketAddr; 2],
    /// The thread ends when this is dropped.
    running: Sender<()>,
    thread: JoinHandle<Traffic>,
}

impl Relay {
    /// Starts a relay whose losses and delays come from `seed`.
    ///
    /// # Errors
    /// If there is no free port on loopback.
    pub fn start(seed: u64) -> io::Result<Self> {
        let sockets = [UdpSocket::bind("127.0.0.1:0")?, UdpSocket::bind("127.0.0.1:0")?];
        sockets.iter().try_for_each(|socket| socket.set_nonblocking(true))?;
        let ports = [sockets[0].local_addr()?, sockets[1].local_addr()?];
        let (running, stop) = mpsc::channel();
        let thread = thread::spawn(move || run(&sockets, seed, &stop));
        Ok(Self { ports, running, thread })
    }

    /// Where a player finds the other.
    pub fn port(&self, player: u8) -> SocketAddr {
        self.ports[usize::from(player)]
    }

    /// Stops it.
    pub fn stop(self) -> Traffic {
        drop(self.running);
        self.thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    }
}

fn run(sockets: &[UdpSocket; 2], seed: u64, stop: &Receiver<()>) -> Traffic {
    let mut dice = fastrand::Rng::with_seed(seed);
    let mut traffic = Traffic::default();
    let mut peers = [None; 2];
    // By when each is due, and its serial number.
    let mut held = BTreeMap::new();
    let (mut serial, mut highest_delivered) = (0_u64, [0; 2]);
    let mut packet = [0; MAX_PACKET_SIZE];

    while stop.recv_timeout(NAP) == Err(RecvTimeoutError::Timeout) {
        let now = Instant::now();
        for (side, socket) in sockets.iter().enumerate() {
            while let Ok((length, from)) = socket.recv_from(&mut packet) {
                peers[side].get_or_insert(from);
                serial += 1;
                if dice.f64() < LOSS {
                    traffic.dropped += 1;
                } else {
                    let due = now + Duration::from_micros(dice.u64(DELAY_MICROS));
                    held.insert((due, serial), (1 - side, packet[..length].to_vec()));
                }
            }
        }
        for ((_, serial), (side, packet)) in held.extract_if(..(now, 0), |_, _| true) {
            if peers[side].is_some_and(|peer| sockets[side].send_to(&packet, peer).is_ok()) {
                traffic.delivered += 1;
                traffic.reordered += u64::from(serial < highest_delivered[side]);
                highest_delivered[side] = highest_delivered[side].max(serial);
            }
        }
    }
    traffic
}

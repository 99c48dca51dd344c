//! A bad network in memory, whose time is counted in frames.

use std::cell::{RefCell, RefMut};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

use tickwork::netplay::{Line, SimulatedNetwork, SimulatedTransport, Transport};

use crate::lobby::STEP;

/// What the network does to packets. The numbers are shares of them.
#[derive(Clone, Debug)]
pub struct Conditions {
    /// Each packet draws its own, which reorders them.
    pub delay: RangeInclusive<u32>,
    pub loss: f64,
    pub duplicates: f64,
    pub damage: f64,
}

impl Conditions {
    pub const GOOD: Self = Self { delay: 4..=4, loss: 0.0, duplicates: 0.0, damage: 0.0 };
    pub const BAD: Self = Self { delay: 2..=7, loss: 0.3, duplicates: 0.05, damage: 0.05 };
}

pub struct Wires {
    now: u32,
    /// While it is set, packets wait.
    pub is_jammed: bool,
    /// What packets pass after their delay: each machine's own line, which is perfect at first.
    pub lines: SimulatedNetwork,
    ends: BTreeMap<u8, SimulatedTransport>,
    pub conditions: Conditions,
    /// The senders and receivers between which every packet is lost.
    pub cuts: Vec<(u8, u8)>,
    /// Every packet so far, with its sender and receiver, if this is `Some`.
    pub tape: Option<Vec<(u8, u8, Vec<u8>)>>,
    dice: fastrand::Rng,
    /// By time of arrival and serial number, each with its sender and receiver.
    packets: BTreeMap<(u32, u64), (u8, u8, Vec<u8>)>,
    serial: u64,
}

impl Wires {
    pub fn post(&mut self, from: u8, to: u8, packet: Vec<u8>) {
        let due = self.now + self.dice.u32(self.conditions.delay.clone());
        self.serial += 1;
        self.packets.insert((due, self.serial), (from, to, packet));
    }

    pub fn next_frame(&mut self) {
        self.now += 1;
        self.lines.advance(STEP);
    }

    fn end(&mut self, address: u8) -> &mut SimulatedTransport {
        self.ends.entry(address).or_insert_with(|| self.lines.connect(address, Line::default()))
    }

    /// Loses every packet from this address, and to it.
    pub fn isolate(&mut self, address: u8) {
        self.cuts.extend((0..128).flat_map(|other| [(address, other), (other, address)]));
    }
}

#[derive(Clone)]
pub struct Net(Rc<RefCell<Wires>>);

impl Net {
    pub fn new(seed: u64, conditions: Conditions) -> Self {
        let wires = Wires {
            now: 0,
            is_jammed: false,
            lines: SimulatedNetwork::new(seed),
            ends: BTreeMap::new(),
            conditions,
            cuts: Vec::new(),
            tape: None,
            dice: fastrand::Rng::with_seed(seed),
            packets: BTreeMap::new(),
            serial: 0,
        };
        Self(Rc::new(RefCell::new(wires)))
    }

    pub fn wires(&self) -> RefMut<'_, Wires> {
        self.0.borrow_mut()
    }

    pub fn port(&self, address: u8) -> Port {
        self.wires().end(address);
        Port { net: self.clone(), address }
    }
}

pub struct Port {
    net: Net,
    address: u8,
}

impl Transport<u8> for Port {
    fn send(&mut self, &to: &u8, packet: &[u8]) {
        assert!(packet.len() <= 1_200, "a packet has {} bytes", packet.len());
        let (wires, from) = (&mut *self.net.wires(), self.address);
        wires.tape.iter_mut().for_each(|tape| tape.push((from, to, packet.to_vec())));
        let Conditions { loss, duplicates, damage, .. } = wires.conditions;
        if wires.cuts.contains(&(from, to)) || wires.dice.f64() < loss {
            return;
        }
        for _ in 0..=u8::from(wires.dice.f64() < duplicates) {
            let mut packet = packet.to_vec();
            if wires.dice.f64() < damage {
                let at = wires.dice.usize(..packet.len());
                match wires.dice.u8(..3) {
                    0 => packet[at] ^= 1 << wires.dice.u8(..8),
                    1 => packet.truncate(at),
                    _ => wires.dice.fill(&mut packet[at..]),
                }
            }
            wires.post(from, to, packet);
        }
    }

    fn receive(&mut self) -> Option<(u8, Vec<u8>)> {
        let wires = &mut *self.net.wires();
        while let Some(first) = wires.packets.first_entry()
            && first.key().0 <= wires.now
            && !wires.is_jammed
        {
            let (from, to, packet) = first.remove();
            wires.end(from).send(&to, &packet);
        }
        wires.end(self.address).receive()
    }
}

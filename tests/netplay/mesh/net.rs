//! A bad network in memory, whose time is counted in frames.

use std::cell::{RefCell, RefMut};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

use tickwork::netplay::Transport;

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
    pub now: u32,
    pub conditions: Conditions,
    /// The senders and receivers between which every packet is lost.
    pub cuts: Vec<(u8, u8)>,
    /// Every packet so far, with its sender and receiver, if this is `Some`.
    pub tape: Option<Vec<(u8, u8, Vec<u8>)>>,
    dice: fastrand::Rng,
    /// By receiver, time of arrival and serial number.
    packets: BTreeMap<(u8, u32, u64), (u8, Vec<u8>)>,
    serial: u64,
}

impl Wires {
    pub fn post(&mut self, from: u8, to: u8, packet: Vec<u8>) {
        let due = self.now + self.dice.u32(self.conditions.delay.clone());
        self.serial += 1;
        self.packets.insert((to, due, self.serial), (from, packet));
    }

    /// Loses every packet from this address, and to it.
    pub fn isolate(&mut self, address: u8) {
        self.cuts.extend((0..32).flat_map(|other| [(address, other), (other, address)]));
    }
}

#[derive(Clone)]
pub struct Net(Rc<RefCell<Wires>>);

impl Net {
    pub fn new(seed: u64, conditions: Conditions) -> Self {
        let (dice, packets) = (fastrand::Rng::with_seed(seed), BTreeMap::new());
        let wires =
            Wires { now: 0, conditions, cuts: Vec::new(), tape: None, dice, packets, serial: 0 };
        Self(Rc::new(RefCell::new(wires)))
    }

    pub fn wires(&self) -> RefMut<'_, Wires> {
        self.0.borrow_mut()
    }

    pub fn port(&self, address: u8) -> Port {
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
        let Wires { now, packets, .. } = &mut *self.net.wires();
        let (&first, _) =
            packets.range((self.address, 0, 0)..(self.address, *now + 1, 0)).next()?;
        packets.remove(&first)
    }
}

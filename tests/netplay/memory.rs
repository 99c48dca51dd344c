//! A network in memory, whose time is counted in frames.

use std::sync::{Arc, Mutex, MutexGuard};

use tickwork::netplay::ggrs::{Message, NonBlockingSocket};

#[derive(Default)]
pub struct Wires {
    pub now: u32,
    /// In frames.
    pub latency: u32,
    /// While it is set, packets wait.
    pub jammed: bool,
    /// Whether packets that only acknowledge input are lost.
    pub loses_acks: bool,
    packets: Vec<Packet>,
}

struct Packet {
    due: u32,
    from: u8,
    to: u8,
    message: Message,
}

#[derive(Clone, Default)]
pub struct Network(Arc<Mutex<Wires>>);

impl Network {
    pub fn wires(&self) -> MutexGuard<'_, Wires> {
        self.0.lock().unwrap()
    }

    pub fn socket(&self, address: u8) -> Socket {
        Socket { network: self.clone(), address }
    }
}

pub struct Socket {
    network: Network,
    address: u8,
}

impl NonBlockingSocket<u8> for Socket {
    fn send_to(&mut self, message: &Message, &to: &u8) {
        let mut wires = self.network.wires();
        if wires.loses_acks && format!("{message:?}").contains("InputAck") {
            return;
        }
        let due = wires.now + wires.latency;
        wires.packets.push(Packet { due, from: self.address, to, message: message.clone() });
    }

    fn receive_all_messages(&mut self) -> Vec<(u8, Message)> {
        let Wires { now, jammed, packets, .. } = &mut *self.network.wires();
        let arrived = |p: &mut Packet| !*jammed && p.to == self.address && p.due <= *now;
        packets.extract_if(.., arrived).map(|packet| (packet.from, packet.message)).collect()
    }
}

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
    /// Gets the sender and the bytes of each message. One that no longer decodes is lost.
    pub tamper: Option<Tamper>,
    packets: Vec<Packet>,
}

type Tamper = Box<dyn FnMut(u8, &mut Vec<u8>) + Send>;

/// Whether these are the bytes of a message of input, which is GGRS's third kind.
pub fn is_input(bytes: &[u8]) -> bool {
    matches!(postcard::from_bytes::<(u16, u8)>(bytes), Ok((_magic, 2)))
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
        let mut bytes = postcard::to_allocvec(message).unwrap();
        wires.tamper.iter_mut().for_each(|tamper| tamper(self.address, &mut bytes));
        let Ok(message) = postcard::from_bytes(&bytes) else { return };
        let due = wires.now + wires.latency;
        wires.packets.push(Packet { due, from: self.address, to, message });
    }

    fn receive_all_messages(&mut self) -> Vec<(u8, Message)> {
        let Wires { now, jammed, packets, .. } = &mut *self.network.wires();
        let arrived = |p: &mut Packet| !*jammed && p.to == self.address && p.due <= *now;
        packets.extract_if(.., arrived).map(|packet| (packet.from, packet.message)).collect()
    }
}

//! Where a session's packets go: to its transport, to the host in the same session, or through a player.
//!
//! A spectator may know the address of any player, and need not know the host's. So a player's machine
//! *forwards* packets between spectators and the host. Between those two machines each is wrapped in
//! another, which names the spectator by its place in a list.

use std::collections::VecDeque;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::netplay::link::{Key, MAX_FRAME_TIME};
use crate::netplay::stats::Traffic;
use crate::netplay::transport::socket::{Peer, Socket};

/// How many spectators one machine forwards for, and after how long a silence it forgets one.
const MAX_FORWARDED: usize = 16;
const FORWARDING_TIMEOUT: Duration = Duration::from_secs(10);
/// Anything longer would not fit in a packet once it is wrapped, and no session sends it.
const MAX_WRAPPED: usize = 1_100;

/// How a host names a spectator whose packets a player forwards.
#[derive(Debug, PartialEq)]
struct Forwarded(Peer, usize);

#[derive(Serialize, Deserialize)]
enum Wrapped<'a> {
    ToHost(usize, &'a [u8]),
    FromHost(usize, &'a [u8]),
}

#[derive(Default)]
pub(crate) struct Network {
    /// `None` once the game has taken it back.
    pub(crate) socket: Option<Box<dyn Socket>>,
    pub(crate) traffic: Traffic,
    /// The packets between this session's host and its client.
    pub(super) local: VecDeque<Vec<u8>>,
    /// The key of wrapped packets.
    key: Key,
    /// Each with the time since it was heard.
    spectators: [Option<(Peer, Duration)>; MAX_FORWARDED],
    /// The host, if it is at another machine.
    host: Option<Peer>,
}

impl Network {
    pub(super) fn new(socket: Box<dyn Socket>, match_id: u64) -> Self {
        let key = Key::of([u64::from_le_bytes(*b"forwards"), match_id]);
        Self { socket: Some(socket), key, ..Self::default() }
    }

    pub(super) fn advance(&mut self, delta: Duration, host: Option<&Peer>) {
        self.host = host.filter(|host| !host.is_local()).cloned();
        for place in &mut self.spectators {
            if let Some((_, silence)) = place {
                *silence += delta.min(MAX_FRAME_TIME);
            }
            place.take_if(|(_, silence)| *silence >= FORWARDING_TIMEOUT || self.host.is_none());
        }
    }

    /// Forwards what comes from this address from now on, if there is room.
    pub(super) fn forward(&mut self, peer: &Peer) {
        if let Some(place) = self.spectators.iter_mut().find(|place| place.is_none()) {
            *place = Some((peer.clone(), Duration::ZERO));
        }
    }

    pub(super) fn send(&mut self, to: &Peer, packet: &[u8]) {
        if to.is_local() {
            self.local.push_back(packet.to_vec());
        } else if let Some(Forwarded(player, place)) = to.get() {
            self.send(player, &self.key.seal(&Wrapped::FromHost(*place, packet)));
        } else if let Some(socket) = &mut self.socket {
            self.traffic.sent += packet.len() as u64;
            socket.send(to, packet);
        }
    }

    /// The next packet from the transport. It is empty if it was not for this machine, and has been
    /// forwarded.
    pub(super) fn receive(&mut self) -> Option<(Peer, Vec<u8>)> {
        let (from, packet) = self.socket.as_mut()?.receive()?;
        self.traffic.received += packet.len() as u64;
        let place =
            self.spectators.iter().position(|it| matches!(it, Some((peer, _)) if *peer == from));
        let content = Key::open(&packet).filter(|(key, _)| *key == self.key);
        let wrapped = content.and_then(|(_, content)| postcard::from_bytes(content).ok());
        match (place.zip(self.host.clone()), wrapped) {
            (Some((place, host)), _) if packet.len() <= MAX_WRAPPED => {
                self.spectators[place] = Some((from.clone(), Duration::ZERO));
                self.send(&host, &self.key.seal(&Wrapped::ToHost(place, &packet)));
            }
            (_, Some(Wrapped::FromHost(place, inner))) if self.host.as_ref() == Some(&from) => {
                let spectator = self.spectators.get(place).cloned().flatten();
                spectator.inspect(|(peer, _)| self.send(peer, inner));
            }
            (_, Some(Wrapped::ToHost(place, inner))) => {
                return Some((Peer::new(Forwarded(from, place)), inner.to_vec()));
            }
            _ => return Some((from, packet)),
        }
        Some((from, Vec::new()))
    }
}

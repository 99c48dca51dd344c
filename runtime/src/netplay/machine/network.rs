//! Where a session's packets go: to its transport, to the host in the same session, or through a player.
//!
//! A spectator may know the address of any player, and need not know the host's. So a player's machine
//! *forwards* packets between spectators and the host. Between those two machines each is wrapped in
//! another, which names the spectator by a number.

use std::any::Any;
use std::collections::VecDeque;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::netplay::link::{Key, MAX_FRAME_TIME};
use crate::netplay::stats::Traffic;
use crate::netplay::transport::socket::{Peer, Socket};

/// How many spectators one machine forwards for, and after how long a silence it forgets one.
const MAX_FORWARDED: usize = 16;
const FORWARDING_TIMEOUT: Duration = Duration::from_secs(10);

/// How a host names a spectator whose packets a player forwards.
#[derive(Debug, PartialEq)]
struct Forwarded(Peer, u32);

#[derive(Serialize, Deserialize)]
enum Wrapped<'a> {
    ToHost(u32, &'a [u8]),
    FromHost(u32, &'a [u8]),
}

struct Spectator {
    peer: Peer,
    number: u32,
    silence: Duration,
}

pub(crate) struct Network {
    /// `None` once the game has taken it back.
    socket: Option<Box<dyn Socket>>,
    pub(crate) traffic: Traffic,
    /// The packets between this session's host and its client.
    local: VecDeque<Vec<u8>>,
    /// The key of wrapped packets.
    key: Key,
    spectators: Vec<Spectator>,
    spectators_seen: u32,
    /// The host, if it is at another machine.
    host: Option<Peer>,
}

impl Network {
    pub(super) fn new(socket: Box<dyn Socket>, match_id: u64) -> Self {
        Self {
            socket: Some(socket),
            traffic: Traffic::default(),
            local: VecDeque::new(),
            key: Key::of([u64::from_le_bytes(*b"forwards"), match_id]),
            spectators: Vec::new(),
            spectators_seen: 0,
            host: None,
        }
    }

    pub(super) fn advance(&mut self, delta: Duration, host: Option<&Peer>) {
        self.host = host.filter(|host| !host.is_local()).cloned();
        self.spectators.retain_mut(|spectator| {
            spectator.silence += delta.min(MAX_FRAME_TIME);
            spectator.silence < FORWARDING_TIMEOUT && self.host.is_some()
        });
    }

    /// Forwards what comes from this address from now on, if there is room.
    pub(super) fn forward(&mut self, peer: &Peer) {
        if self.spectators.len() < MAX_FORWARDED {
            self.spectators_seen = self.spectators_seen.wrapping_add(1);
            let (peer, number) = (peer.clone(), self.spectators_seen);
            self.spectators.push(Spectator { peer, number, silence: Duration::ZERO });
        }
    }

    pub(super) fn send(&mut self, to: &Peer, packet: &[u8]) {
        if to.is_local() {
            self.local.push_back(packet.to_vec());
        } else if let Some(Forwarded(player, number)) = to.get() {
            self.send(player, &self.key.seal(&Wrapped::FromHost(*number, packet)));
        } else if let Some(socket) = &mut self.socket {
            self.traffic.sent += packet.len() as u64;
            socket.send(to, packet);
        }
    }

    pub(super) fn receive_local(&mut self) -> Option<Vec<u8>> {
        self.local.pop_front()
    }

    /// The next packet from the transport. It is empty if it was not for this machine, and has been
    /// forwarded.
    pub(super) fn receive(&mut self) -> Option<(Peer, Vec<u8>)> {
        let (from, packet) = self.socket.as_mut()?.receive()?;
        self.traffic.received += packet.len() as u64;
        // Anything longer would not fit in a packet once it is wrapped, and no session sends it.
        let spectator =
            self.spectators.iter_mut().find(|it| it.peer == from && packet.len() <= 1_100);
        if let (Some(spectator), Some(host)) = (spectator, self.host.clone()) {
            spectator.silence = Duration::ZERO;
            let wrapped = self.key.seal(&Wrapped::ToHost(spectator.number, &packet));
            self.send(&host, &wrapped);
            return Some((from, Vec::new()));
        }
        let content = Key::open(&packet).filter(|(key, _)| *key == self.key);
        Some(match content.and_then(|(_, content)| postcard::from_bytes(content).ok()) {
            Some(Wrapped::ToHost(number, inner)) => {
                (Peer::new(Forwarded(from, number)), inner.to_vec())
            }
            Some(Wrapped::FromHost(number, inner)) if self.host.as_ref() == Some(&from) => {
                let spectator = self.spectators.iter().find(|it| it.number == number);
                spectator.map(|it| it.peer.clone()).inspect(|peer| self.send(peer, inner));
                (from, Vec::new())
            }
            _ => (from, packet),
        })
    }

    pub(super) fn failure(&mut self) -> Option<String> {
        self.socket.as_mut()?.failure()
    }

    pub(super) fn take_transport(&mut self) -> Option<Box<dyn Any>> {
        Some(self.socket.take()?.into_inner())
    }
}

//! A netplay transport for browsers, over WebRTC through `matchbox_socket`.
//!
//! Open a [`Room`], and call [`Room::players`] in each frame until all have arrived. Then pass the
//! result to [`Room::connect`], and run the session as on any other platform.
#![cfg(target_arch = "wasm32")]

use std::collections::VecDeque;

use matchbox_socket::{Packet, PeerId, RtcIceServerConfig, WebRtcSocket};
use tickwork::netplay::{Session, SessionBuilder, SessionError, Transport};
use tickwork::{Action, App};

/// The connections with everyone in one room of a matchbox signalling server.
pub struct Room {
    socket: WebRtcSocket,
    received: VecDeque<(PeerId, Packet)>,
}

impl Room {
    /// Enters the room at `url`, such as `wss://example.com/my-game?next=2`.
    ///
    /// `ice` names the STUN or TURN servers that help browsers to reach each other. matchbox's
    /// default is Google's public ones, which then learn every player's address.
    pub fn open(url: &str, ice: RtcIceServerConfig) -> Self {
        // The session does its own resending, and a reliable channel would only hold input back.
        let (socket, message_loop) =
            WebRtcSocket::builder(url).ice_server(ice).add_unreliable_channel().build();
        // If this ends, no more packets arrive, and the session reports that as a timeout.
        wasm_bindgen_futures::spawn_local(async { _ = message_loop.await });
        Self { socket, received: VecDeque::new() }
    }

    /// Everyone in the room, once there are `count`. The order is the same in every browser.
    pub fn players(&mut self, count: usize) -> Option<Vec<PeerId>> {
        self.socket.try_update_peers().ok()?;
        let me = self.socket.id()?;
        let mut players: Vec<_> = self.socket.connected_peers().chain([me]).collect();
        players.sort();
        (players.len() == count).then_some(players)
    }

    /// Starts a match in which each of `players` has their position as their number.
    ///
    /// # Errors
    /// As for [`SessionBuilder::connect`].
    pub fn connect<A: Action>(
        mut self,
        mut settings: SessionBuilder<A, PeerId>,
        players: &[PeerId],
        app: &mut App,
    ) -> Result<Session<A, PeerId>, SessionError> {
        for (player, &peer) in (0..=u8::MAX).zip(players) {
            let is_me = self.socket.id() == Some(peer);
            settings = if is_me {
                settings.local_player(player)
            } else {
                settings.remote_player(player, peer)
            };
        }
        settings.connect(app, self)
    }
}

impl Transport<PeerId> for Room {
    fn send(&mut self, to: &PeerId, packet: &[u8]) {
        if self.socket.connected_peers().any(|peer| peer == *to) {
            _ = self.socket.channel_mut(0).try_send(Packet::copy_from_slice(packet), *to);
        }
    }

    fn receive(&mut self) -> Option<(PeerId, Vec<u8>)> {
        if self.received.is_empty() {
            // Keeps the list of connected peers up to date, for spectators and players who join late.
            _ = self.socket.try_update_peers();
            self.received.extend(self.socket.channel_mut(0).receive());
        }
        self.received.pop_front().map(|(from, packet)| (from, packet.to_vec()))
    }
}

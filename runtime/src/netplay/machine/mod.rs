//! One machine of a match: its client, its connection to a host, and that host if it runs here.
//!
//! This file passes their packets. `frame.rs` runs them in the order of a frame, and `hosts.rs`
//! finds a host, and another if that one is lost.

mod connection;
mod frame;
mod hosts;
mod network;

use std::time::Duration;

use self::connection::Connection;
use self::hosts::Election;
use self::network::Network;
use super::client::{Client, Feed, Memory};
use super::error::Outcome;
use super::guard::FrameGuard;
use super::host::MatchHost;
use super::link::{Key, Lane};
use super::protocol::{Introduction, Purpose, ToHost};
use super::settings::Settings;
use super::stats::Meter;
use super::transport::socket::{MAX_PACKETS, Peer, Socket};
use super::{Mismatch, SessionError};
use crate::app::App;
use crate::base::hash::stable_hash;
use crate::ecs::{AssetLock, Definition, Fingerprints, SlotId};

/// It has no type parameters, so that no game has to compile it.
#[derive(Default)]
pub(super) struct Machine {
    pub(super) settings: Settings,
    pub(super) client: Client,
    /// What it says to the next host that it meets.
    introduction: Introduction,
    /// The key of hellos.
    key: Key,
    pub(super) network: Network,
    connection: Connection,
    host: Option<MatchHost>,
    election: Option<Election>,
    /// Whether the player or the host that it has lost last had said goodbye.
    has_heard_goodbye: bool,
    /// The players that the game has been told are interrupted.
    interrupted: Vec<u8>,

    guard: FrameGuard,
    pub(super) meter: Meter,
    pub(super) end: Option<SessionError>,
    /// Set while ticks may run. If a frame finds it set, one of them panicked.
    is_in_ticks: bool,
    /// The machines have compared their prefabs, so those stay as they are until the end.
    assets: Option<AssetLock>,
}

fn build_of(app: &App, version: &str, feed: &Feed) -> Outcome<Vec<(Mismatch, u64)>> {
    let (environment, schedule) = (app.world().environment()?, app.schedule());
    let total = |all: &Fingerprints| {
        all.iter().fold(0, |hash, (name, sum)| stable_hash(hash ^ sum, &[name]))
    };
    let code = schedule.simulation().map(|(node, _)| stable_hash(Definition::of(node).code, &[]));
    Ok(vec![
        (Mismatch::Version, stable_hash(0, &[version])),
        (Mismatch::Schedule, schedule.fingerprint()),
        (Mismatch::Actions, feed.actions_fingerprint(app.world())),
        (Mismatch::Code, code.fold(0, u64::wrapping_add)),
        (Mismatch::Maths, environment.maths),
        (Mismatch::Constants, total(&environment.constants)),
        (Mismatch::Prefabs, total(&environment.assets)),
        (Mismatch::Orders, feed.orders.fingerprint()),
    ])
}

impl Machine {
    /// `input` is the slot of the session's own type of action.
    pub(super) fn new(
        app: &mut App,
        settings: Settings,
        purpose: Purpose,
        input: Option<SlotId>,
        socket: Box<dyn Socket>,
    ) -> Outcome<Box<Self>> {
        settings.check(purpose).map_err(SessionError::Settings)?;
        let mut machine = Box::<Self>::default();
        machine.client = Client::new(app, &settings, input)?;
        machine.introduction = Introduction {
            purpose,
            players: machine.client.local.players.clone(),
            ticket: settings.ticket,
            build: build_of(app, &settings.version, &machine.client.feed)?,
            rules: settings.rules(),
            tick: app.world().time().tick(),
            checksum: app.checksum()?,
            previous: app.tools.get::<Memory>().and_then(|memory| memory.last_match),
            ..Introduction::default()
        };
        machine.key = Key::of_match(settings.host.is_none().then_some(settings.rules.match_id));
        machine.network = Network::new(socket, settings.rules.match_id);
        machine.assets = Some(app.world_mut().assets.lock());
        machine.settings = settings;
        machine.find_host();
        app.forget_future();
        app.world_mut().take_local_order();
        Ok(machine)
    }

    /// Reads the transport, and runs the host if it is here.
    fn receive(&mut self, delta: Duration) {
        self.connection.advance(delta);
        self.election.iter_mut().for_each(|election| election.lost.advance(delta));
        self.host.iter_mut().for_each(|host| host.advance(delta));
        self.network.advance(delta, self.connection.host.and(self.connection.asked.first()));
        self.receive_local();
        for _ in 0..MAX_PACKETS {
            let Some((from, packet)) = self.network.receive() else { break };
            let is_rejected = !packet.is_empty() && !self.dispatch(&from, &packet);
            self.network.traffic.rejected += u64::from(is_rejected);
        }
        if let Some(host) = &mut self.host {
            host.update(delta);
            host.flush(Peer::is_local, &mut |to, packet| self.network.send(to, packet));
        }
        self.receive_local();
    }

    fn receive_local(&mut self) {
        while let Some(packet) = self.network.local.pop_front() {
            self.dispatch(&Peer::Local, &packet);
        }
    }

    /// Returns whether the packet was of any use.
    fn dispatch(&mut self, from: &Peer, packet: &[u8]) -> bool {
        Key::open(packet).is_some_and(|(key, content)| {
            self.connection.receive(from, key, content)
                || self.host.as_mut().is_some_and(|host| host.receive(from, key, content))
                || (key == self.key && self.hear(from, content))
        })
    }

    /// The host's own input goes out in the frame in which it was given, as any other machine's does.
    fn send(&mut self) {
        if let Some(link) = &mut self.connection.link {
            for message in self.client.outbox.drain(..) {
                let is_save = matches!(message, ToHost::Save(_));
                link.send(if is_save { Lane::Bulk } else { Lane::Live }, &message);
            }
        }
        // Two machines that each take themselves for the host would otherwise never speak.
        let is_announcing = self.host.is_some() && self.is_founding();
        let told = if is_announcing { self.settings.players.others() } else { Vec::new() };
        let lost = self.election.iter_mut().map(|election| &mut election.lost);
        for connection in lost.chain([&mut self.connection]) {
            connection.flush(&self.introduction, &told, &mut self.network);
        }
        self.receive_local();
        if let Some(host) = &mut self.host {
            host.read_messages();
            host.flush(|_| true, &mut |to, packet| self.network.send(to, packet));
        }
    }

    /// The round trip to the host, if that is at another machine.
    pub(super) fn ping(&self) -> Option<Duration> {
        self.connection.round_trip().mean.filter(|_| self.host.is_none())
    }

    /// Tells the other machines that this one has left.
    pub(super) fn close(&mut self) {
        self.connection.close(&mut self.network);
        if let Some(host) = self.host.take() {
            host.say_goodbye(&mut |to, packet| self.network.send(to, packet));
        }
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        self.close();
    }
}

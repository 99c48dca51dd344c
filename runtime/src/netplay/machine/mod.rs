//! One machine of a match: its client, its connection to a host, and that host if it runs here.
//!
//! This file runs them in the order of a frame. `hosts.rs` finds a host, and another if that one is lost.

mod connection;
mod hosts;
mod network;

use std::time::Duration;

use self::connection::Connection;
use self::hosts::Election;
use self::network::Network;
use super::client::{Client, Feed, Stage};
use super::host::MatchHost;
use super::link::{Key, Lane, RoundTrip};
use super::protocol::{Build, Ending, HostId, INTERRUPTION, Introduction, Purpose, ToHost};
use super::settings::Settings;
use super::transport::socket::{MAX_PACKETS, Peer, Socket};
use super::{Mismatch, SessionError, SessionEvent};
use crate::app::{App, Tool};
use crate::base::hash::stable_hash;
use crate::ecs::{Definition, Fingerprints, SlotId, SnapshotError};

/// The match that an app played last, by which the machines of a rematch know each other.
#[derive(Default)]
struct LastMatch(Option<HostId>);

impl Tool for LastMatch {
    fn is_called(&self) -> bool {
        false
    }
}

#[derive(Default)]
pub(super) struct Machine {
    pub(super) settings: Settings,
    pub(super) client: Client,
    /// What it says to the next host that it meets.
    pub(super) introduction: Introduction,
    /// The key of hellos.
    key: Key,
    pub(super) network: Network,
    connection: Connection,
    host: Option<MatchHost>,
    election: Option<Election>,
    /// Whether the player or the host that it has lost last had said goodbye.
    pub(super) has_heard_goodbye: bool,
    /// The players that the game has been told are interrupted.
    interrupted: Vec<u8>,
}

fn build_of(app: &App, version: &str, feed: &Feed) -> Result<Build, SnapshotError> {
    let (environment, schedule) = (app.world().environment()?, app.schedule());
    let total = |all: &Fingerprints| {
        all.iter().fold(0, |hash, (name, sum)| stable_hash(hash ^ sum, &[name]))
    };
    let code = schedule.simulation().map(|(node, _)| stable_hash(Definition::of(node).code, &[]));
    Ok(Build(vec![
        (Mismatch::Version, stable_hash(0, &[version])),
        (Mismatch::Schedule, schedule.fingerprint()),
        (Mismatch::Actions, feed.actions_fingerprint(app.world())),
        (Mismatch::Code, code.fold(0, u64::wrapping_add)),
        (Mismatch::Maths, environment.maths),
        (Mismatch::Constants, total(&environment.constants)),
        (Mismatch::Prefabs, total(&environment.assets)),
        (Mismatch::Orders, feed.orders.fingerprint()),
    ]))
}

impl Machine {
    /// `input` is the slot of the session's own type of action.
    pub(super) fn new(
        app: &mut App,
        settings: Settings,
        purpose: Purpose,
        input: Option<SlotId>,
        socket: Box<dyn Socket>,
    ) -> Result<Self, SnapshotError> {
        let (mut machine, feed) = (Self::default(), Feed::new(app, input, settings.orders.clone()));
        let (players, build) =
            (settings.players.players_at(&Peer::Local), build_of(app, &settings.version, &feed)?);
        machine.client = Client::new(app, feed, players.clone(), settings.latency)?;
        machine.introduction = Introduction {
            purpose,
            players,
            ticket: settings.ticket,
            build,
            rules: settings.rules(),
            tick: app.world().time().tick(),
            checksum: app.checksum()?,
            previous: app.tools.get::<LastMatch>().and_then(|last| last.0),
            ..Introduction::default()
        };
        machine.key = Key::of_match(settings.host.is_none().then_some(settings.rules.match_id));
        machine.network = Network::new(socket, settings.rules.match_id);
        machine.settings = settings;
        machine.find_host();
        Ok(machine)
    }

    /// Whether the app's simulation is the match's, and not one that a save will replace.
    pub(super) fn has_state(&self) -> bool {
        self.client.stage != Stage::Outside
            || matches!(self.introduction.purpose, Purpose::Found | Purpose::Referee)
    }

    /// The ticks of a frame that lasted `delta`, of which `due` are due.
    pub(super) fn play(
        &mut self,
        app: &mut App,
        delta: Duration,
        due: u32,
    ) -> Result<(), SessionError> {
        // A restore or a load would overwrite the input that has been fed since the last tick.
        self.client.local.take_pending(app.world_mut());
        let mut outcome = self.run_frame(app, delta, due);
        // After any other error the app is not where the session left it, or cannot be restored.
        let is_in_step = app.world().time().tick() == self.client.timeline.newest();
        if is_in_step && !matches!(outcome, Ok(()) | Err(SessionError::Snapshot(_))) {
            outcome = self.client.finish(app).map_err(SessionError::from).and(outcome);
        }
        self.client.local.put_pending_back(app.world_mut());
        outcome
    }

    fn run_frame(&mut self, app: &mut App, delta: Duration, due: u32) -> Result<(), SessionError> {
        self.receive(delta);
        let ending = self.read_messages(app)?;
        self.mind_host(app, ending)?;
        if let Some(cause) = self.network.socket.as_mut().and_then(|socket| socket.failure()) {
            return Err(SessionError::Transport { cause });
        }
        self.client.run(app, delta, due, self.round_trip_to_pace_by())?;
        if self.client.events.contains(&SessionEvent::Started) {
            app.tools.get_or_default::<LastMatch>().0 = Some(self.client.welcome.origin.host);
        }
        self.report_interruptions();
        self.send();
        Ok(())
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

    /// Gives the client the host's messages. Returns the host's reason, if it has sent its last.
    fn read_messages(&mut self, app: &mut App) -> Result<Option<Ending>, SessionError> {
        let Some(link) = &mut self.connection.link else { return Ok(None) };
        while let Some((message, _)) = link.read().map_err(|_| SessionError::HostLost)? {
            if let Some(ending) = self.client.receive(app, message)? {
                return Ok(Some(ending));
            }
        }
        Ok(None)
    }

    /// The host's own input goes out in the frame in which it was given, as any other machine's does.
    fn send(&mut self) {
        if let Some(link) = &mut self.connection.link {
            for message in self.client.outbox.drain(..) {
                link.send(
                    if let ToHost::Save(_) = message { Lane::Bulk } else { Lane::Live },
                    &message,
                );
            }
        }
        // Two machines that each take themselves for the host would otherwise never speak.
        let is_announcing = self.host.is_some() && self.is_founding();
        let told = if is_announcing { self.settings.players.others() } else { Vec::new() };
        for connection in
            self.election.iter_mut().map(|it| &mut it.lost).chain([&mut self.connection])
        {
            connection
                .flush(&self.introduction, &told, &mut |to, packet| self.network.send(to, packet));
        }
        self.receive_local();
        if let Some(host) = &mut self.host {
            host.read_messages();
            host.flush(|_| true, &mut |to, packet| self.network.send(to, packet));
        }
    }

    /// A player at the host runs as far ahead of its clock as the nearest other player does, and so has
    /// no advantage over them.
    fn round_trip_to_pace_by(&self) -> RoundTrip {
        match &self.host {
            Some(host) => RoundTrip::steady(host.nearest_round_trip() / 2),
            None => self.connection.link.as_ref().map(|link| link.round_trip).unwrap_or_default(),
        }
    }

    /// The round trip to the host, if that is at another machine.
    pub(super) fn ping(&self) -> Option<Duration> {
        self.connection.link.as_ref().filter(|_| self.host.is_none())?.round_trip.mean
    }

    fn report_interruptions(&mut self) {
        let Client { log, local, status, welcome, events, stage, .. } = &mut self.client;
        let mut silent = status.silent.clone();
        silent.retain(|player| !local.players.contains(player));
        if self.election.is_some() || self.connection.silence() >= Some(INTERRUPTION) {
            let host = self.election.as_ref().map_or(welcome.host, |it| it.welcome.host);
            silent.extend(host.map_or(&local.players[..], |host| log.roster().players_at(host)));
        }
        silent.retain(|_| *stage != Stage::Outside);
        let new = silent.iter().filter(|player| !self.interrupted.contains(player));
        events.extend(new.map(|&player| SessionEvent::Interrupted { player }));
        let back = self
            .interrupted
            .iter()
            .filter(|it| !silent.contains(it) && status.present.contains(it));
        events.extend(back.map(|&player| SessionEvent::Resumed { player }));
        self.interrupted = silent;
    }

    /// A frame of a session that has ended, from the one in which it does. The other machines may still
    /// need to be told why.
    pub(super) fn wind_down(&mut self, delta: Duration, end: &SessionError) {
        if let (Some(host), &SessionError::Refused { player, mismatch }) = (&mut self.host, end) {
            host.end_match(Ending::Refused { player, mismatch });
        }
        self.client.local.let_go();
        self.election = None;
        self.connection.close(&mut |to, packet| self.network.send(to, packet));
        if matches!(end, SessionError::Refused { .. })
            || self.host.as_ref().is_some_and(MatchHost::is_over)
        {
            self.receive(delta);
            self.send();
        } else {
            self.close();
        }
    }

    /// Tells the other machines that this one has left.
    pub(super) fn close(&mut self) {
        let send = &mut |to: &Peer, packet: &[u8]| self.network.send(to, packet);
        self.connection.close(send);
        self.host.take().into_iter().for_each(|host| host.say_goodbye(send));
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        self.close();
    }
}

//! One machine of a match: its client, its connection to a host, and that host if it runs here.
//!
//! This file runs them in the order of a frame. `hosts.rs` finds a host, and another if that one is lost.

mod connection;
mod hosts;
mod network;

use std::any::Any;
use std::time::Duration;

use self::connection::Connection;
use self::hosts::Election;
use self::network::Network;
use super::client::{Client, Feed, Stage};
use super::host::MatchHost;
use super::link::{Key, Lane, MAX_FRAME_TIME, RoundTrip};
use super::protocol::{
    Build, Ending, Entry, FromHost, HostId, INTERRUPTION, Introduction, Purpose, Start, ToHost,
};
use super::settings::{Role, Settings};
use super::transport::socket::{MAX_PACKETS, Peer, Socket};
use super::{Mismatch, PlayerEvent, SessionError, SessionEvent};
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
    /// The time since the session was made, and when a host that waits next says so.
    age: Duration,
    next_announcement: Duration,
    /// The players that the game has been told are interrupted.
    interrupted: Vec<u8>,
}

fn build_of(app: &App, settings: &Settings, feed: &Feed) -> Result<Build, SnapshotError> {
    let (environment, schedule) = (app.world().environment()?, app.schedule());
    let total = |all: &Fingerprints| {
        all.iter().fold(0, |hash, (name, sum)| stable_hash(hash ^ sum, &[name]))
    };
    let code = schedule.simulation().map(|(node, _)| stable_hash(Definition::of(node).code, &[]));
    Ok(Build([
        (Mismatch::Version, stable_hash(0, &[&settings.version])),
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
        role: Role,
        input: Option<SlotId>,
        socket: Box<dyn Socket>,
    ) -> Result<Self, SnapshotError> {
        let (feed, players) =
            (Feed::new(app, input, settings.orders.clone()), settings.local_players());
        let client = Client::new(app, feed, players.clone(), settings.latency)?;
        let previous = app.tools.get::<LastMatch>().and_then(|last| last.0);
        let start = Start { tick: app.world().time().tick(), checksum: app.checksum()?, previous };
        let introduction = Introduction {
            purpose: match role {
                Role::Player => Purpose::Found(start),
                Role::Joiner => Purpose::Join,
                Role::Spectator => Purpose::Watch,
                Role::Referee => Purpose::Referee(start),
            },
            players,
            ticket: settings.ticket,
            build: build_of(app, &settings, &client.simulation.feed)?,
            rules: settings.rules(role),
        };
        let key = settings.key(role);
        let (connection, host) = hosts::first(&settings, key, &introduction);
        Ok(Self {
            network: Network::new(socket, settings.match_id),
            settings,
            client,
            introduction,
            key,
            connection,
            host,
            election: None,
            age: Duration::ZERO,
            next_announcement: Duration::ZERO,
            interrupted: Vec::new(),
        })
    }

    /// Whether the app's simulation is the match's, and not one that a save will replace.
    pub(super) fn has_state(&self) -> bool {
        self.client.stage != Stage::Outside || self.introduction.purpose.start().is_some()
    }

    /// The ticks of a frame that lasted `delta`, of which `due` are due.
    pub(super) fn play(
        &mut self,
        app: &mut App,
        delta: Duration,
        due: u32,
        events: &mut Vec<SessionEvent>,
    ) -> Result<(), SessionError> {
        // A restore or a load would overwrite the input that has been fed since the last tick.
        self.client.local.take_pending(app.world_mut());
        let mut outcome = self.run_frame(app, delta, due, events);
        // After any other error the app is not where the session left it, or cannot be restored.
        let is_in_step = app.world().time().tick() == self.client.simulation.timeline.newest();
        if is_in_step && outcome.as_ref().is_err_and(|it| !matches!(it, SessionError::Snapshot(_)))
        {
            outcome = self.client.finish(app, events).map_err(SessionError::from).and(outcome);
        }
        self.client.local.put_pending_back(app.world_mut());
        outcome
    }

    fn run_frame(
        &mut self,
        app: &mut App,
        delta: Duration,
        due: u32,
        events: &mut Vec<SessionEvent>,
    ) -> Result<(), SessionError> {
        self.receive(delta);
        let ending = self.read_messages(app, events)?;
        self.mind_host(app, ending)?;
        if let Some(cause) = self.network.failure() {
            return Err(SessionError::Transport { cause });
        }
        self.client.run(app, (delta, due), self.round_trip_to_pace_by(), events)?;
        if let Some(welcome) =
            self.client.welcome.as_ref().filter(|_| events.contains(&SessionEvent::Started))
        {
            app.tools.get_or_default::<LastMatch>().0 = Some(welcome.founder);
        }
        self.report_interruptions(events);
        self.send();
        Ok(())
    }

    /// Reads the transport, and runs the host if it is here.
    fn receive(&mut self, delta: Duration) {
        self.age += delta.min(MAX_FRAME_TIME);
        self.connection.advance(delta);
        self.election.iter_mut().for_each(|election| election.lost.advance(delta));
        self.host.iter_mut().for_each(|host| host.advance(delta));
        self.network
            .advance(delta, self.connection.linked.as_ref().and(self.connection.asked.first()));
        self.receive_local();
        for _ in 0..MAX_PACKETS {
            let Some((from, packet)) = self.network.receive() else { break };
            let is_rejected = !packet.is_empty() && !self.dispatch(&from, &packet);
            self.network.traffic.rejected += u64::from(is_rejected);
        }
        if let Some(host) = &mut self.host {
            host.update(delta);
            host.flush(Peer::is_local, |to, packet| self.network.send(to, packet));
        }
        self.receive_local();
    }

    fn receive_local(&mut self) {
        while let Some(packet) = self.network.receive_local() {
            self.dispatch(&Peer::local(), &packet);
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

    /// Gives the client the host's messages, up to its last.
    fn read_messages(
        &mut self,
        app: &mut App,
        events: &mut Vec<SessionEvent>,
    ) -> Result<Option<Ending>, SessionError> {
        let Some(linked) = &mut self.connection.linked else { return Ok(None) };
        for lane in [Lane::Live, Lane::Bulk] {
            while let Some((message, _)) =
                linked.link.read::<FromHost>(lane).map_err(|_| SessionError::HostLost)?
            {
                if let Some(ending) = self.client.receive(app, message, events)? {
                    return Ok(Some(ending));
                }
            }
        }
        Ok(None)
    }

    /// The host's own input goes out in the frame in which it was given, as any other machine's does.
    fn send(&mut self) {
        if let Some(linked) = &mut self.connection.linked {
            if let Some(closed) = linked.awaits_introduction.take() {
                let recalled =
                    self.client.simulation.log.since(closed).filter(|_| self.election.is_some());
                for (tick, entry) in recalled {
                    linked.link.send(Lane::Live, &ToHost::Recall { tick, entry: entry.clone() });
                }
                linked
                    .link
                    .send(Lane::Live, &ToHost::Introduce(Box::new(self.introduction.clone())));
            }
            for message in self.client.outbox.drain(..) {
                let is_save = matches!(message, ToHost::SaveHead(..) | ToHost::SavePart(..));
                linked.link.send(if is_save { Lane::Bulk } else { Lane::Live }, &message);
            }
        }
        self.announce();
        for connection in
            self.election.iter_mut().map(|it| &mut it.lost).chain([&mut self.connection])
        {
            connection.flush(|to, packet| self.network.send(to, packet));
        }
        self.receive_local();
        if let Some(host) = &mut self.host {
            host.read_messages();
            host.flush(|_| true, |to, packet| self.network.send(to, packet));
        }
    }

    /// A player at the host runs as far ahead of its clock as the nearest other player does, and so has
    /// no advantage over them.
    fn round_trip_to_pace_by(&self) -> RoundTrip {
        match (&self.host, &self.connection.linked) {
            (Some(host), _) => RoundTrip::steady(host.nearest_round_trip() / 2),
            (None, linked) => linked.as_ref().map(|it| it.link.round_trip).unwrap_or_default(),
        }
    }

    /// The round trip to the host, if that is at another machine.
    pub(super) fn ping(&self) -> Option<Duration> {
        self.connection.linked.as_ref().filter(|_| self.host.is_none())?.link.round_trip.mean
    }

    fn report_interruptions(&mut self, events: &mut Vec<SessionEvent>) {
        let Client { simulation, local, .. } = &self.client;
        let mut silent = self.client.silent.clone();
        silent.retain(|player| !local.players.contains(player));
        let host = self.election.as_ref().map(|it| it.succession.machine).or(self.client.host);
        if self.election.is_some() || self.connection.silence() >= Some(INTERRUPTION) {
            silent.extend(
                host.map_or(&local.players[..], |it| simulation.log.roster().players_at(it)),
            );
        }
        silent.retain(|_| self.client.stage != Stage::Outside);
        let is_leaving = |player| {
            simulation.log.roster().machine_of(player).is_none()
                || simulation.log.since(simulation.log.closed()).any(|(_, entry)| {
                    matches!(entry, Entry::Seats(seats) if seats.1.contains(&PlayerEvent::Left(player)))
                })
        };
        let new = silent.iter().filter(|player| !self.interrupted.contains(player));
        events.extend(new.map(|&player| SessionEvent::Interrupted { player }));
        let back = self.interrupted.iter().filter(|&&it| !silent.contains(&it) && !is_leaving(it));
        events.extend(back.map(|&player| SessionEvent::Resumed { player }));
        self.interrupted = silent;
    }

    /// A frame of a session that has ended, from the one in which it does. The other machines may still
    /// need to be told why.
    pub(super) fn wind_down(&mut self, delta: Duration, end: &SessionError) {
        if let (Some(host), &SessionError::Refused { player, mismatch }) = (&mut self.host, end) {
            host.refuse_all(player, mismatch);
        }
        self.client.local.let_go();
        self.client.outbox.clear();
        self.election = None;
        self.connection.close(|to, packet| self.network.send(to, packet));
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
    fn close(&mut self) {
        self.connection.close(|to, packet| self.network.send(to, packet));
        if let Some(mut host) = self.host.take() {
            host.say_goodbye(|to, packet| self.network.send(to, packet));
        }
    }

    pub(super) fn into_transport(mut self) -> Option<Box<dyn Any>> {
        self.close();
        self.network.take_transport()
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        self.close();
    }
}

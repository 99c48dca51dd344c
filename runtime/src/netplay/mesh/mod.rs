//! A match over a [`Transport`], in which every player's machine has a link with every other.
//!
//! | Files | Job |
//! |---|---|
//! | `packet`, `stream`, `message`, `link`, `admission`, `network` | Checked packets and reliable messages between two machines |
//! | `roster`, `membership` | Agreeing on who plays from which tick |
//! | `view`, `local` | One GGRS session among fixed members, and this machine's input to it |
//! | `history`, `simulation` | The record of each tick, and running the app on it |
//! | `broadcast`, `watcher` | Sending the match to spectators and joiners, and following it |
//! | `desync` | Finding where two members' simulations first differ |
//!
//! This file runs them in the order of a frame.

mod admission;
mod broadcast;
mod desync;
mod history;
mod link;
mod local;
mod membership;
mod message;
mod network;
mod packet;
mod roster;
mod simulation;
mod stream;
mod view;
mod watcher;

use std::collections::BTreeMap;
use std::time::Duration;

use self::broadcast::Broadcast;
use self::desync::Explainer;
use self::link::MAX_PLAYER_MESSAGE;
use self::local::LocalPlayer;
use self::membership::{GRACE, Membership};
use self::network::Network;
use self::packet::Identity;
pub(super) use self::packet::Role;
use self::roster::MachineId;
use self::simulation::Simulation;
use self::view::{Context, View};
use self::watcher::Watcher;
use super::orders::{Order, OrderTypes};
use super::settings::Settings;
use super::stats::Traffic;
use super::timeline::{Timeline, input, time};
use super::wire::{Handshake, MAX_FRAME_TIME};
use super::{Address, DesyncReport, SendError, SessionError, SessionEvent, Transport};
use crate::app::App;
use crate::ecs::Entity;
use crate::game::input::Action;

pub(super) struct MeshMatch<A: Action, Addr: Address> {
    network: Network<A, Addr>,
    simulation: Simulation<A>,
    membership: Membership,
    /// `None` while the members negotiate, and on a machine that is not one.
    view: Option<View<A>>,
    local: Vec<LocalPlayer<A>>,
    broadcast: Broadcast,
    watcher: Watcher,
    explainer: Explainer<A>,
    /// Kept across views, since a new GGRS session knows none for a second.
    round_trips: BTreeMap<u8, Duration>,
    started: bool,
    /// Set while ticks may run. If a frame finds it set, one of them panicked.
    is_playing: bool,
}

impl<A: Action, Addr: Address> MeshMatch<A, Addr> {
    pub(super) fn new(
        settings: Settings<Addr>,
        role: Role,
        app: &mut App,
        transport: Box<dyn Transport<Addr>>,
    ) -> Result<Self, SessionError> {
        let simulation = Simulation::new(app, &settings)?;
        let identity = Identity {
            role,
            players: settings.players_at(None),
            player_count: settings.players.len(),
            handshake: Handshake::new::<A>(app, &settings.version)?,
            orders: settings.orders.fingerprint(),
        };
        let mut id = [0; 8];
        getrandom::getrandom(&mut id).map_err(|error| {
            SessionError::Settings(format!("no random number for the session: {error}"))
        })?;
        Ok(Self {
            local: identity.players.iter().copied().map(LocalPlayer::new).collect(),
            network: Network::new(settings, MachineId(u64::from_le_bytes(id)), identity, transport),
            simulation,
            membership: Membership::default(),
            view: None,
            broadcast: Broadcast::default(),
            watcher: Watcher::default(),
            explainer: Explainer::default(),
            round_trips: BTreeMap::new(),
            started: false,
            is_playing: false,
        })
    }

    /// The ticks of a frame that lasted `delta`, of which `due` are due.
    pub(super) fn play(
        &mut self,
        app: &mut App,
        delta: Duration,
        due: u32,
        events: &mut Vec<SessionEvent>,
    ) -> Result<(), SessionError> {
        let (expected, found) = (self.simulation.tick(), time(app).tick());
        if std::mem::replace(&mut self.is_playing, true) || found != expected {
            return Err(SessionError::OutOfStep { expected, found });
        }
        let elapsed = delta.min(MAX_FRAME_TIME);
        let outcome = self.run_frame(app, elapsed, due, events);
        self.is_playing = false;
        match outcome {
            Ok(()) => self.network.flush(elapsed, &self.membership.roster),
            Err(SessionError::Snapshot(_)) => {}
            Err(_) if self.simulation.tick() == time(app).tick() => {
                self.simulation.timeline.discard_predictions(app)?;
            }
            // A save was loaded, and then refused.
            Err(_) => {}
        }
        outcome
    }

    fn run_frame(
        &mut self,
        app: &mut App,
        elapsed: Duration,
        due: u32,
        events: &mut Vec<SessionEvent>,
    ) -> Result<(), SessionError> {
        let refusal = self.network.receive(elapsed, &self.membership.roster, events);
        let is_connecting = self.membership.roster.is_empty() && self.simulation.seats.is_none();
        refusal.filter(|_| is_connecting).map_or(Ok(()), Err)?;

        if self.membership.roster.is_empty() {
            match self.network.identity.role {
                Role::Founder => self.membership.found(&self.network),
                Role::Joiner | Role::Spectator => self.watch(app, elapsed, due, events)?,
            }
        }
        if !self.membership.roster.is_empty() {
            self.update_roster(elapsed)?;
            self.play_as_member(app, elapsed, due, events)?;
        }
        if !self.started {
            // As in a pause, the first tick gets only what is still held.
            for player in &self.local {
                input::<A>(app).player_mut(player.number).take_pending();
            }
        }
        self.discard_old();
        Ok(())
    }

    fn watch(
        &mut self,
        app: &mut App,
        elapsed: Duration,
        due: u32,
        events: &mut Vec<SessionEvent>,
    ) -> Result<(), SessionError> {
        let is_spectator = self.network.identity.role == Role::Spectator;
        if self.watcher.receive(app, &mut self.network, &mut self.simulation, elapsed)? {
            events.push(SessionEvent::Loaded { tick: time(app).tick() });
            if is_spectator {
                self.start(events);
            }
        }
        Watcher::run(app, &mut self.simulation, due, events)?;
        if !is_spectator && let Some(source) = self.watcher.source {
            self.watcher.ask_to_play(&mut self.network, &self.simulation, elapsed)?;
            if self.simulation.seats.is_some() {
                self.membership.adopt(&self.network, source);
            }
        }
        Ok(())
    }

    fn start(&mut self, events: &mut Vec<SessionEvent>) {
        if !std::mem::replace(&mut self.started, true) {
            events.push(SessionEvent::Started);
        }
    }

    /// Brings the roster up to date, and ends the view if that changes it.
    fn update_roster(&mut self, elapsed: Duration) -> Result<(), SessionError> {
        let Self { membership, network, simulation, view, .. } = self;
        let limit = network.settings.silence_limit().saturating_add(GRACE);
        membership.waited += elapsed;
        membership.merge_reports(network)?;
        let is_newcomer = !self.started && network.identity.role == Role::Joiner;
        if !is_newcomer {
            let stuck = match view {
                _ if membership.has_changed() => Vec::new(),
                Some(view) => view.unresponsive(limit),
                None => membership.stuck(network, &simulation.history),
            };
            membership.remove_lost(network, stuck);
        } else if (membership.waited >= limit.saturating_mul(2)
            && !view.as_ref().is_some_and(|view| view.unresponsive(limit).is_empty()))
            || !network.links.iter().any(|link| !link.is_lost(limit))
        {
            // A newcomer that cannot reach a member gives up itself, rather than have it removed.
            let reason = "a player's machine does not answer this one".to_owned();
            return Err(SessionError::CannotJoin { reason });
        }
        if self.started {
            membership.admit_joiners(network);
        }
        if membership.has_changed() {
            *view = None;
            // To a newcomer, everyone who ever left has left just now.
            let min_players = if is_newcomer { 2 } else { network.settings.min_players() };
            membership.stop(simulation.history.last_tick(), min_players)?;
        }
        Ok(())
    }

    fn play_as_member(
        &mut self,
        app: &mut App,
        elapsed: Duration,
        due: u32,
        events: &mut Vec<SessionEvent>,
    ) -> Result<(), SessionError> {
        let Self { membership, network, simulation, local, view, .. } = self;
        let is_agreed = view.is_none() && membership.negotiate(network, &mut simulation.history);
        let context = &mut Context { app, network, simulation, local, events };
        if is_agreed {
            *view = Some(View::new(&membership.roster, context));
        }
        if let Some(view) = view {
            view.play(context, elapsed, due)?;
            self.round_trips.extend(view.round_trips());
            if view.is_entered() {
                self.start(events);
            }
        }
        if self.started && self.simulation.seats.is_some() {
            let Self { broadcast, network, simulation, membership, .. } = self;
            broadcast.serve(app, network, simulation, &membership.roster, elapsed)?;
            self.explainer.run(app, network, simulation, &membership.roster, elapsed, events);
        }
        Ok(())
    }

    /// Frees what no longer has a use.
    fn discard_old(&mut self) {
        let confirmed = self.simulation.timeline.confirmed();
        self.simulation.history.prune(confirmed);
        self.local.iter_mut().for_each(|player| player.confirm(confirmed));
        let seats = self.simulation.seats.as_ref();
        self.round_trips.retain(|player, _| seats.is_some_and(|seats| seats.contains_key(player)));
        self.network.drop_unneeded(&self.membership.roster);
        for link in &mut self.network.links {
            link.inbox.orders.retain(|&(tick, _), _| tick > confirmed);
            if self.membership.roster.is_member(link.id) {
                link.message_limit = MAX_PLAYER_MESSAGE;
            }
            link.inbox.ticks.clear();
            link.inbox.state = None;
        }
    }

    /// Answers hellos, and does nothing else.
    pub(super) fn keep_answering(&mut self, delta: Duration) {
        self.network.receive(delta, &self.membership.roster, &mut Vec::new());
        self.network.links.clear();
    }

    /// Tells the others that this machine is leaving.
    pub(super) fn close(&mut self) {
        self.network.close();
    }

    pub(super) fn order_types(&self) -> &OrderTypes {
        &self.network.settings.orders
    }

    /// Queues an order, which names `entities`, for the next tick that takes local input.
    pub(super) fn send(
        &mut self,
        player: u8,
        order: Order,
        entities: &[Entity],
    ) -> Result<(), SendError> {
        let local = self.local.iter_mut().find(|local| local.number == player);
        let local = local.ok_or(SendError::NotLocal { player })?;
        if !self.started && self.network.identity.role != Role::Founder {
            return Err(SendError::NotPlaying);
        }
        match self.simulation.timeline.first_unconfirmed(entities) {
            Some(entity) => Err(SendError::Unconfirmed { entity }),
            None => local.queue(order),
        }
    }

    pub(super) fn timeline(&self) -> &Timeline<A> {
        &self.simulation.timeline
    }

    /// The players who are present at the confirmed tick.
    pub(super) fn players(&self) -> Vec<u8> {
        self.simulation.seats.iter().flat_map(BTreeMap::keys).copied().collect()
    }

    pub(super) fn desync_report(&self) -> Option<&DesyncReport> {
        self.explainer.report.as_ref()
    }

    pub(super) fn lead(&self) -> i32 {
        self.view.as_ref().map_or(0, View::lead)
    }

    pub(super) fn round_trip(&self, player: u8) -> Option<Duration> {
        self.round_trips.get(&player).copied()
    }

    pub(super) fn traffic(&self) -> Traffic {
        self.network.traffic
    }
}

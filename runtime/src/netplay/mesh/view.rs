//! One GGRS session among a fixed set of members. `membership.rs` says how they agree on it.

use std::time::Duration;

use ggrs::GgrsEvent;

use super::history::TickRecord;
use super::local::LocalPlayer;
use super::network::Network;
use super::roster::{MachineId, Roster, Seats};
use super::simulation::Simulation;
use crate::app::App;
use crate::game::input::Action;
use crate::netplay::engine::message::Body;
use crate::netplay::engine::{Engine, Request};
use crate::netplay::timeline::{input, time};
use crate::netplay::wire::FrameInput;
use crate::netplay::{Address, PlayerEvent, SessionError, SessionEvent};
use crate::time::FixedConfig;

/// The parts of a session that outlast a view, and that a view works on.
pub(super) struct Context<'a, A: Action, Addr: Address> {
    pub(super) app: &'a mut App,
    pub(super) network: &'a mut Network<A, Addr>,
    pub(super) simulation: &'a mut Simulation<A>,
    pub(super) local: &'a mut [LocalPlayer<A>],
    pub(super) events: &'a mut Vec<SessionEvent>,
}

pub(super) struct View<A: Action> {
    engine: Engine<A>,
    /// The roster's version, which marks this view's GGRS messages.
    number: usize,
    /// The other members, by their index in the engine.
    peers: Vec<MachineId>,
    /// In the order of the players' indices in the engine.
    seats: Seats,
    /// It runs the ticks after this one.
    start: u64,
    /// Who leaves and who joins in its first tick. `None` until the app has entered the view.
    changes: Option<Vec<PlayerEvent>>,
}

impl<A: Action> View<A> {
    /// Starts a GGRS session after the history's last tick, and sends its preamble. The app stays
    /// where it is until the others' preambles have arrived.
    pub(super) fn new<Addr: Address>(roster: &Roster, context: &mut Context<'_, A, Addr>) -> Self {
        let peers: Vec<_> = roster.members().filter(|&id| id != context.network.id).collect();
        let (seats, start) = (roster.seats(), context.simulation.history.last_tick());
        let machines = seats.values().map(|id| peers.iter().position(|peer| peer == id)).collect();
        let hz = context.app.world().singleton::<FixedConfig>().hz();
        let mut engine = Engine::new(machines, context.network.settings.latency, hz, start);
        engine.skip_handshake();
        engine.align_checks(context.simulation.timeline.ticks_since_check(start));

        let mut view =
            Self { engine, number: roster.version(), peers, seats, start, changes: None };
        while view.engine.in_preamble() {
            view.advance_engine(context);
        }
        view
    }

    pub(super) fn is_entered(&self) -> bool {
        self.changes.is_some()
    }

    /// Exchanges input, and runs up to `due` new ticks, in a frame that lasted `elapsed`.
    pub(super) fn play<Addr: Address>(
        &mut self,
        context: &mut Context<'_, A, Addr>,
        elapsed: Duration,
        due: u32,
    ) -> Result<(), SessionError> {
        for (peer, &id) in self.peers.iter().enumerate() {
            for body in context
                .network
                .link_mut(id)
                .into_iter()
                .flat_map(|link| link.take_ggrs(self.number))
            {
                self.engine.receive(peer, body);
            }
        }
        self.engine.poll();
        if !self.is_entered() && self.can_advance(context.app) {
            self.enter(context)?;
        }
        for _ in 0..due {
            if self.is_entered() && self.can_advance(context.app) {
                self.advance(context)?;
            }
        }
        self.report_desyncs(context.events);
        self.send(context.network, elapsed);
        Ok(())
    }

    fn can_advance(&self, app: &mut App) -> bool {
        !self.engine.must_wait() && !time(app).is_paused()
    }

    /// Replaces the old view's predictions: goes back to the confirmed tick, runs the ticks that other
    /// members had confirmed, and predicts again up to where the app was.
    fn enter<Addr: Address>(
        &mut self,
        context: &mut Context<'_, A, Addr>,
    ) -> Result<(), SessionError> {
        let Context { app, simulation, events, network, .. } = context;
        let present = time(app).tick();
        events.extend(simulation.roll_back(app, simulation.timeline.confirmed())?);
        while simulation.backlog() > 0 {
            simulation.catch_up(app, events)?;
        }
        let founders: Vec<_> = network.settings.players.iter().map(|(player, _)| *player).collect();
        self.changes = Some(simulation.changes(&self.seats, &founders));
        while self.engine.tick() < present && !self.engine.must_wait() {
            self.advance(context)?;
        }
        Ok(())
    }

    /// Gives GGRS the local players' input for one more frame, and sends their orders.
    fn advance_engine<Addr: Address>(
        &mut self,
        context: &mut Context<'_, A, Addr>,
    ) -> Vec<Request<A>> {
        let mut inputs = Vec::new();
        for player in context.local.iter_mut() {
            let Some(tick) = self.engine.input_tick() else {
                // No tick gets this, but the others predict from it.
                inputs.push(FrameInput::Input(player.continued(self.start)));
                continue;
            };
            if self.is_entered() && !player.is_scheduled(tick) {
                player.schedule(tick, input(context.app).player_mut(player.number).take_pending());
            }
            let (given, orders) = player.give(tick);
            inputs.push(given);
            for link in
                context.network.links.iter_mut().filter(|link| self.peers.contains(&link.id))
            {
                if let Some(message) = &orders {
                    link.send(message);
                }
            }
        }
        let mut inputs = inputs.into_iter();
        self.engine.advance(|_| inputs.next().expect("the roster has our own players, in order"))
    }

    /// Corrects any wrong prediction, and runs one new tick.
    fn advance<Addr: Address>(
        &mut self,
        context: &mut Context<'_, A, Addr>,
    ) -> Result<(), SessionError> {
        for request in self.advance_engine(context) {
            match request {
                Request::Preamble(_) => {}
                // The simulation has saved each tick already. The first state was an earlier view's.
                Request::Save(slot) if time(context.app).tick() == self.start => slot.fill(Some(0)),
                Request::Save(slot) => slot.fill(context.simulation.latest_checksum()),
                Request::Load(tick) => {
                    context.events.extend(context.simulation.roll_back(context.app, tick)?);
                }
                Request::Tick { inputs, .. } => {
                    let record = self.record(&inputs, context);
                    context.simulation.run(context.app, record)?;
                }
            }
        }
        context.simulation.confirm(context.app, self.engine.complete_tick(), context.events);
        Ok(())
    }

    /// The record of the app's next tick.
    fn record<Addr: Address>(
        &self,
        inputs: &[FrameInput<A>],
        context: &mut Context<'_, A, Addr>,
    ) -> TickRecord<A> {
        let tick = time(context.app).tick() + 1;
        let is_first = tick == self.start + 1;
        let mut record = TickRecord {
            seats: is_first.then(|| self.seats.clone()),
            changes: self.changes.iter().flatten().copied().filter(|_| is_first).collect(),
            inputs: Vec::new(),
            orders: Vec::new(),
            checksum: None,
        };
        for ((&player, &id), given) in self.seats.iter().zip(inputs) {
            if given.input() != Simulation::implied_input(context.app, player, &record.changes) {
                record.inputs.push((player, given.input()));
            }
            let orders = match context.local.iter().find(|local| local.number == player) {
                _ if !given.has_orders() => None,
                Some(local) => local.orders(tick),
                None => {
                    context.network.link(id).and_then(|link| link.inbox.orders.get(&(tick, player)))
                }
            };
            record.orders.extend(orders.into_iter().flatten().map(|order| (player, order.clone())));
        }
        record
    }

    fn report_desyncs(&mut self, events: &mut Vec<SessionEvent>) {
        // The links report on the connection, so GGRS's other events are of no use.
        for event in self.engine.events() {
            if let GgrsEvent::DesyncDetected { addr, frame, .. } = event {
                let tick = self.engine.tick_at(frame);
                let seats = self.seats.iter().filter(|(_, id)| **id == self.peers[addr]);
                events.extend(seats.map(|(&player, _)| SessionEvent::Desync { player, tick }));
            }
        }
    }

    fn send<Addr: Address>(&mut self, network: &mut Network<A, Addr>, elapsed: Duration) {
        for (peer, &id) in self.peers.iter().enumerate() {
            let (messages, link) = (self.engine.outgoing(peer, elapsed), network.link_mut(id));
            let Some(link) = link else { continue };
            // Input carries an acknowledgement too, and the link keeps itself alive.
            let has_input = messages.iter().any(|message| matches!(message.body, Body::Inputs(_)));
            for message in messages {
                match message.body {
                    Body::InputAck(_) if has_input => {}
                    Body::KeepAlive => {}
                    Body::Inputs(mut inputs) => {
                        inputs.statuses.clear();
                        link.send_ggrs(self.number, Body::Inputs(inputs));
                    }
                    body => link.send_ggrs(self.number, body),
                }
            }
        }
    }

    /// The members that have acknowledged none of our waiting input for this long.
    pub(super) fn unresponsive(&self, limit: Duration) -> Vec<MachineId> {
        self.engine.unresponsive(limit).map(|peer| self.peers[peer]).collect()
    }

    pub(super) fn lead(&self) -> i32 {
        self.engine.lead()
    }

    /// The round trip to each remote player, as far as it is known.
    pub(super) fn round_trips(&self) -> impl Iterator<Item = (u8, Duration)> {
        let players = self.seats.keys().enumerate();
        players.filter_map(|(index, &player)| Some((player, self.engine.round_trip(index)?)))
    }
}

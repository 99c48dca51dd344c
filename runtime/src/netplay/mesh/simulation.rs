//! Runs the app on tick records: forwards, back to a recent tick, and up to a confirmed one.

use std::collections::VecDeque;

use super::history::{History, TickRecord};
use super::message::State;
use super::roster::Seats;
use crate::app::App;
use crate::ecs::{Inboxes, SnapshotError};
use crate::game::input::{Action, PlayerInput};
use crate::netplay::orders::OrderTypes;
use crate::netplay::settings::Settings;
use crate::netplay::timeline::{Timeline, input, time};
use crate::netplay::{PlayerEvent, SessionError, SessionEvent};

/// A save at a later tick is refused, so that no sum of ticks can overflow.
const MAX_TICK: u64 = 1 << 62;

pub(super) struct Simulation<A: Action> {
    pub(super) timeline: Timeline<A>,
    pub(super) history: History<A>,
    /// The records of the ticks that the app has run after the confirmed one.
    predicted: VecDeque<TickRecord<A>>,
    /// Who is present at the confirmed tick. `None` before the match's first.
    pub(super) seats: Option<Seats>,
    /// Every player below this number is given their input, so none reads this machine's devices.
    players: usize,
    order_types: OrderTypes,
    /// The highest tick that has run. Running one up to it is a replay.
    highest: u64,
}

impl<A: Action> Simulation<A> {
    /// Starts from the app's present state.
    pub(super) fn new<Addr>(
        app: &mut App,
        settings: &Settings<Addr>,
    ) -> Result<Self, SnapshotError> {
        let (players, tick) = (settings.player_limit(), time(app).tick());
        Ok(Self {
            // A tick is saved as soon as it has run, before the older ones are confirmed.
            timeline: Timeline::new(app, players, settings.latency.max_prediction + 1)?,
            history: History::after(tick),
            predicted: VecDeque::new(),
            seats: None,
            players,
            order_types: settings.orders.clone(),
            highest: tick,
        })
    }

    /// Starts from the state that a peer has sent. The error says why that is not possible.
    pub(super) fn load<Addr>(
        app: &mut App,
        settings: &Settings<Addr>,
        state: State,
    ) -> Result<Self, String> {
        app.load(&state.save).map_err(|error| format!("its save cannot be loaded: {error}"))?;
        if time(app).tick() > MAX_TICK {
            return Err("its save is at an impossible tick".to_owned());
        }
        let mut simulation = Self::new(app, settings).map_err(|error| error.to_string())?;
        if app.checksum() != Ok(state.checksum) {
            return Err(
                "its save loads with another checksum; make sure that serde skips nothing \
                        which the simulation needs"
                    .to_owned(),
            );
        }
        simulation.timeline.align_checks(state.ticks_since_check);
        simulation.cover(&state.seats);
        simulation.seats = Some(state.seats);
        Ok(simulation)
    }

    /// The match at the confirmed tick, for a latecomer. It takes a rollback to get there and back.
    pub(super) fn save(&mut self, app: &mut App) -> Result<Result<State, String>, SnapshotError> {
        let (confirmed, predicted) = (self.timeline.confirmed(), self.predicted.clone());
        self.roll_back(app, confirmed)?;
        let (checksum, seats) = (app.checksum()?, self.seats.clone().unwrap_or_default());
        let ticks_since_check = self.timeline.ticks_since_check(confirmed);
        let state = app.save().map(|save| State { save, checksum, seats, ticks_since_check });
        for record in predicted {
            self.run(app, record)?;
        }
        Ok(state.map_err(|error| error.to_string()))
    }

    fn cover(&mut self, seats: &Seats) {
        let last = seats.last_key_value().map_or(0, |(&player, _)| usize::from(player) + 1);
        self.players = self.players.max(last);
    }

    /// How `seats` differs from who is present at the confirmed tick. `founders` are the players
    /// who count as present before the first.
    pub(super) fn changes(&self, seats: &Seats, founders: &[u8]) -> Vec<PlayerEvent> {
        let Some(before) = &self.seats else {
            let absent = founders.iter().filter(|player| !seats.contains_key(player));
            return absent.map(|&player| PlayerEvent::Left(player)).collect();
        };
        let only_in = |these: &Seats, those: &Seats| -> Vec<u8> {
            let differing = these.iter().filter(|&(player, id)| those.get(player) != Some(id));
            differing.map(|(&player, _)| player).collect()
        };
        let left = only_in(before, seats).into_iter().map(PlayerEvent::Left);
        left.chain(only_in(seats, before).into_iter().map(PlayerEvent::Joined)).collect()
    }

    /// The input that a record need not list. A player who leaves lets go of everything.
    pub(super) fn implied_input(
        app: &mut App,
        player: u8,
        changes: &[PlayerEvent],
    ) -> PlayerInput<A> {
        let last = input::<A>(app).player(player).of_tick();
        if changes.contains(&PlayerEvent::Left(player)) {
            last.settled_as(&PlayerInput::default())
        } else {
            last.continued()
        }
    }

    /// Runs the next tick, and keeps its record as a predicted one.
    pub(super) fn run(
        &mut self,
        app: &mut App,
        mut record: TickRecord<A>,
    ) -> Result<(), SnapshotError> {
        record.seats.iter().for_each(|seats| self.cover(seats));
        let inputs = self.inputs(app, &record);
        self.deliver(app, &record, Inboxes::RolledBack);

        let tick = time(app).tick() + 1;
        Timeline::step(app, inputs.into_iter(), tick <= self.highest);
        self.highest = self.highest.max(tick);
        record.checksum = self.timeline.save(app)?;
        self.predicted.push_back(record);
        Ok(())
    }

    /// Runs a confirmed tick once more, within [`App::rerun`].
    pub(super) fn rerun(&self, app: &mut App, record: &TickRecord<A>) {
        let inputs = self.inputs(app, record);
        Timeline::feed(app, inputs.into_iter());
        self.deliver(app, record, Inboxes::RolledBack);
        app.tick_once();
    }

    fn inputs(&self, app: &mut App, record: &TickRecord<A>) -> Vec<PlayerInput<A>> {
        let input_of = |player| match record.inputs.iter().find(|(listed, _)| *listed == player) {
            Some(&(_, given)) => given,
            None => Self::implied_input(app, player, &record.changes),
        };
        (0..=u8::MAX).take(self.players).map(input_of).collect()
    }

    fn deliver(&self, app: &mut App, record: &TickRecord<A>, inboxes: Inboxes) {
        for change in &record.changes {
            app.world_mut().put_in_inboxes(&[*change], None, inboxes);
        }
        for (player, order) in &record.orders {
            self.order_types.deliver(app.world_mut(), order, *player, inboxes);
        }
    }

    /// The checksum after the latest tick that has run, if machines compare that one.
    pub(super) fn latest_checksum(&self) -> Option<u64> {
        let confirmed = || self.history.since(self.timeline.confirmed() - 1).next();
        self.predicted.back().or_else(|| Some(confirmed()?.1))?.checksum
    }

    /// Goes back to a tick that is not before the confirmed one. `None` if the app is there already.
    pub(super) fn roll_back(
        &mut self,
        app: &mut App,
        tick: u64,
    ) -> Result<Option<SessionEvent>, SnapshotError> {
        if time(app).tick() == tick {
            return Ok(None);
        }
        let kept =
            usize::try_from(tick - self.timeline.confirmed()).expect("it is within the ring");
        self.predicted.truncate(kept);
        self.timeline.roll_back(app, tick).map(Some)
    }

    /// Confirms the ticks that have run, up to `tick`. Only now do readers outside the ticks get
    /// their orders, so that they get each once.
    pub(super) fn confirm(&mut self, app: &mut App, tick: u64, events: &mut Vec<SessionEvent>) {
        for tick in self.timeline.confirmed() + 1..=tick {
            let Some(record) = self.predicted.pop_front() else { break };
            self.timeline.confirm(tick);
            self.deliver(app, &record, Inboxes::Transient);
            events.extend(record.changes.iter().map(|change| match *change {
                PlayerEvent::Joined(player) => SessionEvent::Joined { player, tick },
                PlayerEvent::Left(player) => SessionEvent::Left { player, tick },
            }));
            if record.seats.is_some() {
                self.seats.clone_from(&record.seats);
            }
            self.history.add(tick, record);
        }
    }

    /// The tick at which the app was left.
    pub(super) fn tick(&self) -> u64 {
        self.timeline.confirmed() + self.predicted.len() as u64
    }

    /// How many ticks are in the history that the app has not confirmed.
    pub(super) fn backlog(&self) -> u64 {
        self.history.last_tick() - self.timeline.confirmed()
    }

    /// Runs the next tick of the backlog, if there is one. The app must be at the confirmed tick.
    pub(super) fn catch_up(
        &mut self,
        app: &mut App,
        events: &mut Vec<SessionEvent>,
    ) -> Result<(), SessionError> {
        let Some((tick, record)) = self.history.since(self.timeline.confirmed()).next() else {
            return Ok(());
        };
        let expected = record.checksum;
        self.run(app, record.clone())?;
        if self.latest_checksum() != expected {
            events.push(SessionEvent::Desync { player: self.history.source, tick });
        }
        self.confirm(app, tick, events);
        Ok(())
    }
}

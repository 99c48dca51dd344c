//! Following a match from outside: all that a spectator does, and a joiner until it is admitted.
//!
//! A watcher asks one member, its *source*, for a save and for each confirmed tick after it. If that
//! member leaves, the watcher starts again from another's save, since the last ticks that a machine
//! confirms before it leaves may never reach the others.

use std::time::Duration;

use super::link::{MAX_PLAYER_MESSAGE, Status};
use super::membership::GRACE;
use super::message::Message;
use super::network::Network;
use super::packet::{Denial, Role};
use super::roster::MachineId;
use super::simulation::Simulation;
use crate::app::App;
use crate::game::input::Action;
use crate::netplay::orders::MAX_UNCONFIRMED;
use crate::netplay::timeline::time;
use crate::netplay::{Address, SessionError, SessionEvent};

/// How many ticks a watcher keeps in hand, so that it runs evenly although they arrive in batches.
const BUFFER: u64 = 12;
/// The most ticks that one frame adds to those that are due, to catch up.
const MAX_CATCH_UP: u64 = 32;
/// With this many ticks in hand a pause no longer holds them, and with twice as many the watcher
/// gives up. That bounds its memory.
const MAX_BACKLOG: u64 = 1 << 15;

#[derive(Default)]
pub(super) struct Watcher {
    pub(super) source: Option<MachineId>,
    /// Whether the source's save has been loaded, and whether a joiner has asked it for admission.
    is_following: bool,
    has_asked: bool,
    /// How long there has been no source, or how long a joiner has been ready and not admitted.
    waited: Duration,
}

fn cannot_join(reason: impl Into<String>) -> SessionError {
    SessionError::CannotJoin { reason: reason.into() }
}

impl Watcher {
    /// Finds a source, and takes what it has sent. Returns whether that included a save.
    pub(super) fn receive<A: Action, Addr: Address>(
        &mut self,
        app: &mut App,
        network: &mut Network<A, Addr>,
        simulation: &mut Simulation<A>,
        elapsed: Duration,
    ) -> Result<bool, SessionError> {
        let settings = &network.settings;
        let Some(link) = network.links.iter_mut().find(|link| Some(link.id) == self.source) else {
            self.find_source(app, network, simulation, elapsed)?;
            return Ok(false);
        };
        let player = link.first_player();
        if link.status == Status::Broken && !self.is_following {
            let limit = app.catalog().limit;
            return Err(cannot_join(format!(
                "what player {player} sent is not a save of at most {limit} bytes; see `save_limit`"
            )));
        }
        let state = link.inbox.state.take().filter(|_| !self.is_following);
        let is_loaded = state.is_some();
        if let Some(state) = state {
            let state = state.map_err(|cause| format!("it cannot save the match: {cause}"));
            *simulation = state.and_then(|state| Simulation::load(app, settings, state)).map_err(
                |cause| cannot_join(format!("player {player}'s machine answered, but {cause}")),
            )?;
            simulation.history.source = player;
            (self.is_following, link.message_limit) = (true, MAX_PLAYER_MESSAGE);
        }
        for (tick, record) in link.inbox.ticks.drain(..).filter(|_| self.is_following) {
            simulation.history.add(tick, record);
        }
        if simulation.backlog() > 2 * MAX_BACKLOG {
            return Err(cannot_join("this machine cannot run the ticks as fast as the players do"));
        }
        Ok(is_loaded)
    }

    fn find_source<A: Action, Addr: Address>(
        &mut self,
        app: &App,
        network: &mut Network<A, Addr>,
        simulation: &Simulation<A>,
        elapsed: Duration,
    ) -> Result<(), SessionError> {
        if self.source.is_some() {
            *self = Self::default();
        }
        let has_links = !network.links.is_empty();
        // A founder will play, if it does not yet. Another joiner may never get in.
        let mut candidates = network.links.iter_mut().filter(|link| {
            let has_match = link.inbox.is_playing || link.identity.role == Role::Founder;
            has_match && link.status == Status::Connected && !link.is_interrupted()
        });
        if let Some(link) = candidates.next() {
            // With room for what comes with a save. The load enforces the exact limit.
            link.message_limit = app.catalog().limit.saturating_add(MAX_UNCONFIRMED);
            link.send(&Message::Watch);
            *self = Self { source: Some(link.id), ..Self::default() };
            return Ok(());
        }

        self.waited += elapsed;
        let is_overdue = self.waited >= network.settings.silence_limit();
        let all_deny = network.denials.len() == network.settings.addresses().len();
        match network.denials.first() {
            _ if simulation.seats.is_some() && (is_overdue || !has_links) => {
                Err(SessionError::Disconnected { player: simulation.history.source })
            }
            Some(&(_, denial)) if all_deny || is_overdue => Err(explain(denial)),
            _ if is_overdue => Err(cannot_join(
                "none of its machines answers; check their addresses, and that the `match_id` is theirs",
            )),
            _ => Ok(()),
        }
    }

    /// Runs the ticks that are `due`, and more if it has fallen behind.
    pub(super) fn run<A: Action>(
        app: &mut App,
        simulation: &mut Simulation<A>,
        due: u32,
        events: &mut Vec<SessionEvent>,
    ) -> Result<(), SessionError> {
        let surplus = simulation.backlog().saturating_sub(u64::from(due) + BUFFER);
        for _ in 0..u64::from(due) + surplus.min(MAX_CATCH_UP) {
            if !time(app).is_paused() || simulation.backlog() > MAX_BACKLOG {
                simulation.catch_up(app, events)?;
            }
        }
        Ok(())
    }

    /// Asks the source to admit this joiner, once it has caught up, its players are absent, and it has
    /// a link with every member.
    pub(super) fn ask_to_play<A: Action, Addr: Address>(
        &mut self,
        network: &mut Network<A, Addr>,
        simulation: &Simulation<A>,
        elapsed: Duration,
    ) -> Result<(), SessionError> {
        let is_ready = self.is_following && simulation.backlog() <= 2 * BUFFER;
        let Some(seats) = simulation.seats.as_ref().filter(|_| is_ready) else { return Ok(()) };
        let is_linked = |id| network.link(id).is_some_and(|link| link.status == Status::Connected);
        let taken = network.identity.players.iter().find(|player| seats.contains_key(player));
        let unreached = seats.iter().find(|&(_, &id)| !is_linked(id));

        // A machine that has just gone is seated until the members' timeout, so wait well beyond it.
        self.waited += elapsed;
        if self.waited >= network.settings.silence_limit().saturating_mul(2).saturating_add(GRACE) {
            return Err(match (taken, unreached, network.denials.first()) {
                (Some(player), ..) => cannot_join(format!("player {player} is still in the match")),
                (_, Some(_), Some(&(_, denial))) => explain(denial),
                (_, Some((player, _)), _) => cannot_join(format!(
                    "player {player} does not answer; give the address of every player with `remote_player`"
                )),
                _ => cannot_join("another machine has taken this player's place"),
            });
        }
        if taken.is_none() && unreached.is_none() && !self.has_asked {
            self.has_asked = true;
            self.source
                .and_then(|id| network.link_mut(id))
                .into_iter()
                .for_each(|link| link.send(&Message::Admit));
        }
        Ok(())
    }
}

fn explain(denial: Denial) -> SessionError {
    cannot_join(match denial {
        Denial::NotOpen { player } => format!(
            "player {player} may not join from this address; every machine of the match must list it \
             with `remote_player`, or allow any address with `open_player({player})`"
        ),
        Denial::NoRoomToWatch => {
            "it has no room for a spectator; raise `max_spectators` on a player's machine"
                .to_owned()
        }
    })
}

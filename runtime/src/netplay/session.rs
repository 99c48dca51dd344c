//! What a game sees of a match.

use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::net::SocketAddr;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::client::to_world;
use super::machine::Machine;
use super::transport::socket::Erased;
use super::{Address, DesyncReport, SendError, SessionError, SessionEvent, Stats, Ticket};
use crate::app::App;
use crate::ecs::{Checksums, Entity, Event};
use crate::game::input::Action;
use crate::time::{Delta, Frame};

/// One machine's part in a match.
///
/// Call its [`tick_fixed`](Self::tick_fixed) in place of the app's; see the [module](super). Drop it to
/// leave the match. It carries [`Input<A>`](crate::Input), and any other `Input` that a tick reads. A game
/// that has only orders uses `Session<()>`.
pub struct Session<A: Action = (), Addr: Address = SocketAddr> {
    pub(super) machine: Box<Machine>,
    pub(super) types: PhantomData<fn(A, Addr)>,
}

impl<A: Action, Addr: Address> Session<A, Addr> {
    /// Runs one frame, as [`App::tick_fixed`] does, and exchanges input with the other machines.
    ///
    /// The frame phases always run. Ticks wait until the session has
    /// [started](SessionEvent::Started), and while the host is not heard.
    /// [`Frame::ticks`] counts replays too.
    ///
    /// # Errors
    /// Once the session has ended, on this call and every later one. The frame has still run. The
    /// app can go on alone, or in a new session. The [normal end](SessionEvent::MatchOver) of a spectator's
    /// or a referee's session is no error.
    pub fn tick_fixed(
        &mut self,
        app: &mut App,
        delta: impl Into<Delta>,
    ) -> Result<Frame, SessionError> {
        self.machine.tick_fixed(app, delta.into().finite_or_zero())
    }

    /// What happened in the latest frame, in order.
    pub fn events(&self) -> &[SessionEvent] {
        &self.machine.client.events
    }

    /// Whether the session has ended: with an error or, for a spectator or a referee, with the match.
    pub fn is_over(&self) -> bool {
        self.machine.end.is_some()
    }

    /// The latest tick that no rollback can change. Wait for it before you declare a winner.
    pub fn confirmed_tick(&self) -> u64 {
        self.machine.client.timeline.confirmed
    }

    /// The checksums after a confirmed tick, to [compare](Checksums::compare) with a peer's.
    ///
    /// Machines check every tenth tick of the session, and at least the last eight of those are kept.
    /// It is `None` for a tick that is not confirmed, or no longer kept.
    pub fn checksums(&self, tick: u64) -> Option<Checksums> {
        let snapshot = self.machine.client.timeline.snapshot(tick)?;
        (tick <= self.confirmed_tick()).then(|| to_world(&snapshot.get())?.checksums().ok())?
    }

    /// Where this machine and another first differed, once they have
    /// [worked that out](SessionEvent::DesyncExplained). A machine that is wrong has it in its error too.
    pub fn desync_report(&self) -> Option<&DesyncReport> {
        self.machine.client.report.as_ref()
    }

    /// The time to a remote player and back, by way of the host.
    pub fn round_trip(&self, player: u8) -> Option<Duration> {
        let millis = *self.machine.client.round_trips.get(&player)?;
        let time = self.machine.ping().unwrap_or_default() + Duration::from_millis(millis.into());
        (!self.local_players().contains(&player)).then_some(time)
    }

    /// The players who are present at the confirmed tick, in order. Empty until ticks have begun. The
    /// ticks have [`PresentPlayers`](super::PresentPlayers) for this.
    pub fn players(&self) -> Vec<u8> {
        self.machine.client.log.roster_at(self.confirmed_tick()).players()
    }

    /// The players at this machine. If a dedicated host chooses the seat, it is empty until that has answered.
    pub fn local_players(&self) -> &[u8] {
        &self.machine.client.local.players
    }

    /// What [takes back](super::SessionBuilder::ticket) this machine's seats.
    pub fn ticket(&self) -> Ticket {
        self.machine.settings.ticket
    }

    /// The ping, the depth of rollbacks and the traffic, as of the latest frame.
    pub fn stats(&self) -> Stats {
        let round_trips = self.players().into_iter().filter_map(|player| self.round_trip(player));
        let mut stats = self.machine.meter.stats;
        stats.ping = self.machine.ping().or_else(|| round_trips.max());
        stats.input_delay = self.machine.client.pacer.input_delay;
        stats.predicted_ticks = self.machine.client.timeline.newest() - self.confirmed_tick();
        stats
    }

    /// Leaves the match, and gives back the transport for a rematch. `None` if the builder was not given a `T`.
    pub fn into_transport<T: 'static>(mut self) -> Option<T> {
        self.machine.close();
        let socket: Box<dyn Any> = self.machine.network.socket.take()?;
        Some(socket.downcast::<Erased<T, Addr>>().ok()?.0)
    }

    /// Sends an order from a local player. It takes effect after the input delay, on the same tick
    /// on every machine, and each reader gets it once, in the order in which this player sent it.
    ///
    /// ```no_run
    /// # use tickwork::netplay::{Session, UdpTransport};
    /// # use tickwork::prelude::*;
    /// # #[derive(Action, Clone, Copy)]
    /// # enum Key { Scroll }
    /// #[derive(Event, Clone, serde::Serialize, serde::Deserialize)]
    /// #[event(input)]
    /// struct March(Vec<Entity>);
    ///
    /// # let (mut app, selected) = (App::new()?, Vec::new());
    /// let mut session = Session::<Key>::builder()
    ///     .local_player(0)
    ///     .remote_player(1, "127.0.0.1:7001".parse()?)
    ///     .orders::<March>()
    ///     .connect(&mut app, UdpTransport::bind("0.0.0.0:7000")?)?;
    /// session.send(0, March(selected))?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the order is refused, as one is that has over 16 KiB or names an entity which is only
    /// predicted. Nothing is sent then, and the session goes on.
    #[expect(clippy::needless_pass_by_value, reason = "it is given away, as to `World::send`")]
    pub fn send<E>(&mut self, player: u8, order: E) -> Result<(), SendError>
    where
        E: Event + Serialize + DeserializeOwned,
    {
        if self.is_over() || !(self.machine.client.has_started || self.machine.is_founding()) {
            return Err(SendError::NotPlaying);
        }
        let (order, entities) = self.machine.client.feed.orders.encode(&order)?;
        if !self.local_players().contains(&player) {
            return Err(SendError::NotLocal { player });
        }
        match entities.into_iter().find(|&entity| !self.is_confirmed(entity)) {
            Some(entity) => Err(SendError::Unconfirmed { entity }),
            None => self.machine.client.local.queue(player, order),
        }
    }

    /// Whether a confirmed tick has spawned this entity, so that its id can never pass to another.
    /// Ask before you keep an id for a later order, as in a selection. The entity may be dead by now.
    pub fn is_confirmed(&self, entity: Entity) -> bool {
        let confirmed = self.machine.client.timeline.snapshot(self.confirmed_tick());
        confirmed.is_some_and(|snapshot| snapshot.get().first_unissued(&[entity]).is_none())
    }
}

impl<A: Action, Addr: Address> fmt::Debug for Session<A, Addr> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (tick, end) = (self.confirmed_tick(), &self.machine.end);
        f.debug_struct("Session").field("confirmed_tick", &tick).field("end", end).finish()
    }
}

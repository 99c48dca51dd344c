//! A frame of a networked game.

use std::fmt;
use std::net::SocketAddr;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::mesh::MeshMatch;
use super::socket::SocketMatch;
use super::stats::Meter;
use super::timeline::{Timeline, time};
use super::{Address, DesyncReport, SendError, SessionError, SessionEvent, Stats, orders};
use crate::app::App;
use crate::ecs::{AssetLock, Checksums, Entity, Event};
use crate::game::input::Action;
use crate::time::{Delta, Frame};

/// How much slower a machine runs for each tick that it is ahead. GGRS's estimate of the lead lags
/// by about half a second, so a stronger correction would overshoot.
const SLOWDOWN_PER_TICK: f64 = 0.02;
const MAX_SLOWDOWN_TICKS: i32 = 5;

/// The two kinds of match.
pub(super) enum Match<A: Action, Addr: Address> {
    Socket(Box<SocketMatch<A, Addr>>),
    Mesh(Box<MeshMatch<A, Addr>>),
}

/// One machine's part in a match, whose players act through [`Input<A>`](crate::Input).
///
/// Call its [`tick_fixed`](Self::tick_fixed) in place of the app's; see the [module](super).
/// Drop it to leave the match.
pub struct Session<A: Action, Addr: Address = SocketAddr> {
    game: Match<A, Addr>,
    meter: Meter,
    events: Vec<SessionEvent>,
    end: Option<SessionError>,
    /// The machines have compared their prefabs, so those stay as they are until the end.
    assets: Option<AssetLock>,
}

impl<A: Action, Addr: Address> Session<A, Addr> {
    pub(super) fn new(game: Match<A, Addr>, app: &mut App) -> Self {
        app.forget_future();
        app.world_mut().take_local_order();
        Self {
            game,
            meter: Meter::default(),
            events: Vec::new(),
            end: None,
            assets: Some(app.world_mut().assets.lock()),
        }
    }

    /// Runs one frame, as [`App::tick_fixed`] does, and exchanges input with the other machines.
    ///
    /// The frame phases always run. Ticks wait until the session has
    /// [started](SessionEvent::Started), and whenever remote input is too late to guess at.
    /// [`Frame::ticks`] counts replays too.
    ///
    /// # Errors
    /// Once the session has ended, on this call and every later one. The frame has still run. The
    /// app can go on alone, or in a new session.
    pub fn tick_fixed(
        &mut self,
        app: &mut App,
        delta: impl Into<Delta>,
    ) -> Result<Frame, SessionError> {
        let delta = delta.into().finite_or_zero();
        self.events.clear();
        let lead = match &self.game {
            Match::Socket(socket) => socket.engine.lead(),
            Match::Mesh(mesh) => mesh.lead(),
        };
        let lead = lead.clamp(0, MAX_SLOWDOWN_TICKS);
        time(app).throttle(1.0 - SLOWDOWN_PER_TICK * f64::from(lead));
        let due = app.begin_frame(delta);
        // Once the session has ended nothing more is confirmed, so the app must not wait for that.
        let is_live = self.end.is_none();
        if is_live {
            app.set_confirmed_tick(self.confirmed_tick());
            self.end = self.play(app, delta.into(), due).err();
        }
        if self.end.is_some() {
            self.assets = None;
            self.wind_down(delta.into());
        }
        self.measure(app, delta.into());
        if is_live {
            app.set_confirmed_tick(self.confirmed_tick());
        }
        let frame = app.end_frame();
        if is_live {
            self.timeline().discard_predictions_at_shutdown(app);
        }
        self.end.clone().map_or(Ok(frame), Err)
    }

    /// What happened in the latest frame, in order.
    pub fn events(&self) -> &[SessionEvent] {
        &self.events
    }

    /// The latest tick that no rollback can change. Wait for it before you declare a winner.
    pub fn confirmed_tick(&self) -> u64 {
        self.timeline().confirmed()
    }

    /// The checksums after a confirmed tick, to [compare](Checksums::compare) with a peer's.
    ///
    /// Peers check every tenth tick of the session, and at least the last eight of those are kept.
    /// It is `None` for a tick that is not confirmed, or no longer kept.
    pub fn checksums(&self, tick: u64) -> Option<Checksums> {
        self.timeline().checksums(tick)
    }

    /// Where this machine and another first differed, once they have
    /// [worked that out](SessionEvent::DesyncExplained). It is always `None` for a spectator, and in
    /// a session made by [`start`](super::SessionBuilder::start).
    pub fn desync_report(&self) -> Option<&DesyncReport> {
        match &self.game {
            Match::Socket(_) => None,
            Match::Mesh(mesh) => mesh.desync_report(),
        }
    }

    /// The time to a remote player and back, once the session is a second old.
    pub fn round_trip(&self, player: u8) -> Option<Duration> {
        match &self.game {
            Match::Socket(socket) => socket.engine.round_trip(player.into()),
            Match::Mesh(mesh) => mesh.round_trip(player),
        }
    }

    /// The players who are present at the confirmed tick, in order. Empty until ticks have begun.
    pub fn players(&self) -> Vec<u8> {
        match &self.game {
            Match::Socket(socket) => socket.players(),
            Match::Mesh(mesh) => mesh.players(),
        }
    }

    /// The ping, the depth of rollbacks and the traffic, as of the latest frame.
    pub fn stats(&self) -> Stats {
        let ping = self.players().into_iter().filter_map(|player| self.round_trip(player)).max();
        self.meter.stats(ping)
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
    #[expect(
        clippy::needless_pass_by_value,
        reason = "an event is given away, as to `World::send`"
    )]
    pub fn send<E>(&mut self, player: u8, order: E) -> Result<(), SendError>
    where
        E: Event + Serialize + DeserializeOwned,
    {
        match &mut self.game {
            Match::Socket(_) => Err(SendError::NotDeclared { name: orders::name::<E>() }),
            Match::Mesh(_) if self.end.is_some() => Err(SendError::NotPlaying),
            Match::Mesh(mesh) => {
                let (order, entities) = mesh.order_types().encode(&order)?;
                mesh.send(player, order, &entities)
            }
        }
    }

    /// Whether a confirmed tick has spawned this entity, so that its id can never pass to another.
    /// Ask before you keep an id for a later order, as in a selection. The entity may be dead by now.
    pub fn is_confirmed(&self, entity: Entity) -> bool {
        self.timeline().first_unconfirmed(&[entity]).is_none()
    }

    fn timeline(&self) -> &Timeline<A> {
        match &self.game {
            Match::Socket(socket) => &socket.timeline,
            Match::Mesh(mesh) => mesh.timeline(),
        }
    }

    /// A frame of a session that has ended, from the one in which it does.
    fn wind_down(&mut self, delta: Duration) {
        // After a refusal, the others may still need our handshake to see the difference themselves.
        let is_refused = matches!(self.end, Some(SessionError::Refused { .. }));
        match &mut self.game {
            Match::Socket(socket) if is_refused => socket.keep_answering(delta),
            // Silence is how they learn of any other end.
            Match::Socket(_) => {}
            Match::Mesh(mesh) if is_refused => mesh.keep_answering(delta),
            Match::Mesh(mesh) => mesh.close(),
        }
    }

    fn measure(&mut self, app: &mut App, delta: Duration) {
        let traffic = match &self.game {
            Match::Socket(socket) => socket.traffic,
            Match::Mesh(mesh) => mesh.traffic(),
        };
        let predicted = time(app).tick().saturating_sub(self.confirmed_tick());
        self.meter.record(delta, traffic, predicted, &self.events);
    }

    fn play(&mut self, app: &mut App, delta: Duration, due: u32) -> Result<(), SessionError> {
        if let Some(name) = app.world_mut().take_local_order() {
            return Err(SessionError::LocalOrder { name });
        }
        match &mut self.game {
            Match::Socket(socket) => socket.play(app, delta, due, &mut self.events),
            Match::Mesh(mesh) => mesh.play(app, delta, due, &mut self.events),
        }
    }
}

impl<A: Action, Addr: Address> fmt::Debug for Session<A, Addr> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session")
            .field("confirmed_tick", &self.confirmed_tick())
            .field("end", &self.end)
            .finish_non_exhaustive()
    }
}

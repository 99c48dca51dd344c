//! How a game sets up a session.

use std::marker::PhantomData;
use std::net::SocketAddr;
use std::time::Duration;

use ggrs::NonBlockingSocket;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::mesh::{MeshMatch, Role};
use super::session::Match;
use super::settings::Settings;
use super::socket::SocketMatch;
use super::{Address, Session, SessionError, Transport};
use crate::app::App;
use crate::ecs::Event;
use crate::game::input::Action;

/// Says who plays in a [`Session`], and how. Players are numbered from 0, alike on every machine.
///
/// ```no_run
/// # use tickwork::netplay::{Session, UdpTransport};
/// # #[derive(tickwork::Action, Clone, Copy)]
/// # enum Move { Jump }
/// # let mut app = tickwork::App::new()?;
/// let session = Session::<Move>::builder()
///     .local_player(0)
///     .remote_player(1, "127.0.0.1:7001".parse()?)
///     .input_delay(3)
///     .connect(&mut app, UdpTransport::bind("0.0.0.0:7000")?)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "call `connect` to get the session"]
#[derive(Debug)]
pub struct SessionBuilder<A, Addr = SocketAddr> {
    settings: Settings<Addr>,
    actions: PhantomData<A>,
}

impl<A: Action, Addr: Address> Session<A, Addr> {
    /// A builder with no players and the default settings.
    pub fn builder() -> SessionBuilder<A, Addr> {
        SessionBuilder { settings: Settings::default(), actions: PhantomData }
    }
}

impl<A: Action, Addr: Address> SessionBuilder<A, Addr> {
    /// Adds a player at this machine, whom the game feeds through `input.player_mut(player)`.
    pub fn local_player(mut self, player: u8) -> Self {
        self.settings.add_player(player, None);
        self
    }

    /// Adds a player at another machine. Those who share a machine share an address.
    pub fn remote_player(mut self, player: u8, address: Addr) -> Self {
        self.settings.add_player(player, Some(address));
        self
    }

    /// Holds local input back for some ticks, so that others must guess less: 2 at first, at most 16.
    pub fn input_delay(mut self, ticks: u32) -> Self {
        self.settings.latency.input_delay = ticks;
        self
    }

    /// How many ticks may run on guesses before the game waits: 8 at first, at most 32.
    ///
    /// 0 is lockstep: nothing is rolled back, and the input delay must cover the latency.
    pub fn max_prediction(mut self, ticks: u32) -> Self {
        self.settings.latency.max_prediction = ticks;
        self
    }

    /// How long an [interruption](super::SessionEvent::Interrupted) may last before the player
    /// counts as gone: 5 seconds at first. It is measured by the deltas of the frames.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.settings.timeout = timeout;
        self
    }

    /// Names the build, and refuses peers that name another. The schedule's fingerprint, which is
    /// always compared, cannot see a change inside a system.
    pub fn version(mut self, version: &str) -> Self {
        version.clone_into(&mut self.settings.version);
        self
    }

    /// Lets players [`send`](Session::send) orders of this type, which is an `#[event(input)]`.
    /// Every machine must declare the same types.
    pub fn orders<E: Event + Serialize + DeserializeOwned>(mut self) -> Self {
        self.settings.orders.add::<E>();
        self
    }

    /// Names the match, as a lobby would: 0 at first. Packets of a match with another id are dropped.
    pub fn match_id(mut self, id: u64) -> Self {
        self.settings.match_id = id;
        self
    }

    /// Lets a machine at any address [`join`](Self::join) as this player, whenever they are absent.
    /// Without it, a player can only come back from the address given to `remote_player`.
    pub fn open_player(mut self, player: u8) -> Self {
        self.settings.open.push(player);
        self
    }

    /// How many machines may [`spectate`](Self::spectate) through this one: none at first.
    pub fn max_spectators(mut self, count: usize) -> Self {
        self.settings.max_spectators = count;
        self
    }

    /// The fewest players who play on when another leaves: 2 at first, or 1 if only one is named.
    ///
    /// With 1 the last player plays on, so that the others can come back. But a machine that has
    /// lost its own connection then does the same, and gets no error.
    pub fn min_players(mut self, count: u8) -> Self {
        self.settings.min_players = Some(count);
        self
    }

    /// Starts a match. It begins from the app's present state, at whatever tick, and that state must
    /// be the same on every machine.
    ///
    /// # Errors
    /// If a setting is out of range, the players are not numbered from 0 without a gap, none is
    /// local, or the simulation cannot be copied or checksummed.
    pub fn connect(
        self,
        app: &mut App,
        transport: impl Transport<Addr> + 'static,
    ) -> Result<Session<A, Addr>, SessionError> {
        self.settings.check_connect().map_err(SessionError::Settings)?;
        self.open(Role::Founder, app, Box::new(transport))
    }

    /// Joins a running match as the local players, for the first time or after leaving it. Name all
    /// the others with [`remote_player`](Self::remote_player).
    ///
    /// The app's simulation is replaced by a save from the match.
    ///
    /// # Errors
    /// If a setting is out of range, no player is local or none remote, or the simulation cannot be
    /// copied or checksummed.
    pub fn join(
        self,
        app: &mut App,
        transport: impl Transport<Addr> + 'static,
    ) -> Result<Session<A, Addr>, SessionError> {
        self.settings.check_join().map_err(SessionError::Settings)?;
        self.open(Role::Joiner, app, Box::new(transport))
    }

    /// Watches a match through any of the [remote players](Self::remote_player). Only confirmed
    /// ticks run, and the players never wait for this machine.
    ///
    /// The app's simulation is replaced by a save from the match.
    ///
    /// # Errors
    /// If a player is local or none is remote, or the simulation cannot be copied or checksummed.
    pub fn spectate(
        self,
        app: &mut App,
        transport: impl Transport<Addr> + 'static,
    ) -> Result<Session<A, Addr>, SessionError> {
        self.settings.check_spectate().map_err(SessionError::Settings)?;
        self.open(Role::Spectator, app, Box::new(transport))
    }

    fn open(
        self,
        role: Role,
        app: &mut App,
        transport: Box<dyn Transport<Addr>>,
    ) -> Result<Session<A, Addr>, SessionError> {
        let mesh = MeshMatch::new(self.settings, role, app, transport)?;
        Ok(Session::new(Match::Mesh(Box::new(mesh)), app))
    }

    /// Like [`connect`](Self::connect), over a GGRS socket. Such a match carries no orders, nobody
    /// can join or watch it, and it ends when any player leaves.
    ///
    /// # Errors
    /// As for `connect`, or if a setting needs a [`Transport`].
    pub fn start(
        self,
        app: &mut App,
        socket: impl NonBlockingSocket<Addr> + 'static,
    ) -> Result<Session<A, Addr>, SessionError> {
        self.settings.check_start().map_err(SessionError::Settings)?;
        let socket = SocketMatch::new(&self.settings, app, Box::new(socket))?;
        Ok(Session::new(Match::Socket(Box::new(socket)), app))
    }
}

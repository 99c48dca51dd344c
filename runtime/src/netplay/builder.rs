//! How a game sets up a session.

use std::marker::PhantomData;
use std::net::SocketAddr;
use std::time::Duration;

use ggrs::NonBlockingSocket;

use super::settings::Settings;
use super::socket::SocketMatch;
use super::{Address, Session, SessionError};
use crate::app::App;
use crate::input::Action;

/// Says who plays in a [`Session`], and how. Players are numbered from 0, alike on every machine.
///
/// ```no_run
/// # use tickwork::netplay::{Session, ggrs::UdpNonBlockingSocket};
/// # #[derive(tickwork::Action, Clone, Copy)]
/// # enum Move { Jump }
/// # let mut app = tickwork::App::new()?;
/// let session = Session::<Move>::builder()
///     .local_player(0)
///     .remote_player(1, "127.0.0.1:7001".parse()?)
///     .input_delay(3)
///     .start(&mut app, UdpNonBlockingSocket::bind_to_port(7000)?)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "call `start` to get the session"]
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

    /// How long an [interruption](super::SessionEvent::Interrupted) may last before it ends the
    /// session: 5 seconds at first. It is measured by the deltas of the frames.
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

    /// Starts to connect. The match begins from the app's present state, at whatever tick, and
    /// that state must be the same on every machine.
    ///
    /// # Errors
    /// If a setting is out of range, the players are not numbered from 0 without a gap, none is
    /// local, or the simulation cannot be copied or checksummed.
    pub fn start(
        self,
        app: &mut App,
        socket: impl NonBlockingSocket<Addr> + 'static,
    ) -> Result<Session<A, Addr>, SessionError> {
        self.settings.check().map_err(SessionError::Settings)?;
        let game = SocketMatch::new(&self.settings, app, Box::new(socket))?;
        Ok(Session::new(game, app))
    }
}

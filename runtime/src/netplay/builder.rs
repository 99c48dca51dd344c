//! The settings of a session, and their checks.

use std::marker::PhantomData;
use std::net::SocketAddr;
use std::time::Duration;

use ggrs::{DesyncDetection, GgrsError, NonBlockingSocket, P2PSession, PlayerType};

use super::peers::Peers;
use super::timeline::Timeline;
use super::wire::{
    CHECK_PERIOD, GgrsConfig, Handshake, Latency, MAX_INPUT_DELAY, MAX_PREDICTION, WINDOW,
};
use super::{Address, Session, SessionError};
use crate::app::App;
use crate::input::Action;
use crate::time::FixedConfig;

/// The silence after which a player counts as interrupted.
const INTERRUPTION: Duration = Duration::from_millis(500);
/// For GGRS's own timeout, which it adds to an `Instant`.
const NEVER: Duration = Duration::from_hours(24 * 365);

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
    /// Each player's number, and their address if they are remote.
    players: Vec<(u8, Option<Addr>)>,
    latency: Latency,
    timeout: Duration,
    version: String,
    actions: PhantomData<A>,
}

impl<A: Action, Addr: Address> Session<A, Addr> {
    /// A builder with no players and the default settings.
    pub fn builder() -> SessionBuilder<A, Addr> {
        SessionBuilder {
            players: Vec::new(),
            latency: Latency { input_delay: 2, max_prediction: 8 },
            timeout: Duration::from_secs(5),
            version: String::new(),
            actions: PhantomData,
        }
    }
}

impl<A: Action, Addr: Address> SessionBuilder<A, Addr> {
    /// Adds a player at this machine, whom the game feeds through `input.player_mut(player)`.
    pub fn local_player(mut self, player: u8) -> Self {
        self.players.push((player, None));
        self
    }

    /// Adds a player at another machine. Those who share a machine share an address.
    pub fn remote_player(mut self, player: u8, address: Addr) -> Self {
        self.players.push((player, Some(address)));
        self
    }

    /// Holds local input back for some ticks, so that others must guess less: 2 at first, at most 16.
    pub fn input_delay(mut self, ticks: u32) -> Self {
        self.latency.input_delay = ticks;
        self
    }

    /// How many ticks may run on guesses before the game waits: 8 at first, at most 32.
    ///
    /// 0 is lockstep: nothing is rolled back, and the input delay must cover the latency.
    pub fn max_prediction(mut self, ticks: u32) -> Self {
        self.latency.max_prediction = ticks;
        self
    }

    /// How long an [interruption](super::SessionEvent::Interrupted) may last before it ends the
    /// session: 5 seconds at first. It is measured by the deltas of the frames.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// Names the build, and refuses peers that name another. The schedule's fingerprint, which is
    /// always compared, cannot see a change inside a system.
    pub fn version(mut self, version: &str) -> Self {
        version.clone_into(&mut self.version);
        self
    }

    /// Starts to connect. The match begins from the app's present state, at whatever tick, and
    /// that state must be the same on every machine.
    ///
    /// # Errors
    /// If a setting is out of range, the players are not numbered from 0 without a gap, none is
    /// local, or the simulation cannot be copied or checksummed.
    pub fn start(
        mut self,
        app: &mut App,
        socket: impl NonBlockingSocket<Addr> + 'static,
    ) -> Result<Session<A, Addr>, SessionError> {
        self.players.sort_by_key(|(player, _)| *player);
        self.check().map_err(SessionError::Settings)?;
        let timeline = Timeline::new(app, self.players.len(), self.latency.max_prediction)?;
        let handshake = Handshake::new::<A>(app, &self.version)?;
        let are_local = self.players.iter().map(|(_, address)| address.is_none());
        let peers = Peers::new(are_local, handshake, self.timeout);
        let latency = self.latency;
        let ggrs = self.connect(app.world().singleton(), socket);
        let ggrs = ggrs.map_err(|error| SessionError::Settings(error.to_string()))?;
        app.forget_future();
        Ok(Session::new(ggrs, peers, timeline, latency))
    }

    fn check(&self) -> Result<(), String> {
        let numbers: Vec<_> = self.players.iter().map(|(player, _)| usize::from(*player)).collect();
        if !numbers.iter().copied().eq(0..numbers.len()) {
            return Err(format!("the players are {numbers:?}; number them from 0, each once"));
        }
        if self.players.iter().all(|(_, address)| address.is_some()) {
            return Err("no player is at this machine; add one with `local_player`".to_owned());
        }
        if (self.latency.input_delay, self.latency.max_prediction) == (0, 0) {
            return Err("lockstep would wait for ever without an `input_delay`; use enough \
                        ticks to cover the latency"
                .to_owned());
        }
        let limits = [
            ("input_delay", self.latency.input_delay, MAX_INPUT_DELAY),
            ("max_prediction", self.latency.max_prediction, MAX_PREDICTION),
        ];
        match limits.into_iter().find(|(_, ticks, most)| ticks > most) {
            Some((name, ticks, most)) => Err(format!("`{name}` is {ticks}; use at most {most}")),
            None => Ok(()),
        }
    }

    fn connect(
        self,
        config: &FixedConfig,
        socket: impl NonBlockingSocket<Addr> + 'static,
    ) -> Result<P2PSession<GgrsConfig<A, Addr>>, GgrsError> {
        #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "1 to 1,000")]
        let rate = config.hz().round().max(1.0) as usize;
        let mut builder = ggrs::SessionBuilder::new()
            .with_num_players(self.players.len())?
            .with_fps(rate)?
            .with_max_prediction_window(WINDOW)
            .with_desync_detection_mode(DesyncDetection::On { interval: CHECK_PERIOD })
            .with_disconnect_notify_delay(INTERRUPTION)
            .with_disconnect_timeout(NEVER);
        for (player, address) in self.players {
            let kind = address.map_or(PlayerType::Local, PlayerType::Remote);
            builder = builder.add_player(kind, player.into())?;
        }
        builder.start_p2p_session(socket)
    }
}

//! How a game sets up a session.

use std::marker::PhantomData;
use std::net::SocketAddr;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::machine::Machine;
use super::protocol::Purpose;
use super::settings::Settings;
use super::transport::socket::{Erased, Peer};
use super::{Address, Session, SessionError, Ticket, Transport};
use crate::app::App;
use crate::ecs::Event;
use crate::game::input::{Action, Input};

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
pub struct SessionBuilder<A = (), Addr = SocketAddr> {
    pub(super) settings: Settings,
    types: PhantomData<(A, Addr)>,
}

impl<A: Action, Addr: Address> Session<A, Addr> {
    /// A builder with no players and the default settings.
    pub fn builder() -> SessionBuilder<A, Addr> {
        SessionBuilder { settings: Settings::default(), types: PhantomData }
    }
}

impl<A: Action, Addr: Address> SessionBuilder<A, Addr> {
    /// Adds a player at this machine, whom the game feeds through `input.player_mut(player)`. If there
    /// is only one, plain `input.set_held(..)` feeds them too.
    ///
    /// With a dedicated [host](Self::host) it asks for that seat, and without it the host chooses one.
    pub fn local_player(mut self, player: u8) -> Self {
        self.settings.players.add(player, Peer::Local);
        self
    }

    /// Adds a player at another machine. Those who share a machine share an address.
    pub fn remote_player(mut self, player: u8, address: Addr) -> Self {
        self.settings.players.add(player, Peer::new(address));
        self
    }

    /// Plays through the dedicated [`Host`](super::Host) or the [referee](Self::referee) at this address,
    /// in place of naming the other players.
    pub fn host(mut self, address: Addr) -> Self {
        self.settings.host = Some(Peer::new(address));
        self
    }

    /// With a dedicated host: how many players start the match. It is 2 at first.
    pub fn players(mut self, count: u8) -> Self {
        self.settings.founders = Some(count);
        self
    }

    /// Takes back the seat of an earlier session, which had this [ticket](Session::ticket).
    pub fn ticket(mut self, ticket: Ticket) -> Self {
        self.settings.ticket = ticket;
        self
    }

    /// Holds local input back for some ticks, so that less is predicted: 2 at first, at most 16. On a
    /// line that needs more, the session raises it by itself.
    pub fn input_delay(mut self, ticks: u32) -> Self {
        self.settings.latency.input_delay = ticks;
        self
    }

    /// How many ticks may run on guesses at the others' input before the game waits: 8 at first, at
    /// most 32. 0 is lockstep: nothing is rolled back, and the input delay covers the round trip.
    pub fn max_prediction(mut self, ticks: u32) -> Self {
        self.settings.latency.max_prediction = ticks;
        self
    }

    /// How long an [interruption](super::SessionEvent::Interrupted) may last before the player
    /// counts as gone: 5 seconds at first, or 30 with a dedicated host. It is measured by the deltas of
    /// the frames.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.settings.timeout = Some(timeout);
        self
    }

    /// How long to wait for the other players to come, or for a save to begin to arrive: a minute at first,
    /// or ten with a dedicated host.
    pub fn start_timeout(mut self, timeout: Duration) -> Self {
        self.settings.start_timeout = Some(timeout);
        self
    }

    /// Names the build, and refuses machines that name another. The code of the ticks' systems is always
    /// compared, but not that of the functions which they call.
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
        self.settings.rules.match_id = id;
        self
    }

    /// Lets a machine at any address [`join`](Self::join) as this player, whenever they are absent.
    /// Without it, a player can only come back with their [ticket](Self::ticket), or from the address
    /// given to `remote_player`.
    pub fn open_player(mut self, player: u8) -> Self {
        self.settings.rules.open.insert(player);
        self
    }

    /// How many machines may [`spectate`](Self::spectate): none at first. The highest number that a
    /// player's machine gives applies.
    pub fn max_spectators(mut self, count: usize) -> Self {
        self.settings.rules.max_spectators = count;
        self
    }

    /// The fewest players who play on when another leaves: 2 at first, or 1 if only one is named or the
    /// host is dedicated.
    ///
    /// With 1 the last player plays on, so that the others can come back. But among peers, a machine
    /// that has lost its own connection then does the same, and gets no error.
    pub fn min_players(mut self, count: u8) -> Self {
        self.settings.min_players = Some(count);
        self
    }

    /// Starts a match. It begins from the app's present state, at whatever tick, and that state must
    /// be the same on every machine. With a dedicated host whose match has begun, it joins that.
    ///
    /// # Errors
    /// If a setting is out of range, the players are not numbered from 0 without a gap, none is
    /// local, or the simulation cannot be copied or checksummed.
    pub fn connect(
        self,
        app: &mut App,
        transport: impl Transport<Addr> + 'static,
    ) -> Result<Session<A, Addr>, SessionError> {
        self.open(Purpose::Found, app, transport)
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
        self.open(Purpose::Join, app, transport)
    }

    /// Watches a match through its [host](Self::host), or any of the [players](Self::remote_player).
    /// Only confirmed ticks run, and the players never wait for this machine.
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
        self.open(Purpose::Watch, app, transport)
    }

    /// Runs a dedicated host beside this app, which has no player. The app runs each confirmed tick, so it
    /// can record the match. It gives latecomers their saves, and in a desync its checksum is the right one.
    ///
    /// # Errors
    /// If a player is named, or the simulation cannot be copied or checksummed.
    pub fn referee(
        mut self,
        app: &mut App,
        transport: impl Transport<Addr> + 'static,
    ) -> Result<Session<A, Addr>, SessionError> {
        self.settings.host.get_or_insert(Peer::Local);
        self.open(Purpose::Referee, app, transport)
    }

    pub(super) fn open<Any: Address>(
        self,
        purpose: Purpose,
        app: &mut App,
        transport: impl Transport<Any> + 'static,
    ) -> Result<Session<A, Addr>, SessionError> {
        // Creates `Input<A>` now if no system names it, so that all checksums include it.
        let input = (!A::NAMES.is_empty()).then(|| {
            app.world_mut().singleton_mut::<Input<A>>();
            app.world_mut().singleton_slot::<Input<A>>()
        });
        let socket = Box::new(Erased(transport, PhantomData));
        let machine = Machine::new(app, self.settings, purpose, input, socket)?;
        Ok(Session { machine, types: PhantomData })
    }
}

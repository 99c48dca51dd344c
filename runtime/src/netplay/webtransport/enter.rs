//! The builder's ways into a room.

use super::WebTransport;
use crate::app::App;
use crate::game::input::Action;
use crate::netplay::protocol::Purpose;
use crate::netplay::transport::socket::Peer;
use crate::netplay::{Session, SessionBuilder, SessionError};

impl<A: Action> SessionBuilder<A> {
    /// Opens a room with this code on the `tickwork-server` at this address, and plays in it. The match
    /// starts once enough [`players`](Self::players) have [entered](Self::enter).
    ///
    /// If the room is open already it enters that, so players who get the code from a lobby can all call this.
    ///
    /// # Errors
    /// As for `enter`.
    pub fn open_room(
        self,
        app: &mut App,
        server: &str,
        code: &str,
    ) -> Result<Session<A>, SessionError> {
        self.through(Purpose::Found, app, WebTransport::open_room(server, code)?)
    }

    /// Plays in the room that another player has [opened](Self::open_room) with this code, on the
    /// `tickwork-server` at this address. The server refuses a code of no open room.
    ///
    /// Both may be as a player has typed or pasted them. It returns at once, and connects in the
    /// background.
    ///
    /// ```no_run
    /// # use tickwork::netplay::Session;
    /// # let mut app = tickwork::App::new()?;
    /// let session = Session::<()>::builder().players(4).enter(&mut app, "games.example.com", "K7QX")?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the address or the code is malformed, and as for [`connect`](Self::connect). If the server
    /// refuses or cannot be reached, a later frame ends with [`SessionError::Transport`].
    pub fn enter(
        self,
        app: &mut App,
        server: &str,
        code: &str,
    ) -> Result<Session<A>, SessionError> {
        self.through(Purpose::Found, app, WebTransport::enter(server, code)?)
    }

    /// Like [`enter`](Self::enter), for a spectator.
    ///
    /// # Errors
    /// As for `enter`.
    pub fn watch(
        self,
        app: &mut App,
        server: &str,
        code: &str,
    ) -> Result<Session<A>, SessionError> {
        self.through(Purpose::Watch, app, WebTransport::enter(server, code)?)
    }

    fn through(
        mut self,
        purpose: Purpose,
        app: &mut App,
        room: WebTransport,
    ) -> Result<Session<A>, SessionError> {
        self.settings.host = Some(Peer::new(()));
        self.open(purpose, app, room)
    }
}

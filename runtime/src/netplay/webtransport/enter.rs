//! The builder's two ways into a room.

use super::WebTransport;
use super::protocol::Intent;
use crate::app::App;
use crate::game::input::Action;
use crate::netplay::settings::Role;
use crate::netplay::transport::socket::erase;
use crate::netplay::{Session, SessionBuilder, SessionError};

impl<A: Action> SessionBuilder<A> {
    /// Plays in the room with this code, on the `tickwork-server` at this address. The first player to
    /// enter opens the room, and the match starts once it has enough [`players`](Self::players).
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
        let transport = WebTransport::with_intent(Intent::Play, server, code)?;
        self.host_at(()).open(Role::Player, app, erase(transport))
    }

    /// Like [`enter`](Self::enter), for a spectator. A player must have opened the room.
    ///
    /// # Errors
    /// As for `enter`.
    pub fn watch(
        self,
        app: &mut App,
        server: &str,
        code: &str,
    ) -> Result<Session<A>, SessionError> {
        let transport = WebTransport::with_intent(Intent::Watch, server, code)?;
        self.host_at(()).open(Role::Spectator, app, erase(transport))
    }
}

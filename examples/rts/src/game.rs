//! One machine's game, whether it is played alone, online or from a recording.

use std::net::SocketAddr;
use std::time::Duration;

use tickwork::netplay::{Session, SessionBuilder, Transport};
use tickwork::prelude::*;
use tickwork::replay::Replay;

use crate::Result;
use crate::rules::orders::Order;
use crate::rules::players::{Owner, Signal};

/// How a machine takes part in a match.
#[derive(Clone, Copy, Debug)]
pub enum Role {
    Play(Owner),
    Rejoin(Owner),
    Watch,
}

pub enum Game {
    Alone(App),
    Online { app: App, session: Session<Signal>, player: Option<Owner> },
    Replay(Box<Replay>),
}

/// The settings of a match between the players at these addresses.
pub fn settings(role: Role, addresses: &[SocketAddr]) -> SessionBuilder<Signal> {
    let settings = Session::builder()
        .version(env!("CARGO_PKG_VERSION"))
        .orders::<Order>()
        .min_players(1)
        .max_spectators(2);
    (0..).zip(addresses).fold(settings, |settings, (player, &address)| match role {
        Role::Play(me) | Role::Rejoin(me) if me.0 == player => settings.local_player(player),
        _ => settings.remote_player(player, address),
    })
}

impl Game {
    pub fn online(
        mut app: App,
        role: Role,
        settings: SessionBuilder<Signal>,
        transport: impl Transport<SocketAddr> + 'static,
    ) -> Result<Self> {
        let (session, player) = match role {
            Role::Play(me) => (settings.connect(&mut app, transport)?, Some(me)),
            Role::Rejoin(me) => (settings.join(&mut app, transport)?, Some(me)),
            Role::Watch => (settings.spectate(&mut app, transport)?, None),
        };
        Ok(Self::Online { app, session, player })
    }

    pub fn app(&self) -> &App {
        match self {
            Self::Alone(app) | Self::Online { app, .. } => app,
            Self::Replay(replay) => replay.app(),
        }
    }

    pub fn app_mut(&mut self) -> &mut App {
        match self {
            Self::Alone(app) | Self::Online { app, .. } => app,
            Self::Replay(replay) => replay.app_mut(),
        }
    }

    pub fn world(&self) -> &World {
        self.app().world()
    }

    pub fn session(&self) -> Option<&Session<Signal>> {
        match self {
            Self::Online { session, .. } => Some(session),
            _ => None,
        }
    }

    /// Whom this machine gives orders for.
    pub fn player(&self) -> Option<Owner> {
        match self {
            Self::Alone(_) => Some(Owner(0)),
            Self::Online { player, .. } => *player,
            Self::Replay(_) => None,
        }
    }

    pub fn tick(&self) -> u64 {
        self.world().singleton::<EcsTime>().tick()
    }

    pub fn run_frame(&mut self, delta: Duration) -> Result<Frame> {
        Ok(match self {
            Self::Alone(app) => app.tick_fixed(delta),
            Self::Online { app, session, .. } => session.tick_fixed(app, delta)?,
            Self::Replay(replay) => replay.tick_fixed(delta)?,
        })
    }

    /// Whether an order may name this entity yet.
    pub fn is_confirmed(&self, entity: Entity) -> bool {
        self.session().is_none_or(|session| session.is_confirmed(entity))
    }

    pub fn send(&mut self, order: Order) -> Result<()> {
        match self {
            Self::Alone(app) => app.world_mut().send_as(0, order),
            Self::Online { session, player: Some(me), .. } => session.send(me.0, order)?,
            _ => return Err("you are only watching".into()),
        }
        Ok(())
    }

    pub fn set_retreat(&mut self, is_held: bool) {
        if let Some(me) = self.player() {
            let input = self.app_mut().world_mut().singleton_mut::<Input<Signal>>();
            input.player_mut(me.0).set_held(Signal::Retreat, is_held);
        }
    }
}

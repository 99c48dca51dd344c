//! What machines exchange through GGRS, and the limits that they share.
//!
//! GGRS has no place for a handshake of the game's. So over a GGRS socket, each player's first
//! input is a handshake that describes their build.

use std::fmt::Debug;
use std::hash::Hash;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Mismatch;
use crate::app::App;
use crate::base::hash::stable_hash;
use crate::ecs::{Fingerprints, SnapshotError};
use crate::game::input::{Action, PlayerInput};

/// Peers compare checksums once in this many ticks.
pub(super) const CHECK_PERIOD: u32 = 10;
/// With these two, GGRS's queues of 128 inputs cannot overflow.
pub(super) const MAX_INPUT_DELAY: u32 = 16;
pub(super) const MAX_PREDICTION: u32 = 32;
/// The silence after which a player counts as interrupted.
pub(super) const INTERRUPTION: Duration = Duration::from_millis(500);
/// How often input is sent again while it is not acknowledged and no newer input follows.
pub(super) const RESEND_INTERVAL: Duration = Duration::from_millis(50);
/// The most that one frame adds to a wait for an answer. A peer cannot answer while we hang.
pub(super) const MAX_FRAME_TIME: Duration = Duration::from_millis(250);
/// Names this release and its protocol. Machines that differ in it refuse each other.
pub(super) const RELEASE: u64 = stable_hash(0, &[env!("CARGO_PKG_VERSION"), "protocol 2"]);

/// The two settings that hide latency, in ticks.
#[derive(Clone, Copy, Debug)]
pub(super) struct Latency {
    pub(super) input_delay: u32,
    pub(super) max_prediction: u32,
}

/// How a socket names a peer: a `SocketAddr`, or the id that a relay or a lobby service gives out.
pub trait Address: Clone + Eq + Hash + Debug + Send + Sync + 'static {}

impl<T: Clone + Eq + Hash + Debug + Send + Sync + 'static> Address for T {}

/// What GGRS carries for one player in one frame.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(bound = "")]
pub(super) enum FrameInput<A: Action> {
    /// Unlike an idle input, any build can decode it.
    #[default]
    Empty,
    Handshake(Handshake),
    Input(PlayerInput<A>),
    /// The player also gave orders for this tick, which travel by a reliable stream.
    WithOrders(PlayerInput<A>),
}

impl<A: Action> FrameInput<A> {
    pub(super) fn input(&self) -> PlayerInput<A> {
        match self {
            Self::Input(input) | Self::WithOrders(input) => *input,
            Self::Empty | Self::Handshake(_) => PlayerInput::default(),
        }
    }

    pub(super) fn has_orders(&self) -> bool {
        matches!(self, Self::WithOrders(_))
    }

    pub(super) fn handshake(&self) -> Option<Handshake> {
        if let Self::Handshake(handshake) = self { Some(*handshake) } else { None }
    }
}

/// GGRS rolls back when an input differs from its prediction. `Empty` and an idle `Input` have the
/// same effect, so they compare equal.
impl<A: Action> PartialEq for FrameInput<A> {
    fn eq(&self, other: &Self) -> bool {
        self.handshake() == other.handshake()
            && self.input() == other.input()
            && self.has_orders() == other.has_orders()
    }
}

/// All that two machines must agree on before they play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Handshake {
    version: u64,
    schedule: u64,
    actions: u64,
    maths: u64,
    constants: u64,
    assets: u64,
    state: u64,
    player: u8,
}

impl Handshake {
    pub(super) fn new<A: Action>(app: &App, version: &str) -> Result<Self, SnapshotError> {
        let (environment, state) = (app.world().environment()?, app.checksum()?);
        app.world().refuse_hash_tables()?;
        let total = |all: &Fingerprints| {
            all.iter().fold(0, |hash, (name, sum)| stable_hash(hash ^ sum, &[name]))
        };
        Ok(Self {
            version: stable_hash(RELEASE, &[version]),
            schedule: app.schedule().fingerprint(),
            actions: stable_hash(0, A::NAMES),
            maths: environment.maths,
            constants: total(&environment.constants),
            assets: total(&environment.assets),
            state,
            player: 0,
        })
    }

    pub(super) fn for_player(self, player: u8) -> Self {
        Self { player, ..self }
    }

    /// The first difference, most basic first: another build is likely to have another state too.
    pub(super) fn mismatch(self, theirs: Option<Self>) -> Option<Mismatch> {
        let Some(theirs) = theirs else { return Some(Mismatch::Version) };
        [
            (self.version != theirs.version, Mismatch::Version),
            (self.schedule != theirs.schedule, Mismatch::Schedule),
            (self.actions != theirs.actions, Mismatch::Actions),
            (self.maths != theirs.maths, Mismatch::Maths),
            (self.constants != theirs.constants, Mismatch::Constants),
            (self.assets != theirs.assets, Mismatch::Prefabs),
            (self.player != theirs.player, Mismatch::Players),
            (self.state != theirs.state, Mismatch::State),
        ]
        .into_iter()
        .find_map(|(differs, mismatch)| differs.then_some(mismatch))
    }
}

//! One machine's game: it predicts, rolls back, and follows a host's log.
//!
//! A player, a joiner, a spectator and a referee are all a [`Client`], and differ only in whether they
//! have a seat. It reads no socket and no clock. In each frame, give it the host's messages, call
//! [`run`](Client::run), and send what is in its outbox.
//!
//! | File | Job |
//! |---|---|
//! | `messages` | What each message of the host does |
//! | `simulation`, `timeline`, `feed` | Running the app on the log, and again after a wrong prediction |
//! | `local` | This machine's own input and orders |
//! | `pacing` | When ticks run, and the input delay |
//! | `transfer` | Making a save for a latecomer, and loading one |
//! | `desync` | Finding where two machines' simulations first differ |

pub(super) mod desync;
mod feed;
mod local;
mod messages;
mod pacing;
mod simulation;
mod timeline;
mod transfer;

use std::collections::BTreeMap;
use std::time::Duration;

use self::desync::Search;
pub(super) use self::feed::Feed;
use self::local::LocalPlayers;
use self::pacing::{Outlook, Pacer};
pub(super) use self::timeline::{Memory, Shared, Timeline, to_world};
use self::transfer::Upload;
use super::error::Outcome;
use super::link::{MAX_FRAME_TIME, RoundTrip, fractional};
use super::protocol::{Log, Rate, Status, ToHost, Welcome};
use super::settings::Settings;
use super::transport::socket::Peer;
use super::{DesyncReport, SessionError, SessionEvent};
use crate::app::App;
use crate::ecs::{SlotId, SnapshotError};
use crate::time::EcsTime;

/// With this many closed ticks waiting, a pause no longer holds them, and with twice as many the machine
/// gives up. That bounds its memory.
const MAX_BACKLOG: u64 = 1 << 15;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Stage {
    /// It waits for the match to start, or for a save.
    #[default]
    Outside,
    Running,
    /// It has lost its host, and waits for another to take its input.
    Orphaned,
    /// Its checksum is wrong: after this tick, and beside this player's.
    Differing {
        tick: u64,
        player: u8,
    },
}

#[derive(Default)]
pub(super) struct Client {
    pub(super) stage: Stage,
    pub(super) has_started: bool,
    /// How long it has been outside, without a part of a save arriving.
    pub(super) waited: Duration,
    /// What the host, and the game, have yet to be told.
    pub(super) outbox: Vec<ToHost>,
    pub(super) events: Vec<SessionEvent>,

    pub(super) log: Log,
    pub(super) timeline: Timeline,
    /// The first tick whose entries have changed since it ran.
    wrong: Option<u64>,
    pub(super) feed: Feed,
    pub(super) local: LocalPlayers,
    pub(super) pacer: Pacer,

    /// The round trip that it paces itself by, and what the host has said.
    pub(super) round_trip: RoundTrip,
    pub(super) welcome: Welcome,
    pub(super) status: Status,
    pub(super) round_trips: BTreeMap<u8, u16>,
    heard: u64,
    /// What the host was last told.
    told_rate: Rate,
    told_through: u64,

    upload: Option<Upload>,
    download: Vec<u8>,
    searches: Vec<Search>,
    pub(super) report: Option<DesyncReport>,
}

/// How fast the app would run by itself.
fn own_rate(time: &EcsTime) -> Rate {
    Rate(if time.is_paused() { 0.0 } else { time.time_scale() / time.step().as_secs_f64() })
}

impl Client {
    /// Starts from the app's present state. `input` is the slot of the session's own type of action.
    pub(super) fn new(app: &mut App, settings: &Settings, input: Option<SlotId>) -> Outcome<Self> {
        let (feed, pacer) = (Feed::new(app, input, &settings.orders), Pacer::new(settings.latency));
        let players = settings.players.players_at(&Peer::Local);
        let local = LocalPlayers::new(app.world_mut(), &feed, players);
        let mut client = Self { feed, local, pacer, ..Self::default() };
        client.timeline.restart(app, true)?;
        Ok(client)
    }

    /// Whether it has a seat in the latest closed tick.
    pub(super) fn is_playing(&self) -> bool {
        self.stage != Stage::Outside && self.log.roster().has(self.welcome.machine)
    }

    fn is_running(&self) -> bool {
        matches!(self.stage, Stage::Running | Stage::Orphaned)
    }

    /// By how much to speed up the coming frame's ticks, so that they keep time with the host's.
    pub(super) fn throttle(&self, time: &EcsTime) -> f64 {
        let (ours, hosts) = (own_rate(time), self.status.rate);
        if ours.is_stopped() || hosts.is_stopped() {
            return 1.0;
        }
        hosts.per_second() / ours.per_second() * self.pacer.speed()
    }

    /// Corrects any wrong prediction, and runs the ticks of a frame in which `due` are due.
    pub(super) fn run(&mut self, app: &mut App, delta: Duration, due: u32) -> Outcome {
        let delta = delta.min(MAX_FRAME_TIME);
        self.waited =
            if self.stage == Stage::Outside { self.waited + delta } else { Duration::ZERO };
        self.advance_upload();
        if !self.has_started {
            let is_founder = self.log.roster_at(self.log.start).has(self.welcome.machine);
            self.local.drop_presses(app.world(), is_founder);
            self.has_started =
                self.is_playing() || (self.is_running() && self.local.players.is_empty());
            self.events.extend(self.has_started.then_some(SessionEvent::Started));
        }
        if self.is_running() {
            self.run_ticks(app, delta, due.into())?;
            self.confirm(app);
            if self.log.closed > self.timeline.newest() + 2 * MAX_BACKLOG {
                return Err(SessionError::cannot_join(
                    "this machine cannot run its ticks fast enough",
                ));
            }
        }
        let rate = own_rate(app.world().time());
        if std::mem::replace(&mut self.told_rate, rate) != rate {
            self.outbox.push(ToHost::Rate(rate));
        }
        Ok(())
    }

    fn run_ticks(&mut self, app: &mut App, delta: Duration, due: u64) -> Outcome {
        let (time, closed, newest) = (app.world().time(), self.log.closed, self.timeline.newest());
        let rate = if self.status.rate.is_stopped() { own_rate(time) } else { self.status.rate };
        let (heard, is_playing) = (self.heard.max(closed), self.is_playing());
        let outlook = Outlook { rate, round_trip: self.round_trip, closed, heard, is_playing };
        // A joiner catches up behind a paused loading screen too.
        let can_pause = self.has_started && closed.saturating_sub(newest) < MAX_BACKLOG;
        let is_held = |app: &App| can_pause && own_rate(app.world().time()).is_stopped();

        let position = fractional(newest + due) + f64::from(time.stepper().alpha());
        let extra = if is_held(app) { 0 } else { self.pacer.update(&outlook, position, delta) };
        let last = (newest + due + extra).min(self.pacer.limit(&outlook)).max(newest);
        // Input is taken whenever a tick is due, even if that tick must wait, so no two presses merge.
        if is_playing && (due + extra > 0 || is_held(app)) {
            let first_due = (last + 1).saturating_sub(due.max(1)).max(newest + 1);
            self.local
                .schedule((first_due + self.pacer.input_delay).max(outlook.first_reachable()));
        }
        if due + extra > 0 {
            self.correct(app)?;
            self.run_to(app, last, is_held)?;
        }
        if is_playing && self.stage == Stage::Running {
            self.local.send(&mut self.outbox);
            let through = self.timeline.newest() + self.pacer.input_delay;
            if through > self.told_through {
                self.told_through = through;
                self.outbox.push(ToHost::Through(through));
            }
        }
        Ok(())
    }

    /// Forgets what it has told a host that is gone, and what that host had not closed.
    pub(super) fn lose_host(&mut self) {
        self.log.drop_open();
        self.invalidate(self.log.closed + 1);
        self.local.unsend();
        (self.outbox, self.upload, self.searches) = Default::default();
        (self.told_rate, self.told_through, self.heard) = Default::default();
    }

    /// Goes back to waiting for a start or a save.
    pub(super) fn leave_match(&mut self, app: &mut App) -> Result<(), SnapshotError> {
        self.lose_host();
        if self.is_playing() {
            self.local.clear();
            self.has_started = false;
        }
        (self.stage, self.status) = Default::default();
        self.discard_predictions(app)
    }
}

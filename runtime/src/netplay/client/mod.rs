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

use std::time::Duration;

use self::desync::Explainer;
pub(super) use self::feed::Feed;
use self::local::LocalPlayers;
use self::pacing::{Outlook, Pacer};
use self::simulation::Simulation;
pub(super) use self::timeline::{Shared, Timeline};
use self::transfer::{Download, Upload};
use super::link::{MAX_FRAME_TIME, RoundTrip};
use super::protocol::{MachineId, Rate, ToHost, Welcome, fractional};
use super::settings::Latency;
use super::{SessionError, SessionEvent};
use crate::app::App;
use crate::ecs::SnapshotError;
use crate::time::EcsTime;

/// With this many closed ticks waiting, a pause no longer holds them, and with twice as many the machine
/// gives up. That bounds its memory.
const MAX_BACKLOG: u64 = 1 << 15;
/// How many confirmed ticks of the log are kept, for a new host that lacks them and to explain a desync.
const LOG_KEPT: u64 = 1_024;
/// The most closed ticks that still run when a session ends.
const MAX_LAST_TICKS: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    /// It waits for the match to start, or for a save.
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

pub(super) struct Client {
    pub(super) stage: Stage,
    pub(super) simulation: Simulation,
    pub(super) local: LocalPlayers,
    pub(super) pacer: Pacer,
    pub(super) explainer: Explainer,
    pub(super) outbox: Vec<ToHost>,
    pub(super) has_started: bool,

    /// What the host has said.
    pub(super) welcome: Option<Welcome>,
    pub(super) host: Option<MachineId>,
    pub(super) present: Vec<u8>,
    pub(super) silent: Vec<u8>,
    pub(super) round_trips: Vec<(u8, u16)>,
    rate: Rate,
    heard: u64,

    /// What the host was last told.
    told_rate: Option<Rate>,
    told_through: u64,
    upload: Option<Upload>,
    download: Download,
}

/// How fast the app would run by itself.
fn own_rate(time: &EcsTime) -> Rate {
    Rate::new(if time.is_paused() { 0.0 } else { time.time_scale() / time.step().as_secs_f64() })
}

impl Client {
    pub(super) fn new(
        app: &mut App,
        feed: Feed,
        players: Vec<u8>,
        latency: Latency,
    ) -> Result<Self, SnapshotError> {
        Ok(Self {
            stage: Stage::Outside,
            local: LocalPlayers::new(app.world_mut(), &feed, players),
            simulation: Simulation::new(app, feed)?,
            pacer: Pacer::new(latency),
            explainer: Explainer::default(),
            outbox: Vec::new(),
            has_started: false,
            welcome: None,
            host: None,
            present: Vec::new(),
            silent: Vec::new(),
            round_trips: Vec::new(),
            rate: Rate::STOPPED,
            heard: 0,
            told_rate: None,
            told_through: 0,
            upload: None,
            download: Download::default(),
        })
    }

    pub(super) fn id(&self) -> Option<MachineId> {
        self.welcome.as_ref().map(|welcome| welcome.machine)
    }

    /// Whether it has a seat in the latest closed tick.
    pub(super) fn is_playing(&self) -> bool {
        self.stage != Stage::Outside
            && self.id().is_some_and(|id| self.simulation.log.roster().has(id))
    }

    /// By how much to speed up the coming frame's ticks, so that they keep time with the host's.
    pub(super) fn throttle(&self, time: &EcsTime) -> f64 {
        let (ours, hosts) = (own_rate(time), self.rate);
        if ours.is_stopped() || hosts.is_stopped() {
            return 1.0;
        }
        hosts.per_second() / ours.per_second() * self.pacer.speed()
    }

    /// Corrects any wrong prediction, and runs the ticks of a frame in which `due` are due.
    pub(super) fn run(
        &mut self,
        app: &mut App,
        (delta, due): (Duration, u32),
        round_trip: RoundTrip,
        events: &mut Vec<SessionEvent>,
    ) -> Result<(), SessionError> {
        let delta = delta.min(MAX_FRAME_TIME);
        self.upload = self.upload.take().and_then(|upload| upload.advance(&mut self.outbox));
        self.load_save(app, events)?;
        if !self.has_started {
            let is_founder = self.id().is_some_and(|id| self.simulation.roster.has(id));
            self.local.drop_presses(app.world(), is_founder);
            if self.is_playing() || (self.stage == Stage::Running && self.local.players.is_empty())
            {
                self.has_started = true;
                events.push(SessionEvent::Started);
            }
        }
        if matches!(self.stage, Stage::Running | Stage::Orphaned) {
            self.run_ticks(app, delta, due.into(), round_trip, events)?;
            self.simulation.confirm(app, events, &mut self.outbox);
            let Simulation { log, timeline, .. } = &mut self.simulation;
            log.trim(timeline.confirmed().saturating_sub(LOG_KEPT), usize::MAX);
        }
        if self.simulation.log.closed().saturating_sub(self.simulation.timeline.newest())
            > 2 * MAX_BACKLOG
            && self.stage != Stage::Outside
        {
            return Err(SessionError::cannot_join("this machine cannot run its ticks fast enough"));
        }
        self.explainer.run(app, &self.simulation.feed, delta, &mut self.outbox, events);
        let rate = own_rate(app.world().time());
        if self.told_rate.replace(rate) != Some(rate) {
            self.outbox.push(ToHost::Rate(rate));
        }
        Ok(())
    }

    fn run_ticks(
        &mut self,
        app: &mut App,
        delta: Duration,
        due: u64,
        round_trip: RoundTrip,
        events: &mut Vec<SessionEvent>,
    ) -> Result<(), SnapshotError> {
        let (time, closed) = (app.world().time(), self.simulation.log.closed());
        let rate = if self.rate.is_stopped() { own_rate(time) } else { self.rate };
        let (heard, is_playing) = (self.heard.max(closed), self.is_playing());
        let outlook = Outlook { rate, round_trip, closed, heard, is_playing };
        let newest = self.simulation.timeline.newest();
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
            events.extend(self.simulation.correct(app, &self.local)?);
            self.simulation.run_to(app, last, &self.local, is_held)?;
        }
        if is_playing && self.stage == Stage::Running {
            self.local.send(&mut self.outbox);
            let through = self.simulation.timeline.newest() + self.pacer.input_delay;
            if through > self.told_through {
                self.told_through = through;
                self.outbox.push(ToHost::Through(through));
            }
        }
        Ok(())
    }

    /// Forgets what it has told a host that is gone, and what that host had not closed.
    pub(super) fn lose_host(&mut self) {
        self.simulation.log.drop_open();
        self.simulation.invalidate(self.simulation.log.closed() + 1);
        self.local.unsend();
        self.outbox.clear();
        self.explainer.stop();
        (self.upload, self.download) = (None, Download::default());
        (self.told_rate, self.told_through, self.heard, self.host) = (None, 0, 0, None);
    }

    /// Goes back to waiting for a start or a save.
    pub(super) fn leave_match(&mut self, app: &mut App) -> Result<(), SnapshotError> {
        self.lose_host();
        if self.is_playing() {
            self.local.clear();
            self.has_started = false;
        }
        (self.stage, self.welcome) = (Stage::Outside, None);
        self.present.clear();
        self.simulation.discard_predictions(app)
    }

    /// At the end of a session: runs the ticks that the host had closed, and undoes the others. So the
    /// machines of a match that ends stop at the same tick.
    pub(super) fn finish(
        &mut self,
        app: &mut App,
        events: &mut Vec<SessionEvent>,
    ) -> Result<(), SnapshotError> {
        let Self { simulation, local, outbox, .. } = self;
        let closed = simulation.log.closed();
        if matches!(self.stage, Stage::Running | Stage::Orphaned)
            && closed - simulation.timeline.confirmed() <= MAX_LAST_TICKS
            && !app.world().time().is_paused()
        {
            events.extend(simulation.correct(app, local)?);
            simulation.run_to(app, closed, local, |_| false)?;
            simulation.confirm(app, events, outbox);
        }
        simulation.discard_predictions(app)
    }
}

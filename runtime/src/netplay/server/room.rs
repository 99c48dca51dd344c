//! One room's life: a host, and the task that updates it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{self, Instant};

use super::connections::{ConnectionId, Connections};
use super::directory::{Directory, Stage};
use super::refusal::Refusal;
use crate::netplay::webtransport::code::RoomCode;
use crate::netplay::{Host, HostPhase};

/// A room wakes when its next tick is due, at a multiple of this. So rooms wake together, since waking a
/// thread costs more than a room's update.
const GRID: Duration = Duration::from_millis(4);
/// How long a room without a connection waits for its players to return.
const DESERTED: Duration = Duration::from_mins(1);
/// How long a room waits for its match to start, whatever its players' own limits are.
const UNSTARTED: Duration = Duration::from_hours(1);
/// How long the host of a match that is over goes on, so that its last packets arrive.
const FAREWELL: Duration = Duration::from_secs(2);

/// A room's part in the gauges.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Load {
    is_playing: bool,
    players: i64,
    bytes: i64,
}

pub(super) struct Room {
    directory: Arc<Directory>,
    /// `None` once the code is free for another room.
    code: Option<RoomCode>,
    connections: Connections,
    host: Host<ConnectionId>,
    /// What the metrics and the log last heard of the host.
    load: Load,
    tick: u64,
    /// For how long it has had no connection, or its match has been over.
    idle: Duration,
    opened: Instant,
}

impl Room {
    pub(super) fn new(directory: Arc<Directory>, code: RoomCode, connections: Connections) -> Self {
        let host = Host::new(directory.limits.host);
        let (code, load, idle) = (Some(code), Load::default(), Duration::ZERO);
        Self { directory, code, connections, host, load, tick: 0, idle, opened: Instant::now() }
    }

    /// Serves the room until it closes. `epoch` is the moment that all rooms count their updates from.
    pub(super) async fn run(mut self, epoch: Instant) {
        tracing::info!("room opened");
        let mut last = Instant::now();
        let reason = loop {
            let due = last + self.host.until_update();
            let past_grid = (due - epoch).as_nanos() % GRID.as_nanos();
            time::sleep_until(due + GRID - Duration::from_nanos_u128(past_grid)).await;
            let delta = last.elapsed();
            last += delta;
            match catch_unwind(AssertUnwindSafe(|| self.update(delta))) {
                Ok(None) => {}
                Ok(Some(reason)) => break reason,
                Err(payload) => {
                    let text = payload.downcast_ref::<String>().map(String::as_str);
                    let panic = text.or(payload.downcast_ref::<&str>().copied());
                    tracing::error!(panic, "a panic has ended the room");
                    self.directory.metrics.panics.inc();
                    break Refusal::Panic;
                }
            }
        };
        tracing::info!(reason = reason.label(), tick = self.tick, "room closed");
        self.unlist();
        self.record(Load::default());
        self.connections.close(reason);
    }

    /// Returns why the room closes, if it does.
    fn update(&mut self, delta: Duration) -> Option<Refusal> {
        self.host.update(&mut self.connections, delta);
        let (phase, tick) = (self.host.phase(), self.host.closed_tick());
        let is_playing = phase == HostPhase::Playing;
        if is_playing && !self.load.is_playing {
            tracing::info!(players = self.host.players(), "match started");
        } else if tick > self.tick {
            self.directory.metrics.ticks.inc_by(tick - self.tick);
        }
        self.tick = tick;
        let counts = [self.host.players(), self.host.buffered_bytes()];
        let [players, bytes] = counts.map(|count| count.try_into().unwrap_or(i64::MAX));
        self.record(Load { is_playing, players, bytes });

        let (is_over, is_empty) = (phase == HostPhase::Over, self.connections.is_empty());
        self.idle = if is_over || is_empty { self.idle + delta } else { Duration::ZERO };
        if is_over {
            self.unlist();
        }
        match (self.directory.stage(), phase) {
            (Stage::Stopped, _) => Some(Refusal::Stopped),
            _ if self.holds_too_much() => Some(Refusal::Buffers),
            (Stage::Draining, HostPhase::Waiting) => Some(Refusal::Draining),
            (_, HostPhase::Over) if is_empty || self.idle > FAREWELL => Some(Refusal::Over),
            (_, HostPhase::Waiting) if is_empty && self.host.machines() == 0 => Some(Refusal::Over),
            (_, HostPhase::Waiting) if self.opened.elapsed() > UNSTARTED => {
                Some(Refusal::Unstarted)
            }
            _ => (self.idle > DESERTED).then_some(Refusal::Over),
        }
    }

    fn record(&mut self, load: Load) {
        let (metrics, before) = (&self.directory.metrics, std::mem::replace(&mut self.load, load));
        if load != before {
            metrics.matches.inc_by(i64::from(load.is_playing) - i64::from(before.is_playing));
            metrics.players.inc_by(load.players - before.players);
            metrics.buffered_bytes.inc_by(load.bytes - before.bytes);
        }
    }

    /// A few machines can make a host hold far more than they send, by not reading what it passes on.
    /// The limits of a host bound that for one room, and this for all.
    fn holds_too_much(&self) -> bool {
        let metrics = &self.directory.metrics;
        let limit = self.directory.limits.buffered_bytes.try_into().unwrap_or(i64::MAX);
        metrics.buffered_bytes.get() > limit && self.load.bytes > limit / metrics.rooms.get().max(1)
    }

    fn unlist(&mut self) {
        if let Some(code) = self.code.take() {
            self.directory.unlist(&code);
        }
    }
}

//! The open rooms by their codes, and who may enter them.

use std::collections::{HashMap, HashSet};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::watch;

use super::ServerLimits;
use super::guest::Guest;
use super::metrics::Metrics;
use super::refusal::Refusal;
use super::sources::Source;
use crate::netplay::webtransport::code::RoomCode;
use crate::netplay::webtransport::protocol::Intent;

/// How many addresses a room remembers.
const MAX_VISITORS: usize = 256;

/// What a server does with rooms. It only ever moves down this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    /// Opens one for each player who asks it to.
    Hosting,
    /// Has only its referee's.
    Refereeing,
    /// Opens none, and keeps those whose match is running.
    Draining,
    Stopped,
}

#[derive(Debug)]
struct Entry {
    door: Sender<Guest>,
    /// The addresses that know the code already, and so cannot be guessing it.
    visitors: HashSet<Source>,
}

#[derive(Debug)]
pub(super) struct Directory {
    pub(super) limits: ServerLimits,
    pub(super) metrics: Arc<Metrics>,
    stage: watch::Sender<Stage>,
    rooms: Mutex<HashMap<RoomCode, Entry>>,
}

impl Directory {
    pub(super) fn new(limits: ServerLimits, metrics: Arc<Metrics>, stage: Stage) -> Arc<Self> {
        Arc::new(Self {
            limits,
            metrics,
            stage: watch::Sender::new(stage),
            rooms: Mutex::default(),
        })
    }

    fn rooms(&self) -> MutexGuard<'_, HashMap<RoomCode, Entry>> {
        self.rooms.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn stage(&self) -> Stage {
        *self.stage.borrow()
    }

    pub(super) fn advance(&self, next: Stage) {
        self.stage.send_modify(|stage| *stage = next.max(*stage));
    }

    /// Whether a player with a new code would be refused.
    pub(super) fn is_full(&self) -> bool {
        self.metrics.rooms.get() >= self.limits.rooms.into()
    }

    /// Lists a room that nobody has entered yet, and returns where its guests will arrive.
    pub(super) fn open(&self, code: RoomCode) -> Receiver<Guest> {
        self.insert(&mut self.rooms(), code)
    }

    fn insert(&self, rooms: &mut HashMap<RoomCode, Entry>, code: RoomCode) -> Receiver<Guest> {
        let (door, arrivals) = mpsc::channel();
        rooms.insert(code, Entry { door, visitors: HashSet::new() });
        self.metrics.rooms.inc();
        arrivals
    }

    /// Frees a room's code for another match.
    pub(super) fn unlist(&self, code: &RoomCode) {
        self.rooms().remove(code);
    }

    /// Hands a guest to its room, or refuses it. If that has opened the room, it returns where the
    /// room's guests arrive, and the caller must serve them.
    pub(super) fn enter(
        &self,
        guest: Guest,
        intent: Intent,
        code: &RoomCode,
    ) -> Option<Receiver<Guest>> {
        let mut rooms = self.rooms();
        if let Err(refusal) = self.check(&guest, intent, rooms.get(code)) {
            guest.refuse(refusal, &self.metrics);
            return None;
        }
        let opened = (!rooms.contains_key(code)).then(|| self.insert(&mut rooms, code.clone()));
        let entry = rooms.get_mut(code)?;
        if entry.visitors.len() < MAX_VISITORS {
            entry.visitors.insert(guest.permit.source);
        }
        _ = entry.door.send(guest);
        opened
    }

    fn check(&self, guest: &Guest, intent: Intent, room: Option<&Entry>) -> Result<(), Refusal> {
        // An address that is out of guesses is refused a right code too. Otherwise it could guess on.
        let knows_code = room.is_some_and(|room| room.visitors.contains(&guest.permit.source));
        if !knows_code && !guest.permit.guess(room.is_none()) {
            return Err(Refusal::Guesses);
        }
        match (self.stage(), room, intent) {
            (Stage::Stopped, ..) => Err(Refusal::Stopped),
            (_, None, Intent::Return) => Err(Refusal::Over),
            (Stage::Refereeing, None, _) | (_, None, Intent::Enter) => Err(Refusal::NoRoom),
            (Stage::Draining, None, Intent::Open) => Err(Refusal::Draining),
            (Stage::Hosting, None, Intent::Open) if self.is_full() => Err(Refusal::Rooms),
            (_, Some(_), _) | (Stage::Hosting, None, Intent::Open) => Ok(()),
        }
    }
}

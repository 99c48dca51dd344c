//! What the page can ask, and how an answer gets back to the thread that waits for it.

use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use serde::Deserialize;

use super::answer::Answer;
use super::details::Page;
use super::history::Replaying;
use super::lists::Sight;
use super::map::Axis;
use super::target::{Id, Target};

/// The body of a request.
#[derive(Deserialize)]
pub(super) struct Request {
    #[serde(default)]
    pub(super) tab: TabId,
    /// A past tick to look at, in place of the present.
    pub(super) at: Option<u64>,
    #[serde(flatten)]
    pub(super) ask: Ask,
}

/// A random number that each tab of the browser picks for itself.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
pub(super) struct TabId(u32);

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "snake_case")]
pub(super) enum Ask {
    /// The clock, the recording, the systems' times, and the frames from this number on.
    Status {
        since: u64,
    },
    Schedule,
    /// Runs the tick in which a recorded game crashed.
    Crash,
    #[serde(untagged)]
    Look(Look),
    #[serde(untagged)]
    Trace(Trace),
    #[serde(untagged)]
    Control(Control),
}

/// A question about the world at one tick.
#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "snake_case")]
pub(super) enum Look {
    Entities {
        search: String,
        #[serde(flatten)]
        sight: Sight,
    },
    /// What the last word of a search could become.
    Completions {
        search: String,
    },
    Map {
        search: String,
        up: Axis,
    },
    Singletons,
    Types,
    /// An entity's components and links, or one singleton.
    Details {
        entity: Option<Id>,
        name: Option<String>,
        #[serde(default)]
        pages: Vec<Page>,
    },
    /// One field in full, and whether it can be edited.
    Field {
        target: Target,
    },
}

/// A question about many ticks.
#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "snake_case")]
pub(super) enum Trace {
    /// Every change to one field, after the tick `from` and up to the tick `to`.
    History {
        target: Target,
        from: u64,
        to: u64,
    },
    Life {
        entity: Id,
        replays: Replaying,
    },
    /// Where an entity was in these last ticks.
    Trail {
        entity: Id,
        ticks: u64,
        replays: Replaying,
    },
    /// The first tick at whose end some entity matches.
    FirstMatch {
        search: String,
    },
}

/// A request that changes the game.
#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "snake_case")]
pub(super) enum Control {
    Pause {
        paused: bool,
    },
    Step {
        ticks: u16,
    },
    Edit {
        target: Target,
        text: String,
    },
    /// Makes a past tick the present.
    Rewind {
        tick: u64,
    },
}

/// A request that either side can take, once. The game takes it to carry it out, and the server to
/// give up on it. So an edit that was reported as failed is never made later.
pub(super) struct Ticket(Mutex<Option<Request>>);

impl Ticket {
    pub(super) fn new(request: Request) -> Arc<Self> {
        Arc::new(Self(Mutex::new(Some(request))))
    }

    pub(super) fn take(&self) -> Option<Request> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

pub(super) struct Job {
    pub(super) ticket: Weak<Ticket>,
    /// It has room for the one answer, so sending never waits.
    pub(super) reply: SyncSender<Answer>,
}

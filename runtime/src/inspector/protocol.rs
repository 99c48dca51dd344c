//! What the page can ask, and how an answer gets back to the thread that waits for it.

use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use serde::Deserialize;

use super::answer::Answer;
use super::target::Target;

/// The body of a request. `at` is a past tick to look at, in place of the present.
#[derive(Debug, Deserialize)]
#[serde(tag = "ask", rename_all = "snake_case")]
pub(super) enum Request {
    /// The clock, the recording, the systems' times, and the frames from this number on.
    Status {
        since: u64,
    },
    Schedule,
    Entities {
        at: Option<u64>,
        search: String,
        offset: usize,
        limit: usize,
    },
    Singletons {
        at: Option<u64>,
    },
    Types {
        at: Option<u64>,
    },
    /// An entity's components and links, or one singleton.
    Details {
        at: Option<u64>,
        entity: Option<String>,
        name: Option<String>,
    },
    /// Every change to one field, after the tick `from` and up to the tick `to`.
    History {
        target: Target,
        from: u64,
        to: u64,
    },
    Pause {
        paused: bool,
    },
    Step,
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

//! Explains a desync.
//!
//! Checksums are compared on every tenth tick, a *check*. The host tells two machines at which
//! check they first differ. Each runs the ten ticks before it again, with a checksum after every
//! system, and they look for the first *step* that leaves them different. They then compare the
//! values at that moment, and the fields of the first value that differs.
//!
//! The two work in rounds, through the host. Each sends what it has, and from the same two messages both
//! draw the same conclusion, so neither has to ask. `bisection.rs` finds where two lists first differ,
//! and `search.rs` goes from one list to the next.

mod bisection;
mod report;
mod search;

use std::ops::ControlFlow::{Break, Continue};

pub use self::report::DesyncReport;
pub(super) use self::search::Search;
use super::Client;
use crate::app::App;
use crate::netplay::SessionEvent;
use crate::netplay::link::encode;
use crate::netplay::protocol::{Inquiry, MachineId, ToHost};

/// A search stays open if its other machine goes in the middle of it, so only the latest are kept.
const MAX_SEARCHES: usize = 8;

impl Client {
    pub(super) fn begin_search(&mut self, app: &mut App, inquiry: Inquiry) {
        self.report.take_if(|_| inquiry.player.is_some());
        self.searches.drain(..self.searches.len().saturating_sub(MAX_SEARCHES));
        let search = Search::new(app, self, inquiry);
        self.send_round(inquiry.with, search);
    }

    pub(super) fn advance_search(&mut self, app: &mut App, from: MachineId, bytes: &[u8]) {
        let Some(at) = self.searches.iter().position(|it| it.inquiry.with == from) else { return };
        let mut search = self.searches.remove(at);
        let theirs = postcard::from_bytes(bytes).ok().flatten();
        let difference = match theirs.map_or(Break(None), |it| search.advance(app, &self.feed, it))
        {
            Continue(()) => return self.send_round(from, Some(search)),
            Break(difference) => difference,
        };
        if self.report.is_none() {
            self.report = difference.and_then(|difference| search.report(difference));
            self.events.extend(self.report.as_ref().map(|_| SessionEvent::DesyncExplained));
        }
        self.send_round(from, None);
    }

    /// With no search, it tells the other machine that this one has no more to say.
    fn send_round(&mut self, to: MachineId, search: Option<Search>) {
        self.outbox.push(ToHost::Relay { to, bytes: encode(&search.as_ref().map(Search::round)) });
        self.searches.extend(search);
        self.outbox.extend(self.searches.is_empty().then_some(ToHost::Explained));
    }
}

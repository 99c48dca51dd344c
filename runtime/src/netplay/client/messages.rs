//! What each message of the host does to a client.

use super::local::LocalPlayers;
use super::{Client, Stage};
use crate::app::App;
use crate::netplay::error::Outcome;
use crate::netplay::protocol::{Ending, Entry, FromHost, Log, MAX_TICK};
use crate::netplay::{PresentPlayers, SessionError, SessionEvent};

/// A tick that is `ahead` of another. A host that gives an impossible one is not followed.
fn later(tick: u64, ahead: u64) -> Outcome<u64> {
    tick.checked_add(ahead).filter(|&tick| tick <= MAX_TICK).ok_or(SessionError::HostLost)
}

impl Client {
    /// Returns the host's reason, if the message is its last.
    pub(crate) fn receive(&mut self, app: &mut App, message: FromHost) -> Outcome<Option<Ending>> {
        let (closed, is_outside) = (self.log.closed, self.stage == Stage::Outside);
        match message {
            FromHost::Welcome(welcome) => {
                if welcome.players != self.local.players {
                    self.local.put_pending_back(app.world_mut());
                    self.local =
                        LocalPlayers::new(app.world_mut(), &self.feed, welcome.players.clone());
                }
                self.welcome = welcome;
            }
            FromHost::Status(status) => {
                let known = [&self.status.present[..], &self.local.players].concat();
                let new =
                    status.present.iter().filter(|it| !self.has_started && !known.contains(it));
                self.events.extend(new.map(|&player| SessionEvent::Synchronized { player }));
                self.status = status;
            }
            FromHost::RoundTrips(times) => self.round_trips = times,
            FromHost::Begin(roster) if is_outside => {
                PresentPlayers::update(app.world_mut(), roster.players());
                (self.log, self.stage) =
                    (Log::after(self.timeline.confirmed, roster), Stage::Running);
                self.restart(app)?;
            }
            FromHost::Resume if self.stage == Stage::Orphaned => self.stage = Stage::Running,
            FromHost::Entry { ahead, entry } => self.add_entry(later(closed, ahead.max(1))?, entry),
            FromHost::Close { ticks, heard } => {
                self.log.closed = later(closed, ticks)?;
                self.heard = later(self.log.closed, heard)?;
                if let Some(missed) = self.local.close(closed, self.log.closed) {
                    self.invalidate(missed);
                }
            }
            FromHost::WantSave => self.begin_upload(app),
            FromHost::Save(part) if is_outside => self.download(app, &part)?,
            FromHost::Begin(_) | FromHost::Resume | FromHost::Save(_) => {}
            FromHost::Desync { tick, player, is_receiver_wrong } => {
                self.events.push(SessionEvent::Desync { player, tick });
                if is_receiver_wrong {
                    (self.stage, self.report) = (Stage::Differing { tick, player }, None);
                }
            }
            FromHost::Search(inquiry) => self.begin_search(app, inquiry),
            FromHost::Relay { from, bytes } => self.advance_search(app, from, &bytes),
            FromHost::End(ending) => return Ok(Some(ending)),
        }
        Ok(None)
    }

    fn add_entry(&mut self, tick: u64, entry: Entry) {
        match self.local.place(tick, &entry) {
            Some(asked) if asked == tick => {}
            Some(asked) => {
                // One that asked for a closed tick has been taken out of the prediction already.
                self.invalidate(if asked > self.log.closed { asked.min(tick) } else { tick });
                self.pacer.note_late(tick.saturating_sub(asked));
            }
            None => self.invalidate(tick),
        }
        self.log.add(tick, entry);
    }
}

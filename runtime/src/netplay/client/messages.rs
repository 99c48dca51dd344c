//! What each message of the host does to a client.

use super::local::LocalPlayers;
use super::transfer::Upload;
use super::{Client, Stage};
use crate::app::App;
use crate::netplay::protocol::{Ending, Entry, FromHost, Log, MAX_TICK, Part, ToHost, Welcome};
use crate::netplay::{SessionError, SessionEvent};

/// A tick that is `ahead` of another. A host that gives an impossible one is not followed.
fn later(tick: u64, ahead: u64) -> Result<u64, SessionError> {
    tick.checked_add(ahead).filter(|&tick| tick <= MAX_TICK).ok_or(SessionError::HostLost)
}

impl Client {
    /// Returns the host's reason, if the message is its last.
    pub(crate) fn receive(
        &mut self,
        app: &mut App,
        message: FromHost,
        events: &mut Vec<SessionEvent>,
    ) -> Result<Option<Ending>, SessionError> {
        let closed = self.simulation.log.closed();
        match message {
            FromHost::Welcome(welcome) => self.take_welcome(app, welcome),
            FromHost::Present(present) => {
                let is_new =
                    |it: &&u8| !self.present.contains(it) && !self.local.players.contains(it);
                let new = present.iter().filter(is_new);
                events.extend(new.map(|&player| SessionEvent::Synchronized { player }));
                self.present = present;
            }
            FromHost::Start(roster) if self.stage == Stage::Outside => {
                self.simulation.start(app, roster)?;
                self.stage = Stage::Running;
            }
            FromHost::Resume if self.stage == Stage::Orphaned => self.stage = Stage::Running,
            FromHost::Start(_) | FromHost::Resume => return Err(SessionError::HostLost),
            FromHost::Host(machine) => self.host = Some(machine),
            FromHost::Entry { ahead, entry } => self.add_entry(later(closed, ahead.max(1))?, entry),
            FromHost::Close { ticks, heard } => {
                let now_closed = later(closed, ticks)?;
                self.heard = later(now_closed, heard)?;
                self.simulation.log.close(now_closed);
                if let Some(missed) = self.local.close(closed, now_closed) {
                    self.simulation.invalidate(missed);
                }
            }
            FromHost::Rate(rate) => self.rate = rate,
            FromHost::Silent(players) => self.silent = players,
            FromHost::RoundTrips(times) => self.round_trips = times,
            FromHost::WantSave(transfer) => {
                self.upload = Upload::begin(app, &self.simulation, transfer);
            }
            FromHost::SaveHead(transfer, head) => {
                self.simulation.discard_predictions(app)?;
                self.simulation.log = Log::after(later(0, head.tick)?, head.roster.clone());
                self.stage = Stage::Outside;
                self.download.add_head(transfer, head);
                self.report_progress(events);
            }
            FromHost::SavePart(transfer, part) => {
                self.download.add_part(transfer, &part);
                self.report_progress(events);
            }
            FromHost::Desync { tick, player, part } => {
                events.push(SessionEvent::Desync { player, tick });
                if let Part::Wrong(_) = part {
                    self.stage = Stage::Differing { tick, player };
                    self.explainer.report = None;
                }
                if let Part::Wrong(Some(other)) | Part::Witness(other) = part {
                    self.outbox.push(self.explainer.begin(
                        app,
                        &self.simulation,
                        (other, player, tick),
                    ));
                }
            }
            FromHost::KeepEvidence => self.explainer.keep_evidence(&self.simulation),
            FromHost::Relay { from, bytes } => self.explainer.receive(from, &bytes),
            FromHost::End(ending) => return Ok(Some(ending)),
        }
        Ok(None)
    }

    fn take_welcome(&mut self, app: &mut App, welcome: Welcome) {
        if welcome.players != self.local.players {
            self.local.put_pending_back(app.world_mut());
            self.local =
                LocalPlayers::new(app.world_mut(), &self.simulation.feed, welcome.players.clone());
        }
        self.simulation.first_tick = welcome.first_tick;
        self.welcome = Some(welcome);
    }

    fn add_entry(&mut self, tick: u64, entry: Entry) {
        let (closed, simulation) = (self.simulation.log.closed(), &mut self.simulation);
        match self.local.place(tick, &entry) {
            Some(asked) if asked == tick => {}
            Some(asked) => {
                // One that asked for a closed tick has been taken out of the prediction already.
                simulation.invalidate(if asked > closed { asked.min(tick) } else { tick });
                self.pacer.note_late(tick.saturating_sub(asked));
            }
            None => simulation.invalidate(tick),
        }
        self.simulation.log.add(tick, entry);
    }

    /// A frame has one such event, however many parts have come.
    fn report_progress(&self, events: &mut Vec<SessionEvent>) {
        events.retain(|event| !matches!(event, SessionEvent::Loading { .. }));
        let progress = self.download.progress();
        events.extend(progress.map(|(received, total)| SessionEvent::Loading { received, total }));
    }

    pub(super) fn load_save(
        &mut self,
        app: &mut App,
        events: &mut Vec<SessionEvent>,
    ) -> Result<(), SessionError> {
        let Some(head) = self.download.load(app)? else { return Ok(()) };
        if self.stage != Stage::Outside || self.simulation.log.start() != head.tick {
            self.stage = Stage::Outside;
            return Err(SessionError::HostLost);
        }
        // Before a rematch nobody plays yet, and the host will say when the match starts.
        if !head.roster.0.is_empty() {
            self.stage = Stage::Running;
        }
        self.simulation.restart(app, head.roster)?;
        self.outbox.push(ToHost::Loaded);
        events.push(SessionEvent::Loaded { tick: head.tick });
        Ok(())
    }
}

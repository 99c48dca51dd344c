//! One frame of a machine, in order.

use std::time::Duration;

use super::Machine;
use crate::app::App;
use crate::netplay::client::{Memory, Stage};
use crate::netplay::error::Outcome;
use crate::netplay::host::MatchHost;
use crate::netplay::link::RoundTrip;
use crate::netplay::protocol::{Ending, INTERRUPTION, Purpose};
use crate::netplay::{SessionError, SessionEvent};
use crate::time::{Delta, Frame};

impl Machine {
    pub(crate) fn tick_fixed(&mut self, app: &mut App, delta: Delta) -> Outcome<Frame> {
        self.client.events.clear();
        // Once the session has ended nothing more is confirmed, so the app must not wait for that.
        let is_live = self.end.is_none();
        let throttle = if is_live { self.client.throttle(app.world().time()) } else { 1.0 };
        app.world_mut().time_mut().throttle(throttle);
        let due = self.run_phases(app, false, |app| app.begin_frame(delta));
        if is_live {
            app.set_confirmed_tick(self.client.timeline.confirmed);
            self.end = self.play(app, delta.into(), due).err();
            app.set_confirmed_tick(self.client.timeline.confirmed);
            self.client.events.extend(self.has_ended_well().then_some(SessionEvent::MatchOver));
        }
        if self.end.is_some() {
            self.wind_down(if is_live { Duration::ZERO } else { delta.into() });
        }
        self.meter.record(delta.into(), self.network.traffic, &self.client.events);
        let has_run = app.world().time().has_ticked_in_frame();
        let frame = self.run_phases(app, has_run, App::end_frame);
        if is_live {
            self.client.timeline.discard_predictions_at_shutdown(app);
        }
        self.end.clone().filter(|_| !self.has_ended_well()).map_or(Ok(frame), Err)
    }

    /// For a machine that does not play, it is no error that the players have said goodbye.
    fn has_ended_well(&self) -> bool {
        matches!(self.introduction.purpose, Purpose::Watch | Purpose::Referee)
            && matches!(self.end, Some(SessionError::Disconnected { .. }))
            && self.has_heard_goodbye
    }

    /// Runs frame phases, which may not change a simulation that is the match's.
    fn run_phases<T>(
        &mut self,
        app: &mut App,
        has_run: bool,
        run: impl FnOnce(&mut App) -> T,
    ) -> T {
        let awaits_save = self.client.stage == Stage::Outside
            && !matches!(self.introduction.purpose, Purpose::Found | Purpose::Referee);
        match self.client.timeline.snapshot(app.world().time().tick()).cloned() {
            Some(newest) if !awaits_save && self.end.is_none() => {
                self.guard.watch(app, (newest, has_run), run)
            }
            _ => run(app),
        }
    }

    /// The ticks of a frame that lasted `delta`, of which `due` are due.
    fn play(&mut self, app: &mut App, delta: Duration, due: u32) -> Outcome {
        let (expected, found) = (self.client.timeline.newest(), app.world().time().tick());
        if std::mem::replace(&mut self.is_in_ticks, true) || found != expected {
            return Err(SessionError::OutOfStep { expected, found });
        } else if let Some(name) = app.world_mut().take_local_order() {
            return Err(SessionError::LocalOrder { name });
        } else if let Some(system) = self.guard.culprit {
            return Err(SessionError::FrameWrite { system: system.to_owned() });
        }
        // A restore or a load would overwrite the input that has been fed since the last tick.
        self.client.local.take_pending(app.world_mut());
        let mut outcome = self.follow_host(app, delta, due);
        // After any other error the app is not where the session left it, or cannot be restored.
        let is_in_step = app.world().time().tick() == self.client.timeline.newest();
        if is_in_step && !matches!(outcome, Ok(()) | Err(SessionError::Snapshot(_))) {
            outcome = self.client.finish(app).map_err(SessionError::from).and(outcome);
        }
        self.client.local.put_pending_back(app.world_mut());
        self.is_in_ticks = false;
        outcome
    }

    fn follow_host(&mut self, app: &mut App, delta: Duration, due: u32) -> Outcome {
        self.receive(delta);
        while let Some(link) = &mut self.connection.link
            && let Some((message, _)) = link.read().map_err(|_| SessionError::HostLost)?
        {
            // The host's last message says more than any hello that has come with it.
            let ending = self.client.receive(app, message)?;
            self.connection.ending = ending.or(self.connection.ending.take());
        }
        self.mind_host(app)?;
        if let Some(cause) = self.network.socket.as_mut().and_then(|socket| socket.failure()) {
            return Err(SessionError::Transport { cause });
        }
        // A player at the host runs as far ahead of its clock as the nearest other player does, and so
        // has no advantage over them.
        self.client.round_trip = match &self.host {
            Some(host) => RoundTrip::steady(host.nearest_round_trip() / 2),
            None => self.connection.round_trip(),
        };
        self.client.run(app, delta, due)?;
        if self.client.events.contains(&SessionEvent::Started) {
            app.tools.get_or_default::<Memory>().last_match = Some(self.client.welcome.origin.host);
        }
        self.report_interruptions();
        self.send();
        Ok(())
    }

    fn report_interruptions(&mut self) {
        let (client, own) = (&self.client, &self.client.local.players);
        let mut silent = client.status.silent.clone();
        silent.retain(|player| !own.contains(player));
        if self.election.is_some() || self.connection.silence() >= Some(INTERRUPTION) {
            silent
                .extend(self.last_host().map_or(&own[..], |it| client.log.roster().players_at(it)));
        }
        silent.retain(|_| client.stage != Stage::Outside);
        let mut back = std::mem::replace(&mut self.interrupted, silent.clone());
        silent.retain(|player| !back.contains(player));
        back.retain(|it| !self.interrupted.contains(it) && client.status.present.contains(it));
        let events = &mut self.client.events;
        events.extend(silent.into_iter().map(|player| SessionEvent::Interrupted { player }));
        events.extend(back.into_iter().map(|player| SessionEvent::Resumed { player }));
    }

    /// A frame of a session that has ended, from the one in which it does. The other machines may still
    /// need to be told why.
    fn wind_down(&mut self, delta: Duration) {
        self.client.local.let_go();
        (self.election, self.assets) = (None, None);
        self.connection.close(&mut self.network);
        if let Some(SessionError::Refused { player, mismatch }) = self.end {
            self.host
                .iter_mut()
                .for_each(|host| host.end_match(Ending::Refused { player, mismatch }));
        } else if !self.host.as_ref().is_some_and(MatchHost::is_over) {
            return self.close();
        }
        self.receive(delta);
        self.send();
    }
}

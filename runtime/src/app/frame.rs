//! A frame, its two halves, and a tick.

use super::{App, Lifecycle};
use crate::order::Phase;
use crate::time::{Delta, Frame};
use crate::trace::span;
use crate::transform::ensure_copies;
use crate::world::FrameEvent;

/// How many ticks and frames pass between two sweeps for empty tables.
const SWEEP_PERIOD: u64 = 256;

impl App {
    /// Runs one frame that lasted `delta`: a `Duration`, or seconds as an `f32` or `f64`.
    ///
    /// That is ReadInput, the ticks that are due, and then Update, Presentation and LateUpdate.
    pub fn tick_fixed(&mut self, delta: impl Into<Delta>) -> Frame {
        span!("frame");
        let due = self.begin_frame(delta);
        self.guarded(|app| {
            for left in (0..due).rev() {
                app.run_tick();
                if app.time().is_paused() {
                    app.time().drop_due_ticks(left);
                    break;
                }
            }
        });
        self.end_frame()
    }

    /// The first half of a frame: runs ReadInput, and returns the number of ticks that are due.
    ///
    /// It is for netcode that runs the ticks itself, with [`step`](Self::step) and
    /// [`restore`](Self::restore), and then calls [`end_frame`](Self::end_frame). A frame that is
    /// still open is ended first.
    pub fn begin_frame(&mut self, delta: impl Into<Delta>) -> u32 {
        self.open_frame(delta.into())
    }

    fn open_frame(&mut self, delta: Delta) -> u32 {
        match self.lifecycle {
            Lifecycle::Over => return 0,
            Lifecycle::InFrame => _ = self.end_frame(),
            Lifecycle::Starting | Lifecycle::Running => {}
        }
        self.lifecycle = Lifecycle::InFrame;
        self.guarded(|app| {
            app.sweep_now_and_then();
            let config = app.world.fixed_config();
            app.time().open_frame(delta, config);
            app.world.emit(FrameEvent::FrameBegan);
            app.run_frame_phase(Phase::ReadInput);
            app.world.emit(FrameEvent::InputRead);
            let config = app.world.fixed_config();
            app.time().settle_frame(config)
        })
    }

    /// The second half of a frame: runs Update, Presentation and LateUpdate.
    ///
    /// With no frame open, it ends one that took no time.
    pub fn end_frame(&mut self) -> Frame {
        if self.lifecycle == Lifecycle::Running {
            self.open_frame(Delta::default());
        }
        if self.lifecycle == Lifecycle::Over {
            return Frame::default();
        }
        self.lifecycle = Lifecycle::Running;
        self.guarded(|app| {
            let config = app.world.fixed_config();
            let frame = app.time().close_frame(config);
            app.world.emit(FrameEvent::TicksEnded);
            for phase in [Phase::Update, Phase::Presentation, Phase::LateUpdate] {
                app.run_frame_phase(phase);
            }
            app.world.emit(FrameEvent::FrameEnded);
            app.serve_saves();
            frame
        })
    }

    /// Runs exactly `ticks` ticks and no other phase, whatever the pause, the scale and the cap.
    pub fn step(&mut self, ticks: u32) {
        if self.lifecycle != Lifecycle::Over {
            self.guarded(|app| (0..ticks).for_each(|_| app.run_tick()));
        }
    }

    /// Forgets the time that is waiting to become a tick, as after a loading screen.
    pub fn clear_accumulator(&mut self) {
        self.time().clear_accumulator();
    }

    fn run_tick(&mut self) {
        self.sweep_now_and_then();
        match self.sync_test {
            Some(_) => self.tick_twice(),
            None => self.tick_once(),
        }
        self.serve_saves();
    }

    pub(super) fn tick_once(&mut self) {
        let config = self.world.fixed_config();
        self.time().begin_tick(config);
        span!("tick", number = self.time().tick());
        self.world.subscribers.replaying = self.time().is_replay();
        self.in_simulation(|app| {
            app.world.emit(FrameEvent::TickBegan);
            ensure_copies(&mut app.world);
            app.run_phases(&[Phase::FixedStep, Phase::Physics, Phase::Contacts]);
            app.change_states();
        });
        self.end_tick();
    }

    fn run_frame_phase(&mut self, phase: Phase) {
        let before = self.sync_test.is_some().then(|| self.baseline(phase)).flatten();
        self.run_phases(&[phase]);
        self.change_states();
        if let Some(before) = before {
            self.check_untouched(phase, &before);
        }
    }

    fn sweep_now_and_then(&mut self) {
        self.ticks_and_frames += 1;
        if self.ticks_and_frames.is_multiple_of(SWEEP_PERIOD) {
            self.world.storage.sweep();
        }
    }
}

//! What a frame and a tick do: their phases, and the changes of state between those.

use super::{App, Lifecycle, Part, Tool};
use crate::base::spans::span;
use crate::ecs::{FrameEvent, Realm, Sender, World};
use crate::game::input::TickInput;
use crate::game::state::StateStep;
use crate::game::transform::ensure_copies;
use crate::order::Phase;
use crate::schedule::Writer;
use crate::time::{Delta, Frame};

/// How many ticks and frames pass between two sweeps for empty tables.
const SWEEP_PERIOD: u64 = 256;

/// How often states may change in a row before that counts as an endless loop.
const MAX_ROUNDS: u32 = 64;

impl App {
    /// Runs one frame that lasted `delta`: a `Duration`, or seconds as an `f32` or `f64`.
    ///
    /// That is ReadInput, the ticks that are due, and then Update, Presentation and LateUpdate.
    pub fn tick_fixed(&mut self, delta: impl Into<Delta>) -> Frame {
        span!("frame");
        let due = self.begin_frame(delta);
        self.guarded(|app| {
            app.world.forget_unlogged_future();
            for left in (0..due).rev() {
                app.run_tick();
                if app.world.time().is_paused() {
                    app.world.time_mut().drop_due_ticks(left);
                    break;
                }
            }
        });
        let frame = self.end_frame();
        self.guarded(Self::report_lost_events);
        frame
    }

    /// The first half of a frame: runs ReadInput, and returns the number of ticks that are due.
    ///
    /// It is for netcode that runs the ticks itself, with [`step`](Self::step) and
    /// [`restore`](Self::restore), and then calls [`end_frame`](Self::end_frame). A frame that is
    /// still open is ended first.
    pub fn begin_frame(&mut self, delta: impl Into<Delta>) -> u32 {
        let delta = delta.into();
        match self.lifecycle {
            Lifecycle::Over => return 0,
            Lifecycle::InFrame => _ = self.end_frame(),
            Lifecycle::Starting | Lifecycle::Running => {}
        }
        self.call_tools(Tool::before_frame);
        self.lifecycle = Lifecycle::InFrame;
        self.guarded(|app| {
            app.sweep_if_due();
            if app.world.time().frame_count() == 1 {
                app.world.drop_unopened_inboxes();
            }
            let config = app.world.fixed_config();
            app.world.time_mut().open_frame(delta, config);
            app.announce_restore();
            app.world.emit(FrameEvent::FrameBegan);
            app.run_frame_phase(Phase::ReadInput);
            app.world.emit(FrameEvent::InputRead);
            let config = app.world.fixed_config();
            app.world.time_mut().settle_frame(config)
        })
    }

    /// The second half of a frame: runs Update, Presentation and LateUpdate.
    ///
    /// With no frame open, it ends one that took no time.
    pub fn end_frame(&mut self) -> Frame {
        match self.lifecycle {
            Lifecycle::Over => return Frame::default(),
            Lifecycle::Running => _ = self.begin_frame(Delta::default()),
            Lifecycle::Starting | Lifecycle::InFrame => {}
        }
        self.lifecycle = Lifecycle::Running;
        self.guarded(|app| {
            let config = app.world.fixed_config();
            let frame = app.world.time_mut().close_frame(config);
            // Only netcode spreads a rollback over several frames.
            if app.world.history.confirmed.is_none() {
                app.forget_future();
            }
            app.announce_restore();
            app.world.emit(FrameEvent::TicksEnded);
            app.world.history.confirmed = None;
            for phase in [Phase::Update, Phase::Presentation, Phase::LateUpdate] {
                app.run_frame_phase(phase);
            }
            app.world.emit(FrameEvent::FrameEnded);
            app.world.subscribers.sender = Sender::Loop;
            app.serve_saves();
            app.call_tools(|tool, app| tool.after_frame(app, frame));
            frame
        })
    }

    /// Runs exactly `ticks` ticks and no other phase, whatever the pause, the scale and the cap.
    pub fn step(&mut self, ticks: u32) {
        if self.lifecycle != Lifecycle::Over {
            self.world.subscribers.take_loop_as_in_step();
            self.guarded(|app| (0..ticks).for_each(|_| app.run_tick()));
            if self.lifecycle == Lifecycle::Running {
                self.call_tools(Tool::after_steps);
            }
        }
    }

    /// Forgets the time that is waiting to become a tick, as after a loading screen.
    pub fn clear_accumulator(&mut self) {
        self.world.time_mut().clear_accumulator();
    }

    /// Runs a tick of a game that has been played before, on the input that the tick had then. No tool
    /// is called, and no request to save or load is served.
    pub(crate) fn play_tick(&mut self, input: &TickInput) {
        input.give_to(&mut self.world);
        self.observe(Writer::HOST);
        self.guarded(|app| {
            app.sweep_if_due();
            app.tick_once();
        });
    }

    /// Runs a tick of the game's loop, with all that surrounds it: tools, reports and saves.
    fn run_tick(&mut self) {
        self.sweep_if_due();
        if let Some((sender, message)) = self.world.subscribers.stray.take() {
            self.report(
                if let Sender::Frame(phase) = sender { phase.name() } else { "send" },
                message,
            );
        }
        self.call_tools(Tool::before_tick);
        self.run_within_tools(Part::Tick, Self::tick_once);
        self.call_tools(Tool::after_tick);
        self.report_lost_events();
        self.serve_saves();
    }

    #[inline]
    fn report_lost_events(&mut self) {
        while let Some((reader, message)) = self.world.take_lost_events() {
            self.report(reader, message);
        }
    }

    /// Runs the tick itself: its phases, and the changes of state that they request.
    pub(crate) fn tick_once(&mut self) {
        if self.lifecycle != Lifecycle::InFrame {
            self.world.drop_unopened_inboxes();
        }
        let config = self.world.fixed_config();
        self.world.time_mut().begin_tick(config);
        span!("tick", number = self.world.time().tick());
        self.world.begin_tick_history();
        self.in_simulation(|app| {
            app.world.emit(FrameEvent::TickBegan);
            ensure_copies(&mut app.world);
            // Adding the copies moves rows, and a frame may or may not have done that already. Only
            // from here on is the order of rows the same at every frame rate.
            app.world.rebuild_derived();
            app.observe(Writer::TICK);
            app.run_phases(&[Phase::FixedStep, Phase::Physics, Phase::Contacts]);
            app.change_states();
        });
        self.end_tick();
    }

    pub(super) fn end_tick(&mut self) {
        self.world.end_tick_history();
        self.world.time_mut().end_tick();
        self.world.emit(FrameEvent::TickEnded);
    }

    /// Runs `work` with the display entities hidden, as they are from all code of the simulation.
    #[inline]
    fn in_simulation<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        World::with_visible_in(self, |app| &mut app.world, Realm::Simulation, work)
    }

    /// Tells the frame phases of what a restore has taken away, and no replay has brought back.
    #[inline]
    fn announce_restore(&mut self) {
        // An entity that the last tick has spawned again has no drawn copies yet. Without them it
        // would be reported as having lost them.
        if self.world.has_undone() {
            ensure_copies(&mut self.world);
        }
        self.world.announce_parked();
    }

    fn run_frame_phase(&mut self, phase: Phase) {
        self.run_within_tools(Part::FramePhase(phase), |app| {
            app.world.subscribers.sender = Sender::Frame(phase);
            app.run_phases(&[phase]);
            app.world.subscribers.sender = Sender::InStep;
            app.change_states_between_ticks();
        });
    }

    /// Changes states at the end of a frame phase. If a state of the simulation is among them, its
    /// `on_exit` and `on_enter` systems must see the clocks as a tick does.
    #[inline]
    fn change_states_between_ticks(&mut self) {
        if !self.world.advance_states(StateStep::Peek) {
            return self.change_states();
        }
        self.world.time_mut().enter_simulation();
        self.world.emit(FrameEvent::StateChangeBegan);
        self.change_states();
        self.world.time_mut().leave_simulation();
        self.world.emit(FrameEvent::StateChangeEnded);
    }

    /// Makes every requested change of state, and those that their systems request in turn.
    #[inline]
    pub(super) fn change_states(&mut self) {
        if self.world.advance_states(StateStep::Settle) && !self.in_simulation(Self::settle_states)
        {
            let message = format!(
                "states have changed {MAX_ROUNDS} times in a row; make the `on_enter` and \
                 `on_exit` systems stop asking for each other's states"
            );
            self.report("on_enter", message);
        }
    }

    /// Runs rounds of all exits and then all entries. Returns whether the requests came to an end.
    fn settle_states(&mut self) -> bool {
        // A state may not have been entered yet, or a panic may have interrupted its change.
        self.run_state_step(StateStep::Enter);
        for _ in 0..MAX_ROUNDS {
            if !self.world.advance_states(StateStep::Settle) {
                return true;
            }
            let is_simulated = self.world.advance_states(StateStep::Peek);
            self.executor.discard_skipped_events(&mut self.world, is_simulated);
            self.run_state_step(StateStep::Exit);
            self.run_state_step(StateStep::Enter);
        }
        !self.world.advance_states(StateStep::Settle)
    }

    fn run_state_step(&mut self, step: StateStep) {
        if self.world.advance_states(step) {
            self.observe(Writer::STATE_CHANGE);
            self.with_lasting_display(|app| app.run_phases(&[Phase::Transition]));
        }
    }

    fn sweep_if_due(&mut self) {
        self.ticks_and_frames += 1;
        if self.ticks_and_frames.is_multiple_of(SWEEP_PERIOD) {
            self.world.sweep();
        }
    }
}

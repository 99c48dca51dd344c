//! An app's clock: the stepper, with scale, pause and the deltas that systems read.

use std::time::Duration;

use super::{Delta, FixedConfig, FixedStepper, Simulated, TimeError};

/// What happened in a frame, as [`App::tick_fixed`](crate::App::tick_fixed) returns it.
///
/// ```
/// let mut app = tickwork::App::new()?;
/// let frame = app.tick_fixed(2.5 / 60.0);
/// assert_eq!((frame.ticks(), frame.alpha(), frame.spilled()), (2, 0.5, false));
/// # Ok::<(), tickwork::BuildError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Frame {
    ticks: u32,
    spilled: bool,
    alpha: f32,
}

impl Frame {
    /// How many ticks it ran.
    pub fn ticks(&self) -> u32 {
        self.ticks
    }

    /// Whether more ticks were due than the cap allows, so that time was dropped.
    pub fn spilled(&self) -> bool {
        self.spilled
    }

    /// How far the picture is from the previous tick's state to the latest, in `[0, 1)`.
    pub fn alpha(&self) -> f32 {
        self.alpha
    }
}

/// How often a system in a tick phase runs: `repeat` times, once in `every` ticks. Neither is 0.
/// It runs on the ticks that leave `offset` when divided by `every`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pace {
    pub(crate) every: u32,
    pub(crate) offset: u32,
    pub(crate) repeat: u32,
}

impl Pace {
    pub(crate) const PLAIN: Self = Self { every: 1, offset: 0, repeat: 1 };
}

/// What is known of a tick only while it runs.
#[derive(Clone, Copy, Debug)]
struct Running {
    /// That of the running system, from which its delta is worked out.
    pace: Pace,
    replay: bool,
}

/// The singleton that tells a system the time, and through which a game pauses or slows it.
///
/// Most systems need only [`delta`](Self::delta), which is right in whatever phase they run.
///
/// The simulation must not depend on the frame rate, so to a tick each tick is one whole frame: the
/// frame's deltas are its `delta`, the totals are [`elapsed`](Self::elapsed), the frame count is
/// [`tick`](Self::tick), and no time is left over or dropped.
///
/// ```
/// use tickwork::EcsTime;
///
/// fn refuel(fuel: &mut f32, time: &EcsTime) {
///     *fuel += 10.0 * time.delta();
/// }
///
/// let mut fuel = 0.0;
/// refuel(&mut fuel, &EcsTime::with_delta(0.5));
/// assert_eq!(fuel, 5.0);
/// ```
#[derive(Clone, Debug)]
pub struct EcsTime {
    stepper: FixedStepper,
    scale: f64,
    /// A second time scale, which applies to the ticks of one frame only. Netplay sets it to keep
    /// time with its host.
    throttle: f64,
    paused: bool,
    max_frame_delta: Delta,

    /// The running system's delta, and the same in seconds, ready for row loops.
    delta: Delta,
    delta_seconds: f32,
    running: Option<Running>,
    /// While the simulation's code runs, the stepper that it is shown: one with no frame's time.
    simulation_view: Option<FixedStepper>,
    /// The highest tick begun so far. A tick up to this one is a replay.
    highest_tick: u64,

    /// The tick and the alpha that the latest frame drew.
    drawn: (u64, f32),
    /// The lowest alpha to report. When netplay skips a tick that was due, the accumulator wraps
    /// round but the state stays, so things would be drawn moving backwards. This holds them still.
    alpha_floor: f32,

    frame: Frame,
    frame_count: u64,
    frame_delta: Delta,
    unscaled_delta: Delta,
    /// The sum of the earlier frames' deltas. The present one is added on demand, since a system in
    /// `ReadInput` may still change it by pausing or by setting the scale.
    earlier_total: Delta,
    unscaled_total: Delta,
}

impl Default for EcsTime {
    fn default() -> Self {
        Self {
            stepper: FixedStepper::default(),
            scale: 1.0,
            throttle: 1.0,
            paused: false,
            max_frame_delta: Duration::from_millis(250).into(),
            delta: Delta::ZERO,
            delta_seconds: 0.0,
            running: None,
            simulation_view: None,
            highest_tick: 0,
            drawn: (0, 0.0),
            alpha_floor: 0.0,
            frame: Frame::default(),
            frame_count: 0,
            frame_delta: Delta::ZERO,
            unscaled_delta: Delta::ZERO,
            earlier_total: Delta::ZERO,
            unscaled_total: Delta::ZERO,
        }
    }
}

impl EcsTime {
    /// A clock for calling a system from a test. Its delta, frame delta and unscaled delta are all
    /// `seconds`, and so is its step, if that is from 1 ms to an hour.
    pub fn with_delta(seconds: impl Into<Delta>) -> Self {
        let delta = seconds.into().finite_or_zero();
        let mut time = Self {
            stepper: FixedStepper::new(FixedConfig::from_exact_step(delta).unwrap_or_default()),
            frame_delta: delta,
            unscaled_delta: delta,
            unscaled_total: delta,
            ..Self::default()
        };
        time.set_delta(delta);
        time
    }

    /// Ticks begun: 1 during the first.
    #[inline]
    pub fn tick(&self) -> u64 {
        self.stepper.tick()
    }

    /// Seconds that this run of the calling system stands for.
    ///
    /// In a tick phase that is the step, times `every` and over `repeat`. Elsewhere it is
    /// [`frame_delta`](Self::frame_delta).
    #[inline]
    pub fn delta(&self) -> f32 {
        self.delta_seconds
    }

    /// The step in force, in seconds. It holds for a whole tick, or a whole phase.
    ///
    /// A change to [`FixedConfig`] shows here at the next of these points: the start of a tick, the
    /// start of a frame, the end of `ReadInput`, the end of a frame's ticks, or the end of `Startup`.
    /// [`FixedConfig::fixed_delta`] shows it at once.
    pub fn fixed_delta(&self) -> f32 {
        self.stepper.config().fixed_delta()
    }

    /// The frame's duration as given, in seconds, whatever the scale, the pause and the limit.
    pub fn unscaled_delta(&self) -> f32 {
        self.exact_unscaled_delta().as_secs_f32()
    }

    /// The frame's duration in seconds, [limited](Self::set_max_frame_delta) and then scaled; 0
    /// while paused. It is worked out again after `ReadInput`, and then holds for the frame.
    pub fn frame_delta(&self) -> f32 {
        if self.in_simulation() { self.delta() } else { self.frame_delta.as_secs_f32() }
    }

    /// Sets how much of a long frame the frame phases see: 0.25 s at first. The limit never affects
    /// ticks.
    pub fn set_max_frame_delta(&mut self, limit: Duration) {
        self.max_frame_delta = limit.into();
    }

    /// How far the picture is from the previous tick's state to the latest, in `[0, 1)`.
    pub fn alpha(&self) -> f32 {
        if self.in_simulation() { 0.0 } else { self.stepper.alpha().max(self.alpha_floor) }
    }

    /// Frames in which more ticks were due than the cap allows.
    pub fn spills(&self) -> u64 {
        self.stepper().spills()
    }

    /// Frames begun: 1 during the first.
    pub fn frame_count(&self) -> u64 {
        if self.in_simulation() { self.tick() } else { self.frame_count }
    }

    /// Simulated time: the sum of the steps begun.
    pub fn elapsed(&self) -> Duration {
        self.stepper.elapsed()
    }

    /// The sum of the [frame deltas](Self::frame_delta), this frame's included.
    pub fn total(&self) -> Duration {
        if self.in_simulation() {
            return self.elapsed();
        }
        self.earlier_total.plus(self.frame_delta).into()
    }

    /// The sum of the [unscaled deltas](Self::unscaled_delta), this frame's included.
    pub fn unscaled_total(&self) -> Duration {
        if self.in_simulation() { self.elapsed() } else { self.unscaled_total.into() }
    }

    /// How fast the game runs: 1 at first.
    pub fn time_scale(&self) -> f64 {
        self.scale
    }

    /// Changes how often ticks come. The step stays, so slow motion reaches the same states.
    ///
    /// # Errors
    /// If the scale is negative, infinite or NaN.
    pub fn set_time_scale(&mut self, scale: f64) -> Result<(), TimeError> {
        if !scale.is_finite() || scale < 0.0 {
            return Err(TimeError::InvalidScale(scale));
        }
        if scale != 1.0 {
            self.stepper.release_lock();
        }
        // Turns −0 into 0.
        self.scale = scale.abs();
        Ok(())
    }

    /// Whether ticks are stopped.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Stops or resumes ticks. Alpha holds, and the other phases go on, so a system in `ReadInput`
    /// can resume. A tick that pauses finishes, and the rest of its frame's ticks are dropped.
    pub fn set_paused(&mut self, paused: bool) {
        if paused {
            self.stepper.release_lock();
        }
        self.paused = paused;
    }

    /// Whether the running tick has run before, and is running again because of a restore, or
    /// because the game resumes.
    pub fn is_replay(&self) -> bool {
        self.running.is_some_and(|tick| tick.replay)
    }

    /// The app's accumulator, which knows the state of the rate lock and where all the time went.
    ///
    /// ```
    /// # let time = tickwork::EcsTime::default();
    /// let stepper = time.stepper();
    /// println!("locked: {}, drift: {} s", stepper.is_locked(), stepper.lock_drift());
    /// println!("lost to spills: {:?}", stepper.dropped());
    /// ```
    pub fn stepper(&self) -> &FixedStepper {
        self.simulation_view.as_ref().unwrap_or(&self.stepper)
    }
}

/// What the app calls, in the order of a frame. Ticks may also come outside any frame.
impl EcsTime {
    /// Adopts the app's settings. The calls below that take a config do so themselves.
    pub(crate) fn configure(&mut self, config: FixedConfig) {
        self.stepper.configure(config);
    }

    /// Changes the speed of the coming frame's ticks. Another delta would not do: the frame phases would
    /// see it, and the rate lock would round it away.
    pub(crate) fn throttle(&mut self, speed: f64) {
        self.throttle = speed;
    }

    /// Starts a frame. Called before `ReadInput`.
    #[inline]
    pub(crate) fn open_frame(&mut self, delta: Delta, config: FixedConfig) {
        let delta = delta.finite_or_zero();
        self.configure(config);
        // A panic may have left a tick unfinished.
        (self.running, self.simulation_view) = (None, None);
        self.frame = Frame::default();
        self.frame_count = self.frame_count.saturating_add(1);
        self.earlier_total = self.earlier_total.plus(self.frame_delta);
        self.unscaled_delta = delta;
        self.unscaled_total = self.unscaled_total.plus(delta);
        self.update_frame_delta();
    }

    /// Adds the frame to the accumulator, and returns the ticks due. Called after `ReadInput`, so
    /// that a pause or a scale set there applies to this frame.
    #[inline]
    pub(crate) fn settle_frame(&mut self, config: FixedConfig) -> u32 {
        self.configure(config);
        self.update_frame_delta();
        let scale = self.scale * std::mem::replace(&mut self.throttle, 1.0);
        if self.paused {
            return 0;
        }
        let spills = self.spills();
        let due = self.stepper.accumulate(self.unscaled_delta, scale);
        self.frame.spilled = self.spills() > spills;
        due
    }

    #[inline]
    pub(crate) fn begin_tick(&mut self, config: FixedConfig) {
        self.configure(config);
        self.stepper.begin_ticks(1);
        self.alpha_floor = 0.0;
        self.frame.ticks = self.frame.ticks.saturating_add(1);
        self.running =
            Some(Running { pace: Pace::PLAIN, replay: self.tick() <= self.highest_tick });
        self.highest_tick = self.highest_tick.max(self.tick());
        self.enter_simulation();
    }

    /// Hides the frame's figures, for a tick or for a change of the simulation's state between ticks.
    pub(crate) fn enter_simulation(&mut self) {
        let mut view = FixedStepper::new(self.stepper.config());
        view.rewind(self.simulated());
        self.simulation_view = Some(view);
        self.set_delta(self.step());
    }

    pub(crate) fn leave_simulation(&mut self) {
        self.simulation_view = None;
        self.set_delta(self.frame_delta);
    }

    /// Sets the delta that the next system sees. Outside a tick it does nothing.
    #[inline]
    pub(crate) fn set_pace(&mut self, pace: Pace) {
        if let Some(tick) = &mut self.running
            && tick.pace != pace
        {
            tick.pace = pace;
            self.set_delta(self.step().times(pace.every).split(pace.repeat));
        }
    }

    pub(crate) fn end_tick(&mut self) {
        self.running = None;
        self.leave_simulation();
    }

    /// Cancels the `ticks` that remain in this frame, after a tick has paused the game.
    pub(crate) fn drop_due_ticks(&mut self, ticks: u32) {
        self.stepper.drop_due(ticks);
    }

    /// Ends the frame's ticks and fixes its alpha. Called before `Update`. Ticks that were due and
    /// have not run are dropped.
    #[inline]
    pub(crate) fn close_frame(&mut self, config: FixedConfig) -> Frame {
        self.stepper.drop_due(u32::MAX);
        self.configure(config);
        let goes_back = self.tick() == self.drawn.0 && self.stepper.alpha() < self.drawn.1;
        self.alpha_floor = if goes_back { self.drawn.1 } else { 0.0 };
        self.frame.alpha = self.alpha();
        self.drawn = (self.tick(), self.frame.alpha);
        self.frame
    }

    pub(crate) fn clear_accumulator(&mut self) {
        self.stepper.set_accumulator(Duration::ZERO);
        (self.drawn.1, self.alpha_floor) = (0.0, 0.0);
    }

    pub(crate) fn simulated(&self) -> Simulated {
        self.stepper.simulated()
    }

    /// Sets the tick and the simulated time, for a restore. The pause, the scale, the accumulator,
    /// the lock and the wall-clock counters are not part of the simulation, and stay.
    pub(crate) fn rewind(&mut self, to: Simulated) {
        self.stepper.rewind(to);
    }

    /// Makes the ticks after the present one new again, so that none counts as a replay.
    pub(crate) fn forget_future(&mut self) {
        self.highest_tick = self.tick();
    }

    /// Makes the coming tick a replay, although it has run only in another app.
    pub(crate) fn replay_next_tick(&mut self) {
        self.highest_tick = self.highest_tick.max(self.tick() + 1);
    }

    /// Ticks up to this one are replays.
    pub(crate) fn highest_tick(&self) -> u64 {
        self.highest_tick
    }

    pub(crate) fn in_tick(&self) -> bool {
        self.running.is_some()
    }

    /// Whether a tick has run since the latest frame began.
    pub(crate) fn has_ticked_in_frame(&self) -> bool {
        self.frame.ticks > 0
    }

    /// Whether any frame has begun.
    pub(crate) fn has_frames(&self) -> bool {
        self.frame_count > 0
    }

    fn in_simulation(&self) -> bool {
        self.simulation_view.is_some()
    }

    pub(crate) fn step(&self) -> Delta {
        self.stepper.config().step()
    }

    /// The present frame's duration as given.
    pub(crate) fn frame_duration(&self) -> Delta {
        self.unscaled_delta
    }

    /// [`delta`](Self::delta) before it became a float.
    #[inline]
    pub(super) fn exact_delta(&self) -> Delta {
        self.delta
    }

    /// [`unscaled_delta`](Self::unscaled_delta) before it became a float.
    pub(super) fn exact_unscaled_delta(&self) -> Delta {
        if self.in_simulation() { self.delta } else { self.unscaled_delta }
    }

    fn update_frame_delta(&mut self) {
        let scale = if self.paused { 0.0 } else { self.scale };
        self.frame_delta = self.unscaled_delta.min(self.max_frame_delta).scaled(scale);
        self.set_delta(self.frame_delta);
    }

    fn set_delta(&mut self, delta: Delta) {
        self.delta = delta;
        self.delta_seconds = delta.as_secs_f32();
    }
}

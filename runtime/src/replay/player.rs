//! Runs an app on a recording, from a save to any tick.
//!
//! A save in the middle of a recording holds what the recorded build has reached. Another build may
//! never get there, so it starts only from the saves up to which it has played the same.

use std::ops::RangeInclusive;

use super::environment::{Comparison, is_of_this_program};
use super::layout::Layout;
use crate::app::App;
use crate::ecs::World;
use crate::game::input::{PlayerEntry, RawInput, TickInput};
use crate::replay::recording::{Kind, PlayerRecord, Recording, ReplayError, Save, SpanId};
use crate::save::{PatchReader, SaveError};

/// Loading a save costs about as much as this many ticks, and it makes the frame phases start anew.
const TICKS_PER_LOAD: u64 = 60;
/// How many ticks show, before the first jump, that a program still plays as it has recorded.
const TESTED_TICKS: u64 = 60;
/// How many names of a recording a build may lack before it counts as another game.
const MAX_UNKNOWN: usize = 256;

/// Where in a recording one app is.
#[derive(Default)]
pub(crate) struct Player {
    /// The tick whose end the app is at; `None` if that is unknown, as after an error.
    pub(crate) position: Option<(SpanId, u64)>,
    /// The tick since which each that was [played](Self::play) has ended with another checksum
    /// than the recorded one.
    pub(crate) diverged_at: Option<u64>,
    patches: PatchReader,
    usable: UsableSaves,
    /// `None` unless another program has made the recording.
    layout: Option<Layout>,
}

/// The keyframes that a seek may start from.
#[derive(Default)]
enum UsableSaves {
    /// All, since the app has made the recording itself.
    #[default]
    Own,
    /// All, since this program has made it, with the same constants and assets. But a static or a
    /// file may still differ, so a few ticks are tested first, and any difference ends this.
    OfThisProgram { is_tested: bool },
    /// In each span, those up to the latest tick at which this build has had the recorded checksum.
    Reached(Vec<(SpanId, u64)>),
}

/// The ticks of a range that the game has run. It fails if the range goes beyond the recording.
pub(crate) fn ticks_in<'a>(
    recording: &'a Recording,
    ticks: &RangeInclusive<u64>,
) -> Result<impl Iterator<Item = u64> + use<'a>, ReplayError> {
    let (from, to) = (*ticks.start(), *ticks.end());
    if from <= to && !(recording.first_tick()..=recording.end()).contains(&to) {
        return Err(recording.no_such_tick(to));
    }
    Ok(recording.run_ticks(from, to))
}

impl Player {
    /// For an app that has just been built, and a recording that it has not made. It tells the app's
    /// catalog of the systems that have been renamed since.
    pub(super) fn new(app: &mut App, recording: &Recording) -> Result<Self, ReplayError> {
        let mut player = Self { usable: UsableSaves::Reached(Vec::new()), ..Self::default() };
        if !is_of_this_program(recording, app.catalog())? {
            player.layout = Some(Layout::of(app, recording, recording.first_save().packed)?);
        } else if Comparison::new(app.world(), recording)?.suspects().is_empty() {
            player.usable = UsableSaves::OfThisProgram { is_tested: false };
        }
        Ok(player)
    }

    fn usable_save<'a>(
        &self,
        recording: &'a Recording,
        tick: u64,
    ) -> Result<Save<'a>, ReplayError> {
        let tick = tick - u64::from(recording.unfinished_tick() == Some(tick));
        let UsableSaves::Reached(reached) = &self.usable else {
            return recording.save_before(tick);
        };
        let start = recording.start_before(tick)?;
        // A keyframe would put what this build has added back to its default.
        let is_whole = self.layout.as_ref().is_none_or(Layout::has_nothing_new);
        match reached.iter().find(|it| it.0 == start.span && is_whole) {
            Some(&(_, reached)) => recording.save_before(tick.min(reached)),
            None => Ok(start),
        }
    }

    fn compares_each_tick(&self) -> bool {
        matches!(self.usable, UsableSaves::Reached(_))
    }

    pub(crate) fn seek(
        &mut self,
        app: &mut App,
        recording: &Recording,
        tick: u64,
    ) -> Result<(), ReplayError> {
        while !self.approach(app, recording, tick)? {}
        Ok(())
    }

    /// Loads one save or runs one tick on the way to `tick`. Returns whether the app is there.
    pub(crate) fn approach(
        &mut self,
        app: &mut App,
        recording: &Recording,
        tick: u64,
    ) -> Result<bool, ReplayError> {
        let save = self.usable_save(recording, tick)?;
        let near = save.tick.saturating_sub(TICKS_PER_LOAD)..=tick;
        match self.position.filter(|(span, now)| *span == save.span && near.contains(now)) {
            Some((_, now)) if now == tick => {}
            Some((_, now)) if self.compares_each_tick() => self.step(app, recording, now + 1)?,
            Some((_, now)) => _ = self.advance(app, recording, now + 1)?,
            None => {
                (self.position, self.diverged_at) = (None, None);
                load(app, recording, save.packed, save.tick)?;
                if save.is_keyframe && !app.world().is_silent() {
                    // A keyframe does not hold the previous copies, from which the next frame draws.
                    app.world_mut().copy_prev_now();
                }
                self.position = Some((save.span, save.tick));
            }
        }
        Ok(self.position == Some((save.span, tick)))
    }

    /// Runs one tick, and compares its checksum with the recorded one, unless it never ended.
    pub(crate) fn play(
        &mut self,
        app: &mut App,
        recording: &Recording,
        tick: u64,
    ) -> Result<(), ReplayError> {
        self.seek(app, recording, tick - 1)?;
        self.step(app, recording, tick)
    }

    /// [`play`](Self::play) for an app that is at the tick before.
    fn step(&mut self, app: &mut App, recording: &Recording, tick: u64) -> Result<(), ReplayError> {
        let Some(recorded) = self.advance(app, recording, tick)? else { return Ok(()) };
        let agrees = match &mut self.layout {
            None => app.checksum()? == recorded,
            Some(layout) => {
                layout.checksum(app.world())? == recorded
                    || (self.diverged_at.is_none() && layout.explain(app, recording, recorded)?)
            }
        };
        self.diverged_at = (!agrees).then_some(self.diverged_at.unwrap_or(tick));
        match (&mut self.usable, self.position) {
            (UsableSaves::OfThisProgram { .. }, _) if !agrees => self.distrust_saves(),
            (UsableSaves::Reached(all), Some((span, _))) if agrees => {
                match all.iter_mut().find(|it| it.0 == span) {
                    Some((_, reached)) => *reached = tick.max(*reached),
                    None => all.push((span, tick)),
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn distrust_saves(&mut self) {
        self.usable = UsableSaves::Reached(Vec::new());
    }

    /// Like [`seek`](Self::seek), but it also finds out whether the state is the recorded one. Only
    /// if it is not, the ticks run once more, to find the first that differs.
    pub(super) fn seek_and_compare(
        &mut self,
        app: &mut App,
        recording: &Recording,
        tick: u64,
    ) -> Result<(), ReplayError> {
        self.test_before_jump(app, recording, tick)?;
        self.seek(app, recording, tick)?;
        if self.compares_each_tick() {
            return Ok(());
        }
        let checksum = app.checksum()?;
        if recording.checksum(tick).is_none_or(|recorded| recorded == checksum) {
            self.diverged_at = None;
            return Ok(());
        }
        if !matches!(self.usable, UsableSaves::Own) {
            self.distrust_saves();
        }
        let saved = self.usable_save(recording, tick)?.tick;
        self.position = None;
        self.seek(app, recording, saved)?;
        (saved + 1..=tick).try_for_each(|tick| self.play(app, recording, tick))
    }

    /// Before the first use of a keyframe, plays the first ticks of its span. If `tick` is so near the
    /// keyframe that hardly any would run after it, this also plays up to the keyframe.
    fn test_before_jump(
        &mut self,
        app: &mut App,
        recording: &Recording,
        tick: u64,
    ) -> Result<(), ReplayError> {
        let save = self.usable_save(recording, tick)?;
        let UsableSaves::OfThisProgram { is_tested: is_tested @ false } = &mut self.usable else {
            return Ok(());
        };
        let start = recording.start_before(save.tick)?.tick;
        if save.tick == start {
            return Ok(());
        }
        *is_tested = true;
        let mut ticks = vec![start + 1..=save.tick.min(start + TESTED_TICKS)];
        if tick - save.tick < TESTED_TICKS {
            let earlier = recording.save_before(save.tick - 1)?.tick;
            ticks.push(earlier.max(*ticks[0].end()) + 1..=save.tick);
        }
        ticks.into_iter().flatten().try_for_each(|tick| self.play(app, recording, tick))?;
        // From here the seek goes as any later one would.
        self.position = None;
        Ok(())
    }

    /// Runs one tick in an app that is at the tick before, and returns its recorded checksum.
    fn advance(
        &mut self,
        app: &mut App,
        recording: &Recording,
        tick: u64,
    ) -> Result<Option<u64>, ReplayError> {
        let (span, _) = self.position.take().expect("the app is at the tick before");
        let (entries, checksum) = recording.run_of(tick)?;
        let mut input: &[u8] = &[];
        for entry in entries {
            match entry.kind {
                Kind::Replace => load(app, recording, entry.payload, tick - 1)?,
                Kind::Patch => {
                    let (world, catalog) = app.world_and_catalog();
                    self.patches.apply(
                        &recording.unpack(entry.payload, catalog.limit)?,
                        world,
                        catalog,
                    )?;
                    check_tick(app, tick - 1)?;
                }
                Kind::Input => input = entry.payload,
                _ => {}
            }
        }
        app.play_tick(&decode_input(app.world(), recording, input)?);
        self.position = Some((span, tick));
        Ok(checksum)
    }
}

/// Loads a save without whatever this build no longer has, so that a changed build can be compared.
pub(super) fn load(
    app: &mut App,
    recording: &Recording,
    packed: &[u8],
    tick: u64,
) -> Result<(), ReplayError> {
    let save = recording.unpack(packed, app.catalog().limit)?;
    while let Err(error) = app.load(&save) {
        let ignored = &mut app.world_and_catalog().1.ignored;
        match error {
            SaveError::Unknown(name) if ignored.len() < MAX_UNKNOWN => ignored.push(name),
            error => return Err(error.into()),
        }
    }
    check_tick(app, tick)
}

fn check_tick(app: &App, expected: u64) -> Result<(), ReplayError> {
    match app.world().time().tick() {
        found if found == expected => Ok(()),
        found => {
            Err(ReplayError::Corrupt(format!("its state at tick {expected} is of tick {found}")))
        }
    }
}

/// A recorded tick's input, for the types of input and the actions that this build has.
pub(super) fn decode_input(
    world: &World,
    recording: &Recording,
    payload: &[u8],
) -> Result<TickInput, ReplayError> {
    let mut players = Vec::new();
    for record in PlayerRecord::decode_all(payload) {
        let PlayerRecord { actions, player, input } = record?;
        let unnamed = || ReplayError::Corrupt("it uses an input that it has not named".to_owned());
        let actions = recording.actions().get(actions).ok_or_else(unnamed)?;
        // Another game in the same program may have actions of this name, and its input has no value.
        let named =
            world.input_actions().filter(|it| world.slots().entry(it.0).label == actions.input);
        if let Some((slot, present)) = named.max_by_key(|it| world.slots()[it.0].is_filled()) {
            let input = renumbered(&input, &actions.names, present);
            players.push(PlayerEntry { slot, player, input });
        }
    }
    Ok(TickInput { players })
}

/// Actions go by name, so that a build can add, drop and reorder them.
fn renumbered(input: &RawInput, recorded: &[String], present: &[&str]) -> RawInput {
    let renumber = |action: u8| {
        let name = recorded.get(usize::from(action))?;
        (0_u8..).zip(present).find(|it| it.1 == name).map(|it| it.0)
    };
    let buttons = input.buttons.map(|bits| {
        let set = (0..64).filter(|action| bits >> action & 1 != 0);
        set.filter_map(renumber).fold(0, |bits, action| bits | 1 << action)
    });
    let values = input.values.each_ref().map(|values| {
        values.iter().filter_map(|&(action, value)| Some((renumber(action)?, value))).collect()
    });
    RawInput { buttons, values }
}

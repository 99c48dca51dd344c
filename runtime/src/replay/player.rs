//! Runs an app on a recording, from the nearest save to any tick.

use std::ops::RangeInclusive;

use crate::app::App;
use crate::ecs::World;
use crate::game::input::{PlayerEntry, RawInput, TickInput};
use crate::replay::recording::{Kind, PlayerRecord, Recording, ReplayError, SpanId};
use crate::save::{PatchReader, SaveError};

/// Loading a save costs about as much as this many ticks, and it makes the frame phases start anew.
const TICKS_PER_LOAD: u64 = 60;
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
        let save =
            recording.save_before(tick - u64::from(recording.unfinished_tick() == Some(tick)))?;
        let near = save.tick.saturating_sub(TICKS_PER_LOAD)..=tick;
        match self.position.filter(|(span, now)| *span == save.span && near.contains(now)) {
            Some((_, now)) if now == tick => {}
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
        if let Some(recorded) = self.advance(app, recording, tick)? {
            let differs = recorded != app.checksum()?;
            self.diverged_at = differs.then_some(self.diverged_at.unwrap_or(tick));
        }
        Ok(())
    }

    /// Like [`seek`](Self::seek), but it also finds out whether the state is the recorded one. Only
    /// if it is not, the ticks run once more, to find the first that differs.
    pub(super) fn seek_and_compare(
        &mut self,
        app: &mut App,
        recording: &Recording,
        tick: u64,
    ) -> Result<(), ReplayError> {
        self.seek(app, recording, tick)?;
        let checksum = app.checksum()?;
        if recording.checksum(tick).is_none_or(|recorded| recorded == checksum) {
            self.diverged_at = None;
            return Ok(());
        }
        let saved = recording.save_before(tick)?.tick;
        self.position = None;
        self.seek(app, recording, saved)?;
        (saved + 1..=tick).try_for_each(|tick| self.play(app, recording, tick))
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
fn load(app: &mut App, recording: &Recording, packed: &[u8], tick: u64) -> Result<(), ReplayError> {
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
fn decode_input(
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

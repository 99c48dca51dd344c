//! The requests that change the game: pausing, stepping, editing and rewinding.

use super::answer::{NoAnswer, refused};
use super::edit::edit;
use super::history;
use super::past::Turn;
use super::protocol::{Control, TabId};
use super::view::{PAST_IS_READ_ONLY, Views};

impl Control {
    /// `at` is the past tick that the asking tab shows.
    pub(super) fn carry_out(
        self,
        turn: &mut Turn<'_>,
        at: Option<u64>,
        views: &mut Views,
        tab: TabId,
    ) -> Result<(), NoAnswer> {
        match self {
            Self::Pause { paused } => turn.app.world_mut().time_mut().set_paused(paused),
            Self::Step { ticks } => {
                // A tool does not hear of the ticks that it runs itself.
                for _ in 0..ticks {
                    history::follow(views.tracks(), turn.app, &mut |app| app.step(1));
                }
                turn.app.world_mut().time_mut().set_paused(true);
            }
            Self::Edit { .. } if at.is_some() => return refused(PAST_IS_READ_ONLY),
            Self::Edit { target, text } => edit(turn.app.world_mut(), &target, &text)?,
            Self::Rewind { tick } => {
                let past = &mut views.of(tab).past;
                past.reach(turn, tick)?;
                // The snapshot was taken in silent mode, so its lineage is that of the present. After
                // a restore of it the frame phases would keep too much, so the game goes back by a load.
                let save = turn.replay(|app, _| {
                    app.restore(&past.cursor.snapshot)?;
                    Ok(app.save()?)
                })?;
                turn.app.load(&save)?;
                turn.app.world_mut().copy_prev_now();
            }
        }
        Ok(())
    }
}

//! "When was this first true?": runs a search at the end of each recorded tick, until it finds an entity.

use serde_json::json;

use super::names::Names;
use super::query::Query;
use super::syntax;
use crate::ecs::{Entity, World};
use crate::inspector::answer::{Answer, NoAnswer};
use crate::inspector::past::{Cursor, Turn};
use crate::inspector::values::link;
use crate::replay::Recording;

pub(in crate::inspector) struct FirstMatch {
    text: String,
    query: Query,
    cursor: Cursor,
    /// The tick to search next. No earlier one has a match.
    next: u64,
    /// The first tick that was replayed otherwise than it was played.
    diverged: Option<u64>,
}

impl FirstMatch {
    /// Goes on with the search in `begun`, if that is for this text and the game has undone none of
    /// its ticks. A search that is not over is left there.
    pub(in crate::inspector) fn answer(
        begun: &mut Option<Self>,
        turn: &mut Turn<'_>,
        text: String,
    ) -> Answer {
        let recording = turn.recording()?;
        let last = recording.last_tick().min(turn.present());
        let goes_on = |it: &Self| it.text == text && it.cursor.tick(recording).is_some();
        let mut search = if let Some(search) = begun.take().filter(goes_on) {
            search
        } else {
            let names = Names::of([turn.app.world(); 2]).recorded();
            let query = syntax::parse(&text, &names).map_err(NoAnswer::Refused)?;
            let next = recording.first_tick();
            Self { text, query, cursor: Cursor::default(), next, diverged: None }
        };

        let Self { query, cursor, next, diverged, .. } = &mut search;
        let mut found = None;
        let is_over = cursor.run(turn, |player, app, recording| {
            if player.position.is_some_and(|(_, tick)| tick + 1 == *next)
                && is_run(recording, *next)
            {
                player.play(app, recording, *next)?;
                *diverged = diverged.or(player.diverged_at);
            } else if !player.approach(app, recording, *next)? {
                return Ok(false);
            }
            found = any_match(query, app.world());
            if found.is_some() {
                return Ok(true);
            }
            let Some(run) = recording.run_ticks(*next + 1, last).next() else { return Ok(true) };
            // After a jump, the tick that the game has loaded comes first.
            *next = (run - 1).max(*next + 1);
            Ok(false)
        })?;
        let hint = if is_over && found.is_none() { query.hint() } else { Ok(None) };
        let answer = json!({
            "is_over": is_over,
            "tick": next,
            "entity": found.map(link),
            "hint": hint.map_err(NoAnswer::Refused)?,
            "diverged": diverged,
        });
        *begun = (!is_over).then_some(search);
        Ok(answer.into())
    }
}

fn is_run(recording: &Recording, tick: u64) -> bool {
    recording.run_ticks(tick, tick).next().is_some()
}

fn any_match(query: &mut Query, world: &World) -> Option<Entity> {
    world.storage().simulation_tables().find_map(|table| {
        let mut entities = table.entities().iter().copied();
        match query.verdict(world, table) {
            Some(holds) => entities.next().filter(|_| holds),
            None => entities.find(|&entity| query.matches(world, entity)),
        }
    })
}

//! What is kept for each tab of the browser, so that no tab disturbs another's work.

use std::time::{Duration, Instant};

use super::answer::Answer;
use super::history::{Track, Tracks};
use super::map::Map;
use super::past::{Past, Source, Turn};
use super::protocol::{Look, TabId, Trace};
use super::search::{self, FirstMatch, Search};
use super::titles::{Titles, Titling};
use super::{details, lists};

pub(super) const PAST_IS_READ_ONLY: &str =
    "the past cannot be edited; rewind the game to this tick first";

const MAX_VIEWS: usize = 8;
/// A tab that has been closed or hidden asks nothing, and after this long it costs nothing either.
const KEPT_UNUSED: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(super) struct View {
    pub(super) past: Past,
    search: Search,
    map: Map,
    tracks: Tracks,
    first_match: Option<FirstMatch>,
}

impl View {
    /// `read_only` is why nothing can be edited, if that is so.
    pub(super) fn look(
        &mut self,
        turn: &mut Turn<'_>,
        at: Option<u64>,
        look: Look,
        titles: &mut Titles,
        read_only: Option<&'static str>,
    ) -> Answer {
        // The app that plays a file is not at that file's last tick.
        let at = at.or(matches!(turn.source, Source::File(_)).then(|| turn.present()));
        if let Some(tick) = at {
            self.past.reach(turn, tick)?;
        }
        let (live, deadline) = (turn.app.world(), turn.deadline);
        let world = if at.is_some() { &self.past.world } else { live };
        match look {
            Look::Entities { search, sight } => {
                self.search.aim(&search, at, world);
                self.search.advance([world, live], deadline)?;
                Ok(lists::entities(&mut self.search, &sight, &mut Titling::new(world, titles))
                    .into())
            }
            Look::Completions { search } => Ok(search::completions(&search, [world, live]).into()),
            Look::Map { search, up } => {
                self.search.aim(&search, at, world);
                self.map.draw([world, live], (at, up), &mut self.search, deadline)
            }
            Look::Singletons => Ok(lists::singletons(world).into()),
            Look::Types => Ok(lists::types(world).into()),
            Look::Details { entity: Some(id), pages, .. } => {
                details::of_entity(&mut Titling::new(world, titles), id.0, &pages, at.is_some())
            }
            Look::Details { name, pages, .. } => {
                details::of_singleton(world, name.unwrap_or_default(), &pages)
            }
            Look::Field { target } => {
                let read_only = read_only.or(at.map(|_| PAST_IS_READ_ONLY));
                Ok(details::of_field(world, &target, read_only).into())
            }
        }
    }

    pub(super) fn trace(&mut self, turn: &mut Turn<'_>, at: Option<u64>, trace: Trace) -> Answer {
        let shown = at.unwrap_or(u64::MAX).min(turn.present());
        match trace {
            Trace::History { target, from, to } => self.tracks.history(turn, &target, from..=to),
            Trace::Life { entity, replays } => self.tracks.life(turn, entity.0, shown, replays),
            Trace::Trail { entity, ticks, replays } => {
                self.tracks.trail(turn, entity.0, shown.saturating_sub(ticks)..=shown, replays)
            }
            Trace::FirstMatch { search } => FirstMatch::answer(&mut self.first_match, turn, search),
        }
    }
}

/// Each tab's view, and when the tab last asked for something. The latest to ask is last.
#[derive(Default)]
pub(super) struct Views(Vec<(TabId, Instant, Box<View>)>);

impl Views {
    pub(super) fn of(&mut self, tab: TabId) -> &mut View {
        let view = match self.0.iter().position(|it| it.0 == tab) {
            Some(at) => self.0.remove(at).2,
            None => Box::default(),
        };
        if self.0.len() == MAX_VIEWS {
            self.0.remove(0);
        }
        &mut self.0.push_mut((tab, Instant::now(), view)).2
    }

    pub(super) fn close_unused(&mut self, now: Instant) {
        self.0.retain(|(_, used, _)| now.duration_since(*used) < KEPT_UNUSED);
    }

    /// All that some tab follows over time.
    pub(super) fn tracks(&mut self) -> impl Iterator<Item = &mut Track> {
        self.0.iter_mut().flat_map(|(.., view)| view.tracks.iter_mut())
    }
}

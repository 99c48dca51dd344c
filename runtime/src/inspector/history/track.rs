//! What is known of one subject's past.
//!
//! From the moment that it is asked for, a track follows the game's own ticks, which costs next to
//! nothing. Only for the ticks before that must it replay the recording.

use std::ops::RangeInclusive;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::subject::{Change, State, Subject, Watcher};
use crate::app::App;
use crate::ecs::World;
use crate::inspector::past::{Cursor, Source, Turn};
use crate::replay::{Recording, ReplayError};
use crate::schedule::{Observer, Writer};

/// A track with more changes than this begins anew. Within one range it replays up to half as many.
const MAX_CHANGES: usize = 1 << 16;

/// Each change in the ticks after `from` and up to `to`.
pub(super) struct Stretch {
    pub(super) from: u64,
    pub(super) to: u64,
    /// The subject at the end of `from`.
    pub(super) start: State,
    pub(super) changes: Vec<Change>,
}

impl Stretch {
    fn starting(subject: &Subject, world: &World) -> Self {
        let (now, start) = (world.time().tick(), subject.read(world).map(Arc::new));
        Self { from: now, to: now, start, changes: Vec::new() }
    }

    /// How many of the changes are in the ticks up to this one.
    fn count_up_to(&self, tick: u64) -> usize {
        self.changes.partition_point(|change| change.tick <= tick)
    }

    /// The subject at the end of a tick.
    pub(super) fn state_at(&self, tick: u64) -> &State {
        self.changes[..self.count_up_to(tick)].last().map_or(&self.start, |change| &change.after)
    }

    fn watcher(&self, subject: &Subject) -> Watcher {
        Watcher {
            subject: subject.clone(),
            last: self.state_at(self.to).clone(),
            found: Vec::new(),
        }
    }

    fn add_tick(&mut self, watcher: Watcher) {
        self.changes.extend(watcher.found);
        self.to += 1;
    }

    /// Adds the stretch that begins where this one ends.
    fn append(&mut self, next: Self) {
        // `next` began between two ticks, and by then the host may have changed the subject. If it has
        // no tick yet, its first will show that.
        if next.to > next.from && *self.state_at(self.to) != next.start {
            self.changes.push(Change {
                tick: self.to + 1,
                writer: Writer::HOST,
                after: next.start,
            });
        }
        self.changes.extend(next.changes);
        self.to = next.to;
    }

    /// The part that lies within some ticks, if any does.
    fn within(&self, ticks: &RangeInclusive<u64>) -> Option<Self> {
        let (from, to) = (self.from.max(*ticks.start()), self.to.min(*ticks.end()));
        let changes = self.changes.get(self.count_up_to(from)..self.count_up_to(to));
        let changes = changes.filter(|_| from <= to)?.to_owned();
        Some(Self { from, to, start: self.state_at(from).clone(), changes })
    }
}

/// In the order of their ticks. No two touch.
#[derive(Default)]
struct Stretches(Vec<Stretch>);

/// The next thing that a replay must do to cover some ticks.
enum Gap {
    /// Begin a stretch at this tick.
    At(u64),
    /// Run the tick after the stretch with this index.
    After(usize),
}

impl Stretches {
    fn index_at(&self, tick: u64) -> Option<usize> {
        self.0.iter().position(|it| (it.from..=it.to).contains(&tick))
    }

    /// `None` if the ticks are covered, as far as the recording holds them.
    fn first_gap(&self, recording: &Recording, ticks: &RangeInclusive<u64>) -> Option<Gap> {
        let (from, to) = (*ticks.start(), recording.last_tick().min(*ticks.end()));
        let Some(index) = self.index_at(from) else {
            return recording.checksum(from).map(|_| Gap::At(from));
        };
        let known = &self.0[index];
        let has_room = known.changes.len() - known.count_up_to(from) < MAX_CHANGES / 2;
        let goes_on = recording.run_ticks(known.to + 1, to).next() == Some(known.to + 1);
        (has_room && goes_on).then_some(Gap::After(index))
    }

    fn insert(&mut self, stretch: Stretch) {
        self.0.insert(self.0.partition_point(|it| it.from < stretch.from), stretch);
    }

    /// Must be called when a stretch has grown by a tick.
    fn join_after(&mut self, index: usize) {
        if self.0.get(index + 1).is_some_and(|next| next.from == self.0[index].to) {
            let next = self.0.remove(index + 1);
            self.0[index].append(next);
        }
    }
}

pub(in crate::inspector) struct Track {
    pub(super) subject: Subject,
    stretches: Stretches,
    cursor: Cursor,
    /// The first tick that was replayed otherwise than it was played.
    pub(super) diverged: Option<u64>,
}

impl Track {
    /// The track in `slot`, or a new one if that follows another subject. It reaches to the present.
    pub(super) fn of<'t>(
        slot: &'t mut Option<Self>,
        subject: Subject,
        turn: &Turn<'_>,
    ) -> &'t mut Self {
        slot.take_if(|track| track.subject != subject);
        let (stretches, cursor) = Default::default();
        let track = slot.get_or_insert(Self { subject, stretches, cursor, diverged: None });
        match turn.source {
            Source::Own => _ = track.up_to_date(turn.app.world()),
            Source::File(_) => track.forget_if_full(),
        }
        track
    }

    fn forget_if_full(&mut self) {
        if self.stretches.0.iter().map(|it| it.changes.len() + 1).sum::<usize>() > MAX_CHANGES {
            self.stretches.0.clear();
        }
    }

    /// Forgets the ticks that the game has undone, and returns the stretch that ends at the present.
    fn up_to_date(&mut self, world: &World) -> &mut Stretch {
        self.forget_if_full();
        let (now, all) = (world.time().tick(), &mut self.stretches.0);
        self.diverged.take_if(|tick| *tick > now);
        // One that began at this tick may start from an edit that has been undone with the later ticks.
        all.retain(|it| it.from < now || it.to <= now);
        match all.last_mut() {
            Some(last) if last.to > now => {
                last.changes.truncate(last.count_up_to(now));
                last.to = now;
            }
            Some(last) if last.to == now => {}
            _ => all.push(Stretch::starting(&self.subject, world)),
        }
        all.last_mut().expect("one ends at the present")
    }

    pub(super) fn stretch_at(&self, tick: u64) -> Option<&Stretch> {
        self.stretches.index_at(tick).map(|index| &self.stretches.0[index])
    }

    pub(super) fn within(&self, ticks: &RangeInclusive<u64>) -> Vec<Stretch> {
        self.stretches.0.iter().filter_map(|stretch| stretch.within(ticks)).collect()
    }

    pub(super) fn has_gap(&self, turn: &Turn<'_>, ticks: &RangeInclusive<u64>) -> bool {
        turn.recording().is_ok_and(|it| self.stretches.first_gap(it, ticks).is_some())
    }

    /// Replays those of the ticks that it does not know, for as long as the turn lasts.
    pub(super) fn fill(
        &mut self,
        turn: &mut Turn<'_>,
        ticks: &RangeInclusive<u64>,
    ) -> Result<(), ReplayError> {
        if !self.has_gap(turn, ticks) {
            return Ok(());
        }
        let Self { subject, stretches, cursor, diverged } = self;
        let outcome = cursor.run(turn, |player, app, recording| {
            match stretches.first_gap(recording, ticks) {
                None => return Ok(true),
                Some(Gap::At(tick)) if player.approach(app, recording, tick)? => {
                    stretches.insert(Stretch::starting(subject, app.world()));
                }
                Some(Gap::After(index))
                    if player.approach(app, recording, stretches.0[index].to)? =>
                {
                    let stretch = &mut stretches.0[index];
                    let (watcher, played) = app.observed(stretch.watcher(subject), |app| {
                        player.play(app, recording, stretch.to + 1)
                    });
                    played?;
                    stretch.add_tick(watcher);
                    stretches.join_after(index);
                    *diverged = diverged.iter().copied().chain(player.diverged_at).min();
                }
                Some(_) => {}
            }
            Ok(false)
        });
        outcome.map(drop)
    }
}

/// The watchers of a tick of the game's own.
struct Live {
    watchers: Vec<Watcher>,
    /// The observer that was there before, such as the sync test's. It must miss nothing.
    outer: Option<Box<dyn Observer>>,
    spent: Duration,
}

impl Observer for Live {
    fn after(&mut self, writer: Writer, world: &World) {
        self.outer.iter_mut().for_each(|outer| outer.after(writer, world));
        self.look(writer, world);
    }
}

impl Live {
    fn look(&mut self, writer: Writer, world: &World) {
        let began = Instant::now();
        self.watchers.iter_mut().for_each(|watcher| watcher.after(writer, world));
        self.spent += began.elapsed();
    }
}

/// Calls `run`, which must run one tick, and adds that tick to each track. Returns what that has cost.
pub(in crate::inspector) fn follow<'t>(
    tracks: impl Iterator<Item = &'t mut Track>,
    app: &mut App,
    run: &mut dyn FnMut(&mut App),
) -> Duration {
    let (stretches, watchers): (Vec<_>, Vec<_>) = tracks
        .map(|track| {
            let subject = track.subject.clone();
            let stretch = track.up_to_date(app.world());
            let watcher = stretch.watcher(&subject);
            (stretch, watcher)
        })
        .unzip();
    if watchers.is_empty() {
        run(app);
        return Duration::ZERO;
    }
    let mut live = Live { watchers, outer: app.executor.observer.take(), spent: Duration::ZERO };
    live.look(Writer::HOST, app.world());
    let (live, outcome) = app.observed(live, |app| catch_unwind(AssertUnwindSafe(|| run(app))));
    app.executor.observer = live.outer;
    outcome.unwrap_or_else(|panic| resume_unwind(panic));
    stretches.into_iter().zip(live.watchers).for_each(|(stretch, it)| stretch.add_tick(it));
    live.spent
}

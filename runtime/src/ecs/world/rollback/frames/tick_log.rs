//! What the recent ticks have given to the frame phases, so that a replay gives nothing twice.
//!
//! The log has an entry, with a hash, for each event and each display entity that a tick has produced.
//! When a tick runs again, each thing that it produces looks for an entry of that tick with the same
//! hash, and *claims* it. An entry can be claimed once in each run, so a third equal event is new if
//! the earlier runs sent two. A thing that finds no entry is new, and goes to the frame phases.
//!
//! An entry that a run leaves unclaimed is kept, since the frame phases have had its event, and the
//! next correction may produce that event again.

use std::collections::VecDeque;

use crate::ecs::entity::Entity;

/// How many of the latest ticks the log covers.
pub(crate) const TICKS_KEPT: u64 = 128;
/// An entry is forgotten after this many replays in a row have left it unclaimed. That bounds the
/// log of a game that replays the same ticks for ever, with other input each time.
const MAX_MISSES: u8 = 16;
/// Reserved at once, so that a small game does not allocate while its log fills.
const INITIAL_CAPACITY: usize = 1024;

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    tick: u64,
    hash: u64,
    /// How many runs of the tick have begun since one produced this. 0 if the present run has.
    misses: u8,
    /// For a display entity: the one that the frame phases know.
    pub(crate) entity: Option<Entity>,
}

#[derive(Default)]
pub(crate) struct TickLog {
    /// Sorted by tick. Those of the running tick are in `earlier` and `added` instead.
    entries: VecDeque<Entry>,
    /// The oldest tick that the log covers.
    first_tick: Option<u64>,
    /// The running tick, if the log covers it.
    running: Option<u64>,
    /// The entries from the running tick's earlier runs, sorted by hash.
    earlier: Vec<Entry>,
    /// The entries for what the running tick has produced for the first time.
    added: Vec<Entry>,
}

impl TickLog {
    /// For a replayed tick, moves its entries to `earlier`. For a live one, forgets the ticks that
    /// are now too old.
    pub(crate) fn begin_tick(&mut self, tick: u64, is_replay: bool) {
        if is_replay {
            self.running = self.covers(tick).then_some(tick);
            let rows =
                self.start_of(tick)..self.entries.partition_point(|entry| entry.tick <= tick);
            if rows.is_empty() {
                return;
            }
            let missed = |entry: Entry| Entry { misses: entry.misses + 1, ..entry };
            self.earlier.extend(self.entries.drain(rows).map(missed));
            self.earlier.sort_unstable_by_key(|entry| (entry.hash, entry.entity));
        } else {
            // Entries from this tick on are of a future that `forget_future` has given up.
            self.entries.truncate(self.start_of(tick));
            let oldest = tick.saturating_sub(TICKS_KEPT - 1);
            self.entries.drain(..self.start_of(oldest));
            self.first_tick = Some(self.first_tick.unwrap_or(tick).clamp(oldest, tick));
            self.running = Some(tick);
        }
    }

    /// Whether the log knows what the earlier runs of this tick have produced.
    pub(crate) fn covers(&self, tick: u64) -> bool {
        self.first_tick.is_some_and(|first| first <= tick)
    }

    fn start_of(&self, tick: u64) -> usize {
        self.entries.partition_point(|entry| entry.tick < tick)
    }

    /// Whether a tick is running, and the log covers it.
    #[inline]
    pub(crate) fn is_recording(&self) -> bool {
        self.running.is_some()
    }

    /// Records that the running tick has produced something with this hash. Returns its entry if an
    /// earlier run produced it too.
    pub(crate) fn record(&mut self, hash: u64, entity: Option<Entity>) -> Option<&mut Entry> {
        let tick = self.running?;
        // Equal entries are claimed from left to right, so the list stays sorted by this key.
        let at = self.earlier.partition_point(|it| (it.hash, it.misses > 0) < (hash, true));
        let Some(entry) = self.earlier.get_mut(at).filter(|entry| entry.hash == hash) else {
            self.added.push(Entry { tick, hash, misses: 0, entity });
            return None;
        };
        entry.misses = 0;
        Some(entry)
    }

    /// Puts the running tick's entries back among the others.
    #[inline]
    pub(crate) fn end_tick(&mut self) {
        let Some(tick) = self.running.take() else { return };
        if self.earlier.is_empty() && self.added.is_empty() {
            return;
        }
        if self.entries.capacity() == 0 && !self.added.is_empty() {
            self.entries.reserve(INITIAL_CAPACITY);
        }
        // To insert before the later ticks, rotate those to the front, append, and rotate back.
        let later = self.entries.len() - self.start_of(tick);
        self.entries.rotate_right(later);
        let earlier = self.earlier.drain(..).filter(|entry| entry.misses < MAX_MISSES);
        self.entries.extend(earlier.chain(self.added.drain(..)));
        self.entries.rotate_left(later);
    }
}

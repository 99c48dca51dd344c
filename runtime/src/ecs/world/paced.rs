//! Lets the input and the calendar tell each system what is new since *that system* last ran.
//!
//! A system with `every` skips ticks, and one under `repeat` runs several times in each. When the
//! schedule is made, the world learns which singletons such systems read. Each of those singletons
//! then collects what happens between two runs, once for each [`Rhythm`], and the executor tells it
//! which kind of run comes next. A game without such a system collects nothing.

use std::any::TypeId;

use super::{SlotId, World};
use crate::order::Rhythm;
use crate::time::Pace;

/// A run of a system in a tick, by what is new to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RunKind {
    /// This tick is new to it.
    EachTick,
    /// So are the ticks that it has skipped.
    Slow(Rhythm),
    /// It has run in this tick already, so nothing is.
    Repetition,
}

/// The singletons that are read under `every` or `repeat`, each with a rhythm of its readers.
#[derive(Default)]
pub(crate) struct PacedReaders(Vec<(Option<TypeId>, Rhythm)>);

impl PacedReaders {
    /// The rhythms of the systems with `every` that may read a singleton. One may come twice.
    fn slow(&self, singleton: TypeId) -> impl Iterator<Item = Rhythm> {
        let readers = self.0.iter().filter(move |(read, _)| read.is_none_or(|it| it == singleton));
        readers.map(|&(_, rhythm)| rhythm).filter(|&rhythm| rhythm != Rhythm::EACH_TICK)
    }

    /// The same for the type `S`, each once.
    #[inline]
    pub(crate) fn rhythms<S: 'static>(&self) -> impl Iterator<Item = Rhythm> {
        let all = || self.slow(TypeId::of::<S>());
        let firsts = all().enumerate().filter(move |&(at, it)| all().take(at).all(|r| r != it));
        firsts.map(|(_, rhythm)| rhythm)
    }
}

impl World {
    /// Records that something with this pace reads a type or, with `None`, the whole world.
    pub(crate) fn add_paced_reader(&mut self, read: Option<TypeId>, pace: Pace) {
        let reader = (read, Rhythm { every: pace.every, offset: pace.offset });
        let mut types =
            self.slots.with_frame_callback().iter().map(|&it| self.slots[it].data_type());
        let tells_news = read.is_none()
            || types.any(|data| Some(data.info.id) == read && data.callbacks.set_run.is_some());
        if pace != Pace::PLAIN && tells_news && !self.paced.0.contains(&reader) {
            self.paced.0.push(reader);
        }
    }

    /// The singleton in a slot, to change, and the rhythms of the systems that read it.
    #[inline]
    pub(crate) fn slot_and_rhythms<S: 'static>(
        &mut self,
        slot: SlotId,
    ) -> (&mut S, impl Iterator<Item = Rhythm>) {
        (self.slots[slot].get_mut().expect("the slot has a default"), self.paced.rhythms::<S>())
    }

    /// Tells the clock and those singletons of the systems that run next.
    #[inline]
    pub(crate) fn set_pace(&mut self, pace: Pace, is_repetition: bool) {
        self.time_mut().set_pace(pace);
        if !self.paced.0.is_empty() {
            self.set_run(Rhythm { every: pace.every, offset: pace.offset }, is_repetition);
        }
    }

    fn set_run(&mut self, rhythm: Rhythm, is_repetition: bool) {
        for index in 0..self.slots.with_frame_callback().len() {
            let slot = self.slots.with_frame_callback()[index];
            let data = self.slots[slot].data_type();
            if let Some(set_run) = data.callbacks.set_run
                && self.slots[slot].is_filled()
            {
                let run = if is_repetition {
                    RunKind::Repetition
                } else if self.paced.slow(data.info.id).any(|it| it == rhythm) {
                    RunKind::Slow(rhythm)
                } else {
                    RunKind::EachTick
                };
                set_run(self, slot, run);
            }
        }
    }
}

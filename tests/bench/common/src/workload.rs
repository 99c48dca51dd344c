//! A row of a table: what is measured, and what tickwork aims for.

use crate::measure::{Effort, Engine, Entry, Figures, race};

/// Whose figure tickwork's is divided into.
#[derive(Debug, Clone, Copy)]
pub enum Rival {
    BestPeer,
    Only(Engine),
    Baseline,
}

#[derive(Debug, Clone, Copy)]
pub enum Target {
    None,
    /// At least this many times as fast as the rival.
    Faster(f64),
    /// Taking at most this many times as long as the rival.
    Within(f64),
    /// A figure no higher than this.
    AtMost(f64),
}

pub struct Workload {
    pub name: String,
    pub title: String,
    /// How many entities or systems one run covers.
    pub items: usize,
    pub rival: Rival,
    pub target: Target,
    pub measure: Box<dyn Fn(Effort) -> Result<Figures, String>>,
}

impl Workload {
    /// A workload timed per item, of which one run covers `items`.
    pub fn timed(
        name: impl Into<String>,
        title: impl Into<String>,
        items: usize,
        entries: impl Fn() -> Vec<Entry> + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            title: title.into(),
            items,
            rival: Rival::BestPeer,
            target: Target::None,
            measure: Box::new(move |effort| race(items, entries(), effort)),
        }
    }

    #[must_use]
    pub fn aim(self, target: Target, rival: Rival) -> Self {
        Self { rival, target, ..self }
    }
}

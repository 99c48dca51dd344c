//! A row of a table: what is measured.

use crate::measure::{Effort, Entry, Figures, race};

pub struct Workload {
    pub name: String,
    pub title: String,
    /// How many entities or systems one run covers.
    pub items: usize,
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
            measure: Box::new(move |effort| race(items, entries(), effort)),
        }
    }
}

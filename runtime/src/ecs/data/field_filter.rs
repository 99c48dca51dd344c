//! Checksums that leave out some fields, as a build that did not have those fields took them.
//!
//! A `Checksummer` only has a flag for this, and the filter is in a thread-local. So the checksums
//! of a running game, which never filter, carry nothing more.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::mem;

/// A field as the derives name it: `Health.points`, or `Task::March.0`.
pub(crate) type FieldName = &'static str;

#[derive(Default)]
pub(crate) struct FieldFilter {
    pub(crate) left_out: Vec<FieldName>,
    /// If it is `Some`, it gets each field that the checksums meet.
    pub(crate) met: Option<BTreeSet<FieldName>>,
}

thread_local! {
    static ACTIVE: RefCell<FieldFilter> = RefCell::default();
}

impl FieldFilter {
    /// Makes this the thread's filter while `work` runs.
    pub(super) fn apply(&mut self, work: impl FnOnce()) {
        ACTIVE.set(mem::take(self));
        work();
        *self = ACTIVE.take();
    }

    #[cold]
    #[inline(never)]
    pub(super) fn leaves_out(field: FieldName) -> bool {
        ACTIVE.with_borrow_mut(|filter| {
            // A whole value is fed under the name of its type.
            if let Some(met) = filter.met.as_mut().filter(|_| field.contains('.')) {
                met.insert(field);
            }
            filter.left_out.contains(&field)
        })
    }
}

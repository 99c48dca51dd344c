//! What a component or a singleton can declare beyond its data. CI runs these under a sanitizer too.

mod batches;
mod bundles;
mod by_hand;
mod derived;
mod disabled;
mod filters;
mod hooks;
mod places;
mod relations;
mod removed_values;
mod required;
mod saved;
mod sparse;
mod unique_ids;

use std::panic::{AssertUnwindSafe, catch_unwind};

/// The message with which `work` panics.
fn panic_of(work: impl FnOnce()) -> String {
    let panic = catch_unwind(AssertUnwindSafe(work)).expect_err("it should panic");
    let literal = panic.downcast_ref::<&str>().map(ToString::to_string);
    literal.or_else(|| panic.downcast_ref::<String>().cloned()).unwrap()
}

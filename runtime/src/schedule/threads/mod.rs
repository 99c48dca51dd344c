//! Runs a tick's systems side by side and splits their rows, with the result of one thread.
//!
//! A *stage* is a row of consecutive systems that may leave the caller's thread. No command applies
//! within it. `stage` sorts its systems into *waves*, within which none touches what another writes.
//! `policy` decides from measured times whether the stage runs as waves or plainly, and `run` does it.

mod policy;
mod run;
mod stage;

pub(super) use stage::{Stage, add_stages};

/// Whether an app uses other threads than its caller's. The results are the same in every case.
///
/// ```standalone_crate
/// # use tickwork::{Threads, prelude::*};
/// let app = App::builder().threads(Threads::Off).build()?;
/// # Ok::<(), BuildError>(())
/// ```
///
/// Without the feature `parallel`, and on wasm, each of these acts as [`Off`](Self::Off).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Threads {
    /// The ticks use rayon's current pool whenever their measured times say that it pays.
    #[default]
    Auto,
    /// Every system runs on the caller's thread, even one that is marked `parallel`.
    Off,
    /// The ticks use the pool wherever they may, however little there is to do. It is slow, and is for
    /// a test that shows that a game does not depend on its thread.
    Always,
}

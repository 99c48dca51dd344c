//! Time travel: record a game, go to any tick of it, and ask which system changed a value.
//!
//! ```standalone_crate
//! # use tickwork::prelude::*;
//! use tickwork::replay::Replay;
//!
//! #[derive(Component, serde::Serialize, serde::Deserialize)]
//! struct Health(u32);
//!
//! #[system(group = FixedStep, every = 10)]
//! fn poison(health: &mut Health) {
//!     health.0 -= 1;
//! }
//!
//! let mut app = App::builder().record().build()?;
//! let hero = app.world_mut().spawn(Health(9));
//! app.step(60);
//!
//! let mut replay = Replay::new(App::new()?, app.recording()?)?;
//! replay.verify()?;
//! let first = &replay.writes::<Health>(hero, 1..=60)?[0];
//! assert_eq!((first.tick(), first.system()), (10, "poison"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod baseline;
mod compare;
mod environment;
mod layout;
mod lent;
mod playback;
mod player;
mod queries;
mod recorder;
pub(crate) mod recording;
mod resume;
#[cfg(test)]
mod tests;
mod trace;
mod tracer;
mod writes;

pub use compare::TraceDifference;
pub(crate) use player::Player;
pub use queries::Replay;
pub use resume::{ReloadError, Resumed};
pub use trace::{FieldChange, Trace};
pub use writes::Write;

pub use crate::replay::recording::{Recording, ReplayError};

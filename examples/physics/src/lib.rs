//! Skyhook: two drones lift cargo off a barge, and each stacks it on its own pier. A tower that
//! stands above the line for three seconds scores.
//!
//! This library has the rules, and `window` has the keys and the drawing. Lengths are in metres,
//! from the surface of the sea in the middle of the harbour.
//!
//! | Module | In the game | Of tickwork's physics |
//! |---|---|---|
//! | `harbour` | The barge, its seesaw, the wrecking ball | Kinematic bodies; hinges; layers |
//! | `cargo` | Crates, planks and barrels | Dynamic bodies; materials |
//! | `drones` | Flying, hooking and throwing | Velocities; a cast shape; a rope that comes and goes |
//! | `piers` | The towers and the score | What touches what |
//! | `autopilot` | The drone of a player who is absent | |

mod autopilot;
mod cargo;
mod drones;
mod harbour;
mod piers;

use std::time::Duration;

pub use cargo::{Cargo, Splash};
pub use drones::{Control, Drone};
pub use harbour::Fitting;
pub use piers::{Pier, Scored, Side};
use tickwork::transform::Smoothing;
use tickwork::{App, AppBuilder};

/// The game, ready to be built or given more settings.
pub fn builder() -> AppBuilder {
    App::builder().require(module_path!()).singleton(Smoothing::over(Duration::from_millis(120)))
}

/// The same, with the computer flying both drones.
pub fn demo() -> AppBuilder {
    builder().exclude::<drones::obey_player>()
}

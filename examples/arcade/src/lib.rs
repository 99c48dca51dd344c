//! Rubble: fly a ship, shoot rocks, and gather dust to earn the guards that circle you.
//!
//! This is the whole game but for its window, so a test or a server can play it:
//!
//! ```standalone_crate
//! use arcade::{Control, Screen};
//! use tickwork::prelude::*;
//!
//! let mut app = arcade::builder().build()?;
//! app.world_mut().singleton_mut::<Input<Control>>().press(Control::Start);
//! app.tick_fixed(1.0 / 60.0);
//! assert_eq!(app.world().singleton::<State<Screen>>().get(), &Screen::Playing);
//! # Ok::<(), BuildError>(())
//! ```
//!
//! | Module | In the game | Of tickwork |
//! |---|---|---|
//! | `controls` | Keys, the pause, the speed | Input for ticks and for frames; the clock |
//! | `screens` | The menu, the score, a restart | States, and entities that end with them |
//! | `motion` | Drifting, spinning, the rim | Row systems; `LocalTransform` |
//! | `ship` | Flying, firing, crashing | Timers; a moving start; a teleport |
//! | `rocks` | Waves, hits, fragments | Queries; order; events |
//! | `guards` | The orbs around the ship | Parents and children |
//! | `dust` | The motes that it gathers | A `parallel` chunk system; the game's own `Lerp` |
//! | `effects` | Sparks and the camera | Display entities |
//! | `script` | A recorded pilot | Setting a tick's input |
//! | `online` | Two ships, with the feature `netplay` | A session through a server |
//!
//! The same input gives the same game, bit for bit. For that the ticks take their luck from one
//! seeded singleton, and their sines from glam, which `portable-math` makes alike everywhere.

mod controls;
mod dice;
mod dust;
mod effects;
mod guards;
mod motion;
#[cfg(feature = "netplay")]
mod online;
mod rocks;
mod screens;
mod script;
mod ship;

pub use controls::{Control, Knob};
pub use dice::Dice;
pub use dust::{Dustiness, Mote};
pub use effects::{Camera, Spark, Stuff};
pub use guards::Guard;
pub use motion::{ARENA_RADIUS, Flat};
#[cfg(feature = "netplay")]
pub use online::Online;
pub use rocks::Rock;
pub use screens::{Crew, Screen, Tally};
pub use script::Script;
pub use ship::{Ship, Shot};
use tickwork::{App, AppBuilder};

/// The game's systems, ready to be built or given more settings.
pub fn builder() -> AppBuilder {
    App::builder().only(module_path!()).require(module_path!())
}

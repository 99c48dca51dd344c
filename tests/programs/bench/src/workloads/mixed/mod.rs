//! One tick of a small game: seven different systems over six kinds of entity.
//!
//! Towers fire bullets as fast as the bullets expire, so each tick spawns 1% of the world and
//! despawns 1%. tickwork does that with commands. The peers collect the changes in a reused `Vec`
//! and make them directly, which spares them their command buffers.

mod game;
mod on_bevy;
mod on_hecs;
mod on_legion;
mod on_shipyard;
mod on_tickwork;

use common::measure::Entry;
pub use game::COUNT;

pub fn entries() -> Vec<Entry> {
    vec![
        on_tickwork::entry(),
        on_bevy::entry(),
        on_hecs::entry(),
        on_legion::entry(),
        on_shipyard::entry(),
    ]
}

//! Saves: what comes back, what a later build can load, and what is refused.

mod background;
mod borrowed;
mod components;
mod drawing;
mod files;
mod fixture;
mod forge;
mod harbour;
mod kept;
mod lost_fields;
mod names;
mod netcode;
mod older_games;
mod on_demand;
mod packed;
mod refusals;
mod requests;
mod round_trip;
mod system_state;
mod trial;
mod values;

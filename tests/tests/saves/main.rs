//! Saves: what comes back, what a later build can load, and what is refused.

mod harbour;
mod round_trip;

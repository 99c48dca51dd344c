//! What could make two runs of a game differ is refused, or has a replacement that cannot.

mod constants;
mod hash_tables;
mod maths;
mod recorded_data;
mod shared_state;
mod skipped_fields;
mod transient;

use std::sync::{Arc, Mutex};

use tickwork::prelude::*;

/// What `on_error` hears while the app is built and `play` runs.
fn errors_of(builder: AppBuilder, play: impl FnOnce(&mut App)) -> Vec<String> {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let errors = Arc::clone(&heard);
    let builder = builder.on_error(move |error| errors.lock().unwrap().push(error.to_string()));
    match builder.build() {
        Ok(mut app) => play(&mut app),
        Err(error) => return vec![error.to_string()],
    }
    heard.lock().unwrap().clone()
}

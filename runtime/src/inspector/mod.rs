//! An inspector in the browser: live values, the schedule, and a timeline to go back along.
//!
//! Two sides meet in a short queue. The HTTP server's threads (`server`) check each request, put it
//! in the queue and wait. The game's thread (`service`) takes from the queue between two frames,
//! for a few milliseconds at most, and never waits for anything.

mod answer;
mod edit;
mod frames;
mod history;
mod http;
mod json;
mod past;
mod protocol;
mod search;
mod server;
mod service;
mod target;

use std::io;
use std::time::Instant;

use self::service::Service;
use crate::app::App;
use crate::schedule::Timings;

impl App {
    /// Starts the inspector, and returns the address to open in a browser on this machine. A second
    /// call returns the same address.
    ///
    /// It listens on loopback only, and the address holds a random token, without which it answers
    /// nothing. The app [records](crate::AppBuilder::record) from now on, if it did not before.
    ///
    /// ```standalone_crate
    /// # use tickwork::prelude::*;
    /// let mut app = App::new()?;
    /// println!("inspect at {}", app.start_inspector()?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If no port can be opened, or the operating system gives no random numbers.
    pub fn start_inspector(&mut self) -> io::Result<String> {
        if let Some(service) = self.tools.get::<Service>() {
            return Ok(service.endpoint.address.clone());
        }
        let endpoint = server::Endpoint::open()?;
        let address = endpoint.address.clone();
        self.record_unasked();
        let start = Instant::now();
        let timings =
            self.executor.timings.get_or_insert_with(|| Timings::unlisted(move || start.elapsed()));
        timings.lifetime.get_or_insert_default();
        self.tools.add(Service::new(endpoint, &self.world));
        Ok(address)
    }
}

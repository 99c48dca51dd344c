//! An inspector in the browser: live values, a map, the schedule, and a timeline to go back along.
//!
//! Two sides meet in a short queue. The server's threads (`http`, `server`) check each request, put it
//! in the queue and wait. The game's thread (`service`) takes from the queue between two frames, for
//! a fraction of a millisecond, and never waits for anything. Work that takes longer is kept in the
//! `view` of the browser's tab that asked for it, and goes on when that tab asks again.
//!
//! `page/protocol.d.ts` has the shape of each answer.

mod answer;
mod control;
mod details;
mod edit;
mod frames;
mod history;
mod http;
mod lists;
mod map;
mod past;
mod protocol;
mod search;
mod server;
mod service;
mod status;
mod target;
mod titles;
mod values;
mod view;
mod walk;

use std::convert::Infallible;
use std::io;
use std::path::Path;
use std::time::Instant;

use self::past::Source;
use self::server::Endpoint;
use self::service::Service;
use crate::app::App;
use crate::replay::{Recording, Replay};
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
        let endpoint = Endpoint::open()?;
        let address = endpoint.address.clone();
        self.record_unasked();
        let start = Instant::now();
        let timings =
            self.executor.timings.get_or_insert_with(|| Timings::unlisted(move || start.elapsed()));
        timings.lifetime.get_or_insert_default();
        self.tools.add(Service::new(endpoint, Source::Own, &self.world));
        Ok(address)
    }

    /// Opens a recording in the inspector, gives `on_ready` the address, and answers the page until
    /// the process ends. Build the app as the recorded one was built.
    ///
    /// The page begins at the last tick that ended, which after a crash is the one before the panic.
    /// No frame runs, so no window is needed, and no file is written.
    ///
    /// ```no_run
    /// # use tickwork::prelude::*;
    /// App::new()?.inspect_recording("report.twr", |address| println!("inspect at {address}"))?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As for [`start_inspector`](Self::start_inspector). If the file cannot be read, or this app
    /// cannot load its first save, the error holds a [`ReplayError`](crate::replay::ReplayError).
    pub fn inspect_recording(
        self,
        path: impl AsRef<Path>,
        on_ready: impl FnOnce(&str),
    ) -> io::Result<Infallible> {
        let replay = Recording::read_from(path).and_then(|recording| Replay::new(self, recording));
        let (mut app, recording) = replay.map_err(io::Error::other)?.into_parts();
        let service =
            Service::new(Endpoint::open()?, Source::File(Box::new(recording)), &app.world);
        on_ready(&service.endpoint.address);
        service.serve_for_ever(&mut app)
    }
}

//! A server that runs, and its end.

use std::net::SocketAddr;
use std::num::NonZero;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{io, thread};

use tokio::runtime::{self, Handle, Runtime};
use web_transport_quinn::quinn::Endpoint;

use super::connections::{ConnectionId, Connections};
use super::directory::{Directory, Stage};
use crate::netplay::Transport;

/// How long a server that stops waits for its clients to hear of it.
const FAREWELL: Duration = Duration::from_secs(1);

/// Carries matches, on threads of its own. Dropping it ends them, and tells their players.
#[derive(Debug)]
pub struct Server {
    pub(super) address: String,
    pub(super) monitor: Option<SocketAddr>,
    pub(super) directory: Arc<Directory>,
    pub(super) endpoint: Endpoint,
    pub(super) _threads: Threads,
}

impl Server {
    /// What players [`enter`](crate::netplay::SessionBuilder::enter) by: `host:port#key`, or `host:port`
    /// with a certificate. If it listens on every interface the host is `127.0.0.1`, which players
    /// elsewhere replace by this machine's name.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// Where it answers health checks, if it was [told to](super::ServerBuilder::monitor).
    pub fn monitor_address(&self) -> Option<SocketAddr> {
        self.monitor
    }

    /// Its metrics, in the text that Prometheus reads.
    pub fn metrics(&self) -> String {
        self.directory.metrics.text()
    }

    /// How many rooms are open.
    pub fn rooms(&self) -> usize {
        self.directory.metrics.rooms.get().try_into().unwrap_or_default()
    }

    /// Starts no more matches. Those that are running go on, and their players can still return. Once
    /// it has no [`rooms`](Self::rooms), dropping it disturbs nobody.
    pub fn drain(&self) {
        self.directory.advance(Stage::Draining);
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.directory.advance(Stage::Stopped);
        let began = Instant::now();
        while self.endpoint.open_connections() > 0 && began.elapsed() < FAREWELL {
            thread::sleep(Duration::from_millis(5));
        }
    }
}

/// One room of a server as a [`Transport`], for a game's own referee. Its players enter as they do on
/// any server, with the same encryption and limits, and from browsers too.
///
/// ```standalone_crate
/// use tickwork::netplay::Session;
/// use tickwork::netplay::server::{ConnectionId, Server};
///
/// let listener = Server::builder().bind("127.0.0.1:0".parse()?).listen("K7QX-29MB")?;
/// println!("enter at {}", listener.server().address());
/// let mut app = tickwork::App::new()?;
/// let session = Session::<(), ConnectionId>::builder().referee(&mut app, listener)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Listener {
    /// It is dropped first, while the server can still tell the clients.
    pub(super) connections: Connections,
    pub(super) server: Server,
}

impl Listener {
    /// The server that it is the one room of, for its address and its metrics.
    pub fn server(&self) -> &Server {
        &self.server
    }
}

impl Transport<ConnectionId> for Listener {
    fn send(&mut self, to: &ConnectionId, packet: &[u8]) {
        self.connections.send(to, packet);
    }

    fn receive(&mut self) -> Option<(ConnectionId, Vec<u8>)> {
        self.connections.receive()
    }
}

/// A runtime of tokio that may also be dropped within another, as in a program that uses tokio itself.
#[derive(Debug)]
pub(super) struct Threads {
    pub(super) handle: Handle,
    runtime: Option<Runtime>,
}

impl Threads {
    pub(super) fn start(count: Option<NonZero<usize>>) -> io::Result<Self> {
        let mut builder = runtime::Builder::new_multi_thread();
        if let Some(count) = count {
            builder.worker_threads(count.get());
        }
        let runtime = builder.thread_name("tickwork-server").enable_all().build()?;
        Ok(Self { handle: runtime.handle().clone(), runtime: Some(runtime) })
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        let runtime = self.runtime.take();
        thread::scope(|scope| _ = scope.spawn(|| drop(runtime)));
    }
}

//! How a server is set up.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;

use super::connections::Connections;
use super::directory::{Directory, Stage};
use super::identity::Identity;
use super::metrics::Metrics;
use super::monitor::Monitor;
use super::running::{Listener, Server, Threads};
use super::sources::Sources;
use super::{ServerError, ServerLimits, endpoint};
use crate::netplay::webtransport::address::{DEFAULT_PORT, ServerAddress};

/// Says where a [`Server`] or a [`Listener`] listens, and how clients know it.
#[must_use = "call `start` or `listen`"]
#[derive(Clone, Debug)]
pub struct ServerBuilder {
    pub(super) bind: SocketAddr,
    pub(super) key: Option<PathBuf>,
    pub(super) certificate: Option<PathBuf>,
    pub(super) monitor: Option<SocketAddr>,
    pub(super) limits: ServerLimits,
    threads: Option<NonZero<usize>>,
}

impl Server {
    /// A builder for a server on loopback, with the default limits and a key that lasts for this run.
    pub fn builder() -> ServerBuilder {
        ServerBuilder {
            bind: (Ipv4Addr::LOCALHOST, DEFAULT_PORT).into(),
            key: None,
            certificate: None,
            monitor: None,
            limits: ServerLimits::default(),
            threads: None,
        }
    }
}

impl ServerBuilder {
    /// The address of its UDP socket: `127.0.0.1:4433` at first, which no other machine can reach.
    /// With port 0 the system chooses one.
    pub fn bind(self, bind: SocketAddr) -> Self {
        Self { bind, ..self }
    }

    /// Keeps the private key in a file of PEM, so that the server's address outlasts a restart. Without
    /// a certificate, the file is made if it does not exist.
    pub fn key(self, path: impl Into<PathBuf>) -> Self {
        Self { key: Some(path.into()), ..self }
    }

    /// Presents the chain of certificates in a file of PEM, which an authority has issued for the
    /// [`key`](Self::key). Both files are read again when they change.
    pub fn certificate(self, path: impl Into<PathBuf>) -> Self {
        Self { certificate: Some(path.into()), ..self }
    }

    /// Answers `/health`, `/ready` and `/metrics` over plain HTTP at this address.
    pub fn monitor(self, address: SocketAddr) -> Self {
        Self { monitor: Some(address), ..self }
    }

    /// What it refuses beyond.
    pub fn limits(self, limits: ServerLimits) -> Self {
        Self { limits, ..self }
    }

    /// How many threads serve it: at first one for each core, or one for a listener.
    pub fn threads(self, count: NonZero<usize>) -> Self {
        Self { threads: Some(count), ..self }
    }

    /// Starts a server, which opens a room for each code that a player enters with.
    ///
    /// # Errors
    /// If a port cannot be opened, a key or a certificate cannot be used, or a limit is too low to play.
    pub fn start(self) -> Result<Server, ServerError> {
        self.start_at(Stage::Hosting, |_| ()).map(|(server, ())| server)
    }

    /// Starts a listener with one room, for a game's own [referee](crate::netplay::SessionBuilder::referee).
    ///
    /// # Errors
    /// As for [`start`](Self::start), or if the code is malformed.
    pub fn listen(mut self, code: &str) -> Result<Listener, ServerError> {
        let code = code.parse().map_err(ServerError::Settings)?;
        self.threads.get_or_insert(NonZero::<usize>::MIN);
        let (server, connections) = self.start_at(Stage::Refereeing, |directory| {
            Connections::new(directory.clone(), directory.open(code))
        })?;
        Ok(Listener { connections, server })
    }

    /// `prepare` gets the directory before any client can.
    fn start_at<T>(
        self,
        stage: Stage,
        prepare: impl FnOnce(&Arc<Directory>) -> T,
    ) -> Result<(Server, T), ServerError> {
        self.limits.check()?;
        let identity = Identity::new(self.key.as_deref(), self.certificate.as_deref())?;
        let key = identity.key();
        let threads = Threads::start(self.threads)?;
        let within = threads.handle.enter();
        let cannot_listen = |address| move |error| ServerError::Listen { address, error };
        let endpoint =
            endpoint::bind(self.bind, Arc::new(identity)).map_err(cannot_listen(self.bind))?;
        let local = endpoint.local_addr()?;

        let metrics = Arc::new(Metrics::new());
        let sources = Sources::new(self.limits.clone(), metrics.clone());
        let directory = Directory::new(self.limits, metrics, stage);
        let monitor = self.monitor.map(|address| {
            let monitor = Monitor { directory: directory.clone(), sources: sources.clone() };
            monitor.start(address).map_err(cannot_listen(address))
        });
        let monitor = monitor.transpose()?;
        let prepared = prepare(&directory);
        tokio::spawn(endpoint::accept(endpoint.clone(), sources, directory.clone()));

        let host: IpAddr =
            if local.ip().is_unspecified() { Ipv4Addr::LOCALHOST.into() } else { local.ip() };
        let address = ServerAddress { host: host.to_string(), port: local.port(), key }.to_string();
        drop(within);
        Ok((Server { address, monitor, directory, endpoint, _threads: threads }, prepared))
    }
}

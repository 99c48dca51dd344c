//! A connection outside a browser, on quinn. One thread serves all the connections of a process.

mod dial;
pub mod quic;
mod verifier;

use std::io;
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::{Duration, Instant};

use tokio::runtime::{self, Runtime};
use tokio::task::JoinHandle;
use web_transport_quinn::{Session, SessionError, WebTransportError};

use super::address::ServerAddress;
use super::protocol::Ending;

/// How long the end of a connection may wait for its last packets to leave.
const FLUSH: Duration = Duration::from_millis(100);

static RUNTIME: LazyLock<io::Result<Runtime>> = LazyLock::new(|| {
    let mut builder = runtime::Builder::new_multi_thread();
    builder.worker_threads(1).thread_name("tickwork-client").enable_all().build()
});

struct Open {
    session: Session,
    /// The space in its buffer when nothing waits to be sent.
    buffer: usize,
}

impl Drop for Open {
    fn drop(&mut self) {
        // The last packet says that the player leaves, and the process may be about to exit.
        let (session, began) = (&self.session, Instant::now());
        while session.close_reason().is_none()
            && session.datagram_send_buffer_space() < self.buffer
            && began.elapsed() < FLUSH
        {
            std::thread::sleep(Duration::from_millis(1));
        }
        session.close(0, b"");
    }
}

pub(super) struct Connection {
    /// Empty while it connects.
    outcome: Arc<OnceLock<Result<Open, Ending>>>,
    dialing: Option<JoinHandle<()>>,
}

impl Connection {
    /// Connects in the background, after a pause.
    pub(super) fn open(server: &ServerAddress, url: String, pause: Duration) -> Self {
        let runtime = match &*RUNTIME {
            Ok(runtime) => runtime,
            Err(error) => {
                let ending = Ending::Refused(format!("cannot start a thread: {error}"));
                return Self { outcome: Arc::new(Err(ending).into()), dialing: None };
            }
        };
        let outcome = Arc::new(OnceLock::new());
        let (server, result) = (server.clone(), outcome.clone());
        let dialing = runtime.spawn(async move {
            tokio::time::sleep(pause).await;
            let dialed = dial::dial(&server, &url).await;
            let open =
                |session: Session| Open { buffer: session.datagram_send_buffer_space(), session };
            _ = result.set(dialed.map(open));
        });
        Self { outcome, dialing: Some(dialing) }
    }

    pub(super) fn send(&self, packet: &[u8]) {
        if let Some(Ok(open)) = self.outcome.get() {
            quic::send(&open.session, packet);
        }
    }

    /// The next packet. Those that arrived before the connection ended come before its ending.
    pub(super) fn receive(&self) -> Result<Option<Vec<u8>>, Ending> {
        let Some(outcome) = self.outcome.get() else { return Ok(None) };
        quic::receive(&outcome.as_ref().map_err(Clone::clone)?.session).map_err(|error| match error
        {
            SessionError::WebTransportError(WebTransportError::Closed(code, reason)) => {
                Ending::closed(code, reason)
            }
            error => Ending::Lost(format!("the connection has dropped ({error}); try again")),
        })
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.dialing.iter().for_each(JoinHandle::abort);
    }
}

//! A connection that has shaken hands.

use tokio::runtime::Handle;
use web_transport_quinn::Session;

use super::metrics::Metrics;
use super::refusal::Refusal;
use super::sources::Permit;

#[derive(Debug)]
pub(super) struct Guest {
    pub(super) session: Session,
    pub(super) permit: Permit,
    runtime: Handle,
}

impl Guest {
    /// Must be called on one of the server's threads.
    pub(super) fn new(session: Session, permit: Permit) -> Self {
        Self { session, permit, runtime: Handle::current() }
    }

    /// Tells the client why, and closes the connection. It counts against the limits until it is closed.
    pub(super) fn refuse(self, refusal: Refusal, metrics: &Metrics) {
        metrics.count(refusal);
        tracing::debug!(from = %self.session.remote_address(), reason = refusal.label(), "refused");
        self.runtime.clone().spawn(async move {
            self.session.close(refusal.code(), refusal.to_string().as_bytes());
            self.session.closed().await;
            drop(self);
        });
    }
}

/// A session has a task of its own, which would keep the connection open.
impl Drop for Guest {
    fn drop(&mut self) {
        self.session.close(0, b"");
    }
}

//! The health checks and the metrics, over plain HTTP. The threads that carry the matches also answer
//! these, so a server that hangs fails its health check.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use super::directory::{Directory, Stage};
use super::metrics;
use super::sources::Sources;

const MAX_CONNECTIONS: usize = 64;
const MAX_REQUEST: usize = 8 << 10;
const MAX_HEADERS: usize = 64;
/// How long a connection may take. Each has one request.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub(super) struct Monitor {
    pub(super) directory: Arc<Directory>,
    pub(super) sources: Arc<Sources>,
}

impl Monitor {
    /// Returns the address that it has. Must be called within the server's runtime.
    pub(super) fn start(self, address: SocketAddr) -> io::Result<SocketAddr> {
        let listener = std::net::TcpListener::bind(address)?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        tokio::spawn(self.serve(TcpListener::from_std(listener)?));
        Ok(address)
    }

    async fn serve(self, listener: TcpListener) {
        let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
        while let Ok(place) = places.clone().acquire_owned().await {
            match listener.accept().await {
                Ok((stream, _)) => {
                    let monitor = self.clone();
                    tokio::spawn(async move {
                        _ = timeout(PATIENCE, monitor.answer(stream)).await;
                        drop(place);
                    });
                }
                // The process may be out of file descriptors, and trying again at once would spin.
                Err(_) => sleep(Duration::from_millis(100)).await,
            }
        }
    }

    async fn answer(&self, mut stream: TcpStream) -> io::Result<()> {
        let (mut head, mut len) = (vec![0; MAX_REQUEST], 0);
        let (status, kind, body) = loop {
            let read = stream.read(&mut head[len..]).await?;
            len += read;
            let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
            let mut request = httparse::Request::new(&mut headers);
            match request.parse(&head[..len]) {
                Ok(httparse::Status::Complete(_)) => {
                    break self.page(request.path.unwrap_or_default());
                }
                Ok(httparse::Status::Partial) if read > 0 => {}
                _ => {
                    break plain(
                        "400 Bad Request",
                        "this is no request of HTTP, or it is too long",
                    );
                }
            }
        };
        let response = format!(
            "HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}",
            body.len()
        );
        stream.write_all(response.as_bytes()).await
    }

    fn page(&self, path: &str) -> Page {
        let unready = |reason| plain("503 Service Unavailable", reason);
        match path.split_once('?').map_or(path, |(path, _)| path) {
            "/ready" if self.directory.stage() >= Stage::Draining => unready("shutting down"),
            "/ready" if self.directory.is_full() || self.sources.is_full() => unready("full"),
            "/ready" | "/health" => plain("200 OK", "ok"),
            "/metrics" => ("200 OK", metrics::CONTENT_TYPE, self.directory.metrics.text()),
            _ => plain("404 Not Found", "ask for /health, /ready or /metrics"),
        }
    }
}

/// A status, a type of content, and the content.
type Page = (&'static str, &'static str, String);

fn plain(status: &'static str, line: &str) -> Page {
    (status, "text/plain", format!("{line}\n"))
}

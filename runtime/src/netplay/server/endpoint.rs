//! The UDP socket, and each connection's way from its first packet to its room.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use socket2::{Domain, Socket, Type};
use tokio::time::{Instant, timeout};
use tracing::Instrument;
use web_transport_quinn::quinn::crypto::rustls::QuicServerConfig;
use web_transport_quinn::quinn::rustls::server::ResolvesServerCert;
use web_transport_quinn::quinn::{self, Endpoint, EndpointConfig, Incoming, TokioRuntime, rustls};
use web_transport_quinn::{ALPN, Request, Session};

use super::connections::Connections;
use super::directory::Directory;
use super::guest::Guest;
use super::refusal::Refusal;
use super::room::Room;
use super::sources::{Permit, Sources};
use crate::netplay::webtransport::code::RoomCode;
use crate::netplay::webtransport::native::quic;
use crate::netplay::webtransport::protocol::{Intent, VERSION};

const HANDSHAKE: Duration = Duration::from_secs(10);
/// The packets of all players wait here. The system may grant less.
const SOCKET_BUFFER: usize = 4 << 20;
/// How many first packets may wait to be answered.
const MAX_INCOMING: usize = 4096;

/// Opens the socket. Must be called within the server's runtime.
pub(super) fn bind(
    address: SocketAddr,
    certificates: Arc<dyn ResolvesServerCert>,
) -> io::Result<Endpoint> {
    let mut tls = rustls::ServerConfig::builder_with_provider(quic::cryptography())
        .with_protocol_versions(&[&rustls::version::TLS13])
        .map_err(io::Error::other)?
        .with_no_client_auth()
        .with_cert_resolver(certificates);
    tls.alpn_protocols = vec![ALPN.into()];
    let tls = QuicServerConfig::try_from(tls).map_err(io::Error::other)?;
    let mut config = quinn::ServerConfig::with_crypto(Arc::new(tls));
    config.transport_config(quic::transport_config()).max_incoming(MAX_INCOMING);

    let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
    if address.is_ipv6() {
        socket.set_only_v6(false)?;
    }
    _ = socket.set_recv_buffer_size(SOCKET_BUFFER);
    _ = socket.set_send_buffer_size(SOCKET_BUFFER);
    socket.bind(&address.into())?;
    Endpoint::new(EndpointConfig::default(), Some(config), socket.into(), Arc::new(TokioRuntime))
}

/// Answers connections until the endpoint is closed.
pub(super) async fn accept(endpoint: Endpoint, sources: Arc<Sources>, directory: Arc<Directory>) {
    let (epoch, mut number) = (Instant::now(), 0);
    while let Some(incoming) = endpoint.accept().await {
        // A sender can forge its address, and so use up another's limits, until it has answered once.
        if !incoming.remote_address_validated() {
            _ = incoming.retry();
            continue;
        }
        match sources.admit(incoming.remote_address().ip().into()) {
            Ok(permit) => {
                number += 1;
                tokio::spawn(welcome(incoming, permit, directory.clone(), epoch, number));
            }
            Err(refusal) => {
                directory.metrics.count(refusal);
                incoming.refuse();
            }
        }
    }
}

/// If this connection opens a room, the log calls the room by `number`. Its code is a secret.
async fn welcome(
    incoming: Incoming,
    permit: Permit,
    directory: Arc<Directory>,
    epoch: Instant,
    number: u64,
) {
    let from = incoming.remote_address();
    let (session, request) = match timeout(HANDSHAKE, handshake(incoming)).await {
        Ok(Ok(opened)) => opened,
        Ok(Err(error)) => return tracing::debug!(%from, %error, "a handshake has failed"),
        Err(_) => return tracing::debug!(%from, "a handshake has timed out"),
    };
    let request = permit.excess.map_or(request.ok_or(Refusal::Request), Err);
    let guest = Guest::new(session, permit);
    match request {
        Ok((intent, code)) => {
            if let Some(arrivals) = directory.enter(guest, intent, &code) {
                let connections = Connections::new(directory.clone(), arrivals);
                let span = tracing::info_span!("room", number);
                tokio::spawn(Room::new(directory, code, connections).run(epoch).instrument(span));
            }
        }
        Err(refusal) => guest.refuse(refusal, &directory.metrics),
    }
}

async fn handshake(
    incoming: Incoming,
) -> Result<(Session, Option<(Intent, RoomCode)>), web_transport_quinn::ServerError> {
    let request = Request::accept(incoming.await?).await?;
    let wish = parse(request.url.path());
    Ok((request.ok().await?, wish))
}

fn parse(path: &str) -> Option<(Intent, RoomCode)> {
    let ["", VERSION, word, code] = path.split('/').collect::<Vec<_>>()[..] else { return None };
    let intents = [Intent::Open, Intent::Enter, Intent::Return];
    Some((intents.into_iter().find(|intent| intent.word() == word)?, code.parse().ok()?))
}

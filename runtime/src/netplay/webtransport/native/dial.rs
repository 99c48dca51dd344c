//! From an address to an open WebTransport session.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use tokio::task::JoinSet;
use url::Url;
use web_transport_quinn::quinn::crypto::rustls::QuicClientConfig;
use web_transport_quinn::quinn::{self, ConnectionError, TransportErrorCode, rustls};
use web_transport_quinn::{ALPN, Session};

use super::{quic, verifier};
use crate::netplay::webtransport::address::ServerAddress;
use crate::netplay::webtransport::protocol::Ending;

/// How many of a name's addresses are tried at once.
const MAX_ADDRESSES: usize = 8;

pub(super) async fn dial(server: &ServerAddress, url: &str) -> Result<Session, Ending> {
    let url =
        Url::parse(url).map_err(|error| Ending::Refused(format!("{error}; check the address")))?;
    let config = client_config(server).map_err(|error| {
        Ending::Refused(format!("cannot check certificates on this machine: {error}"))
    })?;
    let found = tokio::net::lookup_host((&*server.host, server.port)).await.map_err(|error| {
        Ending::Lost(format!("cannot look up the name ({error}); check the address"))
    })?;

    // A name often has an address of IPv6 and one of IPv4, of which only one works.
    let mut attempts = JoinSet::new();
    for remote in found.take(MAX_ADDRESSES) {
        attempts.spawn(handshake(server.clone(), remote, config.clone()));
    }
    let mut ending = Ending::Lost("the name has no address; check it".to_owned());
    while let Some(Ok(attempt)) = attempts.join_next().await {
        match attempt {
            Ok(connection) => {
                attempts.abort_all();
                return Session::connect(connection, url).await.map_err(|error| {
                    Ending::Lost(format!(
                        "it opens no WebTransport session ({error}); check the address"
                    ))
                });
            }
            Err(lost @ Ending::Lost(_)) => ending = lost,
            Err(answer) => return Err(answer),
        }
    }
    Err(ending)
}

fn client_config(
    server: &ServerAddress,
) -> Result<quinn::ClientConfig, Box<dyn std::error::Error + Send + Sync>> {
    let mut tls = rustls::ClientConfig::builder_with_provider(quic::cryptography())
        .with_protocol_versions(&[&rustls::version::TLS13])?
        .dangerous()
        .with_custom_certificate_verifier(verifier::for_key(server.key)?)
        .with_no_client_auth();
    tls.alpn_protocols = vec![ALPN.into()];
    let mut config = quinn::ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls)?));
    config.transport_config(quic::transport_config());
    Ok(config)
}

async fn handshake(
    server: ServerAddress,
    remote: SocketAddr,
    config: quinn::ClientConfig,
) -> Result<quinn::Connection, Ending> {
    let local: IpAddr = match remote.ip() {
        IpAddr::V4(ip) if ip.is_loopback() => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(ip) if ip.is_loopback() => ip.into(),
        IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    let endpoint = quinn::Endpoint::client((local, 0).into())
        .map_err(|error| Ending::Lost(format!("cannot open a UDP socket: {error}")))?;
    let connecting = endpoint
        .connect_with(config, remote, &server.host)
        .map_err(|error| Ending::Lost(format!("{error}; check the address")))?;
    connecting.await.map_err(|error| explain(&server, &error))
}

fn explain(server: &ServerAddress, error: &ConnectionError) -> Ending {
    // QUIC gives each alert of TLS a code from 0x100 on.
    let is_alert = |code: TransportErrorCode| u64::from(code) >> 8 == 1;
    match error {
        ConnectionError::TransportError(error) if is_alert(error.code) => {
            Ending::Refused(match server.key {
                Some(_) => "the server does not have the key that is in the address; copy the address \
                    that it prints now"
                    .to_owned(),
                None => format!(
                    "the server's certificate is not trusted ({}); if the server prints an address \
                    with `#` and a key, give all of that",
                    error.reason
                ),
            })
        }
        ConnectionError::ConnectionClosed(close)
            if close.error_code == TransportErrorCode::CONNECTION_REFUSED =>
        {
            let reason = "the server has too many connections, in all or from your network; try later";
            Ending::Busy(reason.to_owned())
        }
        ConnectionError::TimedOut => Ending::Lost(
            "nothing answers; check the address, that the server runs, and that its UDP port is open"
                .to_owned(),
        ),
        error => Ending::Lost(format!("cannot connect ({error}); check the address")),
    }
}

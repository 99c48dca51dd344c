//! How both ends use QUIC.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use web_transport_quinn::quinn::rustls::crypto::{CryptoProvider, ring};
use web_transport_quinn::quinn::{AckFrequencyConfig, TransportConfig, VarInt};
use web_transport_quinn::{Session, SessionError};

/// After this much silence a connection counts as dropped. The engine is never silent for so long.
const IDLE_MILLISECONDS: u32 = 5_000;
/// Beyond these many bytes of datagrams that wait, the oldest are dropped.
const RECEIVE_BUFFER: usize = 256 << 10;
const SEND_BUFFER: usize = 128 << 10;
/// By default QUIC acknowledges every second packet at once, in a packet of its own. With these limits most
/// acknowledgements can wait for a datagram to travel with. quinn cuts the delay to the round trip, or 25 ms.
const UNACKNOWLEDGED: u8 = 8;
const ACKNOWLEDGEMENT_DELAY: Duration = Duration::from_millis(100);
/// Streams carry only the handshake of HTTP/3.
const STREAM_BUFFER: u32 = 32 << 10;

/// rustls now prefers `aws-lc-rs`, for its post-quantum key exchange. That takes minutes to build in every
/// game, and a match's secrets are worthless once it is over.
#[allow(deprecated, reason = "see above")]
pub fn cryptography() -> Arc<CryptoProvider> {
    Arc::new(ring::default_provider())
}

pub fn transport_config() -> Arc<TransportConfig> {
    let mut acknowledgements = AckFrequencyConfig::default();
    acknowledgements.ack_eliciting_threshold(UNACKNOWLEDGED.into());
    acknowledgements.max_ack_delay(Some(ACKNOWLEDGEMENT_DELAY));
    let mut config = TransportConfig::default();
    config
        .ack_frequency_config(Some(acknowledgements))
        .max_idle_timeout(Some(VarInt::from_u32(IDLE_MILLISECONDS).into()))
        .datagram_receive_buffer_size(Some(RECEIVE_BUFFER))
        .datagram_send_buffer_size(SEND_BUFFER)
        .max_concurrent_bidi_streams(2_u8.into())
        .max_concurrent_uni_streams(8_u8.into())
        .receive_window(STREAM_BUFFER.into())
        // Every packet of the engine fits the smallest size that QUIC allows.
        .mtu_discovery_config(None);
    Arc::new(config)
}

pub fn send(session: &Session, packet: &[u8]) {
    _ = session.send_datagram(packet.to_vec().into());
}

/// The next datagram, without waiting for one. It is an error once the session is over.
pub fn receive(session: &Session) -> Result<Option<Vec<u8>>, SessionError> {
    match pin!(session.read_datagram()).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(datagram) => Ok(Some(datagram?.into())),
        Poll::Pending => Ok(None),
    }
}

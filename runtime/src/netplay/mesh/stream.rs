//! Reliable, ordered messages of any size to one peer, over a channel of `renet`.
//!
//! renet does the numbering, acknowledging and resending. Its own way with a large message makes
//! packets of more than 1,200 bytes, and panics on a bad slice number. So messages are written to a
//! stream of bytes, each after its length, and renet is given that stream in small chunks.

use std::collections::VecDeque;
use std::time::Duration;

use renet::{ChannelConfig, ConnectionConfig, RenetClient, SendType};

use super::packet::encode;

const CHANNEL: u8 = 0;
const RESEND_TIME: Duration = Duration::from_millis(100);
/// The most bytes that may await acknowledgement, and the most that one frame sends.
const WINDOW: usize = 64 * 1024;
const BYTES_PER_FRAME: u64 = 32 * 1024;
/// What renet may hold. It needs much more than the window for chunks that overtake a lost one.
const MEMORY: usize = 8 << 20;

/// renet fills a packet with chunks up to 1,200 bytes, and then adds its header, as do we. To leave
/// room for those, a chunk with its own header is padded to whole units. Nine units fit, and ten
/// are more than renet puts in a packet.
const UNIT: usize = 128;
const CHUNK_HEADER: usize = 6;
const MAX_CHUNK: usize = 9 * UNIT - CHUNK_HEADER;

/// The first byte of renet's packets of whole messages, and of acknowledgements.
const DATA_PACKET: u8 = 0;
const ACK_PACKET: u8 = 4;

/// The peer has sent something that no honest one would.
#[derive(Debug)]
pub(super) struct Malformed;

pub(super) struct Stream {
    renet: RenetClient,
    /// The bytes that renet has not been given yet, and those that do not make a whole message yet.
    outgoing: VecDeque<u8>,
    incoming: VecDeque<u8>,
    must_acknowledge: bool,
    /// How many messages have been sent, and how many received.
    pub(super) sent: u64,
    pub(super) received: u64,
}

impl Stream {
    pub(super) fn new() -> Self {
        let channels = vec![ChannelConfig {
            channel_id: CHANNEL,
            max_memory_usage_bytes: MEMORY,
            send_type: SendType::ReliableOrdered { resend_time: RESEND_TIME },
        }];
        let renet = RenetClient::new(ConnectionConfig {
            available_bytes_per_tick: BYTES_PER_FRAME,
            server_channels_config: channels.clone(),
            client_channels_config: channels,
        });
        let (outgoing, incoming) = Default::default();
        Self { renet, outgoing, incoming, must_acknowledge: false, sent: 0, received: 0 }
    }

    /// Queues a message, which must not be empty: a length of zero is padding.
    pub(super) fn send(&mut self, message: &[u8]) {
        self.outgoing.extend(encode(&message.len()));
        self.outgoing.extend(message);
        self.sent += 1;
    }

    /// The bytes that the peer has not acknowledged.
    pub(super) fn backlog(&self) -> usize {
        self.outgoing.len() + self.in_flight()
    }

    fn in_flight(&self) -> usize {
        MEMORY - self.renet.channel_available_memory(CHANNEL)
    }

    /// The packets to send at the end of a frame that lasted `elapsed`.
    pub(super) fn packets(&mut self, elapsed: Duration) -> Vec<Vec<u8>> {
        self.renet.update(elapsed);
        while !self.outgoing.is_empty()
            && self.in_flight() < WINDOW
            && !self.renet.is_disconnected()
        {
            let len = self.outgoing.len().min(MAX_CHUNK);
            let mut chunk: Vec<_> = self.outgoing.drain(..len).collect();
            chunk.resize((len + CHUNK_HEADER).next_multiple_of(UNIT) - CHUNK_HEADER, 0);
            self.renet.send_message(CHANNEL, chunk);
        }
        if self.outgoing.is_empty() {
            self.outgoing.shrink_to(WINDOW);
        }
        // Asked in every frame, two idle ends would acknowledge each other's acknowledgements for ever.
        let has_work = std::mem::take(&mut self.must_acknowledge) || self.in_flight() > 0;
        if has_work { self.renet.get_packets_to_send() } else { Vec::new() }
    }

    pub(super) fn accept(&mut self, packet: &[u8]) -> Result<(), Malformed> {
        let Some(&kind @ (DATA_PACKET | ACK_PACKET)) = packet.first() else {
            return Err(Malformed);
        };
        self.must_acknowledge |= kind == DATA_PACKET;
        self.renet.process_packet(packet);
        while let Some(chunk) = self.renet.receive_message(CHANNEL) {
            self.incoming.extend(&chunk[..]);
        }
        if self.renet.is_disconnected() { Err(Malformed) } else { Ok(()) }
    }

    /// The next whole message. One of more than `limit` bytes is refused before it has arrived.
    pub(super) fn receive(&mut self, limit: usize) -> Result<Option<Vec<u8>>, Malformed> {
        while self.incoming.pop_front_if(|byte| *byte == 0).is_some() {}
        let head: Vec<_> = self.incoming.iter().take(10).copied().collect();
        let (len, header) = match postcard::take_from_bytes::<usize>(&head) {
            Ok((len, rest)) if len <= limit => (len, head.len() - rest.len()),
            Err(postcard::Error::DeserializeUnexpectedEnd) => return Ok(None),
            _ => return Err(Malformed),
        };
        if self.incoming.len() - header < len {
            return Ok(None);
        }
        let message = self.incoming.drain(..header + len).skip(header).collect();
        if len > WINDOW {
            self.incoming.shrink_to(WINDOW);
        }
        self.received += 1;
        Ok(Some(message))
    }
}

//! Our traffic with one other machine: what GGRS may be given, and what must be sent again.
//!
//! GGRS trusts its peers. It panics on input that starts at the wrong frame or runs too far ahead,
//! and on numbers that overflow. An endpoint watches what GGRS sends, so it knows which answers are
//! possible, and refuses all others.

use std::collections::VecDeque;
use std::time::Duration;

use ggrs::{Frame, NULL_FRAME};

use super::message::{Body, Inputs, Message};
use crate::netplay::wire::{INTERRUPTION, RESEND_INTERVAL};

/// How many frames a peer's input may be ahead of ours. It needs our input to advance, so an honest
/// one leads by at most its input delay and its prediction, and GGRS's queues have room for this.
const MAX_LEAD: Frame = 64;
/// GGRS drops a peer, and may then panic, once 128 frames of input await its acknowledgement.
const MAX_UNACKNOWLEDGED: Frame = 120;
/// How many frames old a reported checksum may be. GGRS has forgotten its own for older ones.
const MAX_CHECKSUM_AGE: Frame = 400;
/// How many pings may await their answer. GGRS sends five a second.
const MAX_PINGS: usize = 32;
/// The bytes of input in one message, so that with its headers it fits in 1,200.
const INPUT_BUDGET: usize = 1_000;

pub(super) struct Endpoint {
    /// The last frame of our input that was sent, and the last that the peer has acknowledged.
    sent: Frame,
    acknowledged: Frame,
    /// The last frame of the peer's input that GGRS has accepted.
    received: Frame,
    /// GGRS's latest message of input, which repeats all that the earlier ones said.
    latest: Option<(u16, Inputs)>,
    until_resend: Duration,
    /// How long our input has waited without the acknowledgement moving. `None` until the peer has
    /// finished the handshake, since it ignores input until then.
    waited: Option<Duration>,
    pings: VecDeque<u128>,
    /// What else GGRS has sent since the last call of `outgoing`.
    others: Vec<Message>,
}

impl Endpoint {
    pub(super) fn new() -> Self {
        Self {
            sent: NULL_FRAME,
            acknowledged: NULL_FRAME,
            received: NULL_FRAME,
            latest: None,
            until_resend: Duration::ZERO,
            waited: None,
            pings: VecDeque::new(),
            others: Vec::new(),
        }
    }

    /// Notes that the peer is past the handshake, and so has no reason to ignore our input.
    pub(super) fn expect_acknowledgements(&mut self) {
        self.waited.get_or_insert_default();
    }

    /// The message as GGRS may see it, or `None` if no honest peer could have sent it.
    pub(super) fn check_incoming(&mut self, mut body: Body, players: usize) -> Option<Body> {
        match &mut body {
            Body::SyncRequest(_) | Body::SyncReply(_) => return Some(body),
            Body::Inputs(inputs) => {
                let latest_start = if self.received == NULL_FRAME { 0 } else { Frame::MAX };
                let is_possible = (0..=latest_start).contains(&inputs.start_frame)
                    && inputs.last_frame()? <= self.sent + MAX_LEAD;
                is_possible.then_some(())?;
                self.acknowledge(inputs.ack_frame)?;
                inputs.statuses = vec![(false, NULL_FRAME); players];
                inputs.disconnect_requested = false;
            }
            Body::InputAck(frame) => self.acknowledge(*frame)?,
            Body::QualityReply { pong } => self.pings.contains(pong).then_some(())?,
            Body::ChecksumReport { frame, .. } => {
                (self.sent - MAX_CHECKSUM_AGE..=self.sent).contains(frame).then_some(())?;
            }
            Body::QualityReport { .. } | Body::KeepAlive => {}
        }
        self.expect_acknowledgements();
        Some(body)
    }

    fn acknowledge(&mut self, frame: Frame) -> Option<()> {
        if (self.acknowledged + 1..=self.sent).contains(&frame) {
            (self.acknowledged, self.waited) = (frame, Some(Duration::ZERO));
        }
        (frame <= self.sent).then_some(())
    }

    /// Takes a message that GGRS wants to send.
    pub(super) fn queue(&mut self, message: Message) {
        match message.body {
            Body::Inputs(inputs) => {
                self.received = inputs.ack_frame;
                (self.latest, self.until_resend) = (Some((message.magic, inputs)), Duration::ZERO);
                return;
            }
            Body::InputAck(frame) => {
                self.received = frame;
                self.others.retain(|earlier| !matches!(earlier.body, Body::InputAck(_)));
            }
            Body::QualityReport { ping, .. } => {
                self.pings.truncate(MAX_PINGS - 1);
                self.pings.push_front(ping);
            }
            _ => {}
        }
        self.others.push(message);
    }

    /// Notes that GGRS has sent our input up to this frame.
    pub(super) fn set_sent(&mut self, frame: Frame) {
        self.sent = frame;
    }

    /// The messages to send in a frame that lasted `elapsed`.
    ///
    /// Unacknowledged input is repeated here, by the frames' time. GGRS would wait 200 ms of real
    /// time, and starts that wait again whenever the peer repeats its own.
    pub(super) fn outgoing(&mut self, elapsed: Duration) -> Vec<Message> {
        let mut messages = std::mem::take(&mut self.others);
        self.until_resend = self.until_resend.saturating_sub(elapsed);
        if self.acknowledged == self.sent {
            return messages;
        }
        self.waited = self.waited.map(|waited| waited.saturating_add(elapsed));
        if self.waited() > INTERRUPTION {
            // If only our input is being lost, the peer must not take us for a paused player.
            messages.retain(|message| message.body.is_sync());
        }
        if let Some((magic, latest)) = &self.latest
            && self.until_resend.is_zero()
        {
            self.until_resend = RESEND_INTERVAL;
            let parts = Inputs { ack_frame: self.received, ..latest.clone() }.split(INPUT_BUDGET);
            let first = parts.iter().rposition(|part| part.start_frame <= self.acknowledged + 1);
            let needed = parts.into_iter().skip(first.unwrap_or(0));
            messages.extend(needed.map(|part| Message { magic: *magic, body: Body::Inputs(part) }));
        }
        messages
    }

    /// How long the peer has acknowledged none of the input that waits for it.
    pub(super) fn waited(&self) -> Duration {
        self.waited.unwrap_or_default()
    }

    pub(super) fn is_congested(&self) -> bool {
        self.sent - self.acknowledged >= MAX_UNACKNOWLEDGED
    }
}

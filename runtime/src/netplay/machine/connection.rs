//! A machine's end of its link to a host, from the first hello on.

use std::time::Duration;

use crate::netplay::link::{Key, Link, MAX_FRAME_TIME};
use crate::netplay::protocol::{GOODBYES, MachineId, Reply, Request, Token};
use crate::netplay::transport::socket::Peer;

const HELLO_INTERVAL: Duration = Duration::from_millis(100);
/// After this silence a machine says hello again, since a router may have given it another address.
const DOUBT: Duration = Duration::from_millis(250);

pub(super) struct Connection {
    key: Key,
    pub(super) token: Token,
    /// Who is sent hellos: all who may be the host, and later only the one that is.
    pub(super) asked: Vec<Peer>,
    pub(super) request: Request,
    until_hello: Duration,
    /// How long it has been without a link.
    pub(super) waited: Duration,
    pub(super) linked: Option<Linked>,
    /// An answer after which there will be no link, and who gave it.
    pub(super) last_word: Option<(Peer, Reply)>,
}

pub(super) struct Linked {
    pub(super) id: MachineId,
    pub(super) link: Link,
    /// The key of the host's packets.
    key: Key,
    /// Until the machine has introduced itself: the last tick that the host had closed.
    pub(super) awaits_introduction: Option<u64>,
}

impl Connection {
    pub(super) fn new(key: Key, asked: Vec<Peer>, request: Request) -> Self {
        let (until_hello, waited, token) = (Duration::ZERO, Duration::ZERO, Token::random());
        Self { key, token, asked, request, until_hello, waited, linked: None, last_word: None }
    }

    pub(super) fn advance(&mut self, delta: Duration) {
        self.until_hello = self.until_hello.saturating_sub(delta);
        match &mut self.linked {
            Some(linked) => linked.link.advance(delta),
            None => self.waited += delta.min(MAX_FRAME_TIME),
        }
    }

    /// The time since the host was heard. `None` with no link.
    pub(super) fn silence(&self) -> Option<Duration> {
        Some(self.linked.as_ref()?.link.silence)
    }

    /// Takes a packet's content if it belongs to the link. Returns whether it does.
    pub(super) fn receive(&mut self, from: &Peer, key: Key, content: &[u8]) -> bool {
        let linked = self.linked.as_mut().filter(|linked| linked.key == key);
        let Some(Ok(is_newest)) = linked.map(|linked| linked.link.receive(content)) else {
            return false;
        };
        if is_newest {
            self.asked[0] = from.clone();
        }
        true
    }

    /// Takes an answer if it is to one of our hellos. Returns whether it is.
    pub(super) fn hear(&mut self, from: &Peer, token: Token, reply: Reply) -> bool {
        match (reply, self.request) {
            _ if token != self.token => return false,
            (Reply::Accepted { .. }, Request::Continue(_)) => {}
            (Reply::Accepted { machine, closed }, _) => {
                let [to_host, key] = token.keys(machine);
                let (link, awaits_introduction) = (Link::new(to_host), Some(closed));
                self.linked = Some(Linked { id: machine, link, key, awaits_introduction });
                (self.asked, self.request) = (vec![from.clone()], Request::Continue(machine));
            }
            _ => _ = self.last_word.get_or_insert((from.clone(), reply)),
        }
        true
    }

    pub(super) fn flush(&mut self, mut send: impl FnMut(&Peer, &[u8])) {
        if let Some(linked) = &mut self.linked {
            linked.link.flush(|packet| send(&self.asked[0], packet));
        }
        if self.until_hello.is_zero() && self.silence().is_none_or(|silence| silence >= DOUBT) {
            self.until_hello = HELLO_INTERVAL;
            let packet = self.request.packet(self.key, self.token);
            self.asked.iter().for_each(|peer| send(peer, &packet));
        }
    }

    /// Tells the host that this session has ended.
    pub(super) fn close(&mut self, mut send: impl FnMut(&Peer, &[u8])) {
        let (packet, asked) =
            (Request::Leave.packet(self.key, self.token), std::mem::take(&mut self.asked));
        if self.linked.take().is_some() {
            (0..GOODBYES).for_each(|_| send(&asked[0], &packet));
        }
    }
}

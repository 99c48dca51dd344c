//! A machine's end of its link to a host, from the first hello on.

use std::time::Duration;

use super::network::Network;
use crate::netplay::link::{Key, Link, MAX_FRAME_TIME, RoundTrip};
use crate::netplay::protocol::{
    Ending, GOODBYES, GRACE, Hello, HostId, Introduction, Purpose, Token, random,
};
use crate::netplay::transport::socket::Peer;

const HELLO_INTERVAL: Duration = Duration::from_millis(100);
/// After this silence a machine says hello again, since a router may have given it another address.
const DOUBT: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct Connection {
    /// The key of hellos.
    key: Key,
    pub(super) token: Token,
    /// Who is sent hellos: all who may be the host, and later only the one that is.
    pub(super) asked: Vec<Peer>,
    until_hello: Duration,
    /// How long it has waited for a host to accept it, and the one that has.
    pub(super) waited: Duration,
    pub(super) host: Option<HostId>,
    pub(super) link: Option<Link>,
    /// Why there will be no more of it.
    pub(super) ending: Option<Ending>,
}

impl Connection {
    pub(super) fn new(key: Key, asked: Vec<Peer>) -> Self {
        Self { key, token: Token(random()), asked, ..Self::default() }
    }

    pub(super) fn advance(&mut self, delta: Duration) {
        self.until_hello = self.until_hello.saturating_sub(delta);
        match &mut self.link {
            Some(link) => link.advance(delta),
            None => self.waited += delta.min(MAX_FRAME_TIME),
        }
    }

    /// The time since the host was heard. `None` with no link.
    pub(super) fn silence(&self) -> Option<Duration> {
        Some(self.link.as_ref()?.silence)
    }

    pub(super) fn round_trip(&self) -> RoundTrip {
        self.link.as_ref().map(|link| link.round_trip).unwrap_or_default()
    }

    pub(super) fn accept(&mut self, from: &Peer, host: HostId) -> &mut Link {
        (self.asked, self.host) = (vec![from.clone()], Some(host));
        self.link.insert(Link::new(self.token.keys(host)))
    }

    /// Takes a packet's content if it belongs to the link. Returns whether it does.
    pub(super) fn receive(&mut self, from: &Peer, key: Key, content: &[u8]) -> bool {
        let is_newest = self.link.as_mut().and_then(|link| link.receive(key, content));
        if is_newest == Some(true) {
            self.asked[0] = from.clone();
        }
        is_newest.is_some()
    }

    /// The link's packets, and a hello if one is due. The machines in `told` get an introduction with each
    /// of those, even if it has a link.
    pub(super) fn flush(&mut self, own: &Introduction, told: &[Peer], network: &mut Network) {
        if let Some(link) = &mut self.link {
            link.flush(|packet| network.send(&self.asked[0], packet));
        }
        if self.until_hello.is_zero() {
            let may_be_forwarded = own.purpose == Purpose::Watch && self.waited > GRACE;
            let connect = || Hello::Connect { introduction: own.clone().into(), may_be_forwarded };
            let (hello, receivers) = match self.host {
                None => (connect(), &self.asked[..]),
                Some(_) if !told.is_empty() => (connect(), told),
                Some(_) if self.silence().is_some_and(|silence| silence < DOUBT) => return,
                Some(host) => (Hello::Continue(host), &self.asked[..]),
            };
            self.until_hello = HELLO_INTERVAL;
            let packet = hello.packet(self.key, self.token);
            for peer in receivers {
                network.send(peer, &packet);
            }
        }
    }

    /// Tells the host that this session has ended.
    pub(super) fn close(&mut self, network: &mut Network) {
        if self.link.take().is_some() {
            let packet = Hello::Leave.packet(self.key, self.token);
            (0..GOODBYES).for_each(|_| network.send(&self.asked[0], &packet));
        }
        self.asked.clear();
    }
}

//! The transport, and the links with other machines: making them, using them and dropping them.
//!
//! A machine says hello to each address in its settings until it has a link there. A link is made on
//! a hello that repeats our own id, which no stale packet can do. There is one link for each address.

use std::collections::VecDeque;
use std::time::Duration;

use send_wrapper::SendWrapper;

use super::admission::{Request, Verdict};
use super::link::{Link, Status};
use super::packet::{Denial, Hello, Identity, Key, Part, Role, encode};
use super::roster::{MachineId, Roster};
use crate::game::input::Action;
use crate::netplay::settings::Settings;
use crate::netplay::stats::Traffic;
use crate::netplay::wire::RELEASE;
use crate::netplay::{Address, Mismatch, SessionError, SessionEvent, Transport};

const HELLO_INTERVAL: Duration = Duration::from_millis(100);
/// The most packets that one frame reads, so that a flood cannot keep it from ending.
const MAX_PACKETS_PER_FRAME: usize = 8_192;
/// How many dropped links are remembered.
const MAX_DROPPED: usize = 256;
/// A goodbye is not acknowledged, so it is sent this many times.
const GOODBYES: usize = 3;

pub(super) struct Network<A: Action, Addr: Address> {
    /// A transport need not be `Send`. The wrapper keeps that from taking `Send` away from the
    /// sessions that have none, which GGRS's feature `sync-send` gives them.
    transport: SendWrapper<Box<dyn Transport<Addr>>>,
    pub(super) settings: Settings<Addr>,
    pub(super) id: MachineId,
    pub(super) identity: Identity,
    pub(super) links: Vec<Link<A, Addr>>,
    /// No link is made twice with one session, since the other end would still have the old stream.
    dropped: VecDeque<MachineId>,
    /// The listed machines that will not have us, and why.
    pub(super) denials: Vec<(Addr, Denial)>,
    until_hello: Duration,
    pub(super) traffic: Traffic,
}

impl<A: Action, Addr: Address> Network<A, Addr> {
    pub(super) fn new(
        settings: Settings<Addr>,
        id: MachineId,
        identity: Identity,
        transport: Box<dyn Transport<Addr>>,
    ) -> Self {
        Self {
            transport: SendWrapper::new(transport),
            settings,
            id,
            identity,
            links: Vec::new(),
            dropped: VecDeque::new(),
            denials: Vec::new(),
            until_hello: Duration::ZERO,
            traffic: Traffic::default(),
        }
    }

    pub(super) fn link(&self, id: MachineId) -> Option<&Link<A, Addr>> {
        self.links.iter().find(|link| link.id == id)
    }

    pub(super) fn link_mut(&mut self, id: MachineId) -> Option<&mut Link<A, Addr>> {
        self.links.iter_mut().find(|link| link.id == id)
    }

    pub(super) fn has_dropped(&self, id: MachineId) -> bool {
        self.dropped.contains(&id)
    }

    fn is_founding(&self, roster: &Roster) -> bool {
        self.identity.role == Role::Founder && roster.is_empty()
    }

    /// Reads all that has arrived, at the start of a frame that lasted `elapsed`.
    ///
    /// Returns the refusal, if a machine that we want to play with has another game.
    pub(super) fn receive(
        &mut self,
        elapsed: Duration,
        roster: &Roster,
        events: &mut Vec<SessionEvent>,
    ) -> Option<SessionError> {
        let state = |link: &Link<A, Addr>| (link.id, link.status, link.is_interrupted());
        let before: Vec<_> = self.links.iter().map(state).collect();
        self.links.iter_mut().for_each(|link| link.advance_timers(elapsed));

        let mut refusal = None;
        for _ in 0..MAX_PACKETS_PER_FRAME {
            let Some((address, packet)) = self.transport.receive() else { break };
            self.traffic.received += packet.len() as u64;
            refusal = refusal.or(self.read_packet(&address, &packet, roster).err());
        }

        for link in &self.links {
            let old = before.iter().find(|(id, ..)| *id == link.id);
            let was_connecting = old.is_none_or(|(_, status, _)| *status == Status::Connecting);
            let was_interrupted = old.is_some_and(|(.., interrupted)| *interrupted);
            // A latecomer that goes silent is no news to the players.
            let matters = roster.is_empty() || roster.is_member(link.id);
            for &player in &link.identity.players {
                events.extend(match (was_interrupted, link.is_interrupted()) {
                    _ if link.status == Status::Connecting => None,
                    _ if was_connecting => Some(SessionEvent::Synchronized { player }),
                    (false, true) if matters => Some(SessionEvent::Interrupted { player }),
                    (true, false) if matters => Some(SessionEvent::Resumed { player }),
                    _ => None,
                });
            }
        }
        refusal
    }

    fn read_packet(
        &mut self,
        address: &Addr,
        packet: &[u8],
        roster: &Roster,
    ) -> Result<(), SessionError> {
        if let Some((key, content)) = Key::open(packet) {
            let is_from = |id| key == Key::of_link(id, self.id);
            let mut links = self.links.iter_mut();
            if let Some(link) = links.find(|link| link.address == *address && is_from(link.id)) {
                link.receive(content);
                return Ok(());
            }
            if key == Key::of_match(self.settings.match_id)
                && let Ok(hello) = postcard::from_bytes(content)
            {
                return self.read_hello(address, &hello, roster);
            }
            // A notice gets no notice in return, so that two ends cannot keep this up.
            let notice = encode(&Part::Dropped);
            if let Some(&id) = self.dropped.iter().find(|&&id| content != notice && is_from(id)) {
                self.send(address, Key::of_link(self.id, id), &notice);
            }
        }
        self.traffic.rejected += 1;
        Ok(())
    }

    fn read_hello(
        &mut self,
        address: &Addr,
        hello: &Hello,
        roster: &Roster,
    ) -> Result<(), SessionError> {
        let is_fresh = hello.to == Some(self.id);
        if hello.from == self.id || self.has_dropped(hello.from) || (hello.is_reply && !is_fresh) {
            return Ok(());
        }
        let details = postcard::from_bytes::<(Identity, Option<Denial>)>(&hello.details).ok();
        let details = details.filter(|_| hello.release == RELEASE);
        let verdict = match &details {
            Some((theirs, _)) => self.judge(address, hello, theirs, roster),
            None => Verdict::Refuse(Mismatch::Version),
        };
        if !hello.is_reply && !matches!(verdict, Verdict::Ignore) {
            let denial = if let Verdict::Deny(denial) = verdict { denial } else { None };
            self.send_hello(address, Some(hello.from), true, denial);
        }
        let listed = self.settings.players_at(Some(address));
        match (verdict, details) {
            _ if !is_fresh => {}
            (Verdict::Refuse(mismatch), _) if !listed.is_empty() => {
                return Err(SessionError::Refused { player: listed[0], mismatch });
            }
            (Verdict::Accept, Some((_, Some(denial)))) => {
                self.denials.retain(|(denier, _)| denier != address);
                self.denials.extend((!listed.is_empty()).then(|| (address.clone(), denial)));
            }
            (Verdict::Accept, Some((theirs, None))) => self.add_link(address, hello.from, theirs),
            _ => {}
        }
        Ok(())
    }

    fn judge(&self, address: &Addr, hello: &Hello, theirs: &Identity, roster: &Roster) -> Verdict {
        let is_member = roster.is_member(hello.from);
        if is_member && roster.players_at(hello.from) != theirs.players {
            return Verdict::Ignore;
        }
        if is_member || self.link(hello.from).is_some() {
            return Verdict::Accept;
        }
        let is_guest = |link: &&Link<A, Addr>| {
            link.identity.role == theirs.role
                && link.address != *address
                && !roster.is_member(link.id)
        };
        let request = Request {
            settings: &self.settings,
            ours: &self.identity,
            theirs,
            address,
            is_reply: hello.is_reply,
            is_founding: self.is_founding(roster),
            guests: self.links.iter().filter(is_guest).count(),
        };
        if theirs.is_valid() { request.verdict() } else { Verdict::Ignore }
    }

    fn add_link(&mut self, address: &Addr, id: MachineId, identity: Identity) {
        // A new session at an address replaces the old one only once that has fallen silent, since
        // the hello may be a late one from a session before both.
        self.drop_links(|old| old.address == *address && old.id != id && old.is_interrupted());
        if self.links.iter().all(|link| link.address != *address && link.id != id) {
            self.denials.retain(|(denier, _)| denier != address);
            self.links.push(Link::new(address.clone(), id, identity));
            self.send_hello(address, Some(id), false, None);
        }
    }

    fn drop_links(&mut self, mut is_over: impl FnMut(&Link<A, Addr>) -> bool) {
        for link in self.links.extract_if(.., |link| is_over(link)) {
            self.dropped.truncate(MAX_DROPPED - 1);
            self.dropped.push_front(link.id);
        }
    }

    /// Drops the links with machines that have left the match, and with guests that are lost.
    pub(super) fn drop_unneeded(&mut self, roster: &Roster) {
        let (is_founding, limit) = (self.is_founding(roster), self.settings.silence_limit());
        self.drop_links(|link| {
            if roster.has_admitted(link.id) {
                return !roster.is_member(link.id);
            }
            // A silent founder still counts, so that the match can begin and then go on without it.
            let is_awaited = is_founding && link.identity.role == Role::Founder;
            link.is_lost(if is_awaited { Duration::MAX } else { limit })
        });
    }

    /// Sends all that is waiting, at the end of a frame that lasted `elapsed`.
    pub(super) fn flush(&mut self, elapsed: Duration, roster: &Roster) {
        for index in 0..self.links.len() {
            let link = &mut self.links[index];
            let (address, key) = (link.address.clone(), Key::of_link(self.id, link.id));
            for content in link.outgoing(elapsed) {
                self.send(&address, key, &content);
            }
        }
        self.until_hello = self.until_hello.saturating_sub(elapsed);
        if self.until_hello.is_zero() {
            self.until_hello = HELLO_INTERVAL;
            self.send_hellos(roster);
        }
    }

    fn send_hellos(&mut self, roster: &Roster) {
        let connecting = self.links.iter().filter(|link| link.status == Status::Connecting);
        let mut hellos: Vec<_> =
            connecting.map(|link| (link.address.clone(), Some(link.id))).collect();
        let lacks_member = roster.members().any(|id| id != self.id && self.link(id).is_none());
        if roster.is_empty() || lacks_member {
            for address in self.settings.addresses() {
                let link = self.links.iter().find(|link| link.address == address);
                // Behind a silent link, the game may have been restarted.
                hellos.extend(link.is_none_or(Link::is_interrupted).then_some((address, None)));
            }
        }
        for (address, to) in hellos {
            self.send_hello(&address, to, false, None);
        }
    }

    fn send_hello(
        &mut self,
        address: &Addr,
        to: Option<MachineId>,
        is_reply: bool,
        denial: Option<Denial>,
    ) {
        let details = encode(&(&self.identity, denial));
        let hello = Hello { release: RELEASE, from: self.id, to, is_reply, details };
        self.send(address, Key::of_match(self.settings.match_id), &encode(&hello));
    }

    fn send(&mut self, address: &Addr, key: Key, content: &[u8]) {
        let packet = key.seal(content);
        self.traffic.sent += packet.len() as u64;
        self.transport.send(address, &packet);
    }

    /// Says goodbye to every machine, so that none has to wait for the timeout.
    pub(super) fn close(&mut self) {
        for link in std::mem::take(&mut self.links) {
            for _ in 0..GOODBYES {
                self.send(&link.address, Key::of_link(self.id, link.id), &encode(&Part::Goodbye));
            }
        }
    }
}

impl<A: Action, Addr: Address> Drop for Network<A, Addr> {
    fn drop(&mut self) {
        // The transport may be what panicked.
        if !std::thread::panicking() {
            self.close();
        }
    }
}

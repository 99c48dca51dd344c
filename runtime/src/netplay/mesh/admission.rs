//! Decides whether to take a link with a machine that has said hello.

use super::packet::{Denial, Identity, Role};
use crate::netplay::Mismatch;
use crate::netplay::settings::Settings;

/// The most joiners that may be catching up at once. Each costs a save.
const MAX_JOINERS: usize = 8;

pub(super) enum Verdict {
    Accept,
    /// It is not for this match, such as the start of a rematch. It gets no answer.
    Ignore,
    /// It wants to join or to watch, and may not. If it has another build it can see that itself.
    Deny(Option<Denial>),
    /// We want to play with it, and cannot.
    Refuse(Mismatch),
}

/// What is known of a hello's sender, and of ourselves.
pub(super) struct Request<'a, Addr> {
    pub(super) settings: &'a Settings<Addr>,
    pub(super) ours: &'a Identity,
    pub(super) theirs: &'a Identity,
    pub(super) address: &'a Addr,
    pub(super) is_reply: bool,
    /// Whether we are a founder that still waits for the others.
    pub(super) is_founding: bool,
    /// How many other machines of the sender's role have a link with us and are not members.
    pub(super) guests: usize,
}

impl<Addr: Clone + Eq> Request<'_, Addr> {
    pub(super) fn verdict(&self) -> Verdict {
        let Self { settings, ours, theirs, .. } = self;
        let listed = settings.players_at(Some(self.address));
        let build = self.build_mismatch();
        match (ours.role, theirs.role) {
            (Role::Joiner | Role::Spectator, Role::Founder | Role::Joiner)
                if self.is_reply && !listed.is_empty() =>
            {
                build.map_or(Verdict::Accept, Verdict::Refuse)
            }
            (_, Role::Founder) if self.is_founding && !listed.is_empty() => {
                let seats = theirs.players != listed || theirs.player_count != ours.player_count;
                let mismatch = build
                    .or(seats.then_some(Mismatch::Players))
                    .or(ours.handshake.mismatch(Some(theirs.handshake)));
                mismatch.map_or(Verdict::Accept, Verdict::Refuse)
            }
            (_, Role::Founder) | (Role::Spectator, _) => Verdict::Ignore,
            _ if build.is_some() => Verdict::Deny(None),
            (_, Role::Joiner) => {
                let may_take =
                    |player: &&u8| listed.contains(player) || settings.open.contains(player);
                match theirs.players.iter().find(|player| !may_take(player)) {
                    Some(&player) => Verdict::Deny(Some(Denial::NotOpen { player })),
                    None if self.guests < MAX_JOINERS => Verdict::Accept,
                    None => Verdict::Ignore,
                }
            }
            (_, Role::Spectator) if self.guests < settings.max_spectators => Verdict::Accept,
            (_, Role::Spectator) => Verdict::Deny(Some(Denial::NoRoomToWatch)),
        }
    }

    /// A difference other than in the state, which a latecomer gets from the match.
    fn build_mismatch(&self) -> Option<Mismatch> {
        let Self { ours, theirs, .. } = self;
        let mismatch = ours.handshake.mismatch(Some(theirs.handshake));
        let orders = (ours.orders != theirs.orders).then_some(Mismatch::Orders);
        mismatch.filter(|&mismatch| mismatch != Mismatch::State).or(orders)
    }
}

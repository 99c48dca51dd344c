//! The proof that a seat is a player's own.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use siphasher::sip::SipHasher24;

use super::SessionError;
use super::protocol::random;

/// A secret that lets a player take their seat back from any address, even after a crash.
///
/// Each session has one. Store its text when the match starts, and give it to
/// [`SessionBuilder::ticket`](super::SessionBuilder::ticket) to return. A lobby can also hand out tickets.
///
/// ```
/// use tickwork::netplay::Ticket;
///
/// let ticket = Ticket::random();
/// assert_eq!(ticket.to_string().parse(), Ok(ticket));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ticket(u128);

impl Ticket {
    /// A ticket that nobody can guess.
    pub fn random() -> Self {
        Self(u128::from(random()) << 64 | u128::from(random()))
    }

    pub(super) fn owner(self) -> Owner {
        // With its highest bit set it has one length on the wire, as a random id has.
        Owner(SipHasher24::new_with_key(&self.0.to_le_bytes()).hash(b"owner") | 1 << 63)
    }
}

/// A [`random`](Self::random) one.
impl Default for Ticket {
    fn default() -> Self {
        Self::random()
    }
}

/// Tells a ticket from any other, and does not give it away.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Owner(u64);

/// 32 hexadecimal digits.
impl fmt::Display for Ticket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

/// It hides the secret, so that a log does not give it away.
impl fmt::Debug for Ticket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Ticket(..)")
    }
}

impl FromStr for Ticket {
    type Err = SessionError;

    fn from_str(text: &str) -> Result<Self, SessionError> {
        let digits = text.trim_start_matches('\u{feff}').trim();
        let is_whole = digits.len() == 32 && digits.bytes().all(|it| it.is_ascii_hexdigit());
        let ticket = u128::from_str_radix(digits, 16).ok().filter(|_| is_whole).map(Self);
        let advice = "a ticket is 32 hexadecimal digits; use the text of `session.ticket()`";
        ticket.ok_or_else(|| SessionError::Settings(advice.to_owned()))
    }
}

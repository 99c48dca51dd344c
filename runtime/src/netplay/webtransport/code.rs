//! The name of a room, which players tell each other.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

const LENGTHS: RangeInclusive<usize> = 4..=64;

/// A room's code in its one spelling: capital letters and digits.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RoomCode(String);

/// Whether a character is a space, or one of the invisible marks that come along with copied text.
pub(super) fn is_blank(c: char) -> bool {
    c.is_whitespace()
        || matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// Whether a character is one that people put around a name in a message, or after it.
pub(super) fn is_wrapping(c: char) -> bool {
    is_blank(c) || "\"'`<>().,;‘’“”„«»".contains(c)
}

impl FromStr for RoomCode {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_dash = |c| matches!(c, '-' | '_' | '\u{2010}'..='\u{2015}' | '\u{2212}');
        let kept = text.trim_matches(is_wrapping).chars().filter(|&c| !is_blank(c) && !is_dash(c));
        let code: String = kept.map(|c| c.to_ascii_uppercase()).collect();
        if let Some(c) = code.chars().find(|c| !c.is_ascii_alphanumeric()) {
            return Err(format!("a room's code cannot have {c:?}; use only A to Z and 0 to 9"));
        }
        if !LENGTHS.contains(&code.len()) {
            let (least, most, found) = (LENGTHS.start(), LENGTHS.end(), code.len());
            return Err(format!(
                "a room's code has {least} to {most} letters and digits, and this one has {found}"
            ));
        }
        Ok(Self(code))
    }
}

impl fmt::Display for RoomCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

//! The text of errors. `const` code can build it, so the compiler and `App::new` word a mistake alike.

use std::fmt;

/// Kept free for the ellipsis and the conclusion.
const RESERVE: usize = 128;
const ELLIPSIS: &str = "…";

/// An error's text, in a fixed buffer since `const` code cannot allocate. Text that does not fit is
/// replaced by an ellipsis.
#[derive(Clone)]
pub struct ErrorText<const CAPACITY: usize = 4096> {
    bytes: [u8; CAPACITY],
    len: usize,
    truncated: bool,
}

impl ErrorText {
    /// The given pieces, one after another.
    pub(crate) const fn of(pieces: &[&str]) -> Self {
        let mut message = Self::empty();
        message.push(pieces);
        message
    }

    /// Fails the compilation, at the caller's token, if there is a mistake.
    #[track_caller]
    pub(crate) const fn raise(checked: &Result<(), Self>) {
        if let Err(mistake) = checked {
            panic!("{}", mistake.as_str());
        }
    }
}

impl<const CAPACITY: usize> ErrorText<CAPACITY> {
    pub(crate) const fn empty() -> Self {
        Self { bytes: [0; CAPACITY], len: 0, truncated: false }
    }

    pub(crate) const fn len(&self) -> usize {
        self.len
    }

    pub(crate) const fn push(&mut self, mut pieces: &[&str]) {
        while let (false, [piece, rest @ ..]) = (self.truncated, pieces) {
            self.truncated = self.len + piece.len() + RESERVE > CAPACITY;
            self.append(if self.truncated { ELLIPSIS } else { piece });
            pieces = rest;
        }
    }

    pub(crate) const fn push_number(&mut self, number: u32) {
        const DIGITS: [&str; 10] = ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"];
        if number >= 10 {
            self.push_number(number / 10);
        }
        self.push(&[DIGITS[(number % 10) as usize]]);
    }

    /// Ends with one short line, which is kept even if the text before it was cut.
    pub(crate) const fn conclude(&mut self, line: &str) {
        self.append(line);
        self.truncated = true;
    }

    /// Adds text that is known to fit.
    pub(crate) const fn append(&mut self, text: &str) {
        let free = self.bytes.split_at_mut(self.len).1;
        free.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        self.len += text.len();
    }

    pub(crate) const fn as_str(&self) -> &str {
        self.slice(0, self.len)
    }

    /// The text between two earlier values of [`Self::len`].
    pub(crate) const fn slice(&self, start: usize, end: usize) -> &str {
        match str::from_utf8(self.bytes.split_at(end).0.split_at(start).1) {
            Ok(text) => text,
            Err(_) => panic!("only whole strings are appended"),
        }
    }
}

impl fmt::Display for ErrorText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// Makes an error's `Debug` its message, since that is what `main` and `unwrap` print.
macro_rules! debug_as_display {
    ($error:ty) => {
        impl std::fmt::Debug for $error {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }
    };
}
pub(crate) use debug_as_display;

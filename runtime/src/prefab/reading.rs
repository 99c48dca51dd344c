//! What one pass over a value's text keeps track of, for the checks in `strict.rs` and `value.rs`.

use std::cell::{Cell, RefCell};
use std::fmt::{self, Write};

use serde::de::Error;

/// A part of a value that serde may have lost without an error. Only another pass can tell.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Suspect {
    /// The value of this key was read with no type in mind, and so may never have been used.
    Key(String),
    /// A number that is too large for an `f32`, and may have been narrowed to one later.
    LargeNumber,
}

impl fmt::Display for Suspect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key(key) => {
                let field = key.trim_matches('"');
                write!(f, "there is no field `{field}`; correct its name, or remove it")
            }
            Self::LargeNumber => f.write_str("this number is too large for its type"),
        }
    }
}

/// What a pass does with the suspects, which are numbered in the order of the text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pass {
    /// It only lists them.
    Plain,
    /// It gives the type something else in place of this one.
    Substitute(usize),
    /// It fails at this one, which gives the error its place in the text.
    Refuse(usize),
}

pub(super) struct Reading {
    pass: Pass,
    pub(super) suspects: RefCell<Vec<Suspect>>,
    /// All that has been read, in one spelling, whatever the text's comments, spaces and notation.
    pub(super) transcript: RefCell<String>,
    /// How many more infinities the text spells out. Any other is a number that has overflowed.
    infinities: Cell<usize>,
}

impl Reading {
    pub(super) fn new(text: &str, pass: Pass) -> Self {
        let words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
        let infinities = words.filter(|word| matches!(*word, "inf" | "inff32" | "inff64")).count();
        Self {
            pass,
            suspects: RefCell::default(),
            transcript: RefCell::default(),
            infinities: infinities.into(),
        }
    }

    /// Lists a suspect, and returns whether this pass substitutes it.
    pub(super) fn suspect<E: Error>(&self, suspect: Suspect) -> Result<bool, E> {
        let number = self.suspects.borrow().len();
        if self.pass == Pass::Refuse(number) {
            return Err(E::custom(suspect));
        }
        self.suspects.borrow_mut().push(suspect);
        Ok(self.pass == Pass::Substitute(number))
    }

    pub(super) fn check_overflow<E: Error>(&self, is_infinite: bool) -> Result<(), E> {
        let left = self.infinities.get().checked_sub(usize::from(is_infinite));
        self.infinities.set(left.ok_or_else(|| E::custom(Suspect::LargeNumber))?);
        Ok(())
    }

    pub(super) fn transcribe(&self, part: impl fmt::Display) {
        _ = write!(self.transcript.borrow_mut(), "{part}");
    }

    /// `Debug` would do, but what it escapes differs between versions of Rust.
    pub(super) fn transcribe_text(&self, text: &str) {
        self.transcribe(format_args!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")));
    }

    /// The length of the transcript so far.
    pub(super) fn position(&self) -> usize {
        self.transcript.borrow().len()
    }

    /// Sorts the last parts of the transcript, which begin at `starts`.
    pub(super) fn sort_parts(&self, starts: &[usize]) {
        let mut transcript = self.transcript.borrow_mut();
        let mut parts: Vec<_> = starts.iter().rev().map(|&at| transcript.split_off(at)).collect();
        parts.sort_unstable();
        transcript.extend(parts);
    }
}

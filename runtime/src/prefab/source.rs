//! The text of one file, and the way from a piece of it to a line and a column.

use std::sync::Arc;

use ron::error::{Error as RonError, Position, SpannedError};

use super::error::{Place, PrefabError, unknown};
use super::slips;

/// The longest file, in bytes.
pub(super) const MAX_BYTES: usize = 4 << 20;

pub(super) struct Source {
    pub(super) file: Arc<str>,
    pub(super) text: String,
}

/// A byte offset into a source. It becomes a line and a column only for an error.
#[derive(Clone)]
pub(super) struct Offset(Arc<Source>, usize);

impl Source {
    pub(super) fn new(file: &str, bytes: &[u8]) -> Result<Arc<Self>, PrefabError> {
        let source = |text: &str| Arc::new(Self { file: file.into(), text: text.to_owned() });
        if bytes.len() > MAX_BYTES {
            let message = "a prefab file holds at most 4 MiB; split this one into several";
            return Err(Offset(source(""), 0).error(message));
        }
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        // No RON begins with a NUL, and UTF-16 has one in each ASCII character.
        if matches!(bytes, [0, ..] | [_, 0, ..] | [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
            let message = "this is not UTF-8, but seems to be UTF-16; save the file as UTF-8";
            return Err(Offset(source(""), 0).error(message));
        }
        let chunk = bytes.utf8_chunks().next();
        let valid = chunk.as_ref().map_or("", |chunk| chunk.valid());
        if valid.len() < bytes.len() {
            let message = "this is not UTF-8; save the file in that encoding";
            return Err(Offset(source(valid), valid.len()).error(message));
        }
        if valid.trim().is_empty() {
            let message =
                "the file is empty; the least that it holds is `(version: 1, prefabs: {})`";
            return Err(Offset(source(""), 0).error(message));
        }
        // So that a string of several lines has the same value, however the file was checked out.
        Ok(source(&valid.replace("\r\n", "\n").replace('\r', "\n")))
    }

    /// The text before a place, and the text from there on.
    fn split_at(&self, place: &Place) -> (&str, &str) {
        let line: usize = self.text.split_inclusive('\n').take(place.line - 1).map(str::len).sum();
        let column: usize =
            self.text[line..].chars().take(place.column - 1).map(char::len_utf8).sum();
        self.text.split_at(line + column)
    }

    /// Where `piece` begins. It must be a slice of the text.
    pub(super) fn offset_of(self: &Arc<Self>, piece: &str) -> Offset {
        Offset(Arc::clone(self), piece.as_ptr().addr() - self.text.as_ptr().addr())
    }
}

impl Offset {
    pub(super) fn place(&self) -> Place {
        let Self(source, offset) = self;
        let lines = source.text[..*offset].split('\n');
        let column = 1 + lines.clone().next_back().map_or(0, |line| line.chars().count());
        Place { file: Arc::clone(&source.file), line: lines.count(), column }
    }

    pub(super) fn error(&self, message: impl Into<String>) -> PrefabError {
        PrefabError { place: Some(self.place()), message: message.into() }
    }

    /// For an error in the RON that begins here. `context` goes before the message.
    pub(super) fn ron_error(&self, context: &str, error: &SpannedError) -> PrefabError {
        // The span is the last token that was read. If that is not the culprit, the next one is.
        let names_last_token = matches!(
            error.code,
            RonError::NoSuchStructField { .. }
                | RonError::NoSuchEnumVariant { .. }
                | RonError::DuplicateStructField { .. }
                | RonError::ExpectedDifferentStructName { .. }
        );
        let Position { line, col } =
            if names_last_token { error.span.start } else { error.span.end };
        let mut place = self.place();
        place.column = if line == 1 { place.column + col - 1 } else { col };
        place.line += line - 1;
        let message = match &error.code {
            RonError::NoSuchStructField { expected, found, .. } => {
                unknown("field", found, expected.iter().copied())
            }
            RonError::NoSuchEnumVariant { expected, found, .. } => {
                unknown("variant", found, expected.iter().copied())
            }
            RonError::MissingStructField { field, .. } => format!("the field `{field}` is missing"),
            RonError::ExceededRecursionLimit => {
                "this is nested too deeply: a file can have about 60 levels of brackets".to_owned()
            }
            other => {
                let (before, after) = self.0.split_at(&place);
                slips::explain(other, before, after).unwrap_or_else(|| other.to_string())
            }
        };
        PrefabError { place: Some(place), message: format!("{context}{message}") }
    }
}

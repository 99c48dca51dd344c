//! Reads the text of a search.
//!
//! ```text
//! any   = all ("or" all)*
//! all   = term (("and" | ",")? term)*
//! term  = ("-" | "!" | "not") term | "(" any ")" | quoted | id | component ("." field)* (operator value)?
//! ```

use super::field::{Comparison, FieldTest, Operator};
use super::names::Names;
use super::query::Query;
use crate::ecs::Realm;

/// Each `not` and each pair of brackets counts too, so this also bounds the recursion.
const MAX_TERMS: usize = 32;

/// Each comes before those that begin it.
pub(super) const OPERATORS: [(&str, Operator); 8] = [
    ("==", Operator::Equal),
    ("!=", Operator::Unequal),
    ("<=", Operator::AtMost),
    (">=", Operator::AtLeast),
    ("=", Operator::Equal),
    ("<", Operator::Less),
    (">", Operator::Greater),
    ("~", Operator::Contains),
];

pub(super) fn parse(search: &str, names: &Names) -> Result<Query, String> {
    let search = normalized(search);
    let mut parser = Parser::new(search.trim(), names);
    if parser.rest.is_empty() {
        return Ok(Query::default());
    }
    let query = parser.any()?;
    if parser.rest.is_empty() { Ok(query) } else { Err("a `)` has no `(` before it".to_owned()) }
}

/// In lower case, and with the plain signs in place of those that editors and keyboards put in.
/// Between quotes only the case changes.
pub(super) fn normalized(search: &str) -> String {
    let (mut plain, mut closing) = (String::new(), None::<&str>);
    for letter in search.to_lowercase().chars() {
        match (letter, closing) {
            (_, Some(marks)) if marks.contains(letter) => {
                closing = None;
                plain.push(QUOTE);
            }
            ('"' | '“' | '”' | '„' | '\'' | '‘' | '’', None) => {
                closing = Some(if "'‘’".contains(letter) { "'‘’" } else { "\"“”" });
                plain.push(QUOTE);
            }
            ('−' | '–' | '‐' | '‑', None) => plain.push('-'),
            ('≤', None) => plain.push_str("<="),
            ('≥', None) => plain.push_str(">="),
            ('≠', None) => plain.push_str("!="),
            ('\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}', None) => {}
            // The full-width forms of ASCII, as East Asian keyboards type them.
            ('！'..='～', None) => plain.extend(char::from_u32(letter as u32 - 0xfee0)),
            _ => plain.push(letter),
        }
    }
    plain
}

/// Stands for each mark that opens or closes a quotation, so that the other marks can be inside one.
const QUOTE: char = '\u{1}';

pub(super) fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

pub(super) struct Parser<'a> {
    /// What is left of a [`normalized`] text.
    pub(super) rest: &'a str,
    names: &'a Names,
    terms: usize,
}

impl<'a> Parser<'a> {
    pub(super) fn new(text: &'a str, names: &'a Names) -> Self {
        Self { rest: text, names, terms: 0 }
    }

    fn any(&mut self) -> Result<Query, String> {
        let mut terms = vec![self.all()?];
        while self.take(&["or", "||", "|"]) {
            terms.push(self.all()?);
        }
        Ok(Query::Any(terms))
    }

    fn all(&mut self) -> Result<Query, String> {
        let mut terms = vec![self.term()?];
        while self.peek(&["or", "|", ")"]).is_none() && !self.rest.is_empty() {
            self.take(&["and", "&&", "&", ","]);
            terms.push(self.term()?);
        }
        Ok(Query::All(terms))
    }

    fn term(&mut self) -> Result<Query, String> {
        self.terms += 1;
        if self.terms > MAX_TERMS {
            return Err(format!("a search can have at most {MAX_TERMS} terms"));
        }
        if self.take(&["-", "!", "not"]) {
            return Ok(Query::Not(Box::new(self.term()?)));
        }
        if self.take(&["("]) {
            let inner = self.any()?;
            return if self.take(&[")"]) {
                Ok(inner)
            } else {
                Err("a `(` is not closed".to_owned())
            };
        }
        if let Some(text) = self.quoted() {
            let types = self.names.all.iter().filter(|name| !name.is_copy);
            return Ok(Query::Text(types.map(|name| name.id).collect(), text.to_owned()));
        }
        if self.peek(&["and", "or"]).is_some() {
            return Err(self.expected("a term"));
        }
        self.id().map_or_else(|| self.component_test(), Ok)
    }

    /// An id as the list prints it, or only its index.
    fn id(&mut self) -> Option<Query> {
        let (realm, text) = match self.rest.strip_prefix("display ") {
            Some(rest) => (Realm::Display, rest.trim_start()),
            None => (Realm::Simulation, self.rest.trim_start_matches('#')),
        };
        let (word, rest) = text.split_at(text.find(|it| !is_in_name(it)).unwrap_or(text.len()));
        let (index, generation) = word.split_once('v').unwrap_or((word, ""));
        let index = index.parse().ok()?;
        let generation = if generation.is_empty() { None } else { Some(generation.parse().ok()?) };
        // In `1,000` the comma joins no two terms.
        if rest.strip_prefix(',').is_some_and(|it| it.starts_with(|it: char| it.is_ascii_digit())) {
            return None;
        }
        self.rest = rest;
        Some(Query::Id { realm, index, generation })
    }

    fn component_test(&mut self) -> Result<Query, String> {
        let (word, path) = self.component_and_path()?;
        let comparison = self.comparison()?;
        if path.is_empty() && comparison.is_none() {
            return Ok(Query::Has(self.names.matching(word)?.iter().map(|it| it.id).collect()));
        }
        let owners = self.names.owning(word)?;
        let component = (owners.iter().map(|it| it.id).collect(), owners[0].shown.clone());
        Ok(Query::Field(Box::new(FieldTest::new(component, path, comparison))))
    }

    pub(super) fn component_and_path(&mut self) -> Result<(&'a str, Vec<String>), String> {
        // The name of a generic type has signs that are operators too, so it must be known.
        let known = self.names.all.iter().map(|name| name.lowercase.as_str());
        let generic = known.filter(|name| name.ends_with('>') && self.rest.starts_with(name));
        let word = match generic.map(str::len).max() {
            Some(len) => self.advance(len),
            None => self.take_while(is_in_name),
        };
        if word.is_empty() {
            return Err(self.expected("a component, an id or a text in quotes"));
        }
        let mut path = Vec::new();
        while self.rest.starts_with(['.', '[']) {
            let is_index = self.advance(1) == "[";
            let name = self.quoted().unwrap_or_else(|| self.take_while(is_in_name));
            if name.is_empty() || (is_index && !self.take(&["]"])) {
                return Err(self.expected(&format!("a field of `{word}`")));
            }
            path.push(name.to_owned());
        }
        Ok((word, path))
    }

    fn comparison(&mut self) -> Result<Option<Comparison>, String> {
        let Some(&(sign, operator)) = OPERATORS.iter().find(|(sign, _)| self.take(&[sign])) else {
            return Ok(None);
        };
        self.rest = self.rest.trim_start();
        if let Some(text) = self.quoted() {
            return Ok(Some(Comparison::new(operator, text)));
        }
        if self.rest.starts_with(['<', '>', '=', '~']) {
            return Err("compare with one of =, !=, <, <=, >, >= and ~".to_owned());
        }
        // A comma within a value stays there, so that `2,5` is refused and not read as 2.
        let ends_value = |(at, letter): &(usize, char)| {
            let joins = || !self.rest[at + 1..].starts_with(|next: char| next.is_ascii_digit());
            letter.is_whitespace() || "()&|".contains(*letter) || (*letter == ',' && joins())
        };
        let len = self.rest.char_indices().find(ends_value).map_or(self.rest.len(), |it| it.0);
        if len == 0 {
            return Err(self.expected(&format!("a value after `{sign}`")));
        }
        let value = self.advance(len);
        // Digits in groups would be read as a smaller number, and then as an id.
        if value.ends_with(|it: char| it.is_ascii_digit())
            && self.rest.trim_start().starts_with(|it: char| it.is_ascii_digit())
        {
            return Err(format!("digits follow `{value}`; write a number without spaces"));
        }
        Ok(Some(Comparison::new(operator, value)))
    }

    /// The text between two quotes. While it is being typed, the second is missing.
    fn quoted(&mut self) -> Option<&'a str> {
        let inner = self.rest.strip_prefix(QUOTE)?;
        let text;
        (text, self.rest) = inner.split_once(QUOTE).unwrap_or((inner, ""));
        Some(text)
    }

    /// The length of the first of these signs or whole words that comes next, after any space.
    fn peek(&mut self, tokens: &[&str]) -> Option<usize> {
        self.rest = self.rest.trim_start();
        let comes_next = |token: &&&str| {
            let after = self.rest.strip_prefix(**token);
            after.is_some_and(|it| !(token.starts_with(is_in_name) && it.starts_with(is_in_name)))
        };
        tokens.iter().find(comes_next).map(|token| token.len())
    }

    fn take(&mut self, tokens: &[&str]) -> bool {
        self.peek(tokens).map(|len| self.advance(len)).is_some()
    }

    fn take_while(&mut self, is_part: fn(char) -> bool) -> &'a str {
        self.advance(self.rest.find(|letter| !is_part(letter)).unwrap_or(self.rest.len()))
    }

    fn advance(&mut self, len: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(len);
        taken
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.split_whitespace().next() {
            Some(word) => format!("expected {what}, and found `{}`", word.replace(QUOTE, "\"")),
            None => format!("expected {what} at the end"),
        }
    }
}

//! Writes numbers, names and values.

use std::cell::Cell;

use serde::Serialize;

use super::packed::Run;
use super::{Fault, Form, LONGEST_NAME, MOST_DEPTH, MOST_NAMES, NEW_NAME, tag, within};
use crate::ecs::entity::EntityMap;
use rustc_hash::FxHashMap;

/// How many fields' names an encoder remembers by their addresses.
const RECENT_FIELDS: usize = 64;

/// A point that an encoder can go back to, between two values.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    len: usize,
    names: usize,
}

/// Seven bits a byte, lowest first; the top bit says that more follow.
#[inline]
#[expect(clippy::cast_possible_truncation, reason = "it takes the low bits")]
pub(crate) fn write_number(bytes: &mut Vec<u8>, number: impl Into<u128>) {
    let mut rest = number.into();
    while rest >= 0x80 {
        bytes.push(rest as u8 | 0x80);
        rest >>= 7;
    }
    bytes.push(rest as u8);
}

/// The bytes of a save so far.
#[derive(Debug)]
pub struct Encoder {
    pub(super) bytes: Vec<u8>,
    /// Each name written so far, and the number that stands for it from then on.
    names: FxHashMap<Box<str>, usize>,
    /// Whether the names are left to [`list_of_names`](Self::list_of_names), even at their first use.
    lists_names: bool,
    /// Some of `names` again, each at an index that its address gives. That spares most hashing.
    recent_fields: [Option<(&'static str, usize)>; RECENT_FIELDS],
    pub(super) run: Option<Run>,
    depth: usize,
    pub(super) form: Form,
    /// Whether the value being written has asked which form to take.
    pub(super) form_matters: Cell<bool>,
    /// The entities of the tables written so far. After a panic, parent links and last seen values
    /// can still name dead entities. A load would refuse those, so their writers leave them out.
    pub(crate) living: EntityMap<()>,
}

impl Encoder {
    /// Writes after `bytes`.
    pub(crate) fn new(bytes: Vec<u8>) -> Self {
        Self {
            bytes,
            names: FxHashMap::default(),
            lists_names: false,
            recent_fields: [None; RECENT_FIELDS],
            run: None,
            depth: 0,
            form: Form::Compact,
            form_matters: Cell::new(false),
            living: EntityMap::default(),
        }
    }

    /// Like [`new`](Self::new), but it writes only the numbers of names. `first` get the lowest.
    pub(crate) fn listing_names(bytes: Vec<u8>, first: &[String]) -> Self {
        let names = first.iter().map(|name| name.as_str().into()).zip(NEW_NAME + 1..).collect();
        Self { names, lists_names: true, ..Self::new(bytes) }
    }

    /// The count of the names so far, and each as at its first use.
    pub(crate) fn list_of_names(&self) -> Vec<u8> {
        let (mut names, mut list) = (Vec::from_iter(&self.names), Self::new(Vec::new()));
        names.sort_unstable_by_key(|(_, number)| **number);
        list.count(names.len());
        for (name, _) in names {
            list.spell_out(name);
        }
        list.bytes
    }

    pub(crate) fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    #[inline]
    pub(crate) fn write<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Fault> {
        value.serialize(self)
    }

    #[inline]
    pub(crate) fn position(&self) -> Position {
        Position { len: self.bytes.len(), names: self.names.len() }
    }

    /// Takes back all that was written after `position`.
    pub(crate) fn rewind(&mut self, position: Position) {
        self.bytes.truncate(position.len);
        if self.names.len() > position.names {
            self.names.retain(|_, number| *number <= NEW_NAME + position.names);
            self.recent_fields = [None; RECENT_FIELDS];
        }
    }

    /// Whether a value that was written since the last call has two forms.
    #[inline]
    pub(crate) fn take_form_matters(&mut self) -> bool {
        self.form_matters.take()
    }

    #[inline]
    pub(crate) fn write_as<T: Serialize>(&mut self, form: Form, value: &T) -> Result<(), Fault> {
        self.form = form;
        let written = value.serialize(&mut *self);
        self.form = Form::Compact;
        self.form_matters.set(false);
        written
    }

    /// Writes one value `count` times. Only its first writing can spell out names, so the bytes of the
    /// second serve for all the rest.
    pub(crate) fn repeat(
        &mut self,
        count: usize,
        write: impl Fn(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let mut second = 0..0;
        for _ in 0..count.min(2) {
            second.start = self.bytes.len();
            write(self)?;
            second.end = self.bytes.len();
        }
        (2..count).for_each(|_| self.bytes.extend_from_within(second.clone()));
        Ok(())
    }

    /// Writes a list whose values `items` writes.
    pub(crate) fn list(
        &mut self,
        items: impl FnOnce(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.bytes.push(tag::LIST);
        items(self)?;
        self.bytes.push(tag::END);
        Ok(())
    }

    #[inline]
    pub(crate) fn number(&mut self, number: impl Into<u128>) {
        write_number(&mut self.bytes, number);
    }

    #[inline]
    pub(crate) fn count(&mut self, count: usize) {
        self.number(count as u64);
    }

    pub(super) fn blob(&mut self, bytes: &[u8]) {
        self.count(bytes.len());
        self.bytes.extend_from_slice(bytes);
    }

    #[inline]
    pub(crate) fn name(&mut self, name: &str) -> Result<(), Fault> {
        let Some(&number) = self.names.get(name) else { return self.new_name(name) };
        self.count(number);
        Ok(())
    }

    /// Like `name`, and faster.
    #[cfg_attr(not(debug_assertions), inline)]
    pub(super) fn field_name(&mut self, name: &'static str) -> Result<(), Fault> {
        let index = name.as_ptr().addr() % RECENT_FIELDS;
        match self.recent_fields[index] {
            Some((recent, number)) if std::ptr::eq(recent, name) => self.count(number),
            _ => return self.remember_field(name, index),
        }
        Ok(())
    }

    #[inline(never)]
    fn remember_field(&mut self, name: &'static str, index: usize) -> Result<(), Fault> {
        let Some(&number) = self.names.get(name) else { return self.new_name(name) };
        self.recent_fields[index] = Some((name, number));
        self.count(number);
        Ok(())
    }

    #[cold]
    fn new_name(&mut self, name: &str) -> Result<(), Fault> {
        within(name.len(), LONGEST_NAME, "bytes in one name")?;
        let count = within(self.names.len() + 1, MOST_NAMES, "names")?;
        self.names.insert(name.into(), NEW_NAME + count);
        if self.lists_names {
            self.count(NEW_NAME + count);
        } else {
            self.spell_out(name);
        }
        Ok(())
    }

    fn spell_out(&mut self, name: &str) {
        self.count(NEW_NAME);
        self.blob(name.as_bytes());
    }

    /// Counts levels as the decoder does, so that what is too deep to load is never saved.
    #[inline]
    pub(super) fn descend(&mut self) -> Result<(), Fault> {
        self.depth = within(self.depth + 1, MOST_DEPTH, "levels of nesting")?;
        Ok(())
    }

    #[inline]
    pub(super) fn ascend(&mut self) {
        self.depth -= 1;
    }
}

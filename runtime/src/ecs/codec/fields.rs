//! Finds the fields of a saved value that its type does not read, and that a load would so lose.
//!
//! serde skips a field that it does not know. Mostly it asks the decoder to do that, which notes the
//! position. But inside `flatten`, `tag` and `untagged` it copies the value to a buffer of its own,
//! and skips fields out of the decoder's sight. Such a field is *probed*: the value is read again with
//! nonsense in that field, and if that makes no difference, the type does not read it.
//!
//! Only a field that the loaded value does not write again is in doubt. So nothing is probed in a
//! save of the same build, and what a type writes without reading, such as a struct's `tag`, passes.

use rustc_hash::FxHashSet;

use super::decoder::FieldCheck;
use super::{Decoder, Fault, FaultKind, Mark, tag};
use crate::base::hash::stable_hash;

/// What a probed field reads as. It is no number, no text, and unlikely to be the field's own length.
pub(super) const NONSENSE: &[u8] = &[0xff; 101];
/// Each probe reads the whole value again, and a migration may rename every key of a large map.
const MOST_PROBES: usize = 64;

/// A field of a record, or an entry of a map whose key is text, which is how `flatten` writes fields.
struct Field<'de> {
    name: &'de str,
    /// A hash of its name and those of the fields around it.
    path: u64,
    /// The positions at which its value starts and ends.
    start: usize,
    end: usize,
    is_empty: bool,
}

impl<'de> Decoder<'de> {
    /// From now on, a value is refused if it loses a field that is not one of `discarded`.
    pub(crate) fn check_fields(&mut self, discarded: Vec<String>) {
        self.fields = FieldCheck { is_on: true, discarded, ..FieldCheck::default() };
    }

    /// Notes that the type wants the next value skipped.
    pub(super) fn note_skipped(&mut self) {
        let FieldCheck { is_on, ref discarded, latest: (name, position), .. } = self.fields;
        let is_discarded = position == self.remaining() && discarded.iter().any(|it| it == name);
        if is_on && !is_discarded && !self.is_next_empty() {
            self.fields.skipped.push(self.remaining());
        }
    }

    /// Whether the value that has just been read needs [`refuse_lost_fields`](Self::refuse_lost_fields).
    #[inline]
    pub(crate) fn may_have_lost_fields(&self) -> bool {
        self.fields.is_on && (self.fields.is_buffered || !self.fields.skipped.is_empty())
    }

    /// Fails if the one value since `start` has lost a field. `written` is the loaded value, encoded
    /// again. `reload` reads a value, and returns the length of its encoding.
    pub(crate) fn refuse_lost_fields(
        &mut self,
        start: Mark<'de>,
        written: &[u8],
        reload: &dyn Fn(&mut Self) -> Result<usize, Fault>,
    ) -> Result<(), Fault> {
        let mut check = std::mem::take(&mut self.fields);
        let (mut saved, mut kept) = (Vec::new(), Vec::new());
        let spent = self.mark().spent;
        self.rewind(start);
        self.list_fields(0, &mut saved)?;
        Decoder::new(written, usize::MAX).list_fields(0, &mut kept)?;
        let kept: FxHashSet<_> = kept.iter().map(|field| field.path).collect();

        let (mut probes, mut discarded_until) = (0, usize::MAX);
        for field in saved.iter().filter(|field| !field.is_empty && !kept.contains(&field.path)) {
            if field.start > discarded_until {
                continue;
            }
            if check.discarded.iter().any(|name| name == field.name) {
                discarded_until = field.end;
                continue;
            }
            // Positions fall as the decoder advances.
            let mut is_lost = check.skipped.binary_search_by(|at| field.start.cmp(at)).is_ok();
            if !is_lost
                && check.is_buffered
                && probes < MOST_PROBES
                && check.known_read.insert(field.path)
            {
                probes += 1;
                self.rewind(start);
                self.fields = FieldCheck { probed: Some(field.start), ..FieldCheck::default() };
                let is_unchanged = reload(self).is_ok_and(|length| length == written.len());
                is_lost = self.fields.has_read_nonsense && is_unchanged;
            }
            if is_lost {
                return Err(Fault::new(FaultKind::LostField, field.name));
            }
        }
        self.rewind(Mark { spent, ..start });
        check.skipped.clear();
        self.fields = FieldCheck { is_buffered: false, ..check };
        self.skip()
    }

    /// Skips one value, and adds its fields at every depth, each before those inside it.
    fn list_fields(&mut self, path: u64, fields: &mut Vec<Field<'de>>) -> Result<(), Fault> {
        let Some(kind @ (tag::SOME | tag::LIST | tag::MAP | tag::RECORD)) = self.peek() else {
            return self.skip();
        };
        self.byte()?;
        self.nested_in_wrapping(|this| {
            if kind == tag::SOME {
                return this.list_fields(path, fields);
            }
            while this.has_more() {
                let Some(name) = this.key(kind)? else {
                    this.list_fields(path, fields)?;
                    continue;
                };
                let (path, index) = (stable_hash(path, &[name]), fields.len());
                let (start, is_empty) = (this.remaining(), this.is_next_empty());
                fields.push(Field { name, path, start, end: 0, is_empty });
                this.list_fields(path, fields)?;
                fields[index].end = this.remaining();
            }
            this.end()
        })
    }

    /// Reads what comes before the next value of a list, map or record. Returns it if it is a name.
    fn key(&mut self, kind: u8) -> Result<Option<&'de str>, Fault> {
        match (kind, self.peek()) {
            (tag::RECORD, _) => self.name().map(Some),
            (tag::MAP, Some(tag::TEXT)) => self.byte().and_then(|_| self.text()).map(Some),
            (tag::MAP, _) => self.skip().map(|()| None),
            _ => Ok(None),
        }
    }
}

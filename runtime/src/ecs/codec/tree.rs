//! An encoded value, read without knowing its type.

use serde::Serializer;

use super::{Decoder, Encoder, Fault, tag};

/// One value, with a variant for each kind that the format has.
#[derive(Clone, Debug)]
pub(crate) enum Tree {
    Unit,
    Bool(bool),
    Natural(u128),
    Negative(i128),
    F32(f32),
    F64(f64),
    Text(String),
    Bytes(Vec<u8>),
    None,
    Some(Box<Tree>),
    /// A variant without data.
    Name(String),
    List(Vec<Tree>),
    Map(Vec<(Tree, Tree)>),
    /// A struct, or a variant with data.
    Record(Vec<(String, Tree)>),
}

impl Decoder<'_> {
    /// It counts nothing against the memory limit, so it is for bytes that this process has written.
    pub(crate) fn tree(&mut self) -> Result<Tree, Fault> {
        Ok(match self.byte()? {
            tag::UNIT => Tree::Unit,
            tag::FALSE => Tree::Bool(false),
            tag::TRUE => Tree::Bool(true),
            small @ tag::SMALL.. => Tree::Natural((small - tag::SMALL).into()),
            tag::NATURAL => Tree::Natural(self.number()?),
            tag::NEGATIVE => Tree::Negative(!self.number::<i128>()?),
            tag::F32 => Tree::F32(f32::from_le_bytes(self.array()?)),
            tag::F64 => Tree::F64(f64::from_le_bytes(self.array()?)),
            tag::TEXT => Tree::Text(self.text()?.to_owned()),
            tag::BYTES => Tree::Bytes(self.blob()?.to_owned()),
            tag::NONE => Tree::None,
            tag::SOME => Tree::Some(Box::new(self.nested(Self::tree)?)),
            tag::NAME => Tree::Name(self.name()?.to_owned()),
            tag::LIST => Tree::List(self.parts(Self::tree)?),
            tag::MAP => Tree::Map(self.parts(|it| Ok((it.tree()?, it.tree()?)))?),
            tag::RECORD => Tree::Record(self.parts(|it| Ok((it.name()?.to_owned(), it.tree()?)))?),
            other => return Err(Self::no_value(other)),
        })
    }

    fn parts<T>(&mut self, read: fn(&mut Self) -> Result<T, Fault>) -> Result<Vec<T>, Fault> {
        let mut parts = Vec::new();
        while self.has_more() {
            parts.push(self.nested(read)?);
        }
        self.end().map(|()| parts)
    }
}

impl Encoder {
    pub(crate) fn tree(&mut self, tree: &Tree) -> Result<(), Fault> {
        match tree {
            Tree::Unit => self.serialize_unit(),
            Tree::Bool(value) => self.write(value),
            Tree::Natural(value) => self.write(value),
            Tree::Negative(value) => self.write(value),
            Tree::F32(value) => self.write(value),
            Tree::F64(value) => self.write(value),
            Tree::Text(text) => self.write(text),
            Tree::Bytes(bytes) => self.serialize_bytes(bytes),
            Tree::None => self.serialize_none(),
            Tree::Some(inner) => self.tagged(tag::SOME, &[]).and_then(|()| self.tree(inner)),
            Tree::Name(name) => self.tagged(tag::NAME, &[]).and_then(|()| self.name(name)),
            Tree::List(items) => self.list(|list| items.iter().try_for_each(|it| list.tree(it))),
            Tree::Map(entries) => self.entries(tag::MAP, entries, Self::tree),
            Tree::Record(fields) => self.entries(tag::RECORD, fields, |it, name| it.name(name)),
        }
    }

    fn entries<K>(
        &mut self,
        kind: u8,
        entries: &[(K, Tree)],
        key: fn(&mut Self, &K) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.bytes.push(kind);
        entries.iter().try_for_each(|(name, it)| key(self, name).and_then(|()| self.tree(it)))?;
        self.tagged(tag::END, &[])
    }
}

//! An encoded value, read without knowing its type.

use super::scalar::Scalar;
use super::token::Token;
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
        Ok(match self.token()? {
            Token::Scalar(Scalar::Unit) => Tree::Unit,
            Token::Scalar(Scalar::Bool(value)) => Tree::Bool(value),
            Token::Scalar(Scalar::Natural(number)) => Tree::Natural(number.into()),
            Token::Scalar(Scalar::Negative(number)) => Tree::Negative(number.into()),
            Token::Scalar(Scalar::WideNatural(number)) => Tree::Natural(number),
            Token::Scalar(Scalar::WideNegative(number)) => Tree::Negative(number),
            Token::Scalar(Scalar::F32(number)) => Tree::F32(number),
            Token::Scalar(Scalar::F64(number)) => Tree::F64(number),
            Token::Scalar(Scalar::Text(text)) => Tree::Text(text.to_owned()),
            Token::Scalar(Scalar::Name(name)) => Tree::Name(name.to_owned()),
            Token::Scalar(Scalar::Bytes(bytes)) => Tree::Bytes(bytes.to_owned()),
            Token::Scalar(Scalar::None) => Tree::None,
            Token::Some => Tree::Some(Box::new(self.nested(Self::tree)?)),
            Token::List => Tree::List(self.parts(Self::tree)?),
            Token::Map => Tree::Map(self.parts(|it| Ok((it.tree()?, it.tree()?)))?),
            Token::Record => {
                Tree::Record(self.parts(|it| Ok((it.name()?.to_owned(), it.tree()?)))?)
            }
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
            Tree::Unit => self.scalar(Scalar::Unit),
            Tree::Bool(value) => self.write(value),
            Tree::Natural(value) => self.write(value),
            Tree::Negative(value) => self.write(value),
            Tree::F32(value) => self.write(value),
            Tree::F64(value) => self.write(value),
            Tree::Text(text) => self.write(text),
            Tree::Bytes(bytes) => self.scalar(Scalar::Bytes(bytes)),
            Tree::None => self.scalar(Scalar::None),
            Tree::Some(inner) => self.tagged(tag::SOME, &[]).and_then(|()| self.tree(inner)),
            Tree::Name(name) => self.scalar(Scalar::Name(name)),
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

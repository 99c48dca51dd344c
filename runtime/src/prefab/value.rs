//! Reads one component's value from RON.
//!
//! For `flatten`, `tag` and `untagged`, serde first reads a part of the value into a buffer. What the
//! type then takes from that buffer happens out of [`Strict`]'s sight, and the rest is dropped without
//! an error. So the value is read again with one such part substituted. If the result is the same,
//! the type has not used that part.

use std::hash::Hasher;

use ron::Options;
use ron::error::SpannedResult;
use rustc_hash::FxHashSet;
use serde::de::DeserializeOwned;

use super::reading::{Pass, Reading};
use super::strict::Strict;
use crate::base::hash::stable_hash;
use crate::ecs::{Checksummer, Column, Component};

/// The most suspects that are tested in one value, since each test reads the whole value again.
const MAX_TESTS: usize = 256;

/// The extension of a component that a prefab can hold. It reads RON into a column of one value, and
/// also returns a hash of what it has read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Parser(pub(super) fn(&str, &Options) -> SpannedResult<(Column, u64)>);

/// Reads a `T`, and makes the component from it.
pub(crate) const fn parser<T: DeserializeOwned + Into<C>, C: Component + Clone>() -> Parser {
    Parser(C::parse::<T>)
}

/// A trait, so that a component's parser is compiled once, beside the component.
trait Parse: Component {
    fn parse<T: DeserializeOwned + Into<Self>>(
        text: &str,
        options: &Options,
    ) -> SpannedResult<(Column, u64)> {
        parse(text, options, Self::read::<T>)
    }

    fn read<T: DeserializeOwned + Into<Self>>(
        text: &str,
        options: &Options,
        reading: &Reading,
    ) -> SpannedResult<Column> {
        let value: T = attempt!(options.from_str_seed(text, Strict::seed(reading)));
        Ok(Column::of(Vec::from([value.into()])))
    }
}

impl<C: Component> Parse for C {}

fn parse(
    text: &str,
    options: &Options,
    read: fn(&str, &Options, &Reading) -> SpannedResult<Column>,
) -> SpannedResult<(Column, u64)> {
    let reading = Reading::new(text, Pass::Plain);
    let value = read(text, options, &reading)?;

    // In a long list the same keys recur, and a misspelt one stands out, so each key's first use goes first.
    let (suspects, mut seen) = (reading.suspects.take(), FxHashSet::default());
    let (firsts, repeats): (Vec<_>, Vec<_>) =
        (0..suspects.len()).partition(|&at| seen.insert(&suspects[at]));
    let read_again = |pass| read(text, options, &Reading::new(text, pass));
    for at in firsts.into_iter().chain(repeats).take(MAX_TESTS) {
        if read_again(Pass::Substitute(at)).is_ok_and(|other| look_alike(&value, &other)) {
            read_again(Pass::Refuse(at))?;
        }
    }
    Ok((value, stable_hash(0, &[&reading.transcript.take()])))
}

/// A component need not be `PartialEq`. A field may be missing from its checksum or from its
/// description, so both are compared.
fn look_alike(one: &Column, other: &Column) -> bool {
    let looks = |value: &Column| {
        let mut sum = Checksummer::new(0);
        value.feed(0, &mut sum);
        (sum.finish(), value.describe(0).to_string())
    };
    looks(one) == looks(other)
}

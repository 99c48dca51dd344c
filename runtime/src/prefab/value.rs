//! Reads one component's value from RON.

use serde::de::DeserializeOwned;

use super::strict::Strict;
use crate::data::Component;
use crate::storage::Column;
use crate::world::Parser;

/// Reads a `T`, and makes the component from it.
pub(crate) const fn parser<T: DeserializeOwned + Into<C>, C: Component + Clone>() -> Parser {
    Parser(|text, options| {
        let value: T = options.from_str_seed(text, Strict::seed(text.contains("inf")))?;
        Ok(Column::of(vec![value.into()]))
    })
}

//! What a query refuses.

use std::error::Error;
use std::fmt;

use crate::base::message::debug_as_display;
use crate::ecs::entity::Entity;

/// Why a query could not give what was asked of it.
#[derive(Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum QueryError {
    /// The entity is dead, or does not match.
    NoMatch(Entity),
    /// One entity was asked for twice at once.
    SameEntity(Entity),
    /// Exactly one entity was expected, and this many match.
    NotOne(usize),
}

impl fmt::Display for QueryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoMatch(entity) => {
                write!(f, "entity {entity:?} is dead or does not match the query")
            }
            Self::SameEntity(entity) => {
                write!(
                    f,
                    "entity {entity:?} cannot be changed twice at once; use `get_mut` for one"
                )
            }
            Self::NotOne(count) => {
                write!(f, "expected one entity to match the query, and {count} do")
            }
        }
    }
}

debug_as_display!(QueryError);

impl Error for QueryError {}

//! What a query refuses.

use crate::base::message::debug_as_display;
use crate::ecs::entity::Entity;

/// Why a query could not give what was asked of it.
#[derive(Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum QueryError {
    /// The entity is dead, or does not match.
    #[error("entity {0:?} is dead or does not match the query")]
    NoMatch(Entity),
    /// One entity was asked for twice at once.
    #[error("entity {0:?} cannot be changed twice at once; use `get_mut` for one")]
    SameEntity(Entity),
    /// Exactly one entity was expected, and this many match.
    #[error("expected one entity to match the query, and {0} do")]
    NotOne(usize),
}

debug_as_display!(QueryError);

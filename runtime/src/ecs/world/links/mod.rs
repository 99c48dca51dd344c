//! Links between entities: from a child to its parent, and from a relation's source to its target.
//!
//! Links are stored beside the tables, so making one moves no row.
//!
//! | File | Holds |
//! |---|---|
//! | `index.rs` | [`Links`], the index that the hierarchy and every relation use |
//! | `sorted.rs` | A search tree over an entity's children, for when they are many |
//! | `children.rs` | One realm's children, in the order of attachment and in the order of ids |
//! | `hierarchy.rs` | The singleton [`Hierarchy`], and the methods of `World` that change it |
//! | `cascade.rs` | The despawn of an entity with all that depends on it |
//! | `repair.rs` | What mends relations after a restore or a load |
//! | `saved.rs` | Links in saves |

mod cascade;
mod children;
mod hierarchy;
mod index;
mod repair;
#[cfg(feature = "serde")]
mod saved;
mod sorted;

pub(super) use children::Rank;
pub use hierarchy::Hierarchy;
pub(crate) use hierarchy::LinksVersion;
pub(crate) use index::Links;
pub(super) use repair::Doubted;

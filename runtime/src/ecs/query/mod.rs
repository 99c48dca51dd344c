//! Reading and writing the entities that have certain components.
#![expect(unsafe_code, reason = "rows are borrowed through pointers, once their access is checked")]

mod columns;
mod error;
mod fetch;
mod lookup;
mod or;
mod rows;
mod withheld;

pub use error::QueryError;
pub(crate) use fetch::Term;
pub use fetch::{Fetch, Filter, With, Without};
pub use lookup::Query;
pub(crate) use or::EvenDisabled;
pub use or::Or;
pub use rows::{Chunks, Rows};
pub(crate) use withheld::unless_withheld;

use crate::base::message::ErrorText;
use crate::ecs::storage::MatchedTables;
use crate::ecs::world::World;

impl World {
    /// Reads every entity that has what `Q` asks for. It only reads, even where `Q` says `&mut`.
    ///
    /// ```
    /// # use tickwork::prelude::*;
    /// # let world = World::new();
    /// for (entity, transform) in world.query::<(Entity, &RenderTransform)>() {
    ///     println!("{entity:?} is drawn at {}", transform.position);
    /// }
    /// for transforms in world.query::<&RenderTransform>().chunks() {
    ///     println!("{} at once", transforms.len());
    /// }
    /// ```
    pub fn query<Q: Fetch>(&self) -> Rows<'_, Q::ReadOnly> {
        self.query_filtered::<Q, ()>()
    }

    /// Like [`query`](Self::query), for the entities that pass the filter `F`.
    pub fn query_filtered<Q: Fetch, F: Filter>(&self) -> Rows<'_, Q::ReadOnly, F> {
        let storage = &self.storage;
        // SAFETY: the world is borrowed, and the rows are only read.
        unsafe { Rows::new(storage, <(Q, F)>::ids(storage), storage.active_tables()) }
    }

    /// Reads and writes every entity that has what `Q` asks for.
    ///
    /// # Panics
    /// If `Q` asks for one component as `&mut` and again.
    #[track_caller]
    pub fn query_mut<Q: Fetch>(&mut self) -> Rows<'_, Q> {
        self.query_filtered_mut::<Q, ()>()
    }

    /// Like [`query_mut`](Self::query_mut), for the entities that pass the filter `F`.
    ///
    /// # Panics
    /// If `Q` asks for one component as `&mut` and again.
    #[track_caller]
    pub fn query_filtered_mut<Q: Fetch, F: Filter>(&mut self) -> Rows<'_, Q, F> {
        refuse_aliasing::<Q>();
        let storage = &self.storage;
        // SAFETY: the world is borrowed mutably, and `Q` does not alias itself.
        unsafe { Rows::new(storage, <(Q, F)>::ids(storage), storage.active_tables()) }
    }

    /// Like `query_mut`, with the disabled entities too.
    pub(crate) fn query_all<Q: Fetch>(&mut self) -> Rows<'_, Q, EvenDisabled> {
        self.query_filtered_mut()
    }

    /// Like `query_all` with a filter, but it visits only the tables that are cached in `matched`.
    pub(crate) fn query_cached<'w, Q: Fetch, F: Filter>(
        &'w mut self,
        matched: &'w mut MatchedTables,
    ) -> Rows<'w, Q, (F, EvenDisabled)> {
        refuse_aliasing::<Q>();
        let (storage, ids) = (&self.storage, <(Q, F)>::ids(&self.storage));
        let tables = matched.refresh(storage, |table| <(Q, F)>::matches_table(ids, table));
        // SAFETY: as above. `Rows` checks each table again, so the list need only be free of repeats.
        unsafe { Rows::new(storage, (ids.0, (ids.1, EvenDisabled::ids(storage))), tables) }
    }
}

#[inline]
#[track_caller]
fn refuse_aliasing<Q: Fetch>() {
    const { ErrorText::raise(&Q::ACCESS.spares_relations()) };
    if const { Q::ACCESS.may_alias() }
        && let Some(info) = Q::ACCESS.aliased()
    {
        let name = info.present_name();
        panic!("this query asks for `{name}` as `&mut` and again; ask for it once");
    }
}

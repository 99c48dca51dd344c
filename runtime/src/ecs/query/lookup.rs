//! The query that a system takes as a parameter, with its tables looked up once for each run.

use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::slice;

use super::QueryError;
use super::fetch::{Fetch, Filter, Term};
use super::rows::{RowAddress, Rows};
use super::withheld::{may_fetch_transform, note_miss};
use crate::ecs::entity::{Entity, EntitySlots};
use crate::ecs::storage::{Location, MatchedTables, Storage};

type Read<'a, Q> = <<Q as Fetch>::ReadOnly as Fetch>::Item<'a>;

/// Other entities, as a system's parameter.
///
/// Take it by `&` to read, or by `&mut` to write what `Q` asks for as `&mut`.
///
/// ```
/// # use tickwork::{glam::Vec3, prelude::*};
/// # #[derive(Component)] struct Velocity(Vec3);
/// #[derive(Component)]
/// struct Target(Entity);
///
/// #[system(group = FixedStep)]
/// fn home(velocity: &mut Velocity, target: &Target, own: &LocalTransform, others: &Query<&LocalTransform>) {
///     if let Some(there) = others.get(target.0) {
///         velocity.0 = (there.position - own.position).normalize_or_zero();
///     }
/// }
/// ```
pub struct Query<'w, Q, F = ()> {
    /// Valid, like `locations` and `starts`, whenever a system can reach the query.
    storage: NonNull<Storage>,
    locations: NonNull<EntitySlots<Location>>,
    matched: MatchedTables,
    /// A `QueryState<Q, F>`. It is erased so that this type needs no bounds: a wrong `Q` would break
    /// those again wherever the generated code names the parameter.
    state: Box<dyn Any>,
    /// The address and length of `state.starts`, which saves `get` one indirection.
    starts: (NonNull<()>, usize),
    /// Invariant, so that no safe swap can trade this query for one of another run.
    borrow: Invariant<(&'w (), Q, F)>,
}

type Invariant<T> = PhantomData<fn(T) -> T>;

struct QueryState<Q: Term, F: Term> {
    ids: (Q::Ids, F::Ids),
    /// The first row of each table that matches, by the table's id. Empty if the query names a
    /// sparse component.
    starts: Vec<Option<Q::Pointers>>,
}

impl<Q: Fetch + 'static, F: Filter + 'static> Query<'_, Q, F> {
    pub(crate) fn new(storage: &mut Storage) -> Self {
        <(Q, F)>::register(storage);
        Self {
            storage: NonNull::dangling(),
            locations: NonNull::from_ref(&[]),
            matched: MatchedTables::default(),
            state: Box::new(QueryState::<Q, F> { ids: <(Q, F)>::ids(storage), starts: Vec::new() }),
            starts: (NonNull::<Option<Q::Pointers>>::dangling().cast(), 0),
            borrow: PhantomData,
        }
    }

    /// Finds the columns for one run, and so makes the query usable.
    ///
    /// # Safety
    /// `storage` must be the one that the query was made for. For as long as the query is then used
    /// no row may move, and the query must have the right to borrow the matching rows: for reading
    /// through `&self`, and as `Q` says through `&mut self`.
    pub(crate) unsafe fn prepare(&mut self, storage: NonNull<Storage>) {
        self.storage = storage;
        // SAFETY: the caller vouches for it.
        let storage = unsafe { storage.as_ref() };
        self.locations = storage.simulation_slots().into();
        // SAFETY: `new` made it of this type.
        let state =
            unsafe { NonNull::from_mut(&mut *self.state).cast::<QueryState<Q, F>>().as_mut() };
        let (ids, starts) = (state.ids, &mut state.starts);
        self.matched.refresh(storage, |table| {
            <(Q, F)>::matches_table(ids, table) && !<(Q, F)>::hides(table)
        });
        if !<(Q, F)>::has_sparse(ids) {
            starts.resize(storage.table_count(), None);
            for &id in self.matched.visible(storage) {
                let start = <(Q, F)>::pointers(ids, storage, storage.table(id), 0);
                starts[id.index()] = start.map(|(start, _)| start);
            }
        }
        self.starts = (NonNull::from_ref(&starts[..]).cast(), starts.len());
    }
}

impl<Q: Fetch, F: Filter> Query<'_, Q, F> {
    #[inline]
    fn ids(&self) -> (Q::Ids, F::Ids) {
        // SAFETY: `new` made it of this type.
        unsafe { NonNull::from_ref(&*self.state).cast::<QueryState<Q, F>>().as_ref().ids }
    }

    #[inline]
    fn starts(&self) -> &[Option<Q::Pointers>] {
        // SAFETY: only `prepare` changes the vector, and it then takes these anew.
        unsafe { slice::from_raw_parts(self.starts.0.cast().as_ptr(), self.starts.1) }
    }

    #[inline]
    fn storage(&self) -> &Storage {
        // SAFETY: a query is reached only after `prepare`, whose caller keeps the storage unchanged.
        unsafe { self.storage.as_ref() }
    }

    #[inline]
    fn address(&self, entity: Entity) -> Option<RowAddress<Q>> {
        // SAFETY: as in `storage`.
        if let Some(at) = entity.look_up_in(unsafe { self.locations.as_ref() })
            && let Some(start) = self.starts().get(at.table.index())
        {
            return Some(((*start)?, at.row()));
        }
        self.address_slow(entity)
    }

    /// Like `address`, and it marks what `Q` borrows mutably as written.
    #[inline]
    fn address_mut(&self, entity: Entity) -> Option<RowAddress<Q>> {
        let (address, storage) = (self.address(entity)?, self.storage());
        let at = storage.locate_any(entity)?;
        Q::mark_written(self.ids().0, storage, storage.table(at.table), at.row()..at.row() + 1);
        Some(address)
    }

    /// For a display entity, a dead one, or a query that names a sparse component.
    #[cold]
    fn address_slow(&self, entity: Entity) -> Option<RowAddress<Q>> {
        let storage = self.storage();
        let at = storage.locate(entity)?;
        if let Some(start) = self.starts().get(at.table.index()) {
            return Some(((*start)?, at.row()));
        }
        let table = Some(storage.table(at.table)).filter(|table| !<(Q, F)>::hides(table))?;
        let (pointers, _) = <(Q, F)>::pointers(self.ids(), storage, table, at.row())?;
        Some((pointers, 0))
    }

    /// Reads every matching entity.
    #[inline]
    pub fn iter(&self) -> Rows<'_, Q::ReadOnly, F> {
        // SAFETY: `prepare` gave the right to read, and `&self` keeps writers out.
        unsafe { Rows::new(self.storage(), self.ids(), self.matched.visible(self.storage())) }
    }

    /// Reads and writes every matching entity.
    #[inline]
    pub fn iter_mut(&mut self) -> Rows<'_, Q, F> {
        // SAFETY: `prepare` gave the right to write, and `&mut self` keeps all others out.
        unsafe { Rows::new(self.storage(), self.ids(), self.matched.visible(self.storage())) }
    }

    /// Reads one entity; `None` if it is dead or does not match.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<Read<'_, Q>> {
        let Some((pointers, offset)) = self.address(entity) else {
            if const { may_fetch_transform(&Q::ACCESS) } {
                note_miss(self.storage(), entity);
            }
            return None;
        };
        // SAFETY: the row matches; the rest as in `iter`.
        Some(unsafe { Q::ReadOnly::item(pointers, offset) })
    }

    /// Reads and writes one entity; `None` if it is dead or does not match.
    #[inline]
    pub fn get_mut(&mut self, entity: Entity) -> Option<Q::Item<'_>> {
        let (pointers, offset) = self.address_mut(entity)?;
        // SAFETY: the row matches; the rest as in `iter_mut`.
        Some(unsafe { Q::item(pointers, offset) })
    }

    /// Whether an entity is alive and matches.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.address(entity).is_some()
    }

    /// The number of matching entities.
    pub fn len(&self) -> usize {
        self.iter().count()
    }

    /// Whether no entity matches.
    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    /// Reads the one matching entity.
    ///
    /// # Errors
    /// If none matches, or several do.
    pub fn single(&self) -> Result<Read<'_, Q>, QueryError> {
        self.iter().single()
    }

    /// Reads and writes the one matching entity.
    ///
    /// # Errors
    /// If none matches, or several do.
    pub fn single_mut(&mut self) -> Result<Q::Item<'_>, QueryError> {
        self.iter_mut().single()
    }

    /// Reads and writes two entities at once.
    ///
    /// # Errors
    /// If they are the same entity, or one is dead or does not match.
    pub fn get_pair_mut(
        &mut self,
        a: Entity,
        b: Entity,
    ) -> Result<(Q::Item<'_>, Q::Item<'_>), QueryError> {
        if a == b {
            return Err(QueryError::SameEntity(a));
        }
        let a = self.address_mut(a).ok_or(QueryError::NoMatch(a))?;
        let b = self.address_mut(b).ok_or(QueryError::NoMatch(b))?;
        // SAFETY: two entities have two rows; the rest as in `iter_mut`.
        Ok(unsafe { (Q::item(a.0, a.1), Q::item(b.0, b.1)) })
    }

    /// Reads every unordered pair of matching entities, once.
    pub fn pairs(&self) -> impl Iterator<Item = (Read<'_, Q>, Read<'_, Q>)> {
        // SAFETY: the rows match and are only read; the rest as in `iter`.
        let read = |(pointers, offset)| unsafe { Q::ReadOnly::item(pointers, offset) };
        self.iter().pair_addresses().map(move |(a, b)| (read(a), read(b)))
    }

    /// Reads and writes every unordered pair of matching entities, once.
    pub fn for_each_pair_mut(&mut self, mut visit: impl FnMut(Q::Item<'_>, Q::Item<'_>)) {
        self.iter_mut().pair_addresses().for_each(|(a, b)| {
            // SAFETY: the two rows differ, and `visit` cannot keep them for the next pair.
            unsafe { visit(Q::item(a.0, a.1), Q::item(b.0, b.1)) }
        });
    }
}

impl<'w, Q: Fetch, F: Filter> Rows<'w, Q, F> {
    /// The one remaining entity.
    ///
    /// # Errors
    /// If there is none, or there are several.
    pub fn single(mut self) -> Result<Q::Item<'w>, QueryError> {
        match (self.next(), self.count()) {
            (Some(only), 0) => Ok(only),
            (first, more) => Err(QueryError::NotOne(usize::from(first.is_some()) + more)),
        }
    }
}

impl<'a, Q: Fetch, F: Filter> IntoIterator for &'a Query<'_, Q, F> {
    type Item = Read<'a, Q>;
    type IntoIter = Rows<'a, Q::ReadOnly, F>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, Q: Fetch, F: Filter> IntoIterator for &'a mut Query<'_, Q, F> {
    type Item = Q::Item<'a>;
    type IntoIter = Rows<'a, Q, F>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<Q: Fetch, F: Filter> fmt::Debug for Query<'_, Q, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Query").field("len", &self.len()).finish_non_exhaustive()
    }
}

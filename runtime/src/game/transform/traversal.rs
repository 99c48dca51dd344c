//! Lists the rows that a frame must put into world space, each after its parent.
//!
//! A row is *fresh* if this frame has drawn it, or if it is not interpolated and has been written.
//! Its drawn transform then holds its own value. Any other row still holds last frame's result. So
//! a walk visits each fresh entity with no fresh ancestor, and all that is below it, and lists those
//! that need work. A fresh parent that is known to be *resting* (`resting`) is visited by itself, and
//! is no fresh ancestor to those below it.
//!
//! Following the links takes longer than composing the transforms. But most frames draw the same
//! linked entities as the last did, in the same rows, and those use its list again.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::ecs::{BLOCK, ComponentId, Entity, Hierarchy, Location, Storage, TableId, WriteVersion};

/// Some rows of one table.
pub(super) type Rows = (TableId, Range<usize>);

/// One interpolated row whose drawn transform must be brought up to date.
#[derive(Clone, Copy)]
pub(super) struct DrawnRow {
    pub(super) at: Location,
    /// The nearest ancestor that has a drawn transform. Without one, the row is in world space.
    pub(super) space: Option<Location>,
    pub(super) is_fresh: bool,
}

/// A parent with fewer still descendants than this is not worth keeping a pose for.
const MANY: usize = BLOCK;

/// The steps for one type of transform.
#[derive(Default)]
pub(super) struct Traversal {
    steps: Vec<DrawnRow>,
    /// The fresh ranges that held a linked entity.
    linked: Vec<Rows>,
    /// The tables whose rows the walk used, each with its length.
    used: Vec<(TableId, usize)>,
    /// The parents that were resting.
    resting: Vec<Entity>,
    /// The entities on whose account the walk visited at least [`MANY`] rows that were not fresh.
    large_parents: Vec<Entity>,
    buffers: Buffers,
}

/// Buffers that are kept so that a frame allocates nothing.
#[derive(Default)]
struct Buffers {
    /// By table id.
    tables: Vec<TableView>,
    stack: Vec<(Entity, Option<Location>)>,
    /// Entities far from any fresh ancestor, so that no long chain is climbed twice.
    clean: FxHashSet<Entity>,
    /// The resting parents, each after the number of its ancestors.
    by_depth: Vec<(usize, Entity)>,
}

impl Traversal {
    pub(super) fn steps(&self) -> &[DrawnRow] {
        &self.steps
    }

    pub(super) fn large_parents(&self) -> &[Entity] {
        &self.large_parents
    }

    /// Whether the last frame's steps are right for this one, given that no link has changed.
    /// `since` is the end of that frame's drawing.
    ///
    /// The steps are right if the same rows are fresh, apart from ranges with no linked entity, the same
    /// parents are resting, and no row has come, gone or moved in a table that they use.
    pub(super) fn still_holds(
        &self,
        (storage, hierarchy): (&Storage, &Hierarchy),
        (fresh, resting): (&[Rows], &[Entity]),
        since: WriteVersion,
    ) -> bool {
        let has_same_rows = |&(id, len): &(TableId, usize)| {
            storage.table(id).len() == len && !storage.table(id).row_writes.is_written(since)
        };
        let mut linked = self.linked.iter().peekable();
        let is_as_before = |range @ (id, rows): &Rows| {
            let mut entities = storage.table(*id).entities()[rows.clone()].iter();
            linked.next_if_eq(&range).is_some()
                || entities.all(|&entity| hierarchy.parent_if_linked(entity).is_none())
        };
        // With another storage's checkpoint, the ids may not be those of this one's tables.
        since != WriteVersion::BEGINNING
            && self.resting == resting
            && self.used.iter().all(has_same_rows)
            && fresh.iter().all(is_as_before)
            && linked.next().is_none()
    }

    /// Finds the steps by following the links. `ids` are the transform and its two copies.
    ///
    /// `found` gets each step at once, so that composing overlaps with the walk's waits for memory.
    pub(super) fn rebuild(
        &mut self,
        (storage, hierarchy): (&Storage, &Hierarchy),
        (fresh, resting): (&[Rows], &[Entity]),
        ids: [ComponentId; 3],
        found: impl Fn(DrawnRow),
    ) {
        resting.clone_into(&mut self.resting);
        let Self { steps, linked, used, large_parents, buffers, .. } = self;
        let Buffers { tables, stack, clean, by_depth } = buffers;
        view_tables(tables, storage, fresh, ids);
        steps.clear();
        linked.clear();
        clean.clear();
        large_parents.clear();
        let mut walk = Walk { storage, hierarchy, tables, steps, resting, stale: 0, found };
        by_depth.extend(resting.iter().map(|&it| (hierarchy.ancestors(it).count(), it)));
        by_depth.sort_unstable();
        for (_, entity) in by_depth.drain(..) {
            let parent = hierarchy.parent(entity);
            if !parent.is_some_and(|parent| walk.is_below_fresh(parent, clean)) {
                let outer = parent.and_then(|parent| walk.space_of(parent));
                walk.visit(entity, outer);
            }
        }
        for (id, rows) in fresh {
            let mut has_links = false;
            for (row, &entity) in rows.clone().zip(&storage.table(*id).entities()[rows.clone()]) {
                if walk.tables[id.index()].is_visited(row) {
                    has_links = true;
                    continue;
                }
                let Some(parent) = hierarchy.parent_if_linked(entity) else { continue };
                has_links = true;
                if !parent.is_some_and(|parent| walk.is_below_fresh(parent, clean)) {
                    let outer = parent.and_then(|parent| walk.space_of(parent));
                    let (space, stale) = (walk.visit(entity, outer), walk.stale);
                    hierarchy.for_each_descendant(entity, space, stack, |entity, outer| {
                        walk.visit(entity, outer)
                    });
                    if walk.stale - stale >= MANY {
                        large_parents.push(entity);
                    }
                }
            }
            linked.extend(has_links.then(|| (*id, rows.clone())));
        }
        let ids = storage.active_tables().iter().filter(|id| tables[id.index()].is_used);
        used.clear();
        used.extend(ids.map(|&id| (id, storage.table(id).len())));
    }
}

#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
struct TableView {
    /// Whether the walk has visited one of its rows, or taken one as a space.
    is_used: bool,
    has_render: bool,
    /// Whether the table has all three transforms. Otherwise its drawn ones are taken as they are.
    is_interpolated: bool,
    is_all_fresh: bool,
    /// By block, if only some are.
    fresh: Vec<bool>,
    /// A bit for each row that has been visited, if any are fresh. Testing it is much cheaper than
    /// finding out from the links that the row is below a fresh one.
    visited: Vec<u64>,
}

impl TableView {
    #[inline]
    fn is_fresh(&self, row: usize) -> bool {
        self.is_all_fresh || self.fresh.get(row / BLOCK).is_some_and(|&fresh| fresh)
    }

    #[inline]
    fn is_visited(&self, row: usize) -> bool {
        self.visited[row / 64] >> (row % 64) & 1 == 1
    }

    #[inline]
    fn set_visited(&mut self, row: usize) {
        if let Some(bits) = self.visited.get_mut(row / 64) {
            *bits |= 1 << (row % 64);
        }
    }

    fn set_fresh(&mut self, rows: &Range<usize>, len: usize) {
        self.is_all_fresh = rows.len() == len;
        self.visited.resize(len.div_ceil(64), 0);
        if !self.is_all_fresh {
            self.fresh.resize(len.div_ceil(BLOCK), false);
            self.fresh[rows.start / BLOCK..rows.end.div_ceil(BLOCK)].fill(true);
        }
    }
}

fn view_tables(
    views: &mut Vec<TableView>,
    storage: &Storage,
    fresh: &[Rows],
    ids @ [.., render]: [ComponentId; 3],
) {
    views.resize_with(storage.table_count(), TableView::default);
    for &id in storage.active_tables() {
        let (table, view) = (storage.table(id), &mut views[id.index()]);
        view.has_render = table.has(render);
        view.is_interpolated = ids.iter().all(|&id| table.has(id));
        (view.is_used, view.is_all_fresh) = (false, false);
        view.fresh.clear();
        view.visited.clear();
    }
    for (id, rows) in fresh {
        views[id.index()].set_fresh(rows, storage.table(*id).len());
    }
}

struct Walk<'a, F> {
    storage: &'a Storage,
    hierarchy: &'a Hierarchy,
    tables: &'a mut [TableView],
    steps: &'a mut Vec<DrawnRow>,
    /// In the order of their ids.
    resting: &'a [Entity],
    /// How many rows it has visited that were not fresh.
    stale: usize,
    found: F,
}

impl<F: Fn(DrawnRow)> Walk<'_, F> {
    /// Adds an entity's step, if it needs one, and returns the space of its children.
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "a call for each entity is a fifth of the walk")]
    fn visit(&mut self, entity: Entity, space: Option<Location>) -> Option<Location> {
        let Some(at) = self.storage.locate_any(entity) else { return space };
        let view = &mut self.tables[at.table.index()];
        view.is_used = true;
        view.set_visited(at.row());
        let is_fresh = view.is_fresh(at.row());
        self.stale += usize::from(!is_fresh);
        if view.is_interpolated && (space.is_some() || !is_fresh) {
            let step = DrawnRow { at, space, is_fresh };
            self.steps.push(step);
            (self.found)(step);
        }
        if view.has_render { Some(at) } else { space }
    }

    /// Whether it is fresh, and not resting.
    #[inline]
    fn may_have_moved(&self, entity: Entity) -> bool {
        let at = self.storage.locate_any(entity);
        at.is_some_and(|at| self.tables[at.table.index()].is_fresh(at.row()))
            && self.resting.binary_search(&entity).is_err()
    }

    /// Whether `parent` or one of its ancestors is fresh, and not resting.
    #[inline]
    fn is_below_fresh(&self, parent: Entity, clean: &mut FxHashSet<Entity>) -> bool {
        self.may_have_moved(parent) || self.has_fresh_ancestor(parent, clean)
    }

    fn has_fresh_ancestor(&self, entity: Entity, clean: &mut FxHashSet<Entity>) -> bool {
        /// A climb of fewer steps than this is cheaper to repeat than to remember.
        const SHORT: usize = 8;
        let mut climbed = 0;
        for ancestor in self.hierarchy.ancestors(entity).take_while(|it| !clean.contains(it)) {
            if self.may_have_moved(ancestor) {
                return true;
            }
            climbed += 1;
        }
        if climbed > SHORT {
            clean.extend(self.hierarchy.ancestors(entity).take(climbed));
        }
        false
    }

    /// The space of an entity's children: its own row or, if that has no drawn transform, its nearest
    /// ancestor's that has one.
    fn space_of(&mut self, entity: Entity) -> Option<Location> {
        let at = std::iter::once(entity)
            .chain(self.hierarchy.ancestors(entity))
            .filter_map(|entity| self.storage.locate_any(entity))
            .find(|at| self.tables[at.table.index()].has_render)?;
        self.tables[at.table.index()].is_used = true;
        Some(at)
    }
}

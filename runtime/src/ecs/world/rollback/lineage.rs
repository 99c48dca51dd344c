//! Where in a game's history a world or a snapshot is.
//!
//! A tick's number cannot say that, since after a restore there are two ticks 12, which may have
//! spawned different things. Restores turn history into a tree. Each starts a new *branch*, which
//! forks from the snapshot:
//!
//! ```text
//! branch 1   ──A──────B───
//! branch 2      └───C──────   the present, after a restore of A
//! ```
//!
//! A [`Point`] is a place in that tree, and a [`Lineage`] is the path from the root to one. The world
//! and each snapshot have a lineage, which answers two questions for `frames/`:
//!
//! - Has something happened in this history? A display entity that a tick spawned on branch 1 after A
//!   exists at B, if B was taken later, but neither at A nor at C. See [`Lineage::includes`].
//! - Do ids mean the same here as in a snapshot? A and C are on the present path, so an id that is alive
//!   now and in one of them means the same entity. B is not: an id that was given out after A may mean
//!   one entity in B and another now. See [`Lineage::relation_of`].
//!
//! A lineage is copied into every snapshot, so it has a fixed size, and forgets its oldest forks.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};

/// How many forks a lineage remembers.
const FORKS_KEPT: usize = 32;

/// Identifies a branch within this process. A later branch has a greater id, and none has 0.
pub(crate) type BranchId = u64;

fn new_branch() -> BranchId {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// A point in the tree. The default is on no branch, and comes before all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Point {
    branch: BranchId,
    /// How many snapshots had been taken on that branch. Whatever happens between two snapshots is
    /// in the second and not in the first, so no finer measure of time is needed.
    snapshots: u64,
}

/// How a snapshot relates to the present.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    /// The present descends from it, or their fork is too old to be remembered.
    Ancestor,
    /// Neither descends from the other, or it descends from the present. This is the last branch
    /// that their paths share.
    Forked(BranchId),
    /// They share no history: it is another app's, or a load lies between them.
    Unrelated,
}

/// The path from the root of the tree to one point.
#[derive(Clone, Debug)]
pub(crate) struct Lineage {
    /// The first branch of the tree. Each world and each load starts a tree of its own.
    root: BranchId,
    /// Where the path left each earlier branch, newest first. Unused entries are the default.
    forks: [Point; FORKS_KEPT],
    /// The end of the path. It is a `Cell`, since taking a snapshot moves it and borrows the world
    /// immutably.
    tip: Cell<Point>,
}

impl Default for Lineage {
    /// The root of a new tree.
    fn default() -> Self {
        let root = new_branch();
        let tip = Cell::new(Point { branch: root, snapshots: 0 });
        Self { root, forks: [Point::default(); FORKS_KEPT], tip }
    }
}

impl Lineage {
    pub(crate) fn tip(&self) -> Point {
        self.tip.get()
    }

    pub(crate) fn branch(&self) -> BranchId {
        self.tip().branch
    }

    /// Whether a snapshot has been taken or restored.
    #[inline]
    pub(crate) fn has_snapshots(&self) -> bool {
        self.tip() != Point { branch: self.root, snapshots: 0 }
    }

    /// The lineage for a new snapshot. It also moves the tip on, so that the snapshot does not
    /// include what happens from now on.
    pub(crate) fn capture(&self) -> Self {
        let copy = self.clone();
        self.tip.update(|tip| Point { snapshots: tip.snapshots + 1, ..tip });
        copy
    }

    /// A new branch that starts at this lineage's tip.
    pub(crate) fn fork(&self) -> Self {
        let mut forks = self.forks;
        forks.rotate_right(1);
        forks[0] = self.tip();
        let tip = Cell::new(Point { branch: new_branch(), snapshots: 0 });
        Self { root: self.root, forks, tip }
    }

    /// The last point of the path on each of its branches, newest first.
    fn ends(&self) -> impl Iterator<Item = Point> {
        std::iter::once(self.tip()).chain(self.forks).take_while(|end| end.branch != 0)
    }

    /// Whether the path goes through `point`. `None` if the point's branch is older than every fork
    /// that the path remembers.
    pub(crate) fn includes(&self, point: Point) -> Option<bool> {
        let end = self.ends().find(|end| end.branch <= point.branch)?;
        Some(end.branch == point.branch && point.snapshots <= end.snapshots)
    }

    /// How a snapshot's lineage relates to this one, which is the present's.
    pub(crate) fn relation_of(&self, snapshot: &Self) -> Relation {
        if self.root != snapshot.root {
            return Relation::Unrelated;
        }
        if self.includes(snapshot.tip()) != Some(false) {
            return Relation::Ancestor;
        }
        let shared = snapshot.ends().find(|end| self.ends().any(|own| own.branch == end.branch));
        shared.map_or(Relation::Ancestor, |end| Relation::Forked(end.branch))
    }
}

//! How one constant comes to list all the constraints of a crate, whose items do not name each other.
//!
//! Trait impls are the one thing that the compiler gathers from a whole crate. So the macros number
//! the *entries* of a crate from 0 up: the items that have constraints. A
//! number is spelled as a type, its *key*, and the entry implements [`Numbered`] for that key. Any
//! code can then [look it up](Lookup), without naming the item and even if the item is private. A key
//! that has no impl gives `None`.
//!
//! No entry knows how many follow it. So the first of each 16 publishes a [`Page`] that looks up
//! those 16, and two further pages. The pages form a binary tree, which keeps the compiler's
//! recursion shallow. Entry 0 also publishes the [`Crate`], which holds the root of that tree.
//!
//! All of this is types and constants, so none of it is in the compiled program.

use std::marker::PhantomData;

use super::node::{Generics, NodeRef, Ordered};

/// The key of a crate, and the innermost part of the keys of its pages and entries.
pub struct CrateKey<const KEY: u64>;

macro_rules! digits {
    ($($digit:ident)*) => {$(
        /// A hexadecimal digit of a number. The more significant digits are inside it, so 0x2A is
        /// `DA<D2<CrateKey<…>>>`.
        pub struct $digit<Rest>(PhantomData<Rest>);
    )*};
}

// A const argument would be simpler, but the compiler treats each as an item with a body. And it
// searches a trait's impls by their outermost type, so these divide each search by 16.
digits!(D0 D1 D2 D3 D4 D5 D6 D7 D8 D9 DA DB DC DD DE DF);

/// Gives a key a `T`. `Local` is a type of the implementing crate, which the orphan rule needs.
pub trait Publish<T, Local> {
    /// The value.
    const VALUE: T;
}

/// Publishes the node of `Marker`. An empty impl costs the compiler less than one with a constant.
pub trait Numbered<Marker> {}

impl<Key: Numbered<Marker>, Marker: Ordered> Publish<NodeRef, Marker> for Key {
    const VALUE: NodeRef = Marker::NODE;
}

/// `Lookup::<T, Key, _>::FOUND` is the `T` that is published for `Key`, if there is one.
///
/// If the key has an impl, the compiler infers `_` from it, and takes the inherent constant. If not,
/// it takes the constant of [`NotFound`].
pub struct Lookup<T, Key, Local>(PhantomData<(T, Key, Local)>);

impl<T, Key: Publish<T, Local>, Local> Lookup<T, Key, Local> {
    /// The published value.
    pub const FOUND: Option<T> = Some(Key::VALUE);
}

/// The answer for a key that nothing has published.
pub trait NotFound<T> {
    /// No value.
    const FOUND: Option<T> = None;
}

impl<T, Key> NotFound<T> for Lookup<T, Key, ()> {}

/// A run of entries, and the pages below it in the tree.
pub struct Page {
    /// Those past the crate's last entry are `None`.
    pub entries: &'static [Option<NodeRef>],
    /// Page `n` has the children `2n + 1` and `2n + 2`.
    pub children: [Option<&'static Page>; 2],
}

/// A crate's entries, and those of the libraries that it names.
pub struct Crate {
    /// The `CRATE` of its keys.
    pub key: u64,
    /// Page 0.
    pub root: Option<&'static Page>,
    /// The crates that [`named_crates`] gives. One that has no entries is `None`.
    pub libraries: &'static [Option<&'static Crate>],
}

/// Visits the entries of a tree of pages. `const` code has no iterators or closures.
pub(super) struct Entries {
    current: &'static [Option<NodeRef>],
    /// A stack. It holds at most one page for each level of the tree, and one more.
    pending: [Option<&'static Page>; 34],
    height: usize,
}

impl Entries {
    pub(super) const fn of(root: Option<&'static Page>) -> Self {
        Self { current: &[], pending: [root; 34], height: 1 }
    }

    pub(super) const fn next(&mut self) -> Option<NodeRef> {
        loop {
            if let [Some(entry), rest @ ..] = self.current {
                self.current = rest;
                return Some(*entry);
            }
            if self.height == 0 {
                return None;
            }
            self.height -= 1;
            if let Some(page) = self.pending[self.height] {
                self.current = page.entries;
                [self.pending[self.height + 1], self.pending[self.height]] = page.children;
                self.height += 2;
            }
        }
    }
}

/// The keys of the first `N` other crates that declare an item named in the entries, or a group
/// around such an item. The rest of the array is 0, which is no crate's key.
pub const fn named_crates<const N: usize>(own: u64, root: Option<&'static Page>) -> [u64; N] {
    let mut found = KeySet { own, keys: [0; N] };
    let mut entries = Entries::of(root);
    while let Some(entry) = entries.next() {
        let node = entry.get();
        let group = if let Some(parent) = node.parent { parent.get().id } else { 0 };
        found.add(entry);
        if let Generics::InstanceOf(generic) = node.generics {
            found.add(generic);
        }
        found.add_all(node.before, group);
        found.add_all(node.after, group);
    }
    found.keys
}

struct KeySet<const N: usize> {
    own: u64,
    keys: [u64; N],
}

impl<const N: usize> KeySet<N> {
    /// Skips the crate's own items in the group `visited`, which nearly all named items are.
    const fn add_all(&mut self, mut items: &[NodeRef], visited: u64) {
        while let [item, rest @ ..] = items {
            let node = item.get();
            match node.parent {
                Some(parent) if node.krate == self.own && parent.get().id == visited => {}
                _ => self.add(*item),
            }
            items = rest;
        }
    }

    /// Adds the crates of the item and of its groups.
    const fn add(&mut self, item: NodeRef) {
        /// Groups that are nested in a loop have no end, so the climb needs one.
        const MAX_DEPTH: usize = 64;
        let (mut node, mut depth) = (item.get(), 0);
        while let (true, Some(parent)) = (depth < MAX_DEPTH, node.parent) {
            let mut slot = if node.krate == self.own { N } else { 0 };
            while slot < N && self.keys[slot] != node.krate && self.keys[slot] != 0 {
                slot += 1;
            }
            if slot < N {
                self.keys[slot] = node.krate;
            }
            (node, depth) = (parent.get(), depth + 1);
        }
    }
}

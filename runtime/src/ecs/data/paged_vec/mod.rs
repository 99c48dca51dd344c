//! A list whose clones share the pages that neither has written.
//!
//! The items are in *pages*, and the pages in *groups*. Both are [`Node`]s behind an `Arc`, and are
//! copied when a list that shares them writes to them. So a clone takes one reference for each group,
//! and the first write after it copies one group's references and one page.

mod digest;
mod iter;
#[cfg(feature = "serde")]
mod serialized;

use std::fmt;
use std::ops::{Index, IndexMut, Range};
use std::sync::Arc;

pub use iter::PagedIter;

use self::digest::Digests;

/// About how many bytes of items a page holds.
const PAGE_BYTES: usize = 2048;
/// The pages in a group.
const GROUP: usize = 64;

/// A list for a tile map, or another large value of which a tick writes little.
///
/// A `Vec` in a component or a singleton is copied and hashed whole after any write to it. With this
/// one, a snapshot or a checksum costs in proportion to the pages of about 2 KB that were written.
///
/// ```
/// # use tickwork::{PagedVec, prelude::*};
/// #[singleton]
/// #[derive(Clone, Default)]
/// struct Tiles(PagedVec<u8>);
///
/// let mut tiles = Tiles(std::iter::repeat_n(0, 2048 * 2048).collect());
/// let before = tiles.clone(); // copies no tile
/// tiles.0[70_000] = 3; // copies one page
/// assert_eq!((before.0[70_000], tiles.0[70_000]), (0, 3));
/// ```
///
/// It is saved as a `Vec<T>` is, so a field can change from one to the other with no migration.
/// Indexing is slower than a `Vec`'s, and whatever hands out `&mut` to an item counts as a write.
/// Clones share items, so those must not change through `&`, as a `Mutex` can.
pub struct PagedVec<T> {
    /// Every group and page but the last is full, and none is empty.
    groups: Vec<Arc<Group<T>>>,
    len: usize,
}

type Page<T> = Node<T>;
type Group<T> = Node<Arc<Page<T>>>;

/// A page's items, or a group's pages.
#[derive(Clone)]
struct Node<P> {
    parts: Vec<P>,
    digests: Digests,
}

impl<P> Node<P> {
    fn new(parts: Vec<P>) -> Arc<Self> {
        Arc::new(Self { parts, digests: Digests::default() })
    }
}

/// The parts of a node, for writing. They are copied first if another list shares them.
#[inline]
fn edit<P: Clone>(node: &mut Arc<Node<P>>) -> &mut Vec<P> {
    let node = Arc::make_mut(node);
    node.digests = Digests::default();
    &mut node.parts
}

impl<T> PagedVec<T> {
    /// The items in a page. It is a power of two, so that indexing needs no division.
    const PAGE: usize = match PAGE_BYTES.checked_div(size_of::<T>()) {
        None => PAGE_BYTES,
        Some(0) => 1,
        Some(items) => 1 << items.ilog2(),
    };

    /// An empty list.
    pub const fn new() -> Self {
        Self { groups: Vec::new(), len: 0 }
    }

    /// The number of items.
    pub const fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no item.
    pub const fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The group, the page in that, and the place in that.
    const fn path(index: usize) -> [usize; 3] {
        [index / Self::PAGE / GROUP, index / Self::PAGE % GROUP, index % Self::PAGE]
    }

    /// The item at `index`; `None` if that is past the end.
    #[inline]
    pub fn get(&self, index: usize) -> Option<&T> {
        let [group, page, item] = Self::path(index);
        self.groups.get(group)?.parts.get(page)?.parts.get(item)
    }

    /// The items, in order.
    pub fn iter(&self) -> PagedIter<'_, T> {
        PagedIter::new(self)
    }

    fn pages(&self) -> impl Iterator<Item = &Arc<Page<T>>> {
        self.groups.iter().flat_map(|group| &group.parts)
    }

    /// The items that both lists have, and that are in pages which they do not share.
    pub(super) fn unshared<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Range<usize>> {
        fn unshared<'a, N>(a: &'a [Arc<N>], b: &'a [Arc<N>]) -> impl Iterator<Item = usize> {
            (0..a.len().min(b.len())).filter(|&at| !Arc::ptr_eq(&a[at], &b[at]))
        }
        let pages = unshared(&self.groups, &other.groups).flat_map(|group| {
            let pages = unshared(&self.groups[group].parts, &other.groups[group].parts);
            pages.map(move |page| group * GROUP + page)
        });
        pages.map(|page| page * Self::PAGE..((page + 1) * Self::PAGE).min(self.len).min(other.len))
    }

    /// Removes every item.
    pub fn clear(&mut self) {
        *self = Self::new();
    }

    /// Adds a page after the last, which must be full.
    fn push_page(&mut self, items: Vec<T>) {
        let [group, ..] = Self::path(self.len);
        self.len += items.len();
        match self.groups.get_mut(group) {
            Some(group) => edit(group).push(Node::new(items)),
            None => self.groups.push(Node::new(vec![Node::new(items)])),
        }
    }

    /// Adds items after the last page, which must be full.
    fn push_pages(&mut self, mut items: impl Iterator<Item = T>) {
        while self.len.is_multiple_of(Self::PAGE) {
            let page: Vec<T> = items.by_ref().take(Self::PAGE).collect();
            if page.is_empty() {
                break;
            }
            self.push_page(page);
        }
    }

    #[cold]
    #[track_caller]
    fn out_of_bounds(len: usize, index: usize) -> ! {
        panic!("index out of bounds: the len is {len} but the index is {index}")
    }
}

impl<T: Clone> PagedVec<T> {
    /// The item at `index`, for writing; `None` if that is past the end.
    #[inline]
    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        let [group, page, item] = Self::path(index);
        (index < self.len).then(|| &mut edit(&mut edit(&mut self.groups[group])[page])[item])
    }

    /// The items in order, for writing. Each page that the loop reaches counts as written.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.groups.iter_mut().flat_map(edit).flat_map(edit)
    }

    /// Adds an item to the end.
    pub fn push(&mut self, item: T) {
        match Self::path(self.len) {
            [_, _, 0] => self.push_page(vec![item]),
            [group, page, _] => {
                edit(&mut edit(&mut self.groups[group])[page]).push(item);
                self.len += 1;
            }
        }
    }

    /// Removes the last item, and returns it.
    pub fn pop(&mut self) -> Option<T> {
        let [group, page, place] = Self::path(self.len.checked_sub(1)?);
        let pages = edit(&mut self.groups[group]);
        let item = edit(&mut pages[page]).pop();
        self.len -= 1;
        match (page, place) {
            (0, 0) => self.groups.truncate(group),
            (_, 0) => pages.truncate(page),
            _ => {}
        }
        item
    }
}

impl<T> Default for PagedVec<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Clone for PagedVec<T> {
    fn clone(&self) -> Self {
        Self { groups: self.groups.clone(), len: self.len }
    }
}

impl<T> Index<usize> for PagedVec<T> {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, index: usize) -> &T {
        let Some(item) = self.get(index) else { Self::out_of_bounds(self.len, index) };
        item
    }
}

impl<T: Clone> IndexMut<usize> for PagedVec<T> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, index: usize) -> &mut T {
        let len = self.len;
        let Some(item) = self.get_mut(index) else { Self::out_of_bounds(len, index) };
        item
    }
}

impl<T> FromIterator<T> for PagedVec<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut list = Self::new();
        list.push_pages(items.into_iter());
        list
    }
}

impl<T> From<Vec<T>> for PagedVec<T> {
    fn from(items: Vec<T>) -> Self {
        items.into_iter().collect()
    }
}

impl<T: Clone> Extend<T> for PagedVec<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        let (mut items, room) =
            (items.into_iter(), self.len.next_multiple_of(Self::PAGE) - self.len);
        items.by_ref().take(room).for_each(|item| self.push(item));
        self.push_pages(items);
    }
}

impl<T: PartialEq> PartialEq for PagedVec<T> {
    fn eq(&self, other: &Self) -> bool {
        self.len == other.len && self.pages().zip(other.pages()).all(|(a, b)| a.parts == b.parts)
    }
}

impl<T: Eq> Eq for PagedVec<T> {}

impl<T: fmt::Debug> fmt::Debug for PagedVec<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self).finish()
    }
}

impl<'a, T> IntoIterator for &'a PagedVec<T> {
    type Item = &'a T;
    type IntoIter = PagedIter<'a, T>;

    fn into_iter(self) -> PagedIter<'a, T> {
        self.iter()
    }
}

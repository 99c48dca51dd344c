//! A map from entity to value that is cheap to copy again.
//!
//! The indices are cut into pages. A page holds only the values that exist, so memory follows the
//! data and not the highest id. Each page has a [`Stamp`], so `clone_from` copies only the pages
//! that differ, and a snapshot of a large map costs as much as the changes to it. The clones of a map
//! also share the pages that they have in common (`copies`).

mod copies;

use std::fmt;

use self::copies::{Published, SharedPages};
use super::{Entity, PerRealm, Realm};
use crate::base::stamp::{Stamp, Stamper};

const PAGE: usize = 64;
/// The position of a value that does not exist. It is past the end of any page's entries.
const ABSENT: u8 = u8::MAX;

pub(crate) struct PagedMap<V> {
    realms: PerRealm<RealmMap<V>>,
    stamper: Stamper,
}

/// It has either `pages` of its own or, if it is a clone that has never been written, `shared` ones.
struct RealmMap<V> {
    pages: Vec<Page<V>>,
    shared: Option<SharedPages<V>>,
    published: Published<V>,
    /// The stamp of each page. They are kept apart so that comparing them reads little memory.
    stamps: Vec<Stamp>,
    /// The stamp of the page which changed last.
    stamp: Stamp,
    /// The pages before this one have never been used, as where a game spawns its scenery first.
    first_used: usize,
}

#[derive(Clone)]
struct Page<V> {
    /// For each index of the page, where its value is in `entries`.
    positions: [u8; PAGE],
    entries: Vec<(Entity, V)>,
}

impl<V> Page<V> {
    const EMPTY: Self = Self { positions: [ABSENT; PAGE], entries: Vec::new() };
}

impl<V> PagedMap<V> {
    #[inline]
    pub(crate) fn get(&self, entity: Entity) -> Option<&V> {
        let (owner, value) = self.entry(entity)?;
        (*owner == entity).then_some(value)
    }

    /// It marks the value's page as changed.
    #[inline]
    pub(crate) fn get_mut(&mut self, entity: Entity) -> Option<&mut V> {
        let (pages, number) = (&mut self.realms[entity.realm()], entity.index() / PAGE);
        if pages.pages.len() <= number {
            pages.own_pages();
        }
        let page = pages.pages.get_mut(number)?;
        let entry = page.entries.get_mut(usize::from(page.positions[entity.index() % PAGE]));
        let (_, value) = entry.filter(|(owner, _)| *owner == entity)?;
        pages.stamp = self.stamper.next();
        pages.stamps[number] = pages.stamp;
        Some(value)
    }

    /// One for each realm. Two maps with the same stamps have the same values.
    pub(crate) fn stamps(&self) -> [Stamp; 2] {
        self.realms.0.each_ref().map(|realm| realm.stamp)
    }

    /// The entity of the same index that has a value, which may be of another generation.
    pub(crate) fn occupant(&self, entity: Entity) -> Option<Entity> {
        self.entry(entity).map(|entry| entry.0)
    }

    #[inline]
    fn entry(&self, entity: Entity) -> Option<&(Entity, V)> {
        let page = self.realms[entity.realm()].page(entity.index() / PAGE)?;
        page.entries.get(usize::from(page.positions[entity.index() % PAGE]))
    }

    /// The page of an entity, marked as changed.
    #[inline]
    fn page_mut(&mut self, entity: Entity) -> &mut Page<V> {
        let (pages, number) = (&mut self.realms[entity.realm()], entity.index() / PAGE);
        if pages.pages.len() <= number {
            pages.grow(number + 1);
        }
        pages.first_used = pages.first_used.min(number);
        pages.stamp = self.stamper.next();
        pages.stamps[number] = pages.stamp;
        &mut pages.pages[number]
    }

    /// Replaces the value of whichever entity had this index.
    #[inline]
    #[expect(clippy::cast_possible_truncation, reason = "a page has fewer than 256 entries")]
    pub(crate) fn insert(&mut self, entity: Entity, value: V) {
        let page = self.page_mut(entity);
        let position = &mut page.positions[entity.index() % PAGE];
        if let Some(entry) = page.entries.get_mut(usize::from(*position)) {
            *entry = (entity, value);
        } else {
            *position = page.entries.len() as u8;
            // A page often has one value, for which a `Vec` would reserve four.
            page.entries.reserve_exact(usize::from(page.entries.is_empty()));
            page.entries.push((entity, value));
        }
    }

    #[inline(always)]
    #[expect(clippy::inline_always, reason = "a value that nobody takes is then not copied")]
    pub(crate) fn remove(&mut self, entity: Entity) -> Option<V> {
        self.get(entity)?;
        let page = self.page_mut(entity);
        let position = std::mem::replace(&mut page.positions[entity.index() % PAGE], ABSENT);
        let (_, value) = page.entries.swap_remove(position.into());
        if let Some((moved, _)) = page.entries.get(usize::from(position)) {
            page.positions[moved.index() % PAGE] = position;
        }
        Some(value)
    }

    /// The values of one realm, in the order of their entities' ids.
    pub(crate) fn iter(&self, realm: Realm) -> impl Iterator<Item = (Entity, &V)> + Clone {
        let map = &self.realms[realm];
        let pages = (0..map.stamps.len()).filter_map(|number| map.page(number));
        pages.filter(|page| !page.entries.is_empty()).flat_map(|page| {
            let entries = page.positions.iter().filter_map(|&at| page.entries.get(usize::from(at)));
            entries.map(|(entity, value)| (*entity, value))
        })
    }

    /// The bytes that inserting a value for `entity` would add.
    #[cfg(feature = "serde")]
    pub(crate) fn bytes_for(&self, entity: Entity) -> usize {
        let known = self.realms[entity.realm()].stamps.len();
        let pages = (entity.index() / PAGE + 1).saturating_sub(known);
        pages * (size_of::<Page<V>>() + size_of::<Stamp>()) + size_of::<(Entity, V)>()
    }
}

impl<V> RealmMap<V> {
    #[inline]
    fn page(&self, number: usize) -> Option<&Page<V>> {
        self.pages.get(number).or_else(|| self.shared.as_ref()?.get(number))
    }

    /// Gives it at least this many pages of its own.
    #[cold]
    fn grow(&mut self, pages: usize) {
        self.own_pages();
        let pages = pages.max(self.pages.len());
        self.pages.resize_with(pages, || Page::EMPTY);
        self.stamps.resize(pages, Stamp::default());
    }

    /// Must come before a write.
    #[inline]
    fn own_pages(&mut self) {
        if let Some(shared) = &self.shared {
            (self.pages, self.shared) = (shared.to_owned_pages(), None);
        }
    }
}

impl<V: fmt::Debug> fmt::Debug for PagedMap<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map()
            .entries(self.iter(Realm::Simulation))
            .entries(self.iter(Realm::Display))
            .finish()
    }
}

impl<V> Default for PagedMap<V> {
    fn default() -> Self {
        let empty = |_| RealmMap {
            pages: Vec::new(),
            shared: None,
            published: Published::default(),
            stamps: Vec::new(),
            stamp: Stamp::default(),
            first_used: usize::MAX,
        };
        Self { realms: PerRealm::new(empty), stamper: Stamper::default() }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::num::NonZeroU32;

    use super::*;

    #[test]
    fn maps_that_are_edited_and_copied_at_random_agree_with_ordered_maps() {
        let mut rng = fastrand::Rng::with_seed(7);
        let mut maps = [(); 3].map(|()| (PagedMap::default(), BTreeMap::new()));
        let mut clones = [(); 4].map(|()| (PagedMap::default(), BTreeMap::new()));
        for step in 0..20_000_u32 {
            // Ever lower pages come into use.
            let lowest = 400_u32.saturating_sub(step / 20);
            let entity = Entity { raw_index: lowest + rng.u32(..300), generation: NonZeroU32::MIN };
            maps.swap(0, rng.usize(..3));
            let [(map, model), (other, other_model), _] = &mut maps;
            // The clones are never written, so they share their pages.
            let (clone, clone_model) = &mut clones[rng.usize(..4)];
            assert_eq!(clone.get(entity), clone_model.get(&entity));
            match rng.u8(..26) {
                20..24 => {
                    clone.clone_from(map);
                    clone_model.clone_from(model);
                }
                24 => {
                    map.clone_from(clone);
                    model.clone_from(clone_model);
                }
                25 => (*map, *model) = (clone.clone(), clone_model.clone()),
                0 => {
                    map.clone_from(other);
                    model.clone_from(other_model);
                }
                1..10 => assert_eq!(map.remove(entity), model.remove(&entity)),
                _ => {
                    map.insert(entity, step);
                    model.insert(entity, step);
                }
            }
            assert!(map.iter(Realm::Simulation).eq(model.iter().map(|(&id, value)| (id, value))));
            assert_eq!(map.get(entity), model.get(&entity));
        }
    }
}

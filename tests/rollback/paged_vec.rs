//! `PagedVec`: a list whose snapshots and checksums cost what was written.

use std::cell::Cell;
use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::sync::Mutex;

use fastrand::Rng;
use serde::{Deserialize, Serialize, Serializer};
use tickwork::prelude::*;
use tickwork::{Checksummer, PagedVec, SnapshotError};

fn app() -> App {
    App::builder().systems::<()>().build().unwrap()
}

#[test]
fn lists_that_are_edited_and_cloned_at_random_agree_with_vecs_and_hash_by_their_items_alone() {
    /// Four of them fill a page, so a few hundred reach a second group of pages.
    type Item = [u64; 64];

    #[singleton]
    #[derive(Clone, Default)]
    struct Items(PagedVec<Item>);

    let (mut app, mut rng) = (app(), Rng::with_seed(4));
    let mut checksum = |list: PagedVec<Item>| {
        app.world_mut().set_singleton(Items(list));
        app.checksum().unwrap()
    };
    let mut lists = [(); 3].map(|()| (PagedVec::<Item>::new(), Vec::new()));
    for step in 0..600 {
        lists.swap(0, rng.usize(..3));
        let [(list, model), other, _] = &mut lists;
        let (before, old_sum) = (model.clone(), checksum(list.clone()));
        let (item, at, many) = ([step; 64], rng.usize(..=model.len()), rng.usize(..150));
        match rng.u8(..10) {
            0 => (*list, *model) = other.clone(),
            1 => (list.push(item), model.push(item)).0,
            2 => (list.extend(vec![item; many]), model.extend(vec![item; many])).0,
            3 => (0..many).for_each(|_| assert_eq!(list.pop(), model.pop())),
            4 => list.iter_mut().take(at).chain(&mut model[..at]).for_each(|it| it[1] = step),
            _ => list.get_mut(at).into_iter().chain(model.get_mut(at)).for_each(|it| *it = item),
        }
        assert_eq!((list.len(), list.get(at)), (model.len(), model.get(at)));
        assert!(list.iter().eq(model.iter()) && list.iter().rev().eq(model.iter().rev()));
        let (mut ours, mut theirs) = (list.iter(), model.iter());
        assert_eq!((ours.nth_back(many), ours.nth(at)), (theirs.nth_back(many), theirs.nth(at)));
        assert_eq!(ours.len(), theirs.len());
        let mix = |sum: u64, item: &Item| sum.rotate_left(7) ^ item[0];
        assert_eq!(ours.fold(0, mix), theirs.fold(0, mix));
        if step % 8 == 0 {
            assert_eq!(checksum(list.clone()), checksum(model.clone().into()));
        }
        assert_eq!(checksum(list.clone()) == old_sum, *model == before);
    }
}

#[test]
fn the_checksum_tells_where_each_item_is() {
    #[derive(Component, Clone)]
    struct Row(PagedVec<u8>);

    let sums = [vec![], vec![0], vec![0, 0], vec![0, 1], vec![1, 0]].map(|items| {
        let mut app = app();
        app.world_mut().spawn(Row(items.into()));
        app.checksum().unwrap()
    });
    assert_eq!(HashSet::from(sums).len(), sums.len());
}

#[test]
#[should_panic = "the len is 3 but the index is 3"]
fn an_index_past_the_end_panics_as_a_vecs_does() {
    let () = PagedVec::from(vec![(); 3])[3];
}

thread_local! {
    /// How often a tile has been cloned or hashed.
    static VISITS: Cell<usize> = const { Cell::new(0) };
}

fn visit(tile: u32) -> u32 {
    VISITS.set(VISITS.get() + 1);
    tile
}

/// A test for a tile that reaches the checksum through the given impl.
macro_rules! costs_one_page {
    ($test:ident: $($hashing:tt)*) => {
        #[test]
        fn $test() {
            struct Tile(u32);

            impl Clone for Tile {
                fn clone(&self) -> Self {
                    Self(visit(self.0))
                }
            }

            $($hashing)*

            #[singleton]
            #[derive(Clone, Default)]
            struct Map(PagedVec<Tile>);

            let mut app = app();
            app.world_mut().set_singleton(Map((0..100_000).map(Tile).collect()));
            let (before, old_sum) = (app.snapshot().unwrap(), app.checksum().unwrap());
            VISITS.set(0);
            app.world_mut().singleton_mut::<Map>().0[77_777].0 = 1;
            let (after, new_sum) = (app.snapshot().unwrap(), app.checksum().unwrap());
            assert_ne!(old_sum, new_sum);
            for (snapshot, tile, sum) in [(before, 77_777, old_sum), (after, 1, new_sum)] {
                app.restore(&snapshot).unwrap();
                assert_eq!(app.world().singleton::<Map>().0[77_777].0, tile);
                assert_eq!(app.checksum().unwrap(), sum);
            }
            assert_eq!(VISITS.get(), 2 * 512, "a page of 2 KB is cloned once, and hashed once");
        }
    };
}

costs_one_page! {
    a_write_costs_one_page_if_the_tiles_have_checksum:
    impl Checksum for Tile {
        fn checksum(&self, sum: &mut Checksummer) {
            visit(self.0).checksum(sum);
        }
    }
}

costs_one_page! {
    a_write_costs_one_page_if_the_tiles_have_only_hash:
    impl Hash for Tile {
        fn hash<H: Hasher>(&self, state: &mut H) {
            visit(self.0).hash(state);
        }
    }
}

costs_one_page! {
    a_write_costs_one_page_if_the_tiles_have_only_serialize:
    impl Serialize for Tile {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            visit(self.0).serialize(serializer)
        }
    }
}

#[test]
fn a_field_with_no_checksum_is_reported_each_time() {
    #[derive(Clone)]
    struct Texture;

    #[derive(Clone, Checksum)]
    struct Tile(Texture);

    #[derive(Component, Clone)]
    struct Map(PagedVec<Tile>);

    let mut app = app();
    app.world_mut().spawn(Map(vec![Tile(Texture)].into()));
    for _ in 0..2 {
        assert_eq!(app.checksum(), Err(SnapshotError::NoChecksum("Tile.0".to_owned())));
    }
}

#[test]
fn items_that_clones_could_change_for_each_other_are_refused() {
    #[derive(Component, Clone)]
    struct Doors(#[expect(dead_code, reason = "only its type matters")] PagedVec<Mutex<bool>>);

    let mut app = app();
    app.world_mut().spawn(Doors(PagedVec::new()));
    assert!(matches!(app.snapshot(), Err(SnapshotError::SharedState { .. })));
}

#[test]
fn a_field_changes_from_a_vec_to_a_paged_vec_and_back_with_the_same_save() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(name = Terrain)]
    struct Plain(Vec<u16>);

    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(name = Terrain)]
    struct Paged(PagedVec<u16>);

    let (mut plain, mut paged) = (app(), app());
    plain.world_mut().spawn(Plain((0..5000).collect()));
    paged.world_mut().spawn(Paged((0..5000).collect()));
    let save = plain.save().unwrap();
    assert_eq!(paged.save().unwrap(), save);
    paged.world_mut().query_mut::<&mut Paged>().for_each(|terrain| terrain.0.clear());
    paged.load(&save).unwrap();
    assert!(paged.world().query::<&Paged>().flat_map(|it| &it.0).copied().eq(0..5000));
}

//! The forms of a system, and queries beside them.

use tickwork::QueryError;
use tickwork::prelude::*;

use crate::support::panic_of;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Mass(u32);

#[derive(Component)]
struct Bonus(u32);

#[derive(Component)]
struct Frozen;

#[derive(Component)]
#[component(transient)]
struct Lit(u32);

#[derive(Component)]
struct Target(Entity);

#[singleton]
#[derive(Default)]
struct Log(Vec<u32>);

fn masses(world: &World, ids: &[Entity]) -> Vec<u32> {
    ids.iter().map(|&entity| world.get::<Mass>(entity).unwrap().0).collect()
}

#[test]
fn a_row_system_takes_options_and_obeys_its_filters() {
    #[system(group = Update, without = Frozen)]
    fn feed(mass: &mut Mass, bonus: Option<&Bonus>, lit: Option<&mut Lit>) {
        mass.0 +=
            1 + bonus.map_or(0, |bonus| bonus.0) + lit.map_or(0, |lit| std::mem::take(&mut lit.0));
    }

    #[system(group = Update, with = [Lit, Frozen])]
    fn thaw(mass: &mut Mass) {
        mass.0 = 99;
    }

    let mut world = World::new();
    let ids = [
        world.spawn(Mass(0)),
        world.spawn((Mass(0), Lit(100))),
        world.spawn((Mass(0), Bonus(10))),
        world.spawn((Mass(0), Frozen)),
        world.spawn((Mass(0), Frozen, Lit(100))),
    ];
    world.run::<feed>();
    world.run::<feed>();
    world.run::<thaw>();
    assert_eq!(masses(&world, &ids), [2, 102, 22, 0, 99]);
}

#[test]
fn a_chunk_system_gets_equally_long_slices_of_each_table_that_has_rows() {
    #[system(group = Update)]
    fn measure(ids: &[Entity], masses: &mut [Mass], bonuses: Option<&[Bonus]>, log: &mut Log) {
        assert_eq!(ids.len(), masses.len());
        assert!(bonuses.is_none_or(|bonuses| bonuses.len() == ids.len()));
        log.0.push(u32::try_from(ids.len()).unwrap());
    }

    let mut world = World::new();
    world.spawn_batch((0..3).map(Mass));
    world.spawn_batch((0..5).map(|n| (Mass(n), Bonus(n))));
    let gone = world.spawn((Mass(0), Frozen));
    world.despawn(gone).unwrap();
    world.run::<measure>();
    assert_eq!(world.singleton::<Log>().0, [5, 3]);
}

#[test]
fn a_row_system_looks_at_its_target_through_a_query() {
    #[system(group = Update)]
    fn copy(bonus: &mut Bonus, target: &Target, others: &Query<&Mass, Without<Frozen>>) {
        bonus.0 = others.get(target.0).map_or(0, |mass| mass.0);
    }

    let mut world = World::new();
    let targets = [
        world.spawn(Mass(7)),
        world.spawn((Mass(8), Frozen)),
        world.spawn(Mass(9)),
        world.spawn(()),
    ];
    world.despawn(targets[2]).unwrap();
    world.spawn_batch(targets.map(|target| (Bonus(1), Target(target))));
    world.run::<copy>();
    assert_eq!(world.query::<&Bonus>().map(|bonus| bonus.0).collect::<Vec<_>>(), [7, 0, 0, 0]);
}

#[test]
fn filters_let_rows_and_a_query_write_one_type() {
    #[system(group = Update, with = Lit)]
    fn absorb(own: &mut Mass, others: &mut Query<&mut Mass, Without<Lit>>) {
        own.0 += others.iter_mut().map(|mass| std::mem::take(&mut mass.0)).sum::<u32>();
    }

    let mut world = World::new();
    let ids = [world.spawn(Mass(1)), world.spawn((Mass(2), Lit(0))), world.spawn(Mass(4))];
    world.run::<absorb>();
    assert_eq!(masses(&world, &ids), [0, 7, 0]);
}

#[test]
fn two_entities_can_be_changed_together_but_one_cannot_be_had_twice() {
    #[system(group = Update)]
    fn trade(own: Entity, target: &Target, masses: &mut Query<&mut Mass>, log: &mut Log) {
        match masses.get_pair_mut(own, target.0) {
            Ok((ours, theirs)) => std::mem::swap(ours, theirs),
            Err(error) if error == QueryError::SameEntity(own) => log.0.push(1),
            Err(error) if error == QueryError::NoMatch(target.0) => log.0.push(2),
            Err(error) => panic!("{error}"),
        }
    }

    let mut world = World::new();
    let ids = world.spawn_batch((0..4).map(Mass));
    let massless = world.spawn(());
    for (own, target) in [(0, ids[1]), (2, ids[2]), (3, massless)] {
        world.insert(ids[own], Target(target)).unwrap();
    }
    world.run::<trade>();
    assert_eq!(masses(&world, &ids), [1, 0, 2, 3]);
    assert_eq!(world.singleton::<Log>().0, [1, 2]);
}

#[test]
fn every_pair_is_visited_once_across_tables() {
    #[system(group = Update)]
    fn meet(all: &mut Query<(&mut Mass, &Bonus)>, log: &mut Log) {
        all.for_each_pair_mut(|(a, from_a), (b, from_b)| {
            (a.0, b.0) = (a.0 + from_b.0, b.0 + from_a.0);
        });
        log.0.extend(all.pairs().map(|(a, b)| a.1.0 | b.1.0));
    }

    let mut world = World::new();
    let ids = world.spawn_batch([1, 2, 4, 8].map(|bit| (Mass(0), Bonus(bit))));
    world.insert(ids[2], Frozen).unwrap();
    world.run::<meet>();
    assert_eq!(masses(&world, &ids), [14, 13, 11, 7]);
    world.singleton_mut::<Log>().0.sort_unstable();
    assert_eq!(world.singleton::<Log>().0, [3, 5, 6, 9, 10, 12]);
}

#[test]
fn single_wants_exactly_one() {
    let mut world = World::new();
    assert_eq!(world.query::<&Mass>().single(), Err(QueryError::NotOne(0)));
    world.spawn(Mass(5));
    assert_eq!(world.query::<&Mass>().single(), Ok(&Mass(5)));
    world.spawn_batch([(Mass(6), Frozen), (Mass(7), Frozen)]);
    assert_eq!(world.query::<&Mass>().single(), Err(QueryError::NotOne(3)));
}

#[test]
fn chunks_go_on_where_the_rows_stopped() {
    let mut world = World::new();
    world.spawn_batch((0..3).map(Mass));
    let mut rows = world.query_mut::<&mut Mass>();
    let first = rows.next().unwrap();
    let rest: Vec<_> = rows.chunks().collect();
    assert_eq!((*first, &*rest[0]), (Mass(0), &[Mass(1), Mass(2)][..]));
}

#[test]
fn a_query_that_would_alias_panics_by_name() {
    let mut world = World::new();
    let message = panic_of(|| world.query_mut::<(&Mass, (Entity, Option<&mut Mass>))>().count());
    assert!(message.contains("`Mass` as `&mut` and again"), "{message}");
}

#[test]
fn an_alias_of_a_generic_component_is_refused_when_the_app_is_built() {
    #[derive(Component)]
    struct Pool<T>(T);

    #[system(group = Update)]
    fn two_types(_: &mut Pool<u8>, _: &Pool<u16>) {}

    #[system(group = Update)]
    fn one_type(_: &mut Pool<u8>, _: &Query<&Pool<u8>>) {}

    App::builder().systems::<two_types>().build().unwrap();
    let error = App::builder().systems::<one_type>().build().unwrap_err();
    assert!(
        error.to_string().starts_with("`one_type` takes `Pool<u8>` as `&mut` and again"),
        "{error}"
    );
    assert_eq!(panic_of(|| World::new().run::<one_type>()), error.to_string());
}

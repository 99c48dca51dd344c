//! Our world and hecs's go through the same random operations.

use std::collections::BTreeMap;

use tickwork::prelude::*;

#[derive(Component, Clone, Debug, PartialEq)]
struct Number(u32);

#[derive(Component, Clone, Debug, PartialEq)]
struct Text(String);

#[derive(Component, Clone, Debug, PartialEq)]
struct Marker;

#[derive(Component, Clone, Debug, PartialEq)]
#[repr(align(128))]
struct Aligned(u8);

#[derive(Component, Clone, Debug, PartialEq)]
#[component(transient)]
struct Loose(Vec<u32>);

#[derive(Default)]
struct Twins {
    ours: World,
    theirs: hecs::World,
    /// Every entity that ever lived, so that stale ids are tried too.
    ids: BTreeMap<Entity, hecs::Entity>,
}

impl Twins {
    fn spawn<B: Bundle + hecs::DynamicBundle + Clone>(&mut self, bundle: B, display: bool) {
        let theirs = self.theirs.spawn(bundle.clone());
        let ours = if display { self.ours.spawn_display(bundle) } else { self.ours.spawn(bundle) };
        assert!(self.ids.insert(ours, theirs).is_none(), "{ours:?} was given out twice");
    }

    fn spawn_batch(&mut self, numbers: std::ops::Range<u32>) {
        let rows = numbers.map(|number| (Number(number), Marker));
        let ours = self.ours.spawn_batch(rows.clone());
        self.ids.extend(ours.into_iter().zip(self.theirs.spawn_batch(rows)));
    }

    fn insert<B: Bundle + hecs::DynamicBundle + Clone>(&mut self, entity: Entity, bundle: B) {
        let theirs = self.theirs.insert(self.ids[&entity], bundle.clone());
        assert_eq!(self.ours.insert(entity, bundle).is_ok(), theirs.is_ok());
    }

    fn remove<C: Component + PartialEq + std::fmt::Debug>(&mut self, entity: Entity) {
        let theirs = match self.theirs.remove_one::<C>(self.ids[&entity]) {
            Err(hecs::ComponentError::NoSuchEntity) => None,
            removed => Some(removed.ok()),
        };
        assert_eq!(self.ours.remove::<C>(entity).ok(), theirs);
    }

    fn compare<C: Component + PartialEq + std::fmt::Debug>(&self) {
        for (&ours, &theirs) in &self.ids {
            assert_eq!(self.ours.contains(ours), self.theirs.contains(theirs));
            assert_eq!(self.ours.get::<C>(ours), self.theirs.get::<&C>(theirs).ok().as_deref());
        }
        let rows = self.ours.query_filtered::<(Entity, &C, Option<&Loose>), Without<Aligned>>();
        let mut ours: Vec<_> =
            rows.map(|(entity, value, loose)| (self.ids[&entity], value, loose)).collect();
        let mut query =
            self.theirs.query::<(hecs::Entity, &C, Option<&Loose>)>().without::<&Aligned>();
        let mut theirs: Vec<_> = query.iter().collect();
        ours.sort_by_key(|row| row.0);
        theirs.sort_by_key(|row| row.0);
        assert_eq!(ours, theirs);
    }

    fn act(&mut self, rng: &mut fastrand::Rng) {
        let (number, display) = (rng.u32(..1000), rng.u8(..4) == 0);
        let entity = *rng.choice(self.ids.keys()).expect("one is spawned first");
        match rng.u8(..15) {
            0 => self.spawn((), display),
            1 => self.spawn((Number(number), Text(number.to_string())), display),
            2 => self.spawn((Aligned(rng.u8(..)), Loose(vec![number]), Marker), display),
            3 => self.spawn_batch(number..number + rng.u32(..4)),
            4 => self.insert(entity, (Number(number),)),
            5 => self.insert(entity, (Text(number.to_string()), Marker)),
            6 => self.insert(entity, (Loose(vec![number; 3]), Aligned(rng.u8(..)))),
            7 => self.remove::<Number>(entity),
            8 => self.remove::<Text>(entity),
            9 => self.remove::<Marker>(entity),
            10 => self.remove::<Aligned>(entity),
            11 => self.remove::<Loose>(entity),
            12 => {
                self.ours.query_filtered_mut::<&mut Number, With<Loose>>().for_each(|n| n.0 += 1);
                self.theirs
                    .query_mut::<&mut Number>()
                    .with::<&Loose>()
                    .into_iter()
                    .for_each(|n| n.0 += 1);
            }
            _ => assert_eq!(
                self.ours.despawn(entity).is_ok(),
                self.theirs.despawn(self.ids[&entity]).is_ok()
            ),
        }
        assert_eq!(self.ours.len(), self.theirs.len() as usize);
    }
}

#[test]
fn random_operations_leave_our_world_like_that_of_hecs() {
    for seed in 0..40 {
        let (mut twins, mut rng) = (Twins::default(), fastrand::Rng::with_seed(seed));
        twins.spawn((), false);
        for _ in 0..20 {
            (0..25).for_each(|_| twins.act(&mut rng));
            twins.compare::<Number>();
            twins.compare::<Text>();
            twins.compare::<Marker>();
            twins.compare::<Aligned>();
            twins.compare::<Loose>();
            assert!(
                twins.ours.query::<&Aligned>().all(|value| std::ptr::from_ref(value).is_aligned())
            );
        }
    }
}

#[test]
fn an_id_survives_the_trip_through_bits() {
    let mut world = World::new();
    for entity in [world.spawn(()), world.spawn_display(())] {
        assert_eq!(Entity::from_bits(entity.to_bits()), Some(entity));
    }
    assert_eq!(Entity::from_bits(0), None);
    let stranger = Entity::from_bits(u64::MAX).unwrap();
    assert_eq!(world.despawn(stranger).unwrap_err().entity(), stranger);
}

#[test]
fn the_order_of_rows_does_not_depend_on_which_table_came_first() {
    let order = |markers_first: bool| {
        let mut world = World::new();
        for marked in [markers_first, !markers_first] {
            _ = if marked {
                world.spawn((Number(1), Marker))
            } else {
                world.spawn((Text(String::new()), Number(2)))
            };
        }
        world.query::<&Number>().map(|number| number.0).collect::<Vec<_>>()
    };
    assert_eq!(order(true), order(false));
}

#[test]
fn a_table_that_stood_empty_for_long_is_found_again() {
    #[system(group = FixedStep)]
    fn count(number: &mut Number) {
        number.0 += 1;
    }

    let mut app = App::builder().systems::<count>().build().unwrap();
    for entity in app.world_mut().spawn_batch((0..5000).map(Number)) {
        app.world_mut().despawn(entity).unwrap();
    }
    app.step(1000);
    let entity = app.world_mut().spawn(Number(0));
    app.step(1000);
    assert_eq!(app.world().get(entity), Some(&Number(1000)));
}

//! The answers are right after any history of changes, restores and loads.

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use tickwork::glam::{Quat, Vec2, Vec3};
use tickwork::prelude::*;
use tickwork::transform::Compose;
use tickwork::{Filter, Positioned, Snapshot};

use crate::brute_force::{Expected, Place};
use crate::layouts::LAYOUTS;
use crate::support::app_of;

#[derive(Component, Clone, Serialize, Deserialize)]
struct Blue;

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(sparse)]
struct Burning;

#[derive(Component, Clone, Serialize, Deserialize)]
struct Walker;

/// A game's own transform.
#[derive(Component, Clone, Lerp, Serialize, Deserialize)]
struct Offset(Vec2);

impl Compose for Offset {
    fn compose(&self, child: &Self) -> Self {
        Self(self.0 + child.0)
    }

    fn relative_to(&self, parent: &Self) -> Option<Self> {
        Some(Self(self.0 - parent.0))
    }

    fn translate(&mut self, offset: Vec3) {
        self.0 += offset.truncate();
    }
}

impl Positioned for Offset {
    type Point = Vec2;

    fn position(&self) -> Vec2 {
        self.0
    }
}

/// A position that no parent changes, and that is not in the tables.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(sparse)]
struct Beacon(Vec3);

impl Positioned for Beacon {
    type Point = Vec3;

    fn position(&self) -> Vec3 {
        self.0
    }
}

#[system(group = FixedStep, with = Walker)]
fn walk(flat: &mut Transform2d, solid: Option<&mut LocalTransform>) {
    flat.position.x += 0.25;
    flat.rotation += 0.125;
    if let Some(solid) = solid {
        solid.position.z -= 0.5;
    }
}

fn composed<T: Compose + Positioned<Point: Place>, F: Filter>(
    world: &World,
) -> Vec<(Entity, Vec3)> {
    let place = |entity| world.world_transform_of::<T>(entity).unwrap().position().in_3d();
    world.query_filtered::<(Entity, &T), F>().map(|(entity, _)| (entity, place(entity))).collect()
}

fn plain<T: Positioned<Point: Place>, F: Filter>(world: &World) -> Vec<(Entity, Vec3)> {
    let rows = world.query_filtered::<(Entity, &T), F>();
    rows.map(|(entity, it)| (entity, it.position().in_3d())).collect()
}

/// How to list what an index should hold, and how to check it.
type Index = (fn(&World) -> Vec<(Entity, Vec3)>, fn(&mut World));

macro_rules! indexes {
    ($($system:ident: $list:ident, $position:ty, $filter:ty;)*) => {
        $(#[system]
        fn $system(nearby: &Nearby<$position, $filter>, expected: &mut Expected) {
            expected.check(nearby);
        })*

        const INDEXES: &[Index] = &[$(($list::<$position, $filter>, World::run::<$system>)),*];
    };
}

indexes! {
    flat: composed, Transform2d, ();
    blue: composed, Transform2d, With<Blue>;
    burning: composed, Transform2d, With<Burning>;
    disabled: composed, Transform2d, With<Disabled>;
    solid: composed, LocalTransform, Or<(With<Blue>, Without<Burning>)>;
    own: composed, Offset, Without<Blue>;
    sparse: plain, Beacon, Without<Blue>;
}

struct Game {
    app: App,
    rng: Rng,
    layout: fn(&mut Rng) -> Vec3,
    snapshots: Vec<Snapshot>,
    save: Option<Vec<u8>>,
}

impl Game {
    fn spawn(&mut self, count: usize) {
        let (world, rng) = (self.app.world_mut(), &mut self.rng);
        let (has_all, is_blue, walks) = (rng.bool(), rng.bool(), count < 100 && rng.bool());
        for _ in 0..count {
            let at = (self.layout)(rng);
            let entity = world.spawn(Transform2d::from_position(at.truncate()));
            if has_all {
                let solid = LocalTransform::new(at, Quat::from_xyzw(0.0, 0.6, 0.0, 0.8), 0.5);
                world.insert(entity, (solid, Offset(at.truncate()), Beacon(at))).unwrap();
            }
            is_blue.then(|| world.insert(entity, Blue).unwrap());
            walks.then(|| world.insert(entity, Walker).unwrap());
        }
    }

    /// Changes one entity. `other` may become its parent.
    fn edit(&mut self, kind: u8, entity: Entity, other: Entity) {
        fn toggle<C: Component>(world: &mut World, entity: Entity, component: C) {
            if world.remove::<C>(entity).unwrap().is_none() {
                world.insert(entity, component).unwrap();
            }
        }

        fn write<C: Component>(world: &mut World, entity: Entity, change: impl FnOnce(&mut C)) {
            if let Some(component) = world.get_mut(entity) {
                change(component);
            }
        }

        let (world, at) = (self.app.world_mut(), (self.layout)(&mut self.rng));
        match kind {
            _ if !world.contains(entity) => {}
            0..3 => {
                write(world, entity, |it: &mut Transform2d| it.position = at.truncate());
                write(world, entity, |it: &mut LocalTransform| it.position = at);
                write(world, entity, |it: &mut Offset| it.0 = at.truncate());
                write(world, entity, |it: &mut Beacon| it.0 = at);
            }
            3 => write(world, entity, |it: &mut Transform2d| it.scale.x *= -1.0),
            4 => toggle(world, entity, Blue),
            5 => toggle(world, entity, Burning),
            6 => toggle(world, entity, Disabled),
            7 => toggle(world, entity, Transform2d::from_position(at.truncate())),
            8 => toggle(world, entity, Beacon(at)),
            9 => toggle(world, entity, Walker),
            10..13 => _ = world.set_parent(entity, other),
            13 => _ = world.remove_parent(entity),
            14 => _ = world.despawn(entity),
            _ => {
                let shadow = world.spawn_display(Transform2d::from_xy(1.0, 2.0));
                world.set_parent(shadow, entity).unwrap();
            }
        }
    }

    fn edit_some(&mut self) {
        let world = self.app.world();
        let all = world.query::<(Entity, Option<&Disabled>)>().map(|row| row.0);
        let all: Vec<_> = all.filter(|entity| !entity.is_display()).collect();
        let (count, kind) = (self.rng.choice([1, 1, 4, 30]).unwrap(), self.rng.u8(..16));
        for _ in 0..count.min(all.len()) {
            // Half are from a few, so that parents are changed often and trees grow deep.
            let few = &all[..all.len().min(12)];
            let [entity, other] = [(); 2].map(|()| {
                let among = if self.rng.bool() { few } else { &all };
                *self.rng.choice(among).unwrap()
            });
            self.edit(kind, entity, other);
        }
    }

    fn change(&mut self) {
        let (app, rng) = (&mut self.app, &mut self.rng);
        match rng.u8(..40) {
            0..18 => self.edit_some(),
            18..24 => app.step(1),
            24..26 => _ = app.tick_fixed(0.02),
            26..29 => {
                let count = rng.choice([1, 5, 20, 150]).unwrap();
                self.spawn(count);
            }
            29..32 => self.snapshots.push(app.snapshot().unwrap()),
            32..36 => _ = rng.choice(&self.snapshots).map(|it| app.restore(it).unwrap()),
            36 => self.save = Some(app.save().unwrap()),
            37 => _ = self.save.as_ref().map(|save| app.load(save).unwrap()),
            38 => app.world_mut().shift_origin(Vec3::new(1.0, -2.0, 3.0)),
            _ => app.world_mut().query_mut::<&mut Transform2d>().for_each(|_| {}),
        }
    }

    /// Each index is checked only now and then, so that changes pile up between its updates.
    fn check(&mut self) {
        let world = self.app.world_mut();
        for (list, check) in INDEXES {
            if self.rng.u8(..3) == 0 {
                continue;
            }
            let entities = list(world);
            let expected = world.singleton_mut::<Expected>();
            (expected.entities, expected.seed, expected.questions) =
                (entities, self.rng.u64(..), 3);
            check(world);
        }
    }
}

fn play(seeds: std::ops::Range<u64>) {
    for seed in seeds {
        let mut rng = Rng::with_seed(seed);
        let layout = *rng.choice(LAYOUTS).unwrap();
        let mut game =
            Game { app: app_of::<walk>(), rng, layout, snapshots: Vec::new(), save: None };
        for count in [10, 10, 60, 200] {
            game.spawn(count);
        }
        for _ in 0..150 {
            game.change();
            game.check();
        }
        assert!(
            game.app.world().singleton::<Expected>().found > 10_000,
            "seed {seed} finds entities"
        );
    }
}

#[test]
fn random_histories_agree_with_brute_force() {
    play(0..8);
}

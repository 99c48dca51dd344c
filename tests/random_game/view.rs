//! The game's frame phases, and the picture that they give.

use std::collections::BTreeMap;

use tickwork::prelude::*;
use tickwork::transform::Transform2d;

use crate::features::FEATURES;
use crate::simulation::{Breed, Cry, Flame, Glow, Health, Reported, Season, Spark};

#[derive(Component)]
#[component(transient)]
struct Sprite(u32);

/// A display child that a frame gives to some entities.
#[derive(Component)]
struct Shadow(u32);

#[derive(Component)]
struct Banner(Season);

/// A renderer's own copy of each `Health`.
#[singleton(transient)]
#[derive(Default)]
struct Mirror(BTreeMap<Entity, u32>);

/// How the frames came to notice a [`Cry`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Via {
    Event,
    Spark,
}

#[singleton(transient)]
#[derive(Default)]
pub struct Heard(pub Vec<(Via, Cry)>);

#[system]
fn listen(cries: &mut EventReader<Cry>, heard: &mut Heard) {
    heard.0.extend(cries.read().map(|cry| (Via::Event, cry)));
}

#[system(group = Update, added = Spark)]
fn show_spark(entity: Entity, spark: &Spark, heard: &mut Heard, commands: &mut Commands) {
    heard.0.push((Via::Spark, spark.0));
    commands.despawn(entity);
}

#[system(group = Update, added = Breed)]
fn dress(entity: Entity, breed: &Breed, reported: &mut Reported, commands: &mut Commands) {
    reported.0.push(("dress", entity));
    commands.insert(entity, Sprite(breed.0));
    if breed.0 > 9_999 || breed.0.is_multiple_of(50) {
        let at = LocalTransform::from_xyz(0.0, -1.0, 0.0);
        let shadow = commands.spawn_display((Shadow(breed.0), at));
        commands.set_parent(shadow, entity);
    }
}

#[system]
fn forget(
    removed: &mut EventReader<Removed<Health>>,
    mirror: &mut Mirror,
    reported: &mut Reported,
) {
    for entity in removed.read().map(Removed::entity) {
        reported.0.push(("forget", entity));
        mirror.0.remove(&entity);
    }
}

#[system(after = forget, changed = Health)]
fn learn(entity: Entity, health: &Health, mirror: &mut Mirror, reported: &mut Reported) {
    reported.0.push(("learn", entity));
    mirror.0.insert(entity, health.0);
}

#[system(group = Update, run_if = just_entered(Season::Summer))]
fn hoist_summer(commands: &mut Commands) {
    commands.spawn_display((Banner(Season::Summer), EndsWith(Season::Summer)));
}

#[system(group = Update, run_if = just_entered(Season::Winter))]
fn hoist_winter(commands: &mut Commands) {
    commands.spawn_display((Banner(Season::Winter), EndsWith(Season::Winter)));
}

#[system(group = LateUpdate, changed = RenderTransform, with = Breed)]
fn upload(entity: Entity, reported: &mut Reported) {
    reported.0.push(("upload", entity));
}

/// One thing on the screen.
#[derive(Clone, Debug, PartialEq)]
pub enum Shown {
    Body {
        breed: u32,
        sprite: Option<u32>,
        glow: Option<f32>,
    },
    HealthBar(u32),
    Shadow(u32),
    Flame(Flame),
    Banner(Season),
    Puppet(Transform2d),
    /// A row of a feature. It must hold no display entity's id.
    Text(String),
}

/// What is shown, where it is drawn, and the entity of the simulation that it belongs to. It holds
/// no display entity's id, since those differ from run to run.
pub type Picture = Vec<(Option<Entity>, Shown, Option<RenderTransform>)>;

pub fn picture(world: &World) -> Picture {
    let drawn = |entity| world.get::<RenderTransform>(entity).copied();
    let parent = |entity| world.singleton::<Hierarchy>().parent(entity);
    let mut picture = Picture::new();
    for (entity, breed, sprite, glow) in
        world.query::<(Entity, &Breed, Option<&Sprite>, Option<&Render<Glow>>)>()
    {
        let (sprite, glow) = (sprite.map(|it| it.0), glow.map(|it| it.0));
        picture.push((Some(entity), Shown::Body { breed: breed.0, sprite, glow }, drawn(entity)));
    }
    for (&entity, &health) in &world.singleton::<Mirror>().0 {
        picture.push((Some(entity), Shown::HealthBar(health), None));
    }
    for (entity, shadow) in world.query::<(Entity, &Shadow)>() {
        picture.push((parent(entity), Shown::Shadow(shadow.0), drawn(entity)));
    }
    for (entity, &flame) in world.query::<(Entity, &Flame)>() {
        picture.push((parent(entity), Shown::Flame(flame), drawn(entity)));
    }
    picture.extend(world.query::<&Banner>().map(|banner| (None, Shown::Banner(banner.0), None)));
    for feature in FEATURES {
        (feature.draw)(world, &mut picture);
    }
    picture.sort_by_key(|row| row.0);
    picture
}

/// Checks what must hold after any frame, even one that shows a wrong guess.
pub fn assert_consistent(world: &World) {
    let healths = world.query::<(Entity, &Health)>().map(|(entity, health)| (entity, health.0));
    assert_eq!(world.singleton::<Mirror>().0, healths.collect());
    for (entity, breed, sprite) in world.query::<(Entity, &Breed, Option<&Sprite>)>() {
        assert_eq!(sprite.map(|it| it.0), Some(breed.0), "the sprite of {entity:?}");
    }
    let parents_breed = |child| world.get(world.singleton::<Hierarchy>().parent(child)?).copied();
    for (entity, shadow) in world.query::<(Entity, &Shadow)>() {
        assert_eq!(parents_breed(entity), Some(Breed(shadow.0)), "a shadow's parent");
    }
    for (entity, flame) in world.query::<(Entity, &Flame)>() {
        assert_eq!(parents_breed(entity), Some(Breed(flame.breed)), "a flame's parent");
    }
    let banners: Vec<_> = world.query::<&Banner>().map(|banner| banner.0).collect();
    assert_eq!(banners, [*world.singleton::<State<Season>>().get()]);
    for feature in FEATURES {
        (feature.check)(world);
    }
}

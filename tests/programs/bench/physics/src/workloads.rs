//! One list of things, given to tickwork and to rapier alone.

use std::hint::black_box;

use common::checksum::Checksum;
use common::measure::{Engine, Entry};
use common::workload::Workload;
use tickwork::Snapshot;
use tickwork::prelude::*;

use super::physics::rapier::geometry::Cuboid;
use super::physics::rapier::prelude as rapier;
use super::physics::{Body, Collider, Material, Solver, Transform, Vector, Velocity};
use super::{COURT, DIMENSIONS, GROUND, PIT};

const BODIES: usize = 200;
/// The ticks before anything is timed, and those of one timed run.
const SETTLING: u32 = 150;
const TICKS: u32 = 40;
const ROLLBACK: usize = 8;

#[derive(Clone, Copy)]
enum Scene {
    /// Boxes and balls in a pit, one of whose walls closes in and so keeps them awake.
    Heap,
    /// Balls that bounce about a wide court and seldom meet, so rapier has little to do.
    Bouncing,
}

#[derive(Clone, Copy)]
enum Ground {
    Slab,
    /// The same space, filled by 20,000 boxes.
    Tiles,
}

struct Thing {
    body: Option<Body>,
    position: Vector,
    velocity: Vector,
    /// Without these it is a ball.
    half_extents: Option<Vector>,
    restitution: f32,
}

const RADIUS: f32 = 0.4;

/// The centres of the cells of size 1 in a box that begins at `corner`, with the lowest first.
fn cells(corner: Vector, size: Vector) -> Vec<Vector> {
    let mut cells = vec![corner + 0.5];
    for (axis, count) in Vector::AXES.into_iter().zip(size.to_array()) {
        let steps = (0..).map(|step: u16| f32::from(step)).take_while(|&step| step < count);
        cells = steps.flat_map(|step| cells.iter().map(move |&it| it + axis * step)).collect();
    }
    cells.sort_by(|a, b| a.y.total_cmp(&b.y));
    cells
}

fn things(scene: Scene, ground: Ground) -> Vec<Thing> {
    let (half_width, restitution) = match scene {
        Scene::Heap => (PIT, 0.0),
        Scene::Bouncing => (COURT, 0.95),
    };
    let fixed = |position, half| Thing {
        body: None,
        position,
        velocity: Vector::ZERO,
        half_extents: Some(half),
        restitution,
    };
    let corner = (GROUND * -0.5).with_y(-GROUND.y);
    let mut things = match ground {
        Ground::Slab => vec![fixed(corner + GROUND / 2.0, GROUND / 2.0)],
        Ground::Tiles => {
            cells(corner, GROUND).into_iter().map(|it| fixed(it, Vector::splat(0.5))).collect()
        }
    };
    let inside = Vector::splat(half_width).with_y(20.0);
    for side in Vector::AXES.into_iter().filter(|axis| axis.y == 0.0).flat_map(|axis| [axis, -axis])
    {
        let mut wall = fixed(
            (side * (half_width + 0.5)).with_y(20.0),
            inside - side.abs() * (half_width - 0.5),
        );
        if side == Vector::X && matches!(scene, Scene::Heap) {
            (wall.body, wall.velocity) = (Some(Body::Kinematic), -side * 0.3);
        }
        things.push(wall);
    }

    let mut dice = fastrand::Rng::with_seed(1);
    let mut places = cells((-inside).with_y(0.0), (inside * 2.0).with_y(20.0));
    if matches!(scene, Scene::Bouncing) {
        places.retain(|place| (2.0..10.0).contains(&place.y));
        dice.shuffle(&mut places);
    }
    things.extend(places.into_iter().take(BODIES).map(|position| Thing {
        body: Some(Body::Dynamic),
        position,
        velocity: Vector::ZERO.map(|_| dice.f32() * 6.0 - 3.0),
        half_extents:
            (matches!(scene, Scene::Heap) && dice.bool()).then_some(Vector::splat(RADIUS)),
        restitution,
    }));
    things
}

/// The two engines order their contacts differently, so their heaps soon differ. This checks that in both
/// every body is awake and above the ground.
fn checksum(world: &rapier::PhysicsWorld) -> Checksum {
    let is_active = |body: &rapier::RigidBody| {
        body.is_dynamic() && !body.is_sleeping() && body.translation().y > 0.0
    };
    assert_eq!(world.bodies.iter().filter(|(_, body)| is_active(body)).count(), BODIES);
    Checksum::exactly(world.islands.num_active_bodies() as u64)
}

struct Game {
    app: App,
    start: Snapshot,
    ring: [Snapshot; ROLLBACK],
}

impl Game {
    fn new(scene: Scene, ground: Ground) -> Self {
        let mut app = App::builder().headless().build().expect("it is valid");
        for thing in things(scene, ground) {
            let collider = thing
                .half_extents
                .map_or(Collider::ball(RADIUS), |half_extents| Collider::Cuboid { half_extents });
            let material = Material { restitution: thing.restitution, ..Material::default() };
            let entity = app.world_mut().spawn((
                Transform::from_position(thing.position),
                collider,
                material,
            ));
            if let Some(body) = thing.body {
                app.world_mut()
                    .insert(entity, (body, Velocity::linear(thing.velocity)))
                    .expect("it is alive");
            }
        }
        app.step(SETTLING);
        Self { start: app.snapshot().expect("all is `Clone`"), app, ring: Default::default() }
    }

    fn rewind(&mut self) {
        self.app.restore(&self.start).expect("it is this app's");
    }

    fn roll_back(&mut self) {
        self.rewind();
        for snapshot in &mut self.ring {
            self.app.step(1);
            self.app.snapshot_into(snapshot).expect("all is `Clone`");
        }
    }

    fn checksum(&mut self) -> Checksum {
        checksum(self.app.world().singleton::<Solver>().rapier())
    }

    fn rollbacks(engine: Engine, scene: Scene, ground: Ground) -> Entry {
        Entry::new(engine, Self::new(scene, ground), Self::roll_back, Self::checksum)
    }
}

/// rapier's world, as a game uses it without tickwork. It asks for no events.
struct Alone {
    world: rapier::PhysicsWorld,
    start: rapier::PhysicsWorld,
    ring: [rapier::PhysicsWorld; ROLLBACK],
}

fn clone_onto(target: &mut rapier::PhysicsWorld, source: &rapier::PhysicsWorld) {
    target.islands.clone_from(&source.islands);
    target.broad_phase.clone_from(&source.broad_phase);
    target.narrow_phase.clone_from(&source.narrow_phase);
    target.bodies.clone_from(&source.bodies);
    target.colliders.clone_from(&source.colliders);
}

impl Alone {
    fn new(scene: Scene, ground: Ground) -> Self {
        let mut world = rapier::PhysicsWorld::new();
        for thing in things(scene, ground) {
            let [position, velocity] =
                [thing.position, thing.velocity].map(|it| it.to_array().into());
            let cuboid =
                |half: Vector| rapier::SharedShape::new(Cuboid::new(half.to_array().into()));
            let shape = thing.half_extents.map_or(rapier::SharedShape::ball(RADIUS), cuboid);
            let collider = rapier::ColliderBuilder::new(shape).restitution(thing.restitution);
            let body = match thing.body {
                Some(Body::Dynamic) => rapier::RigidBodyBuilder::dynamic(),
                Some(_) => rapier::RigidBodyBuilder::kinematic_velocity_based(),
                None => {
                    world.insert_collider(collider.translation(position), None);
                    continue;
                }
            };
            world.insert(body.translation(position).linvel(velocity), collider);
        }
        (0..SETTLING).for_each(|_| world.step());
        let mut start = rapier::PhysicsWorld::new();
        clone_onto(&mut start, &world);
        Self { world, start, ring: Default::default() }
    }

    fn rewind(&mut self) {
        clone_onto(&mut self.world, &self.start);
        (self.world.physics_pipeline, self.world.ccd_solver) = Default::default();
    }

    fn roll_back(&mut self) {
        self.rewind();
        for copy in &mut self.ring {
            self.world.step();
            clone_onto(black_box(copy), &self.world);
        }
    }
}

/// The first tick after a restore has more to do in both, and is not timed.
fn ticks(scene: Scene, ground: Ground) -> Vec<Entry> {
    vec![
        Entry::prepared(
            Engine::Tickwork,
            Game::new(scene, ground),
            |game| (game.rewind(), game.app.step(1)).1,
            |game| (0..TICKS).for_each(|_| game.app.step(1)),
            Game::checksum,
        ),
        Entry::prepared(
            Engine::Baseline("rapier alone"),
            Alone::new(scene, ground),
            |alone| (alone.rewind(), alone.world.step()).1,
            |alone| (0..TICKS).for_each(|_| alone.world.step()),
            |alone| checksum(&alone.world),
        ),
    ]
}

pub fn workloads() -> impl Iterator<Item = Workload> {
    [("heap", "a heap", Scene::Heap), ("bouncing", "bouncing balls", Scene::Bouncing)]
        .into_iter()
        .flat_map(|(name, title, scene)| {
            let name = |kind: &str| format!("{kind}-{name}-{}", DIMENSIONS.to_lowercase());
            let title = |what: &str| format!("{DIMENSIONS}, {title}: {what}");
            let ours = move || Game::rollbacks(Engine::Tickwork, scene, Ground::Tiles);
            [
                Workload::timed(
                    name("tick"),
                    title("a tick"),
                    BODIES * TICKS as usize,
                    move || ticks(scene, Ground::Slab),
                ),
                Workload::timed(
                    name("tiles"),
                    title("a tick on 20,000 tiles"),
                    BODIES * TICKS as usize,
                    move || ticks(scene, Ground::Tiles),
                ),
                Workload::timed(
                    name("still"),
                    title("a rollback on 20,000 tiles"),
                    BODIES * ROLLBACK,
                    move || {
                        vec![
                            ours(),
                            Game::rollbacks(Engine::Baseline("on one slab"), scene, Ground::Slab),
                        ]
                    },
                ),
                Workload::timed(
                    name("clone"),
                    title("that rollback"),
                    BODIES * ROLLBACK,
                    move || {
                        let alone = Alone::new(scene, Ground::Tiles);
                        let cloning = Engine::Baseline("cloning rapier's world");
                        vec![
                            ours(),
                            Entry::new(cloning, alone, Alone::roll_back, |it| checksum(&it.world)),
                        ]
                    },
                ),
            ]
        })
}

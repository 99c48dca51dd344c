//! Puts the same questions to an index and to a plain list of positions.

use fastrand::Rng;
use tickwork::glam::{Vec2, Vec3};
use tickwork::prelude::*;
use tickwork::{Point, Positioned};

/// Lets one test serve both types of position.
pub trait Place: Point {
    fn of(point: Vec3) -> Self;
    fn in_3d(self) -> Vec3;
}

impl Place for Vec2 {
    fn of(point: Vec3) -> Self {
        point.truncate()
    }

    fn in_3d(self) -> Vec3 {
        self.extend(0.0)
    }
}

impl Place for Vec3 {
    fn of(point: Vec3) -> Self {
        point
    }

    fn in_3d(self) -> Vec3 {
        self
    }
}

/// Every entity that the next index to be checked should hold, at its place in the world.
#[singleton(transient)]
#[derive(Default)]
pub struct Expected {
    pub entities: Vec<(Entity, Vec3)>,
    pub seed: u64,
    pub questions: usize,
    /// How many entities all the questions so far have found.
    pub found: usize,
}

/// Each distance in `f32` as a game would compute it, and in `f64` where that overflows.
fn squared_distance(a: Vec3, b: Vec3) -> f64 {
    let plain = a.distance_squared(b);
    if plain.is_finite() { plain.into() } else { a.as_dvec3().distance_squared(b.as_dvec3()) }
}

#[expect(clippy::cast_possible_truncation, reason = "a radius is an `f32`")]
fn distance(a: Vec3, b: Vec3) -> f32 {
    squared_distance(a, b).sqrt() as f32
}

impl Expected {
    /// A centre and a radius, often one that has an entity exactly on its edge or just beyond it.
    fn question<P: Place>(&self, rng: &mut Rng) -> (Vec3, f32) {
        let mut somebody = || rng.choice(&self.entities).map_or(Vec3::ZERO, |it| it.1);
        let (one, other) = (somebody(), somebody());
        let offset = Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5;
        let centre = match rng.u8(..8) {
            0..4 => one,
            4 => one + 4.0 * offset,
            5 => one.lerp(other, rng.f32()),
            6 => one + 3000.0 * offset,
            _ => offset * 10f32.powi(rng.i32(-3..39)),
        };
        let centre = P::of(centre).in_3d();
        let radius = match rng.u8(..10) {
            0 => distance(centre, other),
            1 => distance(centre, other).next_down(),
            2 => distance(centre, one),
            3 => rng.choice([0.0, -0.0, -1.0, f32::NAN, f32::MAX, 1e25]).unwrap(),
            4 => f32::INFINITY,
            5 => f32::from(rng.u8(..6)),
            _ => 40.0 * rng.f32().powi(3),
        };
        (centre, radius)
    }

    pub fn check<T: Positioned<Point: Place>, F>(&mut self, nearby: &Nearby<T, F>) {
        self.entities.sort_by_key(|it| it.0);
        let mut rng = Rng::with_seed(self.seed);
        let bits = |(entity, at): (Entity, Vec3)| (entity, at.to_array().map(f32::to_bits));
        let answer = |(entity, at): (Entity, T::Point)| bits((entity, at.in_3d()));
        for _ in 0..self.questions {
            let (centre, radius) = self.question::<T::Point>(&mut rng);
            let limit = squared_distance(Vec3::new(radius, 0.0, 0.0), Vec3::ZERO);
            let is_valid = centre.is_finite() && radius >= 0.0;
            let is_inside =
                |at: Vec3| is_valid && at.is_finite() && squared_distance(at, centre) <= limit;
            let inside: Vec<_> =
                self.entities.iter().copied().filter(|it| is_inside(it.1)).collect();
            let nearest = |accept: &dyn Fn(Entity) -> bool| {
                let squared = |it: &(Entity, Vec3)| squared_distance(it.1, centre);
                let accepted = inside.iter().copied().filter(|it| accept(it.0));
                accepted.min_by(|a, b| squared(a).total_cmp(&squared(b))).map(bits)
            };
            let (at, seed) = (T::Point::of(centre), self.seed);
            let index = std::any::type_name::<(T, F)>();
            let question = format_args!("{index}, seed {seed}: {radius} around {centre}");

            let within: Vec<_> = nearby.within(at, radius).map(answer).collect();
            assert_eq!(within.len(), inside.len(), "{question}");
            assert!(within.into_iter().eq(inside.iter().copied().map(bits)), "{question}");
            assert_eq!(nearby.nearest(at, radius).map(answer), nearest(&|_| true), "{question}");
            let one_in = rng.choice([2, 7, 300]).unwrap();
            let accept = |entity: Entity| entity.to_bits() % one_in == 1;
            let accepted = nearby.nearest_where(at, radius, accept);
            assert_eq!(accepted.map(answer), nearest(&accept), "{question}");
            self.found += inside.len();
        }
    }
}

//! Luck that repeats.

use std::f32::consts::TAU;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use tickwork::glam::Vec2;
use tickwork::prelude::*;

/// A seeded source of random numbers. As a singleton it is rolled back and saved with the rest.
#[singleton]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Dice(u64);

impl Dice {
    /// Dice that always roll the same for the same seed.
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// A number in the range.
    pub fn roll(&mut self, range: Range<f32>) -> f32 {
        // A linear congruential generator with Knuth's multiplier; its high bits are the good ones.
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let fraction = f32::from((self.0 >> 48) as u16) / 65_536.0;
        range.start + (range.end - range.start) * fraction
    }

    /// A vector in any direction, whose length is in the range.
    pub fn vector(&mut self, length: Range<f32>) -> Vec2 {
        Vec2::from_angle(self.roll(0.0..TAU)) * self.roll(length)
    }

    /// A point in a disc around the origin, each as likely as any other.
    pub fn point_within(&mut self, radius: f32) -> Vec2 {
        self.vector(radius..radius) * self.roll(0.0..1.0).sqrt()
    }
}

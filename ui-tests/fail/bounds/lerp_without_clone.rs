use tickwork::prelude::*;

#[derive(Component, Lerp)]
struct Angle(f32);
//~ Clone

fn main() {}

use tickwork::prelude::*;

#[derive(Component, Clone, Lerp)]
struct Angle(f32);

#[system(group = FixedStep)]
fn spin(_: &Query<&Render<Angle>>) {}
//~ depends on the frame rate

fn main() {}

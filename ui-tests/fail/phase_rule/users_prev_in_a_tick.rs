use tickwork::prelude::*;

#[derive(Component, Clone, Lerp)]
struct Angle(f32);

#[system(group = FixedStep)]
fn spin(_: &mut Angle, _: &Prev<Angle>) {}
//~ `&Prev<Angle>`

fn main() {}

use tickwork::prelude::*;

#[derive(Component, Clone, Lerp)]
struct Angle(f32);

#[group(parent = LateUpdate)]
struct Effects;

#[system(group = Effects)]
fn wobble(_: &mut Query<&mut Angle>) {}
//~ `wobble` writes `Angle` in `LateUpdate`

fn main() {}

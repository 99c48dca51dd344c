use tickwork::prelude::*;

#[derive(Component, Clone, Lerp)]
struct Angle(f32);

type Drawn = Render<Angle>;

#[system(group = LateUpdate)]
fn wobble(_: &mut Render<Angle>, _: &Drawn) {}
//~ takes `&mut Render<Angle>` and `&Drawn`

fn main() {}

use tickwork::prelude::*;

#[singleton]
#[derive(Default)]
struct Gravity(f32);

#[system(group = FixedStep)]
fn count(world: &mut World) {
    world.query::<&Gravity>();
    //~ a query cannot fetch `&Gravity`
}

fn main() {}

use tickwork::prelude::*;

#[derive(Bundle)]
struct Ship {
    transform: LocalTransform,
    fuel: f32,
    //~ #[derive(Component)]
}

fn main() {}

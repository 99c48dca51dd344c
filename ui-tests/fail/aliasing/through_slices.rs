use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system]
fn heal(_: &mut [Health], _: &[Health]) {}
//~ takes `&mut [Health]` and `&[Health]`

fn main() {}

use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system]
fn expire<T: Component>(_: &mut T) {}

tickwork::instantiate!(expire::<Health>);
//~ `group = FixedStep`
//~ `group = Update`

fn main() {}

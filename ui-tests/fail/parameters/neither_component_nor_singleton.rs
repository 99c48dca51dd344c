use tickwork::prelude::*;

struct Wind(f32);

#[system]
fn blow(transform: &mut LocalTransform, wind: &Wind) {
    //~ #[derive(Component)]
    //~ #[singleton]
    transform.position.x += wind.0;
}

fn main() {}

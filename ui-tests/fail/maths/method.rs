use tickwork::prelude::*;

#[system(group = FixedStep)]
fn bob(at: &mut LocalTransform) {
    at.position.y = 2.0 * (at.position.x * 0.5).sin();
    //~ `tickwork::math::sin(x)`
}

fn main() {}

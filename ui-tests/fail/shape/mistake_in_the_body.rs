use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system(group = FixedStep)]
fn heal(health: &mut Health) {
    health.0 = ;
    //~
}

#[system(after = heal)]
fn show() {}

fn main() {}

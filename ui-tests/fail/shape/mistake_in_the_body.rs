use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system]
fn heal(health: &mut Health) {
    health.0 = ;
    //~
}

#[system(after = heal)]
fn show() {}

fn main() {}

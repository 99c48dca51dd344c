use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

fn is_alive(health: &Health) -> bool {
    health.0 > 0
}

#[system(run_if = is_alive)]
//~ takes only singletons
fn steer() {}

fn main() {}

use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

impl Health {
    #[system]
    fn heal(health: &mut Health) {
        //~
        health.0 += 1;
    }
}

fn main() {}

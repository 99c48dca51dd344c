use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[singleton]
#[derive(Default)]
struct Gravity(f32);

#[system]
fn fall(all: &Query<(&Health, &Gravity)>) {
    //~ singleton
    for (health, gravity) in all.iter() {
        println!("{} {}", health.0, gravity.0);
    }
}

fn main() {}

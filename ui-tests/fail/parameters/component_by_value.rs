use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system]
fn show(health: Health) {
    //~ take it by reference
    println!("{}", health.0);
}

fn main() {}

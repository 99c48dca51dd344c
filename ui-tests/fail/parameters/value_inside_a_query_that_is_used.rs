use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system]
fn heal(all: &mut Query<(Entity, Health)>) {
    //~ write `&Health` to read it
    println!("{} of {}", all.iter().filter(|(_, health)| health.0 > 0).count(), all.len());
    for (_, health) in all {
        health.0 += 1;
    }
}

fn main() {}

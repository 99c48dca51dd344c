use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[derive(Component)]
struct Player;

#[system]
fn count(all: &Query<&Health, Player>) {
    //~ `With<C>`
    println!("{}", all.iter().count());
}

fn main() {}

use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system]
fn count(all: Query<&Health>) {
    //~ take it by `&` to read
    println!("{}", all.iter().count());
}

fn main() {}

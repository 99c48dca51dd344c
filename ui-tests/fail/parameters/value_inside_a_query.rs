use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system]
fn count(all: &Query<Health>) {
    //~ a query fetches `&C`
    println!("{}", all.iter().count());
}

fn main() {}

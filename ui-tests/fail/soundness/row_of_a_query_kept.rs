use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system]
fn keep(all: &Query<&'static Health>) {
    let health = all.iter().next().unwrap();
    keep_forever(health);
    //~ 'static
}

fn keep_forever(_: &'static Health) {
}

fn main() {}

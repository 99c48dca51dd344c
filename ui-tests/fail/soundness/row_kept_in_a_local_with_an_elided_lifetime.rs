use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system]
fn keep(health: &Health, kept: &mut Local<Option<&Health>>) {
    **kept = Some(health);
    //~
}

fn main() {}

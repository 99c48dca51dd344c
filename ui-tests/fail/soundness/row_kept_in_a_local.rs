use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system]
fn keep(health: &Health, kept: &mut Local<Option<&'static Health>>) {
    **kept = Some(health);
    //~ 'static
}

fn main() {}

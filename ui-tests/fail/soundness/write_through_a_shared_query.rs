use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system]
fn heal(entity: Entity, all: &Query<&mut Health>) {
    all.get(entity).unwrap().0 = 9;
    //~
}

fn main() {}

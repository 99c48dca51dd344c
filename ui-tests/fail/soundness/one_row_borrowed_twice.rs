use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system(group = FixedStep)]
fn double(entity: Entity, all: &mut Query<&mut Health>) {
    let first = all.get_mut(entity).unwrap();
    let second = all.get_mut(entity).unwrap();
    //~ all
    std::mem::swap(first, second);
}

fn main() {}

use tickwork::prelude::*;

#[derive(Component)]
#[component(relation)]
struct OwnedBy(Entity);

#[system(group = FixedStep)]
fn steal(owner: &mut OwnedBy) {
    //~ change the link with `insert`
    _ = owner;
}

fn main() {}

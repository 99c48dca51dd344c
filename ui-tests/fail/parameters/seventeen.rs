use tickwork::prelude::*;

#[system]
fn crowd(
    _: Entity, _: Entity, _: Entity, _: Entity, _: Entity, _: Entity, _: Entity, _: Entity,
    _: Entity, _: Entity, _: Entity, _: Entity, _: Entity, _: Entity, _: Entity, _: Entity,
    _: Entity,
    //~ at most 16 parameters
) {
}

fn main() {}

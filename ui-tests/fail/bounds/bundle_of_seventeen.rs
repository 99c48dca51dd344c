use tickwork::prelude::*;

#[derive(Component)]
struct A;

fn main() {
    World::new().spawn((A, A, A, A, A, A, A, A, A, A, A, A, A, A, A, A, A));
    //~ at most 16, so nest the tuples
}

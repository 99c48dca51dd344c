use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

pub fn keep<'w>(all: &Query<'w, &'static Health>) -> &'w Health {
    all.iter().next().unwrap()
    //~ 'w
}

fn main() {}

use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

pub fn shorten<'short, 'long: 'short>(
    query: Query<'long, &'static Health>,
) -> Query<'short, &'static Health> {
    query
    //~ 'short
}

fn main() {}

use tickwork::prelude::*;

#[derive(Component)]
struct Hits(std::cell::Cell<u32>);
//~ Sync

#[system(group = FixedStep)]
fn copy(hits: &Hits, commands: &mut Commands) {
    commands.spawn(Hits(hits.0.clone()));
}

fn main() {}

use tickwork::prelude::*;

#[derive(Component)]
struct Hits(std::cell::Cell<u32>);
//~ Sync

#[system]
fn copy(hits: &Hits, commands: &mut Commands) {
    commands.spawn(Hits(hits.0.clone()));
}

fn main() {}

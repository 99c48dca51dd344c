use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[system(group = FixedStep)]
fn keep(health: &mut Health, commands: &mut Commands) {
    commands.queue(move |_| health.0 = 0);
    //~ 'static
}

fn main() {}

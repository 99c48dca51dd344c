use tickwork::prelude::*;

struct Mana(u32);

#[system(group = FixedStep)]
fn spawn(commands: &mut Commands) {
    commands.spawn((LocalTransform::IDENTITY, Mana(3)));
    //~ is neither a component nor a bundle
}

fn main() {}

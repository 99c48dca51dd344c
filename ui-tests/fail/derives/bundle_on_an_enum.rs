use tickwork::prelude::*;

#[derive(Bundle)]
enum Team {
    //~ derive `Component`
    Red,
}

#[system(group = FixedStep)]
fn spawn(commands: &mut Commands) {
    commands.spawn(Team::Red);
}

fn main() {}

use tickwork::prelude::*;

#[system]
fn spawn(mut commands: Commands) {
    //~ take it by `&mut`
    commands.spawn(LocalTransform::IDENTITY);
}

fn main() {}

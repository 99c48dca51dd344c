use tickwork::prelude::*;

#[derive(Component)]
struct Mesh(std::rc::Rc<[f32]>);
//~ `Send` and `Sync`

#[system]
fn load(_: &Mesh, commands: &mut Commands) {
    commands.spawn(Mesh([0.0].into()));
}

fn main() {}

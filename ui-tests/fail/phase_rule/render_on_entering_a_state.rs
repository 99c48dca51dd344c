use tickwork::prelude::*;

#[derive(States, Clone, PartialEq, Default)]
enum Screen {
    #[default]
    Menu,
}

#[system(on_enter = Screen::Menu)]
fn aim(_: &RenderTransform) {}
//~ runs when a state changes

fn main() {}

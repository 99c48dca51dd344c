use tickwork::prelude::*;

#[derive(States)]
enum Screen {
    //~ #[derive(States, Clone, PartialEq, Default)]
    Menu,
}

#[system(on_enter = Screen::Menu)]
fn open_menu(_: &State<Screen>) {}

fn main() {}

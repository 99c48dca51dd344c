use tickwork::prelude::*;

#[derive(States, Clone, PartialEq)]
enum Screen {
    //~ Default
    Menu,
}

#[system(on_enter = Screen::Menu)]
fn open_menu(_: &State<Screen>) {}

fn main() {}

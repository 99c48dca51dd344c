use tickwork::prelude::*;

#[derive(States, Clone, PartialEq, Default)]
enum Screen {
    #[default]
    Menu,
}

#[system(on_enter = Screen::Menu, before = Interpolate)]
//~ runs when a state changes
fn open_menu() {}

fn main() {}

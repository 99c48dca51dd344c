use tickwork::prelude::*;

#[derive(States, Clone, PartialEq, Default)]
enum Screen {
    #[default]
    Menu,
}

#[system(on_enter = Screen::Menu, every = 2)]
//~ `every` works only in a tick phase
fn open_menu() {}

fn main() {}

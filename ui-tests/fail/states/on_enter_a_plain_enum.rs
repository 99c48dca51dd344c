use tickwork::prelude::*;

enum Screen {
    Menu,
}

#[system(on_enter = Screen::Menu)]
//~ `Screen::Menu` is not a state
fn open_menu() {}

fn main() {}

use tickwork::prelude::*;

#[derive(States, Clone, PartialEq, Default)]
enum Screen {
    #[default]
    Menu,
}

#[system(on_enter = Screen::Menu, on_exit = Screen::Menu)]
//~ cannot both be given
fn click() {}

fn main() {}

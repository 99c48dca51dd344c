use tickwork::prelude::*;

#[derive(States, Clone, PartialEq, Default)]
enum Screen {
    #[default]
    Menu,
}

#[system(group = Update, on_exit = Screen::Menu)]
//~ remove `group`
fn close_menu() {}

fn main() {}

use tickwork::prelude::*;

#[derive(States, Clone, PartialEq, Default)]
enum Screen {
    #[default]
    Menu,
}

#[system(run_if = Screen::Menu)]
//~ `in_state(
fn draw_menu() {}

fn main() {}

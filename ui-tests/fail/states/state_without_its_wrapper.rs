use tickwork::prelude::*;

#[derive(States, Clone, PartialEq, Default)]
enum Screen {
    #[default]
    Menu,
}

#[system]
fn draw(_: &Screen) {}
//~ `&State<

fn main() {}

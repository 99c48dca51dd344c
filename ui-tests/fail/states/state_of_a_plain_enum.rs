use tickwork::prelude::*;

enum Screen {
    Menu,
}

#[system]
fn quit(screen: &mut State<Screen>) {
    //~ #[derive(States, Clone, PartialEq, Default)]
    screen.set(Screen::Menu);
}

fn main() {}

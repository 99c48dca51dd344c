//! The game as a program.

mod game;

fn main() {
    print!("{}", game::report());
}

//! A program with the name and the module of its library.

mod rules;

#[tickwork::system(after = namesake::rules::walk, before = rules::aim)]
fn turn() {}

fn main() -> Result<(), tickwork::BuildError> {
    tickwork::App::new().map(drop)
}

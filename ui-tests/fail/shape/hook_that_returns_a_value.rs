use tickwork::prelude::*;

fn save(_: &mut World) -> std::io::Result<()> {
    Ok(())
}

#[system(on_destroy = save)]
//~ returns nothing
fn draw() {}

fn main() {}

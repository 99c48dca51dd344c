use tickwork::prelude::*;

pub fn shorten<'short, 'long: 'short>(commands: Commands<'long>) -> Commands<'short> {
    commands
    //~ 'short
}

fn main() {}

use tickwork::prelude::*;

type Forever = Commands<'static>;

#[system]
fn keep(_: &mut Forever) {}
//~

fn main() {}

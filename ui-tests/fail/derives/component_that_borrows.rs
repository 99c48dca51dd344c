use tickwork::prelude::*;

#[derive(Component)]
struct Name<'a>(&'a str);
//~ make it own its data

#[system]
fn show(_: &Name<'static>) {}

fn main() {}

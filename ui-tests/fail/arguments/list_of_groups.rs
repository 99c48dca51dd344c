use tickwork::prelude::*;

#[system(group = [Update, FixedStep])]
//~ `group` takes one name, not a list
fn fall() {}

fn main() {}

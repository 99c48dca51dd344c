use tickwork::SystemParam;
use tickwork::prelude::*;

#[derive(SystemParam)]
struct Tools<'a>(&'a mut Commands<'a>);

#[system(parallel)]
fn fall(_: Entity, tools: Tools) {
    //~ threads cannot share
    _ = tools.0;
}

fn main() {}

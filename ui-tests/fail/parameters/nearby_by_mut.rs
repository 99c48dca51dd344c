use tickwork::prelude::*;

#[system]
fn look(_all: &mut Nearby<Transform2d>) {
    //~ take it by `&`
}

fn main() {}

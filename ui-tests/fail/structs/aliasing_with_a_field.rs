use tickwork::SystemParam;
use tickwork::prelude::*;

#[derive(SystemParam)]
struct Body<'a>(&'a mut LocalTransform);

#[system]
fn fall(body: Body, _: &LocalTransform) {
    //~ could be the same `LocalTransform`
    _ = body.0;
}

fn main() {}

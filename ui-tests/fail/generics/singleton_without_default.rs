use tickwork::prelude::*;

#[singleton]
#[derive(Default)]
struct Best<T>(T);

#[system]
fn rank(_: &mut Best<Entity>) {}
//~ `Best` is a singleton only if its arguments are `Send` and `Sync`, and it is `Default` with them

fn main() {}

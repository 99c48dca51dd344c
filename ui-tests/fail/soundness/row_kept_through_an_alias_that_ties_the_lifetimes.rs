use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

type Kept<'a> = &'a mut Local<Option<&'a Health>>;

#[system]
fn keep(_: Kept) {}
//~

fn main() {}

use tickwork::SystemParam;
use tickwork::prelude::*;

#[derive(SystemParam)]
pub struct All<'a>(pub &'a Query<'a, &'a LocalTransform>);
//~ write `'static` in them

fn main() {}

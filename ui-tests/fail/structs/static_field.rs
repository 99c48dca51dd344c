use tickwork::SystemParam;
use tickwork::prelude::*;

#[derive(SystemParam)]
pub struct Clock(pub &'static EcsTime);
//~ for one call only

#[system]
fn fall(_: Clock) {}

fn main() {}

use tickwork::SystemParam;
use tickwork::prelude::*;

type Time = &'static EcsTime;

#[derive(SystemParam)]
//~ lifetime may not live long enough
pub struct Clock(pub Time);

fn main() {}

tickwork::instantiate!("expire");
//~ takes one generic system

fn main() {}

#[derive(tickwork::SystemParam)]
pub enum Tools {}
//~ only for a struct

fn main() {}

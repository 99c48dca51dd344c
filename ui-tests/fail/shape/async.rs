use tickwork::prelude::*;

#[system]
async fn load() {}
//~ a system cannot be `async`

fn main() {}

use tickwork::prelude::*;

struct Seed(u64);

#[system]
fn roll(seed: &mut Local<Seed>) {
    //~ must be `Default` and `Send`
    seed.0 += 1;
}

fn main() {}

use tickwork::prelude::*;

#[group(parent = Contacts)]
struct Decay;

#[system(group = Decay)]
fn fade(at: &mut LocalTransform) {
    at.scale = [at.scale].map(f32::exp)[0];
    //~ `tickwork::math`
}

fn main() {}

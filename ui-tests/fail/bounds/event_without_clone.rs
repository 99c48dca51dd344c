use tickwork::prelude::*;

#[derive(Event)]
struct Scored(u32);
//~ Clone

#[system]
fn score(scored: &mut EventWriter<Scored>) {
    scored.send(Scored(10));
}

fn main() {}

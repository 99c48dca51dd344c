use tickwork::prelude::*;

struct Scored(u32);

#[system]
fn score(scored: &mut EventWriter<Scored>) {
    //~ #[derive(Event, Clone)]
    scored.send(Scored(10));
}

fn main() {}

use tickwork::prelude::*;

struct Scored(u32);

#[system]
fn cheer(scored: &mut EventReader<Scored>) {
    //~ #[derive(Event, Clone)]
    for Scored(points) in scored.read() {
        println!("{points}");
    }
}

fn main() {}

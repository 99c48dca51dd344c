use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

#[derive(tickwork::SystemParam)]
struct Victim<'a> {
    _health: &'a mut Health,
}

#[system]
fn burn(_: Victim) {}
//~ `group = FixedStep`
//~ `group = Update`

fn main() {}

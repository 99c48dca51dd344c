//! An author's `#[expect]` is fulfilled, whatever the macros generate beside it.
#![deny(unfulfilled_lint_expectations)]

use tickwork::prelude::*;

#[derive(Component)]
struct Crate<T: Checksum> {
    #[expect(dead_code, reason = "no system reads it")]
    weight: T,
}

#[derive(Component)]
enum Cargo {
    Empty,
    Ore(#[expect(dead_code, reason = "no system reads it")] u8),
}

#[singleton]
#[derive(Default)]
#[expect(dead_code, reason = "no system reads it")]
struct Dock(u8);

#[system]
#[expect(clippy::too_many_arguments, reason = "clippy must still see them")]
fn crowded(_: &Dock, _: &Dock, _: &Dock, _: &Dock, _: &Dock, _: &Dock, _: &Dock, _: &Dock) {}

#[test]
fn a_field_that_is_expected_to_be_dead_is_still_in_the_checksum() {
    let checksum = |weight: u8, cargo, dock| {
        let mut app = App::builder().singleton(Dock(dock)).build().unwrap();
        app.world_mut().spawn((Crate { weight }, cargo));
        app.checksum().unwrap()
    };
    let plain = checksum(1, Cargo::Ore(1), 1);
    assert_eq!(plain, checksum(1, Cargo::Ore(1), 1));
    for (weight, cargo, dock) in
        [(2, Cargo::Ore(1), 1), (1, Cargo::Ore(2), 1), (1, Cargo::Empty, 1), (1, Cargo::Ore(1), 2)]
    {
        assert_ne!(plain, checksum(weight, cargo, dock));
    }
}

//! The order of a generic system's instances, across crates.

use crate::project::{Project, assert_clean, assert_cycle};

const BASE: &str = "#[tickwork::system] pub fn thaw() {}
    #[tickwork::system] pub fn expire<T>() {}
    #[tickwork::system(after = expire, before = thaw)] fn hidden() {}";

#[test]
fn a_cycle_through_an_instance_and_a_librarys_private_system_is_an_error() {
    let project = Project::new("instance");
    assert_clean(&project.check("base", &[], BASE));
    let check = |side: &str| {
        let game = format!("tickwork::instantiate!(base::expire::<u8>, {side} = base::thaw);");
        project.check("game", &["base"], &game)
    };
    assert_clean(&check("before"));
    let path =
        "`hidden` says `after = expire` (base.rs:3), which puts `expire<u8>` before `hidden`";
    assert_cycle(&check("after"), "game.rs:1", path);
}

#[test]
fn a_phase_that_does_not_suit_a_librarys_constraint_is_reported_at_the_instance() {
    let project = Project::new("instance_phase");
    assert_clean(&project.check("base", &[], BASE));
    let game = "tickwork::instantiate!(base::expire::<u8>, group = tickwork::phase::Physics);
        tickwork::instantiate!(base::expire::<u16>, group = tickwork::phase::LateUpdate);";
    let words = "`hidden` cannot run after `expire<u16>`";
    assert_cycle(&project.check("game", &["base"], game), "game.rs:2", words);
}

#[test]
fn an_instance_that_a_library_makes_is_checked_with_the_game() {
    let project = Project::new("library_instance");
    assert_clean(&project.check("base", &[], BASE));
    let middle = "#[tickwork::system] pub fn melt() {}
        tickwork::instantiate!(base::expire::<u8>, after = melt);";
    assert_clean(&project.check("middle", &["base"], middle));
    let game = "#[tickwork::system(after = base::expire, before = middle::melt)] fn play() {}";
    let report = project.check("game", &["base", "middle"], game);
    assert_cycle(&report, "game.rs:1", "`expire<u8>` says `after = melt`");
}

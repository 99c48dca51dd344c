//! Cycles that span crates, and crates that could be taken for one another.

use crate::cycles::{SQUARE, SQUARE_PATH};
use crate::project::{Project, assert_clean, assert_cycle};

const BASE: &str = "#[tickwork::system] pub fn p() {}\n#[tickwork::system] pub fn q() {}\n";

/// Puts a private system between two of the library `base`, and exports an unrelated one.
fn between(name: &str, earlier: &str, later: &str) -> String {
    format!(
        "#[tickwork::system(after = base::{earlier}, before = base::{later})] fn {name}() {{}}
         #[tickwork::system] pub fn unrelated() {{}}"
    )
}

#[test]
fn a_cycle_through_a_librarys_private_system_is_reported_in_the_game() {
    let project = Project::new("library");
    let library = format!("{BASE}#[tickwork::system(after = p, before = q)] fn x() {{}}");
    assert_clean(&project.check("base", &[], &library));
    assert_clean(&project.check("game", &["base"], &between("y", "p", "q")));
    let report = project.check("game", &["base"], &between("y", "q", "p"));
    assert_cycle(&report, "game.rs:1", "`x` says `before = q` (base.rs:3)");
}

#[test]
fn the_libraries_of_a_library_are_checked_with_the_game() {
    let project = Project::new("transitive");
    let base = "use tickwork::prelude::*;
        #[group(parent = Update)] pub struct Early;
        #[group(parent = Update)] pub struct Late;
        #[system(group = Early, before = Late)] fn hidden() {}";
    let middle = "#[tickwork::system(group = base::Early)] pub fn p() {}
        #[tickwork::system(group = base::Late)] pub fn q() {}";
    assert_clean(&project.check("base", &[], base));
    assert_clean(&project.check("middle", &["base"], middle));
    let game = "#[tickwork::system(after = middle::q, before = middle::p)] fn y() {}";
    assert_cycle(&project.check("game", &["middle"], game), "game.rs:1", "`hidden` says");
}

#[test]
fn a_cycle_that_two_libraries_make_is_reported_in_a_game_that_names_both() {
    let project = Project::new("siblings");
    assert_clean(&project.check("base", &[], BASE));
    assert_clean(&project.check("left", &["base"], &between("x", "p", "q")));
    assert_clean(&project.check("right", &["base"], &between("y", "q", "p")));
    let game = "#[tickwork::system(after = [left::unrelated, right::unrelated])] fn play() {}";
    let report = project.check("game", &["left", "right"], game);
    assert_cycle(&report, "game.rs:1", "`y` says `before = p` (right.rs:1)");
}

/// Cargo gives `--cap-lints` to every dependency from a registry or from git.
#[test]
fn a_cycle_in_a_dependency_is_an_error_there() {
    let project = Project::new("dependency");
    project.write("base.rs", SQUARE);
    let report = project.compile("base.rs --crate-type=lib --emit=metadata --cap-lints allow");
    assert_cycle(&report, "base.rs:4", SQUARE_PATH);
}

#[test]
fn two_versions_of_a_library_are_kept_apart() {
    let project = Project::new("versions");
    project
        .write("base.rs", &format!("{BASE}#[tickwork::system(after = p, before = q)] fn x() {{}}"));
    for version in [1, 2] {
        let identity = format!("-C metadata={version} -C extra-filename={version}");
        assert_clean(
            &project.compile(&format!("base.rs --crate-type=lib --emit=metadata {identity}")),
        );
    }
    let check = |arguments: &str| {
        project.write("game.rs", &format!("#[tickwork::system({arguments})] fn y() {{}}"));
        project.compile("game.rs --crate-type=lib --emit=metadata --extern=old=libbase1.rmeta --extern=new=libbase2.rmeta")
    };
    assert_clean(&check("after = old::q, before = new::p"));
    let report = check("after = [old::q, new::q], before = new::p");
    assert_cycle(&report, "game.rs:1", "`x` says");
}

#[test]
fn a_program_with_its_librarys_name_and_module_is_kept_apart_from_it() {
    let project = Project::new("namesake");
    project.write(
        "rules.rs",
        &format!("{BASE}#[tickwork::system(after = p, before = q)] fn x() {{}}"),
    );
    assert_clean(&project.check("game", &[], "pub mod rules;"));
    let check = |arguments: &str| {
        let main =
            format!("mod rules; #[tickwork::system({arguments})] fn y() {{}} fn main() {{}}");
        project.write("main.rs", &main);
        project.compile(
            "main.rs --crate-name=game --emit=metadata=main.rmeta --extern=game=libgame.rmeta",
        )
    };
    assert_clean(&check("after = game::rules::q, before = rules::p"));
    for owner in ["game", "crate"] {
        let report = check(&format!("after = {owner}::rules::q, before = {owner}::rules::p"));
        assert_cycle(&report, "main.rs:1", "`x` says");
    }
}

/// Any crate of a build can turn on the features under which a tick may not call `sin`.
#[test]
fn a_dependency_whose_tick_calls_the_standard_sine_still_compiles() {
    let project = Project::new("dependency_maths");
    let source =
        "#[tickwork::system(group = tickwork::phase::FixedStep)] fn bob() { _ = 1.0_f32.sin(); }";
    assert!(project.check("base", &[], source).iter().any(|diagnostic| diagnostic.is_error));
    assert_clean(&project.compile("base.rs --crate-type=lib --emit=metadata --cap-lints allow"));
}

//! Cycles within one crate whose members do not name each other.

use crate::project::{Project, assert_clean, assert_cycle, run};

/// A cycle that neither `x` nor `y` can see by following names.
pub const SQUARE: &str = "use tickwork::prelude::*;
#[system] pub fn p() {}
#[system] pub fn q() {}
#[system(after = p, before = q)] fn x() {}
#[system(after = q, before = p)] fn y() {}
";
pub const SQUARE_PATH: &str = "p → x → q → y → p";

#[track_caller]
fn assert_found(name: &str, source: &str, line: u32, path: &str) {
    let report = Project::new(name).check("game", &[], source);
    assert_cycle(&report, &format!("game.rs:{line}"), path);
}

#[test]
fn the_manuals_hidden_cycle_gives_the_message_that_it_shows() {
    let blocks: Vec<_> = include_str!("../../../docs/order.md").split("```").collect();
    let at =
        blocks.iter().position(|block| block.contains("fn turn")).expect("the sample is there");
    let program = blocks[at].strip_prefix("rust,compile_fail\n").expect("it is Rust");
    let message = blocks[at + 2].strip_prefix("text\n").expect("its message comes next");
    assert_found("manual", program, 9, &message.trim_end().replace("src/main.rs", "game.rs"));
}

#[test]
fn private_items_in_modules_and_function_bodies_are_checked() {
    let source = "#[tickwork::system] fn p() {}
        #[tickwork::system] fn q() {}
        mod outer { mod inner { #[tickwork::system(after = crate::p, before = crate::q)] fn x() {} } }
        pub fn setup<T>() { #[tickwork::group(parent = tickwork::phase::Update, after = q, before = p)] struct Y; }";
    assert_found("private", source, 3, "p → x → q → Y → p");
}

#[test]
fn items_that_a_macro_makes_are_checked_even_if_they_differ_only_in_their_constraints() {
    let source = "#[tickwork::system] fn p() {}
        #[tickwork::system] fn q() {}
        macro_rules! between { ($($a:ident $b:ident,)*) => {$(
            const _: () = { #[tickwork::system(after = $a, before = $b)] fn x() {} };
        )*}; }
        between!(p q, q p,);";
    assert_found("macro", source, 6, "p → x → q → x → p");
}

#[test]
fn equal_items_of_one_macro_call_are_not_taken_for_one() {
    let source = "macro_rules! pairs { ($($side:ident)*) => {$(const _: () = {
            #[tickwork::system($side = b)] fn a() {}
            #[tickwork::system] fn b() {}
        };)*}; }
        pairs!(before after);";
    assert_clean(&Project::new("repeats").check("game", &[], source));
}

#[test]
fn two_systems_that_pull_two_groups_opposite_ways_are_a_cycle() {
    let source = "use tickwork::prelude::*;
        #[group(parent = Update)] struct Combat;
        #[group(parent = Update)] struct Movement;
        #[system(group = Combat, before = Movement)] fn stun() {}
        #[system(group = Movement, before = Combat)] fn dodge() {}";
    assert_found("groups", source, 4, "Combat → Movement → Combat");
}

#[test]
fn the_first_and_the_last_of_any_number_of_entries_are_checked() {
    // With 16 entries to a page: one full page, the start of a second, and a third level of the tree.
    for count in [16, 17, 49] {
        let (head, y) = SQUARE.trim_end().rsplit_once('\n').expect("it has lines");
        let others = (2..count).map(|at| format!("#[system(after = p)] fn s{at}() {{}}"));
        let source = format!("{head}\n{}\n{y}", others.collect::<Vec<_>>().join("\n"));
        let report = Project::new("pages").check("game", &[], &source);
        assert_cycle(&report, "game.rs:4", SQUARE_PATH);
    }
}

#[test]
fn an_item_that_is_configured_out_is_in_no_cycle_and_hides_no_other() {
    let absent = "#[system(after = q, before = p)] #[cfg(any())] fn absent() {}
        #[system(after = p)] fn partial(#[cfg(any())] _: &mut Commands) {}";
    let (head, y) = SQUARE.trim_end().rsplit_once('\n').expect("it has lines");
    assert_clean(&Project::new("cfg").check("game", &[], &format!("{head}\n{absent}")));
    assert_found("cfg", &format!("{head}\n{absent}\n{y}"), 4, SQUARE_PATH);
}

#[test]
fn an_error_in_one_item_adds_nothing_at_the_others() {
    let source = SQUARE.replace("after = q, before = p", "after = nothing");
    let report = Project::new("unknown").check("game", &[], &source);
    assert!(matches!(&report[..], [error] if error.place == "game.rs:5"), "{report:#?}");
}

#[test]
fn arguments_in_a_file_are_read() {
    let project = Project::new("argument_file");
    project.write("game.rs", SQUARE);
    project.write("arguments", "game.rs\n--crate-type=lib\n--emit=metadata");
    assert_cycle(&project.compile("@arguments"), "game.rs:4", SQUARE_PATH);
}

/// The compiler, under the name of an editor's macro server, stands in for one.
#[cfg(unix)]
#[test]
fn outside_a_compilation_only_a_constraint_that_is_wrong_by_itself_is_refused() {
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    let project = Project::new("editor");
    let rustc = project.command("game.rs --crate-type=lib --emit=metadata");
    let sysroot =
        Command::new(rustc.get_program()).arg("--print=sysroot").output().expect("rustc runs");
    let check = |source: &str| {
        project.write("game.rs", source);
        let mut server =
            Command::new(format!("{}/bin/rustc", String::from_utf8_lossy(&sysroot.stdout).trim()));
        server.arg0("macro-server").args(rustc.get_args()).current_dir(&project.folder);
        run(server)
    };
    assert_clean(&check(SQUARE));
    let report = check(&SQUARE.replace("after = p, before = q", "after = x"));
    assert_cycle(&report, "game.rs:4", "cannot run after itself");
}

//! The check of a whole crate, over several builds.

use crate::cycles::SQUARE;
use crate::project::{Project, assert_clean, assert_cycle};

#[test]
fn an_incremental_build_sees_a_cycle_come_and_go_in_a_file_that_did_not_change() {
    let project = Project::new("incremental");
    project.write("game.rs", "mod edited;\nmod fixed;");
    project.write("fixed.rs", SQUARE.trim_end().rsplit_once('\n').expect("it has lines").0);
    let check = |arguments: Option<&str>| {
        let system = |arguments| format!("#[tickwork::system({arguments})] fn y() {{}}");
        let system = arguments.map(system).unwrap_or_default();
        // The blank lines put `y` after `x`, which is then the one to be blamed.
        project
            .write("edited.rs", &format!("\n\n\n\n{}", system.replace("= ", "= crate::fixed::")));
        project.compile("game.rs --crate-type=lib --emit=metadata -C incremental=cache")
    };
    let (wrong, right) = (Some("after = q, before = p"), Some("after = p, before = q"));
    // The cycle comes and goes with a whole item, and then with its arguments.
    for valid in [None, None, right, right] {
        assert_clean(&check(valid));
        assert_cycle(&check(wrong), "fixed.rs:4", "`y` says `after = q` (edited.rs:5)");
    }
}

#[test]
fn an_incremental_build_sees_a_cycle_come_and_go_in_a_library() {
    let project = Project::new("incremental_library");
    project.write("game.rs", "#[tickwork::system(after = base::q, before = base::p)] fn y() {}");
    let check = |lines: usize| {
        let library: Vec<_> = SQUARE.lines().take(lines).collect();
        assert_clean(&project.check("base", &[], &library.join("\n")));
        project.compile("game.rs --crate-type=lib --emit=metadata -C incremental=cache --extern=base=libbase.rmeta")
    };
    assert_clean(&check(3));
    assert_cycle(&check(4), "game.rs:1", "`x` says `after = p` (base.rs:4)");
    assert_clean(&check(3));
}

/// Other linkers put a time or a random id in the program.
#[cfg(target_os = "linux")]
#[test]
fn two_clean_builds_in_different_folders_give_the_same_program() {
    let systems = SQUARE.replace("after = q, before = p", "after = x");
    let [first, second] = ["build_here", "build_elsewhere"].map(|name| {
        let project = Project::new(name);
        project.write("game.rs", &format!("{systems} fn main() {{ App::new().unwrap(); }}"));
        assert_clean(&project.compile("game.rs"));
        std::fs::read(project.folder.join("game")).expect("it was built")
    });
    assert!(first == second, "the programs differ");
}

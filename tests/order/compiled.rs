//! Random programs through the real compiler, each in a file of one crate.

use fastrand::Rng;
use tickwork_tests::scratch::Scratch;

use crate::model::{PHASES, Place, Program};

fn name(index: usize) -> String {
    PHASES.get(index).map_or_else(|| format!("I{index}"), |&phase| phase.to_owned())
}

fn names(indices: impl IntoIterator<Item = usize>) -> String {
    indices.into_iter().map(name).collect::<Vec<_>>().join(", ")
}

fn source(program: &Program) -> String {
    let declare = |index: usize| {
        let item = &program.0[index];
        let mut arguments = vec![name(item.parent.unwrap())];
        for (side, targets) in [("before", &item.before), ("after", &item.after)] {
            if !targets.is_empty() {
                arguments.push(format!("{side} = [{}]", names(targets.iter().copied())));
            }
        }
        match item.place {
            Place::First => arguments.push("first".to_owned()),
            Place::Plain => {}
            Place::Last => arguments.push("last".to_owned()),
        }
        let (arguments, name) = (arguments.join(", "), name(index));
        if item.is_system {
            format!("#[system(group = {arguments})] fn {name}() {{}}\n")
        } else {
            format!("#[group(parent = {arguments})] struct {name};\n")
        }
    };
    let items: String = program.declared().map(declare).collect();
    format!("use tickwork::prelude::*;\n{items}check_order![{}];\n", names(program.declared()))
}

/// Every other program is valid. The rest have one wrong constraint.
fn programs() -> Vec<Program> {
    let mut rng = Rng::with_seed(8);
    let program = |index: usize| {
        let valid = Program::forest(&mut rng, 1 + index % 3, index % 5, 10).constrained(&mut rng);
        let mut attempts = std::iter::repeat_with(|| valid.with_constraint(&mut rng));
        attempts.find(|program| program.is_valid() == index.is_multiple_of(2)).unwrap()
    };
    (0..48).map(program).collect()
}

#[test]
fn the_compiler_refuses_each_invalid_program_in_one_error_and_no_valid_one() {
    let programs = programs();
    let scratch = Scratch::new("random_orders").unwrap();
    let mut root = vec!["#![allow(non_snake_case)]".to_owned()];
    for (index, program) in programs.iter().enumerate() {
        scratch.write(&format!("p{index}.rs"), &source(program)).unwrap();
        root.push(format!("mod p{index};"));
    }
    scratch.write("lib.rs", &root.join("\n")).unwrap();

    let report = String::from_utf8(scratch.check().unwrap().stderr).unwrap();
    for (index, program) in programs.iter().enumerate() {
        let file = format!("p{index}.rs:");
        let about_it =
            |line: &&str| line.get("src/".len()..).is_some_and(|rest| rest.starts_with(&file));
        let diagnostics: Vec<_> = report.lines().filter(about_it).collect();
        assert_eq!(diagnostics.len(), usize::from(!program.is_valid()), "{file}\n{report}");
        assert!(diagnostics.iter().all(|line| line.contains(" run ")), "{diagnostics:?}");
    }
}

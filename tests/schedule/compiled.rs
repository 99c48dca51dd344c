//! Random programs through the real compiler, each in a file of one crate.

use fastrand::Rng;
use tickwork_tests::scratch::Scratch;

use crate::model::{Item, PHASES, Place, Program};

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
    format!("use tickwork::prelude::*;\n{items}")
}

/// Small programs with one wrong constraint each. Half of them are of the rare kind in which the
/// author of no constraint can reach all the others by name.
fn small_programs(rng: &mut Rng, phases: usize, groups: usize) -> Vec<Program> {
    let mut wrong = std::iter::repeat_with(|| {
        let valid = Program::forest(rng, phases, groups, 12).constrained(rng);
        Some(valid.with_constraint(rng)).filter(|program| !program.is_valid())
    })
    .flatten();
    let common: Vec<_> = wrong.by_ref().take(4).collect();
    common.into_iter().chain(wrong.filter(is_hidden).take(4)).collect()
}

/// Whether the program is valid as far as any one item can see by following names.
fn is_hidden(program: &Program) -> bool {
    program.declared().all(|start| {
        let mut visible = Program(program.0.clone());
        let (mut reached, mut pending) = (vec![false; program.0.len()], vec![start]);
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut reached[index], true) {
                let Item { parent, before, after, .. } = &program.0[index];
                pending.extend(parent.iter().chain(before).chain(after));
            }
        }
        for (item, _) in visible.0.iter_mut().zip(reached).filter(|(_, reached)| !reached) {
            (item.before, item.after) = Default::default();
        }
        visible.is_valid()
    })
}

/// 100 systems that each run before the next 4, with a constraint from `later` back to `earlier`.
fn dense_program(back: Option<(usize, usize)>) -> Program {
    let (first, end) = (PHASES.len(), PHASES.len() + 100);
    let mut items = vec![Item::default(); first];
    items.extend((first..end).map(|at| Item {
        parent: Some(0),
        is_system: true,
        before: (at + 1..end).take(4).collect(),
        ..Item::default()
    }));
    if let Some((later, earlier)) = back {
        items[first + later].before.push(first + earlier);
    }
    Program(items)
}

/// The diagnostics of each source, when all are modules of one crate.
fn check(sources: &[String]) -> Vec<Vec<String>> {
    let scratch = Scratch::new("orders", &[]).unwrap();
    let mut root = vec!["#![allow(non_snake_case)]".to_owned()];
    for (index, source) in sources.iter().enumerate() {
        scratch.write(&format!("p{index}.rs"), source).unwrap();
        root.push(format!("mod p{index};"));
    }
    scratch.write("lib.rs", &root.join("\n")).unwrap();

    let output = scratch.check().unwrap();
    let report = String::from_utf8(output.stderr).unwrap();
    let diagnostics = |index| {
        let file = format!("p{index}.rs:");
        let about_it =
            |line: &&str| line.get("src/".len()..).is_some_and(|rest| rest.starts_with(&file));
        report.lines().filter(about_it).map(str::to_owned).collect()
    };
    (0..sources.len()).map(diagnostics).collect()
}

#[track_caller]
fn assert_errors(diagnostics: &[String], count: usize, source: &str) {
    assert_eq!(diagnostics.len(), count, "{diagnostics:#?}\n{source}");
    assert!(
        diagnostics.iter().all(|line| line.contains("error") && line.contains(" run ")),
        "{diagnostics:?}"
    );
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
    let mut rng = Rng::with_seed(9);
    let small =
        [(3, 4), (1, 0), (1, 4)].map(|(phases, groups)| small_programs(&mut rng, phases, groups));
    let random = programs().into_iter().chain(small.into_iter().flatten());
    let dense = [None, Some((99, 0)), Some((70, 10)), Some((51, 50))];
    let (sources, errors): (Vec<_>, Vec<_>) = random
        .map(|program| (source(&program), usize::from(!program.is_valid())))
        .chain(dense.map(|back| (source(&dense_program(back)), usize::from(back.is_some()))))
        .unzip();
    let diagnostics = check(&sources);
    for ((source, errors), diagnostics) in sources.iter().zip(errors).zip(&diagnostics) {
        assert_errors(diagnostics, errors, source);
    }
}

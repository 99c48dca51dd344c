//! Thousands of small programs, against the naive model.

use fastrand::Rng;

use super::model::{PHASES, Program};
use super::{Linked, Plan, frame, with_large_stack};

fn valid_program(rng: &mut Rng) -> Program {
    let phases = rng.usize(1..=PHASES.len());
    Program::forest(rng, phases, 4, 12).constrained(rng)
}

#[test]
fn a_valid_program_passes_every_check_and_runs_in_the_order_of_the_rules() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..2000 {
        let program = valid_program(&mut rng);
        let linked = Linked::new(&program, "game");
        assert_eq!(linked.compile_errors(), [""; 0], "{program:?}");
        assert_eq!(linked.listed_error(), None, "{program:?}");

        let mut entries = linked.entries();
        rng.shuffle(&mut entries);
        let plan = Plan::new(entries, &[]).unwrap();
        let order: Vec<_> = frame(&plan).into_iter().flatten().collect();
        let expected: Vec<_> = (0..PHASES.len()).flat_map(|phase| program.order(phase)).collect();
        assert_eq!(order, expected, "{program:?}");

        for (earlier, later) in program.constraints() {
            let inside = |group| {
                let program = &program;
                move |&system: &usize| program.holders(system).contains(&group)
            };
            let ends =
                order.iter().rposition(inside(earlier)).zip(order.iter().position(inside(later)));
            assert!(ends.is_none_or(|(end, start)| end < start), "{program:?}");
        }
    }
}

#[test]
fn commands_apply_within_every_constraint_and_alike_in_every_selection() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..2000 {
        let program = valid_program(&mut rng);
        let linked = Linked::new(&program, "game");
        let commands: Vec<_> = program.0.iter().map(|item| item.is_system && rng.bool()).collect();
        let plan = |selected: &[bool]| {
            let mut entries = linked.entries();
            for (entry, index) in entries.iter_mut().zip(program.declared()) {
                (entry.commands, entry.selected) = (commands[index], selected[index]);
            }
            Plan::new(entries, &[]).unwrap()
        };
        let whole = plan(&vec![true; commands.len()]);
        let steps = frame(&whole);

        let followers = program.followers().unwrap();
        for (at, issuer) in steps.iter().enumerate() {
            let Some(issuer) = issuer.filter(|&system| commands[system]) else { continue };
            let mut unaware = steps[at..].iter().map_while(|step| *step);
            assert!(unaware.all(|system| followers[issuer] >> system & 1 == 0), "{program:?}");
        }

        let selected: Vec<_> = commands.iter().map(|_| rng.bool()).collect();
        let mut expected = steps;
        expected.retain(|step| step.is_none_or(|system| selected[system]));
        expected.dedup();
        let part = plan(&selected);
        assert_eq!(frame(&part), expected, "{program:?}");
        assert_eq!(part.schedule().fingerprint(), whole.schedule().fingerprint());
    }
}

/// How the items' own searches fare on programs with one wrong constraint.
#[derive(Debug, Default)]
struct Tally {
    missed: usize,
    one_error: usize,
    more_errors: usize,
}

/// Adds one constraint to each of 2,000 valid programs, so that `is_wanted` holds for the mistake.
fn tally(seed: u64, phases: usize, groups: usize, is_wanted: fn(&str) -> bool) -> Tally {
    let mut rng = Rng::with_seed(seed);
    let mut tally = Tally::default();
    while tally.missed + tally.one_error + tally.more_errors < 2000 {
        let valid = Program::forest(&mut rng, phases, groups, 12).constrained(&mut rng);
        let mut attempts = (0..8).map(|_| valid.with_constraint(&mut rng));
        let Some(program) = attempts.find(|program| !program.is_valid()) else { continue };

        let linked = Linked::new(&program, "game");
        let refusal = linked.plan().expect_err("the sort refuses every invalid program");
        let errors = linked.compile_errors();
        assert_eq!(linked.listed_error().is_some(), errors.is_empty(), "{program:?}");
        if !refusal.starts_with("these") {
            assert_eq!(errors, [refusal.as_str()]);
        }
        linked.assert_one_mistake_is_reported();
        if is_wanted(&refusal) {
            *match errors.len() {
                0 => &mut tally.missed,
                1 => &mut tally.one_error,
                _ => &mut tally.more_errors,
            } += 1;
        }
    }
    tally
}

/// Without `strict`, which programs are refused must stay as released, so the tallies are exact.
#[test]
fn every_invalid_program_is_one_error_with_strict_and_an_error_or_a_warning_without() {
    with_large_stack(|| {
        let is_cycle = |mistake: &str| mistake.starts_with("these");
        let counts = |tally: Tally| [tally.missed, tally.one_error, tally.more_errors];
        assert_eq!(counts(tally(3, 3, 4, |_| true)), [7, 1992, 1], "any mistake");
        assert_eq!(counts(tally(4, 1, 0, is_cycle)), [18, 1978, 4], "a cycle in one group");
        assert_eq!(counts(tally(5, 1, 4, is_cycle)), [57, 1919, 24], "among nested groups");
    });
}

#[test]
fn the_complete_checks_agree_with_the_model_on_any_constraints_at_all() {
    with_large_stack(|| {
        let mut rng = Rng::with_seed(6);
        let mut valid = 0;
        for _ in 0..3000 {
            let mut program = Program::forest(&mut rng, 1, 3, 12);
            for _ in 0..rng.usize(1..10) {
                program = program.with_constraint(&mut rng);
            }
            let linked = Linked::new(&program, "game");
            assert_eq!(linked.plan().is_ok(), program.is_valid(), "{program:?}");
            let compiles = linked.compile_errors().is_empty() && linked.listed_error().is_none();
            assert_eq!(compiles, program.is_valid(), "{program:?}");
            let (errors, warnings) = linked.check_crate(true);
            assert_eq!((errors.is_empty(), warnings), (program.is_valid(), 0), "{program:?}");
            let (errors, warnings) = linked.check_crate(false);
            assert_eq!(errors, linked.compile_errors(), "{program:?}");
            assert_eq!(errors.is_empty() && warnings == 0, program.is_valid(), "{program:?}");
            valid += usize::from(program.is_valid());
        }
        assert!((600..2400).contains(&valid), "both outcomes must be common, not {valid} of 3000");
    });
}

//! Thousands of small programs, against the naive model.

use fastrand::Rng;

use super::model::{PHASES, Program};
use super::{Linked, Plan, compile_errors, frame};

fn valid_program(rng: &mut Rng) -> Program {
    let phases = rng.usize(1..=PHASES.len());
    Program::forest(rng, phases, 4, 12).constrained(rng)
}

#[test]
fn a_valid_program_passes_every_check_and_runs_in_the_order_of_the_rules() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..2000 {
        let program = valid_program(&mut rng);
        let linked = Linked::new(&program);
        assert_eq!(compile_errors(linked.declared()), [""; 0], "{program:?}");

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
        let linked = Linked::new(&program);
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
        assert_eq!(part.schedule(None).fingerprint(), whole.schedule(None).fingerprint());
    }
}

#[test]
fn one_wrong_constraint_is_one_error() {
    for (seed, phases, groups) in [(3, 3, 4), (4, 1, 0), (5, 1, 4)] {
        let mut rng = Rng::with_seed(seed);
        let with_a_mistake = std::iter::repeat_with(|| {
            let valid = Program::forest(&mut rng, phases, groups, 12).constrained(&mut rng);
            (0..8).map(|_| valid.with_constraint(&mut rng)).find(|program| !program.is_valid())
        });
        for program in with_a_mistake.flatten().take(2000) {
            let linked = Linked::new(&program);
            let refusal = linked.plan().expect_err("the sort refuses every invalid program");
            let error = linked.the_compile_error();
            // One constraint may close several cycles, and the two may show different ones.
            assert!(error == refusal || refusal.starts_with("these"), "{program:?}");
        }
    }
}

#[test]
fn the_complete_checks_agree_with_the_model_on_any_constraints_at_all() {
    let mut rng = Rng::with_seed(6);
    let mut valid = 0;
    for _ in 0..3000 {
        let mut program = Program::forest(&mut rng, 1, 3, 12);
        for _ in 0..rng.usize(1..10) {
            program = program.with_constraint(&mut rng);
        }
        let linked = Linked::new(&program);
        assert_eq!(linked.plan().is_ok(), program.is_valid(), "{program:?}");
        let compiles = compile_errors(linked.declared()).is_empty();
        assert_eq!(compiles, program.is_valid(), "{program:?}");
        valid += usize::from(program.is_valid());
    }
    assert!((600..2400).contains(&valid), "both outcomes must be common, not {valid} of 3000");
}

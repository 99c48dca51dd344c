//! Programs that are larger than what one item reads.

use fastrand::Rng;

use super::model::{Item, PHASES, Program};
use super::{Linked, frame, with_large_stack};

const HEAD: usize = PHASES.len();

/// Systems that each run before the next `width`.
fn band(count: usize, width: usize) -> Program {
    let system = |at: usize| Item {
        parent: Some(0),
        is_system: true,
        before: (at + 1..HEAD + count).take(width).collect(),
        ..Item::default()
    };
    let phases = vec![Item::default(); HEAD].into_iter();
    Program(phases.chain((HEAD..HEAD + count).map(system)).collect())
}

#[test]
fn a_chain_of_fifty_thousand_is_sorted_without_overflowing_the_stack() {
    let mut program = band(50_000, 1);
    for item in &mut program.0 {
        item.after = std::mem::take(&mut item.before);
    }
    let order = frame(&Linked::new(&program, "game").plan().unwrap());
    assert!(order.into_iter().flatten().eq(program.declared().rev()));
}

#[test]
fn a_ring_of_any_length_gives_one_error_and_the_same_one_everywhere() {
    with_large_stack(|| {
        for count in (2..150).chain([500, 2000]) {
            let tail = HEAD + count - 1;
            let (mut forward, mut mixed) = (band(count, 1), band(count, 1));
            forward.0[tail].before.push(HEAD);
            mixed.0[HEAD].after.push(tail);
            for program in [forward, mixed] {
                let linked = Linked::new(&program, &format!("ring{count}"));
                let refusal = linked.plan().unwrap_err();
                assert!(refusal.ends_with("remove one of these constraints"));
                assert!(linked.listed_error().is_none_or(|error| count > 500 && error == refusal));
                let whole = linked.assert_one_mistake_is_reported();
                assert_eq!(whole.matches("(game.rs:").count(), count, "every constraint is quoted");
                assert!(whole == refusal || refusal.contains('…'));
                assert_eq!(linked.compile_errors(), [refusal]);
            }
        }
    });
}

#[test]
fn a_constraint_against_a_dense_graph_is_one_error_with_strict() {
    with_large_stack(|| {
        let mut rng = Rng::with_seed(7);
        let mut by_errors = [0; 3];
        for round in 0..200 {
            let mut program = band(100, 4);
            let earlier = rng.usize(HEAD..HEAD + 99);
            program.0[rng.usize(earlier + 1..HEAD + 100)].before.push(earlier);
            let linked = Linked::new(&program, &format!("dense{round}"));
            let errors = linked.compile_errors();
            assert_eq!(linked.listed_error().is_some(), errors.is_empty());
            linked.assert_one_mistake_is_reported();
            by_errors[errors.len().min(2)] += 1;
        }
        assert_eq!(by_errors, [47, 153, 0], "without `strict`, this must stay as released");
    });
}

#[test]
fn a_list_too_long_for_the_compiler_is_refused_and_never_waved_through() {
    with_large_stack(|| {
        let linked = Linked::new(&band(9000, 8), "game");
        let refusal = linked.listed_error().unwrap();
        assert!(refusal.contains("too many for the compiler"), "{refusal}");
    });
}

//! Large programs.

use fastrand::Rng;

use super::model::{Item, PHASES, Program};
use super::{Linked, frame};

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
    let order = frame(&Linked::new(&program).plan().unwrap());
    assert!(order.into_iter().flatten().eq(program.declared().rev()));
}

#[test]
fn a_ring_of_any_length_gives_one_error_and_the_same_one_everywhere() {
    for count in (2..150).chain([500, 2000]) {
        let tail = HEAD + count - 1;
        let (mut forward, mut mixed) = (band(count, 1), band(count, 1));
        forward.0[tail].before.push(HEAD);
        mixed.0[HEAD].after.push(tail);
        for program in [forward, mixed] {
            let linked = Linked::new(&program);
            let refusal = linked.plan().unwrap_err();
            assert!(refusal.ends_with("remove one of these constraints"));
            let whole = linked.the_compile_error();
            assert_eq!(whole.matches("(game.rs:").count(), count, "every constraint is quoted");
            assert!(whole == refusal || refusal.contains('…'));
        }
    }
}

#[test]
fn a_constraint_against_a_dense_graph_is_one_error() {
    let mut rng = Rng::with_seed(7);
    for _ in 0..200 {
        let mut program = band(100, 4);
        let earlier = rng.usize(HEAD..HEAD + 99);
        program.0[rng.usize(earlier + 1..HEAD + 100)].before.push(earlier);
        assert!(Linked::new(&program).the_compile_error().starts_with("these systems"));
    }
}

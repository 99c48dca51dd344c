//! What the random programs never do.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Entry, Plan, compile_errors, flatten};
use crate::order::{Node, NodeRef, Phase, Site, check_every, check_parent};

const UPDATE: NodeRef = Phase::Update.node();

/// Declares statics that may name each other, as if on lines 1, 2, … of a file, and lists them.
macro_rules! program {
    ($($line:literal $name:ident: $kind:ident($parent:expr) $(.$method:ident($($value:expr)?))*;)*) => {{
        $(const $name: NodeRef = {
            static NODE: Node =
                Node::$kind(&Site::new(stringify!($name), "game", "game.rs", $line, 1, 0), $parent)
                    $(.$method($($value)?))*;
            NodeRef::new(&NODE)
        };)*
        [$($name),*]
    }};
}

/// The lines of the systems of `Update`, in running order.
fn run(
    all: &[NodeRef],
    selected: &[NodeRef],
    extra: &[(NodeRef, NodeRef)],
) -> Result<Vec<usize>, String> {
    let entry = |&node| Entry { selected: selected.contains(&node), ..Entry::left_out(node) };
    let plan = Plan::new(all.iter().map(entry).collect(), extra)?;
    Ok(flatten(plan.steps(Phase::Update)).into_iter().flatten().collect())
}

/// The one error that the compiler gives. The sort must give it too.
fn the_error(all: &[NodeRef]) -> String {
    let nesting = all
        .iter()
        .filter_map(|&item| catch_unwind(AssertUnwindSafe(|| check_parent(item, ""))).err());
    let errors: Vec<_> = nesting
        .map(|panic| *panic.downcast::<String>().unwrap())
        .chain(compile_errors(all))
        .collect();
    let refusal = run(all, all, &[]).unwrap_err();
    assert_eq!(errors, [refusal.as_str()]);
    refusal
}

#[test]
fn a_nesting_loop_is_one_error_whatever_is_inside_it() {
    let all = program! {
        1 HIT: system(MELEE).before(&[IDLE]).every(2);
        2 COMBAT: group(MELEE);
        3 MELEE: group(COMBAT);
        4 IDLE: system(UPDATE).before(&[HIT]);
    };
    check_every(all[0]);
    assert_eq!(
        the_error(&all),
        "these groups are each inside the next, so none is in a phase:
    COMBAT → MELEE → COMBAT
  `COMBAT` says `parent = MELEE` (game.rs:2)
  `MELEE` says `parent = COMBAT` (game.rs:3)
  give one of them a phase, or another group, as its `parent`"
    );
}

#[test]
fn a_system_as_a_parent_is_blamed_on_its_child_alone() {
    let all = program! {
        1 HIT: system(COMBAT);
        2 COMBAT: group(STEER);
        3 STEER: system(UPDATE).after(&[HIT]);
    };
    assert!(the_error(&all).starts_with("`STEER` is a system, not a group:\n  `COMBAT` says"));
}

#[test]
fn a_cycle_that_no_member_can_see_is_reported() {
    let all = program! {
        1 P: system(UPDATE);
        2 X: system(UPDATE).after(&[P]).before(&[Q]);
        3 Q: system(UPDATE);
        4 Y: system(UPDATE).after(&[Q]).before(&[P]);
    };
    assert!(the_error(&all).contains("\n    P → X → Q → Y → P\n"));
}

#[test]
fn an_item_cannot_be_ordered_against_itself() {
    let all = program! { 1 STEER: system(UPDATE).after(&[STEER]); };
    assert!(the_error(&all).starts_with("`STEER` cannot run after itself"));
}

#[test]
fn a_system_of_a_state_change_is_ordered_among_its_kind_alone() {
    let all = program! {
        1 LOAD: system(Phase::Transition.node()).before(&[SPAWN]);
        2 SPAWN: system(Phase::Transition.node());
        3 DRAW: system(UPDATE).after(&[SPAWN]);
    };
    assert!(the_error(&all).starts_with("`SPAWN` runs when a state changes"));
}

#[test]
fn a_name_that_is_already_reported_adds_no_error() {
    let all = program! {
        1 LOST: system(NodeRef::unknown()).before(&[STEER]).every(2);
        2 STEER: system(UPDATE).before(&[NodeRef::unknown(), LOST]);
    };
    check_parent(all[0], "");
    check_every(all[0]);
    assert!(compile_errors(&all).is_empty());
}

#[test]
fn mistakes_wholly_among_what_is_left_out_are_none_and_still_pass_the_order_on() {
    let all @ [late, early, x, ..] = program! {
        1 LATE: system(UPDATE).after(&[Y]);
        2 EARLY: system(UPDATE).before(&[X]);
        3 X: system(UPDATE).before(&[Y]);
        4 Y: system(UPDATE).before(&[X, Y]).every(2);
        5 LOOP: group(LOOP).before(&[X]);
    };
    assert_eq!(run(&all, &[late, early], &[]), Ok(vec![2, 1]));
    assert!(run(&all, &[late, early, x], &[]).is_err());
}

#[test]
fn the_fingerprint_ignores_the_crates_name_and_moved_lines() {
    let fingerprint = |module, line, name, every| {
        let site = Box::leak(Box::new(Site::new(name, module, "game.rs", line, 1, 0)));
        let node = Node::system(site, Phase::Physics.node());
        let node = NodeRef::new(Box::leak(Box::new(node.every(every))));
        Plan::new(vec![Entry::left_out(node)], &[]).unwrap().schedule(None).fingerprint()
    };
    let original = fingerprint("client::ai", 1, "steer", 1);
    assert_eq!(
        original, 0x30b2_190d_67ad_6dd7,
        "peers on other builds and platforms compare this value"
    );
    assert_eq!(fingerprint("server::ai", 90, "steer", 1), original);
    assert_ne!(fingerprint("client::ai", 1, "drive", 1), original);
    assert_ne!(fingerprint("client::ai", 1, "steer", 2), original);
}

#[test]
fn the_builders_constraints_order_and_are_quoted_like_any_other() {
    let all @ [a, b, c] = program! {
        1 A: system(UPDATE);
        2 B: system(UPDATE).before(&[C]);
        3 C: system(UPDATE);
    };
    assert_eq!(run(&all, &all, &[(c, a)]), Ok(vec![2, 3, 1]));
    assert_eq!(
        run(&all, &all, &[(c, b)]).unwrap_err(),
        "these systems must each run before the next, so none can go first:
    B → C → B
  `B` says `before = C` (game.rs:2)
  the builder puts `C` before `B`
  remove one of these constraints"
    );
}

//! The cycles that need a constraint of the builder's, so that only `build` can find them.

use tickwork::prelude::*;

use crate::{game, logging, one_frame};

mod square {
    use super::*;

    pub const LINE: u32 = line!();
    logging! { #[system] p; }
    logging! { #[system] q; }
    logging! { #[system(after = p, before = q)] x; }
    logging! { #[system(after = q)] y; }
}

#[test]
fn a_cycle_through_the_builders_constraint_is_a_build_error_with_its_whole_path() {
    let error = game!(square).order::<square::y, square::p>().build().unwrap_err();
    let [x, y] = [3, 4].map(|below| format!("{}:{}", file!(), square::LINE + below));
    let expected = format!(
        "these systems must each run before the next, so none can go first:
    p → x → q → y → p
  `x` says `after = p` ({x})
  `x` says `before = q` ({x})
  `y` says `after = q` ({y})
  the builder puts `y` before `p`
  remove one of these constraints"
    );
    assert_eq!(format!("{error:?}"), expected);
}

#[test]
fn a_cycle_is_no_error_only_if_all_of_it_is_left_out() {
    use square::{p, q, x, y};

    assert!(game!(square).order::<y, p>().exclude::<(x, y)>().build().is_err());
    assert_eq!(one_frame(game!(square).order::<y, p>().exclude::<(p, q, x, y)>()), [""; 0]);
}

mod tug_of_war {
    use super::*;

    #[group(parent = Update)]
    pub struct Combat;
    #[group(parent = Update)]
    struct Movement;
    logging! { #[system(group = Combat, before = Movement)] stun; }
    logging! { #[system(group = Movement)] dodge; }
}

#[test]
fn two_systems_that_pull_two_groups_opposite_ways_are_both_named() {
    let error = game!(tug_of_war)
        .order::<tug_of_war::dodge, tug_of_war::Combat>()
        .build()
        .unwrap_err()
        .to_string();
    for part in [
        "these groups must each run before the next",
        "Combat → Movement → Combat",
        "`stun` says `before = Movement`",
        "which puts `Combat` before `Movement`",
        "the builder puts `dodge` before `Combat`",
    ] {
        assert!(error.contains(part), "{error}");
    }
}

#[test]
fn a_constraint_of_the_builders_against_the_phases_is_refused() {
    let error =
        App::builder().systems::<()>().order::<Interpolate, CopyPrev>().build().unwrap_err();
    let headline =
        "`Interpolate` cannot run before `CopyPrev`, because `FixedStep` always runs before";
    assert!(error.to_string().starts_with(headline), "{error}");
}

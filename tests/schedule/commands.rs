//! A system that spawns, and others that note whether they can see the result.

use tickwork::prelude::*;

use crate::{Log, game, one_frame};

#[derive(Component)]
struct Spark;

macro_rules! watching {
    ($(#[$attribute:meta])* $name:ident) => {
        $(#[$attribute])*
        pub fn $name(_: &Spark, log: &mut Log) {
            log.0.push(stringify!($name));
        }
    };
}

mod by_constraint {
    use super::*;

    #[system(group = Update)]
    pub fn strike(commands: &mut Commands) {
        commands.spawn(Spark);
    }
    watching! { #[system] bystander }
    #[system(after = strike)]
    pub fn follower() {}
    watching! { #[system] latecomer }
}

#[test]
fn commands_apply_before_what_a_constraint_puts_after_their_issuer_and_no_sooner() {
    assert_eq!(one_frame(game!(by_constraint)), ["latecomer"]);
}

#[test]
fn commands_apply_at_the_same_point_when_the_system_that_waits_for_them_is_left_out() {
    assert_eq!(one_frame(game!(by_constraint).exclude::<by_constraint::follower>()), ["latecomer"]);
}

mod by_group {
    use super::*;

    #[group(parent = Update)]
    struct Forge;
    #[system(group = Forge)]
    fn strike(commands: &mut Commands) {
        commands.spawn(Spark);
    }
    watching! { #[system(group = Forge)] inside }
    watching! { #[system] outside }
}

#[test]
fn commands_apply_at_the_end_of_a_group() {
    assert_eq!(one_frame(game!(by_group)), ["outside"]);
}

mod by_phase {
    use super::*;

    #[system(group = Physics)]
    fn strike(commands: &mut Commands) {
        commands.spawn(Spark);
    }
    watching! { #[system(group = Physics, last)] same_phase }
    watching! { #[system(group = Contacts)] next_phase }
}

#[test]
fn commands_apply_at_the_end_of_a_phase_and_last_does_not_wait_for_them() {
    assert_eq!(one_frame(game!(by_phase)), ["next_phase"]);
}

#[test]
fn a_system_that_may_or_may_not_see_anothers_commands_is_listed_until_it_is_ordered() {
    use by_constraint::{bystander, strike};

    let listed = |builder: tickwork::AppBuilder| {
        let pairs = builder.build().unwrap().schedule().command_ambiguities();
        pairs.iter().map(|pair| format!("{} {}", pair.earlier(), pair.later())).collect::<Vec<_>>()
    };
    assert_eq!(listed(game!(by_constraint)), ["strike bystander", "strike latecomer"]);
    assert_eq!(listed(game!(by_constraint).order::<bystander, strike>()), ["strike latecomer"]);
    assert_eq!(listed(game!(by_group)), ["strike inside", "strike outside"]);
}

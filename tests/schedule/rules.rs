//! Each game declares its systems in an order that differs from the one they must run in.

use tickwork::prelude::*;

use crate::{Log, game, logging, one_frame};

mod phases {
    use super::*;

    logging! { #[system(group = Shutdown)] shutdown; }
    logging! { #[system(group = LateUpdate)] late_update; }
    logging! { #[system(group = Presentation)] presentation; }
    logging! { #[system] update; }
    logging! { #[system(group = Contacts, after = read_input, before = Interpolate)] contacts; }
    logging! { #[system(group = Physics, after = FixedStep)] physics; }
    logging! { #[system(group = FixedStep)] fixed_step; }
    logging! { #[system(group = ReadInput)] read_input; }
    logging! { #[system(group = Startup)] startup; }
}

#[test]
fn the_phases_run_in_their_fixed_order_and_a_constraint_that_agrees_is_allowed() {
    let mut app = game!(phases).build().unwrap();
    app.tick_fixed(1.5 / 60.0);
    app.shutdown();
    assert_eq!(
        app.world().singleton::<Log>().0.join(" "),
        "startup read_input fixed_step physics contacts update presentation late_update shutdown"
    );
}

mod blocks {
    use super::*;

    logging! { #[system(group = Melee)] parry; }
    #[group(parent = Update)]
    struct Combat;
    logging! { #[system] breathe; }
    logging! { #[system(group = Combat)] aim; }
    #[group(parent = Combat)]
    struct Melee;
    logging! { #[system] blink; }
    logging! { #[system(group = Combat)] shoot; }
    logging! { #[system(group = Melee)] thrust; }
}

#[test]
fn a_group_runs_as_one_unbroken_block() {
    assert_eq!(one_frame(game!(blocks)), ["aim", "parry", "thrust", "shoot", "breathe", "blink"]);
}

mod modules {
    pub mod ai {
        use super::super::*;

        logging! { #[system(after = [super::senses::look, super::senses::listen])] decide; }
        logging! { #[system(before = decide)] update; }
    }

    pub mod senses {
        use super::super::*;

        logging! { #[system(after = listen)] look; }
        logging! { #[system(before = super::ai::update)] listen; }
        logging! { #[system] update; }
    }
}

#[test]
fn constraints_name_one_item_or_a_list_across_modules() {
    assert_eq!(one_frame(game!(modules)), ["listen", "update", "look", "decide", "update"]);
}

mod crates {
    use super::*;

    logging! { #[system(group = FixedStep, first)] eager; }
    logging! { #[system(group = FixedStep, before = tickwork::transform::CopyPrev)] earliest; }
    logging! { #[system(group = Presentation, after = EnsurePrevRender, before = Interpolate)] nudge; }
}

#[test]
fn a_built_in_wins_a_tie_and_yields_to_a_constraint_from_another_crate() {
    let app = game!(crates).build().unwrap();
    assert_eq!(app.schedule().systems_in::<FixedStep>(), ["earliest", "CopyPrev", "eager"]);
    assert_eq!(
        app.schedule().systems_in::<Presentation>(),
        ["EnsurePrevRender", "nudge", "Interpolate"]
    );
}

mod cousins {
    use super::*;

    #[group(parent = Update)]
    struct Combat;
    #[group(parent = Update)]
    struct Movement;
    logging! { #[system(group = Combat)] aim; }
    logging! { #[system(group = Combat, after = walk)] shoot; }
    logging! { #[system(group = Movement)] walk; }
    logging! { #[system(group = Movement)] jump; }
}

#[test]
fn a_constraint_between_two_groups_systems_orders_the_whole_groups() {
    assert_eq!(one_frame(game!(cousins)), ["walk", "jump", "aim", "shoot"]);
}

mod ends {
    use super::*;

    logging! { #[system(first, after = tidy)] report; }
    logging! { #[system(last)] tidy; }
    logging! { #[system(after = tidy)] archive; }
    logging! { #[system] work; }
    logging! { #[system(before = wake)] alarm; }
    logging! { #[system(first)] wake; }
}

#[test]
fn first_and_last_go_as_far_as_the_constraints_allow() {
    assert_eq!(one_frame(game!(ends)), ["alarm", "wake", "work", "tidy", "report", "archive"]);
}

mod ties {
    pub mod zoo {
        use super::super::*;

        logging! { #[system] by_module; }
    }

    pub mod ark {
        use super::super::*;

        logging! { #[system] z_by_line; }
        logging! { #[system] y_by_line; }
        logging! { #[system] b_by_name; #[system] a_by_name; }
        #[rustfmt::skip]
        mod row { use super::*; logging! { #[system] z_by_column; } logging! { #[system] y_by_column; } }
    }
}

#[test]
fn ties_are_broken_by_module_then_line_then_column_then_name() {
    assert_eq!(
        one_frame(game!(ties)).join(" "),
        "z_by_line y_by_line a_by_name b_by_name z_by_column y_by_column by_module"
    );
}

mod sides {
    use super::*;

    pub struct Client;
    pub struct Server;

    logging! { #[system(group = FixedStep)] score; }
    logging! { #[system(group = FixedStep, tag = Server, after = collide, before = score)] referee; }
    logging! { #[system(group = FixedStep)] collide; }
    logging! { #[system(group = FixedStep, tag = Client)] predict; }
}

#[test]
fn a_system_that_is_left_out_still_orders_the_others() {
    let (server, client) =
        (game!(sides).tag::<sides::Server>(), game!(sides).tag::<sides::Client>());
    assert_eq!(one_frame(server), ["collide", "referee", "score"]);
    assert_eq!(one_frame(client), ["collide", "score", "predict"]);
}

#[test]
fn the_builder_can_add_a_constraint() {
    let builder = game!(sides).order::<sides::predict, sides::collide>();
    assert_eq!(one_frame(builder), ["predict", "collide", "referee", "score"]);
}

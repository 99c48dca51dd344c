//! The sync test finds a game's own nondeterminism, and nothing else.

use std::sync::mpsc;

use tickwork::prelude::*;
use tickwork::{AppBuilder, SystemList};

use crate::herd::{self, Farm, Sheep, state};

fn reports<Extra: SystemList>(frames: u32) -> (App, Vec<String>) {
    let (sender, reports) = mpsc::channel();
    let builder = herd::builder().systems::<Extra>().sync_test();
    let mut app =
        builder.on_error(move |error| _ = sender.send(error.to_string())).build().unwrap();
    for _ in 0..frames {
        assert_eq!(app.tick_fixed(1.0 / 30.0).ticks(), 2);
    }
    (app, reports.try_iter().collect())
}

#[test]
fn a_sound_game_passes_and_plays_as_it_would_without() {
    let ((tested, reports), mut plain) = (reports::<()>(40), herd::app());
    (0..40).for_each(|_| _ = plain.tick_fixed(1.0 / 30.0));
    assert_eq!(reports, [""; 0]);
    assert_eq!(state(&tested), state(&plain));
}

#[test]
fn a_tick_that_reads_state_outside_the_snapshot_is_reported() {
    #[singleton(transient)]
    #[derive(Default)]
    struct Dice(u64);

    #[system(group = FixedStep, every = 2)]
    fn gamble(dice: &mut Dice, farm: &mut Farm) {
        dice.0 += 1;
        farm.calls = dice.0;
    }

    let (_, reports) = reports::<gamble>(1);
    assert!(
        matches!(&reports[..], [report] if report.contains("at tick 2") && report.contains("another `Farm`")),
        "{reports:?}"
    );
}

#[test]
fn a_frame_phase_that_changes_the_simulation_is_reported() {
    #[derive(Component, Clone)]
    struct Hovered;

    #[system(group = Update)]
    fn fatten(sheep: &mut [Sheep]) {
        sheep[0].weight += 1.0;
    }

    #[system(group = LateUpdate)]
    fn spawn_spark(commands: &mut Commands) {
        commands.spawn(());
    }

    #[system(group = ReadInput, with = Sheep)]
    fn flicker(sheep: Entity, commands: &mut Commands) {
        commands.insert(sheep, Hovered);
        commands.remove::<Hovered>(sheep);
    }

    let cases = [
        (reports::<fatten>(1).1, "`Update` failed", "`Sheep` of entity"),
        (reports::<spawn_spark>(1).1, "`LateUpdate` failed", "`Entity` of entity"),
        (reports::<flicker>(1).1, "`ReadInput` failed", "the order of the rows"),
    ];
    for (reports, phase, what) in cases {
        assert!(
            matches!(&reports[..], [report] if report.starts_with(phase) && report.contains(what)),
            "{reports:?}"
        );
    }
}

#[test]
fn a_tick_that_asks_for_a_figure_of_the_frame_is_sound() {
    macro_rules! peek {
        ($($name:ident),*) => {$(
            #[system(group = FixedStep, every = 2)]
            fn $name(time: &EcsTime, last: &mut Local<String>) {
                **last = format!("{:?}", time.$name());
            }

            let (_, found) = reports::<$name>(3);
            assert_eq!(found, [""; 0]);
        )*};
    }

    peek!(alpha, frame_count, frame_delta, unscaled_delta, total, unscaled_total, stepper);
}

/// What the sync test reports in 40 ticks.
fn findings(builder: AppBuilder) -> Vec<String> {
    let (sender, reports) = mpsc::channel();
    builder.on_error(move |error| _ = sender.send(error.to_string())).build().unwrap().step(40);
    reports.try_iter().collect()
}

#[singleton]
#[derive(Clone, Default)]
struct Distance(u32);

#[test]
fn a_cache_that_only_a_deep_rollback_upsets_is_reported_at_that_depth() {
    #[singleton(transient)]
    #[derive(Default)]
    struct Cache(u32);

    #[system(group = FixedStep, every = 4)]
    fn rebuild(distance: &Distance, cache: &mut Cache) {
        cache.0 = distance.0 % 7;
    }

    #[system(group = FixedStep, after = rebuild)]
    fn walk(distance: &mut Distance, cache: &mut Cache) {
        distance.0 += 1 + cache.0;
    }

    let game = || App::builder().systems::<(rebuild, walk)>();
    assert_eq!(findings(game().sync_test_depth(1)), [""; 0]);
    let found = findings(game().sync_test());
    assert!(found[0].contains("in a rollback of 4 ticks, and got another `Distance`"), "{found:?}");
    let error = game().sync_test_depth(0).build().unwrap_err().to_string();
    assert!(error.contains("give `sync_test_depth` 1 or more"), "{error}");
}

#[test]
fn a_field_that_a_save_loses_is_reported_only_through_saves() {
    #[derive(Clone, Default, Checksum, serde::Serialize, serde::Deserialize)]
    struct Stride(#[serde(serialize_with = "tickwork_tests::as_zero")] u32, u8);

    #[system(group = FixedStep)]
    fn hurry(stride: &mut Local<Stride>) {
        stride.0 += 1;
    }

    let game = || App::builder().systems::<hurry>();
    assert_eq!(findings(game().sync_test()), [""; 0]);
    let found = findings(game().sync_test_saves());
    let expected = "from a save and got another `Local<Stride>` of the system `hurry`;";
    assert!(found[0].contains(expected), "{found:?}");
}

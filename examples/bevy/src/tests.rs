//! A tick lasts four frames. In one, the tank drives 1 and a shell flies 4.

use std::collections::BTreeMap;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_transform::prelude::*;
use tickwork::prelude::{LocalTransform, RenderTransform};

use crate::game::{self, Model};
use crate::plugin::{Checkpoint, Controls, Mirror, Simulation};
use crate::{headless, run_frames};

fn start() -> App {
    headless(game::builder().build().unwrap())
}

fn simulation(app: &mut App) -> &mut tickwork::App {
    &mut app.world_mut().non_send_mut::<Simulation>().into_inner().0
}

/// The mirror that has a model, and where bevy would draw it.
fn find(app: &mut App, model: Model) -> Option<(Entity, Vec3)> {
    let mut mirrors = app.world_mut().query::<(Entity, &Mirror, &GlobalTransform)>();
    let mut found = mirrors.iter(app.world()).filter(|row| row.1.model == model);
    let first = found.next().map(|(id, _, transform)| (id, transform.translation()));
    assert!(found.next().is_none(), "there are two mirrors of a {model:?}");
    first
}

fn position(app: &mut App, model: Model) -> Option<[f32; 3]> {
    find(app, model).map(|(_, position)| position.to_array())
}

#[test]
fn bevy_draws_between_two_ticks_and_a_child_in_world_space() {
    let mut app = start();
    app.insert_resource(Controls { drive: 1.0, fire: false });
    run_frames(&mut app, 4);
    for x in [0.25, 0.5, 0.75, 1.0, 1.25] {
        app.update();
        assert_eq!(position(&mut app, Model::Tank), Some([x, 0.0, 0.0]));
        assert_eq!(position(&mut app, Model::Turret), Some([x, 1.0, 0.0]));
    }
}

#[test]
fn an_entity_at_rest_has_its_whole_transform_and_is_not_written_again() {
    let mut app = start();
    let (rock, _) = find(&mut app, Model::Rock).unwrap();
    let transform = *app.world().get::<Transform>(rock).unwrap();
    assert_eq!(
        (transform.translation, transform.scale),
        (Vec3::new(5.0, 0.0, -5.0), Vec3::splat(3.0))
    );
    assert!(transform.rotation.abs_diff_eq(Quat::from_rotation_y(0.5), 1e-6));

    let written =
        |app: &App| app.world().entity(rock).get_ref::<Transform>().unwrap().last_changed();
    let before = written(&app);
    app.insert_resource(Controls { drive: 1.0, fire: true });
    run_frames(&mut app, 20);
    assert_eq!(written(&app), before);
}

#[test]
fn a_key_that_is_down_for_one_frame_fires_one_shell_which_is_mirrored_while_it_lives() {
    let mut app = start();
    app.insert_resource(Controls { drive: 0.0, fire: true }).update();
    app.insert_resource(Controls::default());
    assert_eq!(position(&mut app, Model::Shell), None);
    run_frames(&mut app, 9);
    assert_eq!(position(&mut app, Model::Shell), Some([0.0, 0.0, 2.0]));
    run_frames(&mut app, 30);
    assert_eq!(position(&mut app, Model::Shell), None);
}

#[test]
fn a_restore_takes_away_what_is_newer_and_keeps_the_other_mirrors() {
    let mut app = start();
    let tank = find(&mut app, Model::Tank);
    app.world_mut().write_message(Checkpoint::Take);
    app.insert_resource(Controls { drive: 1.0, fire: true });
    run_frames(&mut app, 16);
    assert_eq!(position(&mut app, Model::Tank), Some([3.0, 0.0, 0.0]));
    assert_eq!(position(&mut app, Model::Shell), Some([1.0, 0.0, 8.0]));

    app.world_mut().write_message(Checkpoint::Restore);
    app.insert_resource(Controls::default()).update();
    assert_eq!(find(&mut app, Model::Tank), tank);
    assert_eq!(position(&mut app, Model::Shell), None);
}

#[test]
fn a_restore_brings_back_what_was_despawned() {
    let mut app = start();
    app.insert_resource(Controls { drive: 0.0, fire: true });
    run_frames(&mut app, 12);
    app.world_mut().write_message(Checkpoint::Take);
    run_frames(&mut app, 40);
    assert_eq!(position(&mut app, Model::Shell), None);

    app.world_mut().write_message(Checkpoint::Restore);
    app.update();
    assert_eq!(position(&mut app, Model::Shell), Some([0.0, 0.0, 5.0]));
}

#[test]
fn an_id_that_means_another_entity_after_a_restore_gets_a_new_mirror() {
    let mut app = start();
    let snapshot = simulation(&mut app).snapshot().unwrap();
    let spawn = |app: &mut App| {
        let entity = simulation(app).world_mut().spawn((Model::Shell, LocalTransform::IDENTITY));
        app.update();
        (entity, find(app, Model::Shell).unwrap().0)
    };
    let (first, first_mirror) = spawn(&mut app);
    simulation(&mut app).restore(&snapshot).unwrap();
    let (second, second_mirror) = spawn(&mut app);
    assert_eq!(first, second);
    assert_ne!(first_mirror, second_mirror);
}

#[test]
fn after_any_frame_of_random_play_with_rollbacks_the_mirrors_are_the_drawn_entities() {
    let mut most = 0;
    for seed in 0..10 {
        let (mut app, mut rng) = (start(), fastrand::Rng::with_seed(seed));
        let mut snapshots = vec![simulation(&mut app).snapshot().unwrap()];
        for frame in 0..300 {
            app.insert_resource(Controls { drive: rng.f32() - 0.5, fire: rng.bool() });
            let game = simulation(&mut app);
            // Several of these may fall between two frames, as they do in netplay.
            while rng.u8(..4) == 0 {
                match rng.u8(..3) {
                    0 => snapshots.push(game.snapshot().unwrap()),
                    1 => game.restore(&snapshots[rng.usize(..snapshots.len())]).unwrap(),
                    _ => game.step(rng.u32(1..6)),
                }
            }
            app.update();

            let world = simulation(&mut app).world();
            let drawn = world.query::<(tickwork::Entity, &Model, &RenderTransform)>();
            let expected: BTreeMap<_, _> = drawn
                .map(|(entity, model, at)| (entity, (*model, at.position.to_array())))
                .collect();
            let mut mirrors = app.world_mut().query::<(&Mirror, &GlobalTransform)>();
            let mut found: Vec<_> = mirrors
                .iter(app.world())
                .map(|(mirror, at)| (mirror.of, (mirror.model, at.translation().to_array())))
                .collect();
            found.sort_by_key(|mirror| mirror.0);
            most = most.max(found.len());
            assert_eq!(found, Vec::from_iter(expected), "seed {seed}, frame {frame}");
        }
    }
    assert!(most > 6, "too few shells were in flight to test anything");
}

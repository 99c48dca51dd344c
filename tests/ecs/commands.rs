//! What commands do, and when.

use tickwork::prelude::*;

use crate::drops::{Ledger, Token};

#[derive(Component)]
struct Enemy;

#[derive(Component)]
struct Burning(Token);

#[derive(Component, Debug, PartialEq)]
struct Link(Entity);

#[singleton]
#[derive(Default)]
struct Scene {
    ledger: Ledger,
    seen: Vec<usize>,
}

#[system(group = FixedStep, with = Enemy)]
fn kill(enemy: Entity, commands: &mut Commands) {
    commands.despawn(enemy);
}

#[system(group = FixedStep, with = Enemy)]
fn ignite(enemy: Entity, scene: &Scene, commands: &mut Commands) {
    commands.insert(enemy, Burning(scene.ledger.token()));
}

#[test]
fn a_command_on_a_dead_entity_does_nothing_and_is_counted() {
    let mut app = App::builder().systems::<(kill, ignite)>().build().unwrap();
    let enemy = app.world_mut().spawn(Enemy);
    app.step(1);
    assert!(!app.world().contains(enemy));
    assert_eq!(app.world().skipped_commands(), 1);
    assert_eq!(app.world().singleton::<Scene>().ledger.alive(), 0);
}

#[test]
fn commands_apply_at_the_end_of_a_phase_and_across_an_edge() {
    #[system(group = FixedStep)]
    fn beside(enemies: &Query<&Enemy>, scene: &mut Scene) {
        scene.seen.push(enemies.len());
    }

    #[system(group = FixedStep, after = kill)]
    fn behind(enemies: &Query<&Enemy>, scene: &mut Scene) {
        scene.seen.push(enemies.len());
    }

    let mut app = App::builder().systems::<(kill, beside, behind)>().build().unwrap();
    app.world_mut().spawn(Enemy);
    app.step(1);
    assert_eq!(app.world().singleton::<Scene>().seen, [1, 0]);
}

#[test]
fn commands_of_all_kinds_keep_their_order_and_a_new_id_serves_at_once() {
    #[system(group = Update)]
    fn script(commands: &mut Commands) {
        let note = |world: &mut World| {
            let links = world.query::<&Link>().count();
            world.singleton_mut::<Scene>().seen.push(links);
        };
        let first = commands.spawn(());
        let second = commands.spawn(Link(first));
        commands.queue(note);
        commands.insert(first, Link(second));
        commands.queue(note);
        commands.remove::<Link>(second);
        commands.queue(note);
    }

    let mut world = World::new();
    world.run::<script>();
    assert_eq!(world.singleton::<Scene>().seen, [1, 2, 1]);
    let (first, link) = world.query::<(Entity, &Link)>().single().unwrap();
    assert!(world.contains(link.0) && link.0 != first);
}

#[test]
fn a_queued_closure_sees_the_delta_of_its_group() {
    const SELDOM: u32 = 10;

    #[system(group = Physics)]
    fn ask(commands: &mut Commands) {
        commands.queue(|world| {
            let time = world.singleton::<EcsTime>();
            let plain = time.delta() == time.fixed_delta();
            world.singleton_mut::<Scene>().seen.push(plain.into());
        });
    }

    #[system(group = Physics, every = SELDOM)]
    fn think(scene: &mut Scene) {
        scene.seen.push(7);
    }

    let mut app = App::builder().systems::<(ask, think)>().build().unwrap();
    app.step(SELDOM);
    assert_eq!(app.world().singleton::<Scene>().seen[8..], [1, 7, 1]);
}

//! A panic in a system, a `Clone` or a `Drop` leaves a world that is whole.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tickwork::prelude::*;
use tickwork::{Snapshot, SnapshotError};

use crate::drops::{Ledger, Token};
use crate::support::panic_of;

/// Makes the next clone or drop of a `Bomb` panic.
#[derive(Clone, Default)]
struct Fuse(Arc<AtomicBool>);

impl Fuse {
    fn light(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    fn burn(&self) {
        assert!(!self.0.swap(false, Ordering::Relaxed), "boom");
    }
}

/// Its column lies between the other two, since columns are in the order of their names.
#[derive(Component)]
struct Bomb(Fuse, Token);

#[derive(Component, Clone)]
struct Ahead(Token);

#[derive(Component, Clone)]
struct Behind(u32, Token);

impl Clone for Bomb {
    fn clone(&self) -> Self {
        self.0.burn();
        Self(self.0.clone(), self.1.clone())
    }
}

impl Drop for Bomb {
    fn drop(&mut self) {
        self.0.burn();
    }
}

#[derive(Component, Clone)]
struct Later(Token);

fn minefield() -> (App, Vec<Entity>, Fuse, Ledger) {
    let (fuse, ledger) = (Fuse::default(), Ledger::default());
    let mut app = App::builder().systems::<()>().build().unwrap();
    let row = |n| {
        (
            Ahead(ledger.token()),
            Behind(n, ledger.token()),
            Bomb(fuse.clone(), ledger.token()),
            Later(ledger.token()),
        )
    };
    let ids = app.world_mut().spawn_batch((0..3).map(row));
    (app, ids, fuse, ledger)
}

fn numbers(app: &App) -> Vec<u32> {
    app.world().query::<(&Behind, &Later)>().map(|(behind, _)| behind.0).collect()
}

#[test]
fn a_drop_that_panics_still_despawns_the_whole_entity() {
    let (mut app, ids, fuse, ledger) = minefield();
    fuse.light();
    assert_eq!(panic_of(|| app.world_mut().despawn(ids[0])), "boom");
    assert_eq!((numbers(&app), ledger.alive()), (vec![2, 1], 8));
    assert_eq!(app.world().get::<Behind>(ids[2]).unwrap().0, 2);
}

#[test]
fn a_replaced_value_that_panics_leaves_the_new_bundle_in_place() {
    let (mut app, ids, fuse, ledger) = minefield();
    fuse.light();
    let bundle = (Bomb(Fuse::default(), ledger.token()), LocalTransform::from_scale(7.0));
    panic_of(|| app.world_mut().insert(ids[1], bundle));
    assert_eq!(app.world().get::<LocalTransform>(ids[1]).unwrap().scale, 7.0);
    assert_eq!(ledger.alive(), 12);
}

#[test]
fn an_iterator_that_panics_leaves_the_rows_before_it() {
    let mut world = World::new();
    let rows = (0..5).map(|n| if n < 3 { LocalTransform::IDENTITY } else { panic!("boom") });
    panic_of(|| world.spawn_batch(rows));
    assert_eq!(world.query::<&LocalTransform>().count(), 3);
}

#[test]
fn a_clone_that_panics_spoils_only_the_snapshot() {
    let (mut app, _, fuse, ledger) = minefield();
    let mut snapshot = Snapshot::default();
    fuse.light();
    panic_of(|| app.snapshot_into(&mut snapshot));
    assert_eq!(app.restore(&snapshot), Err(SnapshotError::Empty));
    drop(snapshot);
    assert_eq!((numbers(&app), ledger.alive()), (vec![0, 1, 2], 12));
}

#[test]
fn a_restore_that_panics_leaves_no_entity_and_can_be_tried_again() {
    let (mut app, ids, fuse, ledger) = minefield();
    let snapshot = app.snapshot().unwrap();
    app.world_mut().despawn(ids[0]).unwrap();
    fuse.light();
    panic_of(|| app.restore(&snapshot));
    assert_eq!((app.world().len(), ledger.alive()), (0, 12));
    app.restore(&snapshot).unwrap();
    assert_eq!((numbers(&app), ledger.alive()), (vec![0, 1, 2], 24));
}

#[test]
fn after_a_system_panics_its_writes_stay_its_commands_go_and_the_app_runs_on() {
    #[system(group = FixedStep)]
    fn reckless(transform: &mut LocalTransform, commands: &mut Commands, time: &EcsTime) {
        transform.scale += 1.0;
        commands.spawn(NoInterpolation);
        assert!(time.tick() != 1, "boom");
    }

    let mut app = App::builder().systems::<reckless>().build().unwrap();
    let entity = app.world_mut().spawn(LocalTransform::IDENTITY);
    let spark = app.world_mut().spawn_display(());
    panic_of(|| app.tick_fixed(1.0 / 60.0));
    assert_eq!(app.world().len(), 2);
    assert!(app.world().contains(spark));

    assert_eq!(app.tick_fixed(1.0 / 60.0).ticks(), 1);
    assert_eq!(app.world().len(), 3);
    assert_eq!(app.world().get::<LocalTransform>(entity).unwrap().scale, 3.0);
}

#[test]
fn a_world_swapped_from_under_its_app_is_refused() {
    let mut app = App::builder().systems::<()>().build().unwrap();
    let mut other = App::builder().systems::<()>().build().unwrap();
    std::mem::swap(app.world_mut(), other.world_mut());
    assert!(panic_of(|| app.step(1)).contains("`World` was replaced"));
}

#[test]
fn an_id_reserved_in_one_world_never_reaches_its_replacement() {
    #[system(group = FixedStep)]
    fn start_over(commands: &mut Commands) {
        commands.queue(|world| *world = World::new());
        commands.spawn(());
        commands.spawn(());
    }

    let mut app = App::builder().systems::<start_over>().build().unwrap();
    assert!(panic_of(|| app.step(1)).contains("`World` was replaced"));
    let ids = app.world_mut().spawn_batch([(); 3]);
    assert_eq!(format!("{ids:?} of {}", app.world().len()), "[0v1, 1v1, 2v1] of 3");
}

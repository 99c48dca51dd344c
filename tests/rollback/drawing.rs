//! What a game draws while it rolls back in every frame.

use std::cell::Cell;
use std::collections::VecDeque;

use tickwork::Snapshot;
use tickwork::prelude::*;

/// An app whose frames each run again the last four ticks, and then a new one.
struct Game {
    app: App,
    snapshots: VecDeque<Snapshot>,
}

impl Game {
    fn new(mut app: App) -> Self {
        let snapshots = (0..5).map(|_| {
            app.tick_fixed(1.0 / 60.0);
            app.snapshot().unwrap()
        });
        Self { snapshots: snapshots.collect(), app }
    }

    /// `before_drawing` sees what Update would.
    fn frame<T>(&mut self, before_drawing: impl FnOnce(&World) -> T) -> T {
        self.app.begin_frame(1.0 / 60.0);
        self.app.restore(&self.snapshots[0]).unwrap();
        for snapshot in &mut self.snapshots {
            self.app.step(1);
            self.app.snapshot_into(snapshot).unwrap();
        }
        let seen = before_drawing(self.app.world());
        self.app.end_frame();
        seen
    }
}

#[test]
fn entities_that_have_stopped_are_no_longer_copied_or_drawn() {
    thread_local!(static CLONES: Cell<usize> = const { Cell::new(0) });

    #[derive(Component, Lerp)]
    struct Height(f32);

    impl Clone for Height {
        fn clone(&self) -> Self {
            CLONES.set(CLONES.get() + 1);
            Self(self.0)
        }
    }

    #[system(group = FixedStep, run_if = |time: &EcsTime| time.tick() <= 10)]
    fn grow(height: &mut Height) {
        height.0 += 1.0;
    }

    let mut app = App::builder().systems::<grow>().build().unwrap();
    app.world_mut().spawn_batch((0..500).map(|_| Height(0.0)));
    let mut game = Game::new(app);
    (0..20).for_each(|_| game.frame(|_| ()));
    assert!(CLONES.replace(0) > 0);
    (0..5).for_each(|_| game.frame(|_| ()));
    assert_eq!(CLONES.get(), 0);
    assert!(game.app.world().query::<&Render<Height>>().map(|it| it.0).eq([10.0; 500]));
}

#[test]
fn update_sees_each_walker_where_the_last_frame_drew_it_and_one_that_returns_as_itself() {
    #[derive(Component, Clone)]
    struct Lane(u16);

    /// A walker falls in each tick, so each rollback brings some back, and moves others to their rows.
    #[system(group = FixedStep)]
    fn walk(it: Entity, at: &mut LocalTransform, lane: &Lane, time: &EcsTime, all: &mut Commands) {
        at.position.x += 1.0;
        if u64::from(lane.0) == time.tick() {
            all.despawn(it);
        }
    }

    let drawn = |world: &World| -> Vec<_> {
        let walkers = world.query::<(&Lane, &RenderTransform)>();
        let mut all: Vec<_> = walkers.map(|(lane, at)| (lane.0, at.position)).collect();
        all.sort_by_key(|(lane, _)| *lane);
        all
    };
    for builder in [App::builder(), App::builder().skip_nothing()] {
        let mut app = builder.systems::<walk>().build().unwrap();
        let walker = |lane| (Lane(lane), LocalTransform::from_xyz(0.0, f32::from(lane), 0.0));
        app.world_mut().spawn_batch((0..300).map(walker));
        let mut game = Game::new(app);
        for _ in 0..20 {
            let (last_frame, in_update) = (drawn(game.app.world()), game.frame(drawn));
            assert!(in_update.iter().all(|(lane, at)| at.y == f32::from(*lane)));
            let unmoved =
                |all: Vec<(u16, _)>| all.into_iter().filter(|it| (100..200).contains(&it.0));
            assert!(unmoved(in_update).eq(unmoved(last_frame)));
        }
    }
}

//! Every value that goes into a world is dropped exactly once.

use std::sync::{Arc, Mutex};

use tickwork::prelude::*;

/// How often each value that was ever made has been dropped.
#[derive(Clone, Default)]
pub struct Ledger(Arc<Mutex<Vec<u8>>>);

pub struct Token(Ledger, usize);

impl Ledger {
    pub fn token(&self) -> Token {
        let mut drops = self.0.lock().unwrap();
        drops.push(0);
        Token(self.clone(), drops.len() - 1)
    }

    pub fn alive(&self) -> usize {
        let drops = self.0.lock().unwrap();
        assert!(drops.iter().all(|&count| count <= 1), "a value was dropped twice");
        drops.iter().map(|&count| usize::from(1 - count)).sum()
    }
}

impl Clone for Token {
    fn clone(&self) -> Self {
        self.0.token()
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        self.0.0.lock().unwrap()[self.1] += 1;
    }
}

#[derive(Component, Clone)]
struct First(Token);

#[derive(Component, Clone)]
struct Second(Token);

#[derive(Component)]
#[component(transient)]
struct Loose(Token);

fn held(world: &World) -> usize {
    world.query::<&First>().count()
        + world.query::<&Second>().count()
        + world.query::<&Loose>().count()
}

#[test]
fn no_drop_is_missed_or_doubled() {
    for seed in 0..30 {
        let (ledger, mut rng) = (Ledger::default(), fastrand::Rng::with_seed(seed));
        let mut app = App::builder().systems::<()>().build().unwrap();
        let mut ids = vec![app.world_mut().spawn(())];
        let (mut snapshot, mut in_snapshot) = (app.snapshot().unwrap(), 0);
        for _ in 0..300 {
            let (entity, other) = (*rng.choice(&ids).unwrap(), *rng.choice(&ids).unwrap());
            let world = app.world_mut();
            match rng.u8(..12) {
                0 => ids.push(world.spawn((First(ledger.token()), Loose(ledger.token())))),
                1 => ids.push(world.spawn((Second(ledger.token()), Second(ledger.token())))),
                2 => ids.extend(world.spawn_batch([First(ledger.token()), First(ledger.token())])),
                3 => _ = world.insert(entity, (First(ledger.token()), Second(ledger.token()))),
                4 => _ = world.insert(entity, Loose(ledger.token())),
                5 => _ = world.remove::<First>(entity),
                6 => _ = world.remove::<Loose>(entity),
                7 => _ = world.set_parent(entity, other),
                8 | 9 => _ = world.despawn(entity),
                10 => {
                    in_snapshot = held(world) - world.query::<&Loose>().count();
                    app.snapshot_into(&mut snapshot).unwrap();
                }
                _ => app.restore(&snapshot).unwrap(),
            }
            assert_eq!(ledger.alive(), held(app.world()) + in_snapshot);
        }
        drop((app, snapshot));
        assert_eq!(ledger.alive(), 0);
    }
}

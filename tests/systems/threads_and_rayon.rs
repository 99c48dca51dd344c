//! A system may use the pool that its tick runs on, even while later rows wait for it to spawn.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::Duration;

use tickwork::prelude::*;
use tickwork::{SystemList, Threads};

use crate::on_threads;

/// Only a failing test waits this long. It then fails in place of hanging.
const FOR_EVER: Duration = Duration::from_mins(1);

#[derive(Component)]
struct Seed(u32);

#[derive(Component)]
struct Sprout(u32);

fn two_seeds<S: SystemList>() -> App {
    let mut app = App::builder().systems::<S>().threads(Threads::Always).build().unwrap();
    app.world_mut().spawn_batch([0, 1].map(Seed));
    app
}

/// The seed of each sprout, in the order of the sprouts' ids.
fn sprouts(app: &App) -> Vec<u32> {
    let mut all: Vec<_> = app.world().query::<(Entity, &Sprout)>().collect();
    all.sort_by_key(|(entity, _)| *entity);
    all.iter().map(|(_, sprout)| sprout.0).collect()
}

#[test]
fn a_thread_that_is_in_the_middle_of_a_row_s_task_takes_no_row_that_waits_for_that_one() {
    static KEEPS_BUSY: Mutex<Option<mpsc::Sender<()>>> = Mutex::new(None);

    #[system(group = FixedStep)]
    fn sow(seed: &Seed, commands: &mut Commands) {
        if seed.0 == 0 {
            let (caller, (finish, finished)) = (rayon::current_thread_index(), mpsc::channel());
            // The other thread takes this task first. It then looks for more work from within it, as
            // it would in a `join` whose other half has been stolen.
            rayon::spawn_broadcast(move |on| {
                if Some(on.index()) != caller {
                    rayon::yield_now();
                    _ = finish.send(());
                }
            });
            KEEPS_BUSY.lock().unwrap().take();
            finished.recv_timeout(FOR_EVER).unwrap();
        }
        commands.spawn(Sprout(seed.0));
    }

    on_threads(2, || {
        let ((keeps_busy, wait), (begin, started)) = (mpsc::channel(), mpsc::channel());
        *KEEPS_BUSY.lock().unwrap() = Some(keeps_busy);
        rayon::spawn(move || {
            begin.send(()).unwrap();
            _ = wait.recv();
        });
        started.recv().unwrap();
        let mut app = two_seeds::<sow>();
        app.step(1);
        assert_eq!(sprouts(&app), [0, 1]);
    });
}

#[test]
fn a_row_s_task_is_run_although_the_pool_s_only_other_thread_waits_to_spawn_after_that_row() {
    static SECOND_HAS_BEGUN: AtomicBool = AtomicBool::new(false);
    static ROWS_HAVE_MET: AtomicBool = AtomicBool::new(false);

    #[system(group = FixedStep)]
    fn sow(seed: &Seed, commands: &mut Commands) {
        if seed.0 == 0 {
            thread::sleep(Duration::from_millis(1));
            if SECOND_HAS_BEGUN.load(Ordering::SeqCst) {
                let (finish, finished) = mpsc::channel();
                rayon::spawn(move || _ = finish.send(()));
                finished.recv_timeout(FOR_EVER).unwrap();
                ROWS_HAVE_MET.store(true, Ordering::SeqCst);
            }
        } else {
            SECOND_HAS_BEGUN.store(true, Ordering::SeqCst);
        }
        commands.spawn(Sprout(seed.0));
    }

    let rows_meet = |_| {
        SECOND_HAS_BEGUN.store(false, Ordering::SeqCst);
        let mut app = two_seeds::<sow>();
        app.step(1);
        assert_eq!(sprouts(&app), [0, 1]);
        ROWS_HAVE_MET.load(Ordering::SeqCst)
    };
    assert!(on_threads(2, || (0..50_000).any(rows_meet)));
}

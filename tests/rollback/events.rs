//! What the frame phases hear of events that a rollback undoes.

use tickwork::Cancelled;
use tickwork::prelude::*;

#[derive(Event, Clone, Copy, Debug, PartialEq)]
struct Shot(u64, u8);

#[derive(Event, Clone, Copy, Debug, PartialEq)]
#[event(confirmed)]
struct Kill(u64, u8);

/// By tick, who shoots. It stands for the input, which a rollback corrects.
#[singleton(transient)]
#[derive(Default)]
struct Script(std::collections::BTreeMap<u64, Vec<u8>>);

#[singleton]
#[derive(Clone, Default)]
struct Score(usize);

#[singleton(transient)]
#[derive(Default)]
struct Heard {
    shots: Vec<Shot>,
    cancelled: Vec<Shot>,
    kills: Vec<Kill>,
}

#[system(group = FixedStep)]
fn shoot(
    script: &mut Script,
    time: &EcsTime,
    shots: &mut EventWriter<Shot>,
    kills: &mut EventWriter<Kill>,
) {
    for &player in script.0.get(&time.tick()).into_iter().flatten() {
        shots.send(Shot(time.tick(), player));
        kills.send(Kill(time.tick(), player));
    }
}

#[system(group = Contacts)]
fn score(
    score: &mut Score,
    kills: &mut EventReader<Kill>,
    undone: &mut EventReader<Cancelled<Shot>>,
) {
    score.0 += kills.read().count();
    assert!(undone.is_empty(), "a tick has heard of a rollback");
}

#[system]
fn listen(
    heard: &mut Heard,
    shots: &mut EventReader<Shot>,
    undone: &mut EventReader<Cancelled<Shot>>,
    kills: &mut EventReader<Kill>,
) {
    heard.shots.extend(shots.read());
    for undone in undone.read() {
        assert_eq!(undone.tick(), undone.event().0);
        heard.cancelled.push(*undone.event());
    }
    heard.kills.extend(kills.read());
}

fn game() -> App {
    App::builder().only(module_path!()).build().unwrap()
}

fn script(app: &mut App, tick: u64, players: &[u8]) {
    app.world_mut().singleton_mut::<Script>().0.insert(tick, players.to_vec());
}

/// One frame of a game's own netcode. It returns what that frame heard.
fn frame(app: &mut App, confirmed: u64, ticks: impl FnOnce(&mut App)) -> Heard {
    app.begin_frame(0.0);
    app.set_confirmed_tick(confirmed);
    ticks(app);
    app.end_frame();
    std::mem::take(app.world_mut().singleton_mut())
}

#[test]
fn an_event_that_a_replay_does_not_repeat_is_cancelled_and_can_come_back() {
    let mut app = game();
    let start = app.snapshot().unwrap();
    let mut replay_with = |players: &[u8]| {
        script(&mut app, 2, players);
        let heard = frame(&mut app, 0, |app| {
            app.restore(&start).unwrap();
            app.step(3);
        });
        (heard.shots, heard.cancelled)
    };
    let (a, b) = (Shot(2, 0), Shot(2, 1));
    assert_eq!(replay_with(&[0, 0, 1]), (vec![a, a, b], vec![]));
    assert_eq!(replay_with(&[1, 0, 0]), (vec![], vec![]));
    assert_eq!(replay_with(&[0]), (vec![], vec![b, a]));
    assert_eq!(replay_with(&[0, 1]), (vec![b], vec![]));
}

#[test]
fn the_events_of_ticks_that_are_given_up_are_cancelled_and_never_confirmed() {
    let mut app = game();
    script(&mut app, 1, &[0]);
    script(&mut app, 3, &[1]);
    app.snapshot().unwrap();
    frame(&mut app, 0, |app| app.step(1));
    let confirmed = app.snapshot().unwrap();
    frame(&mut app, 0, |app| app.step(3));
    let heard = frame(&mut app, 1, |app| {
        app.restore(&confirmed).unwrap();
        app.forget_future();
    });
    assert_eq!((heard.cancelled, heard.kills), (vec![Shot(3, 1)], vec![Kill(1, 0)]));
    app.tick_fixed(0.0);
    assert_eq!(app.world().singleton::<Heard>().kills, []);
}

#[test]
fn a_confirmed_event_reaches_ticks_at_once_and_frames_when_the_netcode_says_so_or_is_gone() {
    let mut app = game();
    (1..=4).for_each(|tick| script(&mut app, tick, &[0]));
    assert_eq!(frame(&mut app, 0, |app| app.step(3)).kills, []);
    assert_eq!(app.world().singleton::<Score>().0, 3);
    assert_eq!(frame(&mut app, 2, |_| {}).kills, [Kill(1, 0), Kill(2, 0)]);
    app.tick_fixed(0.02);
    assert_eq!(app.world().singleton::<Heard>().kills, [Kill(3, 0), Kill(4, 0)]);
}

#[test]
fn the_sync_test_cancels_and_doubles_nothing() {
    let mut app = App::builder().only(module_path!()).sync_test().build().unwrap();
    (1..=3).for_each(|tick| script(&mut app, tick, &[0]));
    let heard = frame(&mut app, 2, |app| app.step(5));
    assert_eq!((heard.shots.len(), heard.cancelled.len(), heard.kills.len()), (3, 0, 2));
}

#[test]
fn after_random_rollbacks_the_frames_have_heard_what_the_final_ticks_sent() {
    for seed in 0..30 {
        let (mut app, mut dice) = (game(), fastrand::Rng::with_seed(seed));
        let (mut states, mut confirmed) = (vec![app.snapshot().unwrap()], 0);
        let (mut shots, mut kills) = (Vec::new(), Vec::new());
        for _ in 0..80 {
            let newest = states.len() - 1;
            let from = dice.usize(confirmed..=newest);
            let to = newest + dice.usize(..5);
            confirmed = dice.usize(confirmed.max(to.saturating_sub(8))..=to);
            let heard = frame(&mut app, confirmed as u64, |app| {
                app.restore(&states[from]).unwrap();
                states.truncate(from + 1);
                for tick in from + 1..=to {
                    if dice.bool() {
                        let players: Vec<_> = (0..dice.u8(..4)).map(|_| dice.u8(..2)).collect();
                        script(app, tick as u64, &players);
                    }
                    app.step(1);
                    states.push(app.snapshot().unwrap());
                }
            });
            shots.extend(heard.shots);
            for undone in heard.cancelled {
                shots.remove(shots.iter().position(|shot| *shot == undone).unwrap());
            }
            kills.extend(heard.kills.iter().map(|kill| (kill.0, kill.1)));

            let script = app.world().singleton::<Script>().0.iter();
            let mut sent: Vec<_> =
                script.flat_map(|(&tick, all)| all.iter().map(move |&it| (tick, it))).collect();
            assert!(kills.iter().eq(sent.iter().filter(|it| it.0 <= confirmed as u64)), "{seed}");
            let mut standing: Vec<_> = shots.iter().map(|shot| (shot.0, shot.1)).collect();
            standing.sort_unstable();
            sent.sort_unstable();
            assert_eq!(standing, sent, "seed {seed}");
        }
    }
}

//! Holding ticks until they are confirmed, which only a session can ask for.

use super::Replay;
use crate::app::App;
use crate::game::transform::LocalTransform;

#[test]
fn only_the_confirmed_runs_of_held_ticks_are_recorded() {
    let builder = || App::builder().systems::<()>();
    let mut app = builder().record().build().unwrap();
    let ball = app.world_mut().spawn(LocalTransform::IDENTITY);
    let push =
        |app: &mut App, x| app.world_mut().get_mut::<LocalTransform>(ball).unwrap().position.x = x;
    app.set_confirmed_tick(0);
    app.step(2);
    let confirmed = app.snapshot().unwrap();
    push(&mut app, 1.0);
    app.step(3);
    app.set_confirmed_tick(2);
    assert_eq!(app.recording().unwrap().last_tick(), 2);

    app.restore(&confirmed).unwrap();
    push(&mut app, 2.0);
    app.step(3);
    app.set_confirmed_tick(4);

    let mut replay = Replay::new(builder().build().unwrap(), app.recording().unwrap()).unwrap();
    replay.verify().unwrap();
    assert_eq!(replay.recording().last_tick(), 4);
    assert_eq!(replay.app().world().get::<LocalTransform>(ball).unwrap().position.x, 2.0);
}

//! Display entities keep in step with a simulation that jumps.

use tickwork::prelude::*;

#[derive(States, Clone, Copy, Debug, PartialEq, Default, serde::Serialize, serde::Deserialize)]
enum Screen {
    #[default]
    Menu,
    Playing,
}

#[derive(Component)]
struct Shown(&'static str);

#[system(group = FixedStep, every = 4)]
fn start(screen: &mut State<Screen>) {
    if screen.is(Screen::Menu) {
        screen.set(Screen::Playing);
    }
}

#[system(group = FixedStep, every = 5)]
fn flash(commands: &mut Commands) {
    commands.spawn_display(Shown("flash"));
}

#[system(group = Update, run_if = just_entered(Screen::Menu))]
fn menu(commands: &mut Commands) {
    commands.spawn_display((Shown("menu"), EndsWith(Screen::Menu)));
}

#[system(group = Update, run_if = just_entered(Screen::Playing))]
fn score(commands: &mut Commands) {
    commands.spawn_display((Shown("score"), EndsWith(Screen::Playing)));
}

fn builder() -> AppBuilder {
    App::builder().only(module_path!())
}

fn shown_after(app: &mut App, ticks: u32) -> Vec<&'static str> {
    app.step(ticks);
    app.tick_fixed(0.0);
    let mut shown: Vec<_> = app.world().query::<&Shown>().map(|shown| shown.0).collect();
    shown.sort_unstable();
    shown
}

#[test]
fn a_states_interface_follows_restores_and_loads() {
    let mut app = builder().build().unwrap();
    assert_eq!(shown_after(&mut app, 1), ["menu"]);
    let in_menu = app.snapshot().unwrap();
    assert_eq!(shown_after(&mut app, 3), ["score"]);
    let (playing, saved) = (app.snapshot().unwrap(), app.save().unwrap());
    app.restore(&in_menu).unwrap();
    assert_eq!(shown_after(&mut app, 0), ["menu"]);
    app.restore(&playing).unwrap();
    assert_eq!(shown_after(&mut app, 0), ["score"]);

    let mut continued = builder().build().unwrap();
    assert_eq!(shown_after(&mut continued, 0), ["menu"]);
    continued.load(&saved).unwrap();
    assert_eq!(shown_after(&mut continued, 0), ["score"]);
}

#[test]
fn a_restore_within_one_state_leaves_its_interface_alone() {
    let mut app = builder().build().unwrap();
    shown_after(&mut app, 1);
    let (snapshot, menu) = (app.snapshot().unwrap(), app.world().query::<Entity>().single());
    app.step(1);
    app.restore(&snapshot).unwrap();
    shown_after(&mut app, 1);
    assert_eq!(app.world().query::<Entity>().single(), menu);
}

#[test]
fn a_replayed_tick_does_not_double_what_it_shows() {
    let mut app = builder().sync_test().build().unwrap();
    assert_eq!(shown_after(&mut app, 10), ["flash", "flash", "score"]);
}

#[test]
fn an_app_that_meets_only_the_copies_of_a_type_in_a_snapshot_removes_them_too() {
    #[derive(Component, Clone, Lerp)]
    struct Glow(f32);

    let [mut first, mut second] = [(); 2].map(|()| App::builder().systems::<()>().build().unwrap());
    let lamp = first.world_mut().spawn(Glow(1.0));
    first.step(1);
    first.world_mut().remove::<Glow>(lamp).unwrap();
    second.restore(&first.snapshot().unwrap()).unwrap();
    assert!(second.world().get::<Prev<Glow>>(lamp).is_some());
    second.step(1);
    assert!(second.world().get::<Prev<Glow>>(lamp).is_none());
}

#[test]
fn a_restore_of_any_age_or_branch_leaves_what_the_ticks_before_it_have_shown() {
    let (mut app, mut rng) = (builder().build().unwrap(), fastrand::Rng::with_seed(9));
    let mut snapshots = [(); 2].map(|()| app.snapshot().unwrap());
    for _ in 0..40 {
        for snapshot in &mut snapshots {
            app.snapshot_into(snapshot).unwrap();
            // Sometimes further than the spawns that a rollback looks at.
            app.step(if rng.u8(..6) == 0 { 140 } else { rng.u32(..12) });
        }
        for snapshot in [(); 2].map(|()| &snapshots[rng.usize(..2)]) {
            app.restore(snapshot).unwrap();
            let flashes = shown_after(&mut app, 0).iter().filter(|&&it| it == "flash").count();
            assert_eq!(flashes as u64, snapshot.tick().unwrap() / 5);
        }
    }
}

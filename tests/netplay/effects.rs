//! Cancelled events, confirmed events and smoothing, in a real session.

use std::time::Duration;

use tickwork::Cancelled;
use tickwork::prelude::*;
use tickwork::transform::Smoothing;

use crate::game::Key;
use crate::lobby::{Lobby, Machine, Settings, settings};
use crate::net::Conditions;

/// Sent in each tick in which player 1 holds the button, which is what a guess gets wrong.
#[derive(Event, Clone)]
struct Stepped(u64);

#[derive(Event, Clone)]
#[event(confirmed)]
struct Arrived(u64);

#[singleton]
#[derive(Clone, Default)]
struct Steps(Vec<u64>);

#[singleton(transient)]
#[derive(Default)]
struct Seen {
    steps: Vec<u64>,
    cancelled: u32,
    arrivals: Vec<u64>,
    drawn: Vec<f32>,
}

#[system(group = FixedStep)]
fn walk(
    walkers: &mut Query<&mut LocalTransform>,
    steps: &mut Steps,
    input: &Input<Key>,
    time: &EcsTime,
    stepped: &mut EventWriter<Stepped>,
    arrived: &mut EventWriter<Arrived>,
) {
    if input.player(1).held(Key::Fire) {
        walkers.iter_mut().for_each(|walker| walker.position.x += 1.0);
        steps.0.push(time.tick());
        stepped.send(Stepped(time.tick()));
        arrived.send(Arrived(time.tick()));
    }
}

#[system(group = LateUpdate)]
fn watch(
    seen: &mut Seen,
    walkers: &Query<&RenderTransform>,
    stepped: &mut EventReader<Stepped>,
    undone: &mut EventReader<Cancelled<Stepped>>,
    arrived: &mut EventReader<Arrived>,
) {
    seen.steps.extend(stepped.read().map(|step| step.0));
    for step in undone.read() {
        seen.steps.remove(seen.steps.iter().position(|&it| it == step.event().0).unwrap());
        seen.cancelled += 1;
    }
    seen.arrivals.extend(arrived.read().map(|arrival| arrival.0));
    seen.drawn.extend(walkers.iter().map(|walker| walker.position.x));
}

/// Player 1 walks and stops five times. Only machine 0 smooths, and machine 2 is there to compare.
fn play(conditions: Conditions) -> Lobby {
    let mut lobby = Lobby::new(1, conditions);
    for (me, millis) in [(0, 200), (1, 0), (2, 0)] {
        let smoothing = Smoothing::over(Duration::from_millis(millis));
        let mut app = App::builder().only(module_path!()).singleton(smoothing).build().unwrap();
        app.world_mut().spawn(LocalTransform::IDENTITY);
        lobby.open_with(app, me, settings(me, 0..3).input_delay(0), Settings::connect);
    }
    lobby.run_until(Machine::has_started);
    for frame in 0..200 {
        lobby.at(1).controls(1).set_held(Key::Fire, frame % 40 < 20);
        lobby.run(1);
        for machine in lobby.machines.values() {
            let latest = seen(machine).arrivals.last().copied().unwrap_or(0);
            assert!(latest <= machine.session.confirmed_tick());
        }
    }
    lobby.run(60);
    lobby
}

fn seen(machine: &Machine) -> &Seen {
    machine.app.world().singleton()
}

#[test]
fn wrongly_guessed_events_are_cancelled_and_confirmed_ones_are_never_wrong() {
    let mut lobby = play(Conditions::BAD);
    let steps = lobby.at(1).app.world().singleton::<Steps>().0.clone();
    assert!(steps.len() > 50);
    for (&me, machine) in &lobby.machines {
        let mut standing = seen(machine).steps.clone();
        standing.sort_unstable();
        assert_eq!((&standing, &seen(machine).arrivals), (&steps, &steps));
        // Player 1's own steps are guessed wrongly only if their input comes late.
        assert!(seen(machine).cancelled > 0 || me == 1);
    }
}

#[test]
fn a_smoothed_walker_never_jumps_and_ends_in_the_same_place() {
    let lobby = play(Conditions::GOOD);
    let [smooth, _, plain] = [0, 1, 2].map(|me| &seen(&lobby.machines[&me]).drawn);
    let longest =
        |drawn: &[f32]| drawn.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f32::max);
    // It walks 1 a frame, and an error of 4 ticks is spread over 12 frames.
    assert!(longest(plain) > 3.0 && longest(smooth) < 1.5, "{plain:?} {smooth:?}");
    assert_eq!(smooth.last(), plain.last());
}

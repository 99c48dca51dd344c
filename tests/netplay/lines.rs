//! One machine's bad line is its own trouble, and a save hurts nobody.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use tickwork::netplay::{Line, Transport};
use tickwork::prelude::*;

use crate::game::game;
use crate::lobby::{Lobby, Machine, Settings, settings};
use crate::net::{Conditions, Port};

fn patient(settings: Settings) -> Settings {
    settings.timeout(Duration::from_secs(5))
}

/// Runs frames in which machines 0 and 1 never stand still for long, and keep 97% of their ticks.
fn run_undisturbed(lobby: &mut Lobby, frames: u32, mut meanwhile: impl FnMut(&mut Lobby, u32)) {
    let ticks = |lobby: &mut Lobby| [0, 1].map(|me| lobby.at(me).tick());
    let (before, mut earlier) = (ticks(lobby), ticks(lobby));
    for frame in 1..=frames {
        meanwhile(lobby, frame);
        lobby.run(1);
        if frame % 8 == 0 {
            let earlier = std::mem::replace(&mut earlier, ticks(lobby));
            assert!((0..2).all(|me| ticks(lobby)[me] > earlier[me]), "a stall by frame {frame}");
        }
    }
    let gains = [0, 1].map(|me| ticks(lobby)[me] - before[me]);
    assert!(gains.iter().all(|gain| 100 * gain >= 97 * u64::from(frames)), "{gains:?} of {frames}");
}

#[test]
fn a_distant_lossy_or_narrow_line_slows_nobody_and_loses_no_press() {
    let millis = Duration::from_millis;
    for line in [
        Line::default().latency(millis(200)),
        Line::default().latency(millis(30)).jitter(millis(120)).loss(0.3),
        Line::default().bandwidth(7_000, millis(800)),
    ] {
        let mut lobby = Lobby::playing(4, patient);
        lobby.net.wires().lines.set_line(3, line);
        lobby.run(240);
        let before = lobby.at(3).tick();
        run_undisturbed(&mut lobby, 900, |lobby, frame| {
            (0..4)
                .filter(|me| frame % 30 == 1 + u32::from(*me))
                .for_each(|me| lobby.at(me).tap(me));
        });
        assert!(lobby.at(3).tick() - before >= 885, "{line:?}: {}", lobby.at(3).tick() - before);
        assert_eq!(lobby.at(1).session.stats().input_delay(), 2);
        lobby.settle();
        assert_eq!(lobby.at(0).ledger().presses[..4], [30; 4]);
    }
}

#[test]
fn a_distant_machine_raises_its_own_input_delay_and_lowers_it_when_its_line_mends() {
    let mut lobby = Lobby::playing(3, patient);
    lobby.net.wires().lines.set_line(2, Line::default().latency(Duration::from_millis(150)));
    lobby.run(300);
    // Its round trip is 26 ticks, of which about 8 are predicted.
    let stats = lobby.at(2).session.stats();
    assert!((18..=21).contains(&stats.input_delay()) && stats.predicted_ticks() <= 9, "{stats:?}");
    lobby.net.wires().lines.set_line(2, Line::default());
    lobby.run(900);
    assert_eq!(lobby.at(2).session.stats().input_delay(), 2);
}

#[test]
fn guests_need_not_reach_each_other() {
    let mut lobby = Lobby::new(1, Conditions::GOOD);
    lobby.net.wires().cuts = vec![(1, 2), (2, 1)];
    (0..3).for_each(|me| lobby.open(me, settings(me, 0..3), Settings::connect));
    lobby.run(200);
    lobby.settle();
}

/// A router that can give its machine another port.
struct Router([Port; 2], Rc<Cell<usize>>);

impl Transport<u8> for Router {
    fn send(&mut self, to: &u8, packet: &[u8]) {
        self.0[self.1.get()].send(to, packet);
    }

    fn receive(&mut self) -> Option<(u8, Vec<u8>)> {
        self.0[self.1.get()].receive()
    }
}

#[test]
fn a_machine_whose_router_gives_it_another_port_plays_on() {
    for moved in [0, 2] {
        let mut lobby = Lobby::new(1, Conditions::GOOD);
        (0..3).for_each(|me| lobby.open(me, settings(me, 0..3), Settings::connect));
        let port = Rc::new(Cell::new(0));
        let router = Router([moved, 50].map(|at| lobby.net.port(at)), port.clone());
        let machine = lobby.at(moved);
        machine.session = settings(moved, 0..3).connect(&mut machine.app, router).unwrap();
        lobby.settle();
        port.set(1);
        lobby.at(moved).tap(moved);
        lobby.run(200);
        lobby.settle();
        assert_eq!(
            (lobby.at(1).changes(), lobby.at(1).ledger().presses[usize::from(moved)]),
            (vec![], 1)
        );
    }
}

#[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
struct Noise(Vec<u64>);

#[test]
fn a_save_is_compressed_sent_once_and_paced_behind_the_players_input() {
    // 400 kB that no compression can shorten, and as much that it can.
    const SIZE: u32 = 400_000;
    let world = || {
        let (mut app, mut dice) =
            (game().loadable::<Noise>().build().unwrap(), fastrand::Rng::with_seed(1));
        app.world_mut().spawn(Noise((0..SIZE / 8).map(|_| dice.u64(..)).collect()));
        app.world_mut().spawn(Noise(vec![u64::MAX; SIZE as usize / 8]));
        app
    };
    for (rate, queue) in [(125_000, 200), (125_000, 1_000), (60_000, 20), (625_000, 200)] {
        let mut lobby = Lobby::new(1, Conditions { delay: 3..=3, ..Conditions::GOOD });
        let open = |lobby: &mut Lobby, me, how| {
            let settings = patient(settings(me, 0..2.max(me + 1))).open_player(2);
            lobby.open_with(world(), me, settings, how);
        };
        (0..2).for_each(|me| open(&mut lobby, me, Settings::connect));
        lobby.run_until(Machine::has_started);
        lobby
            .net
            .wires()
            .lines
            .set_line(0, Line::default().bandwidth(rate, Duration::from_millis(queue)));
        lobby.run(60);
        open(&mut lobby, 2, Settings::join);
        lobby.net.wires().tape = Some(Vec::new());

        // Twice what the line needs, and two seconds.
        run_undisturbed(&mut lobby, 120 + 2 * 60 * SIZE / rate, |_, _| {});
        assert!(lobby.at(2).has_started(), "{rate}, {queue}: {:?}", lobby.at(2).events.last());
        let tape = lobby.net.wires().tape.take().unwrap();
        let sent: usize =
            tape.iter().filter(|it| (it.0, it.1) == (0, 2)).map(|it| it.2.len()).sum();
        // A line with hardly any queue shows that it is full only by dropping packets.
        let most = if queue < 50 { 5 * SIZE / 2 } else { 3 * SIZE / 2 };
        assert!(sent < most as usize, "{rate}, {queue}: {sent} bytes");
    }
}

#[test]
fn players_who_join_at_the_same_moment_all_get_in_and_stop_nobody() {
    let open = |settings: Settings| settings.open_player(2).open_player(3).open_player(4);
    let mut lobby = Lobby::playing(2, open);
    (2..5).for_each(|me| lobby.open(me, open(settings(me, [0, 1, me])), Settings::join));
    run_undisturbed(&mut lobby, 200, |_, _| {});
    lobby.settle();
    assert_eq!(lobby.at(4).session.players(), [0, 1, 2, 3, 4]);
}

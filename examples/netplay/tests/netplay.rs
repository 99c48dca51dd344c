//! Several processes, over UDP on loopback.

use std::path::Path;

use netplay::game::{self, Fighter, Move};
use netplay::host::{self, Outcome};
use netplay::party;
use netplay::peer::{FAULT_TICK, Fault, Report, TICKS};
use tickwork::prelude::*;

fn play(seed: u64, fault: Option<Fault>) -> Outcome {
    host::play(Path::new(env!("CARGO_BIN_EXE_netplay")), seed, fault).unwrap()
}

/// Runs the duel with no session, on what each machine says that its own player did. At each
/// tenth tick it must have the checksum that `witness` confirmed.
fn replay_offline(reports: &[Report; 2], witness: &Report, ticks: u64) -> App {
    let mut app = game::builder().headless().build().unwrap();
    for (tick, (first, second)) in (1..=ticks).zip(reports[0].inputs.iter().zip(&reports[1].inputs))
    {
        let input = app.world_mut().singleton_mut::<Input<Move>>();
        input.player_mut(0).set_next_tick(*first);
        input.player_mut(1).set_next_tick(*second);
        app.step(1);
        if tick % 10 == 0 {
            assert_eq!(witness.checksums[&tick].total(), app.checksum().unwrap(), "tick {tick}");
        }
    }
    assert_eq!(app.world().singleton::<EcsTime>().tick(), ticks);
    app
}

#[test]
fn two_processes_agree_with_each_other_and_with_an_offline_run_for_3000_ticks() {
    let Outcome { reports, traffic } = play(1, None);
    assert!(traffic.dropped > 100 && traffic.reordered > 100, "{traffic:?}");
    for report in &reports {
        assert_eq!(report.error, None);
        assert!(report.rollbacks >= 10, "only {} rollbacks", report.rollbacks);
    }
    assert!(reports[0].checksums == reports[1].checksums);

    let app = replay_offline(&reports, &reports[0], TICKS);
    let fighters: Vec<_> = app.world().query::<&Fighter>().collect();
    assert!(fighters.iter().all(|fighter| fighter.shots > 0), "{fighters:?}");
}

#[test]
fn a_planted_desync_is_detected_on_both_machines_and_named() {
    let Outcome { reports, .. } = play(2, Some(Fault::Desync));
    let honest = replay_offline(&reports, &reports[0], FAULT_TICK);
    let mut fighters = honest.world().query::<(Entity, &Fighter)>();
    let (wounded, _) = fighters.find(|(_, fighter)| fighter.player == 1).unwrap();

    for (report, rival) in reports.iter().zip([1, 0]) {
        let expected = format!(
            "desync with player {rival} in tick {FAULT_TICK}, in `misbehave`: `Fighter.wounds` of \
             entity {wounded:?} is "
        );
        assert!(
            report.error.as_ref().is_some_and(|it| it.starts_with(&expected)),
            "{:?}",
            report.error
        );
    }
}

#[test]
fn a_peer_that_vanishes_is_reported() {
    let Outcome { reports: [stayed, vanished], .. } = play(3, Some(Fault::Vanish));
    assert!(stayed.is_rival_silent);
    assert_eq!(stayed.error.as_deref(), Some("player 1 has left or stopped answering"));
    // The host has not waited for the silent player.
    assert!(stayed.tick > vanished.tick + 60, "at {} and {}", stayed.tick, vanished.tick);
}

#[test]
fn a_build_with_another_order_is_refused_before_any_tick() {
    let Outcome { reports, .. } = play(4, Some(Fault::Reorder));
    for (report, rival) in reports.iter().zip([1, 0]) {
        let error = report.error.as_deref().unwrap_or_default();
        assert!(error.starts_with(&format!("player {rival} has other systems")), "{error}");
        assert_eq!((report.tick, report.inputs.len()), (0, 0));
    }
}

#[test]
fn four_players_and_a_spectator_end_on_one_checksum_after_one_is_killed_and_rejoins() {
    let reports = party::host::play(Path::new(env!("CARGO_BIN_EXE_netplay"))).unwrap();
    assert_eq!(reports.len(), 5);
    let (checksum, _) = reports[0].split_once(',').unwrap();
    for report in &reports {
        let orders = report.strip_prefix(&format!("{checksum}, players [0, 1, 2, 3], orders ["));
        let (orders, _) = orders.and_then(|rest| rest.split_once(']')).expect(report);
        assert!(orders.split(", ").all(|count| count != "0"), "{report}");
    }
}

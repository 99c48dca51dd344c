//! Seeded matches in which everything happens at once.

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};

use fastrand::Rng;
use tickwork::netplay::SessionError;

use super::game::Key;
use super::lobby::{Lobby, Machine, Settings, settings};
use super::net::Conditions;

/// How long things keep happening. A match then plays on, under the same conditions, until it settles.
const FRAMES: u32 = 240;

struct Soak {
    lobby: Lobby,
    dice: Rng,
    /// The addresses below this are players', and the rest spectators'.
    players: u8,
    machines: u8,
    /// By machine number: the presses so far, and the tick at the latest.
    taps: BTreeMap<u8, (u32, u64)>,
    /// Whether a machine has gone or a link has been cut, which may rightly end others.
    has_trouble: bool,
    has_cuts: bool,
}

impl Soak {
    fn new(seed: u64) -> Self {
        let mut dice = Rng::with_seed(seed);
        let latency = dice.u32(..6);
        let conditions = Conditions {
            delay: latency..=latency + dice.u32(..6),
            loss: f64::from(dice.u8(..=3)) / 10.0,
            duplicates: dice.f64() / 10.0,
            damage: dice.f64() / 20.0,
        };
        let machines = 2 + u8::try_from(seed % 7).unwrap();
        let players = machines - u8::from(machines > 2 && dice.bool());
        let founders = dice.u8(2.max(players.saturating_sub(2))..=players);
        let lobby = Lobby::new(seed, conditions);
        let mut soak = Self {
            lobby,
            dice,
            players,
            machines,
            taps: BTreeMap::new(),
            has_trouble: false,
            has_cuts: false,
        };
        for me in 0..founders {
            let settings = soak.settings(me, founders);
            soak.lobby.open(me, settings, Settings::connect);
        }
        soak.lobby.run_until(Machine::has_started);
        soak
    }

    fn settings(&mut self, me: u8, listed: u8) -> Settings {
        let (delay, prediction) = [(2, 8), (0, 8), (3, 16), (8, 0)][self.dice.usize(..4)];
        let settings = settings(me, 0..listed).input_delay(delay).max_prediction(prediction);
        (0..self.players).fold(settings.max_spectators(1), Settings::open_player)
    }

    /// Now and then a machine goes, a link is cut, or a machine comes to an empty address.
    fn disturb(&mut self) {
        let address = self.dice.u8(..self.machines);
        let is_running =
            self.lobby.machines.get(&address).is_some_and(|machine| machine.error.is_none());
        match self.dice.u16(..1_000) {
            0..80 if !is_running => {
                let open = if address < self.players { Settings::join } else { Settings::spectate };
                let settings = self.settings(address, self.players);
                self.lobby.open(address, settings, open);
                return;
            }
            0..3 => self.lobby.kill(address),
            3..6 => _ = self.lobby.machines.remove(&address),
            6 => {
                self.lobby.net.wires().cuts.push((address, self.dice.u8(..self.machines)));
                self.has_cuts = true;
            }
            _ => return,
        }
        self.has_trouble = true;
    }

    fn act(&mut self) {
        for (&me, machine) in self.lobby.machines.range_mut(..self.players) {
            if machine.error.is_some() || !machine.has_started() {
                continue;
            }
            let (taps, latest) = self.taps.entry(machine.number).or_default();
            match self.dice.u16(..400) {
                // Two presses that wait for the same tick are one.
                0..20 if machine.tick() > *latest + 40 || *taps == 0 => {
                    machine.tap(me);
                    (*taps, *latest) = (*taps + 1, machine.tick());
                }
                20..40 => machine.controls(me).set_axis(Key::Steer, self.dice.f32()),
                40..70 => machine.send_note(me, vec![1; self.dice.usize(..100)]).unwrap(),
                70 => machine.send_note(me, vec![2; self.dice.usize(..16_000)]).unwrap(),
                _ => {}
            }
        }
    }

    fn play(&mut self) {
        for _ in 0..FRAMES {
            self.disturb();
            self.act();
            self.lobby.run(1);
        }
        self.lobby.finish();

        let running = || self.lobby.machines.iter().filter(|(_, machine)| machine.error.is_none());
        for (&me, machine) in running().filter(|(me, _)| **me < self.players) {
            let taps = self.taps.get(&machine.number).map_or(0, |(taps, _)| *taps);
            assert_eq!(machine.ledger().presses[usize::from(me)], taps);
        }
        let has_started = |address| self.lobby.machines[&address].has_started();
        let still_playing = running().filter(|(me, _)| **me < self.players).count();
        for (address, error) in self.lobby.errors() {
            let is_right = match error {
                _ if self.has_cuts => true,
                // Two who join at the same moment may be admitted before they have heard of each other.
                SessionError::CannotJoin { .. } | SessionError::Removed => !has_started(address),
                SessionError::Disconnected { .. } => {
                    self.has_trouble && (still_playing == 0 || !has_started(address))
                }
                _ => false,
            };
            assert!(is_right, "machine {address}: {error}");
        }
    }
}

/// Plays every second match. There are 14 in all, unless `TICKWORK_SOAK_MATCHES` gives a number.
fn soak(first_seed: u64) {
    let total = std::env::var("TICKWORK_SOAK_MATCHES").map_or(14, |text| {
        text.trim().parse().expect("TICKWORK_SOAK_MATCHES is not a whole number")
    });
    let seeds = (first_seed..total).step_by(2);
    let (matches, mut finished, mut joins, mut departures) = (seeds.clone().count(), 0, 0, 0);
    for seed in seeds {
        let mut soak = Soak::new(seed);
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| soak.play()));
        assert!(outcome.is_ok(), "seed {seed} failed, with the errors {:?}", soak.lobby.errors());
        if let Some(machine) = soak.lobby.machines.values().find(|machine| machine.error.is_none())
        {
            let changes = &machine.ledger().changes;
            let joined = changes.iter().filter(|(.., has_joined)| *has_joined).count();
            (finished, joins, departures) =
                (finished + 1, joins + joined, departures + changes.len() - joined);
        }
    }
    println!(
        "{finished} of {matches} matches played to the end, with {joins} joins and {departures} departures"
    );
    assert!(2 * finished > matches && 2 * joins > matches && 3 * departures > matches);
}

// In two halves, which run side by side.
#[test]
fn random_matches_with_even_seeds_end_with_equal_checksums_or_a_clear_error() {
    soak(0);
}

#[test]
fn random_matches_with_odd_seeds_do_too() {
    soak(1);
}

//! Seeded matches in which everything happens at once.

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::time::Duration;

use fastrand::Rng;
use tickwork::netplay::{HostLimits, Line, SessionError, Ticket};

use crate::game::Key;
use crate::lobby::{Lobby, Machine, Open, Settings, hosted, settings};
use crate::net::Conditions;

/// How long things keep happening. A match then plays on, under the same conditions, until it settles.
const FRAMES: u32 = 480;

struct Soak {
    lobby: Lobby,
    dice: Rng,
    /// The addresses below this are players', and the rest spectators'.
    players: u8,
    machines: u8,
    founders: u8,
    /// By address, for a match with a dedicated host.
    tickets: Option<Vec<Ticket>>,
    /// By machine number, the presses so far.
    taps: BTreeMap<u8, u32>,
    /// Whether a machine has gone, and whether the network has been cut. Both may rightly end others.
    has_departures: bool,
    has_cuts: bool,
    hosts_lost: usize,
    splits: usize,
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
        let (lobby, is_dedicated) = (Lobby::new(seed, conditions), seed % 4 == 3);
        let mut soak = Self {
            lobby: if is_dedicated { lobby.with_host(HostLimits::default()) } else { lobby },
            dice,
            players,
            machines,
            founders,
            tickets: is_dedicated.then(|| (0..machines).map(|_| Ticket::random()).collect()),
            taps: BTreeMap::new(),
            has_departures: false,
            has_cuts: false,
            hosts_lost: 0,
            splits: 0,
        };
        (0..founders).for_each(|me| soak.open(me, founders, Settings::connect));
        soak.lobby.run_until(Machine::has_started);
        soak
    }

    fn open(&mut self, me: u8, listed: u8, open: Open) {
        let (delay, prediction) = [(2, 8), (0, 8), (3, 16), (8, 0)][self.dice.usize(..4)];
        let settings = match &self.tickets {
            None => settings(me, 0..listed),
            Some(_) if me >= self.players => hosted(self.founders),
            Some(tickets) => {
                hosted(self.founders).local_player(me).ticket(tickets[usize::from(me)])
            }
        };
        // A machine that a dedicated host had dropped would come back by itself, without its last orders.
        let timeout = Duration::from_secs(if self.tickets.is_some() { 30 } else { 2 });
        let settings = settings.input_delay(delay).max_prediction(prediction).timeout(timeout);
        let settings = (0..self.players).fold(settings.max_spectators(1), Settings::open_player);
        self.lobby.open(me, settings, open);
    }

    fn running(&self) -> impl Iterator<Item = (u8, &Machine)> {
        self.lobby
            .machines
            .iter()
            .filter(|it| !it.1.session.is_over())
            .map(|(at, machine)| (*at, machine))
    }

    /// Now and then a machine comes or goes, a line becomes slow, or the network is cut or healed.
    fn disturb(&mut self) {
        let address = self.dice.u8(..self.machines);
        let is_running = self.running().any(|(at, _)| at == address);
        let is_among_peers = self.tickets.is_none();
        match self.dice.u16(..2_000) {
            0..160 if !is_running => {
                let open = if address < self.players { Settings::join } else { Settings::spectate };
                self.open(address, self.players, open);
            }
            0..3 => self.depart(address, Lobby::kill),
            3..6 => self.depart(address, |lobby, at| _ = lobby.machines.remove(&at)),
            6..9 if is_among_peers => {
                let oldest =
                    self.running().min_by_key(|(_, machine)| machine.number).map(|it| it.0);
                self.hosts_lost += 1;
                self.depart(oldest.unwrap_or(0), Lobby::kill);
            }
            26 if is_among_peers => {
                self.lobby.net.wires().cuts.push((address, self.dice.u8(..self.machines)));
                self.has_cuts = true;
            }
            9..12 => {
                self.lobby.net.wires().lines.split((0..self.machines).filter(|_| self.dice.bool()));
                (self.has_cuts, self.splits) = (true, self.splits + 1);
            }
            12..18 => self.lobby.net.wires().lines.split([]),
            18..26 => {
                let line = Line::default().latency(Duration::from_millis(self.dice.u64(..150)));
                let line =
                    line.bandwidth(self.dice.u32(80_000..300_000), Duration::from_millis(300));
                self.lobby.net.wires().lines.set_line(address, line);
            }
            _ => {}
        }
    }

    fn depart(&mut self, address: u8, how: fn(&mut Lobby, u8)) {
        how(&mut self.lobby, address);
        self.has_departures = true;
    }

    fn act(&mut self, frame: u32) {
        for (&me, machine) in self.lobby.machines.range_mut(..self.players) {
            if machine.error.is_some() || !machine.has_started() {
                continue;
            }
            match self.dice.u16(..400) {
                // Its first note tells the ticks which machine the player's presses come from.
                _ if machine.notes_sent == 0 && frame.is_multiple_of(3) => {
                    machine.send_note(me, Vec::new()).unwrap();
                }
                _ if machine.notes_sent == 0 => {}
                // Within three frames a tick falls due, so each press is one of its own.
                0..60 if frame.is_multiple_of(3) => {
                    machine.tap(me);
                    *self.taps.entry(machine.number).or_default() += 1;
                }
                60..80 => machine.controls(me).set_axis(Key::Steer, self.dice.f32()),
                80..110 => machine.send_note(me, vec![1; self.dice.usize(..100)]).unwrap(),
                110 => machine.send_note(me, vec![2; self.dice.usize(..8_000)]).unwrap(),
                _ => {}
            }
        }
    }

    fn play(&mut self) {
        for frame in 0..FRAMES {
            self.disturb();
            self.act(frame);
            self.lobby.run(1);
        }
        if self.tickets.is_some() {
            self.lobby.net.wires().lines.split([]);
        }
        // Each machine gets the time to find out whether its side plays on.
        self.lobby.run(if self.has_cuts || self.has_departures { 900 } else { 0 });
        self.lobby.finish();

        let mut games: Vec<_> =
            self.running().map(|(_, machine)| machine.session.players()).collect();
        games.dedup();
        assert!(games.len() <= 1, "there are several games: {games:?}");
        for (me, machine) in self.running().filter(|(me, _)| *me < self.players) {
            let presses = machine.ledger().presses_by_machine.get(&machine.number);
            assert_eq!(presses, self.taps.get(&machine.number), "the presses of {me}");
        }
        let is_over = !self.running().any(|(me, _)| me < self.players);
        for (address, error) in self.lobby.errors() {
            let is_outside =
                address >= self.players || !self.lobby.machines[&address].has_started();
            let is_right = match error {
                SessionError::Disconnected { .. }
                | SessionError::Removed
                | SessionError::CannotJoin { .. }
                | SessionError::HostLost => {
                    self.has_cuts || (self.has_departures && (is_over || is_outside))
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
    let (mut hosts_lost, mut splits) = (0, 0);
    for seed in seeds {
        let mut soak = Soak::new(seed);
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| soak.play()));
        assert!(outcome.is_ok(), "seed {seed} failed, with the errors {:?}", soak.lobby.errors());
        (hosts_lost, splits) = (hosts_lost + soak.hosts_lost, splits + soak.splits);
        if let Some(machine) = soak.lobby.machines.values().find(|it| !it.session.is_over()) {
            #[cfg(feature = "physics")]
            assert!(
                machine.app.world().singleton::<crate::game::bodies::Bumps>().0 > 5,
                "seed {seed}"
            );
            let changes = &machine.ledger().changes;
            let joined = changes.iter().filter(|(.., has_joined)| *has_joined).count();
            (finished, joins, departures) =
                (finished + 1, joins + joined, departures + changes.len() - joined);
        }
    }
    println!(
        "{finished} of {matches} matches played to the end, with {joins} joins, {departures} departures, \
         {hosts_lost} crashes of the host and {splits} splits"
    );
    assert!(2 * finished > matches && 2 * joins > matches && 3 * departures > matches);
    assert!(hosts_lost > 0 && splits > 0);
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

//! Machines that come and go in one process. Unless a test says otherwise, player `n` is at address `n`.

use std::collections::BTreeMap;
use std::time::Duration;

use tickwork::Controls;
use tickwork::netplay::{
    Host, HostLimits, SendError, Session, SessionBuilder, SessionError, SessionEvent,
};
use tickwork::prelude::*;

use crate::game::{Destroy, Key, Ledger, Note, Screen, game};
use crate::net::{Conditions, Net, Port};

pub const STEP: f64 = 1.0 / 60.0;
/// With the half second before it starts, this is 90 frames.
pub const TIMEOUT: Duration = Duration::from_secs(1);

pub type Settings = SessionBuilder<Key, u8>;
/// `connect`, `join` or `spectate`.
pub type Open = fn(Settings, &mut App, Port) -> Result<Session<Key, u8>, SessionError>;

/// The settings of the machine at address `me`, which plays if that is one of `players`.
pub fn settings(me: u8, players: impl IntoIterator<Item = u8>) -> Settings {
    let settings = Session::builder().orders::<Note>().orders::<Destroy>().timeout(TIMEOUT);
    players.into_iter().fold(settings, |settings, player| {
        if player == me {
            settings.local_player(me)
        } else {
            settings.remote_player(player, player)
        }
    })
}

/// The address of a dedicated host or a referee.
pub const HOST: u8 = 100;

/// The settings of a machine that comes to the dedicated host, for a match that `players` start.
pub fn hosted(players: u8) -> Settings {
    settings(0, []).host(HOST).players(players)
}

pub struct Machine {
    pub app: App,
    pub session: Session<Key, u8>,
    pub events: Vec<SessionEvent>,
    pub error: Option<SessionError>,
    /// Different for each machine that the lobby has had.
    pub number: u8,
    pub notes_sent: u32,
}

impl Machine {
    pub fn frame(&mut self, delta: f64) {
        self.error = self.session.tick_fixed(&mut self.app, delta).err();
        self.events.extend(self.session.events());
    }

    pub fn send_note(&mut self, player: u8, padding: Vec<u8>) -> Result<(), SendError> {
        let note = Note { player, machine: self.number, serial: self.notes_sent, padding };
        self.session.send(player, note).map(|()| self.notes_sent += 1)
    }

    pub fn controls(&mut self, player: u8) -> &mut Controls<Key> {
        self.app.world_mut().singleton_mut::<Input<Key>>().player_mut(player)
    }

    pub fn tap(&mut self, player: u8) {
        self.controls(player).press(Key::Fire);
        self.controls(player).release(Key::Fire);
    }

    pub fn time(&mut self) -> &mut EcsTime {
        self.app.world_mut().singleton_mut()
    }

    pub fn tick(&self) -> u64 {
        self.app.world().singleton::<EcsTime>().tick()
    }

    pub fn ledger(&self) -> &Ledger {
        self.app.world().singleton()
    }

    pub fn screen(&self) -> &Screen {
        self.app.world().singleton()
    }

    pub fn has_started(&self) -> bool {
        self.events.contains(&SessionEvent::Started)
    }

    pub fn rollbacks(&self) -> Vec<u32> {
        let depth = |event: &SessionEvent| match *event {
            SessionEvent::RolledBack { ticks, .. } => Some(ticks),
            _ => None,
        };
        self.events.iter().filter_map(depth).collect()
    }

    /// Who has joined (`true`) or left, as its ticks heard it.
    pub fn changes(&self) -> Vec<(u8, bool)> {
        self.ledger().changes.iter().map(|&(_, player, has_joined)| (player, has_joined)).collect()
    }

    pub fn message(&self) -> String {
        self.error.as_ref().map(ToString::to_string).unwrap_or_default()
    }
}

pub struct Lobby {
    pub net: Net,
    /// By address.
    pub machines: BTreeMap<u8, Machine>,
    pub host: Option<(Host<u8>, Port)>,
    opened: u8,
}

impl Lobby {
    pub fn new(seed: u64, conditions: Conditions) -> Self {
        Self { net: Net::new(seed, conditions), machines: BTreeMap::new(), host: None, opened: 0 }
    }

    pub fn with_host(mut self, limits: HostLimits) -> Self {
        self.host = Some((Host::new(limits), self.net.port(HOST)));
        self
    }

    /// A match that has started, with one machine for each player.
    pub fn playing(players: u8, adjust: impl Fn(Settings) -> Settings) -> Self {
        let mut lobby = Self::new(1, Conditions::GOOD);
        for me in 0..players {
            lobby.open(me, adjust(settings(me, 0..players)), Settings::connect);
        }
        lobby.run_until(Machine::has_started);
        lobby.run(20);
        lobby
    }

    pub fn open(&mut self, address: u8, settings: Settings, open: Open) {
        self.open_with(game().build().unwrap(), address, settings, open);
    }

    pub fn open_with(&mut self, mut app: App, address: u8, settings: Settings, open: Open) {
        let session = open(settings, &mut app, self.net.port(address)).unwrap();
        let (events, number) = (Vec::new(), self.opened);
        self.opened += 1;
        self.machines
            .insert(address, Machine { app, session, events, error: None, number, notes_sent: 0 });
    }

    pub fn at(&mut self, address: u8) -> &mut Machine {
        self.machines.get_mut(&address).unwrap()
    }

    /// Ends a machine without its saying goodbye.
    pub fn kill(&mut self, address: u8) {
        let cuts = self.net.wires().cuts.clone();
        self.net.wires().isolate(address);
        self.machines.remove(&address);
        self.net.wires().cuts = cuts;
    }

    pub fn run(&mut self, frames: u32) {
        (0..frames).for_each(|_| self.frame(STEP));
    }

    /// The network's time moves on by a step, whatever the delta.
    pub fn frame(&mut self, delta: f64) {
        self.net.wires().next_frame();
        if let Some((host, port)) = &mut self.host {
            host.update(port, Duration::from_secs_f64(delta));
        }
        self.machines.values_mut().for_each(|machine| machine.frame(delta));
    }

    /// Runs until every machine has either got there or ended.
    #[track_caller]
    pub fn run_until(&mut self, done: impl Fn(&Machine) -> bool) {
        for _ in 0..3_000 {
            if self.machines.values().all(|machine| machine.session.is_over() || done(machine)) {
                return;
            }
            self.run(1);
        }
        let sessions: Vec<_> =
            self.machines.iter().map(|(at, machine)| (at, &machine.session)).collect();
        panic!("it never happened: {sessions:?}");
    }

    /// Plays on until all that has been fed is confirmed, and checks that the machines which have not
    /// ended agree, and have had every order of each other's once.
    #[track_caller]
    pub fn finish(&mut self) {
        self.run_until(Machine::has_started);
        // What was fed may still be on its way through a slow line.
        let has_all_orders = |lobby: &Self| {
            let running = || lobby.machines.values().filter(|it| !it.session.is_over());
            running().all(|sender| {
                let count = |it: &Machine| it.ledger().notes.next.get(&sender.number).copied();
                running().all(|machine| count(machine).unwrap_or(0) >= sender.notes_sent)
            })
        };
        for _ in 0..3_000 {
            if !has_all_orders(self) {
                self.run(1);
            }
        }
        let latest = self.machines.values().map(Machine::tick).max().unwrap_or(0);
        let mut target = (latest + 60).next_multiple_of(10);
        let mut checksums = BTreeMap::new();
        for frame in 0.. {
            let mut running = self.machines.iter().filter(|(_, it)| !it.session.is_over());
            for (&address, machine) in running.clone() {
                match machine.session.checksums(target) {
                    Some(sums) => _ = checksums.entry(address).or_insert(sums.total()),
                    // A spectator has loaded a save from after the target.
                    None if machine.session.confirmed_tick() >= target
                        && !checksums.contains_key(&address) =>
                    {
                        target += 20;
                        checksums.clear();
                    }
                    None => {}
                }
            }
            if running.all(|(address, _)| checksums.contains_key(address)) {
                break;
            }
            assert!(frame < 3_000, "the match stalled before tick {target}");
            self.run(1);
        }

        checksums.retain(|address, _| !self.machines[address].session.is_over());
        assert!(checksums.values().min() == checksums.values().max(), "{checksums:?}");
        let running = || self.machines.values().filter(|it| !it.session.is_over());
        for machine in running() {
            for notes in [&machine.ledger().notes, &machine.ledger().slow_notes] {
                assert_eq!(notes.faults, 0);
                for sender in running() {
                    assert_eq!(
                        notes.next.get(&sender.number).copied().unwrap_or(0),
                        sender.notes_sent
                    );
                }
            }
        }
    }

    /// Like `finish`, where no machine may end.
    #[track_caller]
    pub fn settle(&mut self) {
        self.finish();
        assert!(
            self.machines.values().all(|machine| !machine.session.is_over()),
            "{:?}",
            self.errors()
        );
    }

    pub fn errors(&self) -> Vec<(u8, SessionError)> {
        self.machines
            .iter()
            .filter_map(|(&at, machine)| Some((at, machine.error.clone()?)))
            .collect()
    }
}

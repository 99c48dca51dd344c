//! Several machines in one process, playing a game that counts what it is given.

use std::thread;
use std::time::Duration;

use tickwork::netplay::{Session, SessionBuilder, SessionError, SessionEvent};
use tickwork::prelude::*;
use tickwork::{AppBuilder, Controls};

use crate::memory::Network;

pub const STEP: f64 = 1.0 / 60.0;

#[derive(Action, Clone, Copy, Debug)]
pub enum Key {
    Tap,
    Look,
    Slow,
}

/// What the ticks have had from each player.
#[singleton]
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Tally {
    pub presses: [u32; 3],
    pub held: [u32; 3],
    pub motion: [f32; 3],
}

/// How many presses a frame reader has been told of.
#[singleton(transient)]
#[derive(Default)]
pub struct Clicks(pub u32);

/// The tick on which the game pauses itself, and that on which this machine alone miscounts.
#[singleton(transient)]
#[derive(Default)]
pub struct Script {
    pub pause: u64,
    pub miscount: u64,
}

#[derive(Event, Clone)]
struct Clicked;

#[system(group = FixedStep)]
fn count(tally: &mut Tally, input: &Input<Key>, clicked: &mut EventWriter<Clicked>) {
    for (at, controls) in (0..3).map(|player| input.player(player)).enumerate() {
        tally.presses[at] += u32::from(controls.just_pressed(Key::Tap));
        tally.held[at] += u32::from(controls.held(Key::Tap));
        tally.motion[at] += controls.motion(Key::Look);
    }
    if input.player(0).just_pressed(Key::Tap) {
        clicked.send(Clicked);
    }
}

#[system(group = Physics)]
fn follow_script(script: &mut Script, time: &mut EcsTime, miscounts: &mut Local<u32>) {
    if time.tick() == script.pause {
        time.set_paused(true);
    }
    **miscounts += u32::from(time.tick() == script.miscount);
}

#[system(group = Contacts)]
fn change_rate(config: &mut FixedConfig, input: &Input<Key>) {
    if input.player(1).just_pressed(Key::Slow) {
        config.set_hz(30.0);
    }
}

#[system]
fn hear(clicks: &mut Clicks, clicked: &mut EventReader<Clicked>) {
    clicked.read().for_each(|_| clicks.0 += 1);
}

pub fn game() -> AppBuilder {
    App::builder().only(module_path!())
}

pub type Settings = SessionBuilder<Key, u8>;

/// The settings of one machine, given the machine of each player.
pub fn seating(machine: u8, seats: &[u8]) -> Settings {
    (0..).zip(seats).fold(Session::builder(), |settings, (player, &seat)| {
        if seat == machine {
            settings.local_player(player)
        } else {
            settings.remote_player(player, seat)
        }
    })
}

pub struct Machine {
    pub app: App,
    pub session: Session<Key, u8>,
    pub events: Vec<SessionEvent>,
    pub error: Option<SessionError>,
}

impl Machine {
    pub fn frame(&mut self, delta: f64) {
        self.error = self.session.tick_fixed(&mut self.app, delta).err();
        self.events.extend(self.session.events());
    }

    pub fn controls(&mut self, player: u8) -> &mut Controls<Key> {
        self.app.world_mut().singleton_mut::<Input<Key>>().player_mut(player)
    }

    pub fn tap(&mut self, player: u8) {
        self.controls(player).press(Key::Tap);
        self.controls(player).release(Key::Tap);
    }

    pub fn time(&mut self) -> &mut EcsTime {
        self.app.world_mut().singleton_mut()
    }

    pub fn tick(&self) -> u64 {
        self.app.world().singleton::<EcsTime>().tick()
    }

    pub fn tally(&self) -> &Tally {
        self.app.world().singleton()
    }

    pub fn rollbacks(&self) -> usize {
        self.events.iter().filter(|event| matches!(event, SessionEvent::RolledBack { .. })).count()
    }

    pub fn desyncs(&self) -> Vec<u64> {
        let tick = |event: &SessionEvent| match *event {
            SessionEvent::Desync { tick, .. } => Some(tick),
            _ => None,
        };
        self.events.iter().filter_map(tick).collect()
    }
}

pub struct Table<const N: usize> {
    pub network: Network,
    pub machines: [Machine; N],
}

impl Table<2> {
    /// Two machines with a player each, 4 frames apart, that have started.
    pub fn pair(settings: impl Fn(Settings) -> Settings) -> Self {
        Self::new([0, 1].map(|me| (game().build().unwrap(), settings(seating(me, &[0, 1])))))
            .started()
    }
}

impl<const N: usize> Table<N> {
    pub fn new(machines: [(App, Settings); N]) -> Self {
        let network = Network::default();
        network.wires().latency = 4;
        let mut addresses = 0..;
        let machines = machines.map(|(mut app, settings)| {
            let socket = network.socket(addresses.next().unwrap());
            let session = settings.start(&mut app, socket).unwrap();
            Machine { app, session, events: Vec::new(), error: None }
        });
        Self { network, machines }
    }

    pub fn started(mut self) -> Self {
        self.run_until(|machine| machine.events.contains(&SessionEvent::Started));
        self
    }

    pub fn frame(&mut self, delta: f64) {
        self.network.wires().now += 1;
        self.machines.iter_mut().for_each(|machine| machine.frame(delta));
    }

    pub fn run(&mut self, frames: u32) {
        (0..frames).for_each(|_| self.frame(STEP));
    }

    #[track_caller]
    pub fn run_until(&mut self, done: impl Fn(&Machine) -> bool) {
        for _ in 0..1_000 {
            if self.machines.iter().all(&done) {
                return;
            }
            let before = self.machines.each_ref().map(Machine::tick);
            self.frame(STEP);
            // GGRS may have to send something again, which it does after 200 ms of real time.
            if self.machines.each_ref().map(Machine::tick) == before {
                thread::sleep(Duration::from_millis(2));
            }
        }
        panic!("it never happened: {:?}", self.machines.each_ref().map(|m| &m.session));
    }

    /// Plays on until all that has been fed is confirmed, and checks that the machines agree.
    #[track_caller]
    pub fn settle(&mut self) {
        let target = self.machines.iter().map(Machine::tick).max().unwrap() + 60;
        self.run_until(|machine| machine.session.confirmed_tick() >= target);
        for machine in &self.machines {
            assert_eq!((&machine.error, machine.desyncs()), (&None, Vec::new()));
        }
    }
}

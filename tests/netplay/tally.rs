//! A game that counts the input that it is given.

use tickwork::AppBuilder;
use tickwork::prelude::*;

use crate::game::Key;
use crate::lobby::{Lobby, Machine, Settings, settings};
use crate::net::Conditions;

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
        tally.presses[at] += u32::from(controls.just_pressed(Key::Fire));
        tally.held[at] += u32::from(controls.held(Key::Fire));
        tally.motion[at] += controls.motion(Key::Steer);
    }
    if input.player(0).just_pressed(Key::Fire) {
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

impl Machine {
    pub fn tally(&self) -> &Tally {
        self.app.world().singleton()
    }
}

/// Machines that have yet to meet, 4 frames apart.
pub fn table(machines: impl IntoIterator<Item = (AppBuilder, Settings)>) -> Lobby {
    let mut lobby = Lobby::new(1, Conditions::GOOD);
    for (me, (game, settings)) in (0..).zip(machines) {
        lobby.open_with(game.build().unwrap(), me, settings, Settings::connect);
    }
    lobby
}

/// Two machines with a player each, that have started and found their pace.
pub fn pair(adjust: impl Fn(Settings) -> Settings) -> Lobby {
    started(table([0, 1].map(|me| (game(), adjust(settings(me, 0..2))))))
}

pub fn started(mut lobby: Lobby) -> Lobby {
    lobby.run_until(Machine::has_started);
    lobby.run(60);
    lobby
}

//! A game that has only orders, and the machines that play it.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fs, mem, thread};

use serde::{Deserialize, Serialize};
use tickwork::netplay::server::{Server, ServerBuilder, ServerLimits};
use tickwork::netplay::{Session, SessionBuilder, SessionError, SessionEvent};
use tickwork::prelude::*;

pub const CODE: &str = "K7QX-29MB";

#[derive(Event, Clone, Serialize, Deserialize)]
#[event(input)]
pub struct Say(pub String);

/// All that has been said, as `player: words`.
#[singleton]
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Chat(pub Vec<String>);

#[system(group = FixedStep)]
fn note(chat: &mut Chat, orders: &mut EventReader<Say>) {
    let line = |(player, Say(words)): (Option<u8>, Say)| format!("{}: {words}", player.unwrap());
    chat.0.extend(orders.read_with_player().map(line));
}

pub fn new_app() -> App {
    App::builder().only(module_path!()).build().unwrap()
}

pub fn rules() -> SessionBuilder<()> {
    Session::builder().orders::<Say>().max_spectators(1)
}

pub fn on_loopback() -> ServerBuilder {
    Server::builder().bind(([127, 0, 0, 1], 0).into())
}

pub fn server_with(limits: ServerLimits) -> Server {
    on_loopback().limits(limits).start().unwrap()
}

/// The socket and the key in a server's address.
pub fn split(address: &str) -> (SocketAddr, &str) {
    let (socket, key) = address.split_once('#').unwrap_or((address, ""));
    (socket.parse().unwrap(), key)
}

/// The value on a page of metrics, or 0 if the page does not have it yet.
pub fn metric(page: &str, name: &str) -> u64 {
    let value = page.lines().find_map(|line| line.strip_prefix(&format!("tickwork_{name} ")));
    value.map_or(0, |value| value.parse().unwrap())
}

pub fn empty_folder(name: &str) -> PathBuf {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("server").join(name);
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// Calls `holds` about once a frame until it does.
#[track_caller]
pub fn wait_until(mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_mins(1), "it never happened");
        thread::sleep(Duration::from_millis(15));
    }
}

pub struct Machine {
    pub app: App,
    pub session: Session<()>,
    pub events: Vec<SessionEvent>,
    pub error: Option<SessionError>,
    last_frame: Instant,
}

impl Machine {
    pub fn new(open: impl FnOnce(&mut App) -> Result<Session<()>, SessionError>) -> Self {
        let mut app = new_app();
        let session = open(&mut app).unwrap();
        Self { app, session, events: Vec::new(), error: None, last_frame: Instant::now() }
    }

    pub fn open(address: &str, code: &str) -> Self {
        Self::new(|app| rules().open_room(app, address, code))
    }

    pub fn enter(address: &str, code: &str) -> Self {
        Self::new(|app| rules().enter(app, address, code))
    }

    pub fn run_frame(&mut self) {
        let now = Instant::now();
        let delta = now - mem::replace(&mut self.last_frame, now);
        if self.error.is_none() {
            self.error = self.session.tick_fixed(&mut self.app, delta).err();
            self.events.extend(self.session.events());
        }
    }

    pub fn has_started(&self) -> bool {
        self.events.contains(&SessionEvent::Started)
    }

    pub fn chat(&self) -> &[String] {
        &self.app.world().singleton::<Chat>().0
    }

    /// Sends an order, and returns the line that it will make in the chat.
    pub fn say(&mut self, words: &str) -> String {
        let player = self.session.local_players()[0];
        self.session.send(player, Say(words.to_owned())).unwrap();
        format!("{player}: {words}")
    }

    /// Runs frames until the session ends, and returns what it says.
    #[track_caller]
    pub fn ending(&mut self) -> String {
        wait_until(|| {
            self.run_frame();
            self.error.is_some()
        });
        self.error.as_ref().unwrap().to_string()
    }

    /// Runs frames until the server has given it a seat.
    #[track_caller]
    pub fn seated(mut self) -> Self {
        play_until(std::slice::from_mut(&mut self), |it| !it.session.local_players().is_empty());
        self
    }
}

/// Runs frames until the condition holds for each machine. None of their sessions may end.
#[track_caller]
pub fn play_until(machines: &mut [Machine], holds: impl Fn(&Machine) -> bool) {
    wait_until(|| {
        machines.iter_mut().for_each(Machine::run_frame);
        assert_eq!(machines.iter().find_map(|it| it.error.as_ref()), None);
        machines.iter().all(&holds)
    });
}

/// Two players in a match that has started.
#[track_caller]
pub fn pair(address: &str, code: &str) -> Vec<Machine> {
    let mut machines = vec![Machine::open(address, code).seated(), Machine::enter(address, code)];
    play_until(&mut machines, Machine::has_started);
    machines
}

/// Shows that a match runs: what the first machine says reaches all.
#[track_caller]
pub fn assert_heard(machines: &mut [Machine], words: &str) {
    let line = machines[0].say(words);
    play_until(machines, |machine| machine.chat().contains(&line));
}

#[track_caller]
pub fn assert_says(text: &str, words: &str) {
    assert!(text.contains(words), "{text:?} lacks {words:?}");
}

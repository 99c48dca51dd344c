//! One player's process: a session, a bot at the controls, and a report for the host.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::net::SocketAddr;
use std::str::FromStr;
use std::time::{Duration, Instant};
use std::{fmt, thread};

use serde::{Deserialize, Serialize};
use tickwork::netplay::{Session, SessionEvent, UdpTransport};
use tickwork::{App, Checksums, Controls, EcsTime, Input, PlayerInput};

use crate::Result;
use crate::game::{self, Glitch, Journal, Move};

/// The length of a match.
pub const TICKS: u64 = 3_000;
/// When a [`Fault`] strikes.
pub const FAULT_TICK: u64 = 505;
/// The game runs this many times faster than life.
const SPEED: u32 = 16;
/// In real time. It is generous, since a busy machine can starve a process that is alive.
const TIMEOUT: Duration = Duration::from_secs(4);
const NAP: Duration = Duration::from_millis(1);

/// Something to go wrong on one machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Its simulation goes its own way.
    Desync,
    /// Its process ends, without a word to the other.
    Vanish,
    /// Its systems run in another order.
    Reorder,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl FromStr for Fault {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let known = [Self::Desync, Self::Vanish, Self::Reorder];
        let fault = known.into_iter().find(|fault| fault.to_string() == text);
        fault.ok_or_else(|| format!("`{text}` is no fault; use desync, vanish or reorder"))
    }
}

/// What one machine saw of a match.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// What its own player did, for each tick from the first.
    pub inputs: Vec<PlayerInput<Move>>,
    /// Of every tenth tick, once it was confirmed.
    pub checksums: BTreeMap<u64, Checksums>,
    /// How often it rolled back.
    pub rollbacks: u32,
    /// Whether the other was silent when this was written.
    pub is_rival_silent: bool,
    /// The app's tick when this was written.
    pub tick: u64,
    /// Why the session ended early, if it did.
    pub error: Option<String>,
}

struct Peer {
    player: u8,
    app: App,
    session: Session<Move>,
    bot: fastrand::Rng,
    last_frame: Instant,
    report: Report,
}

/// Plays a match, writes the [`Report`] to standard output, and stays until standard input closes.
///
/// # Errors
/// If the match cannot be set up, or the host is gone.
pub fn run(player: u8, rival: SocketAddr, fault: Option<Fault>) -> Result<()> {
    let dismissal = thread::spawn(|| io::copy(&mut io::stdin(), &mut io::sink()));
    let mut peer = Peer::new(player, rival, fault)?;
    let last_tick = if fault == Some(Fault::Vanish) { FAULT_TICK } else { TICKS };
    // Nobody waits for a silent rival, so the last tick may come before the timeout does.
    let goes_on =
        |peer: &Peer| peer.session.confirmed_tick() < last_tick || peer.report.is_rival_silent;
    while goes_on(&peer) && peer.report.error.is_none() {
        if dismissal.is_finished() {
            return Err("standard input closed during the match".into());
        }
        peer.frame();
    }
    io::stdout().write_all(&postcard::to_allocvec_cobs(peer.finish_report())?)?;
    io::stdout().flush()?;
    if fault == Some(Fault::Vanish) {
        // Dropping the session would say goodbye.
        std::process::exit(0);
    }
    // The rival may yet need packets that were lost on the way.
    while !dismissal.is_finished() {
        peer.frame();
    }
    Ok(())
}

impl Peer {
    fn new(player: u8, rival: SocketAddr, fault: Option<Fault>) -> Result<Self> {
        let mut app = match fault {
            Some(Fault::Desync) => game::builder().singleton(Glitch(Some(FAULT_TICK))),
            Some(Fault::Reorder) => game::builder().order::<game::record, game::slide>(),
            Some(Fault::Vanish) | None => game::builder(),
        }
        .build()?;
        let session = Session::builder()
            .local_player(player)
            .remote_player(player ^ 1, rival)
            .timeout(TIMEOUT * SPEED)
            .version(env!("CARGO_PKG_VERSION"))
            .start_timeout(TIMEOUT * SPEED * 4)
            .connect(&mut app, UdpTransport::bind("127.0.0.1:0")?)?;
        let bot = fastrand::Rng::with_seed(player.into());
        Ok(Self {
            player,
            app,
            session,
            bot,
            last_frame: Instant::now(),
            report: Report::default(),
        })
    }

    fn frame(&mut self) {
        thread::sleep(NAP);
        let now = Instant::now();
        let delta = (now - self.last_frame) * SPEED;
        self.last_frame = now;

        fidget(self.app.world_mut().singleton_mut::<Input<Move>>(), &mut self.bot);
        let outcome = self.session.tick_fixed(&mut self.app, delta);

        self.report.error = outcome.err().map(|error| error.to_string());
        for event in self.session.events() {
            match *event {
                SessionEvent::RolledBack { .. } => self.report.rollbacks += 1,
                SessionEvent::Interrupted { .. } => self.report.is_rival_silent = true,
                SessionEvent::Resumed { .. } => self.report.is_rival_silent = false,
                _ => {}
            }
        }
        let next = self.report.checksums.last_key_value().map_or(0, |(tick, _)| tick + 10);
        let confirmed = (next..=TICKS).step_by(10);
        let confirmed = confirmed.map_while(|tick| Some((tick, self.session.checksums(tick)?)));
        self.report.checksums.extend(confirmed);
    }

    fn finish_report(&mut self) -> &Report {
        let journal = self.app.world().singleton::<Journal>().0.values();
        self.report.inputs = journal.map(|both| both[usize::from(self.player)]).collect();
        self.report.tick = self.app.world().singleton::<EcsTime>().tick();
        &self.report
    }
}

fn fidget(controls: &mut Controls<Move>, dice: &mut fastrand::Rng) {
    match dice.u8(..20) {
        0 => controls.set_axis(Move::Slide, dice.f32() * 2.0 - 1.0),
        1 => controls.press(Move::Fire),
        2..5 => controls.release(Move::Fire),
        _ => {}
    }
}

//! One process of the party: a session, a bot at the controls, and a line of text to the host now
//! and then.
//!
//! It prints its address, and reads the players' addresses. While it plays it prints `tick N` each
//! second. When it reads a tick's number, it plays to that tick and prints `checksum X`.

use std::io;
use std::net::SocketAddr;
use std::sync::mpsc::{self, TryRecvError};
use std::thread;
use std::time::{Duration, Instant};

use tickwork::glam::Vec3;
use tickwork::netplay::{SendError, Session, SessionBuilder, SessionEvent, UdpTransport};
use tickwork::{App, Entity, Input};

use super::game::{self, Key, March, Obeyed, PLAYERS, Unit};
use crate::Result;

/// It is generous, since a busy machine can starve a process that is alive.
const TIMEOUT: Duration = Duration::from_secs(3);
const FRAME: Duration = Duration::from_millis(8);

/// How a process takes part.
#[derive(Clone, Copy, Debug)]
pub enum Part {
    /// As this player, from the first tick.
    Connect(u8),
    /// As this player, in mid-match.
    Join(u8),
    /// As a spectator.
    Spectate,
}

/// Takes part in a match until standard input closes.
///
/// # Errors
/// If the host says something unexpected, or the session ends before it has reported its checksum.
pub fn run(part: Part) -> Result<()> {
    let transport = UdpTransport::bind("127.0.0.1:0")?;
    println!("{}", transport.local_addr()?);
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || {
        io::stdin().lines().map_while(io::Result::ok).try_for_each(|line| sender.send(line))
    });
    let addresses =
        lines.recv()?.split(' ').map(str::parse).collect::<std::result::Result<Vec<_>, _>>()?;

    let mut app = game::builder().build()?;
    let (me, mut session) = match part {
        Part::Connect(me) => {
            (Some(me), settings(Some(me), &addresses).connect(&mut app, transport)?)
        }
        Part::Join(me) => (Some(me), settings(Some(me), &addresses).join(&mut app, transport)?),
        Part::Spectate => (None, settings(None, &addresses).spectate(&mut app, transport)?),
    };

    let mut bot = fastrand::Rng::with_seed(me.unwrap_or_default().into());
    let (mut last_frame, mut next_report, mut last_tick) = (Instant::now(), None, None);
    let mut has_finished = false;
    loop {
        match lines.try_recv() {
            Ok(line) => last_tick = Some(line.parse()?),
            Err(TryRecvError::Empty) => {}
            Err(TryRecvError::Disconnected) => return Ok(()),
        }
        thread::sleep(FRAME);
        let delta = last_frame.elapsed();
        last_frame += delta;
        match session.tick_fixed(&mut app, delta) {
            // The host is ending the processes.
            Err(_) if has_finished => return Ok(()),
            outcome => _ = outcome?,
        }
        if session.events().contains(&SessionEvent::Started) {
            next_report = Some(0);
        }
        if let (Some(me), Some(_)) = (me, next_report) {
            play(me, &mut app, &mut session, &mut bot)?;
        }

        let tick = session.confirmed_tick();
        if next_report.is_some_and(|next| tick >= next) {
            println!("tick {tick}");
            next_report = Some(tick + 60);
        }
        if !has_finished && let Some(checksums) = last_tick.and_then(|last| session.checksums(last))
        {
            let (players, Obeyed(obeyed)) = (session.players(), app.world().singleton());
            let rate = session.stats().bytes_sent_per_second();
            println!(
                "checksum {:016x}, players {players:?}, orders {obeyed:?}, {rate} B/s sent",
                checksums.total()
            );
            has_finished = true;
        }
    }
}

fn settings(me: Option<u8>, addresses: &[SocketAddr]) -> SessionBuilder<Key> {
    let mut settings = Session::builder()
        .version(env!("CARGO_PKG_VERSION"))
        .timeout(TIMEOUT)
        .orders::<March>()
        .max_spectators(1);
    for (player, &address) in (0..PLAYERS).zip(addresses) {
        // A process that is started again gets another port.
        settings = settings.open_player(player);
        settings = if Some(player) == me {
            settings.local_player(player)
        } else {
            settings.remote_player(player, address)
        };
    }
    settings
}

fn play(me: u8, app: &mut App, session: &mut Session<Key>, bot: &mut fastrand::Rng) -> Result<()> {
    if bot.u8(..40) == 0 {
        app.world_mut()
            .singleton_mut::<Input<Key>>()
            .player_mut(me)
            .set_held(Key::Hurry, bot.bool());
    }
    if bot.u8(..30) == 0 {
        let squad = app.world().query::<(Entity, &Unit)>().filter(|(_, unit)| unit.owner == me);
        let units = squad.map(|(entity, _)| entity).filter(|_| bot.bool()).collect();
        match session.send(me, March { units, to: Vec3::new(bot.f32(), bot.f32(), 0.0) * 20.0 }) {
            // A new squad cannot be ordered about until the tick that spawned it is confirmed.
            Err(SendError::Unconfirmed { .. }) => {}
            outcome => outcome?,
        }
    }
    Ok(())
}

//! What a match costs the server, and what it costs each player's line. It needs Linux.
//!
//! The server is a process of its own with one thread, so that the system counts its time and its
//! memory apart from the bots'. The bots all run in this process.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, io};

use tickwork::netplay::Ticket;
use tickwork::netplay::server::{Server, ServerLimits};

use super::bot::{Bot, FRAME, Pace, TICKS_PER_SECOND};
use super::child::Child;
use crate::Result;

const WARM_UP: Duration = Duration::from_millis(1_500);
const MEASURED: Duration = Duration::from_secs(6);
const PATIENCE: Duration = Duration::from_mins(1);
/// The bots' frames are spread over this many moments, as those of separate machines would be.
const MOMENTS: u8 = 16;
/// What IPv4 and UDP add to each packet.
const HEADERS: f64 = 28.0;

/// The server's metrics, with its `cpu_seconds`, its `memory_bytes` and the `seconds` since its start.
type Reading = BTreeMap<String, f64>;

/// Measures this many matches of four, and then one of 64, and prints the figures.
///
/// # Errors
/// If a match goes wrong, or the system has no `/proc`.
pub fn measure(program: &Path, matches: u16) -> Result<()> {
    println!(
        "| Matches | Players | Ticks kept | Of one core | Matches a core | Memory a match | A player sends | and receives |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    for (matches, players) in [(matches.max(1), 4), (1, 64)] {
        let mut server = Child::start(program, &["server"])?;
        let address = server.lines.recv()?;
        let idle = read(&mut server)?;
        let seats = (0..matches).flat_map(|room| (0..players).map(move |_| format!("ROOM{room}")));
        let bots = seats.map(|code| Bot::enter(&address, &code, players, Ticket::random()));
        let mut bots = bots.collect::<Result<Vec<_>>>()?;

        play(&mut bots, PATIENCE, |bots| bots.iter().all(|bot| bot.has_started))?;
        play(&mut bots, WARM_UP, |_| false)?;
        let ticks = |bots: &[Bot]| bots.iter().map(Bot::tick).sum::<u64>();
        let (first, first_ticks) = (read(&mut server)?, ticks(&bots));
        let frames = play(&mut bots, MEASURED, |_| false)?;
        // Bots that run fewer frames send fewer packets, which would flatter the server.
        if FRAME * frames < MEASURED.mul_f64(0.95) {
            return Err(
                "this machine cannot run so many bots in time; ask for fewer matches".into()
            );
        }
        let (last, ran) = (read(&mut server)?, u32::try_from(ticks(&bots) - first_ticks)?);

        let growth = |name: &str| last[name] - first[name];
        let (rooms, player_seconds) =
            (f64::from(matches), f64::from(matches) * f64::from(players) * growth("seconds"));
        let kept = 100.0 * f64::from(ran) / (player_seconds * f64::from(TICKS_PER_SECOND));
        let share = growth("cpu_seconds") / growth("seconds");
        let memory = (last["memory_bytes"] - idle["memory_bytes"]) / rooms / 1e3;
        let [up, down] = ["received", "sent"].map(|way| {
            let total = |unit| growth(&format!("tickwork_{way}_{unit}_total")) / player_seconds;
            let kilobytes = (total("bytes") + HEADERS * total("packets")) / 1e3;
            format!("{kilobytes:.1} kB/s in {:.0} packets", total("packets"))
        });
        let (percent, capacity) = (100.0 * share, rooms / share);
        println!(
            "| {matches} | {players} | {kept:.1}% | {percent:.1}% | {capacity:.0} | {memory:.0} kB | {up} | {down} |"
        );
    }
    Ok(())
}

/// Runs the bots' frames for some time, or until the condition holds. Returns how many each has run.
fn play(bots: &mut [Bot], time: Duration, is_done: impl Fn(&[Bot]) -> bool) -> Result<u32> {
    let mut frames = 0;
    let (began, mut pace) = (Instant::now(), Pace::new(FRAME / MOMENTS.into()));
    while began.elapsed() < time && !is_done(bots) {
        for moment in 0..MOMENTS {
            pace.wait();
            let mut due = bots.iter_mut().skip(moment.into()).step_by(MOMENTS.into());
            due.try_for_each(Bot::run_frame)?;
        }
        frames += 1;
    }
    Ok(frames)
}

fn read(server: &mut Child) -> Result<Reading> {
    server.tell("read")?;
    let mut reading = Reading::new();
    loop {
        let line = server.lines.recv()?;
        match line.split_once(' ') {
            Some(("#", "EOF")) => return Ok(reading),
            Some(("#", _)) | None => {}
            Some((name, value)) => _ = reading.insert(name.to_owned(), value.parse()?),
        }
    }
}

/// Prints its address, and then a reading for each line from the parent.
pub(super) fn be_server() -> Result<()> {
    // All the bots have one address.
    let limits =
        ServerLimits::default().connections_per_address(u32::MAX).guesses_per_minute(u32::MAX);
    let builder = Server::builder().bind(([127, 0, 0, 1], 0).into()).limits(limits);
    let (server, began) = (builder.threads(NonZero::<usize>::MIN).start()?, Instant::now());
    println!("{}", server.address());
    for _ in io::stdin().lines().map_while(io::Result::ok) {
        println!("seconds {}", began.elapsed().as_secs_f64());
        println!("cpu_seconds {}", cpu_time::ProcessTime::try_now()?.as_duration().as_secs_f64());
        println!("memory_bytes {}", resident_bytes()?);
        print!("{}", server.metrics());
    }
    Ok(())
}

fn resident_bytes() -> Result<u64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).ok_or("no VmRSS")?;
    Ok(line.trim_end_matches("kB").trim().parse::<u64>()? * 1024)
}

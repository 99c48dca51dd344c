//! One match with a process for each bot. One bot stalls, and one is killed and returns to its seat.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::mpsc::TryRecvError;
use std::time::{Duration, Instant};
use std::{io, thread};

use tickwork::netplay::Ticket;
use tickwork::netplay::server::Server;

use super::bot::{Bot, FRAME, Pace, TICKS_PER_SECOND};
use super::child::{Child, lines_of};
use crate::Result;

const CODE: &str = "CROWD";
const SECOND: u64 = TICKS_PER_SECOND as u64;
const STALL: Duration = Duration::from_secs(2);
/// The two bots that have the mishaps.
const STALLED: usize = 0;
const KILLED: usize = 1;
/// The share of their ticks that the others must keep.
const TARGET: f64 = 0.97;
const PATIENCE: Duration = Duration::from_mins(1);

/// How a match went in which all agreed.
#[derive(Debug)]
pub struct Outcome {
    /// How many bots played.
    pub players: u8,
    /// The last tick that all confirmed, after both mishaps.
    pub tick: u64,
    /// The checksum after it.
    pub checksum: String,
    /// The least share of its ticks that any of the other bots ran on time.
    pub kept: f64,
}

impl Outcome {
    pub(super) fn judge(&self) -> Result<()> {
        let Self { players, tick, checksum, kept } = self;
        println!("all {players} bots agree on the checksum {checksum} after tick {tick}");
        println!("each of the others kept at least {:.1}% of its ticks", 100.0 * kept);
        if *kept < TARGET {
            return Err(format!("that is less than {}%", 100.0 * TARGET).into());
        }
        Ok(())
    }
}

/// A bot's process, and what it has reported.
struct Player {
    process: Child,
    ticket: Ticket,
    seat: Option<String>,
    confirmed: u64,
    /// The ticks that it ran in each second of real time.
    seconds: Vec<u32>,
}

impl Player {
    fn start(program: &Path, server: &Server, players: u8, ticket: Ticket) -> io::Result<Self> {
        let arguments = ["bot", server.address(), &players.to_string(), &ticket.to_string()];
        let process = Child::start(program, &arguments)?;
        Ok(Self { process, ticket, seat: None, confirmed: 0, seconds: Vec::new() })
    }

    fn listen(&mut self, checksums: &mut BTreeMap<u64, (String, usize)>) -> Result<()> {
        loop {
            let line = match self.process.lines.try_recv() {
                Ok(line) => line,
                Err(TryRecvError::Empty) => return Ok(()),
                Err(TryRecvError::Disconnected) => return Err("a bot has ended".into()),
            };
            match line.split(' ').collect::<Vec<_>>()[..] {
                ["seat", seat] => self.seat = Some(seat.to_owned()),
                ["second", ticks] => self.seconds.push(ticks.parse()?),
                ["checksum", tick, ours] => {
                    self.confirmed = tick.parse()?;
                    let (first, count) =
                        checksums.entry(self.confirmed).or_insert((ours.into(), 0));
                    if first != ours {
                        return Err(format!("the checksums differ after tick {tick}").into());
                    }
                    *count += 1;
                }
                _ => return Err(format!("a bot says {line:?}").into()),
            }
        }
    }

    /// Ticks that are made up for in a later second count as lost, since a player would see the freeze.
    fn kept(&self) -> f64 {
        let on_time = self.seconds.iter().map(|&ticks| f64::from(ticks.min(TICKS_PER_SECOND)));
        let due = self.seconds.iter().map(|_| f64::from(TICKS_PER_SECOND));
        on_time.sum::<f64>() / due.sum::<f64>().max(1.0)
    }
}

#[derive(Default)]
struct Crowd {
    players: Vec<Player>,
    /// By tick: the checksum, and how many have reported it.
    checksums: BTreeMap<u64, (String, usize)>,
}

impl Crowd {
    fn wait_for<T>(&mut self, what: &str, found: impl Fn(&Self) -> Option<T>) -> Result<T> {
        let began = Instant::now();
        while began.elapsed() < PATIENCE {
            self.players.iter_mut().try_for_each(|player| player.listen(&mut self.checksums))?;
            match found(self) {
                Some(found) => return Ok(found),
                None => thread::sleep(FRAME),
            }
        }
        Err(format!("waited in vain for {what}").into())
    }

    /// Waits for a tick some seconds from now that all have confirmed, and returns it with its checksum.
    fn play_on(&mut self, seconds: u64) -> Result<(u64, String)> {
        let now = self.checksums.last_key_value().map_or(0, |(tick, _)| *tick);
        self.wait_for("a tick that all have confirmed", |crowd| {
            let mut later = crowd.checksums.range(now + seconds * SECOND..);
            let common = later.find(|(_, (_, count))| *count == crowd.players.len());
            common.map(|(tick, (checksum, _))| (*tick, checksum.clone()))
        })
    }
}

/// Plays the match, with `program` as each bot.
///
/// # Errors
/// If any two bots differ, one ends, or the killed one does not get its seat back.
pub fn play(program: &Path, players: u8) -> Result<Outcome> {
    let server = Server::builder().bind(([127, 0, 0, 1], 0).into()).start()?;
    let start = |ticket| Player::start(program, &server, players, ticket);
    let mut crowd = Crowd::default();
    for _ in 0..players {
        crowd.players.push(start(Ticket::random())?);
    }

    let (tick, _) = crowd.play_on(3)?;
    println!("tick {tick}: one bot stalls for {STALL:?}");
    crowd.players[STALLED].process.tell("stall")?;

    let (tick, _) = crowd.play_on(4)?;
    println!("tick {tick}: it has caught up, and another is killed");
    let Player { process, ticket, seat, .. } = crowd.players.remove(KILLED);
    drop(process);

    let (tick, _) = crowd.play_on(2)?;
    println!("tick {tick}: that one starts again, with its ticket");
    crowd.players.insert(KILLED, start(ticket)?);
    if Some(crowd.wait_for("its return", |crowd| crowd.players[KILLED].seat.clone())?) != seat {
        return Err("it has got another seat".into());
    }

    let (tick, checksum) = crowd.play_on(4)?;
    let kept = crowd.players[KILLED + 1..].iter().map(Player::kept).fold(1.0, f64::min);
    Ok(Outcome { players, tick, checksum, kept })
}

/// Plays and reports until the parent has gone. Any line from the parent makes it stall.
pub(super) fn be_bot(server: &str, players: u8, ticket: Ticket) -> Result<()> {
    let (mut bot, mut pace) = (Bot::enter(server, CODE, players, ticket)?, Pace::new(FRAME));
    let parent = lines_of(io::stdin());
    let (mut reported, mut second) = (0, None);
    loop {
        pace.wait();
        match parent.try_recv() {
            Ok(_) => thread::sleep(STALL),
            Err(TryRecvError::Empty) => {}
            Err(TryRecvError::Disconnected) => return Ok(()),
        }
        let before = bot.tick();
        bot.run_frame()?;
        if !bot.has_started {
            continue;
        }
        let (began, first_tick) = second.get_or_insert_with(|| {
            println!("seat {:?}", bot.session.local_players());
            (Instant::now(), bot.tick())
        });
        while began.elapsed() > Duration::from_secs(1) {
            println!("second {}", before.saturating_sub(*first_tick));
            (*began, *first_tick) = (*began + Duration::from_secs(1), before);
        }
        let tick = bot.session.confirmed_tick() / SECOND * SECOND;
        if let Some(checksums) = bot.session.checksums(tick).filter(|_| tick > reported) {
            println!("checksum {tick} {:016x}", checksums.total());
            reported = tick;
        }
    }
}

//! Plays a match between copies of this program, and says how it went.

use std::env;
use std::process::ExitCode;

use netplay::host::{self, Outcome};
use netplay::party::machine::{self, Part};
use netplay::{Result, crowd, party, peer};

const USAGE: &str = "usage: netplay [party | crowd | desync | vanish | reorder]";

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args().skip(1).collect();
    match run(&arguments.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("netplay: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &[&str]) -> Result<()> {
    let parse = |fault: &[&str]| fault.first().map(|text| text.parse()).transpose();
    match arguments {
        ["peer", player, rival, fault @ ..] => {
            peer::run(player.parse()?, rival.parse()?, parse(fault)?)
        }
        ["connect", player] => machine::run(Part::Connect(player.parse()?)),
        ["join", player] => machine::run(Part::Join(player.parse()?)),
        ["spectate"] => machine::run(Part::Spectate),
        ["crowd", rest @ ..] => crowd::run(rest),
        ["party"] => {
            let names = ["player 0", "player 1", "player 2", "player 3", "spectator"];
            for (name, report) in names.iter().zip(party::host::play(&env::current_exe()?)?) {
                println!("{name}: checksum {report}");
            }
            Ok(())
        }
        [] | [_] => {
            describe(&host::play(&env::current_exe()?, 1, parse(arguments)?)?);
            Ok(())
        }
        _ => Err(USAGE.into()),
    }
}

fn describe(Outcome { reports, traffic }: &Outcome) {
    println!(
        "relay: {} packets delivered, {} of them out of order, and {} dropped",
        traffic.delivered, traffic.reordered, traffic.dropped
    );
    for (player, report) in reports.iter().enumerate() {
        if let Some((tick, checksums)) = report.checksums.last_key_value() {
            let (total, rollbacks) = (checksums.total(), report.rollbacks);
            println!(
                "player {player}: checksum {total:016x} at tick {tick}, {rollbacks} rollbacks"
            );
        }
        if let Some(error) = &report.error {
            println!("player {player}: the session ended, because {error}");
        }
    }
}

//! Many bots on one `tickwork-server`, on loopback and in real time.
//!
//! `netplay crowd` plays [one match with mishaps](mishaps), and `netplay crowd capacity` measures
//! [what a match costs the server](capacity). Each starts copies of this program.

mod bot;
pub mod capacity;
mod child;
mod game;
pub mod mishaps;

use std::env;

use crate::Result;

const USAGE: &str = "usage: netplay crowd [capacity [MATCHES]]";

/// Runs the command whose arguments follow `crowd`.
///
/// # Errors
/// If the arguments are wrong, or the match goes wrong.
pub fn run(arguments: &[&str]) -> Result<()> {
    match arguments {
        [] => mishaps::play(&env::current_exe()?, 32)?.judge(),
        ["capacity"] => capacity::measure(&env::current_exe()?, 50),
        ["capacity", matches] => {
            capacity::measure(&env::current_exe()?, matches.parse().or(Err(USAGE))?)
        }
        // What the copies are started with.
        ["bot", server, players, ticket] => {
            mishaps::be_bot(server, players.parse()?, ticket.parse()?)
        }
        ["server"] => capacity::be_server(),
        _ => Err(USAGE.into()),
    }
}

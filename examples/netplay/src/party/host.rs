//! Starts the processes, tells them each other's addresses, and kills and replaces one.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use super::game::PLAYERS;
use crate::Result;

/// The player whose process is killed.
const VICTIM: usize = 2;
/// How long a process may say nothing.
const PATIENCE: Duration = Duration::from_mins(1);

/// Plays a match between processes of `program`. Returns the last line of each player, and then the
/// spectator's.
///
/// # Errors
/// If a process cannot start, ends early, or says nothing for a minute.
pub fn play(program: &Path) -> Result<Vec<String>> {
    let players =
        (0..PLAYERS).map(|player| Process::start(program, &["connect", &player.to_string()]));
    let mut processes = players.collect::<Result<Vec<_>>>()?;
    let addresses: Vec<_> = processes.iter().map(|process| process.address.clone()).collect();
    let addresses = addresses.join(" ");
    processes.iter_mut().try_for_each(|process| process.tell(&addresses))?;

    processes[0].wait_for_tick(60)?;
    processes.push(Process::start(program, &["spectate"])?);
    processes[usize::from(PLAYERS)].tell(&addresses)?;

    processes[VICTIM].wait_for_tick(180)?;
    // This drops the old process, which kills it.
    processes[VICTIM] = Process::start(program, &["join", &VICTIM.to_string()])?;
    processes[VICTIM].tell(&addresses)?;

    // Sessions keep the checksums of every tenth tick.
    let last_tick = (processes[VICTIM].wait_for_tick(0)? + 240).next_multiple_of(10);
    processes.iter_mut().try_for_each(|process| process.tell(&last_tick.to_string()))?;
    processes.iter().map(|process| process.wait_for("checksum ")).collect()
}

/// A machine, which is killed when this is dropped. If the host dies, its input closes and it ends.
struct Process {
    child: Child,
    lines: Receiver<String>,
    address: String,
}

impl Process {
    fn start(program: &Path, arguments: &[&str]) -> Result<Self> {
        let mut child = Command::new(program)
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let stdout = BufReader::new(child.stdout.take().expect("it is piped"));
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            stdout.lines().map_while(std::io::Result::ok).try_for_each(|line| sender.send(line))
        });
        let mut process = Self { child, lines, address: String::new() };
        process.address = process.wait_for("")?;
        Ok(process)
    }

    fn tell(&mut self, line: &str) -> Result<()> {
        Ok(writeln!(self.child.stdin.as_mut().expect("it is piped"), "{line}")?)
    }

    /// The rest of the next line that starts with `prefix`.
    fn wait_for(&self, prefix: &str) -> Result<String> {
        loop {
            let line =
                self.lines.recv_timeout(PATIENCE).map_err(|_| "a process has ended or stalled")?;
            if let Some(rest) = line.strip_prefix(prefix) {
                return Ok(rest.to_owned());
            }
        }
    }

    /// The first confirmed tick from `least` on that it reports.
    fn wait_for_tick(&self, least: u64) -> Result<u64> {
        loop {
            match self.wait_for("tick ")?.parse()? {
                tick if tick >= least => return Ok(tick),
                _ => {}
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

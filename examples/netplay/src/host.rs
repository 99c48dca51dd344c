//! Starts a relay and two peers, and collects what they saw.

use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use crate::Result;
use crate::peer::{Fault, Report};
use crate::relay::{Relay, Traffic};

const PATIENCE: Duration = Duration::from_secs(90);

/// How a match went.
#[derive(Debug)]
pub struct Outcome {
    /// By player.
    pub reports: [Report; 2],
    /// Through the relay.
    pub traffic: Traffic,
}

/// Plays a match between two processes of `program`. The fault is on player 1's machine.
///
/// # Errors
/// If a process cannot start, or has not reported within 90 seconds.
pub fn play(program: &Path, seed: u64, fault: Option<Fault>) -> Result<Outcome> {
    let deadline = Instant::now() + PATIENCE;
    let relay = Relay::start(seed)?;
    let first = Process::start(program, 0, &relay, None)?;
    let second = Process::start(program, 1, &relay, fault)?;
    let reports = [first.report(deadline)?, second.report(deadline)?];
    Ok(Outcome { reports, traffic: relay.stop() })
}

/// A peer, which ends when this is dropped. If the host dies, the peer's input closes and it ends.
struct Process {
    child: Child,
    output: Receiver<io::Result<Vec<u8>>>,
}

impl Process {
    fn start(program: &Path, player: u8, relay: &Relay, fault: Option<Fault>) -> Result<Self> {
        let mut child = Command::new(program)
            .args(["peer".to_owned(), player.to_string(), relay.port(player).to_string()])
            .args(fault.map(|fault| fault.to_string()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let mut stdout = BufReader::new(child.stdout.take().expect("it is piped"));
        let (sender, output) = mpsc::channel();
        thread::spawn(move || {
            // A report is encoded so that its only zero is its last byte.
            let mut bytes = Vec::new();
            sender.send(stdout.read_until(0, &mut bytes).map(|_| bytes))
        });
        Ok(Self { child, output })
    }

    fn report(&self, deadline: Instant) -> Result<Report> {
        let output = self.output.recv_timeout(deadline.saturating_duration_since(Instant::now()));
        let mut bytes = output.map_err(|_| "a peer has not reported in time")??;
        Ok(postcard::from_bytes_cobs(&mut bytes).map_err(|_| "a peer ended without a report")?)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

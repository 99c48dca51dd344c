//! A copy of this program, which its parent talks to in lines of text.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{self, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;

/// Dropping it kills the process, which then says no goodbye.
pub struct Child {
    process: process::Child,
    /// What it prints. The channel closes when the process ends.
    pub lines: Receiver<String>,
}

impl Child {
    pub fn start(program: &Path, arguments: &[&str]) -> io::Result<Self> {
        let mut command = Command::new(program);
        command.arg("crowd").args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn()?;
        let lines = lines_of(process.stdout.take().expect("it is piped"));
        Ok(Self { process, lines })
    }

    pub fn tell(&mut self, line: &str) -> io::Result<()> {
        writeln!(self.process.stdin.as_mut().expect("it is piped"), "{line}")
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// Reads on another thread. The channel closes at the end of the input.
pub fn lines_of(input: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || {
        BufReader::new(input).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    lines
}

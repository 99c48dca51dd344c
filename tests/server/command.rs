//! The program `tickwork-server`, as an operator runs it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use crate::game::*;

const PROGRAM: &str = env!("CARGO_BIN_EXE_server-under-test");

struct Program {
    process: Child,
    address: String,
    monitor: String,
}

impl Program {
    fn start(name: &str) -> Self {
        let mut command = Command::new(PROGRAM);
        command
            .args(["--listen", "localhost:0"])
            .current_dir(empty_folder(name))
            .env_remove("RUST_LOG");
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let address =
            BufReader::new(process.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let mut log = BufReader::new(process.stderr.as_mut().unwrap()).lines().map(Result::unwrap);
        let monitor =
            log.find_map(|line| Some(line.split_once("http://")?.1.split_once('/')?.0.to_owned()));
        Self { process, address, monitor: monitor.unwrap() }
    }

    /// The whole response.
    fn get(&self, path: &str) -> String {
        let (mut stream, mut response) =
            (TcpStream::connect(&self.monitor).unwrap(), String::new());
        write!(stream, "GET {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
            .unwrap();
        stream.read_to_string(&mut response).unwrap();
        response
    }

    #[cfg(unix)]
    fn terminate(&self) {
        let kill = format!("kill -TERM {}", self.process.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        _ = (self.process.kill(), self.process.wait());
    }
}

#[test]
fn it_answers_health_checks_and_counts_its_matches() {
    let program = Program::start("health");
    assert_says(&program.get("/health"), "200 OK");
    assert_says(&program.get("/ready"), "200 OK");
    assert_says(&program.get("/other"), "404");
    let mut machines = pair(&program.address, CODE);
    let counted = ["ticks_total", "sent_bytes_total", "received_packets_total"];
    play_until(&mut machines, |_| {
        counted.iter().all(|name| metric(&program.get("/metrics"), name) > 0)
    });
    assert_eq!(metric(&program.get("/metrics"), "matches"), 1);
}

#[cfg(unix)]
#[test]
fn after_sigterm_it_finishes_its_match_and_then_exits() {
    let mut program = Program::start("sigterm");
    let mut machines = pair(&program.address, CODE);
    program.terminate();
    play_until(&mut machines, |_| program.get("/ready").contains("503"));
    assert_says(&program.get("/health"), "200 OK");
    assert_heard(&mut machines, "still playing");

    drop(machines);
    wait_until(|| program.process.try_wait().unwrap().is_some());
    assert!(program.process.wait().unwrap().success());
    let log = std::io::read_to_string(program.process.stderr.take().unwrap()).unwrap();
    assert_says(&log, "match started");
    assert!(!log.contains("K7QX"), "the log gives the code away: {log}");
}

#[cfg(unix)]
#[test]
fn a_second_signal_ends_its_matches() {
    let program = Program::start("second-signal");
    let mut machines = pair(&program.address, CODE);
    program.terminate();
    play_until(&mut machines, |_| program.get("/ready").contains("503"));
    program.terminate();
    assert_says(&machines[0].ending(), "the server has stopped");
}

#[test]
fn a_wrong_option_is_an_error_that_names_the_fix() {
    for (arguments, fix) in [
        (&["--port", "1"][..], "--help lists them"),
        (&["--listen", "4433"], "an IP address and a port"),
        (&["--rooms", "1,000"], "--rooms takes a whole number"),
        (&["--threads", "0"], "--threads takes a whole number"),
        (&["--certificate", "chain.pem"], "its private key"),
    ] {
        let output = Command::new(PROGRAM).args(arguments).output().unwrap();
        assert!(!output.status.success());
        assert_says(&String::from_utf8_lossy(&output.stderr), fix);
    }
}

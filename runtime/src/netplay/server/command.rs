//! The command line of `tickwork-server`.

use std::error::Error;
use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::process::ExitCode;
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{env, thread};

use lexopt::prelude::*;
use signal_hook::consts::{SIGINT, SIGTERM};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::{Server, ServerBuilder};
use crate::netplay::webtransport::address::DEFAULT_PORT;

const USAGE: &str = "\
tickwork-server carries the matches of any tickwork game. It prints the address that players enter by.

  --listen ADDRESS               where players connect, by UDP; [::]:4433 is every interface
                                 (default 127.0.0.1:4433)
  --key FILE                     the private key, made if it is missing (default tickwork-server.key)
  --certificate FILE             an authority's certificates for that key, if you have them
  --monitor ADDRESS              where /health, /ready and /metrics are, by HTTP
                                 (default 127.0.0.1, with the port of --listen)
  --threads N                    (default: one for each core)
  --drain-seconds N              how long running matches may go on after SIGTERM (default 3600)

  --rooms N                      (default 500)
  --connections N                (default 2000)
  --connections-per-address N    (default 80)
  --guesses-per-minute N         codes of no open room, from one address (default 30)
  --bytes-per-second N           from one connection (default 1048576)
  --buffered-bytes N             of messages, in all rooms together (default 1073741824)
  --machines-per-room N          players' and spectators' together (default 128)
  --backlog-bytes N              of a room's log, kept for those who are behind (default 4194304)
  --save-bytes N                 of the save that a latecomer gets (default 33554432)

RUST_LOG chooses what is logged, as in RUST_LOG=tickwork=debug.";

/// Whatever stops the command.
type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Runs `tickwork-server` with these arguments, which do not include the program's name, until it gets
/// SIGTERM or Ctrl-C and its matches are over. A game can offer this as a mode of its own program.
///
/// It logs to the standard error, unless `tracing` has a subscriber already.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let outcome = parse(lexopt::Parser::from_args(arguments)).and_then(|command| match command {
        Command::Print(text) => Ok(writeln!(io::stdout(), "{text}")?),
        Command::Serve { builder, drain } => serve(*builder, drain),
    });
    outcome.map_or_else(
        |error| {
            eprintln!("tickwork-server: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

enum Command {
    Print(&'static str),
    Serve { builder: Box<ServerBuilder>, drain: Duration },
}

fn parse(mut parser: lexopt::Parser) -> Result<Command> {
    let (mut builder, mut drain) = (Server::builder(), Duration::from_hours(1));
    while let Some(argument) = parser.next()? {
        let name = match argument {
            Short('h') | Long("help") => return Ok(Command::Print(USAGE)),
            Short('V') | Long("version") => return Ok(Command::Print(env!("CARGO_PKG_VERSION"))),
            Long(name) => name.to_owned(),
            _ => return Err(format!("{}; --help lists the options", argument.unexpected()).into()),
        };
        let (option, limits) =
            (&mut Setting { name: &name, parser: &mut parser }, &mut builder.limits);
        match &*name {
            "listen" => builder.bind = option.address()?,
            "monitor" => builder.monitor = Some(option.address()?),
            "key" => builder.key = Some(option.parser.value()?.into()),
            "certificate" => builder.certificate = Some(option.parser.value()?.into()),
            "threads" => builder = builder.threads(option.number()?),
            "drain-seconds" => drain = Duration::from_secs(option.number()?),
            "rooms" => limits.rooms = option.number()?,
            "connections" => limits.connections = option.number()?,
            "connections-per-address" => limits.connections_per_address = option.number()?,
            "guesses-per-minute" => limits.guesses_per_minute = option.number()?,
            "bytes-per-second" => limits.bytes_per_second = option.number()?,
            "buffered-bytes" => limits.buffered_bytes = option.number()?,
            "machines-per-room" => limits.host = limits.host.machines(option.number()?),
            "backlog-bytes" => limits.host = limits.host.backlog(option.number()?),
            "save-bytes" => limits.host = limits.host.save(option.number()?),
            _ => return Err(format!("there is no option --{name}; --help lists them").into()),
        }
    }
    if builder.certificate.is_none() {
        builder.key.get_or_insert_with(|| "tickwork-server.key".into());
    }
    builder.monitor.get_or_insert((Ipv4Addr::LOCALHOST, builder.bind.port()).into());
    Ok(Command::Serve { builder: Box::new(builder), drain })
}

/// An option whose value is still to be read.
struct Setting<'a> {
    name: &'a str,
    parser: &'a mut lexopt::Parser,
}

impl Setting<'_> {
    fn number<T: FromStr<Err: Display>>(&mut self) -> Result<T> {
        let (name, text) = (self.name, self.parser.value()?.string()?);
        let number = text.trim().parse();
        Ok(number
            .map_err(|error| format!("--{name} takes a whole number, not {text:?} ({error})"))?)
    }

    fn address(&mut self) -> Result<SocketAddr> {
        let (name, text) = (self.name, self.parser.value()?.string()?);
        let numeric = text.trim().replace("localhost", "127.0.0.1");
        let without_port =
            || Ok((numeric.trim_matches(['[', ']']).parse::<IpAddr>()?, DEFAULT_PORT).into());
        Ok(numeric.parse().or_else(|_| without_port()).map_err(|_: Box<dyn Error>| {
            format!("--{name} takes an IP address and a port, as 0.0.0.0:4433 or [::]:4433, not {text:?}")
        })?)
    }
}

fn serve(builder: ServerBuilder, drain: Duration) -> Result<()> {
    let wanted = env::var("RUST_LOG").ok().filter(|wanted| !wanted.is_empty());
    let filter = wanted.as_deref().unwrap_or("error,tickwork=info").parse::<Targets>();
    let filter =
        filter.map_err(|error| format!("RUST_LOG is not like `tickwork=debug`: {error}"))?;
    let log = tracing_subscriber::fmt::layer().with_target(false).with_writer(io::stderr);
    _ = tracing_subscriber::registry().with(log).with(filter).try_init();

    let signal = Arc::new(AtomicBool::new(false));
    for number in [SIGTERM, SIGINT] {
        signal_hook::flag::register(number, signal.clone())?;
    }
    // Waits until there is a signal, or the condition holds.
    let wait = |is_done: &dyn Fn() -> bool| {
        while !signal.swap(false, Ordering::Relaxed) && !is_done() {
            thread::sleep(Duration::from_millis(50));
        }
    };

    let ip = builder.bind.ip();
    let server = builder.start()?;
    writeln!(io::stdout(), "{}", server.address())?;
    let monitor = server.monitor_address().map(|address| format!("http://{address}/metrics"));
    tracing::info!(metrics = monitor, "listening");
    if ip.is_loopback() {
        tracing::info!("only this machine can connect; --listen [::]:4433 lets others");
    } else if ip.is_unspecified() {
        tracing::info!("players elsewhere put this machine's name in place of 127.0.0.1");
    }
    wait(&|| false);

    server.drain();
    tracing::info!(rooms = server.rooms(), "finishing the matches; a second signal ends them");
    let began = Instant::now();
    wait(&|| server.rooms() == 0 || began.elapsed() >= drain);
    tracing::info!(rooms = server.rooms(), "stopping");
    Ok(())
}

//! The command line.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;

use lexopt::prelude::*;
use rts::Result;
use rts::game::Role;
use rts::rules::players::{Owner, PLAYERS};

pub const USAGE: &str = "\
rts                        play against the computer
rts --load FILE            go on from a save
rts --resume FILE          go on where the last such run stopped, and follow edits to the prefabs
rts --play N ADDRESS...    be player N, from 0, of the 2 to 4 at these addresses
rts --rejoin N ADDRESS...  come back to that match
rts --watch ADDRESS...     watch it
rts --replay FILE          watch a recording
rts --match                bots play with no window; check the checksums, and print the profile
rts --profile              only print the profile

  --record FILE            record what is played or watched
  --inspect                serve the inspector, and print its address
  --until TICK             with --resume: open no window, and stop at that tick until Ctrl-D

An address is an IP address and a port, as 192.168.1.20:7000.";

pub enum Mode {
    Help,
    Match,
    Profile,
    Alone,
    Load(PathBuf),
    Resume { path: PathBuf, until: Option<u64> },
    Replay(PathBuf),
    Online { role: Role, local: SocketAddr, players: Vec<SocketAddr> },
}

pub struct Options {
    pub mode: Mode,
    pub record: Option<PathBuf>,
    pub inspect: bool,
}

impl Options {
    pub fn parse() -> Result<Self> {
        let mut parser = lexopt::Parser::from_env();
        let (mut modes, mut record, mut inspect) = (Vec::new(), None, false);
        let mut last_tick = None;
        while let Some(argument) = parser.next()? {
            let player = |parser: &mut lexopt::Parser| parser.value()?.parse().map(Owner);
            match argument {
                Long("help") | Short('h') => return Ok(Self { mode: Mode::Help, record, inspect }),
                Long("match") => modes.push(Mode::Match),
                Long("profile") => modes.push(Mode::Profile),
                Long("load") => modes.push(Mode::Load(parser.value()?.into())),
                Long("resume") => {
                    modes.push(Mode::Resume { path: parser.value()?.into(), until: None });
                }
                Long("until") => last_tick = Some(parser.value()?.parse()?),
                Long("replay") => modes.push(Mode::Replay(parser.value()?.into())),
                Long("play") => modes.push(online(Role::Play(player(&mut parser)?), &mut parser)?),
                Long("rejoin") => {
                    modes.push(online(Role::Rejoin(player(&mut parser)?), &mut parser)?);
                }
                Long("watch") => modes.push(online(Role::Watch, &mut parser)?),
                Long("record") => record = Some(parser.value()?.into()),
                Long("inspect") => inspect = true,
                _ => return Err(format!("{}\n\n{USAGE}", argument.unexpected()).into()),
            }
        }
        let mut mode = modes.pop().unwrap_or(Mode::Alone);
        if !modes.is_empty() {
            return Err(format!("give only one of these\n\n{USAGE}").into());
        }
        match &mut mode {
            Mode::Resume { .. } if record.is_some() => {
                return Err("--resume records already, so leave out --record".into());
            }
            Mode::Resume { .. } if inspect && last_tick.is_some() => {
                return Err("--inspect needs a window, so it does not go with --until".into());
            }
            Mode::Resume { until, .. } => *until = last_tick,
            _ if last_tick.is_some() => return Err("--until goes only with --resume".into()),
            _ => {}
        }
        if (record.is_some() || inspect)
            && matches!(mode, Mode::Match | Mode::Profile | Mode::Replay(_))
        {
            return Err(
                "--record and --inspect do not go with --match, --profile or --replay".into()
            );
        }
        Ok(Self { mode, record, inspect })
    }
}

fn online(role: Role, parser: &mut lexopt::Parser) -> Result<Mode> {
    let players = parser.values()?.map(|address| Ok(address.parse()?));
    let players = players.collect::<Result<Vec<SocketAddr>>>()?;
    if !(2..=PLAYERS.into()).contains(&players.len()) {
        return Err(format!("give the addresses of all 2 to {PLAYERS} players, in order").into());
    }
    let port = match role {
        Role::Watch => 0,
        Role::Play(Owner(me)) | Role::Rejoin(Owner(me)) => players
            .get(usize::from(me))
            .ok_or_else(|| format!("there is no player {me}; they count from 0"))?
            .port(),
    };
    // A match within one computer is not opened to the network.
    let interface = match players[0].ip() {
        ip if players.iter().all(|player| player.ip() == ip) && ip.is_loopback() => ip,
        ip if ip.is_ipv4() => Ipv4Addr::UNSPECIFIED.into(),
        _ => Ipv6Addr::UNSPECIFIED.into(),
    };
    Ok(Mode::Online { role, local: SocketAddr::new(interface, port), players })
}

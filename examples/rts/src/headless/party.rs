//! Four bots and a late spectator play over a bad network. Then one bot's recording is replayed.

use std::time::Duration;

use tickwork::netplay::{LossyTransport, UdpTransport};
use tickwork::replay::{Recording, Replay};

use super::bots::{self, Bot};
use crate::Result;
use crate::game::{self, Game, Role};
use crate::rules::land::Deposit;
use crate::rules::pieces::Legs;
use crate::rules::players::{Owner, PLAYERS};

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);
const LOSS: f64 = 0.1;
/// Sessions keep the checksums of every tenth tick.
const LAST_TICK: u64 = 1_200;
const SPECTATOR_ARRIVES: u64 = 200;
/// Four times what the match needs.
const MAX_FRAMES: u64 = 8 * LAST_TICK;

fn bad_network(socket: UdpTransport, seed: u8) -> LossyTransport<UdpTransport> {
    LossyTransport::new(socket).loss(LOSS).delay(3..=8).seed(seed.into())
}

/// Plays the match and prints what happened. It is an error unless all checksums agree.
pub fn play() -> Result<()> {
    let (mut sockets, addresses) = bots::sockets(PLAYERS + 1)?;
    let (mut late_socket, addresses) = (sockets.pop(), &addresses[..PLAYERS.into()]);
    let machine = |role, socket, seed| -> Result<_> {
        let builder = crate::builder(PLAYERS);
        let app = if seed == 0 { builder.record() } else { builder }.build()?;
        let settings = game::settings(role, addresses);
        Ok(Bot::new(Game::online(app, role, settings, bad_network(socket, seed))?))
    };
    let players = (0..).zip(sockets).map(|(n, socket)| machine(Role::Play(Owner(n)), socket, n));
    let mut machines = players.collect::<Result<Vec<_>>>()?;
    let world = machines[0].game.world();
    let (deposits, units) = (world.query::<&Deposit>().count(), world.query::<&Legs>().count());
    println!("{deposits} trees and rocks, {units} units, {:.0}% of packets lost", LOSS * 100.0);

    let mut checksums = [None; PLAYERS as usize + 1];
    let (mut rollbacks, mut replays) = (0, 0);
    for _ in 0..MAX_FRAMES {
        if let Some(socket) = late_socket.take_if(|_| machines[0].game.tick() >= SPECTATOR_ARRIVES)
        {
            machines.push(machine(Role::Watch, socket, PLAYERS)?);
        }
        for (machine, checksum) in machines.iter_mut().zip(&mut checksums) {
            machine.think()?;
            let (_, replayed) = machine.run_frame(FRAME)?;
            (rollbacks, replays) = (rollbacks + u32::from(replayed > 0), replays + replayed);
            *checksum =
                checksum.or_else(|| Some(machine.game.session()?.checksums(LAST_TICK)?.total()));
        }
        if checksums.iter().all(Option::is_some) {
            break;
        }
    }
    let orders: u32 = machines.iter().map(|machine| machine.orders_sent).sum();
    let units = machines[0].game.world().query::<&Legs>().count();
    println!(
        "{orders} orders, {rollbacks} rollbacks of {replays} ticks in all, {units} units left"
    );

    let bytes = machines[0].game.app_mut().recording()?.to_bytes();
    let mut replay = Replay::new(crate::builder(PLAYERS).build()?, Recording::from_bytes(&bytes)?)?;
    replay.verify()?;
    replay.seek(LAST_TICK)?;
    let expected = replay.app().checksum()?;

    println!("\nchecksums after tick {LAST_TICK}");
    let names = ["player 0", "player 1", "player 2", "player 3", "spectator"];
    for (name, checksum) in names.into_iter().zip(checksums) {
        let checksum =
            checksum.ok_or_else(|| format!("{name} never confirmed tick {LAST_TICK}"))?;
        println!("  {name:<10}{checksum:016x}");
    }
    println!("  {:<10}{expected:016x}, from {} kB", "replay", bytes.len() / 1000);
    if checksums.iter().any(|&checksum| checksum != Some(expected)) {
        return Err("the checksums differ".into());
    }
    if rollbacks == 0 {
        return Err("nothing was rolled back, so the match proves little".into());
    }
    Ok(())
}

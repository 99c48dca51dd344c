//! A second player with no window, who turns and fires. It says what it sees, until the match ends.
//!
//! `cargo run --release -p arcade --features netplay --example wingman -- enter ADDRESS CODE`, or `open`

use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{env, mem, thread};

use arcade::{Control, Online, Screen, Ship};
use tickwork::netplay::SessionEvent;
use tickwork::prelude::*;

fn main() -> ExitCode {
    let Err(error) = fly();
    eprintln!("wingman: {error}");
    ExitCode::FAILURE
}

fn fly() -> Result<std::convert::Infallible, Box<dyn std::error::Error>> {
    let [verb, server, code] = &env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("give `open` or `enter`, the server's address and a room's code".into());
    };
    let (mut game, mut last, mut sight) =
        (Online::new(verb, server, code)?, Instant::now(), String::new());
    loop {
        thread::sleep(Duration::from_micros(16_667).saturating_sub(last.elapsed()));
        let input = game.app.world_mut().singleton_mut::<Input<Control>>();
        input.set_held(Control::Left, true);
        input.set_held(Control::Fire, true);
        let now = Instant::now();
        game.run_frame(now - mem::replace(&mut last, now))?;

        for event in game.session.events() {
            match event {
                SessionEvent::Left { player, .. } => println!("player {player} has left"),
                SessionEvent::Joined { player, .. } => println!("player {player} is back"),
                _ => {}
            }
        }
        if mem::replace(&mut sight, describe(&game)) != sight {
            println!("{sight}");
        }
        game.next_checksum().inspect(|line| println!("{line}"));
    }
}

fn describe(game: &Online) -> String {
    let Some(pilot) = game.pilot() else { return "connecting".to_owned() };
    let world = game.app.world();
    let screen = world.singleton::<State<Screen>>().get();
    let thrusting = world.query::<&Ship>().filter(|ship| ship.thrusting).count();
    format!("seat {pilot}, screen {screen:?}, engines on: {thrusting}")
}

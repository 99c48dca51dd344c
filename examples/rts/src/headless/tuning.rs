//! `--until`: stops the game at one tick, and says what each edit to a prefab file does to it.

use std::time::Duration;
use std::{io, thread};

use tickwork::prelude::*;

use crate::Result;

const POLL: Duration = Duration::from_millis(20);

/// Plays on to `tick`, and then follows the prefab files until the standard input ends.
pub fn play_until(mut app: App, tick: u64) -> Result<()> {
    let now = |app: &App| app.world().singleton::<EcsTime>().tick();
    app.step(tick.saturating_sub(now(&app)).try_into()?);
    println!("at tick {}, with the checksum {:016x}", now(&app), app.checksum()?);

    let input = thread::spawn(|| io::copy(&mut io::stdin(), &mut io::sink()));
    let mut last_error = None;
    while !input.is_finished() {
        match app.reload_prefabs() {
            Ok(Some(resumed)) => {
                println!(
                    "{resumed}\nat tick {}, with the checksum {:016x}",
                    now(&app),
                    app.checksum()?
                );
                last_error = None;
            }
            Err(error) if last_error.as_ref() != Some(&error) => {
                eprintln!("{}", last_error.insert(error));
            }
            Ok(None) | Err(_) => thread::sleep(POLL),
        }
    }
    Ok(())
}

//! How long the game's thread is held up by a save in the background, against a call of `App::save`.

use std::hint::black_box;
use std::time::{Duration, Instant};
use std::{fs, thread};

use common::checksum::Checksum;
use common::measure::{Effort, Engine, Entry, Figures};
use tickwork::prelude::*;

use crate::game;

const AT_ONCE: Engine = Engine::Baseline("`app.save`");
/// The ticks from one keyframe to the next.
const PERIOD: u32 = 8;

/// Of the game that a save holds.
fn checksum_of(save: &[u8]) -> Checksum {
    let mut app = game::builder().build().expect("it is valid");
    app.load(save).expect("it is this game's");
    Checksum::exactly(app.checksum().expect("every type has one"))
}

/// A frame without ticks, at whose end the game saves. A tick runs before each, and is not timed.
pub fn autosave(count: usize, movers: usize) -> Vec<Entry> {
    let started = || game::started(game::builder(), count, movers);
    let path = || game::temporary("auto.sav");
    let in_background = Entry::prepared(
        Engine::Tickwork,
        started(),
        |app| {
            app.wait_for_saves();
            app.step(1);
        },
        move |app| {
            app.world_mut().singleton_mut::<Saves>().save_to(path());
            app.tick_fixed(0.0);
        },
        move |app| {
            app.wait_for_saves();
            let save = fs::read(path()).expect("it has been written");
            fs::remove_file(path()).expect("it is there");
            checksum_of(&save)
        },
    );
    let at_once = Entry::prepared(
        AT_ONCE,
        (started(), Vec::new()),
        |(app, _)| app.step(1),
        |(app, save)| {
            app.tick_fixed(0.0);
            *save = app.save().expect("every type can be saved");
        },
        |(_, save)| checksum_of(save),
    );
    vec![in_background, at_once]
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// The longest tick of two periods in a row, since only every other keyframe may be stored whole.
#[expect(clippy::cast_precision_loss, reason = "counts are far below 2^52")]
pub fn longest_recorded_tick(
    count: usize,
    movers: usize,
    effort: Effort,
) -> Result<Figures, String> {
    let builder = game::builder().record_save_period(Duration::from_secs(PERIOD.into()) / 60);
    let (mut app, mut figures) = (game::started(builder, count, movers), Figures::default());
    let mut record = |engine, time: Duration| {
        figures.record(engine, time.as_secs_f64() * 1e9 / count as f64);
    };
    let rounds = if let Effort::Rounds { least, .. } = effort { least + 1 } else { 1 };
    for _ in 0..rounds {
        let save = timed(|| _ = black_box(app.save()));
        record(AT_ONCE, save);
        let ticks = (0..2 * PERIOD).map(|_| {
            // A game's usual period leaves the other thread seconds, and this one only three ticks.
            if matches!(effort, Effort::Rounds { .. }) {
                thread::sleep(2 * save);
            }
            timed(|| app.step(1))
        });
        record(Engine::Tickwork, ticks.max().unwrap_or_default());
    }
    game::check_recording(&app).map_err(|error| error.to_string())?;
    Ok(figures)
}

//! What must hold for any bytes at all. The fuzzer shares it.

use tickwork::calendar::WorldTime;
use tickwork::prelude::*;

use crate::harbour;

pub fn app() -> App {
    let builder = harbour::builder().discard_saved("Wreck").rename_saved("Keg", "Barrel");
    builder.save_limit(1 << 24).build().unwrap()
}

/// Says whether the file was accepted, and panics if that did any harm.
pub fn load_and_play(file: &[u8]) -> bool {
    let mut app = app();
    let before = app.save().unwrap();
    if let Err(error) = app.load(file) {
        assert!(error.to_string().len() < 4096);
        assert!(app.save().unwrap() == before, "a refused load changed the world: {error}");
        return false;
    }

    let (snapshot, checksum) = (app.snapshot().unwrap(), app.checksum().unwrap());
    let saved = app.save().unwrap();
    app.step(4);
    let later = app.checksum().unwrap();
    app.restore(&snapshot).unwrap();
    assert_eq!(app.checksum().unwrap(), checksum);
    app.load(&saved).unwrap();
    assert!(app.save().unwrap() == saved);
    read_the_calendar(app.world().singleton());
    app.step(4);
    assert_eq!(app.checksum().unwrap(), later);

    app.tick_fixed(0.03);
    for entity in app.world().query::<Entity>().collect::<Vec<_>>() {
        _ = app.world_mut().despawn(entity);
    }
    assert!(app.world().is_empty());
    app.load(&app.save().unwrap()).unwrap();
    true
}

fn read_the_calendar(time: &WorldTime) {
    let begun = time.hours_begun().take(2).chain(time.days_begun().take(2));
    let begun = begun.chain(time.months_begun().take(2)).chain(time.years_begun().take(2));
    std::hint::black_box((time.now(), time.played(), begun.count()));
}

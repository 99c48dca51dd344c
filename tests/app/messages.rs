//! What `main`, `unwrap` and `dbg!` print.

use std::error::Error;
use std::time::Duration;

use tickwork::Snapshot;
use tickwork::calendar::TimeUnits;
use tickwork::prelude::*;

use crate::support::{Log, app_of, log};

#[test]
fn every_error_prints_its_message_as_its_debug() {
    let mut app = app_of::<()>();
    let [alive, dead] = [(); 2].map(|()| app.world_mut().spawn(()));
    app.world_mut().despawn(dead).unwrap();
    let errors: [Box<dyn Error>; 8] = [
        TimeUnits::new(0, 60, 24).unwrap_err().into(),
        FixedConfig::from_step(Duration::ZERO).unwrap_err().into(),
        app.world().query::<&LocalTransform>().single().unwrap_err().into(),
        app.world_mut().set_parent(alive, alive).unwrap_err().into(),
        app.world_mut().despawn(dead).unwrap_err().into(),
        app.restore(&Snapshot::default()).unwrap_err().into(),
        app.load(&[]).unwrap_err().into(),
        App::builder().require("nowhere").build().unwrap_err().into(),
    ];
    for error in errors {
        assert_eq!(format!("{error:?}"), error.to_string());
    }
}

#[test]
fn each_kind_of_commands_prints_its_own_name() {
    #[system(group = Update)]
    fn show(plain: &mut Commands, parallel: &mut ParallelCommands, log: &mut Log) {
        log.note(format_args!("{plain:?}"));
        log.note(format_args!("{parallel:?}"));
    }

    let mut app = app_of::<show>();
    app.tick_fixed(0.0);
    let lines = log(&mut app);
    let names: Vec<_> = lines.iter().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(names, ["Commands", "ParallelCommands"]);
}

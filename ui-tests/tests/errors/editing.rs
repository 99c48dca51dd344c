//! The daily loop for real: a game's source is edited, built and started again, and resumes.

use std::process::Command;

use crate::project::{Project, assert_clean};

/// It plays on to the tick in its argument, and then ends as abruptly as under a file watcher.
const GAME: &str = r#"
use serde::{Deserialize, Serialize};
use tickwork::prelude::*;

#[derive(Component, Clone, Serialize, Deserialize)]
struct Miner { ore: u64 }

#[derive(Event, Clone, Serialize, Deserialize)]
#[event(input)]
struct Hire;

#[system(group = FixedStep)]
fn hire(orders: &mut EventReader<Hire>, hired: &mut Local<u32>, commands: &mut Commands) {
    for Hire in orders.read() {
        **hired += 1;
        commands.spawn(Miner { ore: 0 });
    }
}

#[system(group = Physics)]
fn dig(miner: &mut Miner, time: &EcsTime) {
    miner.ore += 1;
    assert!(time.tick() != 90, "a cave-in");
}

fn main() {
    let period = std::time::Duration::from_millis(500);
    let mut app = App::builder().resume("dev.twr").record_save_period(period).build().unwrap();
    app.resumed().inspect(|resumed| println!("{resumed}"));
    let last: u64 = std::env::args().nth(1).unwrap().parse().unwrap();
    for tick in app.world().singleton::<EcsTime>().tick() + 1..=last {
        // The order of a tick that has crashed is waiting already.
        if [10, 50, 90].contains(&tick) && app.resumed().is_none_or(|it| it.tick() + 1 < tick) {
            app.world_mut().send(Hire);
        }
        app.step(1);
    }
    println!("ore: {:?}", app.world().query::<&Miner>().map(|it| it.ore).collect::<Vec<_>>());
    std::process::exit(0);
}
"#;

struct Game {
    project: Project,
    source: String,
}

impl Game {
    /// Makes the replacements in the source, builds it, and returns what it prints on its way to `tick`.
    fn edit_and_run(&mut self, edits: &[(&str, &str)], tick: u64) -> String {
        for (old, new) in edits {
            assert!(self.source.contains(old), "{old}");
            self.source = self.source.replace(old, new);
        }
        self.project.write("game.rs", &self.source);
        assert_clean(&self.project.compile("game.rs -C incremental=cache"));
        self.run(tick)
    }

    fn run(&self, tick: u64) -> String {
        let mut game = Command::new(self.project.folder.join("game"));
        let output = game.current_dir(&self.project.folder).arg(tick.to_string()).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    }
}

#[test]
fn a_game_resumes_after_a_changed_rule_a_new_field_a_renamed_system_and_a_mended_panic() {
    let mut game = Game { project: Project::new("editing"), source: GAME.to_owned() };
    assert_eq!(game.edit_and_run(&[], 80), "ore: [71, 31]\n");

    assert_eq!(
        game.edit_and_run(&[("ore += 1", "ore += 2")], 80),
        "resumed at tick 80\n\
         the first tick that came out differently is 10\n  \
           tick 10: a command of `hire` changed `Miner.ore` of entity 0v1 from absent to 0\n  \
           tick 10: `dig` changed `Miner.ore` of entity 0v1 from 0 to 2\n\
         at tick 30:\n  \
           `Miner.ore` of entity 0v1 is 42, and was 21\n\
         ore: [142, 62]\n"
    );

    let unchanged = "resumed at tick 80\nevery tick came out as recorded\nore: [142, 62]\n";
    let new_field =
        [("{ ore: u64 }", "{ lamp: bool, ore: u64 }"), ("{ ore: 0 }", "{ lamp: true, ore: 0 }")];
    assert_eq!(game.edit_and_run(&new_field, 80), unchanged);
    assert_eq!(game.edit_and_run(&[("fn hire", "fn recruit")], 80), unchanged);

    assert!(game.run(100).contains("a cave-in"));
    assert_eq!(
        game.edit_and_run(&[("!= 90", "!= 0")], 100),
        "resumed at tick 89; tick 90 never ended, and runs next with its recorded input\n\
         every tick came out as recorded\n\
         ore: [182, 102, 22]\n"
    );
}

//! What goes wrong in games on other engines, each as a small game that goes right.

mod changes;
mod drawing;
mod events;
mod input;
mod lifecycle;
mod messages;
mod orders;
mod paced_input;
mod profiling;
mod renderers;
mod selection;
mod states;
mod transforms;

use tickwork::SystemList;
use tickwork::prelude::*;

const STEP: f64 = 1.0 / 60.0;

/// What the systems of a test have seen, in order.
#[singleton]
#[derive(Default)]
struct Log(Vec<String>);

impl Log {
    fn note(&mut self, line: impl std::fmt::Display) {
        self.0.push(line.to_string());
    }
}

fn app_of<Systems: SystemList>() -> App {
    App::builder().systems::<Systems>().build().unwrap()
}

/// Takes what has been logged since the last call.
fn log(app: &mut App) -> Vec<String> {
    std::mem::take(&mut app.world_mut().singleton_mut::<Log>().0)
}

fn set_paused(app: &mut App, paused: bool) {
    app.world_mut().singleton_mut::<EcsTime>().set_paused(paused);
}

//! bevy as the host: `cargo run -p bevy-host`.
//!
//! It drives, fires and goes back to a checkpoint, and prints what bevy would draw. For a window,
//! add bevy's `DefaultPlugins` in place of the first three plugins, and call `run`.

mod changes;
mod game;
mod plugin;
#[cfg(test)]
mod tests;

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::*;

use plugin::{Checkpoint, Controls, Mirror, Simulation, TickworkPlugin};

/// A bevy app with no window, at a steady 64 frames a second, after its first frame.
fn headless(game: tickwork::App) -> App {
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin, TransformPlugin, TickworkPlugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 64))
        .insert_non_send(Simulation(game));
    app.update();
    app
}

fn run_frames(app: &mut App, frames: u32) {
    (0..frames).for_each(|_| app.update());
}

fn print_scene(app: &mut App, title: &str) {
    println!("{title}");
    let mut mirrors = app.world_mut().query::<(&Mirror, &GlobalTransform)>();
    for (mirror, transform) in mirrors.iter(app.world()) {
        println!("  {:?} at {}", mirror.model, transform.translation());
    }
}

fn main() -> Result<(), tickwork::BuildError> {
    let mut app = headless(game::builder().build()?);
    app.world_mut().write_message(Checkpoint::Take);
    print_scene(&mut app, "At the checkpoint:");

    app.insert_resource(Controls { drive: 1.0, fire: true });
    run_frames(&mut app, 18);
    print_scene(&mut app, "After driving and firing:");

    app.insert_resource(Controls::default());
    app.world_mut().write_message(Checkpoint::Restore);
    run_frames(&mut app, 1);
    print_scene(&mut app, "After the restore:");
    Ok(())
}

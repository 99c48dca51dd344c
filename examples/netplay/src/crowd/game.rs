//! The crowd's game: walkers on a line, whose hops push everybody else.

use serde::{Deserialize, Serialize};
use tickwork::prelude::*;

#[derive(Action, Clone, Copy, Debug)]
pub enum Step {
    Walk,
    Hop,
}

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
struct Walker {
    player: u8,
    place: f32,
}

#[singleton]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Crowd {
    size: u8,
    hops: u32,
}

pub fn new(players: u8) -> Result<App, BuildError> {
    let builder = App::builder().only(module_path!());
    builder.singleton(Crowd { size: players, hops: 0 }).build()
}

#[system(group = Startup)]
fn gather(crowd: &Crowd, commands: &mut Commands) {
    for player in 0..crowd.size {
        commands.spawn(Walker { player, place: player.into() });
    }
}

#[system(group = FixedStep)]
fn walk(walker: &mut Walker, crowd: &mut Crowd, input: &Input<Step>, time: &EcsTime) {
    let input = input.player(walker.player);
    crowd.hops += u32::from(input.just_pressed(Step::Hop));
    let push = if crowd.hops.is_multiple_of(2) { 0.5 } else { -0.5 };
    walker.place += (input.axis(Step::Walk) + push) * time.delta();
}

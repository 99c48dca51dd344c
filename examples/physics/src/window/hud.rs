//! Draws the line, the scores and the help.

use skyhook::{Drone, Pier};
use tickwork::SaveError;
use tickwork::prelude::*;

use crate::pen::{CREAM, GOLD, Pen, colour_of};

const GOAL: &str = "Stack cargo on your pier, up to the line";
const HELP: &str = "ARROWS fly    hold SPACE to hook    F5 save    F9 load";

/// What became of the latest save or load, and for how much longer that is shown.
#[singleton(transient)]
#[derive(Default)]
struct Notice {
    text: String,
    seconds_left: f32,
}

#[system(group = Update)]
fn announce(outcomes: &mut EventReader<SaveOutcome>, notice: &mut Notice, time: &EcsTime) {
    notice.seconds_left -= time.delta();
    for outcome in outcomes.read() {
        let text = match outcome {
            SaveOutcome::NotLoaded(_, SaveError::InSession) => {
                "a save cannot be loaded in an online match".to_owned()
            }
            SaveOutcome::NotSaved(_, error) | SaveOutcome::NotLoaded(_, error) => error.to_string(),
            SaveOutcome::Saved(_) => "saved".to_owned(),
            _ => "loaded".to_owned(),
        };
        *notice = Notice { text, seconds_left: 3.0 };
    }
}

/// `me` is the player at this window, if there is one.
pub fn draw(world: &World, me: Option<u8>) {
    let pen = Pen::new();
    for drone in world.query::<&Drone>() {
        let name = match (drone.has_player, me) {
            (false, _) => "COMPUTER",
            (true, None) => "PLAYER",
            (true, Some(me)) if me == drone.side.player() => "YOU",
            (true, Some(_)) => "RIVAL",
        };
        pen.text(name, (drone.side.pier_x(), 11.6), 0.8, colour_of(drone.side));
    }
    for pier in world.query::<&Pier>() {
        goal(pen.at(&Transform2d::from_xy(pier.side.pier_x(), 0.0)), pier);
    }

    let notice = world.singleton::<Notice>();
    if notice.seconds_left > 0.0 {
        pen.text(&notice.text, (0.0, -1.1), 0.4, GOLD);
    } else if me.is_some() {
        pen.text(GOAL, (0.0, -0.75), 0.4, GOLD);
        pen.text(HELP, (0.0, -1.25), 0.4, CREAM);
    }
}

fn goal(pen: Pen, pier: &Pier) {
    let colour = colour_of(pier.side);
    pen.text(&pier.score.to_string(), (0.0, 10.1), 2.4, colour);

    for dash in (-4..=4_i8).map(f32::from) {
        pen.rectangle((dash / 2.0, Pier::LINE), (0.14, 0.03), CREAM);
    }
    pen.rectangle((0.0, Pier::LINE), (2.14 * pier.standing.fraction(), 0.07), GOLD);
    let height = format!("{:.1} of {:.1} m", pier.top - Pier::DECK, Pier::LINE - Pier::DECK);
    pen.text(&height, (0.0, -1.1), 0.4, colour);
}

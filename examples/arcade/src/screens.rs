//! The menu, the game, and the way from one to the other.

use serde::{Deserialize, Serialize};
use tickwork::prelude::*;

use crate::controls::Control;

const LIVES: u8 = 3;

/// What the player is looking at. A lost game stays on show, so it still counts as playing.
#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Screen {
    /// The title, with rocks adrift behind it.
    #[default]
    Menu,
    /// A game.
    Playing,
}

/// How many players there are, each with a ship. They share the score and the spare ships.
#[singleton]
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Crew(pub u8);

impl Default for Crew {
    fn default() -> Self {
        Self(1)
    }
}

/// How the game stands.
#[singleton]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    /// The points of this game.
    pub score: u32,
    /// The points of the best game so far.
    pub best: u32,
    /// The ships left, with those in flight. At none the game is over.
    pub lives: u8,
    /// The wave of rocks in play, from 1.
    pub wave: u8,
}

impl Tally {
    pub(crate) fn earn(&mut self, points: u32) {
        self.score += points;
        self.best = self.best.max(self.score);
    }
}

/// Entering the present state again clears it and sets it up anew, which is all that a restart is.
#[system(group = FixedStep)]
fn navigate(input: &Input<Control>, crew: &Crew, screen: &mut State<Screen>) {
    let pressed = |control| (0..crew.0).any(|pilot| input.player(pilot).just_pressed(control));
    if pressed(Control::Start) {
        screen.set(Screen::Playing);
    } else if pressed(Control::Quit) && *screen.get() == Screen::Playing {
        screen.set(Screen::Menu);
    }
}

#[system(on_enter = Screen::Playing)]
fn clear_tally(tally: &mut Tally, crew: &Crew) {
    *tally = Tally { score: 0, lives: LIVES * crew.0, wave: 0, ..*tally };
}

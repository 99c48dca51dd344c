//! The four seats: what each player owns, and whether the computer plays for them.

use serde::{Deserialize, Serialize};
use tickwork::netplay::PlayerEvent;
use tickwork::prelude::*;

use super::Command;

pub const PLAYERS: u8 = 4;
pub const MAX_UNITS: u32 = 550;

#[derive(Action, Clone, Copy, Debug)]
pub enum Signal {
    /// While it is held, the player's units run, and do not fight.
    Retreat,
}

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Owner(pub u8);

#[derive(Clone, Copy, Default, Checksum, Serialize, Deserialize)]
pub struct Player {
    pub wood: u32,
    pub stone: u32,
    pub units: u32,
    pub is_computer: bool,
}

#[singleton(manual)]
#[derive(Clone, Serialize, Deserialize)]
pub struct Players([Player; PLAYERS as usize]);

impl Players {
    pub fn new(humans: u8) -> Self {
        let player = |seat| Player { wood: 600, stone: 300, units: 0, is_computer: seat >= humans };
        Self([0, 1, 2, 3].map(player))
    }

    pub fn get(&self, owner: Owner) -> &Player {
        &self.0[usize::from(owner.0)]
    }

    pub fn get_mut(&mut self, owner: Owner) -> &mut Player {
        &mut self.0[usize::from(owner.0)]
    }
}

/// The computer stands in for a player who leaves, until they come back.
#[system(group = Command, first)]
fn stand_in(changes: &mut EventReader<PlayerEvent>, players: &mut Players) {
    for change in changes.read() {
        match change {
            PlayerEvent::Left(player) => players.get_mut(Owner(player)).is_computer = true,
            PlayerEvent::Joined(player) => players.get_mut(Owner(player)).is_computer = false,
            _ => {}
        }
    }
}

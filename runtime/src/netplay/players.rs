//! What the ticks know of the players who come and go.

use serde::{Deserialize, Serialize};
use tickwork_macros::Event;

use crate::ecs::{
    AsSingleton, Checksum, Codec, Data, Declaration, Descriptor, Saved, Singleton, StateVTable,
    Value, World, describe_impls,
};

/// A player has joined or left a running match. Read it with `&mut EventReader<PlayerEvent>`.
///
/// A reader in the ticks gets it on the same tick on every machine: the first in which that player
/// does, or does not, play. The players who start the match do not count as joining it, and
/// one who is back before the [timeout](super::SessionBuilder::timeout) has never left.
///
/// ```
/// use tickwork::netplay::PlayerEvent;
/// use tickwork::prelude::*;
///
/// #[derive(Component, Clone)]
/// struct Hero(u8);
///
/// #[system(group = FixedStep)]
/// fn welcome(players: &mut EventReader<PlayerEvent>, heroes: &Query<&Hero>, commands: &mut Commands) {
///     for event in players.read() {
///         // A player who comes back finds their hero as they left it.
///         if let PlayerEvent::Joined(player) = event
///             && !heroes.iter().any(|hero| hero.0 == player)
///         {
///             commands.spawn(Hero(player));
///         }
///     }
/// }
/// ```
#[derive(Event, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[event(input)]
#[non_exhaustive]
pub enum PlayerEvent {
    /// This player has joined, or has come back.
    Joined(u8),
    /// This player has left. Their actions are released, and stay idle until they come back.
    Left(u8),
}

/// The players who are present in a tick: a singleton that a session keeps up to date.
///
/// It is part of the simulation, so it is the same on every machine and in a replay. Until a session
/// has started it holds player 0. An app has it only if one of its systems takes it.
///
/// ```
/// use tickwork::netplay::PresentPlayers;
/// use tickwork::prelude::*;
///
/// #[derive(Component, Clone)]
/// struct Hero {
///     player: u8,
///     is_away: bool,
/// }
///
/// #[system(group = FixedStep)]
/// fn mark_the_absent(hero: &mut Hero, players: &PresentPlayers) {
///     hero.is_away = !players.contains(hero.player);
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PresentPlayers(Vec<u8>);

impl PresentPlayers {
    /// Whether this player is present.
    pub fn contains(&self, player: u8) -> bool {
        self.0.contains(&player)
    }

    /// Their numbers, from the lowest.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = u8> {
        self.0.iter().copied()
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub(super) fn update(world: &mut World, players: Vec<u8>) {
        if world.get_singleton::<Self>().is_some_and(|present| present.0 != players) {
            world.set_singleton(Self(players));
        }
    }
}

impl Default for PresentPlayers {
    fn default() -> Self {
        Self(vec![0])
    }
}

impl Singleton for PresentPlayers {}

impl Saved for PresentPlayers {
    const CODEC: Option<Codec<Self>> = Codec::SERDE;
}

impl Data for PresentPlayers {
    type DeclaredAs = AsSingleton;
    const DESCRIPTOR: Descriptor<Self> = Descriptor::singleton(
        Declaration::built_in("PresentPlayers"),
        StateVTable::with_checksum(|players: &Self, sum| players.0.checksum(sum))
            .saved(Self::CODEC)
            .described(),
    )
    .shared()
    .default(Some(Self::default));
}

describe_impls! {
    [] PresentPlayers: |players| Value::of_struct("PresentPlayers", [("present", players.0.describe())]);
}

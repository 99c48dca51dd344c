//! The input in a save. Actions go by name, so that a game can add, drop and reorder them.

use serde::{Deserialize, Serialize};

use super::value::finite;
use super::{Action, Controls, Input, PlayerInput, Waiting};
use crate::ecs::codec::Fault;
use crate::ecs::{Codec, Saved};
use crate::order::Rhythm;

#[derive(Serialize, Deserialize)]
struct Player {
    pending: Vec<Active>,
    #[serde(rename = "dictated")]
    next_tick: Option<Vec<Active>>,
    tick: Vec<Active>,
    /// What the systems with `every` have yet to read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    waiting: Vec<(Rhythm, Vec<Active>)>,
}

/// An action that is not idle.
#[derive(Serialize, Deserialize)]
struct Active {
    action: String,
    held: bool,
    pressed: bool,
    released: bool,
    axis: f32,
    motion: f32,
}

fn describe<A: Action>(input: PlayerInput<A>) -> Vec<Active> {
    let actions = A::NAMES.iter().enumerate().map(|(at, &name)| Active {
        action: name.to_owned(),
        held: input.held >> at & 1 != 0,
        pressed: input.pressed >> at & 1 != 0,
        released: input.released >> at & 1 != 0,
        axis: input.axes.as_ref()[at],
        motion: input.motion.as_ref()[at],
    });
    let is_idle =
        |a: &Active| !(a.held || a.pressed || a.released) && (a.axis, a.motion) == (0.0, 0.0);
    actions.filter(|action| !is_idle(action)).collect()
}

fn rebuild<A: Action>(actions: Vec<Active>) -> PlayerInput<A> {
    let mut input = PlayerInput::<A>::default();
    for active in actions {
        if let Some(at) = A::NAMES.iter().position(|&name| name == active.action) {
            input.held |= u64::from(active.held) << at;
            input.pressed |= u64::from(active.pressed) << at;
            input.released |= u64::from(active.released) << at;
            input.axes.as_mut()[at] = finite(active.axis);
            input.motion.as_mut()[at] = finite(active.motion);
        }
    }
    input
}

impl<A: Action> Saved for Input<A> {
    const CODEC: Option<Codec<Self>> = Codec::new(
        |input, encoder| {
            let players = input.players.iter().enumerate().map(|(player, controls)| Player {
                pending: describe(controls.pending),
                next_tick: controls.next_tick.map(describe),
                tick: describe(controls.tick),
                waiting: (input.waiting.iter().filter(|it| it.player == player))
                    .map(|it| (it.rhythm, describe(it.input)))
                    .collect(),
            });
            encoder.write(&players.collect::<Vec<_>>())
        },
        |decoder| {
            let mut players: Vec<Player> = decoder.read()?;
            if !(1..=256).contains(&players.len()) {
                return Err(Fault::corrupt("an input has from 1 to 256 players"));
            }
            let mut waiting = Vec::new();
            for (player, saved) in players.iter_mut().enumerate() {
                let rebuilt = |(rhythm, input)| Waiting { player, rhythm, input: rebuild(input) };
                waiting.extend(saved.waiting.drain(..).map(rebuilt));
            }
            let players = players.into_iter().map(|player| Controls {
                pending: rebuild(player.pending),
                next_tick: player.next_tick.map(rebuild),
                tick: rebuild(player.tick),
                ..Controls::default()
            });
            Ok(Self { players: players.collect(), waiting, ..Self::default() })
        },
    );
}

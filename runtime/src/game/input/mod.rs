//! Input that is fed once a frame and latched to ticks, so that none is lost or doubled.

mod raw;
#[cfg(feature = "serde")]
mod saved;
mod tick;
mod value;

use std::mem;
use std::ops::{Deref, DerefMut};
use std::sync::Weak;

pub(crate) use raw::RawInput;
pub(crate) use tick::{PlayerEntry, TickInput};
pub use value::{Action, PlayerInput};

use crate::base::lists::copy_list;
use crate::ecs::{
    AsSingleton, Checksum, Checksummer, Data, Declaration, Descriptor, Domain, FrameEvent, RunKind,
    Saved, Singleton, SlotId, StateVTable, Value, World, describe_impls,
};
use crate::order::Rhythm;

/// One player's controls: feed them from any window library, and read them in any phase.
///
/// They read, through `Deref`, as the [`PlayerInput`] of the tick in a tick phase, and as that of
/// the frame elsewhere. Each press reaches exactly one tick: the next, however many frames away.
/// During a pause presses and motion are dropped, so ticks then get only what is still held,
/// and the release of what they last saw held.
#[derive(Clone, Debug)]
pub struct Controls<A: Action> {
    /// All that has been fed in this frame.
    frame: PlayerInput<A>,
    /// All that has been fed since the last tick.
    pending: PlayerInput<A>,
    /// From `set_next_tick`: what the next tick gets instead of `pending`.
    next_tick: Option<PlayerInput<A>>,
    /// The input of the running tick, or else of the last one.
    tick: PlayerInput<A>,
    /// What the running system reads in place of `tick`, if it has `every` or is under `repeat`.
    paced: Option<PlayerInput<A>>,
    in_tick: bool,
}

impl<A: Action> Controls<A> {
    /// Presses an action.
    pub fn press(&mut self, action: A) {
        self.set_held(action, true);
    }

    /// Releases an action.
    pub fn release(&mut self, action: A) {
        self.set_held(action, false);
    }

    /// Presses or releases an action, for a library that is polled.
    pub fn set_held(&mut self, action: A, held: bool) {
        self.feed(|input| input.set_held(action, held));
    }

    /// Sets an axis, such as a stick's. Ticks get the latest position.
    pub fn set_axis(&mut self, action: A, position: f32) {
        self.feed(|input| input.set_axis(action, position));
    }

    /// Adds motion, such as a mouse's. The next tick gets the sum.
    pub fn add_motion(&mut self, action: A, amount: f32) {
        self.feed(|input| input.add_motion(action, amount));
    }

    /// Releases every action and centres every axis.
    ///
    /// Call it when the window loses the focus, since the keys that are let go after that send no
    /// event. [`Input::release_all`] does it for every player.
    pub fn release_all(&mut self) {
        self.feed(|input| input.hold_as(&PlayerInput::default()));
    }

    fn feed(&mut self, change: impl Fn(&mut PlayerInput<A>)) {
        change(&mut self.frame);
        change(&mut self.pending);
    }

    /// The input of the running tick, or else of the last one: the value to record.
    pub fn of_tick(&self) -> PlayerInput<A> {
        self.tick
    }

    /// The input of this frame, whatever the phase. Hand it to [`set_next_tick`](Self::set_next_tick)
    /// for a press in a pause menu that a tick must see.
    pub fn of_frame(&self) -> PlayerInput<A> {
        self.frame
    }

    /// Takes what has been fed since the last tick, so that no tick gets it: the value to send.
    pub fn take_pending(&mut self) -> PlayerInput<A> {
        let rest = self.pending.continued();
        mem::replace(&mut self.pending, rest)
    }

    /// Gives the next tick exactly this input, from a recording or the network. What is pending waits.
    pub fn set_next_tick(&mut self, input: PlayerInput<A>) {
        self.next_tick = Some(input);
    }

    /// What the next tick gets, if it begins now.
    fn of_next_tick(&self) -> PlayerInput<A> {
        // The last tick may have held something that was never fed: it came from a load or from
        // `set_next_tick`, or `take_pending` has taken its release.
        self.next_tick.unwrap_or_else(|| self.pending.following(&self.tick))
    }

    fn on_frame_event(&mut self, event: FrameEvent, paused: bool) {
        match event {
            FrameEvent::FrameBegan | FrameEvent::TickEnded => {
                (self.in_tick, self.paced) = (false, None);
            }
            FrameEvent::InputRead if paused => self.pending = self.tick.settled_as(&self.frame),
            // A restore may have brought back a key that is up by now.
            FrameEvent::InputRead => self.pending.hold_as(&self.frame),
            FrameEvent::TickBegan => {
                self.tick = self.of_next_tick();
                if self.next_tick.take().is_none() {
                    self.take_pending();
                }
                self.in_tick = true;
            }
            FrameEvent::FrameEnded => self.frame = self.frame.continued(),
            _ => {}
        }
    }
}

impl<A: Action> Default for Controls<A> {
    fn default() -> Self {
        let idle = PlayerInput::default();
        Self {
            frame: idle,
            pending: idle,
            next_tick: None,
            tick: idle,
            paced: None,
            in_tick: false,
        }
    }
}

impl<A: Action> Deref for Controls<A> {
    type Target = PlayerInput<A>;

    fn deref(&self) -> &PlayerInput<A> {
        if self.in_tick { self.paced.as_ref().unwrap_or(&self.tick) } else { &self.frame }
    }
}

/// The [`Controls`] of every player: a singleton. By itself it acts as those of player 0.
///
/// In a session with one local player, it acts as that player's to the game's loop and to the frame
/// phases. To a tick it is always player 0's, since that must be the same on every machine.
///
/// ```standalone_crate
/// # use tickwork::prelude::*;
/// #[derive(Action, Clone, Copy)]
/// enum Move {
///     Jump,
/// }
///
/// #[system(group = FixedStep)]
/// fn jump(transform: &mut LocalTransform, input: &Input<Move>) {
///     if input.just_pressed(Move::Jump) {
///         transform.position.y += 1.0;
///     }
/// }
///
/// let mut app = App::new()?;
/// let hero = app.world_mut().spawn(LocalTransform::IDENTITY);
/// app.world_mut().singleton_mut::<Input<Move>>().press(Move::Jump);
/// app.tick_fixed(0.001); // no tick is due yet
/// app.tick_fixed(0.05); // three are, and the first sees the press
/// assert_eq!(app.world().get::<LocalTransform>(hero).unwrap().position.y, 1.0);
/// # Ok::<(), BuildError>(())
/// ```
#[derive(Debug)]
pub struct Input<A: Action> {
    /// Never empty.
    players: Vec<Controls<A>>,
    /// Returned for a player who has never been fed.
    idle: Controls<A>,
    /// The checksum leaves these out, so that a slow system which reads no press changes nothing.
    waiting: Vec<Waiting<A>>,
    frame_began_paused: bool,
    /// The player whom it acts as outside the ticks, for as long as netcode holds on to that number.
    own: Weak<u8>,
}

/// One player's input since the systems of one rhythm last had their turn. There is none until it
/// has a press, a release or motion.
#[derive(Clone, Copy, Debug)]
struct Waiting<A: Action> {
    player: usize,
    rhythm: Rhythm,
    input: PlayerInput<A>,
}

impl<A: Action> Input<A> {
    /// One player's controls.
    pub fn player(&self, player: u8) -> &Controls<A> {
        self.players.get(usize::from(player)).unwrap_or(&self.idle)
    }

    /// One player's controls, to feed.
    pub fn player_mut(&mut self, player: u8) -> &mut Controls<A> {
        self.ensure_players(usize::from(player) + 1);
        &mut self.players[usize::from(player)]
    }

    /// [Releases](Controls::release_all) the actions and axes of every player.
    pub fn release_all(&mut self) {
        self.players.iter_mut().for_each(Controls::release_all);
    }

    fn own_player(&self) -> u8 {
        if self.players[0].in_tick { 0 } else { self.own.upgrade().map_or(0, |player| *player) }
    }

    fn ensure_players(&mut self, players: usize) {
        if self.players.len() < players {
            let idle = Controls { in_tick: self.players[0].in_tick, ..Controls::default() };
            self.players.resize(players, idle);
        }
    }

    fn on_frame_event(world: &mut World, slot: SlotId, event: FrameEvent) {
        let (paused, tick) = (world.time().is_paused(), world.time().tick());
        let (input, rhythms) = world.slot_and_rhythms::<Self>(slot);
        if event == FrameEvent::FrameBegan {
            input.frame_began_paused = paused;
        }
        // The click that resumes the game still belongs to the pause.
        let paused = paused || input.frame_began_paused;
        input.players.iter_mut().for_each(|controls| controls.on_frame_event(event, paused));
        match event {
            FrameEvent::TickBegan => rhythms.for_each(|it| input.keep_for(it)),
            FrameEvent::TickEnded => input.waiting.retain(|it| !it.rhythm.is_due(tick)),
            _ => {}
        }
    }

    /// Adds this tick's input to what waits for the systems of one rhythm.
    fn keep_for(&mut self, rhythm: Rhythm) {
        for (player, Controls { tick, .. }) in self.players.iter().enumerate() {
            match self.waiting.iter_mut().find(|it| (it.player, it.rhythm) == (player, rhythm)) {
                Some(waiting) => waiting.input = waiting.input.joined(tick),
                None if tick.has_news() => {
                    self.waiting.push(Waiting { player, rhythm, input: *tick });
                }
                None => {}
            }
        }
    }

    fn set_run(world: &mut World, slot: SlotId, run: RunKind) {
        let Self { players, waiting, .. } = world.slot_mut(slot);
        for (player, controls) in players.iter_mut().enumerate() {
            controls.paced = match run {
                RunKind::EachTick => None,
                RunKind::Slow(rhythm) => {
                    let mut all = waiting.iter();
                    all.find(|it| (it.player, it.rhythm) == (player, rhythm)).map(|it| it.input)
                }
                RunKind::Repetition => Some(controls.tick.continued()),
            };
        }
    }

    /// Restores what ticks see. The frame's input mirrors the real devices, so it is kept.
    fn rewind(&mut self, to: &Self) {
        self.ensure_players(to.players.len());
        copy_list(&mut self.waiting, &to.waiting);
        for (at, controls) in self.players.iter_mut().enumerate() {
            let past = to.players.get(at).unwrap_or(&to.idle);
            *controls = Controls { frame: controls.frame, in_tick: false, ..*past };
        }
    }

    /// Only what ticks have seen: what is pending differs from machine to machine.
    fn feed_checksum(&self, sum: &mut Checksummer) {
        let ticks = self.players.iter().map(|controls| controls.tick).enumerate();
        ticks.filter(|(_, tick)| *tick != self.idle.tick).for_each(|player| player.checksum(sum));
    }
}

describe_impls! {
    // What the last tick saw of each player who was not idle, which is what the checksum covers.
    [A: Action] Input<A>: |input| {
        let ticks = input.players.iter().map(|controls| controls.tick).enumerate();
        let active = ticks.filter(|(_, tick)| *tick != input.idle.tick);
        Value::Map(active.map(|(player, tick)| (player.describe(), tick.describe())).collect())
    };
}

impl<A: Action> Singleton for Input<A> {}

impl<A: Action> Data for Input<A> {
    type DeclaredAs = AsSingleton;
    const DESCRIPTOR: Descriptor<Self> = {
        Descriptor::singleton(
            Declaration::wrapping("Input", A::DECLARATION.key, || A::DECLARATION.label::<A>()),
            StateVTable::with_checksum(Self::feed_checksum)
                .rewind(Self::rewind)
                .saved(Self::CODEC)
                .described(),
        )
        .shared()
        .domain(Domain::Shared)
        .default(Some(Self::default))
        .on_frame_event(Self::on_frame_event)
        .set_run(Self::set_run)
        .extended(Some(&Self::CALLBACKS))
    };
}

impl<A: Action> Default for Input<A> {
    fn default() -> Self {
        Self {
            players: vec![Controls::default()],
            idle: Controls::default(),
            waiting: Vec::new(),
            frame_began_paused: false,
            own: Weak::new(),
        }
    }
}

impl<A: Action> Clone for Input<A> {
    fn clone(&self) -> Self {
        let (players, waiting) = (self.players.clone(), self.waiting.clone());
        Self { players, waiting, idle: self.idle.clone(), own: Weak::new(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        copy_list(&mut self.players, &source.players);
        copy_list(&mut self.waiting, &source.waiting);
        self.frame_began_paused = source.frame_began_paused;
    }
}

impl<A: Action> Deref for Input<A> {
    type Target = Controls<A>;

    fn deref(&self) -> &Controls<A> {
        self.player(self.own_player())
    }
}

impl<A: Action> DerefMut for Input<A> {
    fn deref_mut(&mut self) -> &mut Controls<A> {
        self.player_mut(self.own_player())
    }
}

//! A game that checks the orders that it is given, and counts everything else.

#[cfg(feature = "physics")]
#[path = "bodies.rs"]
pub mod bodies;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tickwork::AppBuilder;
use tickwork::netplay::PlayerEvent;
use tickwork::prelude::*;

#[derive(Action, Clone, Copy, Debug)]
pub enum Key {
    Fire,
    Steer,
    Slow,
}

/// An order that says who really sent it, and how many they had sent before.
#[derive(Event, Clone, Debug, Serialize, Deserialize)]
#[event(input)]
pub struct Note {
    pub player: u8,
    /// Tells apart the machines that have been this player.
    pub machine: u8,
    pub serial: u32,
    pub padding: Vec<u8>,
}

#[derive(Event, Clone, Debug, Serialize, Deserialize)]
#[event(input)]
pub struct Destroy(pub Vec<Entity>);

/// The notes that one reader has had.
#[derive(Checksum, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Notes {
    /// By machine, the serial number that comes next.
    pub next: BTreeMap<u8, u32>,
    /// How many had the wrong stamp, or did not come right after the one before.
    pub faults: u32,
    pub bytes: u64,
}

impl Notes {
    fn read(&mut self, notes: &mut EventReader<Note>) {
        for (stamp, Note { player, machine, serial, padding }) in notes.read_with_player() {
            let expected = self.next.insert(machine, serial + 1).unwrap_or(0);
            self.faults += u32::from(serial != expected || stamp != Some(player));
            self.bytes += padding.iter().map(|&byte| u64::from(byte)).sum::<u64>();
        }
    }
}

#[singleton]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ledger {
    pub notes: Notes,
    /// The same notes, as a reader gets them that leaves them waiting for some ticks.
    pub slow_notes: Notes,
    /// The tick of the latest note, and the sum of the ticks of all.
    pub note_ticks: (u64, u64),
    /// Since each player last joined.
    pub presses: [u32; 8],
    /// By the machine that had sent the player's latest note, and those machines.
    pub presses_by_machine: BTreeMap<u8, u32>,
    senders: [u8; 8],
    pub held: [bool; 8],
    pub releases: [u32; 8],
    /// Each tick on which a player joined (`true`) or left.
    pub changes: Vec<(u64, u8, bool)>,
}

/// What the frame phases have been told.
#[singleton(transient)]
#[derive(Default)]
pub struct Screen {
    pub notes: Notes,
    pub changes: Vec<PlayerEvent>,
    /// How many ticks ran as replays.
    pub replays: u32,
}

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Shot {
    pub player: u8,
    age: u8,
}

#[system(group = FixedStep)]
fn welcome(ledger: &mut Ledger, players: &mut EventReader<PlayerEvent>, time: &EcsTime) {
    for event in players.read() {
        let (PlayerEvent::Joined(player) | PlayerEvent::Left(player)) = event else { continue };
        let has_joined = event == PlayerEvent::Joined(player);
        ledger.changes.push((time.tick(), player, has_joined));
        ledger.presses[usize::from(player)] *= u32::from(!has_joined);
    }
}

#[system(group = FixedStep, after = welcome)]
fn note_senders(ledger: &mut Ledger, notes: &mut EventReader<Note>) {
    notes.read().for_each(|note| ledger.senders[usize::from(note.player % 8)] = note.machine);
}

#[system(group = FixedStep, after = note_senders)]
fn fire(ledger: &mut Ledger, input: &Input<Key>, commands: &mut Commands) {
    for (at, player) in (0..8).enumerate() {
        let controls = input.player(player);
        ledger.held[at] = controls.held(Key::Fire);
        ledger.releases[at] += u32::from(controls.just_released(Key::Fire));
        if controls.just_pressed(Key::Fire) {
            ledger.presses[at] += 1;
            *ledger.presses_by_machine.entry(ledger.senders[at]).or_default() += 1;
            commands.spawn(Shot { player, age: 0 });
        }
    }
}

#[system(group = Physics)]
fn fly(entity: Entity, shot: &mut Shot, commands: &mut Commands) {
    shot.age += 1;
    if shot.age == 60 {
        commands.despawn(entity);
    }
}

#[system(group = Contacts)]
fn obey(ledger: &mut Ledger, notes: &mut EventReader<Note>, time: &EcsTime) {
    if !notes.is_empty() {
        ledger.note_ticks = (time.tick(), ledger.note_ticks.1 + time.tick() * notes.len() as u64);
    }
    ledger.notes.read(notes);
}

#[system(group = Contacts, every = 25, after = obey)]
fn obey_slowly(ledger: &mut Ledger, notes: &mut EventReader<Note>) {
    ledger.slow_notes.read(notes);
}

#[system(group = Contacts)]
fn destroy(orders: &mut EventReader<Destroy>, commands: &mut Commands) {
    orders.read().flat_map(|order| order.0).for_each(|entity| commands.despawn(entity));
}

#[system(group = Contacts)]
fn count_replays(screen: &mut Screen, time: &EcsTime) {
    screen.replays += u32::from(time.is_replay());
}

#[system]
fn show(
    screen: &mut Screen,
    notes: &mut EventReader<Note>,
    players: &mut EventReader<PlayerEvent>,
) {
    screen.notes.read(notes);
    screen.changes.extend(players.read());
}

pub fn game() -> AppBuilder {
    App::builder().only(module_path!())
}

//! A recording holds every change by the host, also those that no checksum shows.

use serde::{Deserialize, Serialize};
use tickwork::prelude::*;
use tickwork::{Related, Snapshot};

use crate::replay_of;

#[derive(Component, Clone, Default, Serialize, Deserialize)]
struct Card {
    turns: u32,
    #[checksum(skip)]
    note: u64,
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct FaceUp;

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(sparse)]
struct Marked(#[checksum(skip)] u64);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(relation)]
struct Covers(Entity, #[checksum(skip)] u64);

#[singleton]
#[derive(Clone, Default, Serialize, Deserialize)]
struct Scorepad {
    #[checksum(skip)]
    note: u64,
}

/// Everything that checksums leave out of the game.
fn hidden_state(world: &World) -> Vec<u64> {
    let (tree, covers) = (world.singleton::<Hierarchy>(), world.singleton::<Related<Covers>>());
    let mut state = vec![world.singleton::<Scorepad>().note];
    for (entity, card) in world.query::<(Entity, &Card)>() {
        state.extend([entity.to_bits(), card.note]);
        state.extend(tree.children_in_order(entity).map(Entity::to_bits));
        state.extend(covers.sources(entity).map(Entity::to_bits));
    }
    state.extend(world.query::<(Entity, &Marked)>().flat_map(|it| [it.0.to_bits(), it.1.0]));
    state.extend(world.query::<&Covers>().map(|covers| covers.1));
    state
}

#[system(group = FixedStep)]
fn turn(card: &mut Card) {
    card.turns += 1;
}

fn builder() -> AppBuilder {
    App::builder().systems::<turn>().singleton(Scorepad::default())
}

/// The first two cards are hands, and each of the others is in one and covers one.
fn dealt(builder: AppBuilder) -> (App, Vec<Entity>) {
    let mut app = builder.record().build().unwrap();
    let world = app.world_mut();
    let cards = world.spawn_batch((0..8).map(|_| (Card::default(), Marked(0))));
    for (index, &card) in cards.iter().enumerate().skip(2) {
        world.set_parent(card, cards[index % 2]).unwrap();
        world.insert(card, Covers(cards[0], 0)).unwrap();
    }
    (app, cards)
}

const EDITS: usize = 9;

/// Only the order of a relation's sources is in the checksum.
fn edit(world: &mut World, kind: usize, cards: &[Entity], card: Entity, number: u64) {
    match kind {
        0 => {
            let hand = world.remove_parent(card).unwrap().unwrap();
            world.set_parent(card, hand).unwrap();
        }
        1 => {
            world.insert(card, FaceUp).unwrap();
            world.remove::<FaceUp>(card).unwrap();
        }
        2 => {
            let mark = world.remove::<Marked>(card).unwrap().unwrap();
            world.insert(card, mark).unwrap();
        }
        3 => [1, 0].into_iter().for_each(|it| world.insert(card, Covers(cards[it], 0)).unwrap()),
        4 => world.get_mut::<Card>(card).unwrap().note = number,
        5 => world.insert(card, Marked(number)).unwrap(),
        6 => world.insert(card, Covers(cards[0], number)).unwrap(),
        7 => world.singleton_mut::<Scorepad>().note = number,
        _ => world.query_mut::<&mut Card>().for_each(|card| card.note = number),
    }
}

#[test]
fn each_edit_that_no_checksum_shows_is_replayed() {
    for kind in 0..EDITS {
        let (mut app, cards) = dealt(builder());
        let mut expected = Vec::new();
        for (number, &card) in (1..).zip(&cards[2..5]) {
            app.step(2);
            let before = hidden_state(app.world());
            edit(app.world_mut(), kind, &cards, card, number);
            assert_ne!(hidden_state(app.world()), before, "edit {kind}");
            expected.push(hidden_state(app.world()));
        }
        app.step(1);
        let mut replay = replay_of(&app, builder());
        for (tick, expected) in [3, 5, 7].into_iter().zip(expected) {
            replay.seek(tick).unwrap();
            assert_eq!(hidden_state(replay.app().world()), expected, "edit {kind}, tick {tick}");
        }
    }
}

#[test]
fn a_state_from_another_branch_with_the_same_checksum_is_replayed() {
    for by_load in [false, true] {
        let (mut app, cards) = dealt(builder());
        app.step(2);
        let fork = app.snapshot().unwrap();
        edit(app.world_mut(), 1, &cards, cards[2], 0);
        app.step(2);
        let (snapshot, save) = (app.snapshot().unwrap(), app.save().unwrap());
        let checksum = app.checksum();
        app.restore(&fork).unwrap();
        app.step(2);
        assert_eq!(app.checksum(), checksum);

        if by_load {
            app.load(&save).unwrap();
        } else {
            app.restore(&snapshot).unwrap();
        }
        app.step(1);
        let mut replay = replay_of(&app, builder());
        replay.verify().unwrap();
        assert_eq!(hidden_state(replay.app().world()), hidden_state(app.world()));
    }
}

#[test]
fn random_edits_restores_loads_and_traces_replay_as_the_game_finally_went() {
    for seed in 0..60 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut app, cards) =
            dealt(if seed % 5 == 0 { builder().skip_nothing() } else { builder() });
        let (mut snapshots, mut save) = (Vec::<Snapshot>::new(), app.save().unwrap());
        for _ in 0..60 {
            match rng.u32(..16) {
                0..4 => {
                    let (kind, card) = (rng.usize(..EDITS), cards[rng.usize(2..8)]);
                    edit(app.world_mut(), kind, &cards, card, rng.u64(..2));
                }
                4..7 => snapshots.push(app.snapshot().unwrap()),
                7..10 => {
                    let recent = &snapshots[snapshots.len().saturating_sub(3)..];
                    rng.choice(recent).inspect(|snapshot| app.restore(snapshot).unwrap());
                }
                10 if rng.bool() => save = app.save().unwrap(),
                10 => app.load(&save).unwrap(),
                11 => {
                    let last = app.recording().unwrap().last_tick();
                    assert_eq!(app.trace(0..=last).unwrap().diverged_at(), None, "seed {seed}");
                }
                _ => {
                    app.step(1);
                    let mut replay = replay_of(&app, builder());
                    replay.seek(app.world().singleton::<EcsTime>().tick()).unwrap();
                    let replayed = hidden_state(replay.app().world());
                    assert_eq!(replayed, hidden_state(app.world()), "seed {seed}");
                }
            }
        }
    }
}

#[system(group = FixedStep)]
fn deal(commands: &mut Commands) {
    commands.spawn((Card::default(), LocalTransform::IDENTITY));
}

#[system(group = Update)]
fn hover(_: &mut Card, _: &mut Scorepad) {}

#[system(group = Update, added = Card)]
fn annotate(entity: Entity, card: &mut Card) {
    card.note = entity.to_bits();
}

#[test]
fn a_frame_that_borrows_values_and_changes_none_adds_nothing_to_the_recording() {
    let (mut app, _) = dealt(builder().systems::<(deal, hover)>());
    let mut bytes_after = |frames| {
        (0..frames).for_each(|_| _ = app.tick_fixed(2.0 / 60.0));
        app.recording().unwrap().to_bytes().len()
    };
    let before = bytes_after(2);
    // A tick in which nothing happens takes 12 bytes.
    assert_eq!(bytes_after(50) - before, 100 * 12);
}

#[test]
fn a_frames_edit_of_a_new_entity_is_replayed_although_the_drawn_copies_move_its_row() {
    let builder = || builder().systems::<(deal, annotate)>();
    let (mut app, _) = dealt(builder());
    (0..5).for_each(|_| _ = app.tick_fixed(1.0 / 60.0));
    app.step(1);
    let mut replay = replay_of(&app, builder());
    replay.verify().unwrap();
    assert_eq!(hidden_state(replay.app().world()), hidden_state(app.world()));
}

#[test]
fn a_rollback_to_a_recorded_tick_costs_no_save() {
    let (mut app, _) = dealt(builder());
    app.step(1);
    for _ in 0..100 {
        let (before, snapshot) =
            (app.recording().unwrap().to_bytes().len(), app.snapshot().unwrap());
        app.step(3);
        app.restore(&snapshot).unwrap();
        app.step(1);
        // Four ticks, and the mark of the restore.
        assert_eq!(app.recording().unwrap().to_bytes().len() - before, 4 * 12 + 17);
    }
}

#[test]
fn an_order_of_children_that_the_viewer_changes_lasts_until_the_replay_moves() {
    let (mut app, cards) = dealt(builder());
    app.step(2);
    let mut replay = replay_of(&app, builder());
    for kind in 0..4 {
        replay.seek(1).unwrap();
        edit(replay.app_mut().world_mut(), kind, &cards, cards[2], 0);
        replay.seek(2).unwrap();
        assert_eq!(hidden_state(replay.app().world()), hidden_state(app.world()), "edit {kind}");
    }
}

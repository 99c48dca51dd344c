//! The inspector on one machine of a running match, with predictions and rollbacks.

use std::sync::mpsc::{Receiver, Sender, channel};

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use tickwork::netplay::{Session, Transport};
use tickwork::prelude::*;
use tickwork::replay::Replay;

use crate::client::Client;

#[derive(Action, Clone, Copy)]
enum Rope {
    Pull,
}

#[singleton]
#[derive(Clone, Default, Serialize, Deserialize)]
struct Knot(i64);

#[system(group = FixedStep)]
fn tug(knot: &mut Knot, input: &Input<Rope>) {
    knot.0 += if input.player(1).held(Rope::Pull) { -1 } else { 1 };
}

fn builder() -> AppBuilder {
    App::builder().only(module_path!()).record()
}

struct Link {
    peer: u8,
    outgoing: Sender<Vec<u8>>,
    incoming: Receiver<Vec<u8>>,
}

impl Transport<u8> for Link {
    fn send(&mut self, _: &u8, packet: &[u8]) {
        _ = self.outgoing.send(packet.to_owned());
    }

    fn receive(&mut self) -> Option<(u8, Vec<u8>)> {
        Some((self.peer, self.incoming.try_recv().ok()?))
    }
}

struct Match {
    machines: [(App, Session<Rope, u8>); 2],
    rounds: u32,
}

impl Match {
    fn new() -> Self {
        let ((to_0, at_0), (to_1, at_1)) = (channel(), channel());
        let machines = [(1, to_1, at_0), (0, to_0, at_1)].map(|(peer, outgoing, incoming)| {
            let mut app = builder().build().unwrap();
            let players = Session::builder().local_player(1 - peer).remote_player(peer, peer);
            let link = Link { peer, outgoing, incoming };
            let session = players.input_delay(0).connect(&mut app, link).unwrap();
            (app, session)
        });
        Self { machines, rounds: 0 }
    }

    /// Each machine runs three frames in a row, so the first must guess at the second's input.
    fn play_round(&mut self) {
        self.rounds += 1;
        let input = self.machines[1].0.world_mut().singleton_mut::<Input<Rope>>();
        input.player_mut(1).set_held(Rope::Pull, self.rounds.is_multiple_of(3));
        for (app, session) in &mut self.machines {
            (0..3).for_each(|_| _ = session.tick_fixed(app, 1.0 / 60.0).unwrap());
        }
    }

    fn play_until(&mut self, tick: u64) {
        while self.machines.iter().any(|(_, session)| session.confirmed_tick() < tick) {
            self.play_round();
        }
    }
}

#[test]
fn in_a_session_the_inspector_shows_the_confirmed_past_and_changes_nothing() {
    let mut game = Match::new();
    let client = Client::of(&mut game.machines[0].0);
    game.play_until(100);
    let mut ask = |request: Json| client.ask_during(&request, || game.play_round());

    let status = ask(json!({ "ask": "status", "since": 0 })).unwrap();
    assert!(status["frames"].as_array().unwrap().iter().any(|frame| frame[4] != 0), "no rollback");
    let knot = json!({ "name": "Knot", "field": "0" });
    let history = ask(json!({ "ask": "history", "target": knot, "from": 20, "to": 80 })).unwrap();
    let history = &history["stretches"][0];
    let past = ask(json!({ "ask": "singletons", "at": 50 })).unwrap();
    let changes = [
        json!({ "ask": "edit", "target": knot, "text": "3" }),
        json!({ "ask": "pause", "paused": true }),
        json!({ "ask": "step", "ticks": 1 }),
        json!({ "ask": "rewind", "tick": 0 }),
    ];
    for change in changes {
        assert!(ask(change).unwrap_err().contains("in a session"));
    }

    // The machine that nobody has inspected says what is right.
    let end = game.machines[0].1.confirmed_tick() + 30;
    game.play_until(end);
    let [ours, theirs] = game.machines.each_ref().map(|(app, _)| app.recording().unwrap());
    assert!((1..end).all(|tick| ours.checksum(tick).unwrap() == theirs.checksum(tick).unwrap()));
    let mut replay = Replay::new(builder().build().unwrap(), theirs).unwrap();
    let mut knot_at = |tick| {
        replay.seek(tick).unwrap();
        replay.app().world().singleton::<Knot>().0
    };
    assert_eq!(past["rows"][0]["summary"], format!("Knot({})", knot_at(50)));
    assert_eq!(history["changes"].as_array().unwrap().len(), 60);
    for (tick, change) in (21..).zip(history["changes"].as_array().unwrap()) {
        let seen = json!([change[0], change[1], change[3][0]]);
        assert_eq!(seen, json!([tick, "tug", knot_at(tick).to_string()]));
    }
}

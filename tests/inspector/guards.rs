//! Who may ask, how much, and that no client can hold the game up.

use std::io::Read;
use std::thread;
use std::time::Duration;

use serde_json::json;
use tickwork::prelude::*;

use crate::client::Client;
use crate::game::{self, Milk};

fn get(host: &str, target: &str, more: &str) -> String {
    format!("GET {target} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n{more}\r\n")
}

#[test]
fn only_the_holder_of_the_token_is_answered_and_only_as_loopback() {
    let mut app = game::builder().build().unwrap();
    let client = Client::of(&mut app);
    let Client { host, token } = &client;
    let port = host.strip_prefix("127.0.0.1:").unwrap();
    let page = format!("/?token={token}");
    let status = |request: String| client.send(&request).0;

    let (found, response) = client.send(&get(host, &page, ""));
    assert_eq!(found, 200);
    assert!(
        response.contains("default-src 'none'") && response.contains("<title>tickwork inspector")
    );
    assert_eq!(status(get(&format!("localhost:{port}"), &page, "")), 200);
    assert_eq!(status(get(host, &page, &format!("Origin: http://{host}\r\n"))), 200);

    for target in [
        "/".to_owned(),
        "/?token=".to_owned(),
        page[..page.len() - 1].to_owned(),
        format!("{page}0"),
    ] {
        assert_eq!(status(get(host, &target, "")), 403, "{target}");
    }
    for other in [
        format!("game.invalid:{port}"),
        "127.0.0.1".to_owned(),
        format!("127.0.0.1.invalid:{port}"),
    ] {
        assert_eq!(status(get(&other, &page, "")), 403, "{other}");
    }
    let pause = client.post(r#"{"ask":"pause","paused":true}"#);
    for origin in ["http://game.invalid", "null", "http://127.0.0.1:1"] {
        assert_eq!(
            status(pause.replacen("Host", &format!("Origin: {origin}\r\nHost"), 1)),
            403,
            "{origin}"
        );
    }
    assert_eq!(status(pause.replace(token, &"0".repeat(32))), 403);
    assert_eq!(status(get(host, &format!("/api?token={token}"), "")), 404);
    app.tick_fixed(0.0);
    assert!(!app.world().singleton::<EcsTime>().is_paused());

    assert_eq!(Client::of(&mut app).token, *token);
    assert_ne!(Client::of(&mut game::builder().build().unwrap()).token, *token);
    drop(app);
    assert_eq!(status(get(host, &page, "")), 403);
}

#[test]
fn oversized_and_malformed_requests_are_refused_without_the_game() {
    let mut app = game::builder().build().unwrap();
    let client = Client::of(&mut app);
    assert_eq!(client.send(&client.post(&" ".repeat(16 * 1024 + 1))).0, 413);
    assert_eq!(
        client.send(&get(&client.host, "/", &format!("Padding: {}\r\n", "x".repeat(9000)))).0,
        400
    );
    // The answer does not wait for the rest of a body that is refused.
    let endless = client.post(&" ".repeat(17_000)).replace("17000", "17000000000");
    assert_eq!(client.send(&endless).0, 413);
    assert_eq!(client.send(&endless.replace(&client.token, "wrong")).0, 403);
    for body in ["", "{", r#"{"ask":"fly"}"#, r#"{"ask":"status","since":-1}"#, &"[".repeat(9000)] {
        assert_eq!(client.send(&client.post(body)).0, 400, "{body}");
    }
}

#[test]
fn clients_that_never_finish_or_never_read_do_not_hold_up_frames_or_other_clients() {
    let mut app = game::builder().build().unwrap();
    let client = Client::of(&mut app);
    let request = client.post(r#"{"ask":"status","since":0}"#);
    let stalled =
        [&request[..20], &request[..request.len() - 3], &request].map(|sent| client.open(sent));
    (0..120).for_each(|_| _ = app.tick_fixed(1.0 / 60.0));
    assert_eq!(client.ask(&mut app, json!({ "ask": "status", "since": 0 })).unwrap()["tick"], 120);
    drop(stalled);
}

#[test]
fn only_sixteen_requests_wait_for_a_game_that_runs_no_frames() {
    let mut app = game::builder().build().unwrap();
    let client = Client::of(&mut app);
    let request = client.post(r#"{"ask":"schedule"}"#);
    let responses = thread::scope(|scope| {
        [(); 18].map(|()| scope.spawn(|| client.send(&request))).map(|it| it.join().unwrap())
    });
    assert!(responses.iter().all(|(status, _)| *status == 503));
    let turned_away = responses.iter().filter(|(_, text)| text.contains("16 requests are waiting"));
    assert_eq!(turned_away.count(), 2);

    app.tick_fixed(0.0);
    client.ask(&mut app, json!({ "ask": "schedule" })).unwrap();
}

#[test]
fn an_idle_connection_is_closed_with_no_answer_that_was_not_asked_for() {
    let mut app = game::builder().build().unwrap();
    let client = Client::of(&mut app);
    let kept_alive = client.post("{").replace("Connection: close\r\n", "");
    let sockets = [0, 2].map(|requests| (requests, client.open(&kept_alive.repeat(requests))));
    for (requests, mut socket) in sockets {
        socket.set_read_timeout(Some(Duration::from_mins(1))).unwrap();
        let mut received = String::new();
        socket.read_to_string(&mut received).unwrap();
        assert_eq!(received.matches("HTTP/1.1 ").count(), requests, "{received}");
    }
}

#[test]
fn an_edit_that_the_game_did_not_take_in_time_is_never_made() {
    let mut app = game::builder().build().unwrap();
    let client = Client::of(&mut app);
    let edit = json!({ "ask": "edit", "target": { "name": "Milk", "field": "0" }, "text": "9" });
    let (status, response) = client.send(&client.post(&edit.to_string()));
    assert!(status == 503 && response.ends_with("the game is running no frames"), "{response}");
    app.tick_fixed(0.0);
    assert_eq!(app.world().singleton::<Milk>().0, 0);

    // A host that only steps is served too.
    client.ask_during(&edit, || app.step(0)).unwrap();
    assert_eq!(app.world().singleton::<Milk>().0, 9);
}

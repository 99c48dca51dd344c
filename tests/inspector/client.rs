//! Talks to the inspector of one app over a socket, while that app runs frames.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::thread;
use std::time::Duration;

use serde_json::{Value as Json, json};
use tickwork::prelude::*;

/// An entity's id, as requests and answers hold it.
pub fn id(entity: Entity) -> String {
    entity.to_bits().to_string()
}

pub fn target(entity: Entity, name: &str, field: &str) -> Json {
    json!({ "entity": id(entity), "name": name, "field": field })
}

#[derive(Clone)]
pub struct Client {
    pub host: String,
    pub token: String,
}

impl Client {
    pub fn of(app: &mut App) -> Self {
        Self::at(&app.start_inspector().unwrap())
    }

    pub fn at(address: &str) -> Self {
        let (host, token) =
            address.strip_prefix("http://").unwrap().split_once("/?token=").unwrap();
        Self { host: host.to_owned(), token: token.to_owned() }
    }

    pub fn post(&self, body: &str) -> String {
        format!(
            "POST /api HTTP/1.1\r\nHost: {}\r\nAuthorization: Bearer {}\r\nConnection: close\r\n\
             Content-Length: {}\r\n\r\n{body}",
            self.host,
            self.token,
            body.len()
        )
    }

    pub fn open(&self, request: &str) -> TcpStream {
        let mut socket = TcpStream::connect(&self.host).unwrap();
        socket.write_all(request.as_bytes()).unwrap();
        socket
    }

    fn exchange(&self, request: &str) -> Vec<u8> {
        let mut response = Vec::new();
        // A server that refuses a request unread resets the connection after its answer.
        _ = self.open(request).read_to_end(&mut response);
        response
    }

    /// The status, and the whole response.
    pub fn send(&self, request: &str) -> (u16, String) {
        let response = String::from_utf8(self.exchange(request)).unwrap();
        (response[9..12].parse().unwrap(), response)
    }

    /// Asks until there is an answer or a refusal, and meanwhile calls `frame` again and again.
    pub fn ask_during(&self, request: &Json, mut frame: impl FnMut()) -> Result<Json, String> {
        loop {
            let answer: Json =
                serde_json::from_slice(&self.ask_once(request, &mut frame)?).unwrap();
            let goes_on =
                ["pending", "is_scanning", "is_replaying"].iter().any(|&it| answer[it] == true)
                    || answer["is_over"] == false
                    || (answer["is_whole"] == false && request["replays"] == "allowed");
            if !goes_on {
                return Ok(answer);
            }
        }
    }

    /// Asks once, and gives the body of whatever the game answers.
    pub fn ask_once(&self, request: &Json, mut frame: impl FnMut()) -> Result<Vec<u8>, String> {
        let response = thread::scope(|scope| {
            let asking = scope.spawn(|| self.exchange(&self.post(&request.to_string())));
            while !asking.is_finished() {
                frame();
                thread::sleep(Duration::from_millis(1));
            }
            asking.join().unwrap()
        });
        let body = &response[response.windows(4).position(|it| it == b"\r\n\r\n").unwrap() + 4..];
        let refusal = || String::from_utf8_lossy(body).into_owned();
        response.starts_with(b"HTTP/1.1 200").then(|| body.to_owned()).ok_or_else(refusal)
    }

    /// The frames take no time, so no tick runs.
    #[expect(clippy::needless_pass_by_value, reason = "it is given a `json!`")]
    pub fn ask(&self, app: &mut App, request: Json) -> Result<Json, String> {
        self.ask_during(&request, || _ = app.tick_fixed(0.0))
    }
}

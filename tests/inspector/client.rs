//! Talks to the inspector of one app over a socket, while that app runs frames.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::thread;
use std::time::Duration;

use serde_json::Value as Json;
use tickwork::prelude::*;

#[derive(Clone)]
pub struct Client {
    pub host: String,
    pub token: String,
}

impl Client {
    pub fn of(app: &mut App) -> Self {
        let address = app.start_inspector().unwrap();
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

    /// The status, and the whole response.
    pub fn send(&self, request: &str) -> (u16, String) {
        let mut response = Vec::new();
        // A server that refuses a request unread resets the connection after its answer.
        _ = self.open(request).read_to_end(&mut response);
        let response = String::from_utf8(response).unwrap();
        (response[9..12].parse().unwrap(), response)
    }

    /// Asks until there is an answer or a refusal, and meanwhile calls `frame` again and again.
    pub fn ask_during(&self, request: &Json, mut frame: impl FnMut()) -> Result<Json, String> {
        loop {
            let (status, response) = thread::scope(|scope| {
                let asking = scope.spawn(|| self.send(&self.post(&request.to_string())));
                while !asking.is_finished() {
                    frame();
                    thread::sleep(Duration::from_millis(1));
                }
                asking.join().unwrap()
            });
            let body = response.split_once("\r\n\r\n").unwrap().1;
            if status != 200 {
                return Err(body.to_owned());
            }
            let answer: Json = serde_json::from_str(body).unwrap();
            let is_partial =
                answer["is_complete"] == false || answer["to"].as_u64() < request["to"].as_u64();
            if answer["pending"] != true && !is_partial {
                return Ok(answer);
            }
        }
    }

    /// The frames take no time, so no tick runs.
    #[expect(clippy::needless_pass_by_value, reason = "it is given a `json!`")]
    pub fn ask(&self, app: &mut App, request: Json) -> Result<Json, String> {
        self.ask_during(&request, || _ = app.tick_fixed(0.0))
    }
}

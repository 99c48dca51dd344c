//! The server's routes, and its checks of who may ask.
//!
//! A process has one server, which stays for as long as the process does.
//! Each inspected app has a token, which is forgotten when the app is dropped.
//!
//! Any web page can make a browser send requests to loopback, under a name of its own if it controls
//! a DNS server. So a request needs the token, our own `Host`, and no foreign `Origin`.

use std::convert::identity;
use std::fmt::Write;
use std::io;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::json;

use super::answer::{NoAnswer, Reply};
use super::http::{self, PATIENCE, Request, Response, Status};
use super::protocol::{Job, Ticket};

const PAGE: &str = concat!(
    include_str!("page/page.html"),
    "<style nonce=\"@NONCE@\">",
    include_str!("page/page.css"),
    "</style><script nonce=\"@NONCE@\">",
    include_str!("page/core.js"),
    include_str!("page/dom.js"),
    include_str!("page/format.js"),
    include_str!("page/canvas.js"),
    include_str!("page/address.js"),
    include_str!("page/search.js"),
    include_str!("page/lists.js"),
    include_str!("page/details.js"),
    include_str!("page/life.js"),
    include_str!("page/editor.js"),
    include_str!("page/history.js"),
    include_str!("page/map.js"),
    include_str!("page/profile.js"),
    include_str!("page/timeline.js"),
    "</script></body></html>\n",
);

/// How many requests may wait for the game.
const MAX_WAITING: usize = 16;

struct Registry {
    port: Option<u16>,
    /// The token and the queue of each inspected app.
    apps: Vec<(String, SyncSender<Job>)>,
}

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: Mutex<Registry> = Mutex::new(Registry { port: None, apps: Vec::new() });
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One app's place on the server.
pub(super) struct Endpoint {
    pub(super) address: String,
    pub(super) jobs: Receiver<Job>,
    token: String,
}

impl Endpoint {
    pub(super) fn open() -> io::Result<Self> {
        let (token, (queue, jobs), mut registry) =
            (random_text()?, sync_channel(MAX_WAITING), registry());
        let listen = || http::listen(|request, port| route(request, port).unwrap_or_else(identity));
        let port = registry.port.map_or_else(listen, Ok)?;
        registry.port = Some(port);
        registry.apps.push((token.clone(), queue));
        Ok(Self { address: format!("http://127.0.0.1:{port}/?token={token}"), jobs, token })
    }
}

impl Drop for Endpoint {
    fn drop(&mut self) {
        registry().apps.retain(|(token, _)| *token != self.token);
    }
}

/// 128 random bits, in hexadecimal.
fn random_text() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::getrandom(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(bytes.iter().fold(String::new(), |mut text, byte| {
        _ = write!(text, "{byte:02x}");
        text
    }))
}

fn refuse<T>(status: Status, reason: &str) -> Result<T, Response> {
    Err(Response::refusal(status, reason))
}

fn route(request: &mut Request<'_>, port: u16) -> Result<Response, Response> {
    let hosts = ["127.0.0.1", "localhost"].map(|name| format!("{name}:{port}"));
    let Some(host) = hosts.iter().find(|&host| request.header("host") == Some(host)) else {
        return refuse(
            Status::Forbidden,
            "the inspector answers only as 127.0.0.1 or localhost, on its own port",
        );
    };
    if request.header("origin").is_some_and(|it| it.strip_prefix("http://") != Some(host)) {
        return refuse(Status::Forbidden, "the inspector answers only its own page");
    }
    let (path, query) = request.target.split_once('?').unwrap_or((request.target, ""));
    match (request.method, path) {
        ("GET", "/") => {
            queue_of(query.split('&').find_map(|pair| pair.strip_prefix("token=")))?;
            let nonce = random_text().map_err(|it| Response::refusal(Status::Unavailable, &it))?;
            let allowed = format!(
                "; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; connect-src 'self'; img-src data:"
            );
            let page = PAGE.replace("@NONCE@", &nonce);
            Ok(Response { allowed, ..Response::ok("text/html; charset=utf-8", page) })
        }
        ("POST", "/api") => {
            let queue = queue_of(
                request.header("authorization").and_then(|it| it.strip_prefix("Bearer ")),
            )?;
            ask(&queue, &request.body()?)
        }
        _ => refuse(Status::NotFound, "the inspector has only `GET /` and `POST /api`"),
    }
}

fn queue_of(token: Option<&str>) -> Result<SyncSender<Job>, Response> {
    // Every byte is compared, so that the time taken says nothing of how many were right.
    let is_same = |own: &str, given: &str| {
        let differing = own.bytes().zip(given.bytes()).fold(0, |bits, (a, b)| bits | (a ^ b));
        own.len() == given.len() && differing == 0
    };
    match registry().apps.iter().find(|(own, _)| token.is_some_and(|given| is_same(own, given))) {
        Some((_, queue)) => Ok(queue.clone()),
        None => refuse(
            Status::Forbidden,
            "the token is wrong, or its app has ended; open the whole address that `start_inspector` gave",
        ),
    }
}

fn ask(queue: &SyncSender<Job>, body: &[u8]) -> Result<Response, Response> {
    let request = serde_json::from_slice(body);
    let ticket = Ticket::new(request.map_err(|it| Response::refusal(Status::BadRequest, &it))?);
    let (reply, answers) = sync_channel(1);
    if queue.try_send(Job { ticket: Arc::downgrade(&ticket), reply }).is_err() {
        let reason = format!("{MAX_WAITING} requests are waiting for the game's next frame");
        return refuse(Status::Unavailable, &reason);
    }
    let answer = match answers.recv_timeout(PATIENCE) {
        Err(RecvTimeoutError::Timeout) if ticket.take().is_none() => answers.recv().ok(),
        answer => answer.ok(),
    };
    let of_json = |json: serde_json::Value| Response::ok("application/json", json.to_string());
    match answer {
        Some(Ok(Reply::Json(json))) => Ok(of_json(json)),
        Some(Ok(Reply::Deferred(build))) => Ok(of_json(build())),
        Some(Ok(Reply::Bytes(bytes))) => Ok(Response::ok("application/octet-stream", bytes)),
        Some(Err(NoAnswer::Pending)) => Ok(of_json(json!({ "pending": true }))),
        Some(Err(NoAnswer::Refused(reason))) => refuse(Status::Conflict, &reason),
        None => refuse(Status::Unavailable, "the game is running no frames"),
    }
}

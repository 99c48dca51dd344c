//! The HTTP server, and its checks of who may ask.
//!
//! A process has one server, which stays for as long as the process does, since it cannot be
//! stopped. Each inspected app has a token, which is forgotten when the app is dropped.
//!
//! Any web page can make a browser send requests to loopback, under a name of its own if it controls
//! a DNS server. So a request needs the token, our own `Host`, and no foreign `Origin`.

use std::fmt::Write;
use std::io::{self, Read};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use oxhttp::model::{Body, HeaderName, HeaderValue, Method, Request, Response, StatusCode, header};
use serde_json::json;

use super::answer::NoAnswer;
use super::protocol::{Job, Ticket};

const PAGE: &str = concat!(
    include_str!("page/page.html"),
    "<style nonce=\"@NONCE@\">",
    include_str!("page/page.css"),
    "</style><script nonce=\"@NONCE@\">",
    include_str!("page/core.js"),
    include_str!("page/lists.js"),
    include_str!("page/details.js"),
    include_str!("page/history.js"),
    include_str!("page/profile.js"),
    include_str!("page/timeline.js"),
    "</script></body></html>\n",
);

const MAX_BODY: usize = 16 << 10;
const MAX_CONNECTIONS: usize = 32;
/// How many requests may wait for the game.
const MAX_WAITING: usize = 16;
/// How long a request waits for the game, and a connection for its client.
const PATIENCE: Duration = Duration::from_secs(3);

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

fn listen() -> io::Result<u16> {
    // The server cannot tell which port it was given, so a free one is found first. Another program
    // may take that in between.
    let attempt = || {
        let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
        let server = oxhttp::Server::new(move |request| respond(request, address.port()));
        let server =
            server.with_global_timeout(PATIENCE).with_max_concurrent_connections(MAX_CONNECTIONS);
        server.bind(address).spawn().map(|_| address.port())
    };
    attempt().or_else(|_| attempt())
}

type Refusal = (StatusCode, String);

fn refuse<T>(status: StatusCode, reason: &str) -> Result<T, Refusal> {
    Err((status, reason.to_owned()))
}

fn respond(request: &mut Request<Body>, port: u16) -> Response<Body> {
    route(request, port).unwrap_or_else(|(status, reason)| {
        if matches!(
            status,
            StatusCode::FORBIDDEN | StatusCode::NOT_FOUND | StatusCode::PAYLOAD_TOO_LARGE
        ) {
            // The server would read the rest of the body before it answers, however long that is.
            // Without the body it cannot find the next request, so the connection must end.
            *request.body_mut() = Body::default();
            request.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
        }
        response(status, "text/plain; charset=utf-8", "", reason)
    })
}

/// `allowed` is what the content security policy lets the body do.
fn response(status: StatusCode, kind: &str, allowed: &str, body: String) -> Response<Body> {
    Response::builder()
        .status(status)
        .header(header::CONTENT_TYPE, kind)
        .header(
            header::CONTENT_SECURITY_POLICY,
            format!("default-src 'none'; frame-ancestors 'none'{allowed}"),
        )
        .header(header::X_CONTENT_TYPE_OPTIONS, "nosniff")
        .header(header::REFERRER_POLICY, "same-origin")
        .header(header::CACHE_CONTROL, "no-store")
        .body(Body::from(body))
        .expect("the headers are valid")
}

fn route(request: &mut Request<Body>, port: u16) -> Result<Response<Body>, Refusal> {
    let text = |name: HeaderName| request.headers().get(name).map(|it| it.to_str().unwrap_or(""));
    let hosts = ["127.0.0.1", "localhost"].map(|name| format!("{name}:{port}"));
    let Some(host) = hosts.iter().find(|&host| text(header::HOST) == Some(host)) else {
        return refuse(
            StatusCode::FORBIDDEN,
            "the inspector answers only as 127.0.0.1 or localhost, on its own port",
        );
    };
    if text(header::ORIGIN).is_some_and(|origin| origin.strip_prefix("http://") != Some(host)) {
        return refuse(StatusCode::FORBIDDEN, "the inspector answers only its own page");
    }
    match (request.method(), request.uri().path()) {
        (&Method::GET, "/") => {
            let mut pairs = request.uri().query().unwrap_or("").split('&');
            queue_of(pairs.find_map(|pair| pair.strip_prefix("token=")))?;
            let nonce =
                random_text().map_err(|it| (StatusCode::INTERNAL_SERVER_ERROR, it.to_string()))?;
            let allowed = format!(
                "; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; connect-src 'self'; img-src data:"
            );
            Ok(response(
                StatusCode::OK,
                "text/html; charset=utf-8",
                &allowed,
                PAGE.replace("@NONCE@", &nonce),
            ))
        }
        (&Method::POST, "/api") => {
            let queue =
                queue_of(text(header::AUTHORIZATION).and_then(|it| it.strip_prefix("Bearer ")))?;
            let answer = ask(&queue, request.body_mut())?;
            Ok(response(StatusCode::OK, "application/json", "", answer.to_string()))
        }
        _ => refuse(StatusCode::NOT_FOUND, "the inspector has only `GET /` and `POST /api`"),
    }
}

fn queue_of(token: Option<&str>) -> Result<SyncSender<Job>, Refusal> {
    // Every byte is compared, so that the time taken says nothing of how many were right.
    let is_same = |own: &str, given: &str| {
        let differing = own.bytes().zip(given.bytes()).fold(0, |bits, (a, b)| bits | (a ^ b));
        own.len() == given.len() && differing == 0
    };
    match registry().apps.iter().find(|(own, _)| token.is_some_and(|given| is_same(own, given))) {
        Some((_, queue)) => Ok(queue.clone()),
        None => refuse(
            StatusCode::FORBIDDEN,
            "the token is wrong, or its app has ended; open the whole address that `start_inspector` gave",
        ),
    }
}

fn ask(queue: &SyncSender<Job>, body: &mut Body) -> Result<serde_json::Value, Refusal> {
    let (mut bytes, invalid) = (Vec::new(), |cause: String| (StatusCode::BAD_REQUEST, cause));
    body.take(MAX_BODY as u64 + 1).read_to_end(&mut bytes).map_err(|it| invalid(it.to_string()))?;
    if bytes.len() > MAX_BODY {
        return refuse(StatusCode::PAYLOAD_TOO_LARGE, "a request can have at most 16 KiB");
    }
    let ticket = Ticket::new(serde_json::from_slice(&bytes).map_err(|it| invalid(it.to_string()))?);
    let (reply, answers) = sync_channel(1);
    if queue.try_send(Job { ticket: Arc::downgrade(&ticket), reply }).is_err() {
        let reason = format!("{MAX_WAITING} requests are waiting for the game's next frame");
        return Err((StatusCode::SERVICE_UNAVAILABLE, reason));
    }
    let answer = match answers.recv_timeout(PATIENCE) {
        Err(RecvTimeoutError::Timeout) if ticket.take().is_none() => answers.recv().ok(),
        answer => answer.ok(),
    };
    match answer {
        Some(Ok(json)) => Ok(json),
        Some(Err(NoAnswer::Pending)) => Ok(json!({ "pending": true })),
        Some(Err(NoAnswer::Refused(reason))) => Err((StatusCode::CONFLICT, reason)),
        None => refuse(StatusCode::SERVICE_UNAVAILABLE, "the game is running no frames"),
    }
}

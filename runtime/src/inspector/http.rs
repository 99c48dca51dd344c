//! As much of HTTP/1.1 as the page needs, with a thread for each connection.
//!
//! `httparse` reads the head of a request. A body must have a `Content-Length`.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

const MAX_HEAD: u64 = 8 << 10;
const MAX_HEADERS: usize = 64;
pub(super) const MAX_BODY: usize = 16 << 10;
const MAX_CONNECTIONS: usize = 32;
/// How long a connection waits for its client, and a request for the game.
pub(super) const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Ok = 200,
    BadRequest = 400,
    Forbidden = 403,
    NotFound = 404,
    /// The game has taken the request, and has refused it.
    Conflict = 409,
    TooLarge = 413,
    Unavailable = 503,
}

pub(super) struct Response {
    pub(super) status: Status,
    pub(super) content_type: &'static str,
    /// What the content security policy lets the body do.
    pub(super) allowed: String,
    pub(super) body: Vec<u8>,
}

impl Response {
    pub(super) fn ok(content_type: &'static str, body: impl Into<Vec<u8>>) -> Self {
        Self { status: Status::Ok, content_type, allowed: String::new(), body: body.into() }
    }

    pub(super) fn refusal(status: Status, reason: &(impl ToString + ?Sized)) -> Self {
        Self { status, ..Self::ok("text/plain; charset=utf-8", reason.to_string()) }
    }

    fn write_to(&self, mut socket: &TcpStream, stays_open: bool) -> io::Result<()> {
        let head = format!(
            "HTTP/1.1 {} \r\nContent-Type: {}\r\nContent-Length: {}\r\nConnection: {}\r\n\
             Content-Security-Policy: default-src 'none'; frame-ancestors 'none'{}\r\n\
             X-Content-Type-Options: nosniff\r\nReferrer-Policy: same-origin\r\n\
             Cache-Control: no-store\r\n\r\n",
            self.status as u16,
            self.content_type,
            self.body.len(),
            if stays_open { "keep-alive" } else { "close" },
            self.allowed,
        );
        socket.write_all(head.as_bytes())?;
        socket.write_all(&self.body)
    }
}

/// A request whose body is not read until it is asked for, so that a refusal need not wait for it.
pub(super) struct Request<'a> {
    pub(super) method: &'a str,
    /// The path and the query.
    pub(super) target: &'a str,
    headers: &'a [httparse::Header<'a>],
    unread: Option<&'a mut dyn Read>,
}

impl Request<'_> {
    pub(super) fn header(&self, name: &str) -> Option<&str> {
        let header = self.headers.iter().find(|it| it.name.eq_ignore_ascii_case(name))?;
        Some(str::from_utf8(header.value).unwrap_or(""))
    }

    pub(super) fn body(&mut self) -> Result<Vec<u8>, Response> {
        let invalid = |reason| Response::refusal(Status::BadRequest, reason);
        let len: usize = self
            .header("content-length")
            .and_then(|text| text.parse().ok())
            .ok_or_else(|| invalid("the request needs a `Content-Length`"))?;
        if len > MAX_BODY {
            return Err(Response::refusal(Status::TooLarge, "a request can have at most 16 KiB"));
        }
        let mut body = vec![0; len];
        let read = self.unread.take_if(|socket| socket.read_exact(&mut body).is_ok());
        read.map(|_| body).ok_or_else(|| invalid("the body ends early"))
    }
}

/// Gives the response to a request that has come to this port.
pub(super) type Handler = fn(&mut Request<'_>, u16) -> Response;

/// Serves a port of loopback that the system chooses, for as long as the process runs.
pub(super) fn listen(handler: Handler) -> io::Result<u16> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let port = listener.local_addr()?.port();
    let thread = || thread::Builder::new().name("tickwork inspector".to_owned());
    thread().spawn(move || {
        // Each connection's thread holds a clone, which counts them.
        let open = Arc::new(());
        loop {
            let has_room = Arc::strong_count(&open) <= MAX_CONNECTIONS;
            let Some(Ok((socket, _))) = has_room.then(|| listener.accept()) else {
                thread::sleep(Duration::from_millis(10));
                continue;
            };
            let open = Arc::clone(&open);
            _ = thread().spawn(move || {
                _ = serve(&socket, port, handler);
                drop(open);
            });
        }
    })?;
    Ok(port)
}

/// Answers one connection's requests. If the client falls silent between two, nothing more is sent:
/// a browser would take that for the answer to its next request.
fn serve(socket: &TcpStream, port: u16, handler: Handler) -> io::Result<()> {
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(PATIENCE))?;
    socket.set_write_timeout(Some(PATIENCE))?;
    let mut reader = BufReader::new(socket);
    loop {
        let (mut head, mut limited) = (Vec::new(), (&mut reader).take(MAX_HEAD));
        // The head ends with an empty line.
        while limited.read_until(b'\n', &mut head)? > "\r\n".len() {}
        if head.is_empty() {
            return Ok(());
        }
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut parsed = httparse::Request::new(&mut headers);
        if !parsed.parse(&head).is_ok_and(|status| status.is_complete()) {
            let reason = "this is no HTTP request with at most 8 KiB of headers";
            return Response::refusal(Status::BadRequest, reason).write_to(socket, false);
        }
        let mut request = Request {
            method: parsed.method.unwrap_or_default(),
            target: parsed.path.unwrap_or_default(),
            headers: parsed.headers,
            unread: Some(&mut reader),
        };
        let response = handler(&mut request, port);
        // The next request can be found only after a body that has been read.
        let stays_open = request.unread.is_none()
            && request.header("connection").is_none_or(|it| !it.eq_ignore_ascii_case("close"));
        response.write_to(socket, stays_open)?;
        if !stays_open {
            return Ok(());
        }
    }
}

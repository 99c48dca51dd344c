//! A connection in a page, on the browser's own `WebTransport`.
//!
//! The bindings are declared here because `web-sys` has them only behind a compiler flag, which every
//! game would have to set.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::{Rc, Weak};
use std::time::Duration;

use js_sys::{Array, Date, Function, Object, Promise, Reflect, Uint8Array};
use sha2::{Digest, Sha256};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};

use super::address::ServerAddress;
use super::key::ServerKey;
use super::protocol::Ending;

/// How many packets wait for a page that runs no frames. Beyond that the oldest are dropped.
const MAX_WAITING: usize = 256;
/// How many datagrams the browser may hold in each direction. Its own choice can be as low as 1.
const BROWSER_QUEUE: u32 = 128;
const WEEK: Duration = Duration::from_hours(7 * 24);

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    type WebTransport;
    #[wasm_bindgen(constructor, catch)]
    fn new(url: &str, options: &Object) -> Result<WebTransport, JsValue>;
    #[wasm_bindgen(method, getter)]
    fn ready(this: &WebTransport) -> Promise;
    #[wasm_bindgen(method, getter)]
    fn closed(this: &WebTransport) -> Promise;
    #[wasm_bindgen(method, getter)]
    fn datagrams(this: &WebTransport) -> Datagrams;
    #[wasm_bindgen(method, catch)]
    fn close(this: &WebTransport) -> Result<(), JsValue>;

    type Datagrams;
    #[wasm_bindgen(method, getter)]
    fn readable(this: &Datagrams) -> Stream;
    #[wasm_bindgen(method, getter)]
    fn writable(this: &Datagrams) -> Option<Stream>;
    #[wasm_bindgen(method, js_name = createWritable)]
    fn create_writable(this: &Datagrams) -> Stream;
    #[wasm_bindgen(method, setter = incomingHighWaterMark)]
    fn set_incoming_queue(this: &Datagrams, datagrams: u32);
    #[wasm_bindgen(method, setter = outgoingHighWaterMark)]
    fn set_outgoing_queue(this: &Datagrams, datagrams: u32);

    type Stream;
    #[wasm_bindgen(method, js_name = getReader)]
    fn reader(this: &Stream) -> Reader;
    #[wasm_bindgen(method, js_name = getWriter)]
    fn writer(this: &Stream) -> Writer;

    type Reader;
    #[wasm_bindgen(method)]
    fn read(this: &Reader) -> Promise;

    type Writer;
    #[wasm_bindgen(method)]
    fn write(this: &Writer, datagram: &Uint8Array) -> Promise;
    #[wasm_bindgen(method, getter = desiredSize)]
    fn free_places(this: &Writer) -> Option<f64>;

    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(callback: &Function, milliseconds: f64);
}

#[derive(Default)]
struct State {
    transport: Option<WebTransport>,
    /// There once the session is open.
    writer: Option<Writer>,
    arrived: VecDeque<Vec<u8>>,
    ending: Option<Ending>,
}

pub(super) struct Connection(Rc<RefCell<State>>);

impl Connection {
    /// Connects in the background, after a pause.
    pub(super) fn open(server: &ServerAddress, url: String, pause: Duration) -> Self {
        let state = Rc::<RefCell<State>>::default();
        let (weak, key) = (Rc::downgrade(&state), server.key);
        spawn_local(async move {
            sleep(pause).await;
            if let Some((ending, state)) = run(&weak, &url, key).await.zip(weak.upgrade()) {
                state.borrow_mut().ending = Some(ending);
            }
        });
        Self(state)
    }

    pub(super) fn send(&self, packet: &[u8]) {
        // Chromium's stream asks for one datagram at a time, and counts those that wait below zero.
        if let Some(writer) = &self.0.borrow().writer
            && writer.free_places().is_some_and(|free| free > -f64::from(BROWSER_QUEUE))
        {
            // A promise that fails without being awaited is an error in the console.
            let written = JsFuture::from(writer.write(&packet.into()));
            spawn_local(async { _ = written.await });
        }
    }

    /// The next packet. Those that arrived before the connection ended come before its ending.
    pub(super) fn receive(&self) -> Result<Option<Vec<u8>>, Ending> {
        let mut state = self.0.borrow_mut();
        match state.arrived.pop_front() {
            Some(packet) => Ok(Some(packet)),
            None => state.ending.clone().map_or(Ok(None), Err),
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if let Some(transport) = self.0.borrow_mut().transport.take() {
            // The last packet says that the player leaves, and closing at once would discard it.
            spawn_local(async move {
                sleep(Duration::from_millis(100)).await;
                _ = transport.close();
            });
        }
    }
}

/// Connects, and reads packets until the session ends. `None` if the `Connection` was dropped first.
async fn run(state: &Weak<RefCell<State>>, url: &str, key: Option<ServerKey>) -> Option<Ending> {
    let alive = state.upgrade()?;
    let transport = match WebTransport::new(url, &options(key)) {
        Ok(transport) => transport,
        Err(error) => {
            return Some(Ending::Refused(format!(
                "this page cannot use WebTransport ({}); use a recent browser, and serve the page \
                by HTTPS or from localhost",
                message(&error)
            )));
        }
    };
    alive.borrow_mut().transport = Some(transport.clone());
    drop(alive);

    let closed = JsFuture::from(transport.closed());
    if JsFuture::from(transport.ready()).await.is_ok() {
        let datagrams = transport.datagrams();
        datagrams.set_incoming_queue(BROWSER_QUEUE);
        datagrams.set_outgoing_queue(BROWSER_QUEUE);
        // The standard has replaced `writable`, and browsers have the one or the other.
        let writable = datagrams.writable().unwrap_or_else(|| datagrams.create_writable());
        state.upgrade()?.borrow_mut().writer = Some(writable.writer());
        let reader = datagrams.readable().reader();
        while let Some(packet) = next_datagram(&reader).await {
            let state = state.upgrade()?;
            let arrived = &mut state.borrow_mut().arrived;
            arrived.drain(..arrived.len().saturating_sub(MAX_WAITING - 1));
            arrived.push_back(packet);
        }
    }
    Some(match closed.await {
        Ok(info) => {
            #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "a `u32`")]
            let code = field(&info, "closeCode").as_f64().unwrap_or_default() as u32;
            Ending::closed(code, field(&info, "reason").as_string().unwrap_or_default())
        }
        // A browser does not tell a page which of these it is.
        Err(error) => Ending::Lost(format!(
            "cannot connect ({}); check that the address is whole, with its key if it has one, that \
            the server runs, that its UDP port is open, and this machine's date",
            message(&error)
        )),
    })
}

async fn next_datagram(reader: &Reader) -> Option<Vec<u8>> {
    let result = JsFuture::from(reader.read()).await.ok()?;
    Some(field(&result, "value").dyn_into::<Uint8Array>().ok()?.to_vec())
}

/// With a key, the browser accepts its certificates of last week, this week and next week.
fn options(key: Option<ServerKey>) -> Object {
    let Some(key) = key else { return Object::new() };
    let now = Duration::try_from_secs_f64(Date::now() / 1000.0).unwrap_or_default();
    let hashes = [now.saturating_sub(WEEK), now, now + WEEK].map(|time| {
        let hash = Uint8Array::from(&Sha256::digest(key.certificate(time))[..]);
        object(&[("algorithm", "sha-256".into()), ("value", hash.into())])
    });
    object(&[("serverCertificateHashes", hashes.iter().collect::<Array>().into())])
}

async fn sleep(time: Duration) {
    let timer = Promise::new(&mut |done, _| set_timeout(&done, time.as_secs_f64() * 1000.0));
    _ = JsFuture::from(timer).await;
}

fn object(fields: &[(&str, JsValue)]) -> Object {
    let object = Object::new();
    for (name, value) in fields {
        _ = Reflect::set(&object, &JsValue::from_str(name), value);
    }
    object
}

fn field(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}

fn message(error: &JsValue) -> String {
    field(error, "message").as_string().unwrap_or_default()
}

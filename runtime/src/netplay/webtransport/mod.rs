//! A client's way to a `tickwork-server`: WebTransport, natively and in a browser.
//!
//! Each packet of the engine is one datagram. `address`, `code`, `key` and `protocol` are what the
//! client and the server agree on. `native` and `browser` each make one connection, and `transport`
//! replaces a connection that has dropped.

pub(super) mod address;
pub(super) mod code;
mod enter;
pub(super) mod key;
pub(super) mod protocol;
mod transport;

#[cfg(target_family = "wasm")]
mod browser;
#[cfg(not(target_family = "wasm"))]
pub(super) mod native;

pub use transport::WebTransport;

//! A server's public key, and the certificates that follow from it.
//!
//! A browser accepts a certificate without an authority only by its hash, and only if it lasts at most
//! 14 days. An address that held such a hash would soon be useless. So it holds the public key, and
//! each week's certificate is a function of that key alone: the server presents it, and a browser
//! works out its hash. The certificate's signature is a constant, which nobody checks. What proves
//! the server is TLS, in which it signs the handshake with the private key.
//!
//! Clients and servers of different releases must make the same bytes, so these may never change.

use std::fmt;
use std::str::FromStr;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

/// What comes before the two coordinates in a `SubjectPublicKeyInfo` of the curve P-256.
const INFO_PREFIX: &[u8] = b"\x30\x59\x30\x13\x06\x07\x2a\x86\x48\xce\x3d\x02\x01\
    \x06\x08\x2a\x86\x48\xce\x3d\x03\x01\x07\x03\x42\x00\x04";
const TEXT_LENGTH: usize = 86;

/// The coordinates of a point on P-256, the one curve that every browser accepts by a hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ServerKey([u8; 64]);

impl ServerKey {
    /// The key in a `SubjectPublicKeyInfo`. `None` if that holds another kind of key.
    #[cfg(not(target_family = "wasm"))]
    pub fn from_info(info: &[u8]) -> Option<Self> {
        info.strip_prefix(INFO_PREFIX)?.try_into().ok().map(Self)
    }
}

impl FromStr for ServerKey {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let bytes = URL_SAFE_NO_PAD.decode(text).ok().and_then(|bytes| bytes.try_into().ok());
        bytes.map(Self).ok_or_else(|| {
            let fault = match text.chars().count() {
                TEXT_LENGTH => "has a wrong character".to_owned(),
                found => format!("has {found} characters instead of {TEXT_LENGTH}"),
            };
            format!("the key after `#` {fault}; copy the whole address that the server prints")
        })
    }
}

impl fmt::Display for ServerKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&URL_SAFE_NO_PAD.encode(self.0))
    }
}

/// A native client compares the key itself, so only a server and a browser need these.
#[cfg(any(feature = "server", target_family = "wasm"))]
mod certificate {
    use std::time::Duration;

    use chrono::{DateTime, Datelike};

    use super::{INFO_PREFIX, ServerKey};

    const DAY: u64 = 24 * 60 * 60;
    /// How long a certificate is valid before its week and after it, for clocks that are wrong.
    const MARGIN: u64 = 3 * DAY;

    const INTEGER: u8 = 0x02;
    const UTC_TIME: u8 = 0x17;
    const GENERALIZED_TIME: u8 = 0x18;
    const SEQUENCE: u8 = 0x30;

    const VERSION_3: &[u8] = b"\xa0\x03\x02\x01\x02";
    const ECDSA_WITH_SHA256: &[u8] = b"\x30\x0a\x06\x08\x2a\x86\x48\xce\x3d\x04\x03\x02";
    /// `CN=tickwork`
    const NAME: &[u8] = b"\x30\x13\x31\x11\x30\x0f\x06\x03\x55\x04\x03\x0c\x08tickwork";
    /// Empty basic constraints. Chromium refuses a certificate that has no extension.
    const EXTENSIONS: &[u8] = b"\xa3\x0d\x30\x0b\x30\x09\x06\x03\x55\x1d\x13\x04\x02\x30\x00";
    /// The numbers 1 and 1, in the form of an ECDSA signature.
    const SIGNATURE: &[u8] = b"\x03\x09\x00\x30\x06\x02\x01\x01\x02\x01\x01";

    impl ServerKey {
        /// The X.509 certificate for the week that holds a time, which is counted from 1970.
        pub fn certificate(&self, time: Duration) -> Vec<u8> {
            let start = time.as_secs() / (7 * DAY) * (7 * DAY);
            let validity = [start.saturating_sub(MARGIN), start + 7 * DAY + MARGIN].map(date);
            // Firefox refuses two certificates that share an issuer and a serial number.
            let serial = der(INTEGER, &[&[1], &start.to_be_bytes(), &self.0[..8]]);
            let validity = der(SEQUENCE, &[&validity[0], &validity[1]]);
            let fields = [
                VERSION_3,
                &serial,
                ECDSA_WITH_SHA256,
                NAME,
                &validity,
                NAME,
                INFO_PREFIX,
                &self.0,
                EXTENSIONS,
            ];
            der(SEQUENCE, &[&der(SEQUENCE, &fields), ECDSA_WITH_SHA256, SIGNATURE])
        }
    }

    /// The midnight that begins a time's day.
    fn date(seconds: u64) -> Vec<u8> {
        let time = seconds.try_into().ok().and_then(DateTime::from_timestamp_secs);
        let date = time.unwrap_or_default();
        let text = format!("{:04}{:02}{:02}000000Z", date.year(), date.month(), date.day());
        match date.year() {
            ..2050 => der(UTC_TIME, &[&text.as_bytes()[2..]]),
            _ => der(GENERALIZED_TIME, &[text.as_bytes()]),
        }
    }

    /// A value of DER with fewer than 256 bytes of content, as all of this certificate's have.
    fn der(tag: u8, parts: &[&[u8]]) -> Vec<u8> {
        let content = parts.concat();
        let length = u8::try_from(content.len()).expect("the certificate's size is fixed");
        let head: &[u8] = if length < 0x80 { &[tag, length] } else { &[tag, 0x81, length] };
        [head, &content].concat()
    }
}

//! Where a server is, and how a client knows it from an impostor.

use std::fmt;
use std::net::{Ipv4Addr, Ipv6Addr};
use std::str::FromStr;

use super::code::{is_blank, is_wrapping};
use super::key::ServerKey;

pub const DEFAULT_PORT: u16 = 4433;
const HTTPS_PORT: u16 = 443;

/// `host:port#key`, of which the port and the key may be left out.
#[derive(Clone, Debug)]
pub struct ServerAddress {
    /// A name or an IP address, without brackets.
    pub host: String,
    pub port: u16,
    /// The key that the server must prove to have. Without one, its certificate must come from an
    /// authority that the system trusts.
    pub key: Option<ServerKey>,
}

impl ServerAddress {
    /// The host and the port, as a URL has them.
    pub fn authority(&self) -> String {
        let Self { host, port, .. } = self;
        if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") }
    }

    fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim_matches(is_wrapping).replacen("%23", "#", 1);
        let (place, key) = match text.split_once('#') {
            // A key is long, so a mail program may have broken its line.
            Some((place, key)) => (place, Some(key.replace(is_blank, "").parse()?)),
            None => (&*text, None),
        };
        let place = place.trim_matches(is_blank).to_ascii_lowercase();
        let (place, default_port) = match place.split_once("://") {
            None => (&*place, DEFAULT_PORT),
            Some(("https", place)) => (place, HTTPS_PORT),
            Some((scheme, _)) => return Err(format!("leave out `{scheme}://`")),
        };
        let place = place.trim_end_matches('/');
        let (host, port) = match place.rsplit_once(':').filter(|_| !place.ends_with(']')) {
            Some((host, port)) => (host, Some(port)),
            None => (place, None),
        };
        let host = parse_host(host.trim_matches(is_blank))?;
        Ok(Self { host, port: port.map_or(Ok(default_port), parse_port)?, key })
    }
}

fn parse_host(host: &str) -> Result<String, String> {
    let is_unspecified = |ip: String| format!("{ip} is no machine; give the server's own address");
    if let Some(ip) = host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        return match ip.parse::<Ipv6Addr>() {
            Ok(ip) if ip.is_unspecified() => Err(is_unspecified(format!("[{ip}]"))),
            Ok(ip) => Ok(ip.to_string()),
            Err(_) => Err(format!("`{ip}` is not an IPv6 address")),
        };
    }
    match host.chars().find(|&c| !c.is_ascii_alphanumeric() && !"-._".contains(c)) {
        Some(':') => return Err("put an IPv6 address in brackets, as in [::1]:4433".to_owned()),
        Some(c) => return Err(format!("a host's name cannot have {c:?}")),
        None if host.split('.').any(str::is_empty) => {
            return Err("the host's name or a part of it is missing".to_owned());
        }
        None => {}
    }
    // A resolver would take `127.1` or `010.0.0.1` for an address, and not for the one that is meant.
    if host.chars().all(|c| c.is_ascii_digit() || c == '.') {
        match host.parse::<Ipv4Addr>() {
            Ok(ip) if ip.is_unspecified() => return Err(is_unspecified(ip.to_string())),
            Ok(_) => {}
            Err(_) => return Err(format!("`{host}` is not an IPv4 address, as 192.168.1.20 is")),
        }
    }
    Ok(host.to_owned())
}

fn parse_port(port: &str) -> Result<u16, String> {
    let number = port.trim_matches(is_blank).parse().ok().filter(|&port| port != 0);
    number.ok_or_else(|| format!("the port {port:?} is not a number from 1 to 65535"))
}

impl FromStr for ServerAddress {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::parse(text).map_err(|fault| {
            format!("the server's address is not `host:port` or `host:port#key`: {fault}")
        })
    }
}

impl fmt::Display for ServerAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.authority())?;
        self.key.iter().try_for_each(|key| write!(f, "#{key}"))
    }
}

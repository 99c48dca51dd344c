//! A router between one client and a server, which sees each packet and can lose them all.

use std::collections::HashMap;
use std::net::{SocketAddr, UdpSocket};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use crate::game::split;

#[derive(Default)]
pub struct Line {
    pub is_cut: bool,
    /// The bytes of all packets that have passed, either way.
    pub seen: Vec<u8>,
}

pub struct Relay {
    /// The server's address, by way of the relay.
    pub address: String,
    pub line: Arc<Mutex<Line>>,
}

fn socket() -> UdpSocket {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_nonblocking(true).unwrap();
    socket
}

impl Relay {
    pub fn to(server: &str) -> Self {
        let ((server, key), front) = (split(server), socket());
        let address = format!("{}#{key}", front.local_addr().unwrap());
        let line = Arc::<Mutex<Line>>::default();
        let shared = Arc::downgrade(&line);
        thread::spawn(move || {
            // Like a router, it has another port for each of the client's.
            let (mut ports, mut buffer) = (HashMap::<SocketAddr, UdpSocket>::new(), [0; 2048]);
            while let Some(line) = shared.upgrade() {
                let pass = |packet: &[u8], through: &UdpSocket, to| {
                    let mut line = line.lock().unwrap();
                    if !line.is_cut {
                        line.seen.extend(packet);
                        _ = through.send_to(packet, to);
                    }
                };
                while let Ok((len, client)) = front.recv_from(&mut buffer) {
                    pass(&buffer[..len], ports.entry(client).or_insert_with(socket), server);
                }
                for (&client, port) in &ports {
                    while let Ok(len) = port.recv(&mut buffer) {
                        pass(&buffer[..len], &front, client);
                    }
                }
                thread::sleep(Duration::from_millis(2));
            }
        });
        Self { address, line }
    }
}

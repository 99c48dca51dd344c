//! A socket for GGRS. Its own listens on every interface; this one on loopback alone.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};

use tickwork::netplay::ggrs::{Message, NonBlockingSocket};

/// The most that GGRS's own socket takes in a packet.
pub const PACKET_SIZE: usize = 4096;

/// Binds a port that the system chooses.
pub fn bind() -> io::Result<UdpSocket> {
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
    socket.set_nonblocking(true)?;
    Ok(socket)
}

pub struct Socket(pub UdpSocket);

impl NonBlockingSocket<SocketAddr> for Socket {
    fn send_to(&mut self, message: &Message, to: &SocketAddr) {
        let packet = postcard::to_allocvec(message).expect("a message is plain data");
        // A packet that cannot be sent is a lost one, and GGRS sends it again.
        _ = self.0.send_to(&packet, to);
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        let (mut messages, mut packet) = (Vec::new(), [0; PACKET_SIZE]);
        while let Ok((length, from)) = self.0.recv_from(&mut packet) {
            messages.extend(postcard::from_bytes(&packet[..length]).map(|message| (from, message)));
        }
        messages
    }
}

//! How packets of bytes get from one machine to another.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, ToSocketAddrs, UdpSocket};

/// The most bytes that a session gives to [`Transport::send`] at once. A packet of this size
/// crosses the internet without being fragmented.
pub const MAX_PACKET_SIZE: usize = 1_200;

/// Carries unreliable datagrams: UDP, a WebRTC data channel, or a platform's relay service.
///
/// Packets may be lost, delayed, reordered, duplicated or damaged, and the session copes with all
/// of that. Neither method may block.
///
/// ```
/// use std::sync::mpsc::{Receiver, Sender};
/// use tickwork::netplay::Transport;
///
/// /// Connects two sessions in one process. There is only one peer, so it needs no address.
/// struct Pipe(Sender<Vec<u8>>, Receiver<Vec<u8>>);
///
/// impl Transport<()> for Pipe {
///     fn send(&mut self, _to: &(), packet: &[u8]) {
///         _ = self.0.send(packet.to_vec());
///     }
///
///     fn receive(&mut self) -> Option<((), Vec<u8>)> {
///         Some(((), self.1.try_recv().ok()?))
///     }
/// }
/// ```
pub trait Transport<Address> {
    /// Sends a packet of at most [`MAX_PACKET_SIZE`] bytes, or drops it if that is not possible.
    fn send(&mut self, to: &Address, packet: &[u8]);

    /// The next packet that has arrived, and its sender. `None` if there is none for now.
    fn receive(&mut self) -> Option<(Address, Vec<u8>)>;
}

/// A [`Transport`] over a UDP socket.
///
/// ```
/// // Port 0 lets the system choose. To be reachable from other machines, bind `0.0.0.0:7000`.
/// let transport = tickwork::netplay::UdpTransport::bind("127.0.0.1:0")?;
/// println!("listening on {}", transport.local_addr()?);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct UdpTransport(UdpSocket);

impl UdpTransport {
    /// Opens a socket at a local address.
    ///
    /// # Errors
    /// If the address is not one of this machine's, or the port is in use.
    pub fn bind(address: impl ToSocketAddrs) -> io::Result<Self> {
        UdpSocket::bind(address)?.try_into()
    }

    /// The address that it is bound to.
    ///
    /// # Errors
    /// If the system cannot tell.
    pub fn local_addr(&self) -> io::Result<SocketAddr> {
        self.0.local_addr()
    }
}

/// Takes over a socket, such as one that has already passed a NAT, and makes it non-blocking.
impl TryFrom<UdpSocket> for UdpTransport {
    type Error = io::Error;

    fn try_from(socket: UdpSocket) -> io::Result<Self> {
        socket.set_nonblocking(true).map(|()| Self(socket))
    }
}

impl Transport<SocketAddr> for UdpTransport {
    fn send(&mut self, to: &SocketAddr, packet: &[u8]) {
        _ = self.0.send_to(packet, to);
    }

    fn receive(&mut self) -> Option<(SocketAddr, Vec<u8>)> {
        let mut buffer = [0; MAX_PACKET_SIZE];
        loop {
            match self.0.recv_from(&mut buffer) {
                Ok((len, from)) => return Some((from, buffer[..len].to_vec())),
                // Windows reports here that an earlier packet was sent to a closed port.
                Err(error) if error.kind() == ErrorKind::ConnectionReset => {}
                Err(_) => return None,
            }
        }
    }
}

//! The transport over a UDP socket.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr, ToSocketAddrs, UdpSocket};

use super::socket::canonical;
use super::{MAX_PACKET_SIZE, Transport};

/// A [`Transport`] over a UDP socket. One that is bound to `[::]` serves both IPv6 and IPv4.
///
/// ```
/// // Port 0 lets the system choose. To be reachable from other machines, bind `[::]:7000`.
/// let transport = tickwork::netplay::UdpTransport::bind("127.0.0.1:0")?;
/// println!("listening on {}", transport.local_addr()?);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct UdpTransport {
    socket: UdpSocket,
    local: SocketAddr,
    /// Once a packet has arrived the socket is known to work. A failure to send is then one peer's
    /// trouble, or a stranger's who has given a false address, and must not end the match.
    has_received: bool,
    failure: Option<String>,
}

impl UdpTransport {
    /// Opens a socket at a local address.
    ///
    /// # Errors
    /// If the address is not one of this machine's, or the port is in use.
    pub fn bind(address: impl ToSocketAddrs) -> io::Result<Self> {
        let mut bound = Err(io::Error::new(ErrorKind::InvalidInput, "the name has no address"));
        for address in address.to_socket_addrs()? {
            bound = bound.or_else(|_| bind_both_families(address));
        }
        bound?.try_into()
    }

    /// The address that it is bound to.
    ///
    /// # Errors
    /// If the system cannot tell.
    pub fn local_addr(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    fn try_send(&self, to: SocketAddr, packet: &[u8]) -> io::Result<usize> {
        match (self.local, to.ip()) {
            (SocketAddr::V6(_), IpAddr::V4(ip)) => {
                self.socket.send_to(packet, (ip.to_ipv6_mapped(), to.port()))
            }
            (SocketAddr::V4(_), IpAddr::V6(_)) => {
                Err(io::Error::new(ErrorKind::InvalidInput, "an IPv4 socket cannot reach IPv6"))
            }
            _ => self.socket.send_to(packet, to),
        }
    }
}

/// Windows, unlike other systems, keeps IPv4 away from an IPv6 socket unless it is told otherwise.
#[cfg(not(target_family = "wasm"))]
fn bind_both_families(address: SocketAddr) -> io::Result<UdpSocket> {
    use socket2::{Domain, Socket, Type};

    let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
    if address.is_ipv6() {
        socket.set_only_v6(false)?;
    }
    socket.bind(&address.into())?;
    Ok(socket.into())
}

#[cfg(target_family = "wasm")]
fn bind_both_families(address: SocketAddr) -> io::Result<UdpSocket> {
    UdpSocket::bind(address)
}

/// Takes over a socket, such as one that has already passed a NAT, and makes it non-blocking.
impl TryFrom<UdpSocket> for UdpTransport {
    type Error = io::Error;

    fn try_from(socket: UdpSocket) -> io::Result<Self> {
        socket.set_nonblocking(true)?;
        Ok(Self { local: socket.local_addr()?, socket, has_received: false, failure: None })
    }
}

impl Transport<SocketAddr> for UdpTransport {
    fn send(&mut self, to: &SocketAddr, packet: &[u8]) {
        use ErrorKind::{AddrNotAvailable, InvalidInput, NetworkUnreachable, PermissionDenied};

        if let Err(error) = self.try_send(canonical(*to), packet)
            && let AddrNotAvailable | InvalidInput | NetworkUnreachable | PermissionDenied =
                error.kind()
            && !self.has_received
        {
            self.failure = Some(format!(
                "{} cannot send to {to}: {error}; check that address, and bind `[::]` to reach any",
                self.local
            ));
        }
    }

    fn receive(&mut self) -> Option<(SocketAddr, Vec<u8>)> {
        let mut buffer = [0; MAX_PACKET_SIZE];
        loop {
            match self.socket.recv_from(&mut buffer) {
                Ok((len, from)) => {
                    self.has_received = true;
                    return Some((canonical(from), buffer[..len].to_vec()));
                }
                // Windows reports here that an earlier packet was sent to a closed port.
                Err(error) if error.kind() == ErrorKind::ConnectionReset => {}
                Err(_) => return None,
            }
        }
    }

    fn failure(&mut self) -> Option<String> {
        self.failure.take()
    }
}

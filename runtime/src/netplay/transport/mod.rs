//! How packets of bytes get from one machine to another.

mod lossy;
mod simulated;
pub(super) mod socket;
mod udp;

use std::fmt::Debug;
use std::hash::Hash;

pub use lossy::LossyTransport;
pub use simulated::{Line, SimulatedNetwork, SimulatedTransport};
pub use udp::UdpTransport;

/// How a transport names a machine: a `SocketAddr`, or the id that a relay or a lobby service gives out.
pub trait Address: Clone + Eq + Hash + Debug + Send + Sync + 'static {}

impl<T: Clone + Eq + Hash + Debug + Send + Sync + 'static> Address for T {}

/// The most bytes that a session gives to [`Transport::send`] at once. A packet of this size
/// crosses the internet without being fragmented.
pub const MAX_PACKET_SIZE: usize = 1_200;

/// Carries unreliable datagrams: UDP, a WebRTC data channel, or a platform's relay service.
///
/// Packets may be lost, delayed, reordered, duplicated or damaged, and the session copes with all
/// of that. No method may block.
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

    /// Why it will never work again, and what to do about it, if that is so. A session asks once in each
    /// frame, and then ends with [`SessionError::Transport`](super::SessionError::Transport).
    fn failure(&mut self) -> Option<String> {
        None
    }
}

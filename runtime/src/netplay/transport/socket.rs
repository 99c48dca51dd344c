//! A transport and its addresses with their types erased, so that no game has to compile the engine.

use std::any::Any;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::net::SocketAddr;
use std::sync::Arc;

use super::{Address, Transport};

/// The most packets that one frame reads, so that a flood cannot keep it from ending.
pub(crate) const MAX_PACKETS: usize = 16_384;

/// An address of any type.
#[derive(Clone, Debug, Default)]
pub(crate) enum Peer {
    /// The address between a host and the session that it runs in.
    #[default]
    Local,
    Remote(Arc<dyn AnyAddress>),
}

pub(crate) trait AnyAddress: Any + Debug + Send + Sync {
    fn equals(&self, other: &Peer) -> bool;
}

impl<T: Any + Debug + Send + Sync + PartialEq> AnyAddress for T {
    fn equals(&self, other: &Peer) -> bool {
        other.get() == Some(self)
    }
}

impl Peer {
    pub(crate) fn new(address: impl AnyAddress) -> Self {
        Self::Remote(Arc::new(address))
    }

    pub(crate) fn is_local(&self) -> bool {
        matches!(self, Self::Local)
    }

    pub(crate) fn get<T: 'static>(&self) -> Option<&T> {
        let Self::Remote(address) = self else { return None };
        (&**address as &dyn Any).downcast_ref()
    }
}

impl PartialEq for Peer {
    fn eq(&self, other: &Self) -> bool {
        match (self, self.get().zip(other.get())) {
            (_, Some((&ours, &theirs))) => canonical(ours) == canonical(theirs),
            (Self::Remote(address), _) => address.equals(other),
            (Self::Local, _) => other.is_local(),
        }
    }
}

/// An IPv6 socket names an IPv4 machine in a form of its own. This gives the IPv4 form.
pub(super) fn canonical(mut address: SocketAddr) -> SocketAddr {
    address.set_ip(address.ip().to_canonical());
    address
}

/// Where a part of the engine puts the packets that it sends.
pub(crate) type Sink<'a> = &'a mut dyn FnMut(&Peer, &[u8]);

/// A [`Transport`] of [`Peer`]s that can be had back.
pub(crate) trait Socket: Transport<Peer> + Any {}

impl<T: Transport<Peer> + Any> Socket for T {}

pub(crate) struct Erased<T, Addr>(pub(crate) T, pub(crate) PhantomData<Addr>);

impl<T: Transport<Addr>, Addr: Address> Transport<Peer> for Erased<T, Addr> {
    fn send(&mut self, to: &Peer, packet: &[u8]) {
        if let Some(to) = to.get() {
            self.0.send(to, packet);
        }
    }

    fn receive(&mut self) -> Option<(Peer, Vec<u8>)> {
        self.0.receive().map(|(from, packet)| (Peer::new(from), packet))
    }

    fn failure(&mut self) -> Option<String> {
        self.0.failure()
    }
}

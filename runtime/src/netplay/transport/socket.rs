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
#[derive(Clone, Debug)]
pub(crate) struct Peer(Arc<dyn AnyAddress>);

trait AnyAddress: Any + Debug + Send + Sync {
    fn equals(&self, other: &Peer) -> bool;
}

impl<T: Any + Debug + Send + Sync + PartialEq> AnyAddress for T {
    fn equals(&self, other: &Peer) -> bool {
        other.get() == Some(self)
    }
}

/// The address between a host and the session that it runs in.
#[derive(Debug, PartialEq)]
struct Local;

impl Peer {
    pub(crate) fn new(address: impl Any + Debug + Send + Sync + PartialEq) -> Self {
        Self(Arc::new(address))
    }

    pub(crate) fn local() -> Self {
        Self::new(Local)
    }

    pub(crate) fn is_local(&self) -> bool {
        self.get::<Local>().is_some()
    }

    pub(crate) fn get<T: 'static>(&self) -> Option<&T> {
        (&*self.0 as &dyn Any).downcast_ref()
    }
}

impl PartialEq for Peer {
    fn eq(&self, other: &Self) -> bool {
        match self.get().zip(other.get()) {
            Some((&ours, &theirs)) => canonical(ours) == canonical(theirs),
            None => self.0.equals(other),
        }
    }
}

/// An IPv6 socket names an IPv4 machine in a form of its own. This gives the IPv4 form.
pub(super) fn canonical(mut address: SocketAddr) -> SocketAddr {
    address.set_ip(address.ip().to_canonical());
    address
}

/// A [`Transport`] of [`Peer`]s that can be had back.
pub(crate) trait Socket: Transport<Peer> {
    fn into_inner(self: Box<Self>) -> Box<dyn Any>;
}

struct Erased<T, Addr>(T, PhantomData<Addr>);

pub(crate) fn erase<Addr: Address>(transport: impl Transport<Addr> + 'static) -> Box<dyn Socket> {
    Box::new(Erased(transport, PhantomData))
}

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

impl<T: Transport<Addr> + 'static, Addr: Address> Socket for Erased<T, Addr> {
    fn into_inner(self: Box<Self>) -> Box<dyn Any> {
        Box::new(self.0)
    }
}

//! Copies that several snapshots share, and the reuse of those that none needs any more.

use std::sync::Arc;

/// One snapshot's reference to a copy. Only a copy that nothing else refers to is ever written.
pub(crate) type Held<T> = Option<Arc<T>>;

/// What is in a copy that is about to be overwritten.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Contents {
    /// What the same snapshot had there before, so only what has changed since need be written.
    Own,
    Arbitrary,
}

/// A copy whose memory can be used again.
pub(crate) trait Reusable {
    /// Drops what is of no use to the next write.
    fn vacate(&mut self) {}
}

/// Copies that no snapshot holds. They are kept so that a ring of snapshots allocates nothing.
pub(crate) struct Spares<T> {
    copies: Vec<Arc<T>>,
    /// The fewest that there have been since the last [`trim`](Self::trim).
    unneeded: usize,
}

impl<T> Default for Spares<T> {
    fn default() -> Self {
        Self { copies: Vec::new(), unneeded: 0 }
    }
}

impl<T: Reusable> Spares<T> {
    /// Gives up a reference, and keeps the copy as a spare if that was its last.
    #[inline]
    pub(crate) fn release(&mut self, held: Held<T>) {
        if let Some(mut copy) = held.filter(|copy| Arc::strong_count(copy) == 1) {
            Arc::get_mut(&mut copy).expect("that was the last reference").vacate();
            self.copies.push(copy);
        }
    }

    /// Makes `held` refer to the same copy as `source`.
    #[inline]
    pub(crate) fn share(&mut self, held: &mut Held<T>, source: Option<&Arc<T>>) {
        if held.as_ref().map(Arc::as_ptr) != source.map(Arc::as_ptr) {
            self.release(std::mem::replace(held, source.cloned()));
        }
    }

    /// Gives `held` a copy that `write` has filled in, and shares it with `latest`. That is its own
    /// copy if no other snapshot holds it, or else a spare, or else a `new` one.
    #[inline]
    pub(crate) fn overwrite(
        &mut self,
        held: &mut Held<T>,
        latest: &mut Held<T>,
        new: impl FnOnce() -> T,
        write: impl FnOnce(&mut T, Contents),
    ) {
        self.release(latest.take());
        if let Some(own) = held.as_mut().and_then(Arc::get_mut) {
            write(own, Contents::Own);
        } else {
            let mut copy = self.copies.pop().unwrap_or_else(|| Arc::new(new()));
            self.unneeded = self.unneeded.min(self.copies.len());
            write(Arc::get_mut(&mut copy).expect("a spare is not shared"), Contents::Arbitrary);
            *held = Some(copy);
        }
        latest.clone_from(held);
    }

    /// Frees the spares that have lain unused since the last call.
    pub(crate) fn trim(&mut self) {
        self.copies.drain(..self.unneeded);
        self.unneeded = self.copies.len();
    }
}

/// Tells when to [trim](Spares::trim): a spare is freed once it has not been needed for 256 snapshots,
/// or up to twice as many.
#[derive(Default)]
pub(crate) struct TrimTimer(u8);

impl TrimTimer {
    /// Must be called once for each snapshot.
    pub(crate) fn is_due(&mut self) -> bool {
        self.0 = self.0.wrapping_add(1);
        self.0 == 0
    }
}

//! Hashes a [`PagedVec`] again only where it has been written.
//!
//! Its *digest* is the wrapping sum of its items' hashes, each seeded with the item's index. Each page
//! and group keeps its share. The sum does not depend on where pages end, which differs between
//! platforms with the size of an item, and may differ between releases.

use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{GROUP, PagedVec};
use crate::ecs::data::{Checksum, Checksummer};

/// The trait through which the items are hashed. A checksum uses the first that they have.
#[derive(Clone, Copy)]
pub(super) enum Method {
    Checksum,
    Hash,
    Serialize,
}

/// A node's share of the digest, by [`Method`]. Zero stands for one that is not known.
#[derive(Default)]
pub(super) struct Digests([AtomicU64; 3]);

/// A node is cloned only in order to be written.
impl Clone for Digests {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Digests {
    /// A share in which `compute` finds something to report is not kept, so that it is reported again.
    fn get_or(
        &self,
        method: Method,
        findings: &mut Checksummer,
        compute: impl FnOnce(&mut Checksummer) -> u64,
    ) -> u64 {
        let kept = &self.0[method as usize];
        if findings.is_filtered {
            return compute(findings);
        }
        let mut digest = kept.load(Relaxed);
        if digest == 0 {
            digest = compute(findings);
            if !findings.has_findings() {
                kept.store(digest, Relaxed);
            }
        }
        digest
    }
}

impl<T> PagedVec<T> {
    /// `feed` must be the `method`. What it finds to report is added to `findings`.
    pub(super) fn digest(
        &self,
        method: Method,
        feed: impl Fn(&T, &mut Checksummer),
        findings: &mut Checksummer,
    ) -> u64 {
        let of_items = |items: &[T], first: usize, findings: &mut Checksummer| {
            sum(items, |at, item| {
                let mut sum = findings.for_part((first + at) as u64);
                feed(item, &mut sum);
                findings.add_findings(&sum);
                sum.finish()
            })
        };
        sum(&self.groups, |number, group| {
            group.digests.get_or(method, findings, |findings| {
                sum(&group.parts, |at, page| {
                    let first = (number * GROUP + at) * Self::PAGE;
                    page.digests.get_or(method, findings, |it| of_items(&page.parts, first, it))
                })
            })
        })
    }
}

#[inline]
fn sum<P>(parts: &[P], mut share: impl FnMut(usize, &P) -> u64) -> u64 {
    parts.iter().enumerate().fold(0, |total, (at, part)| total.wrapping_add(share(at, part)))
}

impl<T: Checksum> Checksum for PagedVec<T> {
    fn checksum(&self, sum: &mut Checksummer) {
        let mut findings = Checksummer::new(0);
        // A filtered digest is not kept, so it is taken only if the filter changes an item's hash.
        findings.is_filtered = sum.is_filtered
            && self.get(0).is_some_and(|first| {
                let [filtered, whole] = [sum.for_part(0), Checksummer::new(0)].map(|mut sum| {
                    first.checksum(&mut sum);
                    sum.finish()
                });
                filtered != whole
            });
        (self.len, self.digest(Method::Checksum, T::checksum, &mut findings)).checksum(sum);
        sum.add_findings(&findings);
    }
}

impl<T: Hash> Hash for PagedVec<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let digest = self.digest(Method::Hash, Checksummer::by_hash, &mut Checksummer::new(0));
        (self.len, digest).hash(state);
    }
}

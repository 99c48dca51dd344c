//! A [`PagedVec`] is serialized as a `Vec` is.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::PagedVec;
use super::digest::Method;
use crate::ecs::data::Checksummer;
use crate::ecs::data::by_serde::feeds_checksum;

impl<T: Serialize> Serialize for PagedVec<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // Items with neither `Checksum` nor `Hash` reach a checksum this way.
        if feeds_checksum::<S>() {
            let mut findings = Checksummer::new(0);
            let digest = self.digest(Method::Serialize, Checksummer::by_serde, &mut findings);
            if !findings.has_findings() {
                return (self.len, digest).serialize(serializer);
            }
        }
        serializer.collect_seq(self)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for PagedVec<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::from)
    }
}

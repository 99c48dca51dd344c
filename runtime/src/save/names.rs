//! Where a save spells out the names of its types, fields and variants.
//!
//! A save numbers its names in the order of their first use. One more type of component therefore
//! changes the numbers in nearly every value, and two saves of one game would have little in common. So a
//! recording's saves list their names first, and each keeps the numbers of an earlier one.

use std::sync::Arc;

use super::envelope::HEADER;
use crate::ecs::codec::{Decoder, Fault};

#[derive(Clone, Debug)]
pub(crate) enum Names {
    AtFirstUse,
    /// In a list at the start of the body, which begins with these.
    Listed(Arc<[String]>),
}

impl Names {
    /// For the first save of a recording.
    pub(crate) fn new_list() -> Self {
        Self::Listed(Arc::default())
    }

    /// The list of a save that has just been written with one.
    pub(crate) fn listed_in(save: &[u8]) -> Self {
        let names = read_list(&mut Decoder::new(&save[HEADER..], usize::MAX));
        Self::Listed(names.expect("it has a list").into_iter().map(str::to_owned).collect())
    }
}

/// From then on the decoder knows the names by their numbers.
pub(super) fn read_list<'a>(decoder: &mut Decoder<'a>) -> Result<Vec<&'a str>, Fault> {
    let count = crate::ecs::codec::within(decoder.count()?, super::MOST_PARTS, "names")?;
    (0..count).map(|_| decoder.name()).collect()
}

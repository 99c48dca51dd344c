//! What is wrong with a file or a name, and where.

use std::fmt;
use std::sync::Arc;

use crate::base::message::debug_as_display;

/// A position in a file. Lines and columns count from 1, and columns count characters.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Place {
    pub(super) file: Arc<str>,
    pub(super) line: usize,
    pub(super) column: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// A mistake in a prefab file, or the name of a prefab that is not loaded.
///
/// It displays with its place first, as in `units.ron:4:9: …`.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}{message}", .place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default())]
pub struct PrefabError {
    pub(super) place: Option<Place>,
    pub(super) message: String,
}

impl PrefabError {
    /// The file that has the mistake, unless it is about no place in a file.
    pub fn file(&self) -> Option<&str> {
        self.place.as_ref().map(|place| &*place.file)
    }

    /// The line in that file, from 1.
    pub fn line(&self) -> Option<usize> {
        self.place.as_ref().map(|place| place.line)
    }

    /// The character in that line, from 1.
    pub fn column(&self) -> Option<usize> {
        self.place.as_ref().map(|place| place.column)
    }
}

debug_as_display!(PrefabError);

/// What bevy calls some things, with tickwork's name. The nearest by spelling would be another thing.
const SYNONYMS: [(&str, &str); 2] = [("translation", "position"), ("Transform", "LocalTransform")];

/// Says that there is no `kind` of this name, and which of the `known` ones is nearest.
pub(super) fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    /// Comparing two names takes the product of their lengths.
    const COMPARED: usize = 64;
    let start = |name: &str| name.chars().take(COMPARED).collect::<String>();
    let (shown, wanted) = (start(name), start(name).to_lowercase());
    let distance = |known| (strsim::osa_distance(&wanted, &start(known).to_lowercase()), known);
    let known: Vec<_> = known.collect();
    let synonym = SYNONYMS.iter().find(|(other, own)| *other == name && known.contains(own));
    let nearest = synonym.map(|(_, own)| format!("; here it is called `{own}`")).or_else(|| {
        known.into_iter().map(distance).min().map(|(_, it)| format!("; the nearest is `{it}`"))
    });
    let cut = if shown == name { "" } else { "…" };
    format!("there is no {kind} `{shown}{cut}`{}", nearest.unwrap_or_default())
}

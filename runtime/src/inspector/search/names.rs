//! The components that a search can name.

use std::any::TypeId;

use crate::ecs::{DataKind, DataType, InterpolationRole, World};
use crate::inspector::target::has_history;

/// The most names in one message, and the most letters of a word that is compared with them.
const MAX_LISTED: usize = 40;
const MAX_COMPARED: usize = 64;

pub(super) struct Name {
    pub(super) id: TypeId,
    pub(super) shown: String,
    pub(super) lowercase: String,
    pub(super) is_copy: bool,
    /// Whether a system or an entity has used it, and it is not merely declared.
    is_used: bool,
    is_recorded: bool,
}

/// In alphabetical order.
pub(super) struct Names {
    pub(super) all: Vec<Name>,
    /// What messages call one of them.
    noun: &'static str,
}

impl Names {
    pub(super) fn of(worlds: [&World; 2]) -> Self {
        let mut all: Vec<Name> = Vec::new();
        let mut add = |data: &DataType, is_used| {
            if all.iter().all(|name| name.id != data.info.id) {
                let shown = data.info.shown_name();
                all.push(Name {
                    id: data.info.id,
                    lowercase: shown.to_lowercase(),
                    shown,
                    is_copy: data.info.role == InterpolationRole::Copy,
                    is_used,
                    is_recorded: has_history(worlds[1], data, None),
                });
            }
        };
        let used = worlds.iter().flat_map(|world| world.storage().types.registered());
        used.for_each(|component| add(&component.data, true));
        worlds[1].possible_types(DataKind::Component).for_each(|data| add(data, false));
        all.sort_by(|a, b| a.lowercase.cmp(&b.lowercase));
        Self { all, noun: "component" }
    }

    /// Only those whose past the recording can tell.
    pub(super) fn recorded(mut self) -> Self {
        self.all.retain(|name| name.is_recorded);
        Self { noun: "recorded component", ..self }
    }

    /// The components of this name or, if there is none, those with it in theirs. The previous and
    /// drawn copies hold their source's name, so they count only if the word begins theirs.
    pub(super) fn matching(&self, word: &str) -> Result<Vec<&Name>, String> {
        let mut found: Vec<_> = self.all.iter().filter(|it| it.lowercase == word).collect();
        if found.is_empty() {
            found.extend(self.all.iter().filter(|it| {
                if it.is_copy {
                    it.lowercase.starts_with(word)
                } else {
                    it.lowercase.contains(word)
                }
            }));
        }
        if found.is_empty() {
            let known = self.all.iter().filter(|it| it.is_used && !it.is_copy);
            let choice = choice(word, known.map(|it| it.shown.as_str()));
            return Err(format!("there is no {} `{word}`{choice}", self.noun));
        }
        Ok(found)
    }

    /// The components whose field is meant. They are several only if they have one name.
    pub(super) fn owning(&self, word: &str) -> Result<Vec<&Name>, String> {
        let mut found = self.matching(word)?;
        if found.iter().any(|it| it.is_used) {
            found.retain(|it| it.is_used);
        }
        if found.iter().any(|it| it.shown != found[0].shown) {
            let names = listed(found.iter().map(|it| it.shown.as_str()));
            return Err(format!("`{word}` could be any of {names}; write the whole name"));
        }
        Ok(found)
    }
}

fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut names: Vec<_> = names.take(MAX_LISTED + 1).collect();
    if let Some(beyond) = names.get_mut(MAX_LISTED) {
        *beyond = "…";
    }
    names.join(", ")
}

/// The end of a message about an unknown word: what was probably meant, and what there is.
pub(super) fn choice<'a>(word: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    let start = |text: &str| text.chars().take(MAX_COMPARED).collect::<String>().to_lowercase();
    let distance = |name| (strsim::osa_distance(&start(word), &start(name)), name);
    let is_near = |&(distance, _): &(usize, _)| distance <= word.chars().count() / 3;
    match (known.clone().map(distance).min(), listed(known)) {
        (None, _) => String::new(),
        (Some(nearest), all) if is_near(&nearest) => {
            format!("; did you mean `{}`? There are: {all}", nearest.1)
        }
        (Some(_), all) => format!("; there are: {all}"),
    }
}

//! Suggests how the last word of a search could end: with a component, a field or a variant.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use super::field::{follow, wrapped};
use super::names::{Name, Names};
use super::syntax::{OPERATORS, Parser, is_in_name, normalized};
use crate::ecs::{Value, World};

const MAX_OPTIONS: usize = 12;
/// How many values of a component are looked at to learn its fields and variants.
const SAMPLES: usize = 96;

/// The word that ends `search`, and what it could become. `worlds` are the shown and the live one.
pub(in crate::inspector) fn completions(search: &str, worlds: [&World; 2]) -> Json {
    let (before, word) = search.split_at(search.trim_end_matches(is_in_name).len());
    let (before, typed, names) = (normalized(before), word.to_lowercase(), Names::of(worlds));
    let mut signs = OPERATORS.iter().map(|it| it.0);
    let compared = signs.find_map(|sign| before.trim_end().strip_suffix(sign));
    let ends_generic_name = names.all.iter().any(|it| before.trim_end().ends_with(&it.lowercase));

    let mut options = BTreeSet::new();
    if let Some(owner) = before.strip_suffix('.') {
        for_each_sample(owner, &names, worlds[0], |value| {
            if let Value::Struct(_, fields) | Value::Variant(_, fields) = value {
                options.extend(fields.iter().map(|it| it.0.clone()).filter(|name| name != "0"));
            }
        });
    } else if let Some(field) = compared.filter(|_| !ends_generic_name) {
        for_each_sample(field.trim_end(), &names, worlds[0], |value| match value {
            Value::Variant(name, _) => _ = options.insert(name.clone()),
            Value::Bool(_) => options.extend(["false", "true"].map(str::to_owned)),
            _ => {}
        });
    } else if !word.is_empty() {
        let is_offered = |it: &&Name| !it.is_copy || it.lowercase.starts_with(&typed);
        options.extend(names.all.iter().filter(is_offered).map(|it| it.shown.clone()));
    }
    // Those that begin with the word come first.
    let mut options: Vec<_> = options
        .into_iter()
        .filter_map(|option| Some((option.to_lowercase().find(&typed)? > 0, option)))
        .collect();
    options.sort();
    let options: Vec<_> = options.into_iter().take(MAX_OPTIONS).map(|it| it.1).collect();
    let is_finished = matches!(&options[..], [only] if only.to_lowercase() == typed);
    json!({ "word": word, "options": if is_finished { &[] } else { &options[..] } })
}

/// Visits some values of the field that `text` ends with, and the values that they wrap.
fn for_each_sample(text: &str, names: &Names, world: &World, mut visit: impl FnMut(&Value)) {
    // The field begins at the earliest word from which the rest reads as one.
    let starts = text.char_indices().filter(|&(at, _)| !text[..at].ends_with(is_in_name));
    let field = starts.filter(|&(at, _)| text.len() - at <= 256).find_map(|(at, _)| {
        let mut parser = Parser::new(&text[at..], names);
        parser.component_and_path().ok().filter(|_| parser.rest.is_empty())
    });
    let Some((owners, path)) =
        field.and_then(|(word, path)| Some((names.owning(word).ok()?, path)))
    else {
        return;
    };
    let id = world.storage().types.id(owners[0].id);
    let tables = world.storage().tables_and_sets().filter(|table| table.len() > 0);
    let columns: Vec<_> = tables.filter_map(|it| Some((it.column(id)?, it.len()))).collect();
    let share = (SAMPLES / columns.len().max(1)).max(1);
    for (column, len) in columns {
        for row in (0..len).step_by(len.div_ceil(share)) {
            let component = column.describe(row);
            let reached = follow(&component, &path);
            let field = Some(reached.value).filter(|_| reached.names_found == path.len());
            std::iter::successors(field, |value| wrapped(value)).for_each(&mut visit);
        }
    }
}

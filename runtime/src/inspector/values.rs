//! Values as the page gets them. Every answer is of a bounded size, and any part can be asked for.

use std::ops::Range;

use serde_json::{Value as Json, json};

use super::target::Id;
use crate::ecs::codec::cut_off;
use crate::ecs::{Entity, Value};

/// The most bytes of one value's text.
const MAX_TEXT: usize = 240;
/// The items of a list that are sent at a time. The page has the same number.
const PAGE: usize = 50;
/// The most parts in one tree.
const MAX_NODES: usize = 1000;

/// A value's text, cut short without the rest being written.
pub(super) fn brief(value: &Value) -> String {
    cut_off(value, MAX_TEXT)
}

/// One line for a value, which costs little however long its lists are.
pub(super) fn summary(describe: impl Fn() -> Value) -> String {
    Value::excerpt("", &(0..8), describe).as_ref().map(brief).unwrap_or_default()
}

pub(super) fn link(entity: Entity) -> Json {
    json!({ "id": Id(entity), "label": format!("{entity:?}") })
}

pub(super) fn page_from(first: usize) -> Range<usize> {
    first..first.saturating_add(PAGE)
}

/// What kind of value it is, and its own text without that of its parts.
pub(super) fn kind_and_text(value: &Value) -> (&'static str, String) {
    match value.unwrapped() {
        Value::Entity(_) => ("entity", brief(value)),
        Value::Bool(_) => ("bool", brief(value)),
        Value::Int(_) | Value::F32(_) | Value::F64(_) => ("number", brief(value)),
        Value::Text(text) => ("text", cut_off(text, MAX_TEXT)),
        Value::Variant(name, fields) if fields.is_empty() => ("variant", name.clone()),
        Value::Struct(name, _) | Value::Variant(name, _) => ("group", name.clone()),
        Value::List(items) => ("group", format!("[{}]", items.len())),
        Value::Map(entries) => ("group", format!("{{{}}}", entries.len())),
        Value::Excerpt(it) if it.is_map => ("group", format!("{{{}}}", it.len)),
        Value::Excerpt(it) => ("group", format!("[{}]", it.len)),
        _ => ("opaque", brief(value)),
    }
}

/// A value, with those parts that the user has turned to another page described apart.
pub(super) struct Paged {
    pub(super) whole: Value,
    /// The path of each such part, its first item that is wanted, and the part.
    pub(super) pages: Vec<(String, usize, Value)>,
}

impl Paged {
    pub(super) fn tree(&self) -> Json {
        self.node(&self.whole, "", &mut { MAX_NODES })
    }

    /// `nodes` counts down how many more parts may be shown.
    fn node(&self, value: &Value, path: &str, nodes: &mut usize) -> Json {
        match self.pages.iter().find(|page| page.0 == path) {
            Some((_, first, part)) => self.node_from(part, path, *first, &mut { MAX_NODES }),
            None => self.node_from(value, path, 0, nodes),
        }
    }

    fn node_from(&self, value: &Value, path: &str, first: usize, nodes: &mut usize) -> Json {
        let (kind, text) = kind_and_text(value);
        let (len, first, skipped) = if let Value::Excerpt(excerpt) = value.unwrapped() {
            (excerpt.len, excerpt.first, 0)
        } else {
            let len = value.parts().size_hint().0;
            let first = first.min(len.saturating_sub(1));
            (len, first, first)
        };
        let mut parts = Vec::new();
        for (name, part) in value.parts().skip(skipped).take(PAGE) {
            let Some(left) = nodes.checked_sub(1) else { break };
            *nodes = left;
            let below = if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
            parts.push(json!([name, self.node(part, &below, nodes)]));
        }
        let mut json =
            json!({ "kind": kind, "text": text, "parts": parts, "first": first, "len": len });
        if let Value::Entity(entity) = *value.unwrapped() {
            json["id"] = json!(Id(entity));
        }
        json
    }
}

//! The rows of the lists of entities, singletons and types.

use std::time::Instant;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::search::{Key, Search};
use super::target::{has_history, is_built_in, is_index, without_crate};
use super::titles::Titling;
use super::values::summary;
use crate::diagnose::inspect::TypeUsage;
use crate::ecs::{InterpolationRole, SlotId, World};

const MAX_ROWS: usize = 100;
/// How many entities that no longer match are passed over to fill the rows.
const MAX_SKIPPED: usize = 200;

/// Which rows of the list of entities are in sight. They are named by entities, since any offset from
/// the top changes its meaning whenever one above is spawned or despawned.
#[derive(Deserialize)]
pub(super) struct Sight {
    /// The row that `offset` counts from, in place of the list's first.
    anchor: Option<Key>,
    offset: isize,
    limit: usize,
    /// The rows that are under the pointer. They come first and keep their places, even if they die.
    #[serde(default)]
    held: Vec<Key>,
}

pub(super) fn entities(search: &mut Search, sight: &Sight, titling: &mut Titling<'_>) -> Json {
    let (world, found, limit) = (titling.world, search.found(), sight.limit.min(MAX_ROWS));
    let (total, held) = (found.len(), &sight.held[..sight.held.len().min(limit)]);
    let (offset, next) = if let (Some(&first), Some(&last)) = (held.first(), held.last()) {
        (found.before(first), found.up_to(last))
    } else {
        let wanted =
            sight.anchor.map_or(0, |it| found.before(it)).saturating_add_signed(sight.offset);
        // The last row in sight may be cut off, so at the end of the list it stays empty.
        let offset = wanted.min((total + 1).saturating_sub(limit));
        (offset, offset)
    };
    let candidates: Vec<_> = found.from(next).take(limit + MAX_SKIPPED).collect();

    let mut rows = Vec::new();
    for (at, &key) in held.iter().chain(&candidates).enumerate() {
        if rows.len() == limit {
            break;
        }
        // The pass that found the entity may be some frames old.
        let matches = search.matches_now(world, key.entity());
        if matches || at < held.len() {
            rows.push(row(search, key, matches, titling));
        }
    }
    json!({
        "total": total,
        "of": world.len(),
        "is_complete": search.is_complete(),
        "is_scanning": search.is_scanning(),
        "hint": search.hint(),
        "offset": offset,
        "rows": rows,
    })
}

fn row(search: &Search, key: Key, matches: bool, titling: &mut Titling<'_>) -> Json {
    let (world, entity) = (titling.world, key.entity());
    let (mut json, mut components) = (titling.link(entity), titling.components(entity));
    components.retain(|(data, ..)| data.info.role != InterpolationRole::Copy);
    let fields = search.fields_of(world, entity);
    json["key"] = json!(key);
    json["matches"] = json!(matches);
    json["alive"] = json!(world.contains(entity));
    json["others"] = components.iter().skip(1).map(|it| it.0.info.shown_name()).collect();
    if let Some((_, column, row)) = components.first().filter(|_| fields.is_empty()) {
        json["summary"] = json!(summary(|| column.describe(*row)));
    }
    json["fields"] = json!(fields);
    json
}

pub(super) fn singletons(world: &World) -> Json {
    let began = Instant::now();
    let row = |id: SlotId| {
        let (slot, data) = (&world.slots()[id], world.slots()[id].data_type());
        let name = data.info.shown_name();
        let row = json!({
            "name": name,
            "summary": (!is_index(data)).then(|| summary(|| slot.describe())),
            "is_transient": !has_history(world, data, None),
        });
        ((is_built_in(data), name), row)
    };
    let mut rows: Vec<_> = world.singleton_slots().map(row).collect();
    rows.sort_by(|a, b| a.0.cmp(&b.0));
    let rows: Json = rows.into_iter().map(|(_, row)| row).collect();
    json!({ "rows": rows, "millis": began.elapsed().as_secs_f64() * 1e3 })
}

pub(super) fn types(world: &World) -> Json {
    let row = |it: &TypeUsage| json!({ "name": without_crate(it.name()), "entities": it.entities(), "bytes": it.bytes() });
    json!({ "rows": world.usage().iter().map(row).collect::<Json>() })
}

//! A world's contents as the page gets them. Every answer is of a bounded size.

use std::collections::HashMap;

use serde_json::{Value as Json, json};

use super::target::{has_history, is_built_in, is_index, read_only_reason};
use crate::ecs::codec::cut_off;
use crate::ecs::{DataType, Entity, InterpolationRole, SlotId, Value, World};
use crate::schedule::Outline;

/// The most bytes of one value's text.
const MAX_TEXT: usize = 240;
/// The most parts of one list or struct, and of one whole value.
const MAX_PARTS: usize = 100;
const MAX_NODES: usize = 1000;
/// The most entities in one list of links.
const MAX_LINKS: usize = 50;

/// A value's text, cut short without the rest being written.
pub(super) fn brief(value: &Value) -> String {
    cut_off(value, MAX_TEXT)
}

fn link(entity: Entity) -> Json {
    json!({ "id": entity.to_bits().to_string(), "label": format!("{entity:?}") })
}

/// A value as a tree. `nodes` counts down how many more parts may be shown.
fn node(value: &Value, nodes: &mut usize) -> Json {
    let (kind, text) = match value.unwrapped() {
        Value::Entity(entity) => return json!({ "kind": "entity", "link": link(*entity) }),
        Value::Bool(_) => ("bool", brief(value)),
        Value::Int(_) | Value::F32(_) | Value::F64(_) => ("number", brief(value)),
        // The page edits the text itself, so it gets it without quotes, and only if it gets it whole.
        Value::Text(text) if text.len() <= MAX_TEXT => ("text", text.clone()),
        Value::Variant(name, fields) if fields.is_empty() => ("variant", name.clone()),
        Value::Struct(name, _) | Value::Variant(name, _) => ("group", name.clone()),
        Value::List(items) => ("group", format!("[{}]", items.len())),
        Value::Map(entries) => ("group", format!("{{{}}}", entries.len())),
        _ => ("opaque", brief(value)),
    };
    let (mut all, mut parts) = (value.parts(), Vec::new());
    while parts.len() < MAX_PARTS
        && let Some(left) = nodes.checked_sub(1)
        && let Some((name, part)) = all.next()
    {
        *nodes = left;
        parts.push(json!([name, node(part, nodes)]));
    }
    json!({ "kind": kind, "text": text, "parts": parts, "more": all.size_hint().0 })
}

fn card(world: &World, data: &DataType, entity: Option<Entity>, value: &Value) -> Json {
    json!({
        "name": data.info.present_name(),
        "value": node(value, &mut { MAX_NODES }),
        "is_copy": data.info.role == InterpolationRole::Copy,
        "has_history": has_history(world, data, entity),
        "read_only": read_only_reason(data),
    })
}

/// Describes the entities of one world.
pub(super) struct Entities<'w> {
    world: &'w World,
    /// How many entities have each component. The rarest says most about an entity.
    holders: HashMap<String, usize>,
}

impl<'w> Entities<'w> {
    pub(super) fn of(world: &'w World) -> Self {
        Self {
            world,
            holders: world.usage().iter().map(|it| (it.name().to_owned(), it.entities())).collect(),
        }
    }

    /// The entity's components, the rarest first and the copies last, each with a way to describe it.
    fn components(&self, entity: Entity) -> Vec<(&'w DataType, impl Fn() -> Value + use<'w>)> {
        let storage = self.world.storage();
        let all = storage.components_of(entity);
        let mut all: Vec<_> = all
            .map(|(id, column, row)| (&storage.types[id].data, move || column.describe(row)))
            .collect();
        all.sort_by_cached_key(|(data, _)| {
            let (name, is_copy) =
                (data.info.present_name(), data.info.role == InterpolationRole::Copy);
            (is_copy, is_built_in(data), self.holders.get(&name).copied(), name)
        });
        all
    }

    /// Its link, with the name of its rarest component.
    fn titled(&self, entity: Entity) -> Json {
        let mut json = link(entity);
        json["title"] =
            json!(self.components(entity).first().map(|(data, _)| data.info.present_name()));
        json
    }

    /// One line of the list.
    pub(super) fn row(&self, entity: Entity) -> Json {
        let (mut json, mut components) = (link(entity), self.components(entity));
        components.retain(|(data, _)| data.info.role != InterpolationRole::Copy);
        json["names"] = components.iter().map(|(data, _)| data.info.present_name()).collect();
        json["summary"] = json!(components.first().map(|(_, describe)| brief(&describe())));
        json
    }

    /// A replay runs no frame, so in the past the previous and drawn copies mean nothing.
    pub(super) fn details(&self, entity: Entity, is_past: bool) -> Json {
        let (world, mut json) = (self.world, self.titled(entity));
        let mut components = self.components(entity);
        components.retain(|(data, _)| !(is_past && data.info.role == InterpolationRole::Copy));
        json["alive"] = json!(world.contains(entity));
        json["cards"] = components
            .iter()
            .map(|(data, describe)| card(world, data, Some(entity), &describe()))
            .collect();

        let hierarchy = world.hierarchy();
        let mut links: Vec<(String, Vec<Entity>)> = vec![
            ("parent".to_owned(), hierarchy.parent(entity).into_iter().collect()),
            ("children".to_owned(), hierarchy.all_children(entity).take(MAX_LINKS + 1).collect()),
        ];
        for data in world.storage().types.registered().iter().map(|it| &it.data) {
            if let Some(relation) = data.callbacks.relation {
                links.push((
                    format!("target of {}", data.info.present_name()),
                    (relation.sources)(world, entity, MAX_LINKS + 1),
                ));
            }
        }
        let lists =
            links.iter().filter(|(_, entities)| !entities.is_empty()).map(|(name, entities)| {
                let shown: Json =
                    entities.iter().take(MAX_LINKS).map(|&it| self.titled(it)).collect();
                json!({ "name": name, "entities": shown, "has_more": entities.len() > MAX_LINKS })
            });
        json["links"] = lists.collect();
        json
    }
}

pub(super) fn singleton_rows(world: &World) -> Json {
    let row = |id: SlotId| {
        let (slot, data) = (&world.slots()[id], world.slots()[id].data_type());
        let name = data.info.present_name();
        let summary = (!is_index(data)).then(|| brief(&slot.describe()));
        (
            (is_built_in(data), name.clone()),
            json!({ "name": name, "summary": summary, "is_transient": !has_history(world, data, None) }),
        )
    };
    let mut rows: Vec<_> = world.singleton_slots().map(row).collect();
    rows.sort_by(|a, b| a.0.cmp(&b.0));
    rows.into_iter().map(|(_, row)| row).collect()
}

pub(super) fn singleton_details(world: &World, name: &str) -> Json {
    let slots = world.singleton_slots().map(|id| &world.slots()[id]);
    let named = slots.filter(|slot| slot.data_type().info.present_name() == name).take(1);
    let cards: Vec<_> =
        named.map(|slot| card(world, slot.data_type(), None, &slot.describe())).collect();
    json!({ "title": name, "label": "singleton", "alive": !cards.is_empty(), "cards": cards, "links": [] })
}

pub(super) fn types(world: &World) -> Json {
    world
        .usage()
        .iter()
        .map(|it| json!({ "name": it.name(), "entities": it.entities(), "bytes": it.bytes() }))
        .collect()
}

/// A phase, a group or a system. `null` stands for a point where commands apply.
pub(super) fn outline(item: &Outline) -> Json {
    json!({
        "name": item.name,
        "key": timing_key(item.node),
        "location": item.location,
        "is_tick": item.node.phase().is_some_and(crate::order::Phase::is_tick),
        "every": item.node.rhythm().every,
        "reads": item.reads,
        "writes": item.writes,
        "steps": item.steps.as_ref().map(|steps| steps.iter().map(|step| step.as_ref().map(outline)).collect::<Json>()),
    })
}

pub(super) fn timing_key(system: crate::order::NodeRef) -> String {
    format!("{}::{}", system.module(), system.name())
}

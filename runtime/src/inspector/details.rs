//! One entity, one singleton or one field in full.

use std::time::Instant;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::answer::{Answer, NoAnswer, Reply, refused};
use super::http::MAX_BODY;
use super::target::{Target, describer, has_history, read_only_reason};
use super::titles::Titling;
use super::values::{Paged, kind_and_text, page_from};
use crate::ecs::{DataType, Entity, InterpolationRole, Value, World};

/// The most entities in one list of links.
const MAX_LINKS: usize = 50;
const MAX_PAGES: usize = 16;

/// A list or a map that is to be shown from one of its items on.
#[derive(Deserialize)]
pub(super) struct Page {
    name: String,
    field: String,
    first: usize,
}

/// A component or a singleton: what is known of its type, and its value.
struct Card(Json, Paged);

impl Card {
    fn new(
        (world, data, entity): (&World, &DataType, Option<Entity>),
        pages: &[Page],
        describe: impl Fn() -> Value,
    ) -> Result<Self, NoAnswer> {
        if pages.len() > MAX_PAGES {
            return refused(format!("at most {MAX_PAGES} lists can be turned to other pages"));
        }
        let name = data.info.shown_name();
        let pages = pages.iter().filter(|page| page.name == name).filter_map(|page| {
            let part = Value::excerpt(&page.field, &page_from(page.first), &describe)?;
            Some((page.field.clone(), page.first, part))
        });
        let value = Paged {
            whole: Value::excerpt("", &page_from(0), &describe).expect("the empty path is found"),
            pages: pages.collect(),
        };
        let head = json!({
            "name": name,
            "is_copy": data.info.role == InterpolationRole::Copy,
            "has_history": has_history(world, data, entity),
        });
        Ok(Self(head, value))
    }
}

/// The page asks less often for what takes long to describe, so the reply says how long that was.
fn with_cards(mut json: Json, cards: Vec<Card>, began: Instant) -> Reply {
    json["millis"] = json!(began.elapsed().as_secs_f64() * 1e3);
    Reply::deferred(move || {
        let cards = cards.into_iter().map(|Card(mut head, value)| {
            head["value"] = value.tree();
            head
        });
        json["cards"] = cards.collect();
        json
    })
}

/// A replay runs no frame, so in the past the previous and drawn copies mean nothing.
pub(super) fn of_entity(
    titling: &mut Titling<'_>,
    entity: Entity,
    pages: &[Page],
    is_past: bool,
) -> Answer {
    let (world, began) = (titling.world, Instant::now());
    let mut components = titling.components(entity);
    components.retain(|(data, ..)| !(is_past && data.info.role == InterpolationRole::Copy));
    let cards = components.into_iter().map(|(data, column, row)| {
        Card::new((world, data, Some(entity)), pages, || column.describe(row))
    });
    let cards = cards.collect::<Result<_, _>>()?;

    let mut json = titling.link(entity);
    json["alive"] = json!(world.contains(entity));
    let lists = links(world, entity).filter(|(_, entities)| !entities.is_empty());
    let lists = lists.map(|(name, entities)| {
        let shown: Json = entities.iter().take(MAX_LINKS).map(|&it| titling.link(it)).collect();
        json!({ "name": name, "entities": shown, "has_more": entities.len() > MAX_LINKS })
    });
    json["links"] = lists.collect();
    Ok(with_cards(json, cards, began))
}

/// Each way in which other entities are linked to this one, with one more of them than is shown.
fn links(world: &World, entity: Entity) -> impl Iterator<Item = (String, Vec<Entity>)> {
    let hierarchy = world.hierarchy();
    let family = [
        ("parent".to_owned(), hierarchy.parent(entity).into_iter().collect()),
        ("children".to_owned(), hierarchy.all_children(entity).take(MAX_LINKS + 1).collect()),
    ];
    let relations = world.storage().types.registered().iter().filter_map(move |component| {
        let sources = (component.data.callbacks.relation?.sources)(world, entity, MAX_LINKS + 1);
        Some((format!("target of {}", component.data.info.shown_name()), sources))
    });
    family.into_iter().chain(relations)
}

pub(super) fn of_singleton(world: &World, name: String, pages: &[Page]) -> Answer {
    let began = Instant::now();
    let mut slots = world.singleton_slots().map(|id| &world.slots()[id]);
    let slot = slots.find(|slot| slot.data_type().info.shown_name() == name);
    let card = slot.map(|it| Card::new((world, it.data_type(), None), pages, || it.describe()));
    let mut json = json!({ "label": "singleton", "alive": slot.is_some(), "links": [] });
    json["title"] = Json::String(name);
    Ok(with_cards(json, card.transpose()?.into_iter().collect(), began))
}

/// What the edit box needs. `read_only` is why nothing at all can be edited, if that is so.
pub(super) fn of_field(world: &World, target: &Target, read_only: Option<&str>) -> Json {
    let found = target.resolve(world).ok().and_then(|(place, data)| {
        Some((Value::excerpt(&target.field, &(0..0), describer(place, world)?)?, data))
    });
    let Some((value, data)) = found else {
        return json!({ "text": "", "read_only": read_only.unwrap_or("it does not exist now") });
    };
    let (text, obstacle) = match (kind_and_text(&value), value) {
        (_, Value::Text(text)) if text.len() <= MAX_BODY => (text, None),
        (("text", text), _) => (text, Some("a text of more than 16 KiB cannot be edited")),
        (("bool" | "number" | "variant", text), _) => (text, None),
        ((_, text), _) => (text, Some("this kind of value cannot be edited")),
    };
    json!({ "text": text, "read_only": read_only_reason(&data).or(obstacle).or(read_only) })
}

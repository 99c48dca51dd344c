//! Tests one field of a component, as in `health.lost > 0`.
//!
//! No type lists its fields, so only values can show that a field is misspelt, or that it cannot be
//! compared in this way. A test therefore notes whether it has suited any value that it has seen.

use std::any::TypeId;
use std::cmp::Ordering;
use std::collections::BTreeSet;

use super::names::choice;
use crate::ecs::{Entity, Value, World};
use crate::inspector::values::brief;

/// The most variants or fields that are noted for a message.
const MAX_NOTED: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operator {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Contains,
}

impl Operator {
    /// `None` stands for values that differ and have no order, as a NaN and a number do.
    fn holds(self, order: Option<Ordering>) -> bool {
        match self {
            Self::Equal | Self::Contains => order.is_some_and(Ordering::is_eq),
            Self::Unequal => order.is_none_or(Ordering::is_ne),
            Self::Less => order.is_some_and(Ordering::is_lt),
            Self::AtMost => order.is_some_and(Ordering::is_le),
            Self::Greater => order.is_some_and(Ordering::is_gt),
            Self::AtLeast => order.is_some_and(Ordering::is_ge),
        }
    }

    fn needs_order(self) -> bool {
        !matches!(self, Self::Equal | Self::Unequal | Self::Contains)
    }
}

/// An operator, and its right side as each kind of field would hold it.
pub(super) struct Comparison {
    operator: Operator,
    text: String,
    integer: Option<i128>,
    /// `2.6` as an `f32` is less than `2.6` as an `f64`, so each width reads the text for itself.
    floats: Option<(f32, f64)>,
}

impl Comparison {
    pub(super) fn new(operator: Operator, text: &str) -> Self {
        let number = text.replace('_', "");
        let floats = number.parse().ok().zip(number.parse().ok());
        Self { operator, text: text.to_owned(), integer: number.parse().ok(), floats }
    }

    /// `Err` if the value is of a kind that this cannot be compared with.
    fn order(&self, value: &Value) -> Result<Option<Ordering>, Misfit> {
        let floats = || self.floats.ok_or(Misfit::NeedsNumber);
        let by_value = |own: f64, other: f64| {
            if own.is_nan() && other.is_nan() {
                Some(Ordering::Equal)
            } else {
                own.partial_cmp(&other)
            }
        };
        let is_equal = match value {
            Value::Int(own) if let Some(other) = self.integer => return Ok(Some(own.cmp(&other))),
            Value::F32(own) => return Ok(by_value((*own).into(), floats()?.0.into())),
            _ if let Some(own) = value.as_f64() => return Ok(by_value(own, floats()?.1)),
            Value::Struct(..) | Value::List(_) | Value::Map(_) => return Err(Misfit::HasParts),
            _ if self.operator.needs_order() => return Err(Misfit::HasNoOrder),
            Value::Bool(own) => *own == self.text.parse::<bool>().map_err(|_| Misfit::NeedsBool)?,
            Value::Text(own) | Value::Opaque(own) | Value::Variant(own, _) => {
                is_named(own, &self.text)
            }
            Value::Entity(own) if let Some(index) = self.integer => {
                !own.is_display() && i128::try_from(own.index()) == Ok(index)
            }
            other => other.to_string() == self.text,
        };
        Ok(is_equal.then_some(Ordering::Equal))
    }
}

/// Why a test does not suit a value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Misfit {
    /// The name at this position of the path is not among the value's parts.
    NoSuchField(usize),
    NeedsNumber,
    NeedsBool,
    HasParts,
    HasNoOrder,
    OtherVariant,
}

/// What a test has learned of the values so far.
#[derive(Default)]
struct Experience {
    has_suited: bool,
    misfit: Option<Misfit>,
    /// Whether a variant, a list or a map was in the way, so that another value could suit the test.
    depends_on_value: bool,
    /// The fields or the variants that were there.
    names: BTreeSet<String>,
}

pub(super) struct FieldTest {
    pub(super) types: Vec<TypeId>,
    /// The component's name.
    name: String,
    /// In lower case, as the comparison's text is.
    path: Vec<String>,
    /// Without one, the test is that the field is there.
    comparison: Option<Comparison>,
    experience: Experience,
}

/// Where a path has led: to its end, or else to the value that lacks its next name.
pub(super) struct Reached<'v> {
    pub(super) value: &'v Value,
    pub(super) names_found: usize,
    depends_on_value: bool,
}

impl FieldTest {
    pub(super) fn new(
        (types, name): (Vec<TypeId>, String),
        path: Vec<String>,
        comparison: Option<Comparison>,
    ) -> Self {
        Self { types, name, path, comparison, experience: Experience::default() }
    }

    pub(super) fn value_of(&self, world: &World, entity: Entity) -> Option<Value> {
        let (column, row) = self.types.iter().find_map(|&it| world.cell_of(entity, it))?;
        Some(column.describe(row))
    }

    pub(super) fn accepts(&mut self, component: &Value) -> bool {
        let mut reached = follow(component, &self.path);
        let (holds, misfit) = match &self.comparison {
            _ if reached.names_found < self.path.len() => {
                (false, Some(Misfit::NoSuchField(reached.names_found)))
            }
            None => (true, None),
            Some(comparison) => compare(&mut reached, comparison),
        };
        self.experience.note(misfit, &reached);
        holds
    }

    /// The name and the text of the entity's field.
    pub(super) fn shown(&self, world: &World, entity: Entity) -> Option<(String, String)> {
        let component = self.value_of(world, entity)?;
        let Reached { mut value, names_found, .. } = follow(&component, &self.path);
        while let (Value::Struct(..), Some(inner)) = (value, wrapped(value)) {
            value = inner;
        }
        (names_found == self.path.len()).then(|| (self.label(names_found), brief(value)))
    }

    /// The component's name, and so many names of the path.
    fn label(&self, names: usize) -> String {
        self.path[..names].iter().fold(self.name.clone(), |label, name| label + "." + name)
    }

    /// As [`Query::hint`](super::query::Query::hint).
    pub(super) fn hint(&self) -> Result<Option<String>, String> {
        let Experience { has_suited, misfit, depends_on_value, names } = &self.experience;
        let Some(misfit) = misfit.filter(|_| !has_suited) else { return Ok(None) };
        let (field, names) = (self.label(self.path.len()), names.iter().map(String::as_str));
        let operand = self.comparison.as_ref().map_or("", |it| &it.text);
        let message = match misfit {
            Misfit::NoSuchField(at) => {
                let (owner, name) = (self.label(at), &self.path[at]);
                format!("no `{owner}` has a field `{name}`{}", choice(name, names))
            }
            Misfit::NeedsNumber => {
                format!("`{field}` is a number, and `{operand}` is not; write one as in -1250.5")
            }
            Misfit::NeedsBool => format!("`{field}` is `true` or `false`, and never `{operand}`"),
            Misfit::HasParts => {
                format!("`{field}` is not one value, so name a field of it{}", choice("", names))
            }
            Misfit::HasNoOrder => format!("`{field}` is no number, so compare it with =, != or ~"),
            Misfit::OtherVariant => {
                format!("no `{field}` is `{operand}`{}", choice(operand, names))
            }
        };
        if *depends_on_value { Ok(Some(message)) } else { Err(message) }
    }
}

impl Experience {
    fn note(&mut self, misfit: Option<Misfit>, reached: &Reached<'_>) {
        self.has_suited |= misfit.is_none();
        if self.has_suited {
            return;
        }
        // `None` or a variant without the field says less than a value that is there.
        let depth =
            |misfit| if let Some(Misfit::NoSuchField(at)) = misfit { at } else { usize::MAX };
        if self.misfit.is_none() || depth(misfit) > depth(self.misfit) {
            (self.misfit, self.names) = (misfit, BTreeSet::new());
        }
        self.depends_on_value |= reached.depends_on_value;
        if misfit == self.misfit && self.names.len() < MAX_NOTED {
            match (misfit, reached.value) {
                (Some(Misfit::OtherVariant), Value::Variant(name, _)) => {
                    self.names.insert(name.clone());
                }
                (_, value) => self.names.extend(value.parts().take(MAX_NOTED).map(|part| part.0)),
            }
        }
    }
}

/// Whether the comparison holds, and why it does not suit the value, if it does not.
fn compare(reached: &mut Reached<'_>, comparison: &Comparison) -> (bool, Option<Misfit>) {
    let Comparison { operator, text, .. } = comparison;
    if *operator == Operator::Contains {
        return (holds_text(reached.value, text), None);
    }
    // `owner=1` means the number in the newtype, and `bell=3` that in the `Some`.
    while let Some(inner) = wrapped(reached.value)
        && !matches!(reached.value, Value::Variant(name, _) if name != "Some" || text == "some")
    {
        reached.enter(inner);
    }
    let is_variant = matches!(reached.value, Value::Variant(..));
    reached.depends_on_value |= is_variant;
    match comparison.order(reached.value) {
        Ok(None) if is_variant => (operator.holds(None), Some(Misfit::OtherVariant)),
        Ok(order) => (operator.holds(order), None),
        Err(misfit) => (false, Some(misfit)),
    }
}

impl<'v> Reached<'v> {
    fn enter(&mut self, part: &'v Value) {
        self.depends_on_value |= !matches!(self.value, Value::Struct(..));
        self.value = part.unwrapped();
    }
}

/// Follows a path whose names are in lower case. The `0` of a newtype can be left out.
pub(super) fn follow<'v>(whole: &'v Value, path: &[String]) -> Reached<'v> {
    let mut reached = Reached { value: whole.unwrapped(), names_found: 0, depends_on_value: false };
    while let Some(name) = path.get(reached.names_found) {
        let part = match reached.value {
            Value::Struct(_, fields) | Value::Variant(_, fields) => {
                fields.iter().find(|field| is_named(&field.0, name)).map(|field| &field.1)
            }
            Value::List(items) => name.parse().ok().and_then(|at: usize| items.get(at)),
            Value::Map(entries) => {
                let is_key = |key: &Value| match key {
                    Value::Text(text) => is_named(text, name),
                    other => is_named(&other.to_string(), name),
                };
                entries.iter().find(|entry| is_key(&entry.0)).map(|entry| &entry.1)
            }
            _ => None,
        };
        reached.names_found += usize::from(part.is_some());
        let Some(next) = part.or_else(|| wrapped(reached.value)) else {
            reached.depends_on_value |=
                matches!(reached.value, Value::Variant(..) | Value::List(_) | Value::Map(_));
            break;
        };
        reached.enter(next);
    }
    reached
}

/// The one unnamed field of a newtype, or of a variant such as `Some`.
pub(super) fn wrapped(value: &Value) -> Option<&Value> {
    match value {
        Value::Struct(_, fields) | Value::Variant(_, fields) => match &fields[..] {
            [(name, inner)] if name == "0" => Some(inner.unwrapped()),
            _ => None,
        },
        _ => None,
    }
}

fn is_named(own: &str, lowercase: &str) -> bool {
    if own.is_ascii() {
        own.eq_ignore_ascii_case(lowercase)
    } else {
        own.to_lowercase() == lowercase
    }
}

/// Whether some part of a value holds a text that is in lower case. Names of types and fields do not count.
pub(super) fn holds_text(value: &Value, text: &str) -> bool {
    let is_in = |own: &str| own.to_lowercase().contains(text);
    let in_fields = |fields: &[(String, Value)]| fields.iter().any(|it| holds_text(&it.1, text));
    match value.unwrapped() {
        Value::Text(own) => is_in(own),
        Value::Struct(_, fields) => in_fields(fields),
        Value::Variant(name, fields) => is_in(name) || in_fields(fields),
        Value::List(items) => items.iter().any(|item| holds_text(item, text)),
        Value::Map(entries) => {
            entries.iter().any(|(k, v)| holds_text(k, text) || holds_text(v, text))
        }
        leaf => is_in(&leaf.to_string()),
    }
}

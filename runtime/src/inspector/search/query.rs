//! A search as a tree of tests.

use std::any::TypeId;

use super::field::{FieldTest, holds_text};
use crate::ecs::{Entity, Realm, Table, World};

pub(super) enum Query {
    All(Vec<Query>),
    Any(Vec<Query>),
    Not(Box<Query>),
    /// `ship`: it has one of these components.
    Has(Vec<TypeId>),
    /// `12`, `12v3` or `display 12v3`.
    Id {
        realm: Realm,
        index: usize,
        generation: Option<u64>,
    },
    /// `"gold"`: a value in one of these components holds the text.
    Text(Vec<TypeId>, String),
    /// `health.points<3`.
    Field(Box<FieldTest>),
}

/// The empty search, which every entity matches.
impl Default for Query {
    fn default() -> Self {
        Self::All(Vec::new())
    }
}

impl Query {
    /// What it says of every entity of a table, if it says the same of all without a look at any.
    pub(super) fn verdict(&self, world: &World, table: &Table) -> Option<bool> {
        let id = |&type_id: &TypeId| world.storage().types.id(type_id);
        let false_without = |types: &[TypeId]| {
            let may_have = types.iter().map(id).any(|id| id.is_sparse() || table.has(id));
            (!may_have).then_some(false)
        };
        // One term with the verdict `decisive` settles the whole.
        let joined = |terms: &[Self], decisive: bool| {
            let mut verdicts = terms.iter().map(|term| term.verdict(world, table));
            if verdicts.clone().any(|it| it == Some(decisive)) {
                return Some(decisive);
            }
            verdicts.all(|it| it.is_some()).then_some(!decisive)
        };
        match self {
            Self::All(terms) => joined(terms, false),
            Self::Any(terms) => joined(terms, true),
            Self::Not(term) => term.verdict(world, table).map(|holds| !holds),
            Self::Has(types) if types.iter().any(|it| table.has(id(it))) => Some(true),
            Self::Has(types) | Self::Text(types, _) => false_without(types),
            Self::Field(test) => false_without(&test.types),
            Self::Id { realm, .. } => (*realm != table.realm()).then_some(false),
        }
    }

    pub(super) fn matches(&mut self, world: &World, entity: Entity) -> bool {
        let cell = |&type_id: &TypeId| world.cell_of(entity, type_id);
        match self {
            Self::All(terms) => terms.iter_mut().all(|term| term.matches(world, entity)),
            Self::Any(terms) => terms.iter_mut().any(|term| term.matches(world, entity)),
            Self::Not(term) => !term.matches(world, entity),
            Self::Has(types) => types.iter().any(|it| cell(it).is_some()),
            Self::Id { realm, index, generation } => {
                (entity.realm(), entity.index()) == (*realm, *index)
                    && generation.is_none_or(|it| it == entity.to_bits() >> 32)
            }
            Self::Text(types, text) => {
                let mut cells = types.iter().filter_map(cell);
                cells.any(|(column, row)| holds_text(&column.describe(row), text))
            }
            Self::Field(test) => test.value_of(world, entity).is_some_and(|it| test.accepts(&it)),
        }
    }

    fn field_tests(&self) -> Vec<&FieldTest> {
        match self {
            Self::All(terms) | Self::Any(terms) => {
                terms.iter().flat_map(Self::field_tests).collect()
            }
            Self::Not(term) => term.field_tests(),
            Self::Field(test) => vec![test],
            Self::Has(_) | Self::Id { .. } | Self::Text(..) => Vec::new(),
        }
    }

    /// Why some test has suited none of the values that it has seen. That is an error if no other
    /// value of the type could suit it either.
    pub(super) fn hint(&self) -> Result<Option<String>, String> {
        let hints = self.field_tests().into_iter().map(FieldTest::hint);
        Ok(hints.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().next())
    }

    pub(super) fn fields_of(&self, world: &World, entity: Entity) -> Vec<(String, String)> {
        let mut fields = Vec::new();
        for field in self.field_tests().iter().filter_map(|test| test.shown(world, entity)) {
            if !fields.contains(&field) {
                fields.push(field);
            }
        }
        fields
    }
}

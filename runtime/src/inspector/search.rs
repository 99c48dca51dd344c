//! Finds the entities that match what was typed in the search box.
//!
//! A term that names a component is settled for a whole table at once. One that looks at values must
//! describe each entity's, so a pass over the world can stop at a deadline and go on later.

use std::time::Instant;

use super::answer::{NoAnswer, refused};
use crate::ecs::{ComponentId, Entity, InterpolationRole, TableId, Value, World};

const MAX_TERMS: usize = 16;
/// The rows between two looks at the clock.
const ROWS_PER_TURN: usize = 256;
/// A table with more rows than this is listed after the others, so that the rare entities come first.
const CROWD: usize = 256;

/// All text is in lower case.
enum Test {
    /// `ship`: has a component with this in its name.
    Has(String),
    /// `12` or `12v3`.
    Id(usize, Option<u64>),
    /// `"gold"`: some value's text has this in it.
    Text(String),
    /// `health.points<3`, with one of `<`, `>`, `=` and `~`.
    Field { name: String, path: String, operator: char, operand: String },
}

struct Term {
    /// From a `-` or a `!` in front.
    is_negated: bool,
    test: Test,
}

fn parse(search: &str) -> Result<Vec<Term>, NoAnswer> {
    const OPERATORS: [char; 4] = ['<', '>', '=', '~'];
    let mut search = search.to_lowercase().replace(['“', '”'], "\"").replace('\u{2212}', "-");
    for operator in OPERATORS {
        search = search.replace(&format!(" {operator} "), &operator.to_string());
    }
    let mut is_quoted = false;
    let words = search.split(|letter: char| {
        is_quoted ^= letter == '"';
        letter.is_whitespace() && !is_quoted
    });
    let term = |word: &str| {
        let bare = word.trim_start_matches(['-', '!']);
        let (index, generation) = bare.split_once('v').map_or((bare, None), |(a, b)| (a, Some(b)));
        // The name of a generic type has `<` and `>` too, so the operator is sought after the dot.
        let field = bare.split_once('.').and_then(|(name, rest)| {
            let (path, operand) = rest.split_at(rest.find(OPERATORS)?);
            let (operator, operand) =
                (operand.chars().next()?, operand[1..].trim_matches(['"', '=']));
            if operator != '=' && rest[path.len() + 1..].starts_with('=') {
                return Some(refused(
                    "compare with one of `<`, `>`, `=` and `~`; put `-` in front for the opposite",
                ));
            }
            Some(Ok(Test::Field {
                name: name.to_owned(),
                path: path.to_owned(),
                operator,
                operand: operand.to_owned(),
            }))
        });
        let test = match (index.parse(), generation.map(str::parse).transpose(), field) {
            _ if bare.starts_with('"') => Test::Text(bare.trim_matches('"').to_owned()),
            (Ok(index), Ok(generation), _) => Test::Id(index, generation),
            (.., Some(field)) => field?,
            _ => Test::Has(bare.split('.').next().unwrap_or(bare).to_owned()),
        };
        Ok(Term { is_negated: bare.len() < word.len(), test })
    };
    let terms: Vec<_> = words
        .filter(|word| !word.trim_start_matches(['-', '!']).is_empty())
        .map(term)
        .collect::<Result<_, NoAnswer>>()?;
    if terms.len() > MAX_TERMS {
        return refused(format!("a search can have at most {MAX_TERMS} terms"));
    }
    Ok(terms)
}

impl Test {
    /// The components that it looks at. The previous and drawn copies must be asked for by name.
    fn components(&self, world: &World) -> Vec<ComponentId> {
        let part = match self {
            Self::Has(name) | Self::Field { name, .. } => name,
            Self::Text(_) => "",
            Self::Id(..) => return Vec::new(),
        };
        let wants_copies = part.starts_with("prev") || part.starts_with("render");
        let types = &world.storage().types;
        let infos = types.registered().iter().map(|it| &it.data.info);
        let named = infos.filter(|info| {
            (wants_copies || info.role != InterpolationRole::Copy)
                && info.present_name().to_lowercase().contains(part)
        });
        named.map(|info| types.id(info.id)).collect()
    }

    fn accepts(&self, value: &Value) -> bool {
        let text = |value: &Value| match value {
            Value::Text(text) => text.to_lowercase(),
            other => other.to_string().to_lowercase(),
        };
        let (path, operator, operand) = match self {
            Self::Field { path, operator, operand, .. } => (path, *operator, operand),
            Self::Text(part) => return text(value).contains(part),
            Self::Has(_) | Self::Id(..) => return true,
        };
        // A newtype's one field need not be spelled out.
        let Some(field) = value.get(path).or_else(|| value.get("0")?.get(path)) else {
            return false;
        };
        match (operator, field.as_f64().zip(operand.parse::<f64>().ok())) {
            ('<', Some((number, limit))) => number < limit,
            ('>', Some((number, limit))) => number > limit,
            ('=', numbers) => text(field) == *operand || numbers.is_some_and(|(a, b)| a == b),
            ('~', _) => text(field).contains(operand),
            _ => false,
        }
    }
}

/// One pass over the world's tables.
struct Pass {
    /// Each term, with the components that it looks at.
    terms: Vec<(Term, Vec<ComponentId>)>,
    /// The tables that are left, with the next one last.
    tables: Vec<TableId>,
    row: usize,
    found: Vec<Entity>,
}

impl Pass {
    fn new(search: &str, world: &World) -> Result<Self, NoAnswer> {
        let with_components = |term: Term| {
            let components = term.test.components(world);
            (term, components)
        };
        let mut tables = world.storage().active_tables().to_owned();
        tables.sort_by_key(|&id| {
            (world.storage().table(id).realm(), world.storage().table(id).len() > CROWD)
        });
        tables.reverse();
        let terms = parse(search)?.into_iter().map(with_components).collect();
        Ok(Self { terms, tables, row: 0, found: Vec::new() })
    }

    /// Returns whether it has come to the end.
    fn run(&mut self, world: &World, deadline: Instant) -> bool {
        while let Some(&id) = self.tables.last() {
            let table = world.storage().table(id);
            // What a term says of every row of this table, if it says the same of all.
            let settled = |(term, components): &(Term, Vec<ComponentId>)| match term.test {
                Test::Id(..) => None,
                Test::Has(_) if components.iter().any(|&id| table.has(id)) => {
                    Some(!term.is_negated)
                }
                _ if components.iter().any(|&id| id.is_sparse() || table.has(id)) => None,
                _ => Some(term.is_negated),
            };
            if self.terms.iter().all(|term| settled(term) == Some(true)) {
                self.found.extend(table.entities());
            } else if self.terms.iter().all(|term| settled(term) != Some(false)) {
                let rows = self.row..table.len().min(self.row + ROWS_PER_TURN);
                self.row = rows.end;
                let matches = |&row: &usize| {
                    self.terms.iter().all(|(Term { is_negated, test }, components)| {
                        let mut cells = components
                            .iter()
                            .filter_map(|&id| world.storage().cell(id, table, row));
                        let entity = table.entities()[row];
                        let holds = match *test {
                            Test::Id(index, generation) => {
                                entity.index() == index
                                    && generation.is_none_or(|it| it == entity.to_bits() >> 32)
                            }
                            Test::Has(_) => cells.next().is_some(),
                            _ => cells.any(|(column, row)| test.accepts(&column.describe(row))),
                        };
                        holds != *is_negated
                    })
                };
                self.found.extend(rows.filter(matches).map(|row| table.entities()[row]));
                if self.row < table.len() {
                    if Instant::now() < deadline {
                        continue;
                    }
                    return false;
                }
            }
            self.tables.pop();
            self.row = 0;
        }
        true
    }
}

#[derive(Default)]
pub(super) struct EntitySearch {
    /// The text, and the past tick that it is for.
    asked: (String, Option<u64>),
    pass: Option<Pass>,
    /// What the last whole pass found.
    complete: Option<Vec<Entity>>,
}

impl EntitySearch {
    /// The matches, and whether that is all of them. Some may have died since they were found.
    pub(super) fn find(
        &mut self,
        world: &World,
        asked: (String, Option<u64>),
        deadline: Instant,
    ) -> Result<(&[Entity], bool), NoAnswer> {
        if self.asked != asked {
            *self = Self { asked, ..Self::default() };
        }
        let mut pass = self.pass.take().map_or_else(|| Pass::new(&self.asked.0, world), Ok)?;
        if pass.run(world, deadline) {
            return Ok((self.complete.insert(pass.found), true));
        }
        let partial = &self.pass.insert(pass).found;
        Ok(self.complete.as_deref().map_or((partial, false), |all| (all, true)))
    }
}

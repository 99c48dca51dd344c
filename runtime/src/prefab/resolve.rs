//! Reads each prefab's own part from its file, and joins that to what it extends.

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hasher;
use std::sync::Arc;

use ron::Options;
use ron::value::RawValue;

use super::components::{Components, parser_of};
use super::error::{PrefabError, unknown};
use super::handle::Prefab;
use super::source::Source;
use super::syntax::{self, Entry, Name};
use crate::ecs::{Checksummer, ComponentValue, Descendant, Prototype, Tree};

/// The longest way from a prefab through `extends` and `children`. It bounds the recursion.
const MAX_DEPTH: usize = 32;
/// The most entities in one prefab, and in all that are loaded. A few lines that name each other
/// could otherwise describe billions.
const MAX_ENTITIES: usize = 10_000;
const MAX_TOTAL_ENTITIES: usize = 250_000;

/// A prefab as its file gives it.
pub(super) struct Definition {
    pub(super) name: Name,
    own: Part,
}

impl Definition {
    /// What messages call it, and a hash of its entry, for two runs to compare.
    ///
    /// It does not depend on the files' names, comments and spacing, on the notation of a number, or
    /// on the order of components and fields. A default that is spelt out differs from one left out.
    pub(super) fn fingerprint(&self) -> (String, u64) {
        (format!("prefab `{}`", self.name.text), self.own.fingerprint)
    }

    /// The names of the prefabs that it, or one of its descendants, extends directly.
    pub(super) fn bases(&self) -> impl Iterator<Item = &String> {
        let mut parts = vec![&self.own];
        let parts =
            std::iter::from_fn(move || parts.pop().inspect(|part| parts.extend(&part.children)));
        parts.filter_map(|part| Some(&part.extends.as_ref()?.text))
    }
}

/// What a prefab, or a child of one, says itself.
struct Part {
    extends: Option<Name>,
    without: Vec<(Name, TypeId)>,
    values: Vec<Arc<ComponentValue>>,
    children: Vec<Part>,
    /// A hash of the other fields. The order of the children affects it, and no other order does.
    fingerprint: u64,
}

pub(super) fn read(
    source: &Arc<Source>,
    components: &Components,
) -> Result<Vec<Arc<Definition>>, PrefabError> {
    let (file, options) = syntax::read(source)?;
    let reader = Reader { source, components, options };
    let definition = |(name, entry): &(&RawValue, Entry<'_>)| {
        Ok(Arc::new(Definition { name: Name::read(name, source)?, own: reader.part(entry)? }))
    };
    file.prefabs.0.iter().map(definition).collect()
}

struct Reader<'a> {
    source: &'a Arc<Source>,
    components: &'a Components,
    options: Options,
}

impl Reader<'_> {
    fn part(&self, entry: &Entry<'_>) -> Result<Part, PrefabError> {
        let extends = entry.extends.map(|raw| Name::read(raw, self.source)).transpose()?;
        // Each dropped or given component, by its name in saves, with a hash of a given one's value.
        let (mut without, mut named) = (Vec::new(), Vec::new());
        for raw in &entry.without {
            let name = Name::read(raw, self.source)?;
            let info = self.components.find(&name)?.info;
            without.push((name, info.id));
            named.push((info.label(), None));
        }
        let mut values = Vec::<Arc<ComponentValue>>::new();
        for (key, value) in &entry.components.0 {
            let (name, text) = (Name::read(key, self.source)?, value.trim().get_ron());
            let data = self.components.find(&name)?;
            if values.iter().any(|earlier| earlier.data.info.id == data.info.id) {
                return Err(name.at.error(format!("`{}` is given twice; remove one", name.text)));
            }
            let (column, hash) =
                parser_of(&data, &name)?.0(text, &self.options).map_err(|error| {
                    self.source.offset_of(text).ron_error(&format!("in `{}`: ", name.text), &error)
                })?;
            values.push(Arc::new(ComponentValue { data, column }));
            named.push((data.info.label(), Some(hash)));
        }
        let children = entry.children.iter().map(|child| self.part(child));
        let children: Vec<_> = children.collect::<Result<_, _>>()?;

        let mut sum = Checksummer::new(0);
        sum.ordered(extends.iter().map(|name| &name.text));
        sum.unordered(named.iter());
        sum.ordered(children.iter().map(|child| child.fingerprint));
        Ok(Part { extends, without, values, children, fingerprint: sum.finish() })
    }
}

/// How many steps through `extends` and `children` lead on from an entry.
type Height = usize;

/// A prefab that is joined to all that it extends.
#[derive(Clone)]
pub(super) struct Resolved {
    pub(super) definition: Arc<Definition>,
    pub(super) prefab: Prefab,
    height: Height,
}

impl Resolved {
    pub(super) fn entities(&self) -> usize {
        1 + self.prefab.0.descendants.len()
    }
}

/// The loaded prefabs that a load leaves as they are. New ones may extend them.
#[derive(Clone, Copy)]
pub(super) struct Kept<'a> {
    pub(super) loaded: &'a BTreeMap<String, Resolved>,
    /// The names among `loaded` that do not count.
    pub(super) except: &'a BTreeSet<String>,
    /// How many entities those that count hold in all.
    pub(super) entities: usize,
}

impl<'a> Kept<'a> {
    fn get(self, name: &str) -> Option<&'a Resolved> {
        self.loaded.get(name).filter(|_| !self.except.contains(name))
    }

    fn names(self) -> impl Iterator<Item = &'a str> {
        self.loaded.keys().filter(|&name| !self.except.contains(name)).map(String::as_str)
    }
}

/// Joins each of `definitions` to what it extends, which is another of them or one of `kept`.
pub(super) fn resolve(
    definitions: &[Arc<Definition>],
    kept: Kept<'_>,
) -> Result<Vec<Resolved>, PrefabError> {
    let mut resolver = Resolver {
        kept,
        definitions: BTreeMap::new(),
        done: BTreeMap::new(),
        open: Vec::new(),
        entities: kept.entities,
    };
    for definition in definitions {
        let Name { text, at } = &definition.name;
        let earlier = resolver.definitions.insert(text, definition);
        if let Some(earlier) = earlier.or(kept.get(text).map(|it| &*it.definition)) {
            let first = earlier.name.at.place();
            return Err(
                at.error(format!("there is a prefab `{text}` already, at {first}; rename one"))
            );
        }
    }
    let joined = definitions.iter().map(|definition| {
        let (tree, height) = resolver.named(&definition.name, 0)?;
        Ok(Resolved { definition: Arc::clone(definition), prefab: Prefab(tree), height })
    });
    joined.collect()
}

struct Resolver<'a> {
    kept: Kept<'a>,
    definitions: BTreeMap<&'a str, &'a Definition>,
    done: BTreeMap<&'a str, (Arc<Tree>, Height)>,
    /// The prefabs that are being resolved, the outermost first.
    open: Vec<&'a Name>,
    entities: usize,
}

impl<'a> Resolver<'a> {
    /// `depth` counts the steps from the outermost open prefab.
    fn named(&mut self, name: &'a Name, depth: usize) -> Result<(Arc<Tree>, Height), PrefabError> {
        if let Some(done) = self.done.get(name.text.as_str()) {
            return Ok(done.clone());
        }
        if let Some(kept) = self.kept.get(&name.text) {
            return Ok((Arc::clone(&kept.prefab.0), kept.height));
        }
        let Some(&definition) = self.definitions.get(name.text.as_str()) else {
            let known = self.definitions.keys().copied().chain(self.kept.names());
            return Err(name.at.error(unknown("prefab", &name.text, known)));
        };
        if let Some(start) = self.open.iter().position(|open| open.text == name.text) {
            let path: Vec<_> =
                self.open[start..].iter().chain([&name]).map(|it| &*it.text).collect();
            let path = path.join(" → ");
            return Err(name.at.error(format!("a prefab cannot extend or contain itself: {path}")));
        }
        self.open.push(&definition.name);
        let (tree, height) = self.part(&definition.own, depth)?;
        self.entities += 1 + tree.descendants.len();
        if self.entities > MAX_TOTAL_ENTITIES {
            let message =
                "with this prefab, the loaded ones hold more than 250,000 entities in all";
            return Err(definition.name.at.error(message));
        }
        self.open.pop();
        Ok(self.done.entry(&name.text).or_insert((Arc::new(tree), height)).clone())
    }

    fn part(&mut self, part: &'a Part, depth: usize) -> Result<(Tree, Height), PrefabError> {
        self.check_depth(depth)?;
        let (mut values, mut descendants, mut height) = (Vec::new(), Vec::new(), 0);
        if let Some(name) = &part.extends {
            let (base, base_height) = self.named(name, depth + 1)?;
            values.extend_from_slice(base.root.values());
            append(&mut descendants, &base.descendants, 0);
            height = base_height + 1;
            self.check_depth(depth + height)?;
        }
        for (Name { text, at }, id) in &part.without {
            let Some(index) = values.iter().position(|value| value.data.info.id == *id) else {
                return Err(at.error(format!(
                    "`{text}` is not inherited, so `without` cannot take it away"
                )));
            };
            values.remove(index);
        }
        values.retain(|old| part.values.iter().all(|own| own.data.info.id != old.data.info.id));
        values.extend_from_slice(&part.values);

        for child in &part.children {
            let (child, child_height) = self.part(child, depth + 1)?;
            descendants.push(Descendant { parent: 0, prototype: child.root });
            let position = descendants.len();
            append(&mut descendants, &child.descendants, position);
            height = height.max(child_height + 1);
            if descendants.len() >= MAX_ENTITIES {
                let name = self.open[self.open.len() - 1];
                return Err(name
                    .at
                    .error(format!("`{}` has more than 10,000 entities", name.text)));
            }
        }
        Ok((Tree { root: Arc::new(Prototype::new(values)), descendants }, height))
    }

    fn check_depth(&self, depth: usize) -> Result<(), PrefabError> {
        if depth <= MAX_DEPTH {
            return Ok(());
        }
        let Name { text, at } = self.open[0];
        Err(at.error(format!(
            "`{text}` goes through more than {MAX_DEPTH} levels of `extends` and `children`"
        )))
    }
}

/// Adds the descendants of another tree, whose root has the position `root` in this one.
fn append(descendants: &mut Vec<Descendant>, more: &[Descendant], root: usize) {
    let moved = more
        .iter()
        .map(|it| Descendant { parent: root + it.parent, prototype: Arc::clone(&it.prototype) });
    descendants.extend(moved);
}

//! Finds a component by the name that a file gives it.

use std::collections::BTreeMap;

use super::error::{PrefabError, unknown};
use super::syntax::Name;
use super::transforms::{Partial2d, Partial3d};
use super::value::{Parser, parser};
use crate::ecs::{DataKind, DataType, Disabled, Scope, World, registration, without_modules};
use crate::game::transform::{LocalTransform, Transform2d};

/// The components that no derive declares, and that a file can still hold.
fn built_ins() -> [(DataType, Parser); 3] {
    [
        (DataType::of::<LocalTransform>(), parser::<Partial3d, LocalTransform>()),
        (DataType::of::<Transform2d>(), parser::<Partial2d, Transform2d>()),
        (DataType::of::<Disabled>(), parser::<Disabled, Disabled>()),
    ]
}

/// A type that a name could mean.
struct Candidate {
    /// Whether it is outside the app's selection, whether it is no component, and whether saves know
    /// it by another name. The lowest wins, so a game's own `Disabled` hides the built-in one.
    rank: (bool, bool, bool),
    data: DataType,
}

/// Every type that a world knows, under its present name, its name in saves, and its full path.
pub(super) struct Components(BTreeMap<String, Vec<Candidate>>);

impl Components {
    pub(super) fn of(world: &World) -> Self {
        let types = &world.storage().types;
        let mut all: Vec<_> = built_ins().map(|(data, _)| (data, Scope::Selected)).into();
        all.extend(types.known().map(|(&data, scope)| (data, scope)));
        all.extend(types.registered().iter().map(|used| (used.data, Scope::Selected)));
        if !world.subscribers.in_app {
            // No builder has told a bare world of the program's types.
            all.extend(
                registration::declared().1.iter().map(|it| (*(it.data)(), Scope::Unselected)),
            );
        }

        let mut names = BTreeMap::<_, Vec<Candidate>>::new();
        for (data, scope) in all {
            let (info, label) = (data.info, data.info.label());
            let path = (info.path)();
            for name in [label.clone(), without_modules(path), path.to_owned()] {
                let rank =
                    (scope == Scope::Unselected, info.kind != DataKind::Component, name != label);
                let candidates = names.entry(name).or_default();
                match candidates.iter_mut().find(|other| other.data.info.id == info.id) {
                    Some(same) => same.rank = same.rank.min(rank),
                    None => candidates.push(Candidate { rank, data }),
                }
                candidates.sort_by_key(|it| (it.rank, (it.data.info.path)()));
            }
        }
        Self(names)
    }

    pub(super) fn find(&self, Name { text, at }: &Name) -> Result<DataType, PrefabError> {
        let message = match self.0.get(text).map_or(&[][..], Vec::as_slice) {
            [first, second, ..] if first.rank == second.rank => format!(
                "several types are called `{text}`; write `{}` or `{}`",
                own_name(&first.data, &second.data),
                own_name(&second.data, &first.data)
            ),
            [best, ..] if best.data.info.kind == DataKind::Component => return Ok(best.data),
            [_, ..] => format!("`{text}` is a singleton, and a prefab holds only components"),
            [] if text.contains('<') => format!(
                "{}\n  a generic component is known once a system takes it or `instantiate!` names it",
                self.unknown(text)
            ),
            [] => self.unknown(text),
        };
        Err(at.error(message))
    }

    fn unknown(&self, name: &str) -> String {
        let components =
            self.0.iter().filter(|(_, all)| all[0].data.info.kind == DataKind::Component);
        unknown("component", name, components.map(|(name, _)| name.as_str()))
    }
}

/// A name that means `data` and not `other`. tickwork's own types are best known by their names in saves.
fn own_name(data: &DataType, other: &DataType) -> String {
    let label = data.info.label();
    let is_qualified = label.contains("::") && label != other.info.label();
    if is_qualified { label } else { (data.info.path)().to_owned() }
}

/// How to read the type that `name` has found.
pub(super) fn parser_of(data: &DataType, Name { text, at }: &Name) -> Result<Parser, PrefabError> {
    if data.callbacks.relation.is_some() {
        return Err(at.error(format!(
            "`{text}` is a relation, and a file cannot name its target; give it as an override when you spawn"
        )));
    }
    let built_in = built_ins().into_iter().find(|(it, _)| it.info.id == data.info.id);
    built_in.map(|(_, parser)| parser).or(data.callbacks.extension().copied()).ok_or_else(|| {
        at.error(format!(
            "`{text}` cannot be read from a file; put `#[derive(Clone, Deserialize)]` on it"
        ))
    })
}

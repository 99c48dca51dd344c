//! All that one system touches, compared by `TypeId`. The `unsafe` code relies on this check alone.

use super::{AccessMode, DataKind, TypeAccess, TypeInfo};

/// The accesses to one set of entities: a system's own rows, or those of one of its queries.
#[derive(Clone, Debug)]
struct View(Vec<TypeAccess>);

impl View {
    fn is_disjoint_from(&self, other: &Self) -> bool {
        let contradicts = |a: &TypeAccess, b: &TypeAccess| {
            a.info.kind == DataKind::Component
                && a.info.id == b.info.id
                && a.mode.contradicts(b.mode)
        };
        self.0.iter().any(|a| other.0.iter().any(|b| contradicts(a, b)))
    }

    /// The types of which both views could hold one value, with at least one of them writing.
    fn shared_with<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a TypeInfo> {
        self.0
            .iter()
            .filter(|a| other.0.iter().any(|b| a.clashes(b)))
            .filter(|a| a.info.kind != DataKind::Component || !self.is_disjoint_from(other))
            .map(|access| &access.info)
    }

    fn aliased(&self) -> impl Iterator<Item = &TypeInfo> {
        let type_accesses = self.0.iter().enumerate();
        type_accesses
            .filter(|&(at, a)| self.0[..at].iter().any(|b| a.clashes(b)))
            .map(|(_, a)| &a.info)
    }
}

/// The data that a system reads and writes.
#[derive(Clone, Debug, Default)]
pub(crate) struct SystemAccess {
    views: Vec<View>,
    exclusive: bool,
    pub(crate) issues_commands: bool,
}

impl SystemAccess {
    pub(crate) fn add_view(&mut self, type_accesses: impl IntoIterator<Item = TypeAccess>) {
        self.views.push(View(type_accesses.into_iter().collect()));
    }

    pub(crate) fn add_world(&mut self) {
        self.exclusive = true;
    }

    pub(crate) fn is_exclusive(&self) -> bool {
        self.exclusive
    }

    pub(crate) fn type_accesses(&self) -> impl Iterator<Item = &TypeAccess> {
        self.views.iter().flat_map(|view| &view.0)
    }

    /// The types that are read and not written, by name.
    pub(crate) fn reads(&self) -> impl Iterator<Item = String> {
        let is_written =
            |info: &TypeInfo| self.types(AccessMode::writes).any(|it| it.id == info.id);
        names(self.types(AccessMode::borrows).filter(|info| !is_written(info))).into_iter()
    }

    pub(crate) fn writes(&self) -> impl Iterator<Item = String> {
        names(self.types(AccessMode::writes)).into_iter()
    }

    /// The types that are accessed in a mode for which `wanted` holds.
    fn types(&self, wanted: fn(AccessMode) -> bool) -> impl Iterator<Item = &TypeInfo> {
        self.type_accesses().filter(move |access| wanted(access.mode)).map(|access| &access.info)
    }

    /// What makes the order of two systems matter: data that both reach and one writes.
    pub(crate) fn shared_with(&self, other: &Self) -> Vec<String> {
        match (self.exclusive, other.exclusive) {
            (true, true) => vec!["World".to_owned()],
            (true, false) => names(other.types(AccessMode::borrows)),
            (false, true) => other.shared_with(self),
            (false, false) => names(
                self.views.iter().flat_map(|a| other.views.iter().flat_map(|b| a.shared_with(b))),
            ),
        }
    }

    /// Whether [`shared_with`](Self::shared_with) could name anything.
    pub(crate) fn conflicts_with(&self, other: &Self) -> bool {
        let shares = |a: &View| other.views.iter().any(|b| a.shared_with(b).next().is_some());
        self.exclusive || other.exclusive || self.views.iter().any(shares)
    }

    /// A type that the system would hold mutably and again at the same time.
    pub(crate) fn aliased(&self) -> Option<&TypeInfo> {
        let per_view = self.views.iter().enumerate().flat_map(|(at, view)| {
            view.aliased().chain(self.views[..at].iter().flat_map(|other| view.shared_with(other)))
        });
        // Each writer and reader of an event has a buffer of its own.
        per_view.into_iter().find(|info| info.kind != DataKind::Event)
    }
}

fn names<'a>(types: impl Iterator<Item = &'a TypeInfo>) -> Vec<String> {
    let mut names: Vec<String> = types.map(TypeInfo::present_name).collect();
    names.sort();
    names.dedup();
    names
}

//! What a parameter or a query reads and writes, as plain data that `const` code can walk.

mod system;

use std::any::{TypeId, type_name};

pub(crate) use system::SystemAccess;

use crate::base::hash::stable_hash;
use crate::base::message::ErrorText;

/// Where the values of a type live.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataKind {
    Component,
    Singleton,
    Event,
}

/// A component's part in interpolation, which decides the phases that may touch it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InterpolationRole {
    Plain,
    /// Written by the simulation and then interpolated, as `LocalTransform` is.
    Source,
    /// Derived from a source for drawing, as `PrevTransform` and `RenderTransform` are.
    Copy,
}

/// Whose state a type is, which decides the systems that may read and write it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Domain {
    /// The ticks' state. A system that writes it must name its group.
    Simulation,
    /// The frames' state: a type that a game has declared `transient`. No tick may read it.
    Frames,
    /// A `constant` singleton. Only Startup may write it.
    Constant,
    /// A type that ticks and frames may both take, because tickwork keeps the two apart itself:
    /// the clock, the input, a derived singleton, or one of tickwork's own transient types.
    Shared,
}

/// A type's identity for `const` code, which cannot compare a `TypeId`.
#[derive(Clone, Copy, Debug)]
pub enum ConstTypeId {
    Exact(u64),
    /// Shared by all instances of one generic type.
    Family(u64),
}

impl ConstTypeId {
    pub(crate) const fn surely_is(self, other: Self) -> bool {
        matches!((self, other), (Self::Exact(a), Self::Exact(b)) if a == b)
    }

    pub(crate) const fn may_be(self, other: Self) -> bool {
        let (Self::Exact(a) | Self::Family(a)) = self;
        let (Self::Exact(b) | Self::Family(b)) = other;
        a == b
    }

    /// The key of the generic type `wrapper` applied to this type.
    pub(crate) const fn within(self, wrapper: &str) -> Self {
        match self {
            Self::Exact(key) => Self::Exact(stable_hash(key, &[wrapper])),
            Self::Family(key) => Self::Family(stable_hash(key, &[wrapper])),
        }
    }
}

/// Where a type's label comes from. The label orders tables and names it in checksums and saves.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Naming {
    Declared,
    /// From `name = …`, in place of the declared name.
    Renamed(&'static str),
    /// The declared name, around the label of a game's type.
    Wrapper(fn() -> Label),
}

/// A type's two names, which differ only if it, or the type that it wraps, has `name = …`.
#[derive(Debug)]
pub(crate) struct Label {
    saved: String,
    present: String,
}

/// A type's identity, names and properties, without the type as a generic parameter.
#[derive(Clone, Copy, Debug)]
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
pub struct TypeInfo {
    pub(crate) id: TypeId,
    /// The type that makes this one transient when the builder marks it: itself, or what it wraps.
    pub(crate) origin: TypeId,
    pub(crate) key: ConstTypeId,
    /// As declared, without generic arguments.
    pub(crate) name: &'static str,
    pub(crate) path: fn() -> &'static str,
    pub(crate) naming: Naming,
    pub(crate) size: usize,
    pub(crate) kind: DataKind,
    pub(crate) role: InterpolationRole,
    /// Whether it is the drawn copy of the component `origin`.
    pub(crate) is_drawn: bool,
    pub(crate) domain: Domain,
    pub(crate) sync: bool,
    /// Whether it is one of tickwork's own singletons, none of which a system can change through `&`.
    pub(crate) is_built_in: bool,
    pub(crate) is_relation: bool,
}

impl TypeInfo {
    pub(crate) const fn of<T: 'static>(
        kind: DataKind,
        name: &'static str,
        key: ConstTypeId,
    ) -> Self {
        let (id, path) = (TypeId::of::<T>(), type_name::<T>);
        Self {
            id,
            origin: id,
            key,
            name,
            path,
            naming: Naming::Declared,
            size: size_of::<T>(),
            kind,
            role: InterpolationRole::Plain,
            is_drawn: false,
            domain: Domain::Simulation,
            sync: false,
            is_built_in: false,
            is_relation: false,
        }
    }

    /// Orders types of one label, alike in every build of a program.
    pub(crate) fn tie_break(&self) -> (&'static str, u64) {
        let (ConstTypeId::Exact(key) | ConstTypeId::Family(key)) = self.key;
        ((self.path)(), key)
    }

    /// The name that a game's author would write, such as `Prev<Angle>`. Checksums and saves hold it.
    ///
    /// Rust does not promise that `type_name` stays the same, so only a generic type depends on it.
    pub(crate) fn label(&self) -> String {
        let path = (self.path)();
        match self.naming {
            // The macros drop the `r#` of a type that is named like a keyword, and saves have it.
            Naming::Declared
                if matches!(self.key, ConstTypeId::Exact(_)) && !path.contains("r#") =>
            {
                self.name.to_owned()
            }
            Naming::Declared => without_modules(path),
            Naming::Renamed(name) => {
                let declared = without_modules(path);
                name.to_owned() + declared.find('<').map_or("", |at| &declared[at..])
            }
            Naming::Wrapper(inner) => format!("{}<{}>", self.name, inner().saved),
        }
    }

    /// The name that the type has in the source now, for messages and printed schedules.
    pub(crate) fn present_name(&self) -> String {
        match self.naming {
            Naming::Declared => self.label(),
            Naming::Renamed(_) => without_modules((self.path)()),
            Naming::Wrapper(inner) => format!("{}<{}>", self.name, inner().present),
        }
    }

    pub(crate) fn names(&self) -> Label {
        Label { saved: self.label(), present: self.present_name() }
    }

    /// The name under which a system's state is saved: the label, but `Local` for any `Local<T>`.
    #[cfg(feature = "serde")]
    pub(crate) fn saved_kind(&self) -> String {
        if matches!(self.naming, Naming::Declared) { self.name.to_owned() } else { self.label() }
    }
}

pub(crate) fn without_modules(path: &str) -> String {
    path.split_inclusive(['<', '>', '(', ')', '[', ']', ',', ';', '&', ' '])
        .filter_map(|piece| piece.rsplit("::").next())
        .collect()
}

/// How a type is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessMode {
    Read,
    Write,
    ReadIfPresent,
    WriteIfPresent,
    With,
    Without,
}

impl AccessMode {
    pub(crate) const fn writes(self) -> bool {
        matches!(self, Self::Write | Self::WriteIfPresent)
    }

    pub(crate) const fn borrows(self) -> bool {
        !matches!(self, Self::With | Self::Without)
    }

    pub(crate) const fn requires(self) -> bool {
        matches!(self, Self::Read | Self::Write | Self::With)
    }

    /// Whether an entity passes, given whether it has the component.
    #[inline]
    pub(crate) const fn admits(self, present: bool) -> bool {
        if present { !matches!(self, Self::Without) } else { !self.requires() }
    }

    /// Whether both uses cannot hold one value at once.
    pub(crate) const fn clashes(self, other: Self) -> bool {
        self.borrows() && other.borrows() && (self.writes() || other.writes())
    }

    /// Whether no entity can satisfy both uses of one component.
    pub(crate) const fn contradicts(self, other: Self) -> bool {
        (self.requires() && matches!(other, Self::Without))
            || (other.requires() && matches!(self, Self::Without))
    }
}

/// One use of one type.
#[derive(Clone, Copy, Debug)]
pub struct TypeAccess {
    pub(crate) info: TypeInfo,
    pub(crate) mode: AccessMode,
}

impl TypeAccess {
    /// Whether both could not hold one value at once.
    fn clashes(&self, other: &Self) -> bool {
        self.info.id == other.info.id && self.mode.clashes(other.mode)
    }
}

/// The type accesses of a parameter or a query, nested as its tuples are.
#[derive(Clone, Copy, Debug)]
pub enum Access {
    One(TypeAccess),
    All(&'static [Access]),
    /// The filters inside an `Or`. No one of them need hold, so they borrow and prove nothing, and
    /// only [`Access::mentioned`] gives them.
    AnyOf(&'static Access),
}

impl Access {
    pub(crate) const NONE: Self = Self::All(&[]);

    pub(crate) const fn one(info: TypeInfo, mode: AccessMode) -> Self {
        Self::One(TypeAccess { info, mode })
    }

    /// The access at `index`, counting depth first, or else the number of accesses.
    pub(crate) const fn nth(&self, index: usize) -> Result<&TypeAccess, usize> {
        self.find::<false>(index)
    }

    /// Like [`nth`](Self::nth), but it counts the filters inside an `Or` too.
    pub(crate) const fn mentioned(&self, index: usize) -> Result<&TypeAccess, usize> {
        self.find::<true>(index)
    }

    const fn find<const INSIDE_OR: bool>(&self, index: usize) -> Result<&TypeAccess, usize> {
        let mut parts = match self {
            Self::One(access) if index == 0 => return Ok(access),
            Self::One(_) => return Err(1),
            Self::AnyOf(filters) if INSIDE_OR => return filters.find::<true>(index),
            Self::AnyOf(_) => return Err(0),
            Self::All(parts) => *parts,
        };
        let mut passed = 0;
        while let [part, rest @ ..] = parts {
            match part.find::<INSIDE_OR>(index - passed) {
                Ok(access) => return Ok(access),
                Err(count) => passed += count,
            }
            parts = rest;
        }
        Err(passed)
    }

    pub(crate) fn type_accesses(&self) -> impl Iterator<Item = &TypeAccess> + Clone {
        (0..).map_while(|index| self.nth(index).ok())
    }

    /// Fails if it borrows a relation mutably.
    #[expect(clippy::result_large_err, reason = "`const` code cannot box a message")]
    pub(crate) const fn spares_relations(&self) -> Result<(), ErrorText> {
        let mut at = 0;
        while let Ok(TypeAccess { info, mode }) = self.nth(at) {
            if info.is_relation && mode.writes() {
                return Err(ErrorText::of(&[
                    "`",
                    info.name,
                    "` is a relation, so it cannot be taken by `&mut`: the index of its links \
                     would miss the change\n  take it by `&`, and change the link with `insert`",
                ]));
            }
            at += 1;
        }
        Ok(())
    }

    /// False only if [`aliased`](Self::aliased) is sure to find nothing: one type has one key.
    pub(crate) const fn may_alias(&self) -> bool {
        let mut at = 0;
        while let Ok(a) = self.nth(at) {
            at += 1;
            let mut later = at;
            while let Ok(b) = self.nth(later) {
                if a.info.key.may_be(b.info.key) && a.mode.clashes(b.mode) {
                    return true;
                }
                later += 1;
            }
        }
        false
    }

    /// A type that this access would borrow mutably and then again.
    pub(crate) fn aliased(&self) -> Option<&TypeInfo> {
        let mut later = self.type_accesses();
        while let Some(a) = later.next() {
            if later.clone().any(|b| a.clashes(b)) {
                return Some(&a.info);
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::without_modules;

    #[test]
    fn a_label_drops_the_modules_of_every_argument() {
        assert_eq!(without_modules("a::b::Pair<c::X, (u8, [d::Y; 2])>"), "Pair<X, (u8, [Y; 2])>");
    }
}

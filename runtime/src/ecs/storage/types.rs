//! The type registry: what one world knows about each component, singleton and event type.

use std::any::TypeId;
use std::cmp::Ordering;
use std::ops::Index;

use rustc_hash::FxHashMap;

use super::column::Column;
use super::writes::WriteVersion;
use crate::base::hash::stable_hash;
use crate::ecs::access::{DataKind, TypeInfo};
use crate::ecs::data::{Callbacks, Data, Descriptor, FreezeFn, Mutability, StorageKind};

/// A [`Descriptor`] with its type erased, for code that does not know which type it handles.
#[derive(Clone, Copy, Debug)]
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
pub struct DataType {
    pub(crate) info: TypeInfo,
    pub(crate) send: bool,
    pub(crate) is_clone: bool,
    pub(crate) has_checksum: bool,
    /// The versions that a save can hold; `None` if the type is not serializable.
    #[cfg(feature = "serde")]
    pub(crate) versions: Option<crate::ecs::data::Versions>,
    pub(crate) callbacks: Callbacks,
    is_hooked: bool,
    is_frozen: Option<FreezeFn>,
    transient: bool,
    storage: StorageKind,
    /// Only a component has one.
    new_column: Option<fn() -> Column>,
}

impl DataType {
    pub(crate) const fn of<T: Data>() -> Self {
        let new_column: Option<fn() -> Column> = match T::DESCRIPTOR.info.kind {
            DataKind::Component => Some(Column::new::<T>),
            DataKind::Singleton | DataKind::Event => None,
        };
        Self { new_column, ..Self::erase(&T::DESCRIPTOR) }
    }

    /// For a type that no entity can have, such as that of a `Local`.
    pub(crate) const fn erase<T>(descriptor: &Descriptor<T>) -> Self {
        let &Descriptor { info, send, transient, storage, vtable, callbacks, is_hooked, .. } =
            descriptor;
        Self {
            info,
            send,
            is_clone: vtable.clone_fns.is_some(),
            has_checksum: vtable.checksum.is_some(),
            #[cfg(feature = "serde")]
            versions: match vtable.codec {
                Some(codec) => Some(codec.versions),
                None => None,
            },
            callbacks,
            is_hooked,
            is_frozen: vtable.is_frozen,
            transient,
            storage,
            new_column: None,
        }
    }

    /// How a value can change. It is slow, so keep the answer.
    pub(crate) fn mutability(&self) -> Mutability {
        Mutability::of(self.info.path, self.is_frozen)
    }

    /// Whether it was declared `sparse`, and so is visited in the order of its set.
    pub(crate) fn is_declared_sparse(&self) -> bool {
        self.storage == StorageKind::Sparse
    }

    /// Whether it has no hook, is no relation and requires nothing.
    pub(super) fn is_plain(&self) -> bool {
        !self.is_hooked && self.callbacks.requires.is_none()
    }

    pub(crate) fn new_column(&self) -> Column {
        self.new_column.expect("only components are stored in columns")()
    }
}

/// A trait, so that the functions in a type's [`DataType`] are compiled once, beside the type.
pub(crate) trait HasDataType: Data {
    #[inline(never)]
    fn data_type() -> &'static DataType {
        &const { DataType::of::<Self>() }
    }
}

impl<T: Data> HasDataType for T {}

/// What snapshots, checksums and saves do with a value. It says nothing of where it is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RollbackPolicy {
    /// No part of the simulation: all three leave it alone.
    Transient,
    /// In snapshots and saves, but not in checksums: two machines that agree may differ in it.
    Unchecked,
    /// In all three.
    Checked,
}

/// Identifies a component type within one world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ComponentId(u32);

impl ComponentId {
    const SPARSE_BIT: u32 = 1 << 31;
    /// Stands for a type that the world has never used, and that is therefore in no table.
    pub(crate) const UNKNOWN: Self = Self(Self::SPARSE_BIT - 1);

    /// Whether its values are in a sparse set, and so must be looked up row by row.
    #[inline]
    pub(crate) fn is_sparse(self) -> bool {
        self.0 & Self::SPARSE_BIT != 0
    }

    /// Its position among the registered types.
    #[inline]
    pub(crate) fn index(self) -> usize {
        (self.0 & !Self::SPARSE_BIT) as usize
    }
}

/// A component type that the world uses.
pub(crate) struct Registered {
    pub(crate) data: DataType,
    pub(crate) label: String,
    pub(crate) policy: RollbackPolicy,
    /// What the checksum of each of its values starts from.
    pub(crate) seed: u64,
    /// Whether a value can change only through `&mut`.
    pub(crate) is_frozen: bool,
    /// See [`Mutability::shared_state`].
    pub(crate) shared_state: Option<&'static str>,
    /// See [`Mutability::unfrozen_part`].
    pub(crate) unfrozen_part: Option<&'static str>,
}

impl Registered {
    /// The version to look for writes after. A type with interior mutability is always written.
    #[inline]
    pub(crate) fn since(&self, version: WriteVersion) -> WriteVersion {
        if self.is_frozen { version } else { WriteVersion::BEGINNING }
    }

    /// The order of columns and tables. It is the same in every build, whichever type came first.
    pub(super) fn order(&self, other: &Self) -> Ordering {
        let tie_break = |this: &Self| this.data.info.tie_break();
        self.label.cmp(&other.label).then_with(|| tie_break(self).cmp(&tie_break(other)))
    }
}

/// How a type that the program declares relates to one app.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    /// It is declared in a module that the builder left out.
    Unselected,
    /// The builder named it, so that a load can create it.
    #[cfg(feature = "serde")]
    Loadable,
    /// It is declared within the builder's selection, or the world uses it.
    Selected,
}

/// Every type that a world knows.
///
/// A type is *declared* when the app is built, so that saves and checks can find it by name. A
/// component is also *registered*, which gives it an id, when a system or an entity first uses it.
#[derive(Default)]
pub(crate) struct TypeRegistry {
    declared: Vec<(DataType, Scope)>,
    registered: Vec<Registered>,
    ids: FxHashMap<TypeId, ComponentId>,
    hooked: Vec<ComponentId>,
    /// The types that the builder made transient.
    made_transient: Vec<TypeId>,
}

impl TypeRegistry {
    pub(crate) fn new(made_transient: Vec<TypeId>) -> Self {
        Self { made_transient, ..Self::default() }
    }

    pub(crate) fn declare(&mut self, data: &DataType, scope: Scope) {
        self.declared.push((*data, scope));
    }

    /// The declared types, and the registered ones that are not transient. A type may come twice.
    pub(crate) fn known(&self) -> impl Iterator<Item = (&DataType, Scope)> {
        let used = self.registered.iter().filter(|it| it.policy != RollbackPolicy::Transient);
        let declared = self.declared.iter().map(|(data, scope)| (data, *scope));
        declared.chain(used.map(|it| (&it.data, Scope::Selected)))
    }

    /// The components in use, by [`ComponentId::index`]. The list only grows.
    #[inline]
    pub(crate) fn registered(&self) -> &[Registered] {
        &self.registered
    }

    /// The registered components that have hooks or are relations, in the order of their names.
    #[inline]
    pub(crate) fn hooked(&self) -> &[ComponentId] {
        &self.hooked
    }

    #[inline]
    pub(crate) fn id(&self, type_id: TypeId) -> ComponentId {
        self.ids.get(&type_id).copied().unwrap_or(ComponentId::UNKNOWN)
    }

    pub(crate) fn policy(&self, data: &DataType) -> RollbackPolicy {
        if data.transient || self.made_transient.contains(&data.info.origin) {
            RollbackPolicy::Transient
        } else {
            RollbackPolicy::Checked
        }
    }

    pub(crate) fn is_transient(&self, data: &DataType) -> bool {
        self.policy(data) == RollbackPolicy::Transient
    }

    /// Gives an id to a component that has none yet.
    pub(super) fn register(&mut self, data: &DataType) -> ComponentId {
        let policy = self.policy(data);
        // Frames add and remove transient components. In a table that would reorder the rows of
        // the simulation, so they are sparse whatever their declaration says.
        let sparse = data.is_declared_sparse() || policy == RollbackPolicy::Transient;
        let index = u32::try_from(self.registered.len()).expect("types are few");
        let id = ComponentId(if sparse { index | ComponentId::SPARSE_BIT } else { index });
        let (label, Mutability { is_frozen, shared_state, unfrozen_part }) =
            (data.info.label(), data.mutability());
        let seed = stable_hash(0, &[&label]);
        self.registered.push(Registered {
            data: *data,
            label,
            policy,
            seed,
            is_frozen,
            shared_state,
            unfrozen_part,
        });
        self.ids.insert(data.info.id, id);
        if data.is_hooked {
            let at = self.hooked.partition_point(|&other| self[other].order(&self[id]).is_lt());
            self.hooked.insert(at, id);
        }
        id
    }
}

impl Index<ComponentId> for TypeRegistry {
    type Output = Registered;

    fn index(&self, id: ComponentId) -> &Registered {
        &self.registered[id.index()]
    }
}

//! Required components: those that an entity gets from `Default` when it is given another.
//!
//! A `Default` is the game's code and may panic, so each value is made in a column of its own before
//! any row is touched, and is then moved into the row.

use super::table::InsertEdge;
use super::{Column, ComponentId, DataType, Storage, TableId};
use crate::ecs::data::Component;
use crate::ecs::entity::Entity;

/// A type that `requires` can name.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a required component",
    label = "not a component with a default",
    note = "a missing component is made from `Default`, so it needs `#[derive(Component, Default)]`"
)]
pub trait Requirable {
    /// Describes it to the storage.
    fn requirement() -> Requirement;
}

#[diagnostic::do_not_recommend]
impl<C: Component + Default> Requirable for C {
    fn requirement() -> Requirement {
        let push_default = |column: &mut Column| column.edit().push(C::default());
        Requirement { data: DataType::of::<C>(), push_default }
    }
}

/// One entry of a `requires` list, with its type erased.
#[derive(Clone, Copy, Debug)]
pub struct Requirement {
    data: DataType,
    push_default: fn(&mut Column),
}

/// A component that one insert edge adds.
pub(super) struct Required {
    pub(super) id: ComponentId,
    push_default: fn(&mut Column),
    /// The value for the row that is about to be written, if it needs one.
    pub(super) staged: Column,
}

impl Storage {
    /// What `ids` require, directly or not, and neither they nor the table `from` include.
    pub(super) fn missing_requirements(
        &mut self,
        from: TableId,
        ids: &[ComponentId],
    ) -> Box<[Required]> {
        let (mut reached, mut missing, mut next) = (ids.to_vec(), Vec::new(), 0);
        while let Some(&requirer) = reached.get(next) {
            next += 1;
            let list = self.types[requirer].data.callbacks.requires.map(|list| list());
            for Requirement { data, push_default } in list.into_iter().flatten() {
                let id = self.register_type(&data);
                if !reached.contains(&id) {
                    reached.push(id);
                    if !self.table(from).has(id) {
                        missing.push(Required { id, push_default, staged: data.new_column() });
                    }
                }
            }
        }
        missing.into()
    }

    /// Makes the values that `entity` is about to be given along `edge`.
    pub(super) fn stage_required(&mut self, edge: InsertEdge, entity: Entity) {
        for Required { id, push_default, staged } in &mut self.inserted[edge.bundle].required {
            // If a later `Default` panicked last time, this value was left behind.
            staged.clear();
            if !(id.is_sparse() && self.sparse[*id].row(entity).is_some()) {
                push_default(staged);
            }
        }
    }
}

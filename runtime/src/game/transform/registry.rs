//! The extensions that let a world run the passes of each interpolated component without its type,
//! and the list of the components that one world interpolates.

use std::any::{Any, TypeId};

use glam::Vec3;

use super::compose::Compose;
use super::correction::{Corrections, SmoothingStep};
use super::interpolated::Passes;
use super::passes::{NoInterpolation, PassState, copy_prev, ensure_copies, interpolate};
use super::propagate::propagate;
use super::reparent::{Rebase, rebase};
use super::shift::{shift_all, shift_one};
use super::tree::compose_drawn;
use crate::ecs::{DataType, Descriptor, Entity, InterpolationRole, TableId, World};

/// The extension of an interpolated component and of its two copies: that component's passes.
#[derive(Debug)]
pub struct Interpolation {
    pub(super) source: TypeId,
    /// The component, its previous copy and its drawn copy.
    types: fn() -> [DataType; 3],
    /// Adds the copies that an entity lacks, and removes those whose component is gone.
    pub(super) ensure_copies: fn(&mut World, &mut PassState),
    /// Given a list, it adds to that list the tables that need a whole copy, and does not copy them.
    pub(super) copy_prev: fn(&mut World, &mut PassState, Option<&mut Vec<TableId>>),
    /// Sets the drawn copies for an alpha or, without one, to the present values.
    pub(super) interpolate: fn(&mut World, &mut PassState, Option<f32>),
}

impl Interpolation {
    pub(crate) const fn of<T: Passes>() -> Self {
        Self {
            source: TypeId::of::<T>(),
            types: || [DataType::of::<T>(), DataType::of::<T::Prev>(), DataType::of::<T::Render>()],
            ensure_copies: ensure_copies::<T>,
            copy_prev: copy_prev::<T>,
            interpolate: interpolate::<T>,
        }
    }

    /// Set if the component is a transform.
    pub(super) fn composition(&self) -> Option<&'static Composition> {
        (self.types)()[0].callbacks.extension()
    }

    /// The interpolated component and its two copies, if `data` is one of the three.
    pub(crate) fn types_of(data: &DataType) -> impl Iterator<Item = DataType> + use<> {
        data.callbacks.extension::<Self>().into_iter().flat_map(|passes| (passes.types)())
    }
}

/// The extension of a [`Compose`] component: what the hierarchy, the origin and smoothing do with it.
#[derive(Debug)]
pub struct Composition {
    pub(super) source: TypeId,
    /// The type's own [`Compose::compose`].
    compose: &'static (dyn Any + Send + Sync),
    /// Puts the drawn copies into world space, below the rows that interpolation has just drawn.
    pub(super) propagate: fn(&mut World, &mut PassState, Option<f32>),
    /// Puts the drawn copy of every linked entity into world space.
    pub(super) compose_all: fn(&mut World),
    /// Moves every visible entity by an offset.
    pub(super) shift_all: fn(&mut World, Vec3),
    pub(super) shift_one: fn(&mut World, Entity, Vec3),
    /// Makes a child's value relative to another parent. Returns whether that can be done.
    pub(super) rebase: fn(&mut World, Entity, Option<Entity>, Rebase) -> bool,
    pub(super) smooth: fn(&mut Corrections, &mut World, SmoothingStep),
    /// Where an entity is in world space, if it has this transform and that has a position.
    pub(crate) position: fn(&World, Entity) -> Option<Vec3>,
}

impl Composition {
    pub(crate) const fn of<T: Compose>() -> Self {
        Self {
            source: TypeId::of::<T>(),
            compose: &const { T::compose as fn(&T, &T) -> T },
            propagate: propagate::<T>,
            compose_all: compose_drawn::<T>,
            shift_all: shift_all::<T>,
            shift_one: shift_one::<T>,
            rebase: rebase::<T>,
            smooth: Corrections::run::<T>,
            position: |world, entity| {
                Some(world.world_transform_of::<T>(entity)?.position_and_rotation()?.0)
            },
        }
    }

    /// [`Compose::compose`], for generic code that has no such bound. `None` for another type.
    pub(crate) fn compose<T: 'static>(&self) -> Option<fn(&T, &T) -> T> {
        self.compose.downcast_ref().copied()
    }
}

#[doc(hidden)]
impl<T: 'static> Descriptor<T> {
    /// The macros pass `None` for a component that does not implement `Lerp`.
    #[must_use]
    pub const fn interpolated(self, passes: Option<&'static Interpolation>) -> Self {
        let Some(passes) = passes else { return self };
        self.extended(Some(passes)).role(InterpolationRole::Source)
    }

    /// The macros pass `None` for a component that does not implement `Compose`.
    #[must_use]
    pub const fn composed(self, composition: Option<&'static Composition>) -> Self {
        let Some(composition) = composition else { return self };
        self.extended(Some(composition))
    }

    /// For the previous or the drawn copy. It carries its component's passes, so they also run in a
    /// world that has met only the copy, in a snapshot or a save.
    pub(super) const fn copy_of(self, passes: &'static Interpolation) -> Self {
        self.extended(Some(passes)).role(InterpolationRole::Copy)
    }
}

/// The interpolated components that a world uses, in the order of their names.
#[derive(Default)]
pub(crate) struct InterpolatedTypes {
    list: Vec<InterpolatedType>,
    /// How many of the registered components have been looked at.
    scanned: usize,
}

struct InterpolatedType {
    passes: &'static Interpolation,
    composition: Option<&'static Composition>,
    /// It is taken out while a pass runs, so after a panic the passes begin anew.
    state: Option<Box<PassState>>,
}

impl World {
    /// Calls `pass` for each interpolated component in use, in the order of their names.
    pub(super) fn for_each_interpolated(
        &mut self,
        mut pass: impl FnMut(&Interpolation, &mut Self, &mut PassState),
    ) {
        for index in 0..self.count_interpolated() {
            let entry = &mut self.extensions.interpolated.list[index];
            let passes = entry.passes;
            let mut state = entry.state.take().unwrap_or_else(|| self.new_pass_state(passes));
            pass(passes, self, &mut state);
            self.extensions.interpolated.list[index].state = Some(state);
        }
    }

    /// Calls `visit` for each type of transform in use, in the order of their names.
    pub(super) fn for_each_composed(&mut self, mut visit: impl FnMut(&Composition, &mut Self)) {
        for index in 0..self.count_interpolated() {
            if let Some(composition) = self.extensions.interpolated.list[index].composition {
                visit(composition, self);
            }
        }
    }

    /// Makes the previous copies equal to the present values.
    pub(crate) fn copy_prev_now(&mut self) {
        self.for_each_interpolated(|passes, world, state| (passes.copy_prev)(world, state, None));
    }

    /// Brings the list of interpolated components up to date, and returns its length.
    #[inline]
    fn count_interpolated(&mut self) -> usize {
        if self.extensions.interpolated.scanned < self.storage().types.registered().len() {
            self.find_interpolated();
        }
        self.extensions.interpolated.list.len()
    }

    #[cold]
    fn new_pass_state(&mut self, passes: &Interpolation) -> Box<PassState> {
        let [present, prev, render] = (passes.types)();
        let types = [present, prev, render, DataType::of::<NoInterpolation>()];
        let ids = types.map(|data| self.register_component(&data));
        Box::new(PassState { ids, ..PassState::default() })
    }

    #[cold]
    fn find_interpolated(&mut self) {
        let mut found = std::mem::take(&mut self.extensions.interpolated);
        let InterpolatedTypes { list, scanned } = &mut found;
        let registered = self.storage().types.registered();
        for passes in registered[*scanned..].iter().filter_map(|it| it.data.callbacks.extension()) {
            list.push(InterpolatedType {
                passes,
                composition: Interpolation::composition(passes),
                state: None,
            });
        }
        list.sort_by_cached_key(|it| {
            let info = (it.passes.types)()[0].info;
            (info.label(), info.tie_break())
        });
        list.dedup_by_key(|it| it.passes.source);
        *scanned = registered.len();
        self.extensions.interpolated = found;
    }
}

//! The parameters that are references to components or singletons, and entity ids.

use std::ptr::NonNull;

use super::{Param, ParamContext};
use crate::ecs::access::{Access, AccessMode, DataKind};
use crate::ecs::data::{Component, Data, StateVTable};
use crate::ecs::entity::Entity;
use crate::ecs::system::param_info::{ParamInfo, ParamKind};
use crate::ecs::system::range::RowRange;
use crate::ecs::system::setup::Setup;
use crate::ecs::world::{MissingSingleton, SlotId};

/// The state of `&T` and its relatives.
///
/// Rust allows only one impl for `&T`, so it serves components and singletons alike. A singleton is
/// treated as a slice of one value that every row indexes at 0. A component needs no state.
pub struct DataState<T> {
    slot: Option<SlotId>,
    singleton: Option<NonNull<T>>,
}

impl<T: Data> DataState<T> {
    const IS_COMPONENT: bool = matches!(T::DESCRIPTOR.info.kind, DataKind::Component);

    const fn info(if_component: ParamKind, mode: AccessMode) -> ParamInfo {
        let kind = match T::DESCRIPTOR.info.kind {
            DataKind::Component => if_component,
            DataKind::Singleton => ParamKind::Singleton,
            DataKind::Event => ParamKind::Event,
        };
        ParamInfo::new(kind, Access::one(T::DESCRIPTOR.info, mode))
    }

    fn new(setup: &mut Setup<'_>) -> Self {
        if Self::IS_COMPONENT {
            setup.world.storage.register::<T>();
        }
        let slot = (!Self::IS_COMPONENT).then(|| setup.world.singleton_slot::<T>());
        Self { slot, singleton: None }
    }

    /// # Safety
    /// As for [`Param::prepare`].
    #[inline]
    unsafe fn prepare(
        &mut self,
        cx: ParamContext,
        mode: AccessMode,
    ) -> Result<(), MissingSingleton> {
        let (false, Some(slot)) = (Self::IS_COMPONENT, self.slot) else { return Ok(()) };
        // SAFETY: nothing else is using the world.
        let slots = unsafe { &mut (*cx.world.as_ptr()).slots };
        self.singleton = if mode.writes() {
            slots.assert_writable::<T>();
            slots[slot].get_mut().map(NonNull::from_mut)
        } else {
            slots[slot].get().map(NonNull::from_ref)
        };
        if self.singleton.is_none() && mode.requires() {
            return Err(MissingSingleton::of(&T::DESCRIPTOR.info));
        }
        Ok(())
    }

    /// The rows' components, or the singleton as a slice of one.
    ///
    /// # Safety
    /// As for [`Param::chunk`].
    #[inline(always)]
    unsafe fn values(&self, rows: RowRange, index: usize) -> Option<NonNull<[T]>> {
        if Self::IS_COMPONENT {
            // SAFETY: a system that takes a component has rows, so the range is a real one.
            unsafe { rows.values(index) }
        } else {
            Some(NonNull::slice_from_raw_parts(self.singleton?, 1))
        }
    }

    #[inline(always)]
    fn offset(row: usize) -> usize {
        if Self::IS_COMPONENT { row } else { 0 }
    }
}

/// Implements [`Param`] for one way of borrowing a `T`. The first closure makes the chunk from the
/// result of [`DataState::values`], and the second makes one row's item from the chunk.
macro_rules! data_param {
    ($bound:ident, $kind:ident, $mode:ident: $type:ty => $item:ty, $chunk_type:ty,
     |$values:ident| $to_chunk:expr, |$chunk:ident, $row:pat_param| $to_item:expr) => {
        // SAFETY: it borrows one type, in the way that `$mode` says.
        unsafe impl<T: $bound> Param for $type {
            const INFO: ParamInfo = DataState::<T>::info(ParamKind::$kind, AccessMode::$mode);
            type State = DataState<T>;
            type Stored = ();
            type Chunk<'a> = $chunk_type;
            type Item<'a> = $item;

            fn state(setup: &mut Setup<'_>, _: StateVTable<()>) -> DataState<T> {
                DataState::new(setup)
            }

            #[inline]
            unsafe fn prepare(
                state: &mut DataState<T>,
                cx: ParamContext,
            ) -> Result<(), MissingSingleton> {
                // SAFETY: the caller's promise is passed on.
                unsafe { state.prepare(cx, AccessMode::$mode) }
            }

            #[inline(always)]
            unsafe fn chunk(
                state: &mut DataState<T>,
                rows: RowRange,
                index: usize,
            ) -> Self::Chunk<'_> {
                // SAFETY: the rows match, so what is required is there, and nothing else writes it.
                unsafe {
                    let $values = state.values(rows, index);
                    $to_chunk
                }
            }

            #[inline(always)]
            #[allow(unused_unsafe, reason = "a whole slice needs no index")]
            unsafe fn item<'a>($chunk: &'a mut Self::Chunk<'_>, $row: usize) -> Self::Item<'a> {
                // SAFETY: the row is in the chunk.
                unsafe { $to_item }
            }
        }
    };
}

data_param!(Data, Row, Read: &'static T => &'a T, &'a [T],
    |values| values.unwrap_unchecked().as_ref(), |chunk, row| &*chunk.as_ptr().add(DataState::<T>::offset(row)));
data_param!(Data, Row, Write: &'static mut T => &'a mut T, &'a mut [T],
    |values| values.unwrap_unchecked().as_mut(), |chunk, row| &mut *chunk.as_mut_ptr().add(DataState::<T>::offset(row)));
data_param!(Data, Row, ReadIfPresent: Option<&'static T> => Option<&'a T>, Option<&'a [T]>,
    |values| Some(values?.as_ref()), |chunk, row| Some(<&T>::item(chunk.as_mut()?, row)));
data_param!(Data, Row, WriteIfPresent: Option<&'static mut T> => Option<&'a mut T>, Option<&'a mut [T]>,
    |values| Some(values?.as_mut()), |chunk, row| Some(<&mut T>::item(chunk.as_mut()?, row)));
data_param!(Component, Chunk, Read: &'static [T] => &'a [T], &'a [T],
    |values| values.unwrap_unchecked().as_ref(), |chunk, _| chunk);
data_param!(Component, Chunk, Write: &'static mut [T] => &'a mut [T], &'a mut [T],
    |values| values.unwrap_unchecked().as_mut(), |chunk, _| chunk);
data_param!(Component, Chunk, ReadIfPresent: Option<&'static [T]> => Option<&'a [T]>, Option<&'a [T]>,
    |values| Some(values?.as_ref()), |chunk, _| *chunk);
data_param!(Component, Chunk, WriteIfPresent: Option<&'static mut [T]> => Option<&'a mut [T]>, Option<&'a mut [T]>,
    |values| Some(values?.as_mut()), |chunk, _| chunk.as_deref_mut());

macro_rules! entity_param {
    ($kind:ident: $type:ty => $item:ty, |$chunk:ident, $row:pat_param| $to_item:expr) => {
        // SAFETY: it reads only ids, which no parameter writes.
        unsafe impl Param for $type {
            const INFO: ParamInfo = ParamInfo::bare(ParamKind::$kind);
            type State = ();
            type Stored = ();
            type Chunk<'a> = &'a [Entity];
            type Item<'a> = $item;

            fn state(_: &mut Setup<'_>, _: StateVTable<()>) {}

            #[inline(always)]
            unsafe fn chunk((): &mut (), rows: RowRange, index: usize) -> &[Entity] {
                // SAFETY: the selection gives the ids to a parameter that has rows and no component.
                unsafe { rows.values(index).unwrap_unchecked().as_ref() }
            }

            #[inline(always)]
            #[allow(unused_unsafe, reason = "a whole slice needs no index")]
            unsafe fn item<'a>($chunk: &'a mut &[Entity], $row: usize) -> Self::Item<'a> {
                // SAFETY: the row is in the chunk.
                unsafe { $to_item }
            }
        }
    };
}

entity_param!(Row: Entity => Entity, |chunk, row| *chunk.as_ptr().add(row));
entity_param!(Chunk: &'static [Entity] => &'a [Entity], |chunk, _| chunk);

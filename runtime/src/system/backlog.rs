//! Puts off the copy of a column until the first system that writes it, which then makes the copy
//! row by row on its way. That saves a pass over memory.
//!
//! Whatever could tell the difference has the rest of the copy made first.
#![expect(unsafe_code, reason = "it copies between columns that a system has not borrowed")]
#![expect(clippy::inline_always, reason = "these are part of a system's loop")]

use std::ops::Range;
use std::ptr::NonNull;
use std::slice;
use std::sync::Arc;

use super::param::Escort;
use super::rows::Span;
use super::{Form, Signature};
use crate::access::{Claim, Role};
use crate::cpu::prefetch;
use crate::data::{Component, Data};
use crate::storage::{Column, ComponentId, Matched, Storage};
use crate::world::World;

/// How far ahead of a carrying loop its rows are asked for.
const ROWS_AHEAD: usize = 40;

/// A component whose bytes are copied to a second one at the start of each tick.
///
/// # Safety
/// No other type's facts may say `mirrored`. Its bytes must be a valid `Mirror`, whose role must be
/// [`Role::Copy`].
pub(crate) unsafe trait Mirrored: Component + Copy {
    type Mirror: Component + Copy;

    fn copy(mirrors: &mut [Self::Mirror], sources: &[Self]);
}

/// What a system makes of a copy that is still owed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Regard {
    /// It cannot tell.
    Blind,
    /// It writes the source in its own rows and nowhere else, so it can make their copies.
    Carries,
    Sees,
}

impl Regard {
    /// `can_carry` says whether the system has the loop for it, and runs it over whole tables.
    pub(super) fn of(signature: &Signature<'_>, can_carry: bool) -> Self {
        let tells = |Claim { facts, mode }: &Claim| {
            (facts.mirrored && mode.writes()) || (facts.role == Role::Copy && mode.borrows())
        };
        let shapes = || signature.parameters.iter().map(|parameter| &parameter.shape);
        let mut others = shapes().filter(|shape| !(can_carry && shape.carries()));
        let mut compared = signature.filters.iter().filter_map(super::RowFilter::compared);
        if others.any(|shape| matches!(shape.form, Form::World) || shape.access.claims().any(tells))
            || compared.any(|facts| facts.role == Role::Copy)
        {
            Self::Sees
        } else if can_carry {
            Self::Carries
        } else {
            Self::Blind
        }
    }
}

/// How much of this tick's copy has been made.
pub(crate) struct Backlog {
    world: Arc<()>,
    source: ComponentId,
    mirror: ComponentId,
    tables: Matched,
    /// For each table, how many rows a system has carried.
    carried: Vec<usize>,
    copy: unsafe fn(&Column, &Column, Range<usize>),
}

impl Backlog {
    /// `None` if the builder has made either component transient, and so taken it out of the tables.
    pub(crate) fn of<M: Mirrored>(world: &mut World) -> Option<Self> {
        /// # Safety
        /// The columns must hold these rows of an `M` and its mirror, and nothing may borrow them.
        unsafe fn copy<M: Mirrored>(source: &Column, mirror: &Column, rows: Range<usize>) {
            // SAFETY: the caller vouches for both slices.
            unsafe {
                let mirrors = slice::from_raw_parts_mut(mirror.address(rows.start), rows.len());
                M::copy(mirrors, slice::from_raw_parts(source.address(rows.start), rows.len()));
            }
        }

        let (source, mirror) =
            (world.storage.register::<M>(), world.storage.register::<M::Mirror>());
        (!source.is_loose() && !mirror.is_loose()).then(|| Self {
            world: Arc::clone(&world.identity),
            source,
            mirror,
            tables: Matched::default(),
            carried: Vec::new(),
            copy: copy::<M>,
        })
    }

    /// The identity of the world that it was made for.
    pub(crate) fn world(&self) -> &Arc<()> {
        &self.world
    }

    /// Makes what is left of the copy. No row may have moved since any was carried.
    pub(crate) fn settle(&mut self, world: &mut World) {
        world.assert_is(&self.world);
        let Self { source, mirror, .. } = *self;
        let storage = &world.storage;
        for &id in self.tables.refresh(storage, |table| table.has(source) && table.has(mirror)) {
            let table = storage.table(id);
            let carried = self.carried.get_mut(id.index()).map_or(0, std::mem::take);
            if carried < table.len()
                && let (Some(source), Some(mirror)) = (table.column(source), table.column(mirror))
            {
                // SAFETY: the ids are this world's, which is borrowed mutably, and the rows exist.
                unsafe { (self.copy)(source, mirror, carried..table.len()) };
            }
        }
    }

    /// The escort for `span`, which is a whole table, if that table's copy is still owed.
    pub(super) fn carrier(&mut self, storage: &Storage, span: Span) -> Option<Carrier<'_>> {
        let mirror = storage.table(span.table).column(self.mirror)?;
        if self.carried.len() <= span.table.index() {
            self.carried.resize(storage.table_count(), 0);
        }
        let carried = &mut self.carried[span.table.index()];
        let mirrors = NonNull::new(mirror.address(0))?;
        (*carried == 0).then_some(Carrier { mirrors, carried })
    }
}

/// Copies each row of one table to its mirror, just before a system gets the row.
pub(super) struct Carrier<'a> {
    mirrors: NonNull<u8>,
    /// Kept up to date, so that the rest can be copied even after a panic.
    carried: &'a mut usize,
}

impl Escort for Carrier<'_> {
    #[inline(always)]
    unsafe fn visit<C: Data>(&mut self, value: *const C, row: usize) {
        prefetch(value.wrapping_add(ROWS_AHEAD));
        if const { C::ABOUT.facts.mirrored } {
            let mirror = self.mirrors.cast::<C>().as_ptr().wrapping_add(row);
            prefetch(mirror.wrapping_add(ROWS_AHEAD));
            // SAFETY: the row is in the carrier's table. By `Mirrored` the mirror has the value's
            // layout, and by `Regard::Carries` the system does not borrow it.
            unsafe { mirror.copy_from_nonoverlapping(value, 1) };
            *self.carried = row + 1;
        }
    }
}

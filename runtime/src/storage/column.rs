//! A `Vec<C>` with its type erased.
#![expect(unsafe_code, reason = "a checked downcast, and the pointer that rows are lent through")]

use std::any::TypeId;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use crate::access::{Facts, Kind};
use crate::data::{Behaviour, Checksummer, Data};

/// A component type, for code that does not know which.
#[derive(Clone, Copy, Debug)]
pub struct ComponentType {
    pub(crate) facts: Facts,
    pub(crate) label: fn() -> String,
    pub(crate) transient: bool,
    pub(crate) clones: bool,
    pub(crate) feeds: bool,
    #[cfg(feature = "serde")]
    pub(crate) codec: Option<super::ColumnCodec>,
    pub(crate) behaviour: Option<Behaviour>,
    pub(crate) new_column: fn() -> Column,
}

impl ComponentType {
    pub(crate) const fn of<C: Data>() -> Self {
        let about = C::ABOUT;
        Self {
            facts: about.facts,
            label: crate::data::label::<C>,
            transient: about.transient,
            clones: about.keeping.cloning.is_some(),
            feeds: about.keeping.feed.is_some(),
            #[cfg(feature = "serde")]
            codec: super::ColumnCodec::of::<C>(),
            behaviour: about.behaviour,
            new_column: Column::new::<C>,
        }
    }
}

/// What can be done to a column without knowing its type. No method moves its own buffer.
trait Values {
    fn component(&self) -> ComponentType;
    fn drop_row(&mut self, row: usize);
    /// # Safety
    /// `target` must hold the same type.
    unsafe fn move_row(&mut self, row: usize, target: &mut Column);
    fn clear(&mut self);
    fn copy_onto(&self, target: &mut Column);
    fn feed(&self, row: usize, sum: &mut Checksummer);
}

impl<C: Data> Values for Vec<C> {
    fn component(&self) -> ComponentType {
        ComponentType::of::<C>()
    }

    fn drop_row(&mut self, row: usize) {
        self.swap_remove(row);
    }

    unsafe fn move_row(&mut self, row: usize, target: &mut Column) {
        /// Out of line, so that the usual move saves no registers.
        #[cold]
        #[inline(never)]
        fn grow_and_move<C: Data>(values: &mut Vec<C>, row: usize, target: &mut Column) {
            target.edit().push(values.swap_remove(row));
        }

        // SAFETY: the caller vouches for the type, and a push that has room leaves the buffer alone.
        let to = unsafe { NonNull::from_mut(&mut *target.values).cast::<Self>().as_mut() };
        let len = to.len();
        if len == to.capacity() {
            return grow_and_move(self, row, target);
        }
        to.spare_capacity_mut()[0].write(self.swap_remove(row));
        // SAFETY: that place has just been written.
        unsafe { to.set_len(len + 1) };
    }

    fn clear(&mut self) {
        Vec::clear(self);
    }

    fn copy_onto(&self, target: &mut Column) {
        let cloning = C::ABOUT.keeping.cloning.expect("only cloneable columns are copied");
        (cloning.all_onto)(&mut target.edit(), self);
    }

    fn feed(&self, row: usize, sum: &mut Checksummer) {
        if let Some(feed) = C::ABOUT.keeping.feed {
            feed(&self[row], sum);
        }
    }
}

/// The values of one component for the rows of one table.
pub(crate) struct Column {
    /// The `Vec`'s buffer. Only an [`Edit`] can move it, and that puts this right again.
    base: NonNull<u8>,
    type_id: TypeId,
    values: Box<dyn Values>,
}

// SAFETY: `new` admits only components, which are `Send`, and `base` points into `values`.
unsafe impl Send for Column {}
// SAFETY: as above; components are `Sync` too.
unsafe impl Sync for Column {}

impl Column {
    fn new<C: Data>() -> Self {
        let facts = C::ABOUT.facts;
        assert!(facts.kind == Kind::Component, "`{}` is not a component", facts.name);
        let base = NonNull::<C>::dangling().cast();
        Self { base, type_id: TypeId::of::<C>(), values: Box::new(Vec::<C>::new()) }
    }

    pub(crate) fn component(&self) -> ComponentType {
        self.values.component()
    }

    #[inline]
    pub(crate) fn value_type(&self) -> TypeId {
        self.type_id
    }

    /// Where the value of `row` is, if the column holds `C`. Whoever has the right to that row may
    /// write through it.
    #[inline]
    pub(crate) fn address<C>(&self, row: usize) -> *mut C {
        self.base.cast::<C>().as_ptr().wrapping_add(row)
    }

    #[inline]
    pub(crate) fn values<C: 'static>(&self) -> &[C] {
        assert!(self.type_id == TypeId::of::<C>(), "a column holds one type");
        // SAFETY: `new` boxed a `Vec` of the type that `type_id` names.
        unsafe { NonNull::from_ref(&*self.values).cast::<Vec<C>>().as_ref() }
    }

    #[inline]
    pub(crate) fn edit<C: 'static>(&mut self) -> Edit<'_, C> {
        assert!(self.type_id == TypeId::of::<C>(), "a column holds one type");
        // SAFETY: `new` boxed a `Vec` of the type that `type_id` names.
        let values = unsafe { NonNull::from_mut(&mut *self.values).cast::<Vec<C>>().as_mut() };
        Edit { values, base: &mut self.base }
    }

    /// Drops a value and puts the last in its place.
    #[inline]
    pub(crate) fn drop_row(&mut self, row: usize) {
        self.values.drop_row(row);
    }

    /// Moves the values of `row` to the ends of their columns in `to`, and puts the last in their
    /// place. One list must have all the types of the other, in the same order: `to`, if it `gains`.
    #[inline]
    pub(super) fn move_row(row: usize, from: &mut [Self], to: &mut [Self], gains: bool) {
        let (fewer, mut more) = if gains { (from, to.iter_mut()) } else { (to, from.iter_mut()) };
        for one in fewer {
            let other = more.find(|other| other.type_id == one.type_id).expect("both have it");
            let (from, to) = if gains { (one, other) } else { (other, one) };
            // SAFETY: the types were compared just now.
            unsafe { from.values.move_row(row, to) };
        }
    }

    pub(crate) fn clear(&mut self) {
        self.values.clear();
    }

    pub(crate) fn copy_from(&mut self, source: &Self) {
        source.values.copy_onto(self);
    }

    pub(crate) fn feed(&self, row: usize, sum: &mut Checksummer) {
        self.values.feed(row, sum);
    }
}

/// A column's `Vec`, on loan.
pub(crate) struct Edit<'a, C> {
    values: &'a mut Vec<C>,
    base: &'a mut NonNull<u8>,
}

impl<'a, C> Edit<'a, C> {
    /// A slice cannot move the buffer, so it may outlive the edit.
    #[inline]
    pub(crate) fn into_slice(self) -> &'a mut [C] {
        let (start, len) = (self.values.as_mut_ptr(), self.values.len());
        drop(self);
        // SAFETY: the `Vec` was borrowed for `'a`, and that borrow passes to the slice.
        unsafe { std::slice::from_raw_parts_mut(start, len) }
    }

    /// Replaces the value of an existing row, or adds the next row.
    #[inline]
    pub(crate) fn put(&mut self, row: usize, value: C) -> Option<C> {
        if let Some(old) = self.values.get_mut(row) {
            return Some(std::mem::replace(old, value));
        }
        self.values.push(value);
        None
    }
}

impl<C> Deref for Edit<'_, C> {
    type Target = Vec<C>;

    fn deref(&self) -> &Vec<C> {
        self.values
    }
}

impl<C> DerefMut for Edit<'_, C> {
    fn deref_mut(&mut self) -> &mut Vec<C> {
        self.values
    }
}

impl<C> Drop for Edit<'_, C> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: a `Vec`'s pointer is never null.
        *self.base = unsafe { NonNull::new_unchecked(self.values.as_mut_ptr()) }.cast();
    }
}

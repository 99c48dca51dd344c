//! A `Vec<C>` with its type erased.
#![expect(
    unsafe_code,
    reason = "a checked downcast, and the pointer that systems reach rows through"
)]

use std::any::TypeId;
use std::hint::black_box;
use std::ops::{Deref, DerefMut, Range};
use std::ptr::NonNull;

use crate::ecs::access::DataKind;
#[cfg(feature = "serde")]
use crate::ecs::codec::{Decoder, Encoder, Fault};
use crate::ecs::data::{Checksummer, Data, Summed, Value};
use crate::ecs::entity::Entity;

/// What can be done to a column's `Vec` without knowing its type.
///
/// No method may reallocate `self`, since the [`Column`] has cached its address. One that must grow
/// a `Vec` takes that column as `target`, and grows it through an [`Edit`].
pub(crate) trait Values {
    /// An empty column of the same type.
    fn new_empty(&self) -> Column;
    /// Swap-removes a value, and drops it.
    fn drop_row(&mut self, row: usize);
    /// # Safety
    /// `target` must hold the same type.
    unsafe fn move_row(&mut self, row: usize, target: &mut Column);
    fn clear(&mut self);
    /// Feeds the fields of one value that can be checksummed.
    fn feed(&self, row: usize, sum: &mut Checksummer);
    fn describe(&self, row: usize) -> Value;
    /// Gives `target`, which must be this column's replacement, the values and room for `capacity`.
    fn shrink_into(self: Box<Self>, capacity: usize, target: &mut Column);
    fn len(&self) -> usize;
    /// Clones `rows` onto the rows of `target` from `first` on, and adds those that it lacks.
    fn copy_rows(&self, rows: Range<usize>, target: &mut Column, first: usize);
    /// Adds a clone of one value to the end of `target`.
    fn push_clone(&self, row: usize, target: &mut Column);
    /// Drops the values of `target` from `len` on, and makes room for that many.
    fn fit(&self, len: usize, target: &mut Column);
    /// The sum of the checksums of the values from `first` on, each seeded with one of `entities`.
    /// It fails with the name of a field that has no checksum.
    fn checksum(
        &self,
        seed: u64,
        first: usize,
        entities: &[Entity],
    ) -> Result<Summed, &'static str>;
    #[cfg(feature = "serde")]
    fn encode(&self, encoder: &mut Encoder) -> Result<(), Fault>;
    #[cfg(feature = "serde")]
    fn encode_row(&self, row: usize, encoder: &mut Encoder) -> Result<(), Fault>;
    /// Overwrites one value.
    #[cfg(feature = "serde")]
    fn decode_row(&mut self, row: usize, decoder: &mut Decoder<'_>) -> Result<(), Fault>;
    /// Reads `rows` values of this type into a new column.
    #[cfg(feature = "serde")]
    fn decode(&self, rows: usize, decoder: &mut Decoder<'_>) -> Result<Column, Fault>;
    /// Consumes the values, so no address of theirs is left to go stale.
    fn append_to(self: Box<Self>, target: &mut Column);
}

const CLONEABLE: &str = "only cloneable columns are copied";

/// Clones `values` onto those of `target` from `first` on, and adds the rest to its end.
#[inline]
pub(super) fn clone_onto<T>(
    values: &[T],
    target: &mut Vec<T>,
    first: usize,
    clone_from_slice: fn(&mut [T], &[T]),
    extend: fn(&mut Vec<T>, &[T]),
) {
    let (common, more) = values.split_at(values.len().min(target.len() - first));
    clone_from_slice(&mut target[first..][..common.len()], common);
    if !more.is_empty() {
        extend(target, more);
    }
}

// Each method is `#[inline]`, so that it is compiled where the vtable is made: in `NewColumn`.
impl<C: Data> Values for Vec<C> {
    #[inline]
    fn new_empty(&self) -> Column {
        Column::new::<C>()
    }

    #[inline]
    fn drop_row(&mut self, row: usize) {
        self.swap_remove(row);
    }

    #[inline]
    unsafe fn move_row(&mut self, row: usize, target: &mut Column) {
        /// Not inlined, which keeps the common case below free of calls.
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
        // SAFETY: the element at `len` has just been written.
        unsafe { to.set_len(len + 1) };
    }

    #[inline]
    fn clear(&mut self) {
        Vec::clear(self);
    }

    #[inline]
    fn feed(&self, row: usize, sum: &mut Checksummer) {
        sum.field(&self[row], C::DESCRIPTOR.vtable.checksum, C::DESCRIPTOR.info.name);
    }

    #[inline]
    fn describe(&self, row: usize) -> Value {
        C::DESCRIPTOR.vtable.describe(&self[row])
    }

    #[inline]
    fn shrink_into(mut self: Box<Self>, capacity: usize, target: &mut Column) {
        self.shrink_to(capacity);
        *target.edit() = *self;
    }

    #[inline]
    fn len(&self) -> usize {
        Vec::len(self)
    }

    #[inline]
    fn copy_rows(&self, rows: Range<usize>, target: &mut Column, first: usize) {
        let fns = const { C::DESCRIPTOR.vtable.clone_fns }.expect(CLONEABLE);
        clone_onto(&self[rows], &mut target.edit(), first, fns.clone_from_slice, fns.extend);
    }

    #[inline]
    fn push_clone(&self, row: usize, target: &mut Column) {
        let clone_fns = const { C::DESCRIPTOR.vtable.clone_fns }.expect(CLONEABLE);
        target.edit().push((clone_fns.clone)(&self[row]));
    }

    #[inline]
    fn fit(&self, len: usize, target: &mut Column) {
        let mut target = target.edit::<C>();
        target.truncate(len);
        let missing = len - Vec::len(&target);
        target.reserve(missing);
    }

    #[inline]
    fn checksum(
        &self,
        seed: u64,
        first: usize,
        entities: &[Entity],
    ) -> Result<Summed, &'static str> {
        let checksum = const { C::DESCRIPTOR.vtable.checksum }.ok_or(C::DESCRIPTOR.info.name)?;
        let mut total = Summed::default();
        for (value, entity) in self[first..].iter().zip(entities) {
            let mut sum = Checksummer::new(seed ^ entity.to_bits());
            checksum(value, &mut sum);
            // This stops the compiler from vectorising the loop. Most processors cannot multiply
            // vectors of 64-bit numbers, and the emulation is slower than one value at a time.
            total.value = total.value.wrapping_add(black_box(sum.result()?));
            total.has_hash_table |= sum.has_hash_table;
        }
        Ok(total)
    }

    #[cfg(feature = "serde")]
    #[inline]
    fn encode(&self, encoder: &mut Encoder) -> Result<(), Fault> {
        for value in self {
            attempt!(encoder.put(C::DESCRIPTOR.vtable.codec, value));
        }
        Ok(())
    }

    #[cfg(feature = "serde")]
    #[inline]
    fn decode(&self, rows: usize, decoder: &mut Decoder<'_>) -> Result<Column, Fault> {
        attempt!(decoder.spend::<C>(rows));
        let mut values = Self::new();
        if values.try_reserve_exact(rows).is_err() {
            return Err(Fault::no_memory());
        }
        for _ in 0..rows {
            values.push(attempt!(decoder.take(C::DESCRIPTOR.vtable.codec)));
        }
        Ok(Column::of(values))
    }

    #[cfg(feature = "serde")]
    #[inline]
    fn encode_row(&self, row: usize, encoder: &mut Encoder) -> Result<(), Fault> {
        encoder.put(C::DESCRIPTOR.vtable.codec, &self[row])
    }

    #[cfg(feature = "serde")]
    #[inline]
    fn decode_row(&mut self, row: usize, decoder: &mut Decoder<'_>) -> Result<(), Fault> {
        self[row] = attempt!(decoder.take(C::DESCRIPTOR.vtable.codec));
        Ok(())
    }

    #[inline]
    fn append_to(mut self: Box<Self>, target: &mut Column) {
        let mut values = target.edit();
        if values.is_empty() { *values = *self } else { values.append(&mut self) }
    }
}

/// The values of one component for the rows of one table.
pub(crate) struct Column {
    /// The address of the `Vec`'s buffer. Only an [`Edit`] can reallocate that, and it updates this.
    base: NonNull<u8>,
    type_id: TypeId,
    values: Box<dyn Values>,
}

// SAFETY: `new` admits only components, which are `Send`, and `base` points into `values`.
unsafe impl Send for Column {}
// SAFETY: as above; components are `Sync` too.
unsafe impl Sync for Column {}

/// A trait, so that the code of a type's columns is compiled beside the type.
trait NewColumn: Data {
    #[inline(never)]
    fn new_column() -> Column {
        let info = Self::DESCRIPTOR.info;
        assert!(info.kind == DataKind::Component, "`{}` is not a component", info.name);
        let base = NonNull::<Self>::dangling().cast();
        Column { base, type_id: TypeId::of::<Self>(), values: Box::new(Vec::<Self>::new()) }
    }
}

impl<C: Data> NewColumn for C {}

impl Column {
    #[inline]
    pub(crate) fn of<C: Data>(values: Vec<C>) -> Self {
        let mut column = Self::new::<C>();
        *column.edit() = values;
        column
    }

    #[inline]
    pub(super) fn new<C: Data>() -> Self {
        C::new_column()
    }

    #[inline]
    pub(crate) fn value_type(&self) -> TypeId {
        self.type_id
    }

    /// The address of the value of `row`, if the column holds `C`. It is not derived from a
    /// reference, so a caller that has exclusive access to the row may write through it.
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

    /// # Safety
    /// Nothing else may borrow the column's values for as long as the slice is in use.
    #[inline]
    #[expect(
        clippy::mut_from_ref,
        reason = "a pass writes one column of a table while it reads others"
    )]
    pub(crate) unsafe fn values_mut<C: 'static>(&self) -> &mut [C] {
        // SAFETY: `values` checks the type, and the caller vouches for the borrow.
        unsafe { std::slice::from_raw_parts_mut(self.address(0), self.values::<C>().len()) }
    }

    #[inline]
    pub(crate) fn edit<C: 'static>(&mut self) -> Edit<'_, C> {
        assert!(self.type_id == TypeId::of::<C>(), "a column holds one type");
        // SAFETY: `new` boxed a `Vec` of the type that `type_id` names.
        let values = unsafe { NonNull::from_mut(&mut *self.values).cast::<Vec<C>>().as_mut() };
        Edit { values, base: &mut self.base }
    }

    /// Takes the values out, and leaves an empty column.
    pub(super) fn take(&mut self) -> Self {
        std::mem::replace(self, self.new_empty())
    }

    pub(super) fn shrink_to(&mut self, capacity: usize) {
        self.take().values.shrink_into(capacity, self);
    }

    pub(super) fn append(&mut self, more: Self) {
        more.values.append_to(self);
    }

    /// Swap-removes `row` from each column of `from` that `to` has too, and pushes the value there.
    ///
    /// If the row `gains` components, `to` must have all the types of `from`, and otherwise the
    /// reverse. Both lists are sorted alike, so one pass pairs them.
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
}

impl Deref for Column {
    type Target = dyn Values;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &*self.values
    }
}

impl DerefMut for Column {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut *self.values
    }
}

/// Mutable access to a column's `Vec`. Dropping it refreshes the column's cached address.
pub(crate) struct Edit<'a, C> {
    values: &'a mut Vec<C>,
    base: &'a mut NonNull<u8>,
}

impl<C> Edit<'_, C> {
    /// Replaces the value of an existing row and returns the old one, or adds the next row.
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

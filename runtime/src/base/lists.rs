//! Operations on short lists that each tick repeats, and that nearly always find the length right.

/// Adds defaults until `list` has at least `len` items. It is only a comparison if it has them already.
#[inline]
pub(crate) fn grow_to<T: Default>(list: &mut Vec<T>, len: usize) {
    if list.len() < len {
        list.resize_with(len, T::default);
    }
}

/// The item at `index`, which is added if the list is too short.
#[inline]
pub(crate) fn entry<T: Default>(list: &mut Vec<T>, index: usize) -> &mut T {
    grow_to(list, index + 1);
    &mut list[index]
}

/// Makes `list` equal to `source`. Unlike `clone_from`, it calls nothing if their lengths are equal.
#[inline]
pub(crate) fn copy_list<T: Clone>(list: &mut Vec<T>, source: &[T]) {
    if list.len() == source.len() {
        std::iter::zip(list, source).for_each(|(item, source)| item.clone_from(source));
    } else {
        source.clone_into(list);
    }
}

//! Finds out whether a type can change through a shared reference.
//!
//! Snapshots, checksums and `changed` skip a value that nobody has borrowed mutably. That is right
//! only for a type without interior mutability at any depth: a *frozen* type. Stable Rust cannot ask
//! for that, so a type counts as frozen only if it can be shown to be:
//!
//! - it is `Copy`, which no cell, lock or atomic is;
//! - it is a standard container of `Copy` values or of frozen values;
//! - it has one of tickwork's derives, and each of its fields is frozen.
//!
//! Any other type is treated as if it were written all the time, which is slower but always right.
//!
//! The same walk finds *shared mutable state*, such as an `Arc<Mutex<_>>`. A clone of that is no copy,
//! so a snapshot refuses it. It is recognised by the names of the standard library's types.

use std::any::type_name;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;

use super::PagedVec;
use crate::base::collections::{IndexMap, IndexSet};
use crate::ecs::entity::Entity;
use crate::time::{Stopwatch, Timer};

/// The state of a walk through a type's fields.
#[derive(Debug, Default)]
pub struct Visited {
    /// The derived types that have been met, each with `is_shared` as it was then. It ends the
    /// recursion of a type that holds itself.
    ///
    /// A type is known by its `is_frozen`, since names are not unique and a type with a lifetime has
    /// no `TypeId`. Two types share that function's address only if it does the same for both. One
    /// type may have a few addresses, which only repeats a part of the walk.
    types: Vec<(FreezeFn, bool)>,
    /// Whether the walk is behind an `Arc`, and so in a value that clones share.
    is_shared: bool,
    /// The first type met that holds shared mutable state.
    shared_state: Option<&'static str>,
    /// The first type met that is not frozen. A field's verdict comes before its owner's.
    unfrozen_part: Option<&'static str>,
}

/// What a walk through a type has found.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mutability {
    /// Whether a value can change only through `&mut`.
    pub(crate) is_frozen: bool,
    /// The name of a part of it that can change, and that a clone shares with the original.
    pub(crate) shared_state: Option<&'static str>,
    /// If it is not frozen, the name of the innermost field's type that is to blame, or else its own.
    pub(crate) unfrozen_part: Option<&'static str>,
}

impl Mutability {
    /// Walks through the type of that name. It is slow, so keep the answer.
    pub(crate) fn of(name: fn() -> &'static str, is_frozen: Option<FreezeFn>) -> Self {
        let mut visited = Visited::default();
        let is_frozen = visited.field(&FieldType { name, is_frozen, is_checksummed: true });
        Self { is_frozen, shared_state: visited.shared_state, unfrozen_part: visited.unfrozen_part }
    }
}

/// What a derive knows of the type of one field.
#[doc(hidden)]
pub struct FieldType {
    name: fn() -> &'static str,
    is_frozen: Option<FreezeFn>,
    /// A field with `#[checksum(skip)]` may be shared, since no result depends on it.
    is_checksummed: bool,
}

impl FieldType {
    pub const fn of<T: ?Sized>(is_frozen: Option<FreezeFn>, is_checksummed: bool) -> Self {
        Self { name: type_name::<T>, is_frozen, is_checksummed }
    }
}

/// Whether a type's name shows a cell, a lock or an atomic behind a pointer that clones share.
fn names_shared_state(name: &str, is_shared: bool) -> bool {
    const POINTERS: [&str; 6] =
        ["::sync::Arc<", "::sync::Weak<", "::rc::Rc<", "::rc::Weak<", "::PagedVec<", "&"];
    const MUTABLE: [&str; 5] =
        ["Mutex<", "RwLock<", "core::cell::Cell<", "core::cell::RefCell<", "::atomic::Atomic"];
    let holds_mutable = |part: &str| MUTABLE.iter().any(|word| part.contains(word));
    let mut pointees =
        POINTERS.iter().flat_map(|pointer| name.split(pointer).skip(1)).map(first_type);
    (is_shared && holds_mutable(name)) || pointees.any(holds_mutable)
}

/// The type with which the text begins, up to the comma or the bracket that ends it.
fn first_type(text: &str) -> &str {
    let mut depth = 0;
    let is_end = |character| {
        depth += i32::from(matches!(character, '<' | '(' | '['));
        depth -= i32::from(matches!(character, '>' | ')' | ']'));
        depth < 0 || (depth == 0 && character == ',')
    };
    text.split(is_end).next().unwrap_or(text)
}

/// Says whether one type is frozen.
pub type FreezeFn = fn(&mut Visited) -> bool;

/// For a type that is known to be frozen.
pub(crate) const FROZEN: Option<FreezeFn> = Some(|_| true);

/// A type that is frozen if its parts are.
#[doc(hidden)]
pub trait DeepFreeze {
    fn is_frozen(visited: &mut Visited) -> bool;
}

/// A container whose items are `Copy`. They need not implement [`DeepFreeze`].
pub trait HoldsCopies {}

#[doc(hidden)]
impl Visited {
    /// What a derive calls. Every field is visited, since any may hold shared mutable state.
    pub fn all_fields<T: DeepFreeze + ?Sized>(&mut self, fields: &[FieldType]) -> bool {
        let key = (T::is_frozen as FreezeFn, self.is_shared);
        if self.types.contains(&key) {
            return true;
        }
        self.types.push(key);
        fields.iter().filter(|field| !self.field(field)).count() == 0
    }

    fn field(&mut self, field: &FieldType) -> bool {
        let (name, found_before, met_before) =
            ((field.name)(), self.shared_state, self.types.len());
        let is_shared_state = names_shared_state(name, self.is_shared);
        let is_frozen = field.is_frozen.is_some_and(|is_frozen| is_frozen(self));
        self.shared_state = self.shared_state.or(is_shared_state.then_some(name));
        if !field.is_checksummed {
            // Its types are forgotten too, so that another field of the same type is still judged.
            self.shared_state = found_before;
            self.types.truncate(met_before);
        }
        let is_frozen = is_frozen && !is_shared_state;
        self.unfrozen_part = self.unfrozen_part.or((!is_frozen).then_some(name));
        is_frozen
    }
}

impl<T: DeepFreeze + ?Sized> DeepFreeze for Arc<T> {
    fn is_frozen(visited: &mut Visited) -> bool {
        let was_shared = std::mem::replace(&mut visited.is_shared, true);
        let is_frozen = T::is_frozen(visited);
        visited.is_shared = was_shared;
        is_frozen
    }
}

impl<T: Copy> HoldsCopies for Arc<T> {}

/// Its clones share their items.
impl<T: DeepFreeze> DeepFreeze for PagedVec<T> {
    fn is_frozen(visited: &mut Visited) -> bool {
        Arc::<T>::is_frozen(visited)
    }
}

impl<T: Copy> HoldsCopies for PagedVec<T> {}

/// Declares types that hold nothing that could change.
macro_rules! frozen {
    ($($type:ty),*) => {$(
        impl $crate::ecs::DeepFreeze for $type {
            fn is_frozen(_: &mut $crate::ecs::Visited) -> bool {
                true
            }
        }
    )*};
}

pub(crate) use frozen;

frozen!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64, bool, char);
frozen!(str, &str, String, PathBuf, std::time::Duration, Entity, Stopwatch, Timer);

macro_rules! containers {
    ($([$($item:ident $(: $unsized:tt Sized)?),*; $($more:tt)*] $type:ty;)*) => {$(
        impl<$($item: DeepFreeze $(+ $unsized Sized)?,)* $($more)*> DeepFreeze for $type {
            #[allow(unused_variables, reason = "the empty tuple")]
            fn is_frozen(visited: &mut Visited) -> bool {
                true $(& $item::is_frozen(visited))*
            }
        }

        impl<$($item: Copy,)* $($more)*> HoldsCopies for $type {}
    )*};
}

containers! {
    [T: ?Sized;] Box<T>;
    [T;] [T];
    [T; const N: usize] [T; N];
    [T;] Option<T>;
    [T;] Vec<T>;
    [T;] VecDeque<T>;
    [T;] BinaryHeap<T>;
    [T;] BTreeSet<T>;
    [T; S] HashSet<T, S>;
    [K, V;] BTreeMap<K, V>;
    [K, V; S] HashMap<K, V, S>;
    [T;] IndexSet<T>;
    [K, V;] IndexMap<K, V>;
}

macro_rules! tuple {
    ($($item:ident $index:tt)*) => {
        containers!([$($item),*;] ($($item,)*););
    };
}

for_tuples!(tuple);

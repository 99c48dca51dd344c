//! Finds the leaves in which two values differ, and visits only the parts that do.
//!
//! A *leaf* is a value without parts or, since that is data too, the name of a variant that has some.
//! Fields that are unchecked have none.

use std::borrow::Cow;
use std::fmt::{Display, Write};
use std::ops::ControlFlow;

use rustc_hash::FxHashMap;

use super::value::{Value, doubtful_items};

/// Gets a path, and the leaf at it on each side that has one.
type Visit<'a> = &'a mut dyn FnMut(&str, [Option<&Value>; 2]) -> ControlFlow<()>;

impl Value {
    /// Visits each leaf that differs or that only one side has.
    pub(crate) fn for_each_changed_leaf(
        values: [Option<&Self>; 2],
        visit: &mut dyn FnMut(&str, [Option<&Self>; 2]),
    ) {
        _ = compare(values, &mut String::new(), &mut |path, leaves| {
            visit(path, leaves);
            ControlFlow::Continue(())
        });
    }

    /// The first leaf in which two values differ: its path, and its text on each side that has it.
    pub(crate) fn first_difference(&self, other: &Self) -> Option<(String, [Option<String>; 2])> {
        let mut first = None;
        _ = compare([Some(self), Some(other)], &mut String::new(), &mut |path, leaves| {
            first = Some((path.to_owned(), leaves.map(|leaf| leaf.map(Self::to_string))));
            ControlFlow::Break(())
        });
        first
    }

    /// The number of items, if it is a list.
    fn count(&self) -> Option<usize> {
        match self {
            Self::List(items) => Some(items.len()),
            Self::Large(list) => Some(list.count()),
            _ => None,
        }
    }

    fn item(&self, index: usize) -> Option<Cow<'_, Self>> {
        match self {
            Self::List(items) => items.get(index).map(Cow::Borrowed),
            Self::Large(list) => (index < list.count()).then(|| Cow::Owned(list.item(index))),
            _ => None,
        }
    }

    /// The leaf at its own path.
    fn own_leaf(&self) -> Option<Cow<'_, Self>> {
        match self {
            Self::Variant(name, fields) if !fields.is_empty() => {
                Some(Cow::Owned(Self::Opaque(format!("{name}(..)"))))
            }
            Self::Struct(_, fields) if !fields.is_empty() => None,
            Self::Map(entries) if !entries.is_empty() => None,
            _ if self.count().is_some_and(|count| count > 0) => None,
            _ => Some(Cow::Borrowed(self)),
        }
    }
}

fn compare(values: [Option<&Value>; 2], path: &mut String, visit: Visit<'_>) -> ControlFlow<()> {
    let values = values.map(|value| value.filter(|it| !matches!(it, Value::Unchecked(_))));
    let own = values.map(|value| value?.own_leaf());
    let leaves = own.each_ref().map(Option::as_deref);
    // That a list is no longer empty says less than its new item does, so that comes first.
    let is_replaced = leaves.iter().all(Option::is_some) || values.contains(&None);
    if leaves[0] != leaves[1] && is_replaced {
        visit(path, leaves)?;
    }
    compare_parts(values, path, visit)?;
    if leaves[0] != leaves[1] && !is_replaced {
        visit(path, leaves)?;
    }
    ControlFlow::Continue(())
}

fn compare_parts(
    values: [Option<&Value>; 2],
    path: &mut String,
    visit: Visit<'_>,
) -> ControlFlow<()> {
    let mut part = |name: &dyn Display, parts: [Option<&Value>; 2]| {
        if parts[0] == parts[1] {
            return ControlFlow::Continue(());
        }
        let len = path.len();
        _ = write!(path, "{}{name}", if len == 0 { "" } else { "." });
        let flow = compare(parts, path, visit);
        path.truncate(len);
        flow
    };
    let mut item = |at: usize| {
        let items = values.map(|value| value?.item(at));
        part(&at, items.each_ref().map(Option::as_deref))
    };
    if let [Some(Value::Large(a)), Some(Value::Large(b))] = values {
        return doubtful_items(&**a, &**b).try_for_each(item);
    }
    (0..values.iter().flatten().filter_map(|it| it.count()).max().unwrap_or(0))
        .try_for_each(&mut item)?;

    let [before, after] = values.map(|value| {
        value
            .filter(|it| it.count().is_none())
            .into_iter()
            .flat_map(Value::parts)
            .collect::<Vec<_>>()
    });
    // Nearly always the names are the same, up to some that were added or removed at the end.
    let common = before.iter().zip(&after).take_while(|(a, b)| a.0 == b.0).count();
    (0..common).try_for_each(|at| part(&after[at].0, [Some(before[at].1), Some(after[at].1)]))?;
    let mut unmatched: FxHashMap<_, _> = before[common..].iter().map(|it| (&it.0, it.1)).collect();
    after[common..]
        .iter()
        .try_for_each(|(name, it)| part(name, [unmatched.remove(name), Some(it)]))?;
    let mut removed = before[common..].iter().filter(|(name, _)| unmatched.contains_key(name));
    removed.try_for_each(|(name, it)| part(name, [Some(it), None]))
}

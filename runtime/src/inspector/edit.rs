//! Sets one field from text.
//!
//! No type offers a way to set a field by its name. So the value is encoded as for a save, the field
//! is changed there, and the result is decoded beside the world, where its own `Deserialize` judges
//! it. It replaces the old value only if it differs from it in that field alone.

use super::answer::{NoAnswer, refused};
use super::target::{Target, read_only_reason};
use crate::diagnose::inspect::Place;
use crate::ecs::codec::{Decoder, Encoder, Fault, Tree};
use crate::ecs::{Value, World};

pub(super) fn edit(world: &mut World, target: &Target, text: &str) -> Result<(), NoAnswer> {
    let (place, data) = target.resolve(world)?;
    if let Some(reason) = read_only_reason(&data) {
        return refused(format!("`{}` cannot be edited: {reason}", target.name));
    }
    let Some((old, _)) = place.read(world) else {
        return refused(format!("the entity has no `{}` any more", target.name));
    };
    let unreachable = || {
        refused(format!(
            "this field cannot be edited, since `{}` is not serialized as it is declared",
            target.name
        ))
    };
    let steps = steps_to(&old, &target.field)
        .map_or_else(|| refused("the value has no such field any more"), Ok)?;

    let mut encoder = Encoder::new(Vec::new());
    match place {
        Place::Slot(id) => world.slots()[id].encode(&mut encoder)?,
        Place::Component(entity, type_id) => {
            let (column, row) = world.cell_of(entity, type_id).expect("it was read");
            column.encode_row(row, &mut encoder)?;
        }
    }
    let mut tree = Decoder::new(&encoder.into_bytes(), usize::MAX).tree()?;
    let Some(leaf) = steps.iter().try_fold(&mut tree, descend) else { return unreachable() };
    *leaf = parse(leaf, text)?;
    let mut encoder = Encoder::new(Vec::new());
    encoder.tree(&tree)?;

    let bytes = encoder.into_bytes();
    let decoder = || {
        let mut decoder = Decoder::new(&bytes, usize::MAX);
        decoder.version = data.versions.map_or(1, |versions| versions.current);
        decoder
    };
    let rejected = |fault: Fault| {
        NoAnswer::Refused(format!("`{}` does not accept that: {fault}", target.name))
    };
    let new = match place {
        Place::Slot(id) => world.slots()[id].decode(&mut decoder()).map_err(rejected)?.describe(),
        Place::Component(..) => {
            data.new_column().decode(1, &mut decoder()).map_err(rejected)?.describe(0)
        }
    };
    if !differs_only_in(&old, &new, &steps) {
        return unreachable();
    }
    match place {
        Place::Slot(id) => world.overwrite_slot(id, &mut decoder())?,
        Place::Component(entity, type_id) => {
            world.overwrite_component(entity, world.storage().types.id(type_id), &mut decoder())?;
        }
    }
    world.rebuild_derived();
    Ok(())
}

/// One step of a path: the value that it is taken in, and the position and the name of the part.
type PathSegment<'a> = (&'a Value, usize, String);

fn steps_to<'a>(value: &'a Value, path: &str) -> Option<Vec<PathSegment<'a>>> {
    if path.is_empty() {
        return Some(Vec::new());
    }
    value.parts().enumerate().find_map(|(at, (name, part))| {
        let rest = match path.strip_prefix(&name)? {
            "" => "",
            rest => rest.strip_prefix('.')?,
        };
        let mut steps = steps_to(part, rest)?;
        steps.insert(0, (value.unwrapped(), at, name));
        Some(steps)
    })
}

/// Takes a step in the encoded value, which has no trace of a newtype, and wraps a variant's fields.
fn descend<'t>(
    mut tree: &'t mut Tree,
    (value, at, name): &PathSegment<'_>,
) -> Option<&'t mut Tree> {
    if let Value::Variant(..) = value {
        tree = match tree {
            Tree::Some(inner) => inner,
            Tree::Record(fields) => &mut fields.first_mut()?.1,
            _ => return None,
        };
    }
    let is_newtype = matches!(value, Value::Struct(_, fields) | Value::Variant(_, fields) if fields.len() == 1 && name == "0");
    let is_tuple = matches!(value, Value::Struct(own, _) if own.is_empty());
    if is_newtype && !is_tuple {
        return Some(tree);
    }
    match tree {
        Tree::List(items) => items.get_mut(*at),
        Tree::Record(fields) => {
            let named = fields.iter().position(|(own, _)| own == name);
            Some(&mut fields.get_mut(named.unwrap_or(*at))?.1)
        }
        Tree::Map(entries) => {
            let entry = entries
                .iter_mut()
                .find(|(key, _)| Value::of_tree(key.clone()).to_string() == *name);
            entry.map(|(_, value)| value)
        }
        _ => None,
    }
}

/// Reads text as a value of the same kind as `old`.
fn parse(old: &Tree, text: &str) -> Result<Tree, NoAnswer> {
    let word = text.trim();
    // A number that is pasted from elsewhere may have a typographic minus, or digits in groups.
    let number = word.replace('\u{2212}', "-").replace('_', "");
    let is_infinite = |float: f64| float.is_infinite() && !number.to_lowercase().contains("inf");
    let (parsed, wanted) = match old {
        Tree::Text(_) => return Ok(Tree::Text(text.to_owned())),
        Tree::Name(_) => return Ok(Tree::Name(word.to_owned())),
        Tree::Bool(_) => (word.to_lowercase().parse().ok().map(Tree::Bool), "`true` or `false`"),
        Tree::Natural(_) | Tree::Negative(_) => {
            let negative = || number.parse().ok().map(Tree::Negative);
            (
                number.parse().ok().map(Tree::Natural).or_else(negative),
                "a whole number, such as -12",
            )
        }
        Tree::F32(_) => {
            let float = number.parse().ok().filter(|&it: &f32| !is_infinite(it.into()));
            (float.map(Tree::F32), "a number that fits an `f32`, such as -1.5")
        }
        Tree::F64(_) => {
            let float = number.parse().ok().filter(|&it| !is_infinite(it));
            (float.map(Tree::F64), "a number that fits an `f64`, such as -1.5")
        }
        _ => return refused("only a number, a `bool`, a string or a plain variant can be edited"),
    };
    parsed.map_or_else(|| refused(format!("`{word}` is not {wanted}")), Ok)
}

fn differs_only_in(old: &Value, new: &Value, steps: &[PathSegment<'_>]) -> bool {
    let Some(((_, _, changed), rest)) = steps.split_first() else { return true };
    old.parts().count() == new.parts().count()
        && old.parts().zip(new.parts()).all(|((name, old), (new_name, new))| {
            name == new_name
                && if name == *changed { differs_only_in(old, new, rest) } else { old == new }
        })
}

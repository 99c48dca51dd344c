//! The hierarchy in a save: a list of children, each with its parent.

use rustc_hash::FxHashMap;

use super::children::Children;
use super::hierarchy::Hierarchy;
use super::index::Links;
use crate::ecs::codec::{Decoder, Fault};
use crate::ecs::data::{Codec, Saved};
use crate::ecs::entity::{Entity, PerRealm, Realm};
use crate::ecs::world::World;

impl Saved for Hierarchy {
    const CODEC: Option<Codec<Self>> = Codec::new(
        |this, encoder| {
            let lives = |entity: Entity| encoder.living.get(entity).is_some();
            let links = in_saved_order(this.links(Realm::Simulation));
            encoder.write(&links.filter(|link| lives(link.0) && lives(link.1)).collect::<Vec<_>>())
        },
        |decoder| Ok(Self::new(PerRealm([decoder.list(read_links)?, Children::default()]))),
    );
}

/// The links in the order of the children's ids, except that siblings trade places so as to come in
/// the order of attachment. A load attaches them in the order of the list.
fn in_saved_order(links: &Links) -> impl Iterator<Item = (Entity, Entity)> {
    // By the parent, the siblings that are still to be listed. An only child needs no entry.
    let mut unlisted = FxHashMap::default();
    links.by_source().map(move |(child, parent)| {
        if links.sources(parent).eq([child]) {
            return (child, parent);
        }
        let siblings = unlisted.entry(parent).or_insert_with(|| links.sources(parent));
        (siblings.next().expect("it lists every child"), parent)
    })
}

fn read_links(decoder: &mut Decoder<'_>) -> Result<Children, Fault> {
    let mut children = Children::default();
    while decoder.has_more() {
        decoder.spend::<(Entity, Entity)>(2)?;
        let (child, parent) = decoder.list(|link| Ok((link.living()?, link.living()?)))?;
        if children.links.target(child).is_some() {
            return Err(Fault::corrupt(format_args!("entity {child:?} has two parents")));
        }
        children.attach(child, parent, None);
    }
    // No way down from a root leads into a loop, so any link that is not reached belongs to one.
    let links = &children.links;
    let roots = links.nodes().filter(|(_, node)| node.target.is_none());
    if roots.flat_map(|(root, _)| links.descendants(root)).count() < links.len() {
        return Err(Fault::corrupt("an entity is its own ancestor"));
    }
    Ok(children)
}

impl World {
    /// Despawns the display entities whose parent is of the simulation.
    pub(in crate::ecs::world) fn despawn_display_children(&mut self) {
        let hierarchy = self.hierarchy();
        let parents = hierarchy.links(Realm::Display).nodes().filter(|it| !it.0.is_display());
        let children = parents.flat_map(|(parent, _)| hierarchy.display_children(parent));
        for child in children.collect::<Vec<_>>() {
            self.despawn_tree(child);
        }
    }
}

//! Relations: components that point at another entity, with an index of who points at whom.
//!
//! The component decides what the target is, and [`Related`] adds only the order of linking.
//! The world calls this module through
//! [`RelationCallbacks`](crate::ecs::world::RelationCallbacks) whenever a link may have changed.

mod upkeep;

use std::fmt;
use std::hash::Hasher;
use std::marker::PhantomData;

use crate::ecs::data::{
    AsSingleton, CloneFns, Component, Data, Declaration, Descriptor, FROZEN, Saved, Singleton,
    StateVTable, Value, describe_impls, label,
};
use crate::ecs::entity::{Entity, PerRealm, Realm};
use crate::ecs::world::Links;

/// A component that links its entity, the *source*, to a *target*. `#[component(relation)]`
/// implements it; see [`Related`].
///
/// A link is changed by `insert`, which keeps the index true. So it cannot be borrowed mutably:
///
/// ```compile_fail,E0080
/// # use tickwork::prelude::*;
/// #[derive(Component)]
/// #[component(relation)]
/// struct Targets(Entity);
///
/// let mut world = World::new();
/// let archer = world.spawn(());
/// world.get_mut::<Targets>(archer);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a relation",
    label = "not a relation",
    note = "put `#[derive(Component)]` and `#[component(relation)]` on its declaration"
)]
pub trait Relation: Component {
    /// Whether it has `on_target_despawn = despawn`.
    #[doc(hidden)]
    const DESPAWNS_WITH_TARGET: bool;

    /// The entity that it points at.
    fn target(&self) -> Entity;

    /// Points it at another entity, as a clone needs for a link within the cloned tree.
    #[doc(hidden)]
    fn set_target(&mut self, target: Entity);
}

/// What the field of a relation can be. It exists for its error message.
#[diagnostic::on_unimplemented(
    message = "a relation's target is an `Entity`, and this field has the type `{Self}`",
    label = "not an `Entity`",
    note = "write it as in `struct OwnedBy(Entity);`, and remove the component when there is no target"
)]
pub trait RelationTarget {
    /// Itself.
    fn entity(&self) -> Entity;

    /// Becomes `entity`.
    fn set(&mut self, entity: Entity);
}

#[diagnostic::do_not_recommend]
impl RelationTarget for Entity {
    #[inline]
    fn entity(&self) -> Entity {
        *self
    }

    fn set(&mut self, entity: Entity) {
        *self = entity;
    }
}

/// Which entities point at which through the relation `R`: a singleton that any system can read.
///
/// ```
/// # use tickwork::{Related, prelude::*};
/// #[derive(Component, Clone)]
/// #[component(relation, on_target_despawn = despawn)]
/// struct OwnedBy(Entity);
///
/// let mut world = World::new();
/// let hero = world.spawn(());
/// let (sword, shield) = (world.spawn(OwnedBy(hero)), world.spawn(OwnedBy(hero)));
/// assert!(world.singleton::<Related<OwnedBy>>().sources(hero).eq([sword, shield]));
///
/// world.despawn(hero)?;
/// assert!(world.is_empty());
/// # Ok::<(), tickwork::DeadEntity>(())
/// ```
pub struct Related<R> {
    /// By the realm of the source.
    indexes: PerRealm<Links<true>>,
    relation: PhantomData<fn() -> R>,
}

impl<R> Related<R> {
    /// The entities that point at `target`, in the order in which they were linked. The display
    /// entities that point at a simulation entity are left out, so that no tick can depend on them.
    #[inline]
    pub fn sources(&self, target: Entity) -> impl Iterator<Item = Entity> {
        self.indexes[target.realm()].sources(target)
    }

    /// The display entities that point at `target`. It is for the frame phases alone.
    pub fn display_sources(&self, target: Entity) -> impl Iterator<Item = Entity> {
        self.indexes[Realm::Display].sources(target)
    }

    fn new(indexes: PerRealm<Links<true>>) -> Self {
        Self { indexes, relation: PhantomData }
    }

    fn copy_simulation(&mut self, source: &Self) {
        self.indexes[Realm::Simulation].copy_from(&source.indexes[Realm::Simulation]);
    }
}

impl<R: Relation> Singleton for Related<R> {}

impl<R: Relation> Data for Related<R> {
    type DeclaredAs = AsSingleton;
    const DESCRIPTOR: Descriptor<Self> = {
        let mut vtable = StateVTable::with_checksum(|this: &Self, sum| {
            sum.write_u64(this.indexes[Realm::Simulation].checksum());
        });
        // Snapshots leave the links of display entities alone, in both directions.
        vtable.clone_fns =
            Some(CloneFns { clone_from: Self::copy_simulation, ..CloneFns::NEW.unwrap() });
        let vtable =
            vtable.rewind(Self::copy_simulation).frozen_if(FROZEN).saved(Self::CODEC).described();
        let declaration = Declaration::wrapping("Related", R::DESCRIPTOR.info.key, label::<R>);
        Descriptor::singleton(declaration, vtable)
            .shared()
            .transient_with(&R::DESCRIPTOR)
            .default(Some(|| Self::new(PerRealm::default())))
            .lazy()
    };
}

describe_impls! {
    // From each target of the simulation to its sources, in the order in which they were linked.
    [R] Related<R>: |this| {
        let pairs: Vec<_> = this.indexes[Realm::Simulation].by_target().collect();
        let lists = pairs.chunk_by(|a, b| a.1 == b.1).map(|links| {
            let sources = links.iter().map(|&(source, _)| Value::Entity(source));
            (Value::Entity(links[0].1), Value::List(sources.collect()))
        });
        Value::Map(lists.collect())
    };
}

impl<R> Clone for Related<R> {
    fn clone(&self) -> Self {
        Self::new(self.indexes.clone())
    }
}

impl<R> fmt::Debug for Related<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Related ")?;
        f.debug_map().entries(self.indexes.0.iter().flat_map(Links::by_target)).finish()
    }
}

#[cfg(feature = "serde")]
mod saved {
    use super::{Entity, Links, PerRealm, Realm, Related, Saved};
    use crate::ecs::codec::{Decoder, Fault};
    use crate::ecs::data::Codec;

    impl<R> Saved for Related<R> {
        const CODEC: Option<Codec<Self>> = Codec::new(
            |this, encoder| {
                let lives = |entity: Entity| encoder.living.get(entity).is_some();
                let links = this.indexes[Realm::Simulation].by_target();
                let links: Vec<_> = links.filter(|link| lives(link.0) && lives(link.1)).collect();
                encoder.write(&links)
            },
            |decoder| Ok(Self::new(PerRealm([decoder.list(read_links)?, Links::default()]))),
        );
    }

    fn read_links(decoder: &mut Decoder<'_>) -> Result<Links<true>, Fault> {
        let mut index = Links::default();
        while decoder.has_more() {
            let (source, target) = decoder.list(|link| Ok((link.living()?, link.living()?)))?;
            if index.target(source).is_some() {
                return Err(Fault::corrupt(format_args!("entity {source:?} has two targets")));
            }
            decoder.spend::<u8>(index.bytes_for(source, target))?;
            index.link(source, target, None);
        }
        Ok(index)
    }
}

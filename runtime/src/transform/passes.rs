//! The three passes of interpolation, for any one interpolated component.

use std::any::TypeId;
use std::mem;

use tickwork_macros::Component;

use super::kernel::{Blend, copy_to_prev};
use super::{Lerp, LocalTransform, Prev, PrevTransform, Render, RenderTransform};
use crate::access::DataKind;
use crate::data::{Component, Declaration, Descriptor, StateVTable};
use crate::entity::Entity;
use crate::query::{Term, With, Without};
use crate::storage::{DataType, MatchedTables, RollbackPolicy};
use crate::world::{Interpolation, Slot, SlotKey, SlotMeta, World};

/// A component that is interpolated: `LocalTransform`, or any that implements [`Lerp`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not interpolated",
    note = "only `LocalTransform`, and components that derive or implement `Lerp`, are"
)]
pub trait Interpolated: Passes {}

impl<T: Passes> Interpolated for T {}

/// How a component is copied and interpolated. It seals [`Interpolated`]: no other crate can name it.
pub trait Passes: Component + Clone {
    type Prev: Component;
    type Render: Component;
    const PASSES: &'static Interpolation = &Interpolation {
        source: TypeId::of::<Self>(),
        types: || {
            [DataType::of::<Self>(), DataType::of::<Self::Prev>(), DataType::of::<Self::Render>()]
        },
        ensure_copies: ensure_copies::<Self>,
        copy_prev: copy_prev::<Self>,
        interpolate: interpolate::<Self>,
    };

    fn to_prev(&self) -> Self::Prev;
    fn to_render(&self) -> Self::Render;

    fn copy_to_prev(prev: &mut [Self::Prev], present: &[Self]) {
        prev.iter_mut().zip(present).for_each(|(prev, present)| *prev = present.to_prev());
    }

    /// The function that interpolates each chunk of a frame.
    #[expect(clippy::type_complexity, reason = "an `impl Fn` cannot have an alias")]
    fn blender(alpha: f32) -> impl Fn(&[Self::Prev], &[Self], &mut [Self::Render]);
}

impl Passes for LocalTransform {
    type Prev = PrevTransform;
    type Render = RenderTransform;

    #[inline]
    fn to_prev(&self) -> PrevTransform {
        self.into()
    }

    #[inline]
    fn to_render(&self) -> RenderTransform {
        self.into()
    }

    fn copy_to_prev(prev: &mut [PrevTransform], present: &[Self]) {
        copy_to_prev(prev, present);
    }

    fn blender(alpha: f32) -> impl Fn(&[PrevTransform], &[Self], &mut [RenderTransform]) {
        let blend = Blend::new(alpha);
        move |prev, local, render| blend.apply(prev, local, render)
    }
}

impl<T: Component + Lerp> Passes for T {
    type Prev = Prev<T>;
    type Render = Render<T>;

    fn to_prev(&self) -> Prev<T> {
        Prev::new(self.clone())
    }

    fn to_render(&self) -> Render<T> {
        Render::new(self.clone())
    }

    fn blender(alpha: f32) -> impl Fn(&[Prev<T>], &[T], &mut [Render<T>]) {
        move |prev, present, render| {
            for ((prev, present), render) in prev.iter().zip(present).zip(render) {
                **render = T::interpolate(prev, present, alpha);
            }
        }
    }
}

/// Draws an entity exactly where the last tick left it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NoInterpolation;

/// The tables that each pass of one type visits, so that the other tables cost it nothing.
#[derive(Default)]
struct PassCache {
    orphaned: MatchedTables,
    without_prev: MatchedTables,
    without_render: MatchedTables,
    with_prev: MatchedTables,
    with_both: MatchedTables,
    found: Vec<Entity>,
}

/// Takes the cache of `T` out of its slot for the pass, so that both it and the world can be `&mut`.
fn with_cache<T: Passes>(world: &mut World, pass: impl FnOnce(&mut World, &mut PassCache)) {
    let key = SlotKey::singleton::<(PassCache, T)>();
    let slot = world.slots.find_or_add(
        SlotMeta { key, owner: None, policy: RollbackPolicy::Transient },
        || {
            <(&T, &T::Prev, &T::Render, &NoInterpolation)>::register(&mut world.storage);
            let declaration = Declaration::private("Memory");
            let descriptor =
                Descriptor::new(DataKind::Singleton, declaration, StateVTable::NOTHING);
            Slot::new::<Option<Box<PassCache>>>(&descriptor.sent().default(Some(|| None)))
        },
    );
    let mut cache: Box<PassCache> =
        mem::take(world.slot_mut::<Option<_>>(slot)).unwrap_or_default();
    pass(world, &mut cache);
    *world.slot_mut(slot) = Some(cache);
}

fn ensure_copies<T: Passes>(world: &mut World) {
    with_cache::<T>(world, |world, cache| {
        let PassCache { orphaned, without_prev, without_render, found, .. } = cache;
        if [&*orphaned, without_prev, without_render].iter().all(|it| it.is_none(&world.storage)) {
            return;
        }
        found.extend(world.query_cached::<Entity, (With<T::Prev>, Without<T>)>(orphaned));
        for entity in found.drain(..) {
            _ = (world.remove::<T::Prev>(entity), world.remove::<T::Render>(entity));
        }
        found.extend(world.query_cached::<Entity, (With<T>, Without<T::Prev>)>(without_prev));
        found.extend(
            world.query_cached::<Entity, (With<T>, With<T::Prev>, Without<T::Render>)>(
                without_render,
            ),
        );
        found.drain(..).for_each(|entity| complete::<T>(world, entity));
        found.shrink_to(1024);
    });
}

/// Gives an entity whichever copies it lacks, in one move.
fn complete<T: Passes>(world: &mut World, entity: Entity) {
    let value: &T = world.get(entity).expect("it was just found");
    let inserted = match (world.get::<T::Prev>(entity), world.get::<T::Render>(entity)) {
        (None, None) => world.insert(entity, (value.to_prev(), value.to_render())),
        (None, Some(_)) => world.insert(entity, value.to_prev()),
        (Some(_), _) => world.insert(entity, value.to_render()),
    };
    inserted.expect("it was just found");
}

fn copy_prev<T: Passes>(world: &mut World) {
    with_cache::<T>(world, |world, cache| {
        for (prev, present) in
            world.query_cached::<(&mut T::Prev, &T), ()>(&mut cache.with_prev).chunks()
        {
            T::copy_to_prev(prev, present);
        }
    });
}

/// With no `alpha`, everything is drawn where the last tick left it.
fn interpolate<T: Passes>(world: &mut World, alpha: Option<f32>) {
    type Drawn<'a, T> = (
        Entity,
        &'a <T as Passes>::Prev,
        &'a T,
        &'a mut <T as Passes>::Render,
        Option<&'a NoInterpolation>,
    );

    let blend = alpha.map(T::blender);
    with_cache::<T>(world, |world, cache| {
        for chunk in world.query_cached::<Drawn<'_, T>, ()>(&mut cache.with_both).chunks() {
            let (entities, prev, present, render, opted_out) = chunk;
            // A display entity moves once a frame, so there is nothing between its positions.
            match blend.as_ref().filter(|_| opted_out.is_none() && !entities[0].is_display()) {
                Some(blend) => blend(prev, present, render),
                None => render
                    .iter_mut()
                    .zip(present)
                    .for_each(|(render, present)| *render = present.to_render()),
            }
        }
    });
}

//! The three passes of interpolation, for any one interpolated component.

use std::mem;

use tickwork_macros::Component;

use super::kernel::{Blend, copy_to_prev};
use super::{Lerp, LocalTransform, Prev, PrevTransform, Render, RenderTransform};
use crate::access::{Kind, Role};
use crate::data::{About, Component, Declaration, Keeping};
use crate::entity::Entity;
use crate::query::{Term, With, Without};
#[cfg(feature = "serde")]
use crate::storage::ComponentType;
use crate::storage::Matched;
use crate::world::{Slot, SlotKey, Standing, Tenancy, World};

/// A component that is interpolated: `LocalTransform`, or any that implements [`Lerp`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not interpolated",
    note = "only `LocalTransform`, and components that derive or implement `Lerp`, are"
)]
pub trait Interpolated: Passes {}

impl<T: Passes> Interpolated for T {}

/// It cannot be named outside this crate.
pub trait Passes: Component + Clone {
    type Prev: Component;
    type Render: Component;
    const MIRRORED: bool = false;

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
    const MIRRORED: bool = true;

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

/// The behaviour of an interpolated component.
#[derive(Debug)]
pub struct Interpolation {
    pub(super) mirrored: bool,
    pub(super) ensure: fn(&mut World),
    pub(super) copy_prev: fn(&mut World),
    pub(super) interpolate: fn(&mut World, Option<f32>),
    #[cfg(feature = "serde")]
    pub(crate) copies: fn() -> [ComponentType; 2],
}

impl Interpolation {
    pub(crate) const fn of<T: Interpolated>() -> Self {
        Self {
            mirrored: T::MIRRORED,
            ensure: ensure::<T>,
            copy_prev: copy_prev::<T>,
            interpolate: interpolate::<T>,
            #[cfg(feature = "serde")]
            copies: || [ComponentType::of::<T::Prev>(), ComponentType::of::<T::Render>()],
        }
    }

    /// Calls `pass` for each interpolated type that the world has met, in the order of their names.
    pub(super) fn each(world: &mut World, pass: impl Fn(&Self, &mut World)) {
        let mut index = 0;
        while let Some(behaviour) = world.storage.behaviour(index) {
            if let Some(interpolation) = behaviour.downcast_ref() {
                pass(interpolation, world);
            }
            index += 1;
        }
    }
}

#[doc(hidden)]
impl<T: 'static> About<T> {
    #[must_use]
    pub const fn interpolated(self, interpolation: Option<&'static Interpolation>) -> Self {
        match interpolation {
            Some(interpolation) => self.role(Role::Source).behaviour(interpolation),
            None => self,
        }
    }

    pub(super) const fn mirrored(mut self) -> Self {
        self.facts.mirrored = true;
        self
    }
}

/// What the passes of one type remember, so that a table that they skip costs nothing.
#[derive(Default)]
struct Memory {
    orphaned: Matched,
    without_prev: Matched,
    without_render: Matched,
    with_prev: Matched,
    with_both: Matched,
    found: Vec<Entity>,
}

/// Lends a pass the memory of `T` beside the world.
fn remembering<T: Passes>(world: &mut World, pass: impl FnOnce(&mut World, &mut Memory)) {
    let key = SlotKey::singleton::<(Memory, T)>();
    let slot = world.slots.find_or_add(
        Tenancy { key, owner: None, standing: Standing::Transient },
        || {
            <(&T::Prev, &T::Render, &NoInterpolation)>::register(&mut world.storage);
            let declaration = Declaration::private("Memory");
            let about = About::new(Kind::Singleton, declaration, Keeping::NOTHING);
            Slot::new::<Option<Box<Memory>>>(&about.sent().default(Some(|| None)))
        },
    );
    let mut memory: Box<Memory> = mem::take(world.filled::<Option<_>>(slot)).unwrap_or_default();
    pass(world, &mut memory);
    *world.filled(slot) = Some(memory);
}

fn ensure<T: Passes>(world: &mut World) {
    remembering::<T>(world, |world, memory| {
        let Memory { orphaned, without_prev, without_render, found, .. } = memory;
        if [&*orphaned, without_prev, without_render].iter().all(|it| it.is_none(&world.storage)) {
            return;
        }
        found.extend(world.query_again::<Entity, (With<T::Prev>, Without<T>)>(orphaned));
        for entity in found.drain(..) {
            _ = (world.remove::<T::Prev>(entity), world.remove::<T::Render>(entity));
        }
        found.extend(world.query_again::<Entity, (With<T>, Without<T::Prev>)>(without_prev));
        found.extend(
            world.query_again::<Entity, (With<T>, With<T::Prev>, Without<T::Render>)>(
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
    remembering::<T>(world, |world, memory| {
        for (prev, present) in
            world.query_again::<(&mut T::Prev, &T), ()>(&mut memory.with_prev).chunks()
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
    remembering::<T>(world, |world, memory| {
        for chunk in world.query_again::<Drawn<'_, T>, ()>(&mut memory.with_both).chunks() {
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

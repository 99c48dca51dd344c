//! Asks whether a type has a trait, without an error if it has not.
//!
//! An inherent constant wins over a trait's constant of the same name, but only where its bounds
//! hold. So `Probe::<T>::X` finds the answer below if it can, and otherwise the fallback. That is
//! how a `Clone` type needs no marking, and how a wrong type gives one error, in our own words.

use std::fmt::Debug;
use std::hash::Hash;
use std::marker::PhantomData;

use super::outcome::Returnable;
#[cfg(feature = "serde")]
use crate::ecs::PagedVec;
use crate::ecs::registration::Registration;
use crate::ecs::{
    Bundle, Checksum, ChecksumFn, Checksummer, CloneFns, Codec, Commands, Component, Data,
    DataKind, DataType, Declared, DeepFreeze, Describe, DescribeFn, EVENT_ADVICE, Entity,
    ErasedFilter, EventReader, EventWriter, Extension, FROZEN, Filter, FreezeFn, HoldsCopies,
    Invalid, Local, Or, ParallelCommands, Param, ParamInfo, ParamKind, Parts, Query, Related,
    Singleton, ThreadSafe, Value, Visited, Watch, With, Without, World,
};
use crate::ecs::{IsSystem, generic::GenericSystem};
use crate::game::nearby::Nearby;
use crate::game::state::State;
use crate::game::transform::{Compose, Composition, Interpolated, Interpolation, Prev, Render};
use crate::order::{NodeRef, Ordered};

pub struct Probe<T: ?Sized>(PhantomData<T>);

/// Makes a probe ask about `T` itself. A probe of `&mut Local<T>` asks about the `Local`.
pub struct Own<T>(PhantomData<T>);

/// The type whose values a probe's subject would store.
pub trait Subject {
    type Stored;
}

impl<T> Subject for Own<T> {
    type Stored = T;
}

impl<T> Subject for &mut Local<T> {
    type Stored = Local<T>;
}

impl<S: Subject<Stored: Clone>> Probe<S> {
    pub const CLONE: Option<CloneFns<S::Stored>> = CloneFns::NEW;
}

impl<S: Subject<Stored: Checksum>> Probe<S> {
    pub const CHECKSUM: Option<ChecksumFn<S::Stored>> = Some(Checksum::checksum);
}

impl<S: Subject<Stored: Hash>> Probe<S> {
    pub const HASH: Option<ChecksumFn<S::Stored>> = Some(Checksummer::by_hash);
    pub const SHOW_HASH: Option<DescribeFn<S::Stored>> = Some(Value::by_hash);
}

impl<S: Subject<Stored: Describe>> Probe<S> {
    pub const DESCRIBE: Option<DescribeFn<S::Stored>> = Some(Describe::describe);
}

impl<S: Subject<Stored: Debug>> Probe<S> {
    pub const SHOW_DEBUG: Option<DescribeFn<S::Stored>> = Some(Value::by_debug);
}

#[cfg(feature = "serde")]
impl<S: Subject<Stored: serde::Serialize>> Probe<S> {
    pub const SERIALIZE: Option<ChecksumFn<S::Stored>> = Some(Checksummer::by_serde);
    pub const SHOW_SERIALIZED: Option<DescribeFn<S::Stored>> = Some(Value::by_serde);
}

#[cfg(feature = "serde")]
impl<T: serde::Serialize + Send + Sync + 'static> Probe<Own<PagedVec<T>>> {
    pub const SHOW_PAGES: Option<DescribeFn<PagedVec<T>>> = Some(Value::pages_by_serde);
}

#[cfg(feature = "serde")]
impl<T: serde::Serialize + serde::de::DeserializeOwned> Probe<Own<T>> {
    pub const CODEC: Option<Codec<T>> = Codec::SERDE;
}

/// A probe is blind to a bound such as `'de: 'static`. Asked whether a `&'static str` is
/// `DeserializeOwned`, it would answer yes and then fail to compile.
#[cfg(feature = "serde")]
impl<T: serde::Serialize + serde::Deserialize<'static>> Probe<&mut Local<T>> {
    pub const CODEC: Option<Codec<Local<T>>> = Codec::SERDE_IF_OWNED;
}

#[cfg(feature = "serde")]
impl<T: serde::Serialize + serde::Deserialize<'static>> Probe<T> {
    pub const IS_SAVEABLE: bool = true;
}

impl<T: Copy> Probe<T> {
    pub const IS_COPY: Option<FreezeFn> = FROZEN;
}

impl<T: HoldsCopies + ?Sized> Probe<T> {
    pub const HOLDS_COPIES: Option<FreezeFn> = FROZEN;
}

impl<T: DeepFreeze + ?Sized> Probe<T> {
    pub const DEEP_FREEZE: Option<FreezeFn> = Some(T::is_frozen);
}

impl<T: Copy> HoldsCopies for Own<T> {}

impl<T: Copy> HoldsCopies for &mut Local<T> {}

impl<T: DeepFreeze> DeepFreeze for Own<T> {
    fn is_frozen(visited: &mut Visited) -> bool {
        T::is_frozen(visited)
    }
}

impl<T: DeepFreeze> DeepFreeze for &mut Local<T> {
    fn is_frozen(visited: &mut Visited) -> bool {
        T::is_frozen(visited)
    }
}

/// A trait, so that a derived `default`, which is `#[inline]`, is compiled once, beside its type.
trait MakeDefault: Default {
    fn make_default() -> Self {
        Self::default()
    }
}

impl<T: Default> MakeDefault for T {}

impl<T: Default> Probe<T> {
    pub const DEFAULT: Option<fn() -> T> = Some(T::make_default);
    pub const HAS_DEFAULT: bool = true;
}

impl<T: Send> Probe<T> {
    pub const SEND: Option<ThreadSafe<T, false>> = ThreadSafe::SEND;
}

impl<T: Sync> Probe<T> {
    pub const SYNC: Option<ThreadSafe<T, true>> = ThreadSafe::SYNC;
}

/// The fallbacks whose type mentions the stored type.
pub trait Lacks<T> {
    const CLONE: Option<CloneFns<T>> = None;
    const CHECKSUM: Option<ChecksumFn<T>> = None;
    const HASH: Option<ChecksumFn<T>> = None;
    const SERIALIZE: Option<ChecksumFn<T>> = None;
    const CODEC: Option<Codec<T>> = None;
    const DESCRIBE: Option<DescribeFn<T>> = None;
    const SHOW_PAGES: Option<DescribeFn<T>> = None;
    const SHOW_SERIALIZED: Option<DescribeFn<T>> = None;
    const SHOW_DEBUG: Option<DescribeFn<T>> = None;
    const SHOW_HASH: Option<DescribeFn<T>> = None;
    const DEFAULT: Option<fn() -> T> = None;
    const SEND: Option<ThreadSafe<T, false>> = None;
    const SYNC: Option<ThreadSafe<T, true>> = None;
}

impl<S: ?Sized, T> Lacks<T> for Probe<S> {}

impl<T: Interpolated> Probe<T> {
    pub const INTERPOLATION: Option<&'static Interpolation> = Some(&Interpolation::of::<T>());
}

impl<T: Compose> Probe<T> {
    pub const COMPOSITION: Option<&'static Composition> = Some(&Composition::of::<T>());
}

impl<T: Ordered> Probe<(T,)> {
    pub const NODE: NodeRef = T::NODE;
}

#[cfg(feature = "prefab")]
impl<T: Component + Clone + serde::de::DeserializeOwned> Probe<T> {
    pub const PARSER: Option<Extension> = Some(&crate::prefab::parser::<T, T>());
}

impl<T: IsSystem> Probe<T> {
    pub const IS_SYSTEM: bool = true;
}

impl<T: GenericSystem> Probe<T> {
    pub const ARITY: usize = T::ARITY;
    pub const GENERIC: NodeRef = T::NODE;
}

impl<T: Singleton> Probe<T> {
    pub const AS_SINGLETON: Option<Registration> = Some(Registration::singleton::<T>(""));
}

impl<T: Component> Probe<T> {
    pub const AS_COMPONENT: Option<Registration> = Some(Registration::component::<T>(""));
    pub const COMPONENT: Option<DataType> = Some(DataType::of::<T>());
    pub const ADDITIONS: Option<Watch> = Some(Watch::added::<T>());
}

impl<T: Component + Clone + PartialEq> Probe<T> {
    pub const CHANGES: Option<Watch> = Some(Watch::changed::<T>());
}

impl<F: Filter> Probe<F> {
    pub const FILTER: Option<ErasedFilter> = Some(ErasedFilter::of::<F>());
}

impl<B: Bundle> Probe<B> {
    pub const IS_BUNDLE: bool = true;

    #[inline]
    pub fn into_parts(bundle: B) -> impl Parts {
        bundle.into_parts()
    }
}

impl<T: Returnable> Probe<T> {
    pub const IS_RETURNABLE: bool = true;
}

impl<P: Param> Probe<P> {
    pub const IS_PARAM: bool = true;
    pub const INFO: ParamInfo = P::INFO;
    pub const PARAM: Declared<P> = Declared::NEW;
}

impl<T: NearMiss> Probe<T> {
    pub const ADVICE: Option<&'static str> = Some(T::ADVICE);
}

/// The other fallbacks.
pub trait Unknown {
    const HAS_DEFAULT: bool = false;
    const IS_SAVEABLE: bool = false;
    const IS_COPY: Option<FreezeFn> = None;
    const HOLDS_COPIES: Option<FreezeFn> = None;
    const DEEP_FREEZE: Option<FreezeFn> = None;
    const INTERPOLATION: Option<&'static Interpolation> = None;
    const COMPOSITION: Option<&'static Composition> = None;
    const NODE: NodeRef = NodeRef::unfit();
    const COMPONENT: Option<DataType> = None;
    const ADDITIONS: Option<Watch> = None;
    const CHANGES: Option<Watch> = None;
    const FILTER: Option<ErasedFilter> = None;
    const PARSER: Option<Extension> = None;
    const IS_SYSTEM: bool = false;
    const ARITY: usize = 0;
    const GENERIC: NodeRef = NodeRef::unknown();
    const AS_SINGLETON: Option<Registration> = None;
    const AS_COMPONENT: Option<Registration> = None;
    const IS_BUNDLE: bool = false;
    const IS_PARAM: bool = false;
    const IS_RETURNABLE: bool = false;
    const INFO: ParamInfo = ParamInfo::bare(ParamKind::Invalid);
    const ADVICE: Option<&'static str> = None;

    fn into_parts<T>(_: T) {}
}

impl<T: ?Sized> Unknown for Probe<T> {}

pub trait NotParam<T: 'static> {
    const PARAM: Declared<Invalid<T>> = Declared::NEW;
}

impl<T: 'static> NotParam<T> for Probe<T> {}

/// A type that is often mistaken for a parameter, with the advice that the error then gives.
pub trait NearMiss {
    const ADVICE: &'static str;
}

macro_rules! near_misses {
    ($($advice:literal: $([$($generics:tt)*] $type:ty),+;)*) => {$($(
        impl<$($generics)*> NearMiss for $type {
            const ADVICE: &'static str = $advice;
        }
    )+)*};
}

impl<T: Data> NearMiss for T {
    const ADVICE: &'static str = match T::DESCRIPTOR.info.kind {
        DataKind::Event => EVENT_ADVICE,
        DataKind::Component | DataKind::Singleton => {
            "the world keeps the value, so take it by reference: with `&` to read it, or `&mut` to write it"
        }
    };
}

near_misses! {
    "the world keeps the value, so write `Option<&_>` to read it, or `Option<&mut _>` to write it":
        [T: Data] Option<T>;
    "take it by `&` to read, or by `&mut` to write":
        [Q, F] Query<'_, Q, F>;
    "the query asks for something that entities cannot give\n  \
     a query fetches `&C`, `&mut C`, an `Option` of either, `Entity`, or a tuple of those\n  \
     it filters by `With<C>`, `Without<C>`, `Or<(A, B)>` of those, or a tuple\n  \
     each `C` needs `#[derive(Component)]`; for a singleton, take it as a parameter of its own":
        [Q, F] &Query<'_, Q, F>, [Q, F] &mut Query<'_, Q, F>;
    "the index is only read, so take it by `&`":
        [T, F] Nearby<T, F>, [T, F] &mut Nearby<T, F>;
    "`Nearby` takes a component that has a position, and then a filter\n  \
     the component, without `&`, is `Transform2d`, `LocalTransform`, or one that implements `Positioned`\n  \
     the filter is `With<C>`, `Without<C>`, `Or<(A, B)>` of those, or a tuple":
        [T, F] &Nearby<T, F>;
    "take it by `&mut`":
        [] World, [] &World, [] Commands<'_>, [] &Commands<'_>, [] ParallelCommands, [] &ParallelCommands,
        [T] Local<T>, [T] &Local<T>,
        [E] EventReader<E>, [E] &EventReader<E>, [E] EventWriter<E>, [E] &EventWriter<E>;
    "the type in a `Local` must be `Default` and `Send`":
        [T] &mut Local<T>;
    "put `#[derive(Event, Clone)]` on the event's type":
        [E] &mut EventReader<E>, [E] &mut EventWriter<E>;
    "take `Entity` by value, or `&[Entity]` for a chunk":
        [] &Entity, [] &mut Entity, [] &mut [Entity];
    "only components come in slices, so take a singleton without the brackets":
        [T: Data] &[T], [T: Data] &mut [T], [T: Data] Option<&[T]>, [T: Data] Option<&mut [T]>;
    "the reference goes inside, as in `Option<&C>` or `Option<&mut C>`":
        [T] &Option<T>, [T] &mut Option<T>;
    "take each of them as a parameter of its own":
        [A, B] (A, B), [A, B, C] (A, B, C), [A, B, C, D] (A, B, C, D);
    "only a component that derives or implements `Lerp` has such a copy":
        [T] &Prev<T>, [T] &mut Prev<T>, [T] &Render<T>, [T] &mut Render<T>;
    "put `#[derive(States, Clone, PartialEq, Default)]` on the state's type":
        [S] &State<S>, [S] &mut State<S>;
    "a filter goes in the attribute, as `with = C` or `without = C`":
        [C] With<C>, [C] Without<C>;
    "a filter goes in the attribute, as `filter = Or<…>`":
        [F] Or<F>;
    "put `#[component(relation)]` on that component":
        [R] &Related<R>, [R] &mut Related<R>;
}

/// With [`Borrow`], makes a reference of a type if a probe's answer says so.
pub enum If<const CONDITION: bool> {}

pub trait Borrow<T> {
    type Shared;
    type Mutable;
}

impl<T: 'static> Borrow<T> for If<true> {
    type Shared = &'static T;
    type Mutable = &'static mut T;
}

impl<T> Borrow<T> for If<false> {
    type Shared = T;
    type Mutable = T;
}

/// `Yes` if a probe's answer is true, and otherwise `No`.
pub type Select<const CONDITION: bool, Yes, No> = <If<CONDITION> as Choose<Yes, No>>::Chosen;

pub trait Choose<Yes, No> {
    type Chosen;
}

impl<Yes, No> Choose<Yes, No> for If<true> {
    type Chosen = Yes;
}

impl<Yes, No> Choose<Yes, No> for If<false> {
    type Chosen = No;
}

/// What a probe needs to find a codec, as a bound that the macros can name without serde.
#[cfg(feature = "serde")]
pub trait Saveable: serde::Serialize + serde::de::DeserializeOwned {}

#[cfg(feature = "serde")]
impl<T: serde::Serialize + serde::de::DeserializeOwned> Saveable for T {}

#[cfg(not(feature = "serde"))]
pub trait Saveable {}

#[cfg(not(feature = "serde"))]
impl<T> Saveable for T {}

pub const fn either<T: Copy>(first: Option<T>, second: Option<T>) -> Option<T> {
    if first.is_some() { first } else { second }
}

/// Fails the compilation, at the caller's token, unless a probe found what it asked about.
///
/// # Panics
/// If `found` is false. In `const` code that is a compile error with `message`.
#[track_caller]
pub const fn require(found: bool, message: &str) {
    assert!(found, "{}", message);
}

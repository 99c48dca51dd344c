//! The macros of tickwork. Depend on `tickwork`, which re-exports them.
//!
//! Each goes through four stages: `attr` parses the arguments, `ast` joins them to the item, `valid`
//! refuses what can be seen from tokens alone, and `expand` emits calls to the runtime, whose `const`
//! functions check whatever depends on a type. Only `compilation` keeps state between calls.

mod ast;
mod attr;
mod compilation;
mod expand;
mod valid;

use proc_macro::TokenStream;

/// Marks a function as a system, which the app then runs. It stays a plain function.
///
/// ```standalone_crate
/// use tickwork::prelude::*;
///
/// #[derive(Component)]
/// struct Health(u32);
///
/// #[derive(Component)]
/// struct Poisoned;
///
/// // Runs in every tick, once for each entity that has both components.
/// #[system(group = FixedStep, with = Poisoned, before = die)]
/// fn poison(health: &mut Health) {
///     health.0 = health.0.saturating_sub(1);
/// }
///
/// #[system(group = FixedStep)]
/// fn die(entity: Entity, health: &Health, commands: &mut Commands) {
///     if health.0 == 0 {
///         commands.despawn(entity);
///     }
/// }
///
/// let mut app = App::new()?;
/// let rat = app.world_mut().spawn((Health(2), Poisoned));
/// app.tick_fixed(0.1);
/// assert!(app.world().get::<Health>(rat).is_none());
/// # Ok::<(), BuildError>(())
/// ```
///
/// # Parameters
///
/// Its parameters decide how it runs:
///
/// | Parameters | It runs |
/// |---|---|
/// | `&C`, `&mut C`, an `Option` of either, or `Entity`, where `C` is a component | Once per matching entity |
/// | `&[C]`, `&mut [C]`, an `Option` of either, or `&[Entity]` | Once per chunk of matching entities |
/// | Neither | Once |
/// | `&mut World`, alone | Once, with the whole world |
///
/// The first three may also take singletons by `&` or `&mut`, `&mut Commands`, `&Query` or
/// `&mut Query`, `&mut Local<T>` and `&mut EventWriter<E>`. Only one that runs once can take
/// `&mut EventReader<E>`. A [struct of parameters](derive@SystemParam) stands for its fields.
///
/// A generic system runs once for each [`instantiate!`].
///
/// It returns `()` or a `Result<(), E>`. Each `Err` goes to the builder's `on_error`, and the other
/// rows still run.
///
/// # Arguments
///
/// | Argument | Meaning |
/// |---|---|
/// | `group = G` | Its phase or group; only a system that cannot change the simulation may leave it out, and then runs in `Update`, once a frame |
/// | `before = x`, `after = [x, Y]` | Its order against systems and groups |
/// | `first`, `last` | As early, or as late, in its group as the order allows |
/// | `with = C`, `without = [C, D]` | Keeps the rows that have, or lack, all of these |
/// | `added = C`, `changed = [C, D]` | Keeps the rows in which any of these is new to the system, or differs from what it last saw |
/// | `filter = Or<(With<C>, Without<D>)>` | Keeps the rows that pass a query's filter |
/// | `run_if = f` | Runs only if `f`, a function or closure of singletons by `&`, is true. Of a list, all must be true |
/// | `discard_events` | Drops the events that reach it while a `run_if`, its own or a group's, keeps it from running |
/// | `on_enter = S::X`, `on_exit = S::X` | Runs when the app enters or leaves a state, in place of a group |
/// | `every = N` | In a tick phase: runs on ticks N, 2N, …, with a `delta()` of N steps. `N` is a number or a `u32` constant |
/// | `offset = K` | With `every = N`: runs on the ticks that leave K when divided by N, so that slow systems can take turns |
/// | `parallel` | Its rows or chunks may be split over threads, with the same result. A row system in a tick needs no such mark |
/// | `serial` | Runs on the thread that calls the app, with no other system beside it |
/// | `on_create = f`, `on_destroy = g` | Callbacks of type `fn(&mut World)`, run when the app starts and ends |
/// | `tag = T` | Any type, or a list, by which the builder can select it |
/// | `name = X` | Another name to order it by, where its own clashes with a module's |
/// | `crate = path` | Where tickwork is, if the dependency was renamed |
#[proc_macro_attribute]
pub fn system(args: TokenStream, item: TokenStream) -> TokenStream {
    expand::system(&args.into(), &item.into()).into()
}

/// Marks a unit struct as a group of systems, which runs as one unbroken block.
///
/// ```standalone_crate
/// use tickwork::prelude::*;
///
/// #[group(parent = FixedStep, after = walk)]
/// struct Combat;
///
/// #[system(group = Combat)]
/// fn shoot() {}
///
/// #[system(group = FixedStep)]
/// fn walk() {}
///
/// let app = App::new()?;
/// assert_eq!(app.schedule().systems_in::<FixedStep>(), ["CopyPrev", "walk", "shoot"]);
/// # Ok::<(), BuildError>(())
/// ```
///
/// | Argument | Meaning |
/// |---|---|
/// | `parent = G` | The phase or group that holds it. It is required |
/// | `repeat = N` | In a tick phase: runs N times a tick, with `delta()` divided by N |
/// | `before`, `after`, `first`, `last`, `run_if`, `discard_events`, `every`, `offset`, `serial`, `tag`, `crate` | As for a [system](macro@system) |
#[proc_macro_attribute]
pub fn group(args: TokenStream, item: TokenStream) -> TokenStream {
    expand::group(args.into(), &item.into()).into()
}

/// Marks a struct or an enum as a singleton: each app has one, made from `Default`.
///
/// ```standalone_crate
/// use tickwork::prelude::*;
///
/// #[singleton]
/// #[derive(Default)]
/// struct Ticks(u32);
///
/// #[system(group = FixedStep)]
/// fn count(ticks: &mut Ticks) {
///     ticks.0 += 1;
/// }
///
/// let mut app = App::new()?;
/// app.step(1);
/// assert_eq!(app.world().singleton::<Ticks>().0, 1);
/// # Ok::<(), BuildError>(())
/// ```
///
/// | Argument | Meaning |
/// |---|---|
/// | `manual` | It has no default; the builder's `singleton` or `World::set_singleton` gives the value |
/// | `constant` | It is a table that ticks may read, and that only the builder or Startup sets. No snapshot or save holds it, and sessions and recordings compare it |
/// | `derived = f` | It is a cache, left out of snapshots, checksums and saves. `f`, a `fn(&mut World)`, rebuilds it after Startup, a restore or a load |
/// | `transient` | Snapshots, checksums and saves leave it alone, and no tick may read it |
/// | `name = Old` | What saves and checksums call it, so that they survive a rename |
/// | `version = 3`, `from = [V1, V2]` | Its version in saves, and the types of those just before. Each is `Deserialize`, and `Into` the next |
/// | `crate = path` | Where tickwork is, if the dependency was renamed |
///
/// One that is not `Send` is bound to the thread that made it.
///
/// A generic type is a singleton for all arguments that are `Send` and `Sync`, and with which it has
/// the traits that it derives. The app makes each one that a system takes or [`instantiate!`] names.
#[proc_macro_attribute]
pub fn singleton(args: TokenStream, item: TokenStream) -> TokenStream {
    expand::singleton(&args.into(), &item.into()).into()
}

/// Makes a system from a generic one, in its own crate or in any that depends on it.
///
/// ```standalone_crate
/// use tickwork::prelude::*;
///
/// trait Effect: Component {
///     fn ticks_left(&mut self) -> &mut u32;
/// }
///
/// #[system(group = FixedStep)]
/// fn expire<T: Effect>(entity: Entity, effect: &mut T, commands: &mut Commands) {
///     *effect.ticks_left() -= 1;
///     if *effect.ticks_left() == 0 {
///         commands.remove::<T>(entity);
///     }
/// }
///
/// #[derive(Component)]
/// struct Burning(u32);
///
/// impl Effect for Burning {
///     fn ticks_left(&mut self) -> &mut u32 {
///         &mut self.0
///     }
/// }
///
/// #[system(group = FixedStep)]
/// fn burn() {}
///
/// tickwork::instantiate!(expire::<Burning>, after = burn);
///
/// let app = App::new()?;
/// assert_eq!(app.schedule().systems_in::<FixedStep>(), ["CopyPrev", "burn", "expire<Burning>"]);
/// # Ok::<(), BuildError>(())
/// ```
///
/// Each instance is a system of its own, with its own `Local`s. It takes the arguments of
/// [`#[system]`](macro@system), which add to those of the generic system. It can give `group`, `every`,
/// `offset`, `first`, `last`, a state or a hook only if the generic system has not.
///
/// | To name | Write |
/// |---|---|
/// | Every instance, in a constraint or to the builder | `expire` |
/// | One instance, in a constraint | `expire::<Burning>` |
/// | One instance, anywhere | Its name, from `instantiate!(pub expire::<Burning>, name = expire_burning)` |
///
/// Given a generic singleton or component, as in `instantiate!(Stock<Wood>)`, it makes that type known
/// to the app from the start, even if no system takes it.
#[proc_macro]
pub fn instantiate(input: TokenStream) -> TokenStream {
    expand::instantiate(input.into()).into()
}

/// Expands to its arguments, and drops the item that carried them.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn unpack(items: TokenStream, _carrier: TokenStream) -> TokenStream {
    items
}

/// Expands to the first of two blocks if the macros' state has lasted since an earlier call.
#[doc(hidden)]
#[proc_macro]
pub fn if_state_lasts(versions: TokenStream) -> TokenStream {
    expand::if_state_lasts(versions.into()).into()
}

macro_rules! derives {
    ($($(#[$doc:meta])* $name:ident($($helper:ident),*) => $function:ident;)*) => {$(
        $(#[$doc])*
        #[proc_macro_derive($name, attributes($($helper),*))]
        pub fn $function(item: TokenStream) -> TokenStream {
            expand::derive(item.into(), ast::Derive::$name).into()
        }
    )*};
}

derives! {
    /// Makes a type a component. `#[component(…)]` takes the arguments of
    /// [`#[singleton]`](macro@singleton), but for `manual`, `constant` and `derived`, and these:
    ///
    /// | Argument | Meaning |
    /// |---|---|
    /// | `relation` | Its `Entity` field points at a target, whose sources the singleton `Related<Self>` lists |
    /// | `on_target_despawn = despawn` | The source is despawned with its target. By default, `remove`, it only loses the component |
    /// | `requires = [A, B]` | An entity that is given it gets these too, from `Default`, unless it has them |
    /// | `on_add = f`, `on_remove = g` | Callbacks of type `fn(&mut World, Entity)`, run when an entity gains or loses it |
    /// | `sparse` | It is stored beside the tables, so adding and removing it moves no row |
    ///
    /// ```
    /// use tickwork::prelude::*;
    ///
    /// #[derive(Component)]
    /// struct Health(u32);
    ///
    /// let mut world = World::new();
    /// let knight = world.spawn(Health(10));
    /// assert_eq!(world.get::<Health>(knight).unwrap().0, 10);
    /// ```
    Component(component, checksum) => derive_component;
    /// Makes a `Clone` type an event. `#[event(…)]` takes the arguments of
    /// [`#[singleton]`](macro@singleton), but for `manual`, `constant` and `derived`, and these:
    ///
    /// | Argument | Meaning |
    /// |---|---|
    /// | `input` | It is a player's order, which the host or a frame phase may send to the ticks |
    /// | `confirmed` | Under netplay, the frame phases get it only once no rollback can undo its tick |
    ///
    /// ```
    /// use tickwork::prelude::*;
    ///
    /// #[derive(Event, Clone)]
    /// struct Scored(u32);
    ///
    /// #[system(group = FixedStep)]
    /// fn score(scored: &mut EventWriter<Scored>) {
    ///     scored.send(Scored(10));
    /// }
    ///
    /// #[system]
    /// fn announce(scored: &mut EventReader<Scored>) {
    ///     for Scored(points) in scored.read() {
    ///         println!("{points} points");
    ///     }
    /// }
    /// ```
    Event(event, checksum) => derive_event;
    /// Makes an enum a kind of state. `#[states(…)]` takes the arguments of
    /// [`#[singleton]`](macro@singleton), but for `manual`, `constant` and `derived`.
    ///
    /// ```
    /// use tickwork::prelude::*;
    ///
    /// #[derive(States, Clone, PartialEq, Default)]
    /// enum Screen {
    ///     #[default]
    ///     Menu,
    ///     Playing,
    /// }
    ///
    /// #[system(group = FixedStep, run_if = in_state(Screen::Menu))]
    /// fn start(screen: &mut State<Screen>) {
    ///     screen.set(Screen::Playing);
    /// }
    ///
    /// #[system(on_enter = Screen::Playing)]
    /// fn spawn_level(commands: &mut Commands) {
    ///     commands.spawn(LocalTransform::IDENTITY);
    /// }
    /// ```
    States(states, checksum) => derive_states;
    /// Makes an enum without fields a player's actions. `#[action(…)]` takes `name = Old` and
    /// `crate = path`.
    ///
    /// ```
    /// use tickwork::prelude::*;
    ///
    /// #[derive(Action, Clone, Copy)]
    /// enum Key {
    ///     Jump,
    /// }
    ///
    /// #[system(group = FixedStep)]
    /// fn jump(transform: &mut LocalTransform, input: &Input<Key>) {
    ///     if input.just_pressed(Key::Jump) {
    ///         transform.position.y += 1.0;
    ///     }
    /// }
    /// ```
    Action(action) => derive_action;
    /// Makes a struct of components a bundle. `#[bundle(…)]` takes `crate = path`.
    ///
    /// ```
    /// use tickwork::prelude::*;
    ///
    /// #[derive(Component)]
    /// struct Health(u32);
    ///
    /// #[derive(Bundle)]
    /// struct Monster {
    ///     health: Health,
    ///     transform: LocalTransform,
    /// }
    ///
    /// let mut world = World::new();
    /// let troll = world.spawn(Monster { health: Health(30), transform: LocalTransform::IDENTITY });
    /// assert_eq!(world.get::<Health>(troll).unwrap().0, 30);
    /// ```
    Bundle(bundle) => derive_bundle;
    /// Interpolates a struct field by field; one marked `#[lerp(skip)]` takes the newer value. On
    /// the type, `#[lerp(…)]` takes `crate = path`.
    ///
    /// ```
    /// use tickwork::prelude::*;
    ///
    /// #[derive(Lerp, Clone)]
    /// struct Light {
    ///     brightness: f32,
    ///     #[lerp(skip)]
    ///     blinking: bool,
    /// }
    ///
    /// let old = Light { brightness: 0.0, blinking: false };
    /// let drawn = old.interpolate(&Light { brightness: 8.0, blinking: true }, 0.25);
    /// assert_eq!((drawn.brightness, drawn.blinking), (2.0, true));
    /// ```
    Lerp(lerp) => derive_lerp;
    /// Feeds each field to the checksum, but for those marked `#[checksum(skip)]`. On the type,
    /// `#[checksum(…)]` takes `crate = path`.
    ///
    /// Components, singletons and events get this by themselves. Derive it for the types of their
    /// fields.
    ///
    /// ```
    /// use tickwork::prelude::*;
    ///
    /// #[derive(Checksum, Clone)]
    /// struct Path {
    ///     length: f32,
    ///     #[checksum(skip)]
    ///     debug_label: String,
    /// }
    ///
    /// #[derive(Component, Clone)]
    /// struct Patrol(Path);
    /// ```
    Checksum(checksum) => derive_checksum;
    /// Makes a struct of parameters, which a system takes by value in place of its fields.
    /// `#[system_param(…)]` takes `crate = path`.
    ///
    /// ```
    /// use tickwork::SystemParam;
    /// use tickwork::prelude::*;
    ///
    /// #[derive(Component)]
    /// struct Health(u32);
    ///
    /// #[derive(SystemParam)]
    /// struct Combat<'a> {
    ///     health: &'a mut Query<'a, (Entity, &'static Health)>,
    ///     commands: &'a mut Commands<'a>,
    /// }
    ///
    /// #[system(group = FixedStep)]
    /// fn bury(combat: Combat) {
    ///     for (entity, _) in combat.health.iter().filter(|(_, health)| health.0 == 0) {
    ///         combat.commands.despawn(entity);
    ///     }
    /// }
    /// ```
    ///
    /// A field is any parameter, even a component or another such struct, and may be private.
    SystemParam(system_param) => derive_system_param;
    #[doc(hidden)]
    Singleton(singleton_arguments, checksum) => derive_singleton;
}

//! The macros of tickwork. Depend on `tickwork`, which re-exports them.
//!
//! Each goes through four stages: `attr` reads the arguments, `ast` joins them to the item, `valid`
//! refuses what can be seen from tokens alone, and `expand` emits calls to the runtime. Whatever
//! depends on a type is checked there. The macros keep no state and read no files.

mod ast;
mod attr;
mod expand;
mod valid;

use proc_macro::TokenStream;

/// Marks a function as a system, which the app then runs. It stays a plain function.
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
/// `&mut EventReader<E>`.
///
/// It returns `()` or a `Result<(), E>`. Each `Err` goes to the builder's `on_error`, and the other
/// rows still run.
///
/// | Argument | Meaning |
/// |---|---|
/// | `group = G` | Its phase or group; `Update` if left out |
/// | `before = x`, `after = [x, Y]` | Its order against systems and groups |
/// | `first`, `last` | As early, or as late, in its group as the order allows |
/// | `with = C`, `without = [C, D]` | Keeps the rows that have, or lack, all of these |
/// | `added = C`, `changed = [C, D]` | Keeps the rows in which any of these is new to the system, or differs from what it last saw |
/// | `run_if = f` | Runs only if `f`, a function of singletons by `&`, is true; takes a list too |
/// | `on_enter = S::X`, `on_exit = S::X` | Runs when the app enters or leaves a state, in place of a group |
/// | `every = N` | In a tick phase: runs on ticks N, 2N, …, with a `delta()` of N steps |
/// | `parallel` | Its rows may be split over threads, with the same result |
/// | `on_create = f`, `on_destroy = g` | Hooks of type `fn(&mut World)`, run when the app starts and ends |
/// | `tag = T` | Any type, or a list, by which the builder can select it |
/// | `name = X` | Another name to order it by, where its own clashes with a module's |
/// | `crate = path` | Where tickwork is, if the dependency was renamed |
#[proc_macro_attribute]
pub fn system(args: TokenStream, item: TokenStream) -> TokenStream {
    expand::system(&args.into(), &item.into()).into()
}

/// Marks a unit struct as a group of systems, which runs as one unbroken block.
///
/// | Argument | Meaning |
/// |---|---|
/// | `parent = G` | The phase or group that holds it; `Update` if left out |
/// | `repeat = N` | In a tick phase: runs N times a tick, with `delta()` divided by N |
/// | `before`, `after`, `first`, `last`, `run_if`, `every`, `tag`, `crate` | As for a system |
#[proc_macro_attribute]
pub fn group(args: TokenStream, item: TokenStream) -> TokenStream {
    expand::group(args.into(), &item.into()).into()
}

/// Marks a struct or an enum as a singleton: each app has one, made from `Default`.
///
/// | Argument | Meaning |
/// |---|---|
/// | `manual` | It has no default; the builder's `singleton` or `World::set_singleton` gives the value |
/// | `transient` | Snapshots, checksums and saves leave it alone |
/// | `name = Old` | What saves and checksums call it, so that they survive a rename |
/// | `version = 3`, `from = [V1, V2]` | Its version in saves, and the types of those just before. Each is `Deserialize`, and `Into` the next |
/// | `crate = path` | Where tickwork is, if the dependency was renamed |
///
/// One that is not `Send` is bound to the thread that made it.
#[proc_macro_attribute]
pub fn singleton(args: TokenStream, item: TokenStream) -> TokenStream {
    expand::singleton(&args.into(), &item.into()).into()
}

/// Checks the order of the listed systems and groups, and of all that they name, completely.
///
/// By itself an item cannot see a constraint that a stranger declares about it, so a few cycles
/// wait for `App::new`. `check_order![a, b, C]` finds those too while compiling.
#[proc_macro]
pub fn check_order(items: TokenStream) -> TokenStream {
    expand::check_order(items.into()).into()
}

/// Expands to its arguments, and drops the item that carried them.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn unpack(items: TokenStream, _carrier: TokenStream) -> TokenStream {
    items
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
    /// [`#[singleton]`](macro@singleton), but for `manual`.
    Component(component, checksum) => derive_component;
    /// Makes a `Clone` type an event. `#[event(…)]` takes the arguments of
    /// [`#[singleton]`](macro@singleton), but for `manual`, and one more:
    ///
    /// | Argument | Meaning |
    /// |---|---|
    /// | `input` | It is a player's order, which the host or a frame phase may send to the ticks |
    Event(event, checksum) => derive_event;
    /// Makes an enum a kind of state. `#[states(…)]` takes the arguments of
    /// [`#[singleton]`](macro@singleton), but for `manual`.
    States(states, checksum) => derive_states;
    /// Makes an enum without fields a player's actions. `#[action(…)]` takes `name = Old` and
    /// `crate = path`.
    Action(action) => derive_action;
    /// Makes a struct of components a bundle. `#[bundle(…)]` takes `crate = path`.
    Bundle(bundle) => derive_bundle;
    /// Interpolates a struct field by field; one marked `#[lerp(skip)]` takes the newer value. On
    /// the type, `#[lerp(…)]` takes `crate = path`.
    Lerp(lerp) => derive_lerp;
    /// Feeds each field to the checksum, but for those marked `#[checksum(skip)]`. On the type,
    /// `#[checksum(…)]` takes `crate = path`.
    Checksum(checksum) => derive_checksum;
    #[doc(hidden)]
    Singleton(singleton_arguments, checksum) => derive_singleton;
}

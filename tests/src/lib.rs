//! Compiles and runs every Rust sample in the README and the manual.

pub mod library;
pub mod scratch;

/// For `serialize_with`: writes 0 whatever the number is, so that a save loses the field.
///
/// # Errors
/// If the serializer fails.
pub fn as_zero<T, S: serde::Serializer>(_: &T, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u8(0)
}

macro_rules! pages {
    ($($name:ident = $path:literal,)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!(concat!("../../", $path))]
        mod $name {}
    )*};
}

pages! {
    readme = "README.md",
    coming_from_bevy = "docs/coming-from-bevy.md",
    components = "docs/components.md",
    recipes = "docs/recipes.md",
    determinism = "docs/determinism.md",
    embedding = "docs/embedding.md",
    errors = "docs/errors.md",
    events = "docs/events.md",
    threads = "docs/threads.md",
    input = "docs/input.md",
    inspection = "docs/inspection.md",
    interpolation = "docs/interpolation.md",
    performance = "docs/performance.md",
    libraries = "docs/libraries.md",
    linking = "docs/linking.md",
    macros = "docs/macros.md",
    nearby = "docs/nearby.md",
    order = "docs/order.md",
    prefabs = "docs/prefabs.md",
    renderers = "docs/renderers.md",
    replay = "docs/replay.md",
    resuming = "docs/resuming.md",
    saves = "docs/saves.md",
    states = "docs/states.md",
    systems = "docs/systems.md",
    transforms = "docs/transforms.md",
    world = "docs/world.md",
    calendar = "docs/calendar.md",
    time = "docs/time.md",
}

#[cfg(all(doctest, feature = "inspector"))]
#[doc = include_str!("../../docs/inspector.md")]
mod inspector {}

#[cfg(feature = "server")]
pages! {
    server = "docs/server.md",
    browser = "docs/browser.md",
}

#[cfg(feature = "physics")]
pages! {
    physics = "docs/physics.md",
}

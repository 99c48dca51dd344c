//! Stands in for `saving` without the `serde` feature, so that the types' descriptions need no `cfg`.

/// No codec is ever made, so every `Option<Codec<T>>` is `None`.
pub type Codec<T> = fn(std::convert::Infallible) -> T;

pub(crate) trait Saved: Sized {
    const CODEC: Option<Codec<Self>> = None;
}

impl<T> Saved for T {}

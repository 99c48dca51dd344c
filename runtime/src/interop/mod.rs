//! Other crates' traits for tickwork's types. Each file is one optional feature.

#[cfg(feature = "bytemuck")]
mod bytemuck;
#[cfg(feature = "mint")]
mod mint;

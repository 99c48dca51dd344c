//! Other crates' traits for tickwork's types. Each file is one optional feature.

mod bytemuck;
mod mint;

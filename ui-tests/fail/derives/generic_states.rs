use tickwork::prelude::*;

#[derive(States, Clone, PartialEq, Default)]
struct Level<T>(T);
//~ cannot be derived for a generic type

fn main() {}

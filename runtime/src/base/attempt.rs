//! A `?` that is cheap to compile.

/// Like `?` on a `Result` whose error needs no conversion. For code that a game compiles for each of its
/// types, where every `?` would instantiate two more functions.
macro_rules! attempt {
    ($result:expr) => {
        match $result {
            Ok(value) => value,
            Err(error) => return Err(error),
        }
    };
}

//! Each crate here orders its own copy of [`rules`] after the library's. That would be a cycle if the
//! check of a whole crate took the two for one.
//!
//! Rustdoc merges these two into one crate:
//!
//! ```
//! #[tickwork::system(after = namesake::rules::aim, before = namesake::rules::walk)]
//! fn turn() {}
//! ```
//!
//! ```
//! #[tickwork::system(after = namesake::rules::walk)]
//! fn turn() {}
//! ```
//!
//! A doctest is checked together with the library:
//!
//! ```compile_fail,E0080
//! #[tickwork::system(after = namesake::rules::walk, before = namesake::rules::aim)]
//! fn turn() {}
//! ```

pub mod rules;

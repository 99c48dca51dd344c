//! State that one system keeps between runs.

use std::ops::{Deref, DerefMut};

use crate::ecs::data::{Checksum, Checksummer};

/// A system's own state, from `T::default()`. Each app has its own.
///
/// In a tick phase it is part of the simulation, and so of snapshots, checksums and saves. A save
/// knows it by the name of its parameter.
///
/// ```
/// # use tickwork::prelude::*;
/// #[system]
/// fn count(frames: &mut Local<u32>) {
///     **frames += 1;
/// }
///
/// let mut frames = Local::new(41);
/// count(&mut frames);
/// assert_eq!(*frames, 42);
/// ```
#[derive(Debug, Default, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct Local<T>(T);

impl<T> Local<T> {
    /// Wraps a value; for a test that calls a system directly.
    pub const fn new(value: T) -> Self {
        Self(value)
    }
}

impl<T: Clone> Clone for Local<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl<T: Checksum> Checksum for Local<T> {
    fn checksum(&self, sum: &mut Checksummer) {
        self.0.checksum(sum);
    }
}

impl<T> Deref for Local<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Local<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

#[cfg(feature = "serde")]
impl super::Signature<'_> {
    /// The names of the system's `Local`s in a save, in order. A field of a struct of parameters goes
    /// by its own name, or by its path if another `Local` has that name too.
    pub(crate) fn local_names(&self) -> Vec<String> {
        use super::{ParamKind, Parameter};

        fn collect(parameters: &[Parameter], prefix: &str, locals: &mut Vec<(&str, String)>) {
            for Parameter { info, .. } in parameters {
                // An underscore comes and goes with the compiler's warning about unused names.
                let name = info.name.trim_start_matches('_');
                match info.kind {
                    ParamKind::Local => locals.push((name, format!("{prefix}{name}"))),
                    ParamKind::Struct(fields) => {
                        collect(fields, &format!("{prefix}{name}."), locals);
                    }
                    _ => {}
                }
            }
        }

        let mut locals = Vec::new();
        collect(self.parameters, "", &mut locals);
        let is_shared = |name: &str| locals.iter().filter(|local| local.0 == name).count() > 1;
        let saved_name = |&(name, ref path): &(&str, String)| {
            if is_shared(name) { path.clone() } else { name.to_owned() }
        };
        locals.iter().map(saved_name).collect()
    }
}

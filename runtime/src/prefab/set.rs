//! The prefabs that a world has loaded.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use super::components::Components;
use super::error::{PrefabError, unknown};
use super::handle::Prefab;
use super::resolve::{self, Definition, Kept, Resolved};
use super::source::Source;
use crate::ecs::{AsSingleton, Data, Declaration, Descriptor, Singleton, StateVTable, World};

/// The singleton that holds the loaded prefabs. [`World::load_prefabs`] fills it.
///
/// Like the game's code, it is no part of snapshots, checksums or saves.
#[derive(Default)]
pub struct Prefabs {
    /// What each file defines, so that it can be loaded again.
    files: BTreeMap<Arc<str>, Vec<Arc<Definition>>>,
    by_name: BTreeMap<String, Resolved>,
    /// For the name of a prefab, the names of those that extend it directly.
    extended_by: BTreeMap<String, BTreeSet<String>>,
    /// How many entities all of them hold.
    entities: usize,
}

impl Singleton for Prefabs {}

impl Data for Prefabs {
    type DeclaredAs = AsSingleton;
    const DESCRIPTOR: Descriptor<Self> = Descriptor::singleton(
        Declaration::built_in("Prefabs").named("tickwork::Prefabs"),
        StateVTable::NOTHING,
    )
    .shared()
    .transient(true)
    .default(Some(Self::default));
}

impl Prefabs {
    /// The prefab of this name.
    ///
    /// # Errors
    /// If none is loaded. The message gives the nearest name.
    pub fn get(&self, name: &str) -> Result<&Prefab, PrefabError> {
        self.by_name.get(name).map(|resolved| &resolved.prefab).ok_or_else(|| {
            let hint =
                if self.by_name.is_empty() { "; call `World::load_prefabs` first" } else { "" };
            PrefabError { place: None, message: unknown("prefab", name, self.names()) + hint }
        })
    }

    /// The names of all of them, sorted.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().map(String::as_str)
    }

    /// A copy to go back to.
    pub(super) fn duplicate(&self) -> Self {
        Self {
            files: self.files.clone(),
            by_name: self.by_name.clone(),
            extended_by: self.extended_by.clone(),
            entities: self.entities,
        }
    }

    /// Adds or replaces a file's prefabs, if they fit with those of the other files, and returns the
    /// replaced ones. Of the other prefabs it visits only those that extend a replaced one.
    fn set_file(
        &mut self,
        file: Arc<str>,
        definitions: &[Arc<Definition>],
    ) -> Result<Vec<Arc<Definition>>, PrefabError> {
        let replaced = self.files.get(&file).map_or(&[][..], Vec::as_slice);
        let (stale, mut affected) = self.with_extending(replaced);
        affected.extend_from_slice(definitions);
        let stale_entities: usize = stale.iter().map(|name| self.by_name[name].entities()).sum();
        let entities = self.entities - stale_entities;
        let kept = Kept { loaded: &self.by_name, except: &stale, entities };
        let resolved = resolve::resolve(&affected, kept)?;

        for name in &stale {
            self.remove(name);
        }
        for prefab in resolved {
            self.add(prefab);
        }
        Ok(self.files.insert(file, definitions.to_vec()).unwrap_or_default())
    }

    /// The names of `bases` and of all that extend them, and the definitions of the latter.
    fn with_extending(
        &self,
        bases: &[Arc<Definition>],
    ) -> (BTreeSet<String>, Vec<Arc<Definition>>) {
        let mut unvisited: Vec<_> = bases.iter().map(|base| &base.name.text).collect();
        let mut names: BTreeSet<_> = unvisited.iter().copied().cloned().collect();
        let mut extending = Vec::new();
        while let Some(base) = unvisited.pop() {
            for name in self.extended_by.get(base).into_iter().flatten() {
                if names.insert(name.clone()) {
                    unvisited.push(name);
                    extending.push(Arc::clone(&self.by_name[name].definition));
                }
            }
        }
        (names, extending)
    }

    fn add(&mut self, resolved: Resolved) {
        let name = resolved.definition.name.text.clone();
        for base in resolved.definition.bases() {
            self.extended_by.entry(base.clone()).or_default().insert(name.clone());
        }
        self.entities += resolved.entities();
        self.by_name.insert(name, resolved);
    }

    fn remove(&mut self, name: &str) {
        let resolved = self.by_name.remove(name).expect("it is loaded");
        for base in resolved.definition.bases() {
            self.extended_by.get_mut(base).map(|names| names.remove(name));
        }
        self.entities -= resolved.entities();
    }
}

impl fmt::Debug for Prefabs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.by_name.iter().map(|(name, it)| (name, &it.prefab))).finish()
    }
}

impl World {
    /// Adds the prefabs in `contents`, which is RON. `file` names it in errors.
    ///
    /// Loading the same `file` again replaces its prefabs, and updates those that extend them.
    /// Entities that are already spawned do not change.
    ///
    /// # Errors
    /// For any mistake in it, with the line and the column, and during a session. The loaded prefabs then stay as they were.
    pub fn load_prefabs(
        &mut self,
        file: &str,
        contents: impl AsRef<[u8]>,
    ) -> Result<(), PrefabError> {
        if self.assets.is_locked() {
            let message = format!(
                "`{file}` cannot be loaded during a session, since the other machines would not \
                 have its prefabs; load it before the session is made, or after it has ended"
            );
            return Err(PrefabError { place: None, message });
        }
        let source = Source::new(file, contents.as_ref())?;
        let definitions = resolve::read(&source, &Components::of(self))?;
        let prefabs = self.singleton_mut::<Prefabs>();
        let is_first = prefabs.files.is_empty();
        let replaced = prefabs.set_file(Arc::clone(&source.file), &definitions)?;
        let fingerprints = self.assets.edit();
        if is_first {
            // The game may have unloaded its prefabs by replacing the singleton.
            fingerprints.clear();
        }
        for old in replaced {
            fingerprints.remove(&old.fingerprint().0);
        }
        fingerprints.extend(definitions.iter().map(|new| new.fingerprint()));
        Ok(())
    }

    /// A loaded prefab. A system takes `&Prefabs` instead.
    ///
    /// # Errors
    /// If there is none of this name. The message gives the nearest.
    pub fn prefab(&self, name: &str) -> Result<Prefab, PrefabError> {
        self.get_singleton().unwrap_or(&Prefabs::default()).get(name).cloned()
    }
}

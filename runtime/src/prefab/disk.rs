//! Prefab files on the disk: loading one, and loading again those that have changed.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use super::error::PrefabError;
use super::set::Prefabs;
use super::source::MAX_BYTES;
use crate::app::{Reload, UndoReload};
use crate::ecs::{AsSingleton, Data, Declaration, Descriptor, Singleton, StateVTable, World};

/// The contents of some files, by the names under which they are loaded.
type Contents = Vec<(String, Arc<[u8]>)>;

/// The singleton that knows which prefab files have come from the disk.
#[derive(Clone, Default)]
struct PrefabFiles {
    /// By name: where the file is whatever the working directory, and what it held.
    loaded: BTreeMap<String, (PathBuf, Arc<[u8]>)>,
    /// The changes that were last refused, and why. A game may ask again in every frame.
    refused: Option<(Contents, String)>,
    /// While Startup runs again, it must get what the reload has checked.
    is_pinned: bool,
}

impl Singleton for PrefabFiles {}

impl Data for PrefabFiles {
    type DeclaredAs = AsSingleton;
    const DESCRIPTOR: Descriptor<Self> = Descriptor::singleton(
        Declaration::built_in("PrefabFiles").named("tickwork::PrefabFiles"),
        StateVTable::NOTHING,
    )
    .shared()
    .transient(true)
    .default(Some(Self::default))
    .extended(Some(&RELOAD));
}

fn read(name: &str, path: &Path) -> Result<Arc<[u8]>, PrefabError> {
    let mut bytes = Vec::new();
    let read =
        File::open(path).and_then(|it| it.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map(|_| bytes.into()).map_err(|error| PrefabError {
        place: None,
        message: format!("cannot read `{name}`: {error}"),
    })
}

impl World {
    /// Like [`load_prefabs`](Self::load_prefabs), from the disk. With the feature `replay`,
    /// `App::reload_prefabs` follows later edits to the file.
    ///
    /// # Errors
    /// Also if the file cannot be read.
    pub fn load_prefab_file(&mut self, path: impl AsRef<Path>) -> Result<(), PrefabError> {
        let (path, name) = (path.as_ref(), path.as_ref().to_string_lossy());
        let disk = self.get_singleton::<PrefabFiles>().filter(|it| it.is_pinned);
        let pinned = disk.and_then(|disk| disk.loaded.get(&*name)).map(|it| Arc::clone(&it.1));
        let contents = pinned.map_or_else(|| read(&name, path), Ok)?;
        self.load_prefabs(&name, &contents)?;
        let path = path::absolute(path).unwrap_or_else(|_| path.to_owned());
        self.singleton_mut::<PrefabFiles>().loaded.insert(name.into_owned(), (path, contents));
        Ok(())
    }
}

const RELOAD: Reload = Reload {
    load_changed,
    pin: |world, is_pinned| world.singleton_mut::<PrefabFiles>().is_pinned = is_pinned,
};

fn load_changed(world: &mut World) -> Result<Option<UndoReload>, String> {
    let (files, mut changed) = (world.singleton::<PrefabFiles>(), Contents::new());
    for (name, (path, loaded)) in &files.loaded {
        let contents = read(name, path).map_err(|error| error.to_string())?;
        changed.extend((contents != *loaded).then(|| (name.clone(), contents)));
    }
    match &files.refused {
        _ if changed.is_empty() => return Ok(None),
        Some((refused, message)) if *refused == changed => return Err(message.clone()),
        _ => {}
    }

    let (files, prefabs) = (files.clone(), world.singleton::<Prefabs>().duplicate());
    let fingerprints = world.assets.edit().clone();
    let outcome = load_all(world, changed.clone());
    let undo = move |world: &mut World, message| {
        world.set_singleton(PrefabFiles { refused: Some((changed, message)), ..files });
        world.set_singleton(prefabs);
        *world.assets.edit() = fingerprints;
    };
    match outcome {
        Ok(()) => {
            world.singleton_mut::<PrefabFiles>().refused = None;
            Ok(Some(Box::new(undo)))
        }
        Err(error) => {
            undo(world, error.to_string());
            Err(error.to_string())
        }
    }
}

/// One file may need another's new prefab, so a file that fails is tried again after the others.
fn load_all(world: &mut World, mut files: Contents) -> Result<(), PrefabError> {
    loop {
        let (count, mut first_error) = (files.len(), None);
        files.retain(|(name, contents)| {
            if let Err(error) = world.load_prefabs(name, contents) {
                first_error.get_or_insert(error);
                return true;
            }
            let loaded = world.singleton_mut::<PrefabFiles>().loaded.get_mut(name);
            loaded.expect("it is from the disk").1 = Arc::clone(contents);
            false
        });
        match first_error {
            Some(_) if files.len() < count => {}
            Some(error) => return Err(error),
            None => return Ok(()),
        }
    }
}

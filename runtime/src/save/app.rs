//! Saving and loading an app's simulation, and what the builder can say about older saves.

use std::path::Path;

use super::{Catalog, SaveError, file};
use crate::app::{App, AppBuilder, Tool};
use crate::diagnose::sync_test::SyncTest;
use crate::ecs::{
    Data, DataKind, DataType, OwnWork, RollbackPolicy, Scope, World, rollback_policy,
};
use crate::order::NodeRef;

/// Every app has a catalog, which [`AppBuilder::record_systems`] adds.
impl Tool for Catalog {
    fn is_called(&self) -> bool {
        false
    }
}

impl App {
    pub(crate) fn catalog(&self) -> &Catalog {
        self.tools.get().expect("the builder has added it")
    }

    pub(crate) fn world_and_catalog(&mut self) -> (&mut World, &mut Catalog) {
        (&mut self.world, self.tools.get_or_default())
    }

    /// The simulation as bytes: all that a [snapshot](Self::snapshot) covers, and the time played.
    ///
    /// ```standalone_crate
    /// # use tickwork::prelude::*;
    /// #[derive(Component, serde::Serialize, serde::Deserialize)]
    /// struct Health(u32);
    ///
    /// let mut app = App::new()?;
    /// let hero = app.world_mut().spawn(Health(3));
    /// let bytes = app.save()?;
    ///
    /// let mut later = App::new()?;
    /// later.load(&bytes)?;
    /// assert_eq!(later.world().get::<Health>(hero).unwrap().0, 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If some of that state is neither serializable nor `transient`, if two types share a name,
    /// or if the save would be beyond a limit. The bytes are decoded once as a check, so a value that
    /// could not be loaded again is an error too.
    pub fn save(&self) -> Result<Vec<u8>, SaveError> {
        super::write(&self.world, self.catalog())
    }

    /// Replaces the simulation with a saved one, which goes on exactly as it would have.
    ///
    /// To the frame phases every entity of the simulation is despawned, with its transient
    /// components and display children, and the saved ones are new. Other display entities,
    /// transient singletons, the pause, the scale and the accumulator are left alone. It first waits
    /// for the files that [`Saves`](super::Saves) is writing.
    ///
    /// # Errors
    /// If the bytes are not a whole and sound save that this build can read. Nothing changes then.
    pub fn load(&mut self, bytes: &[u8]) -> Result<(), SaveError> {
        let timing = self.world.start_timing(OwnWork::Loads);
        let decoded = super::read(bytes, &self.world, self.catalog())
            .inspect_err(|_| self.catalog().refused.add_bytes(bytes))?;
        self.catalog().refused.remove_bytes(bytes);
        self.serve_before_load();
        self.guarded(|app| decoded.apply(&mut app.world));
        drop(timing);
        self.call_tools(Tool::after_load);
        Ok(())
    }

    /// [Saves](Self::save) to a file, and waits until it is on the disk. Whatever goes wrong, even
    /// a power cut, the path holds either the whole old file or the whole new one. What
    /// [`Saves`](super::Saves) is writing in the background reaches the disk first.
    ///
    /// If this app has failed to load the old file, that is kept as `<its name>.refused-N`.
    ///
    /// # Errors
    /// As for `save`, or if the file cannot be written. Its folder must exist.
    pub fn save_to(&self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        let (path, bytes) = (path.as_ref(), self.save()?);
        self.block_on_writes();
        self.catalog().refused.write(path, &bytes).map_err(|error| SaveError::io(path, &error))
    }

    /// [Loads](Self::load) a file.
    ///
    /// # Errors
    /// As for `load`, or if the file cannot be read.
    pub fn load_from(&mut self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        let path = path.as_ref();
        self.block_on_writes();
        // The file counts as refused until it has loaded, since a `Deserialize` may panic.
        self.catalog().refused.add_path(path);
        self.load(&file::read(path, self.catalog().limit)?)?;
        self.catalog().refused.remove_path(path);
        Ok(())
    }

    /// [`check_snapshot`](Self::check_snapshot) for [`save`](Self::save).
    ///
    /// It checks types and not values, so `save` can still fail where a `Serialize` does, or on a
    /// value that its own `Deserialize` refuses.
    ///
    /// # Errors
    /// With the name of each type that is neither serializable nor `transient`, or of two types
    /// that share a name.
    pub fn check_save(&self) -> Result<(), SaveError> {
        super::check(&self.world, self.catalog(), &self.possible_slots().collect::<Vec<_>>())
    }

    /// Records which slots have a value after Startup. A load keeps those if the save lacks them.
    pub(crate) fn record_startup_slots(&mut self) {
        let (world, catalog) = self.world_and_catalog();
        let slots = world.slots();
        catalog.startup_slots = slots.ids().filter(|&id| slots[id].is_filled()).collect();
    }
}

impl AppBuilder {
    /// Lets a load make a component or a singleton that the app may not have met yet: a generic
    /// component that no system names, or a type that the linker has lost.
    pub fn loadable<T: Data>(mut self) -> Self {
        let data = DataType::of::<T>();
        self.settings.push(Box::new(move |world| match data.info.kind {
            DataKind::Component => world.declare(&data, Scope::Loadable),
            DataKind::Singleton => _ = world.singleton_slot::<T>(),
            // An event is saved in its readers' inboxes, which the app has from the start.
            DataKind::Event => {}
        }));
        self
    }

    /// Turns on the [sync test](Self::sync_test), and has it also run each tick from a save that
    /// it has just made and loaded. That finds state which a save loses, such as a
    /// skipped field that is more than a cache.
    pub fn sync_test_saves(mut self) -> Self {
        self.tools.get_or_default::<SyncTest>().reload = Some(|app| {
            let loaded = app.save().and_then(|bytes| app.load(&bytes));
            loaded.map_err(|error| error.to_string())
        });
        self
    }

    /// Lets a load drop what a save holds of a type, or of a system's state, that the app no longer
    /// has. `"Angle"` covers `Prev<Angle>` and the like too. `"Hero.luck"` is the field `luck`, at any
    /// depth in `Hero`, and `"waves.cooldown"` is a `Local` of the system `waves`.
    pub fn discard_saved(mut self, name: &str) -> Self {
        self.tools.get_or_default::<Catalog>().discarded.push(name.to_owned());
        self
    }

    /// Loads what was saved under a name that the app no longer has as `new`: for a system, or the
    /// argument of a generic type. A type can simply keep its old name, with `name = Old`.
    /// A `Local` goes by its system and its parameter, as in `"waves.cooldown"`.
    pub fn rename_saved(mut self, old: &str, new: &str) -> Self {
        self.tools.get_or_default::<Catalog>().renamed.push((old.to_owned(), new.to_owned()));
        self
    }

    /// Limits the bytes of a save and, apart from that, of the values that a load decodes from it.
    /// The default is 2 GiB; lower it for saves that come from strangers.
    pub fn save_limit(mut self, bytes: usize) -> Self {
        self.tools.get_or_default::<Catalog>().limit = bytes;
        self
    }

    /// Tells the catalog which systems the selection has, and which it leaves out.
    pub(crate) fn record_systems(&mut self, nodes: &[NodeRef]) {
        let (catalog, selection) = (self.tools.get_or_default::<Catalog>(), &self.selection);
        let systems = || nodes.iter().copied().filter(|it| it.is_system() && !it.is_generic());
        let covered = systems().filter(|system| selection.covers(system.module()));
        catalog.transient.clone_from(&self.transient);
        catalog.systems = systems().collect();
        catalog.scheduled = systems().filter(|&system| selection.selects(system)).collect();
        catalog.in_selected_modules = &catalog.scheduled | &covered.collect();

        let tagged = nodes.iter().filter(|&&it| rollback_policy(it) == RollbackPolicy::Unchecked);
        let absent = tagged.filter(|&&node| !selection.selects(node));
        catalog.absent_systems = absent.map(|node| node.name()).collect();
    }
}

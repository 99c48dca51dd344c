//! Saves that are encoded on another thread.
//!
//! The game's thread only takes a [`Capture`], which costs about what a snapshot does. Encoding it,
//! reading it back and compressing it are the work of a [`Task`].
//!
//! Netcode saves an earlier tick for a machine that joins, without restoring that tick:
//!
//! ```text
//! let save = app.begin_save(&confirmed);  // the snapshot stays the caller's
//! save.is_done();                         // never blocks
//! let sent = save.wait()?;                // blocks until it is done
//!
//! joiner.load(&inflate(&sent, joiner.catalog().limit)?)?;
//! ```
//!
//! Once inflated, the bytes are those that `App::save` gave at the snapshot's tick. So a match that
//! must be the same every time calls `wait` after a fixed number of frames, and never `is_done`.

use std::fmt;

use super::task::Task;
use super::{Catalog, Names, SaveError, deflate};
use crate::app::App;
use crate::ecs::{Detached, Snapshot, World};

/// The bytes of a save that is being encoded.
pub(crate) type PendingSave = Task<Result<Vec<u8>, SaveError>>;

/// Encodes a world: `write_with` or `write_keyframe`.
type Write = fn(&World, &Catalog, &Names) -> Result<Vec<u8>, SaveError>;

/// The simulation at one moment, with all that another thread needs to save it.
pub(crate) enum Capture {
    Copied(Box<Copied>),
    /// A simulation that cannot be copied, as when one of its types is not `Clone`, is encoded at once.
    Encoded(Result<Vec<u8>, SaveError>),
}

pub(crate) struct Copied {
    simulation: Detached,
    catalog: Catalog,
    write: Write,
    names: Names,
}

impl Capture {
    /// For an ordinary save of the present.
    pub(crate) fn new(world: &World, catalog: &Catalog) -> Self {
        Self::take(world, catalog, super::write_with, Names::AtFirstUse, None)
    }

    /// For a keyframe of the present. With a `used` capture of a nearby tick, it costs far less.
    pub(crate) fn keyframe(
        world: &World,
        catalog: &Catalog,
        names: Names,
        used: Option<Self>,
    ) -> Self {
        Self::take(world, catalog, super::write_keyframe, names, used)
    }

    fn take(
        world: &World,
        catalog: &Catalog,
        write: Write,
        names: Names,
        used: Option<Self>,
    ) -> Self {
        let used = if let Some(Self::Copied(used)) = used { Some(used.simulation) } else { None };
        match world.detach(&catalog.transient, used) {
            Ok(simulation) => {
                Self::Copied(Copied { simulation, catalog: catalog.clone(), write, names }.into())
            }
            Err(_) => Self::Encoded(write(world, catalog, &names)),
        }
    }

    /// This is the slow part.
    pub(crate) fn encode(self) -> Result<Vec<u8>, SaveError> {
        match self {
            Self::Copied(copied) => {
                let Copied { simulation, catalog, write, names } = *copied;
                write(&simulation.into_world(), &catalog, &names)
            }
            Self::Encoded(save) => save,
        }
    }
}

impl fmt::Debug for Capture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Capture")
    }
}

impl App {
    /// Begins to save a snapshot that was taken of this app, and to deflate that save. Panics if the
    /// snapshot is empty.
    pub(crate) fn begin_save(&self, snapshot: &Snapshot) -> PendingSave {
        assert!(snapshot.tick().is_some(), "an empty snapshot cannot be saved");
        let simulation = self.world.detach_snapshot(snapshot, &self.catalog().transient);
        let catalog = self.catalog().clone();
        Task::spawn(move || Ok(deflate(&super::write(&simulation.into_world(), &catalog)?)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::transform::LocalTransform;
    use crate::save::inflate;

    #[test]
    fn a_snapshot_saves_as_its_tick_did_whatever_has_happened_since() {
        let mut app = App::builder().systems::<()>().build().unwrap();
        let row = (0..300_u16).map(|x| LocalTransform::from_xyz(x.into(), 0.0, 0.0));
        let posts: Vec<_> = row.map(|post| app.world_mut().spawn(post)).collect();
        app.world_mut().set_parent(posts[1], posts[0]).unwrap();
        app.world_mut().despawn(posts[2]).unwrap();
        app.tick_fixed(0.05);
        let (mut snapshot, then) = (app.snapshot().unwrap(), app.save().unwrap());
        app.world_mut().despawn(posts[0]).unwrap();
        app.step(3);

        let deflated = app.begin_save(&snapshot);
        app.snapshot_into(&mut snapshot).unwrap();
        let deflated = deflated.wait().unwrap();
        assert!(deflated.len() < then.len() / 2);
        assert_eq!(inflate(&deflated, then.len()).unwrap(), then);
        assert!(matches!(inflate(&deflated, then.len() - 1), Err(SaveError::TooLarge(_))));
        assert!(matches!(inflate(&deflated[..99], then.len()), Err(SaveError::Corrupt(_))));
    }
}

//! Where two simulations differ, down to the field.

use crate::ecs::{Difference, Snapshot, SnapshotError, Value, World};

impl World {
    /// Every checksummed value in which this simulation differs from another, by type and then by
    /// entity, each with its first differing field. It is empty exactly if their checksums agree.
    ///
    /// # Errors
    /// As for [`App::checksum`](crate::App::checksum).
    pub fn differences(&self, other: &Self) -> Result<Vec<Difference>, SnapshotError> {
        let differences = self.checksums()?.compare(&other.checksums()?);
        let detail = |difference: &Difference| {
            let whole =
                [self, other].map(|world| world.value_of(difference.name(), difference.entity()));
            let leaf = match &whole {
                [Some(ours), Some(theirs)] => ours.first_difference(theirs),
                _ => None,
            };
            let field = leaf.unwrap_or_else(|| {
                (String::new(), whole.map(|value| value.as_ref().map(Value::to_string)))
            });
            Difference::in_field(difference.name(), difference.entity(), field)
        };
        Ok(differences.iter().map(detail).collect())
    }
}

impl Snapshot {
    /// [`World::differences`] between two snapshots.
    ///
    /// # Errors
    /// If either is empty, or has no checksum.
    pub fn differences(&self, other: &Self) -> Result<Vec<Difference>, SnapshotError> {
        let (mut ours, mut theirs) = (World::new(), World::new());
        ours.restore(self)?;
        theirs.restore(other)?;
        ours.differences(&theirs)
    }
}

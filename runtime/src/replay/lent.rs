//! Tells whether the host has changed a replay's simulation while it had the app.

use super::baseline::Baseline;
use crate::base::stamp::Stamp;
use crate::ecs::World;

/// The simulation as it was when the app was lent out.
pub(super) struct Lent {
    baseline: Option<Baseline>,
    hierarchy: Stamp,
}

impl Lent {
    pub(super) fn new(world: &World) -> Self {
        let mut baseline = Baseline::default();
        let baseline = baseline.retake(world).is_ok().then_some(baseline);
        Self { baseline, hierarchy: world.hierarchy_stamp() }
    }

    /// Waiting orders count, and so does the order of rows and of children.
    pub(super) fn is_unchanged(&self, world: &World) -> bool {
        let changes = self.baseline.as_ref().and_then(|baseline| baseline.changes(world).ok());
        changes.is_some_and(|it| it.is_empty()) && self.hierarchy == world.hierarchy_stamp()
    }
}

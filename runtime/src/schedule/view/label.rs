//! How systems and groups are named in printed text.

use crate::order::{NodeRef, Phase};

/// The file and line that declare the item.
pub(super) fn location(node: NodeRef) -> String {
    let site = node.site();
    if node.is_built_in() { "built in".to_owned() } else { format!("{}:{}", site.file, site.line) }
}

/// The item's name. The phase of state transitions is not public, so it is described instead.
pub(super) fn title(node: NodeRef) -> &'static str {
    if node == Phase::Transition.node() { "On a change of state" } else { node.name() }
}

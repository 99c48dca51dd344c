//! What the macros say about a system or a group, apart from its place in the order.

use std::any::TypeId;

use super::body::MakeBody;
use super::condition::Condition;
use super::signature::Signature;
use crate::ecs::world::World;
use crate::order::{NodeRef, Ordered};

/// A function marked `#[system]`, by its name.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system",
    label = "not a function marked `#[system]`"
)]
pub trait IsSystem: Ordered {
    #[doc(hidden)]
    type Seal;
}

/// It hangs on the item's node as a payload, since `order` knows nothing of what a system does.
#[doc(hidden)]
pub struct Definition {
    pub signature: Signature<'static>,
    /// `None` for a group.
    pub body: Option<&'static dyn MakeBody>,
    pub conditions: fn() -> Vec<Condition>,
    pub tags: &'static [TypeId],
    pub discard_events: bool,
    /// A hash of the tokens of the function's body, which the machines of a session compare.
    pub code: u64,
    pub serial: bool,
    /// For an instance of a generic system: a type that tells that system and its arguments.
    pub instance: Option<TypeId>,
    pub on_create: Option<fn(&mut World)>,
    pub on_destroy: Option<fn(&mut World)>,
}

#[doc(hidden)]
impl Definition {
    pub const EMPTY: Self = Self {
        signature: Signature { parameters: &[], filters: &[], parallel: false },
        body: None,
        conditions: Vec::new,
        tags: &[],
        discard_events: false,
        code: 0,
        serial: false,
        instance: None,
        on_create: None,
        on_destroy: None,
    };

    /// A phase has the empty definition.
    pub(crate) fn of(node: NodeRef) -> &'static Self {
        let payload = node.payload().map(|payload| payload as &dyn std::any::Any);
        payload.and_then(|payload| payload.downcast_ref()).unwrap_or(&Self::EMPTY)
    }
}

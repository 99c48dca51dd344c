//! The nine groups at the top of every schedule.
//!
//! ```text
//! App::new      Startup
//! each frame    ReadInput
//!               for each tick that is due:  FixedStep → Physics → Contacts
//!               Update → Presentation → LateUpdate
//! at the end    Shutdown
//! ```

use super::node::{Kind, Node, NodeRef, Ordered, Phase, Site};

macro_rules! phases {
    ($($(#[$attribute:meta])* $name:ident,)*) => {
        impl Phase {
            /// Every phase, so that `ALL[phase as usize]` is `phase`.
            pub(crate) const ALL: [Self; 10] = [$(Self::$name),*];

            pub(crate) const fn node(self) -> NodeRef {
                match self {
                    $(Self::$name => $name::NODE,)*
                }
            }
        }

        $(
            $(#[$attribute])*
            #[derive(Clone, Copy, Debug)]
            pub struct $name;

            impl Ordered for $name {
                const NODE: NodeRef = {
                    static NODE: Node =
                        Node::root(&Site::built_in(stringify!($name)), Kind::Phase(Phase::$name));
                    NodeRef::new(&NODE)
                };
            }
        )*
    };
}

phases! {
    /// Runs once, while the app is built: the place to spawn the level.
    Startup,
    /// Runs once a frame, ahead of its ticks: the place to turn devices into intentions.
    ReadInput,
    /// The first phase of a tick: the game's rules and movement.
    FixedStep,
    /// The second phase of a tick: the place for a physics engine's step.
    Physics,
    /// The last phase of a tick: the response to what has collided.
    Contacts,
    /// Runs once a frame, after its ticks. A system that only reads, and names no group, runs here.
    Update,
    /// Runs once a frame, and works out what to draw between the last two ticks.
    Presentation,
    /// Ends the frame: the place for what follows the drawn positions, such as a camera.
    LateUpdate,
    /// Runs once, when the app is shut down or dropped.
    Shutdown,
    /// Holds the `on_enter` and `on_exit` systems, and has no place among the other phases.
    #[doc(hidden)]
    Transition,
}

impl Phase {
    /// Whether it runs once in every tick: `FixedStep`, `Physics` and `Contacts` do.
    pub(crate) const fn is_tick(self) -> bool {
        matches!(self, Self::FixedStep | Self::Physics | Self::Contacts)
    }

    /// Whether its systems are part of the simulation.
    pub(crate) const fn is_simulation(self) -> bool {
        self.is_tick() || matches!(self, Self::Transition)
    }

    /// Its name, as written in `group = …`.
    pub(crate) const fn name(self) -> &'static str {
        self.node().name()
    }
}

//! The declaration of one system, group or phase, and the pointers between declarations.

use std::any::Any;
use std::fmt;

use crate::base::hash::stable_hash;

/// A phase as a value. Phases compare in the order in which they run; `phase.rs` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Phase {
    Startup,
    ReadInput,
    FixedStep,
    Physics,
    Contacts,
    Update,
    Presentation,
    LateUpdate,
    Shutdown,
    Transition,
}

/// A system, a group or a phase: whatever `before`, `after` and `group` can name.
///
/// `#[system]` and `#[group]` implement it.
pub trait Ordered {
    #[doc(hidden)]
    const NODE: NodeRef;
}

/// Where an item is declared.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub(crate) name: &'static str,
    pub(crate) module: &'static str,
    pub(crate) file: &'static str,
    pub(crate) line: u32,
    pub(crate) column: u32,
    /// A hash of its tokens. One `macro_rules!` call can declare two items of one name in separate
    /// blocks, and then the other fields are equal.
    pub(crate) text: u64,
    /// A hash of the other fields but `file`.
    pub(super) hash: u64,
}

impl Site {
    pub(super) const fn built_in(name: &'static str) -> Self {
        Self::new(name, "tickwork::phase", "", 0, 0, 0)
    }

    /// The item's name, `module_path!()`, `file!()`, `line!()`, `column!()` and a hash of its tokens.
    pub const fn new(
        name: &'static str,
        module: &'static str,
        file: &'static str,
        line: u32,
        column: u32,
        text: u64,
    ) -> Self {
        let hash = stable_hash(((line as u64) << 32 | column as u64) ^ text, &[module, name]);
        // FNV gives similar names similar hashes, so it is mixed once more.
        let hash = (hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Self { name, module, file, line, column, text, hash: hash ^ hash >> 32 }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    System,
    Group,
    Phase(Phase),
    /// A placeholder for an item whose own declaration is wrong. That error is already reported.
    Unknown,
    /// A placeholder for a type that is no system or group. The item that names it reports that.
    NotAnItem,
}

/// A system's part in generics.
#[derive(Clone, Copy, Debug)]
pub(super) enum Generics {
    None,
    /// A generic system. It never runs, and stands for its instances.
    Declaration {
        has_parent: bool,
    },
    InstanceOf(NodeRef),
}

/// Where among its siblings an item asks to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Position {
    First,
    Plain,
    Last,
}

/// What one item declares. It lives in a `static`, since statics may name each other in a cycle.
pub struct Node {
    /// Identifies the node in `const` code, which cannot compare addresses.
    pub(super) id: u64,
    /// The key of the crate that declares it, or 0 if that is unknown.
    pub(super) krate: u64,
    /// It is in a `static` of its own. So editing a system's body, or moving its line, does not change
    /// the node, and an incremental build need not check the crate again.
    pub(super) site: &'static Site,
    pub(super) kind: Kind,
    pub(super) parent: Option<NodeRef>,
    pub(super) before: &'static [NodeRef],
    pub(super) after: &'static [NodeRef],
    pub(super) every: Option<u32>,
    pub(super) offset: Option<u32>,
    pub(super) repeat: Option<u32>,
    pub(super) generics: Generics,
    position: Position,
    /// Whether its parent is Update only because it names no group.
    has_default_parent: bool,
    built_in: bool,
    payload: Option<&'static (dyn Any + Sync)>,
}

// None of these may read another node. If two nodes that name each other did, the compiler would
// report a cycle between their initialisers, in its own words. Only an instance does: it reads its
// generic system, which reads none.
impl Node {
    const fn new(site: &'static Site, kind: Kind, parent: Option<NodeRef>) -> Self {
        Self {
            id: site.hash,
            krate: 0,
            site,
            kind,
            parent,
            before: &[],
            after: &[],
            every: None,
            offset: None,
            repeat: None,
            generics: Generics::None,
            position: Position::Plain,
            has_default_parent: false,
            built_in: false,
            payload: None,
        }
    }

    pub(super) const fn root(site: &'static Site, kind: Kind) -> Self {
        Self::new(site, kind, None).built_in()
    }

    /// A system in the group or phase `parent`.
    pub const fn system(site: &'static Site, parent: NodeRef) -> Self {
        Self::new(site, Kind::System, Some(parent))
    }

    /// A group in the group or phase `parent`.
    pub const fn group(site: &'static Site, parent: NodeRef) -> Self {
        Self::new(site, Kind::Group, Some(parent))
    }

    /// A generic system. Unless it `has_parent` it is in no phase, and each instance chooses its own.
    pub const fn generic(site: &'static Site, parent: NodeRef, has_parent: bool) -> Self {
        let parent = if has_parent { parent } else { NodeRef::unknown() };
        Self { generics: Generics::Declaration { has_parent }, ..Self::system(site, parent) }
    }

    /// An instance of `generic`, which is in `parent` unless the generic system has a parent.
    pub const fn instance(site: &'static Site, parent: NodeRef, generic: NodeRef) -> Self {
        let &Self { generics, parent: inherited, every, offset, position, .. } = generic.get();
        let Generics::Declaration { has_parent } = generics else {
            return Self::root(site, Kind::Unknown);
        };
        let parent = if has_parent { inherited } else { Some(parent) };
        let generics = Generics::InstanceOf(generic);
        Self { every, offset, generics, position, ..Self::new(site, Kind::System, parent) }
    }

    /// Gives its crate's key, and an id that is unique in the build. The default id, the site's hash,
    /// is the same in two versions of a crate, and where one macro call repeats an item.
    #[must_use]
    pub const fn in_crate(self, krate: u64, id: u64) -> Self {
        Self { id, krate, ..self }
    }

    /// Names no group itself.
    #[must_use]
    pub const fn without_group(self) -> Self {
        Self { has_default_parent: true, ..self }
    }

    /// Runs before each of `later`.
    #[must_use]
    pub const fn before(self, later: &'static [NodeRef]) -> Self {
        Self { before: later, ..self }
    }

    /// Runs after each of `earlier`.
    #[must_use]
    pub const fn after(self, earlier: &'static [NodeRef]) -> Self {
        Self { after: earlier, ..self }
    }

    /// Runs as early in its group as the constraints allow.
    #[must_use]
    pub const fn first(self) -> Self {
        Self { position: Position::First, ..self }
    }

    /// Runs as late in its group as the constraints allow.
    #[must_use]
    pub const fn last(self) -> Self {
        Self { position: Position::Last, ..self }
    }

    /// Is one of tickwork's own, and so wins a tie with a game's.
    #[must_use]
    pub const fn built_in(self) -> Self {
        Self { built_in: true, ..self }
    }

    /// Runs once in so many ticks.
    #[must_use]
    pub const fn every(self, ticks: u32) -> Self {
        Self { every: Some(ticks), ..self }
    }

    /// Runs so many ticks after the multiples of its `every`.
    #[must_use]
    pub const fn offset(self, ticks: u32) -> Self {
        Self { offset: Some(ticks), ..self }
    }

    /// Runs so many times in a tick.
    #[must_use]
    pub const fn repeat(self, times: u32) -> Self {
        Self { repeat: Some(times), ..self }
    }

    /// Attaches the item's `Definition`, as `Any` because this module is below the one that has it.
    #[must_use]
    pub const fn payload(self, payload: &'static (dyn Any + Sync)) -> Self {
        Self { payload: Some(payload), ..self }
    }
}

impl fmt::Debug for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Node").field("site", &self.site).finish_non_exhaustive()
    }
}

/// A `&'static Node`, equal by address.
///
/// It holds a raw pointer because the compiler validates all that a constant's references reach.
/// With a reference, each node of a chain would have the rest of the chain validated again.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct NodeRef(*const Node);

#[expect(unsafe_code, reason = "a raw pointer is neither `Send` nor `Sync`")]
// SAFETY: it is a `&'static Node`, and every field of a `Node` is `Sync`.
unsafe impl Send for NodeRef {}

#[expect(unsafe_code, reason = "a raw pointer is neither `Send` nor `Sync`")]
// SAFETY: as for `Send`.
unsafe impl Sync for NodeRef {}

/// Where an item's chain of parents ends.
pub(super) enum Root {
    /// In a phase, after so many steps.
    Phase(Phase, usize),
    /// Nowhere: it runs into a loop, of which this is a member.
    Loop(NodeRef),
    /// At this item, whose parent is a system.
    InSystem(NodeRef),
    Unknown,
}

impl NodeRef {
    /// Points at `node`.
    pub const fn new(node: &'static Node) -> Self {
        Self(node)
    }

    /// Stands for an item whose own declaration is wrong. The checks pass over it.
    pub const fn unknown() -> Self {
        static UNKNOWN: Node = Node::root(&Site::built_in("?"), Kind::Unknown);
        Self::new(&UNKNOWN)
    }

    /// Stands for a type that is named where a system or group belongs.
    pub(crate) const fn unfit() -> Self {
        static NOT_AN_ITEM: Node = Node::root(&Site::built_in("!"), Kind::NotAnItem);
        Self::new(&NOT_AN_ITEM)
    }

    #[expect(unsafe_code, reason = "the one place that follows the pointer")]
    pub(super) const fn get(self) -> &'static Node {
        // SAFETY: every constructor starts from a node that is never moved, changed or freed.
        unsafe { &*self.0 }
    }

    /// `==`, for `const` code.
    pub(super) const fn is(self, other: Self) -> bool {
        self.get().id == other.get().id
    }

    /// Compares lines, and then hashes. It ignores the file, since comparing strings in `const` code is slow.
    pub(super) const fn is_written_before(self, other: Self) -> bool {
        let (this, other) = (self.get(), other.get());
        if this.site.line == other.site.line {
            this.site.hash < other.site.hash
        } else {
            this.site.line < other.site.line
        }
    }

    /// Follows the parents to their end. Brent's algorithm detects a loop: the walk remembers a node
    /// at each power of two, and is in a loop if it meets that node again.
    pub(super) const fn root(self) -> Root {
        let (mut item, mut node) = (self, self.get());
        let (mut depth, mut next_power, mut remembered) = (0, 1, node.id);
        while let Some(parent) = node.parent {
            node = parent.get();
            if let Kind::System = node.kind {
                return Root::InSystem(item);
            }
            if node.id == remembered {
                return Root::Loop(parent);
            }
            item = parent;
            depth += 1;
            if depth == next_power {
                (remembered, next_power) = (node.id, 2 * depth);
            }
        }
        match node.kind {
            Kind::Phase(phase) => Root::Phase(phase, depth),
            _ => Root::Unknown,
        }
    }

    /// The phase it runs in, unless its groups are wrongly nested.
    pub(crate) const fn phase(self) -> Option<Phase> {
        match self.root() {
            Root::Phase(phase, _) => Some(phase),
            _ => None,
        }
    }

    /// Whether it, or its generic system, says when it runs.
    pub(crate) const fn names_its_group(self) -> bool {
        match self.get().generics {
            Generics::InstanceOf(generic) if generic.names_its_group() => true,
            Generics::Declaration { has_parent } => has_parent,
            _ => !self.get().has_default_parent,
        }
    }

    /// Its name, without a path.
    pub(crate) const fn name(self) -> &'static str {
        self.get().site.name
    }

    /// The path of the module that declares it.
    pub(crate) const fn module(self) -> &'static str {
        self.get().site.module
    }

    /// Whether it is one of tickwork's own.
    pub(crate) const fn is_built_in(self) -> bool {
        self.get().built_in
    }

    /// Whether it is a system, and not a group or phase.
    pub(crate) const fn is_system(self) -> bool {
        matches!(self.get().kind, Kind::System)
    }

    /// Whether it is a generic system, and not an instance of one.
    pub(crate) const fn is_generic(self) -> bool {
        matches!(self.get().generics, Generics::Declaration { .. })
    }

    /// The generic system that it is an instance of.
    pub(crate) const fn instance_of(self) -> Option<Self> {
        if let Generics::InstanceOf(generic) = self.get().generics { Some(generic) } else { None }
    }

    /// The group or phase that holds it. A phase has none.
    pub(crate) const fn parent(self) -> Option<Self> {
        self.get().parent
    }

    /// Its parent, its generic system, and all that it names in `before` and `after`.
    pub(crate) fn named(self) -> impl Iterator<Item = Self> {
        let node = self.get();
        node.parent.iter().chain(node.before).chain(node.after).copied().chain(self.instance_of())
    }

    /// What was given to [`Node::payload`].
    pub(crate) const fn payload(self) -> Option<&'static (dyn Any + Sync)> {
        self.get().payload
    }

    /// Its own `repeat`, or 1.
    pub(crate) fn repeats(self) -> u32 {
        self.get().repeat.unwrap_or(1)
    }

    pub(crate) const fn site(self) -> &'static Site {
        self.get().site
    }

    pub(crate) const fn position(self) -> Position {
        self.get().position
    }
}

#[cfg(test)]
impl NodeRef {
    /// Leaks `count` nodes that may point at each other, as statics do.
    pub(crate) fn tie(count: usize, mut node: impl FnMut(usize, &[Self]) -> Node) -> Vec<Self> {
        let mut nodes = std::mem::ManuallyDrop::new(Vec::<Node>::with_capacity(count));
        let all: Vec<_> = (0..count).map(|at| Self(nodes.as_ptr().wrapping_add(at))).collect();
        nodes.extend((0..count).map(|at| node(at, &all)));
        all
    }
}

impl fmt::Debug for NodeRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}::{}", self.module(), self.name())
    }
}

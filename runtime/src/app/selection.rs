//! Which of a program's systems one app runs.

use std::any::TypeId;
use std::cmp::Reverse;
use std::collections::HashSet;

use crate::ecs::registration::DeclaredType;
use crate::ecs::{Definition, without_modules};
use crate::game::transform::{CopyPrev, EnsurePrevRender, Interpolate};
use crate::order::{NodeRef, Ordered};

const BUILT_INS: [NodeRef; 3] = [CopyPrev::NODE, EnsurePrevRender::NODE, Interpolate::NODE];

/// A system or a group, by name, or a tuple of them. Tuples nest, so a list can be any length.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system, a group, or a tuple of them",
    note = "name a function marked `#[system]` or a struct marked `#[group]`"
)]
pub trait SystemList {
    #[doc(hidden)]
    fn add_to(nodes: &mut Vec<NodeRef>);
}

#[diagnostic::do_not_recommend]
impl<T: Ordered> SystemList for T {
    fn add_to(nodes: &mut Vec<NodeRef>) {
        nodes.push(T::NODE);
    }
}

macro_rules! tuple {
    ($($item:ident $index:tt)*) => {
        #[allow(unused_variables, reason = "the empty tuple")]
        impl<$($item: SystemList),*> SystemList for ($($item,)*) {
            fn add_to(nodes: &mut Vec<NodeRef>) {
                $($item::add_to(nodes);)*
            }
        }
    };
}

for_tuples!(tuple);

#[derive(Debug, Default)]
pub(crate) struct Selection {
    pub(super) modules: Vec<String>,
    pub(super) required: Vec<String>,
    /// `None` until a list is given, which may be empty.
    pub(super) listed: Option<Vec<NodeRef>>,
    /// Each with its type's path.
    pub(super) tags: Vec<(TypeId, &'static str)>,
    pub(super) excluded: Vec<NodeRef>,
    /// Given to `link`, `order` or `run_if`: known even if the linker dropped their registration,
    /// but not selected by that.
    pub(super) linked: Vec<NodeRef>,
}

impl Selection {
    /// Every system and group that can be found: those that the linker `found`, those that the
    /// builder was given, and all that any of them names.
    pub(super) fn all_nodes(&self, mut found: Vec<NodeRef>) -> Result<Vec<NodeRef>, String> {
        if self.listed.is_none() && !BUILT_INS.iter().all(|built_in| found.contains(built_in)) {
            return Err("tickwork's own systems were not registered, so the game's are probably lost too\n  \
                link a static library as a whole archive; on wasm, call `__wasm_call_ctors` first\n  \
                or list the systems with `App::builder().systems::<(first, second)>()`"
                .to_owned());
        }
        found.extend(BUILT_INS.iter().chain(self.listed.iter().flatten()).chain(&self.linked));
        let (mut nodes, mut known) = (Vec::new(), HashSet::new());
        while let Some(node) = found.pop() {
            if node.parent().is_some() && known.insert(node) {
                nodes.push(node);
                found.extend(node.named());
            }
        }
        Ok(nodes)
    }

    /// Refuses a choice that matches nothing, and one that would run a system twice.
    pub(super) fn check(&self, nodes: &[NodeRef], types: &[DeclaredType]) -> Result<(), String> {
        self.check_required(nodes, types)?;
        self.check_modules(nodes, types)?;
        self.check_listed(nodes)?;
        self.check_tags(nodes)?;
        self.check_instances(nodes)
    }

    /// A module with only types passes, since choosing it also chooses its singletons and components.
    fn check_modules(&self, nodes: &[NodeRef], types: &[DeclaredType]) -> Result<(), String> {
        let paths = nodes.iter().map(|node| node.module()).chain(types.iter().map(|it| it.module));
        let is_empty = |module: &&String| !paths.clone().any(|path| is_within(path, module));
        let Some(module) = self.modules.iter().find(is_empty) else { return Ok(()) };
        let shared =
            |path: &&str| path.bytes().zip(module.bytes()).take_while(|(a, b)| a == b).count();
        let own = nodes.iter().filter(|node| !node.is_built_in()).map(|node| node.module());
        let nearest = own.min_by_key(|path| (Reverse(shared(path)), *path));
        Err(format!(
            "`only` selects nothing: no system, group or type is declared in the module `{module}`\n  \
             if the path is wrong, pass `module_path!()` from the module of the systems{}\n  \
             if it is in a dependency, add `use {} as _;` so that the linker keeps it\n  \
             for an app that runs none of the game's systems, write `.systems::<()>()` instead",
            nearest.map(|path| format!(", such as `{path}`")).unwrap_or_default(),
            module.split("::").next().unwrap_or(module)
        ))
    }

    fn check_listed(&self, nodes: &[NodeRef]) -> Result<(), String> {
        let systems = || nodes.iter().filter(|node| node.is_system() && !node.is_generic());
        let is_empty = |listed: &&NodeRef| {
            (listed.is_generic() || !listed.is_system())
                && !systems().any(|&system| ancestry(system).contains(listed))
        };
        let Some(listed) = self.listed.iter().flatten().find(is_empty) else { return Ok(()) };
        let name = listed.name();
        let fix = if listed.is_generic() {
            "make an instance with `instantiate!`".to_owned()
        } else {
            format!("give a system `group = {name}`")
        };
        Err(format!(
            "`systems` lists `{name}`, which has no system to run; {fix}, or take it off the list"
        ))
    }

    /// A tag that no item has is of use in one case: a server that has no systems of its own
    /// chooses its tag only to leave out the client's.
    fn check_tags(&self, nodes: &[NodeRef]) -> Result<(), String> {
        let declared = || nodes.iter().flat_map(|&node| Definition::of(node).tags);
        let (used, unused): (Vec<_>, Vec<_>) =
            self.tags.iter().partition(|(id, _)| declared().any(|tag| tag == id));
        match unused.first() {
            Some((_, path)) if !used.is_empty() || declared().next().is_none() => Err(format!(
                "no system or group has the tag `{path}`, and choosing it leaves nothing out\n  \
                 write `tag = {}` on the systems that it should choose, or remove that call to `tag`",
                without_modules(path)
            )),
            _ => Ok(()),
        }
    }

    /// Refuses a required module in which nothing is declared: it is misspelt, or the linker dropped it.
    fn check_required(&self, nodes: &[NodeRef], types: &[DeclaredType]) -> Result<(), String> {
        let singletons = types.iter().filter(|it| it.add_slot.is_some()).map(|it| it.module);
        let paths = nodes.iter().map(|node| node.module()).chain(singletons);
        let is_empty = |module: &&String| !paths.clone().any(|path| is_within(path, module));
        let Some(module) = self.required.iter().find(is_empty) else { return Ok(()) };
        Err(format!(
            "no system, group or singleton is registered in the module `{module}`\n  \
             if the path is wrong, pass `module_path!()` from inside that module\n  \
             if it is in a dependency, add `use {} as _;` so that the linker keeps it\n  \
             if the game is a static library, link that as a whole archive",
            module.split("::").next().unwrap_or(module)
        ))
    }

    /// Refuses two selected instances that have the same arguments and the same name.
    fn check_instances(&self, nodes: &[NodeRef]) -> Result<(), String> {
        let instance = |&node: &NodeRef| {
            let ty = Definition::of(node).instance.filter(|_| self.selects(node))?;
            Some((node.name(), ty, node.site().file, node.site().line))
        };
        let mut instances: Vec<_> = nodes.iter().filter_map(instance).collect();
        instances.sort_unstable();
        let mut pairs = instances.iter().zip(instances.iter().skip(1));
        let Some((a, b)) = pairs.find(|(a, b)| (a.0, a.1) == (b.0, b.1)) else { return Ok(()) };
        Err(format!(
            "`{}` is instantiated twice, at {}:{} and at {}:{}, so it would run twice\n  \
             remove one, or give one of them a `name = …` if both are meant to run",
            a.0, a.2, a.3, b.2, b.3
        ))
    }

    /// Whether everything declared in `module` is selected.
    pub(crate) fn covers(&self, module: &str) -> bool {
        let everything = self.modules.is_empty() && self.listed.is_none();
        everything || self.modules.iter().any(|outer| is_within(module, outer))
    }

    /// Whether the app runs `node`. Listing, excluding or tagging a group applies to all it holds.
    pub(crate) fn selects(&self, node: NodeRef) -> bool {
        let ancestry = ancestry(node);
        let is_listed = |node| self.listed.as_ref().is_some_and(|listed| listed.contains(node));
        let suits_tags = |node: &NodeRef| {
            let tags = Definition::of(*node).tags;
            let is_chosen = |tag: &TypeId| self.tags.iter().any(|chosen| chosen.0 == *tag);
            self.tags.is_empty() || tags.is_empty() || tags.iter().any(is_chosen)
        };
        (node.is_built_in() || self.covers(node.module()) || ancestry.iter().any(is_listed))
            && ancestry.iter().all(|node| suits_tags(node) && !self.excluded.contains(node))
    }

    /// The selected items that run whichever tags are chosen, and the groups around them.
    pub(super) fn untagged(&self, all_nodes: &[NodeRef]) -> HashSet<NodeRef> {
        let selected = all_nodes.iter().copied().filter(|&node| self.selects(node)).map(ancestry);
        let has_no_tag = |node: &NodeRef| Definition::of(*node).tags.is_empty();
        selected.filter(|ancestry| ancestry.iter().all(has_no_tag)).flatten().collect()
    }
}

/// An item, the groups around it, and its generic system if it is an instance. It ends even if they are nested in a loop.
fn ancestry(node: NodeRef) -> Vec<NodeRef> {
    let mut ancestry = vec![node];
    while let Some(parent) = ancestry[ancestry.len() - 1].parent().filter(|p| !ancestry.contains(p))
    {
        ancestry.push(parent);
    }
    ancestry.extend(node.instance_of());
    ancestry
}

fn is_within(module: &str, outer: &str) -> bool {
    module.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}

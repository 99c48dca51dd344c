//! The phases, groups and systems as one tree for each phase, with each constraint lifted to an edge
//! between two siblings.
//!
//! It holds every item of the program, also those that the builder leaves out, so that leaving some
//! out does not change the order of the rest.

use std::collections::{HashMap, VecDeque};
use std::ops::{Index, IndexMut};

use crate::ecs::SystemAccess;
use crate::order::{Constraint, Edge, NodeRef, Origin, Phase, Position, check_placement};

/// A system or group, with what the plan needs to know beyond its node.
#[derive(Debug)]
pub(crate) struct Entry {
    pub(crate) node: NodeRef,
    /// Whether the builder wants it. A group also stays if anything inside it does.
    pub(crate) selected: bool,
    /// Whether it can issue commands.
    pub(crate) commands: bool,
    pub(crate) access: SystemAccess,
}

impl Entry {
    pub(super) fn left_out(node: NodeRef) -> Self {
        Self { node, selected: false, commands: false, access: SystemAccess::default() }
    }
}

/// An item's index in the forest. Ids ascend in the order that breaks ties between siblings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Id(pub(super) usize);

impl From<Phase> for Id {
    fn from(phase: Phase) -> Self {
        Self(phase as usize)
    }
}

#[derive(Debug)]
pub(super) struct Item {
    pub(super) node: NodeRef,
    /// Whether it can issue commands.
    pub(super) commands: bool,
    pub(super) access: SystemAccess,
    /// Whether it, or anything inside it, is selected.
    pub(super) kept: bool,
    /// `None` for a phase, and for a left-out item whose groups are wrongly nested.
    pub(super) parent: Option<Id>,
    /// The siblings that it must follow.
    pub(super) earlier: Vec<(Id, Edge)>,
    /// The siblings that it must precede.
    pub(super) later: Vec<(Id, Edge)>,
    /// Its own `first` or `last`, until the sort propagates these along the edges.
    pub(super) position: Position,
    /// In running order, once sorted.
    pub(super) children: Vec<Id>,
    /// Its index among its parent's children.
    pub(super) rank: usize,
}

impl Item {
    fn new(Entry { node, selected, commands, access }: Entry) -> Self {
        Self {
            node,
            commands,
            access,
            kept: selected,
            parent: None,
            earlier: Vec::new(),
            later: Vec::new(),
            position: node.position(),
            children: Vec::new(),
            rank: 0,
        }
    }
}

#[derive(Debug)]
pub(super) struct Forest {
    items: Vec<Item>,
    ids: HashMap<NodeRef, Id>,
    /// The instances of each generic system that has any.
    instances: HashMap<NodeRef, Vec<NodeRef>>,
    /// The generic systems that the builder wants, and that have no instance.
    pub(super) without_instances: Vec<NodeRef>,
}

impl Forest {
    /// Refuses every mistake but a cycle, which the sort finds.
    pub(super) fn new(entries: Vec<Entry>, extra: &[(NodeRef, NodeRef)]) -> Result<Self, String> {
        let phases = Phase::ALL.map(|phase| Entry::left_out(phase.node()));
        let mut items: Vec<_> =
            phases.into_iter().chain(in_tie_order(entries)).map(Item::new).collect();
        let ids = items.iter().enumerate().map(|(index, item)| (item.node, Id(index))).collect();
        let (instances, without_instances) = find_instances(&mut items);
        let mut forest = Self { items, ids, instances, without_instances };
        forest.nest()?;
        for id in forest.ids() {
            let node = forest[id].node;
            for constraint in (0..).map_while(|index| Constraint::of(node, index)) {
                forest.constrain(constraint)?;
            }
        }
        for &(earlier, later) in extra {
            forest.constrain(Constraint { earlier, later, origin: Origin::Builder })?;
        }
        Ok(forest)
    }

    /// Sets each item's parent, and keeps the groups around each item that is kept.
    fn nest(&mut self) -> Result<(), String> {
        for id in self.ids() {
            let Item { node, kept, .. } = self[id];
            if kept {
                check_placement(node).map_err(|mistake| mistake.to_string())?;
            }
            self[id].parent = node.phase().and(node.parent()).and_then(|parent| self.find(parent));
        }
        for id in self.ids().filter(|&id| self[id].kept).collect::<Vec<_>>() {
            let groups: Vec<_> = self.lineage(id).filter(|&id| self[id].parent.is_some()).collect();
            for group in groups {
                check_placement(self[group].node).map_err(|mistake| mistake.to_string())?;
                self[group].kept = true;
            }
        }
        Ok(())
    }

    /// Adds the constraint's edges. An end that is a generic system stands for each of its instances.
    fn constrain(&mut self, written: Constraint) -> Result<(), String> {
        let [earlier, later] = [written.earlier, written.later]
            .map(|end| self.instances.get(&end).cloned().unwrap_or_else(|| vec![end]));
        let mut pairs = earlier.iter().flat_map(|&earlier| {
            later.iter().map(move |&later| Constraint { earlier, later, ..written })
        });
        pairs.try_for_each(|pair| self.add_edge(pair, written))
    }

    /// An invalid constraint is an error only if one of its ends is kept.
    fn add_edge(&mut self, constraint: Constraint, cause: Constraint) -> Result<(), String> {
        let ends = [constraint.earlier, constraint.later];
        let matters = ends.iter().any(|&end| self.find(end).is_some_and(|id| self[id].kept));
        for end in ends.into_iter().filter(|end| matters && end.phase().is_none()) {
            check_placement(end).map_err(|mistake| mistake.to_string())?;
        }
        match constraint.edge() {
            Ok(Some(edge)) => {
                let edge = Edge { cause, ..edge };
                if let (Some(from), Some(to)) = (self.find(edge.from), self.find(edge.to)) {
                    self[from].later.push((to, edge));
                    self[to].earlier.push((from, edge));
                }
                Ok(())
            }
            Err(mistake) if matters => Err(mistake.to_string()),
            Ok(None) | Err(_) => Ok(()),
        }
    }

    /// Frees what only the sort needed, so that a system that is left out costs an app little.
    pub(super) fn shrink(&mut self) {
        self.items.shrink_to_fit();
        for item in self.items.iter_mut().filter(|item| !item.kept) {
            item.access = SystemAccess::default();
        }
    }

    pub(super) fn len(&self) -> usize {
        self.items.len()
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = Id> + use<> {
        (0..self.len()).map(Id)
    }

    pub(super) fn find(&self, node: NodeRef) -> Option<Id> {
        self.ids.get(&node).copied()
    }

    /// The item, its groups from the inside out, and its phase.
    pub(super) fn lineage(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |&id| self[id].parent)
    }

    /// The kept systems in a group or phase, at any depth, in running order.
    pub(super) fn systems_in(&self, group: Id) -> Vec<Id> {
        let kept = self[group].children.iter().filter(|&&child| self[child].kept);
        kept.flat_map(|&id| if self[id].node.is_system() { vec![id] } else { self.systems_in(id) })
            .collect()
    }

    /// The outermost ancestors in which two items differ, unless one item is or holds the other.
    pub(super) fn fork(&self, a: Id, b: Id) -> Option<(Id, Id)> {
        let depth = |id| self.lineage(id).count();
        let a_side = self.lineage(a).skip(depth(a).saturating_sub(depth(b)));
        let b_side = self.lineage(b).skip(depth(b).saturating_sub(depth(a)));
        a_side.zip(b_side).take_while(|(a, b)| a != b).last()
    }

    /// A shortest path of at least one edge from `start` to `goal`, which is a sibling or `start` itself.
    pub(super) fn route(&self, start: Id, goal: Id) -> Option<Vec<Edge>> {
        let mut reached_by = HashMap::new();
        let mut queue = VecDeque::from([start]);
        while !reached_by.contains_key(&goal) {
            let from = queue.pop_front()?;
            for &(to, edge) in &self[from].later {
                reached_by.entry(to).or_insert_with(|| {
                    queue.push_back(to);
                    (from, edge)
                });
            }
        }
        let back = |&(from, _): &(Id, Edge)| (from != start).then(|| reached_by[&from]);
        let steps = std::iter::successors(Some(reached_by[&goal]), back);
        let mut edges: Vec<_> = steps.map(|(_, edge)| edge).collect();
        edges.reverse();
        Some(edges)
    }
}

/// Gives the instances of each generic system, and the selected ones that have none. A generic
/// system itself never runs, so it is left out.
fn find_instances(items: &mut [Item]) -> (HashMap<NodeRef, Vec<NodeRef>>, Vec<NodeRef>) {
    let (mut instances, mut without) = (HashMap::<_, Vec<_>>::new(), Vec::new());
    for Item { node, .. } in &*items {
        if let Some(generic) = node.instance_of() {
            instances.entry(generic).or_default().push(*node);
        }
    }
    for item in items.iter_mut().filter(|item| item.node.is_generic()) {
        if std::mem::take(&mut item.kept) && !instances.contains_key(&item.node) {
            without.push(item.node);
        }
    }
    (instances, without)
}

/// Sorts by what the source says alone, so that the linker's order never shows.
fn in_tie_order(mut entries: Vec<Entry>) -> Vec<Entry> {
    entries.sort_by_cached_key(|Entry { node, access, .. }| {
        let site = node.site();
        // One macro call can declare two systems of one name in separate blocks. Only their tokens,
        // or the types that they access, tell them apart.
        let data: (Vec<_>, Vec<_>) = (access.writes().collect(), access.reads().collect());
        (
            !node.is_built_in(),
            site.module,
            site.line,
            site.column,
            site.name,
            site.file,
            site.text,
            data,
        )
    });
    entries
}

impl Index<Id> for Forest {
    type Output = Item;

    fn index(&self, id: Id) -> &Item {
        &self.items[id.0]
    }
}

impl IndexMut<Id> for Forest {
    fn index_mut(&mut self, id: Id) -> &mut Item {
        &mut self.items[id.0]
    }
}

//! How the compiler finds a cycle, and which of those that see it says so.
//!
//! Every item looks for a cycle through its own constraints, so none may read the whole program:
//! that would be quadratic. Each reads its neighbourhood, and beyond that only until it meets an
//! item of higher rank. Ranks are as good as random, so the cost is logarithmic on average, and yet
//! the top item of a ring goes all round.

use super::graph::Graph;
use super::node::Node;
use super::{NodeRef, mistake};
use crate::message::Message;

/// Every item reads this many constraints.
const NEIGHBOURHOOD: usize = 32;
/// Even an item of top rank stops once it has this many more constraints than items. Only a dense
/// graph has those, and there reading is dear.
const SURPLUS: usize = 256;
/// Room for what nearly every item reads. More would be slow to clear.
const SMALL: usize = 384;
/// Room for the most that an item reads.
const LARGE: usize = 4096;
/// Room for all that one `check_order!` reaches.
const WHOLE: usize = 65_536;
/// The effort that may go into asking who else sees a cycle, which is well within the compiler's
/// limit on evaluation.
const RIVAL_BUDGET: usize = 30_000;

/// The vertex of the item that looks.
const LOOKER: usize = 1;

/// What an item finds wrong with one of its constraints.
enum Finding {
    /// The constraint at this index is wrong by itself.
    Fault(usize, Message),
    Cycle(Sighting),
    Nothing,
}

/// A link of the looker's own that is on a cycle.
#[derive(Clone, Copy)]
struct Sighting {
    link: usize,
    from: NodeRef,
}

/// The item's first wrong constraint, by its index, unless another item reports the same mistake.
pub(crate) const fn wrong_constraint(item: NodeRef) -> Option<(usize, Message)> {
    match look(item) {
        (Finding::Fault(index, mistake), _) => Some((index, mistake)),
        (Finding::Cycle(sighting), seen) => report(item, sighting, seen),
        (Finding::Nothing, _) => None,
    }
}

/// What the item finds, and how much it has read, as [`Graph::effort`] counts.
const fn look(item: NodeRef) -> (Finding, usize) {
    if let Some(seen) = open_chain(item.get()) {
        return (Finding::Nothing, seen);
    }
    let mut graph = Graph::<SMALL>::new();
    explore(&mut graph, item);
    if graph.overflowed { look_far(item) } else { (examine(&graph), graph.effort()) }
}

/// Most items have one constraint, on a sibling that has at most one. Such a chain can be followed
/// with no graph, at a fraction of the cost. Gives the links read, unless it forks or comes back.
const fn open_chain(start: &Node) -> Option<usize> {
    let Some(group) = start.parent else { return Some(0) };
    let group = group.get().id;
    let (mut node, mut outranked, mut seen) = (start, false, 0);
    while seen < if outranked { NEIGHBOURHOOD } else { LARGE } {
        node = match (node.before, node.after) {
            ([], []) => break,
            ([next], []) | ([], [next]) => next.get(),
            _ => return None,
        };
        match node.parent {
            Some(parent) if node.id != start.id && parent.get().id == group => seen += 1,
            _ => return None,
        }
        outranked |= node.id > start.id;
    }
    Some(seen)
}

const fn look_far(item: NodeRef) -> (Finding, usize) {
    let mut graph = Graph::<LARGE>::new();
    explore(&mut graph, item);
    (examine(&graph), graph.effort())
}

const fn explore<const N: usize>(graph: &mut Graph<N>, item: NodeRef) {
    let own_rank = rank(item.get());
    let mut enough = false;
    graph.vertex(item);
    while let Some(node) = graph.unread() {
        enough = enough || rank(node) > own_rank || graph.link_count > graph.vertex_count + SURPLUS;
        if enough && graph.link_count >= NEIGHBOURHOOD {
            return;
        }
        graph.read_next(node);
    }
}

/// An item with both `before` and `after` ranks high, as it may be the only one to see its cycle.
const fn rank(node: &Node) -> u64 {
    match (node.before, node.after) {
        ([], []) => 0,
        ([], _) | (_, []) => node.id >> 1,
        _ => node.id | 1 << 63,
    }
}

const fn examine<const N: usize>(graph: &Graph<N>) -> Finding {
    if let Some((LOOKER, index)) = graph.fault
        && let Err(mistake) = graph.edge(LOOKER, index)
    {
        return Finding::Fault(index, mistake);
    }
    // The looker's links meet at itself or at one of its groups, so one search clears many.
    let mut cleared = [false; N];
    let befores = graph.item(LOOKER).get().before.len();
    let mut link = 1;
    while link <= graph.link_count && graph.links[link].author == LOOKER {
        let own = &graph.links[link];
        let near_end = if own.index < befores { own.from } else { own.to };
        if !cleared[near_end] && graph.is_enclosed(own) {
            if graph.ways_from(near_end)[near_end] == 0 {
                cleared[near_end] = true;
            } else if graph.ways_from(own.to)[own.from] != 0 {
                return Finding::Cycle(Sighting { link, from: graph.item(own.from) });
            }
        }
        link += 1;
    }
    Finding::Nothing
}

/// One wrong constraint can close many cycles, and many items can see each. Of those that do, the
/// one that has read least reports it: it may not know of the others, while they know of it.
const fn report(item: NodeRef, sighting: Sighting, seen: usize) -> Option<(usize, Message)> {
    let mut graph = Graph::<LARGE>::new();
    graph.vertex(item);
    graph.read_all();
    let own = graph.links[sighting.link];
    let downstream = graph.ways_from(own.from);

    let (mut vertex, mut spent) = (LOOKER + 1, 0);
    while vertex <= graph.vertex_count && spent < RIVAL_BUDGET {
        let rival = graph.item(vertex);
        let (finding, rival_seen) = look(rival);
        spent += rival_seen + 1;
        if let Finding::Cycle(Sighting { from, .. }) = finding
            && (rival_seen < seen || rival_seen == seen && rival.is_written_before(item))
        {
            let from = graph.vertex(from);
            if downstream[from] != 0 {
                if graph.ways_from(from)[own.from] != 0 {
                    return None;
                }
                spent += graph.link_count;
            }
        }
        vertex += 1;
    }
    Some((own.index, graph.cycle_through(sighting.link)))
}

/// A cycle among all that the items name, if none of these finds one by itself.
pub(crate) const fn unreported_cycle(items: &[NodeRef]) -> Result<(), Message> {
    if let Some(checked) = search_whole::<SMALL>(items) {
        checked
    } else if let Some(checked) = search_whole::<WHOLE>(items) {
        checked
    } else {
        Err(mistake::too_many_to_check())
    }
}

/// Gives up if there are `N` items or constraints, or more.
#[inline(never)]
const fn search_whole<const N: usize>(mut items: &[NodeRef]) -> Option<Result<(), Message>> {
    let mut graph = Graph::<N>::new();
    while let [item, rest @ ..] = items {
        graph.vertex(*item);
        items = rest;
    }
    graph.read_all();
    if graph.overflowed {
        return None;
    }
    let Some(member) = graph.in_any_cycle() else { return Some(Ok(())) };
    let (mut vertex, mut spent) = (1, 0);
    while vertex <= graph.vertex_count && spent < RIVAL_BUDGET {
        match look(graph.item(vertex)) {
            (Finding::Cycle(_), _) => return Some(Ok(())),
            (_, seen) => spent += seen + 1,
        }
        vertex += 1;
    }
    Some(Err(graph.cycle_through(graph.ways_from(member)[member])))
}

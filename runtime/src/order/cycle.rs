//! The search for a cycle that each item makes through its own constraints.
//!
//! An item's search reads its own constraints, then those of the items that they name, and so on,
//! breadth first. If every item read all that it can reach, a crate would take quadratic time. So
//! a search reads [`MIN_LINKS`] constraints, and after that stops at the first item of a higher
//! [`priority`] than its own. Priorities come from a hash, so a search reads a logarithmic number
//! of items on average. Yet the item of the highest priority on a ring is never stopped, and finds
//! the ring whatever its length.
//!
//! This search misses some cycles, and `report` finds them all. It remains because, without the
//! feature `strict`, exactly the cycles that it finds are errors: a released program may hold any of
//! the others. So what it finds must never change. It runs only in a crate that has a mistake, or
//! that could not be checked as a whole.
//!
//! Several items may find the same cycle. [`report`] picks the one that gives the error.

use super::graph::Graph;
use super::node::Node;
use super::{NodeRef, mistake};
use crate::message::Message;

/// Every search reads at least this many constraints.
const MIN_LINKS: usize = 32;
/// Even a search of top priority stops once it has read this many more constraints than items. Only
/// a dense graph has those, and reading one is slow.
const MAX_EXCESS_LINKS: usize = 256;
/// The capacity that nearly every search needs. A larger graph takes longer to initialise.
pub(super) const SMALL: usize = 384;
/// The capacity with which a search is repeated if it overflows.
const LARGE: usize = 4096;
/// The capacity for all that one `check_order!` reaches, and for nearly any crate.
pub(super) const WHOLE: usize = 65_536;
/// The most [`Graph::cost`] that may go into repeating other items' searches. It is well within the
/// compiler's limit on `const` evaluation.
const REPEAT_BUDGET: usize = 30_000;

/// The vertex of the item that searches.
const START: usize = 1;

/// What an item's search finds wrong with one of the item's own constraints.
enum Finding {
    /// The constraint at this index is wrong by itself.
    Invalid(usize, Message),
    Cycle(CyclicLink),
    Nothing,
}

/// A link that the searching item declares, and that is on a cycle.
#[derive(Clone, Copy)]
struct CyclicLink {
    link: usize,
    /// The link's earlier end, by which another search can tell whether it is the same cycle.
    from: NodeRef,
}

/// The item's first wrong constraint, by its index, unless another item reports the same mistake.
pub(crate) const fn wrong_constraint(item: NodeRef) -> Option<(usize, Message)> {
    match search(item) {
        (Finding::Invalid(index, mistake), _) => Some((index, mistake)),
        (Finding::Cycle(found), cost) => report(item, found, cost),
        (Finding::Nothing, _) => None,
    }
}

/// What the item's search finds, and its [`Graph::cost`].
const fn search(item: NodeRef) -> (Finding, usize) {
    if let Some(cost) = follow_chain(item.get()) {
        return (Finding::Nothing, cost);
    }
    let mut graph = Graph::<SMALL>::new();
    explore(&mut graph, item);
    if graph.overflowed { search_large(item) } else { (examine(&graph), graph.cost()) }
}

/// The fast path. Most items have one constraint, on a sibling that has at most one, and such a
/// chain can be followed without building a graph. Returns the number of links read, or `None` if
/// the chain branches, leaves its group or comes back to `start`.
const fn follow_chain(start: &Node) -> Option<usize> {
    let Some(group) = start.parent else { return Some(0) };
    let group = group.get().id;
    let (mut node, mut met_higher, mut cost) = (start, false, 0);
    while cost < if met_higher { MIN_LINKS } else { LARGE } {
        node = match (node.before, node.after) {
            ([], []) => break,
            ([next], []) | ([], [next]) => next.get(),
            _ => return None,
        };
        match node.parent {
            Some(parent) if node.id != start.id && parent.get().id == group => cost += 1,
            _ => return None,
        }
        met_higher |= node.site.hash > start.site.hash;
    }
    Some(cost)
}

const fn search_large(item: NodeRef) -> (Finding, usize) {
    let mut graph = Graph::<LARGE>::new();
    explore(&mut graph, item);
    (examine(&graph), graph.cost())
}

/// Reads constraints into `graph`, until the rule in the module's documentation stops it.
const fn explore<const N: usize>(graph: &mut Graph<N>, item: NodeRef) {
    let own_priority = priority(item.get());
    let mut enough = false;
    graph.vertex(item);
    while let Some(node) = graph.unread() {
        enough = enough
            || priority(node) > own_priority
            || graph.link_count > graph.vertex_count + MAX_EXCESS_LINKS;
        if enough && graph.link_count >= MIN_LINKS {
            return;
        }
        graph.read_next(node);
    }
}

/// An item with both `before` and `after` comes above all others. Possibly nothing names it, and
/// then only its own search can find a cycle through it.
const fn priority(node: &Node) -> u64 {
    match (node.before, node.after) {
        ([], []) => 0,
        ([], _) | (_, []) => node.site.hash >> 1,
        _ => node.site.hash | 1 << 63,
    }
}

/// Looks for an invalid or cyclic constraint among those of the item at [`START`].
const fn examine<const N: usize>(graph: &Graph<N>) -> Finding {
    if let Some((START, index)) = graph.invalid
        && let Err(mistake) = graph.edge(START, index)
    {
        return Finding::Invalid(index, mistake);
    }
    // Each of the item's links has one end at the item or at a group around it. If that end is on no
    // cycle, all the links that share it are cleared at once.
    let mut cleared = [false; N];
    let befores = graph.item(START).get().before.len();
    let mut link = 1;
    while link <= graph.link_count && graph.links[link].author == START {
        let own = &graph.links[link];
        let near_end = if own.index < befores { own.from } else { own.to };
        if !cleared[near_end] && graph.may_be_cyclic(own) {
            if graph.shortest_paths(near_end)[near_end] == 0 {
                cleared[near_end] = true;
            } else if graph.shortest_paths(own.to)[own.from] != 0 {
                return Finding::Cycle(CyclicLink { link, from: graph.item(own.from) });
            }
        }
        link += 1;
    }
    Finding::Nothing
}

/// Words the cycle that `item` has found, unless another item reports it.
///
/// One wrong constraint can close many cycles, and many items can find each. To give one error, the
/// item repeats the searches of all the items that it can reach. It stays silent if one of them
/// finds a cycle in the same strongly connected component at a lower cost. The cheapest search wins
/// because it may not reach the other items, while theirs reach it.
const fn report(item: NodeRef, found: CyclicLink, cost: usize) -> Option<(usize, Message)> {
    let mut graph = Graph::<LARGE>::new();
    graph.vertex(item);
    graph.read_all();
    let own = graph.links[found.link];
    let downstream = graph.shortest_paths(own.from);

    let (mut vertex, mut spent) = (START + 1, 0);
    while vertex <= graph.vertex_count && spent < REPEAT_BUDGET {
        let other = graph.item(vertex);
        let (finding, other_cost) = search(other);
        spent += other_cost + 1;
        if let Finding::Cycle(CyclicLink { from, .. }) = finding
            && (other_cost < cost || other_cost == cost && other.is_written_before(item))
        {
            let from = graph.vertex(from);
            if downstream[from] != 0 {
                if graph.shortest_paths(from)[own.from] != 0 {
                    return None;
                }
                spent += graph.link_count;
            }
        }
        vertex += 1;
    }
    Some((own.index, graph.cycle_through(found.link)))
}

/// Searches all that the items name, directly or not. A cycle is an error unless one of those items
/// finds a cycle by its own search, and so gives an error already.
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
const fn search_whole<const N: usize>(items: &[NodeRef]) -> Option<Result<(), Message>> {
    let mut graph = Graph::<N>::new();
    graph.add_all(items);
    graph.read_all();
    if graph.overflowed {
        return None;
    }
    let Some(components) = graph.components() else { return Some(Ok(())) };
    if any_search_finds_cycle(&graph, &components) {
        return Some(Ok(()));
    }
    let mut link = 1;
    while graph.component_of(link, &components).is_none() {
        link += 1;
    }
    Some(Err(graph.cycle_through(link)))
}

/// Whether the author of some link on a cycle finds a cycle by its own search. If asking them all
/// would exceed the budget, the answer is no.
pub(super) const fn any_search_finds_cycle<const N: usize>(
    graph: &Graph<N>,
    components: &[usize; N],
) -> bool {
    let (mut link, mut asked, mut spent) = (1, 0, 0);
    while link <= graph.link_count && spent < REPEAT_BUDGET {
        // The links of one author are adjacent.
        if graph.links[link].author != asked && graph.component_of(link, components).is_some() {
            asked = graph.links[link].author;
            match search(graph.item(asked)) {
                (Finding::Cycle(_), _) => return true,
                (_, cost) => spent += cost + 1,
            }
        }
        link += 1;
    }
    false
}

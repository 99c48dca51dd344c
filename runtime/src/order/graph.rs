//! The graph of the constraints that can be reached by name from some items.
//!
//! `const` code cannot allocate, so the graph is a hash table of vertices and an adjacency list of
//! links, in arrays of a fixed capacity. Index 0 of each array stands for "none".
//!
//! The compiler interprets this code, and there a call costs as much as a dozen statements. That is
//! why the loops are flat, with few helper functions.

use super::node::Node;
use super::{Constraint, Edge, NodeRef, cycle_message};
use crate::message::Message;

#[derive(Clone, Copy)]
struct Vertex {
    node: Option<&'static Node>,
    id: u64,
    /// The id of its parent.
    group: u64,
    /// The next vertex in its hash bucket.
    collision: usize,
    /// The head of the list of links that leave it.
    first_out: usize,
    /// How many links enter it.
    in_degree: usize,
}

const UNUSED: Vertex =
    Vertex { node: None, id: 0, group: 0, collision: 0, first_out: 0, in_degree: 0 };

/// An [`Edge`] between two vertices.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) from: usize,
    pub(super) to: usize,
    /// The vertex whose `before` or `after` declares it. That is an end, or an item inside an end.
    pub(super) author: usize,
    /// Which of the author's constraints it is.
    pub(super) index: usize,
    /// The next link that leaves `from`.
    next_out: usize,
}

/// Holds fewer than `N` vertices, and as many links.
pub(super) struct Graph<const N: usize> {
    vertices: [Vertex; N],
    buckets: [usize; N],
    pub(super) links: [Link; N],
    pub(super) vertex_count: usize,
    pub(super) link_count: usize,
    /// The vertices up to this one have had their constraints read.
    read_count: usize,
    /// How many constraints were not between siblings, and had to be lifted to two that are.
    lift_count: usize,
    /// Whether something did not fit.
    pub(super) overflowed: bool,
    /// The author and index of the first constraint read that is wrong by itself.
    pub(super) invalid: Option<(usize, usize)>,
}

impl<const N: usize> Graph<N> {
    pub(super) const fn new() -> Self {
        Self {
            vertices: [UNUSED; N],
            buckets: [0; N],
            links: [Link { from: 0, to: 0, author: 0, index: 0, next_out: 0 }; N],
            vertex_count: 0,
            link_count: 0,
            read_count: 0,
            lift_count: 0,
            overflowed: false,
            invalid: None,
        }
    }

    pub(super) const fn item(&self, vertex: usize) -> NodeRef {
        NodeRef::new(self.vertices[vertex].node.expect("a vertex is an item"))
    }

    /// Finds the item's vertex, or adds one that is still to be read. Gives 0 if there is no room.
    #[expect(clippy::cast_possible_truncation, reason = "any bits of a hash will do")]
    pub(super) const fn vertex(&mut self, item: NodeRef) -> usize {
        let node = item.get();
        let (id, bucket) = (node.id, node.id as usize % N);
        let mut vertex = self.buckets[bucket];
        while vertex != 0 {
            let known = &self.vertices[vertex];
            if known.id == id {
                return vertex;
            }
            vertex = known.collision;
        }
        vertex = self.vertex_count + 1;
        if vertex == N {
            self.overflowed = true;
            return 0;
        }
        let group = if let Some(parent) = node.parent { parent.get().id } else { 0 };
        let collision = self.buckets[bucket];
        self.vertices[vertex] = Vertex { node: Some(node), id, group, collision, ..UNUSED };
        self.buckets[bucket] = vertex;
        self.vertex_count = vertex;
        vertex
    }

    /// The node that [`Self::read_next`] will read. The nearest come first.
    pub(super) const fn unread(&self) -> Option<&'static Node> {
        if self.overflowed || self.read_count == self.vertex_count {
            return None;
        }
        self.vertices[self.read_count + 1].node
    }

    /// Adds the constraints of `node`, which [`Self::unread`] gave, and all that it names.
    pub(super) const fn read_next(&mut self, node: &'static Node) {
        let Some(parent) = node.parent else {
            self.read_count += 1;
            return;
        };
        let author = self.read_count + 1;
        let group = self.vertices[author].group;
        if group != self.vertices[self.read_count].group {
            self.vertex(parent);
        }
        self.read_count = author;

        let (mut targets, mut forward, mut index) = (node.before, true, 0);
        loop {
            let [target, rest @ ..] = targets else {
                if !forward {
                    return;
                }
                (targets, forward) = (node.after, false);
                continue;
            };
            targets = rest;
            let (mut from, mut to) = (author, self.vertex(*target));
            if to == author || self.vertices[to].group != group {
                (from, to) = self.lift(author, index);
            } else if !forward {
                (from, to) = (to, author);
            }
            if from != 0 && to != 0 {
                let link = self.link_count + 1;
                if link == N {
                    self.overflowed = true;
                    return;
                }
                let first_out = &mut self.vertices[from].first_out;
                self.links[link] = Link { from, to, author, index, next_out: *first_out };
                *first_out = link;
                self.link_count = link;
                self.vertices[to].in_degree += 1;
            }
            index += 1;
        }
    }

    /// The slow path, for a constraint that is not between siblings: gives the two sibling ancestors
    /// that it orders, or zeros if it orders none.
    const fn lift(&mut self, author: usize, index: usize) -> (usize, usize) {
        self.lift_count += 1;
        match self.edge(author, index) {
            Ok(Some(edge)) => return (self.vertex(edge.from), self.vertex(edge.to)),
            Err(_) if self.invalid.is_none() => self.invalid = Some((author, index)),
            _ => {}
        }
        (0, 0)
    }

    pub(super) const fn edge(&self, author: usize, index: usize) -> Result<Option<Edge>, Message> {
        match Constraint::of(self.item(author), index) {
            Some(constraint) => constraint.edge(),
            None => Ok(None),
        }
    }

    /// Reads on until nothing is left, or there is no more room.
    pub(super) const fn read_all(&mut self) {
        while let Some(node) = self.unread() {
            self.read_next(node);
        }
    }

    /// An estimate of the compiler's time so far. Its unit is one constraint between siblings.
    pub(super) const fn cost(&self) -> usize {
        self.link_count + 10 * self.lift_count
    }

    /// A quick test: a link is on no cycle if nothing enters its start or nothing leaves its end.
    pub(super) const fn may_be_cyclic(&self, link: &Link) -> bool {
        self.vertices[link.from].in_degree != 0 && self.vertices[link.to].first_out != 0
    }

    /// Some vertex on a cycle, if there is one.
    pub(super) const fn in_any_cycle(&self) -> Option<usize> {
        // Kahn's algorithm: keep removing the vertices that no remaining link enters. Those that are
        // left are on a cycle, or after one.
        let (mut released, mut free) = ([0; N], [0; N]);
        let (mut free_count, mut vertex) = (0, 1);
        while vertex <= self.vertex_count {
            if self.vertices[vertex].in_degree == 0 {
                free[free_count] = vertex;
                free_count += 1;
            }
            vertex += 1;
        }
        let mut done = 0;
        while done < free_count {
            let mut link = self.vertices[free[done]].first_out;
            while link != 0 {
                let Link { to, next_out, .. } = self.links[link];
                released[to] += 1;
                if released[to] == self.vertices[to].in_degree {
                    free[free_count] = to;
                    free_count += 1;
                }
                link = next_out;
            }
            done += 1;
        }
        if free_count == self.vertex_count { None } else { Some(self.trace_back(&released)) }
    }

    /// Each vertex that is left has a predecessor that is left, so going back far enough ends on a cycle.
    const fn trace_back(&self, released: &[usize; N]) -> usize {
        let mut waits_for = [0; N];
        let (mut vertex, mut link) = (0, 1);
        while link <= self.link_count {
            let Link { from, to, .. } = self.links[link];
            if released[from] != self.vertices[from].in_degree {
                (waits_for[to], vertex) = (from, to);
            }
            link += 1;
        }
        let mut steps = self.vertex_count;
        while steps > 0 {
            (vertex, steps) = (waits_for[vertex], steps - 1);
        }
        vertex
    }

    /// For each vertex, the last link of a shortest path to it from `start`, or 0 if there is none.
    /// A path has at least one link, so `start` itself has one only if it is on a cycle.
    pub(super) const fn shortest_paths(&self, start: usize) -> [usize; N] {
        let (mut paths, mut queue) = ([0; N], [0; N]);
        queue[0] = start;
        let (mut done, mut queued) = (0, 1);
        while done < queued {
            let mut link = self.vertices[queue[done]].first_out;
            while link != 0 {
                let Link { to, next_out, .. } = self.links[link];
                if paths[to] == 0 {
                    paths[to] = link;
                    queue[queued] = to;
                    queued += 1;
                }
                link = next_out;
            }
            done += 1;
        }
        paths
    }

    /// Words the shortest cycle through a link that is on one.
    pub(super) const fn cycle_through(&self, closing: usize) -> Message {
        let start = self.links[closing].to;
        let paths = self.shortest_paths(start);
        let mut edges = [None; N];
        let (mut link, mut first) = (self.links[closing], N);
        loop {
            first -= 1;
            if let Ok(edge) = self.edge(link.author, link.index) {
                edges[first] = edge;
            }
            if link.from == start {
                return cycle_message(edges.split_at(first).1);
            }
            link = self.links[paths[link.from]];
        }
    }
}

//! The graph of the constraints that can be reached by name from some items.
//!
//! `const` code cannot allocate, so the graph is a hash table of vertices and an adjacency list of
//! links, in arrays of a fixed capacity. Index 0 of each array stands for "none".
//!
//! The compiler interprets this code, and there a call costs as much as a dozen statements. That is
//! why the loops are flat, with few helper functions.

use super::node::{Generics, Node};
use super::{Constraint, Edge, NodeRef, Origin, cycle_message};
use crate::base::message::ErrorText;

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
}

const UNUSED: Vertex = Vertex { node: None, id: 0, group: 0, collision: 0, first_out: 0 };

/// An [`Edge`] between two vertices.
#[derive(Clone, Copy)]
pub(super) struct GraphEdge {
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
    pub(super) links: [GraphEdge; N],
    pub(super) vertex_count: usize,
    pub(super) link_count: usize,
    /// The vertices up to this one have had their constraints read.
    read_count: usize,
    /// Whether an instance of a generic system has been read.
    pub(super) has_instances: bool,
    /// Whether something did not fit.
    pub(super) overflowed: bool,
    /// Whether a constraint has been read that is wrong by itself.
    pub(super) has_invalid_constraint: bool,
}

impl<const N: usize> Graph<N> {
    pub(super) const fn new() -> Self {
        Self {
            vertices: [UNUSED; N],
            buckets: [0; N],
            links: [GraphEdge { from: 0, to: 0, author: 0, index: 0, next_out: 0 }; N],
            vertex_count: 0,
            link_count: 0,
            read_count: 0,
            has_instances: false,
            overflowed: false,
            has_invalid_constraint: false,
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
    const fn unread(&self) -> Option<&'static Node> {
        if self.overflowed || self.read_count == self.vertex_count {
            return None;
        }
        self.vertices[self.read_count + 1].node
    }

    /// Adds the constraints of `node`, which [`Self::unread`] gave, and all that it names.
    const fn read_next(&mut self, node: &'static Node) {
        let Some(parent) = node.parent else {
            self.read_count += 1;
            return;
        };
        let (item, author) = (NodeRef::new(node), self.read_count + 1);
        let group = self.vertices[author].group;
        if group != self.vertices[self.read_count].group {
            self.vertex(parent);
        }
        if let Generics::InstanceOf(generic) = node.generics {
            self.vertex(generic);
            self.has_instances = true;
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
                let constraint = if forward {
                    Constraint { earlier: item, later: *target, origin: Origin::Before }
                } else {
                    Constraint { earlier: *target, later: item, origin: Origin::After }
                };
                (from, to) = self.lift(constraint);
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
                self.links[link] = GraphEdge { from, to, author, index, next_out: *first_out };
                *first_out = link;
                self.link_count = link;
            }
            index += 1;
        }
    }

    /// Adds one more link for a constraint. `read_next` does the same without a call.
    pub(super) const fn add_link(&mut self, edge: &Edge, author: usize, index: usize) {
        let (from, to, link) = (self.vertex(edge.from), self.vertex(edge.to), self.link_count + 1);
        self.overflowed |= link == N;
        if !self.overflowed {
            let next_out = self.vertices[from].first_out;
            self.links[link] = GraphEdge { from, to, author, index, next_out };
            self.vertices[from].first_out = link;
            self.link_count = link;
        }
    }

    /// The slow path, for a constraint that is not between siblings: gives the two sibling ancestors
    /// that it orders, or zeros if it orders none.
    const fn lift(&mut self, constraint: Constraint) -> (usize, usize) {
        match constraint.edge() {
            Ok(Some(edge)) => return (self.vertex(edge.from), self.vertex(edge.to)),
            Ok(None) => {}
            Err(_) => self.has_invalid_constraint = true,
        }
        (0, 0)
    }

    /// Reads on until nothing is left, or there is no more room.
    pub(super) const fn read_all(&mut self) {
        while let Some(node) = self.unread() {
            self.read_next(node);
        }
    }

    /// The item that declares a link.
    pub(super) const fn author(&self, link: usize) -> NodeRef {
        self.item(self.links[link].author)
    }

    /// For each vertex, one vertex that stands for its strongly connected component, or `None` if
    /// there is no cycle.
    ///
    /// This is Tarjan's algorithm. Its depth-first search keeps the way back in `caller`, since a
    /// chain may be longer than the compiler lets `const` code recurse.
    pub(super) const fn components(&self) -> Option<[usize; N]> {
        // `stack` holds the visited vertices that have no component yet, and `height_of` is where.
        // `lowest` is the lowest height that a vertex is known to reach.
        let (mut components, mut stack, mut height_of) = ([0; N], [0; N], [0; N]);
        let (mut lowest, mut caller, mut resume) = ([0; N], [0; N], [0; N]);
        let (mut height, mut start, mut is_cyclic) = (0, 1, false);
        while start <= self.vertex_count {
            let mut vertex = if height_of[start] == 0 { start } else { 0 };
            while vertex != 0 {
                if height_of[vertex] == 0 {
                    height += 1;
                    (stack[height], height_of[vertex], lowest[vertex]) = (vertex, height, height);
                    resume[vertex] = self.vertices[vertex].first_out;
                }
                // After a descent the search resumes at the same link, and takes its `lowest`.
                let (mut link, mut unvisited) = (resume[vertex], 0);
                while link != 0 {
                    let GraphEdge { to, next_out, .. } = self.links[link];
                    if components[to] == 0 {
                        if height_of[to] == 0 {
                            unvisited = to;
                            break;
                        }
                        is_cyclic = true;
                        if lowest[to] < lowest[vertex] {
                            lowest[vertex] = lowest[to];
                        }
                    }
                    link = next_out;
                }
                if unvisited != 0 {
                    (resume[vertex], caller[unvisited]) = (link, vertex);
                    vertex = unvisited;
                    continue;
                }
                // A vertex that reaches nothing below itself forms a component with all above it.
                while lowest[vertex] == height_of[vertex] && height >= height_of[vertex] {
                    components[stack[height]] = vertex;
                    height -= 1;
                }
                vertex = caller[vertex];
            }
            start += 1;
        }
        if is_cyclic { Some(components) } else { None }
    }

    /// The component of a link that is on a cycle, which is when both its ends are in one.
    pub(super) const fn component_of(&self, link: usize, components: &[usize; N]) -> Option<usize> {
        let GraphEdge { from, to, .. } = self.links[link];
        if components[from] == components[to] { Some(components[from]) } else { None }
    }

    /// For each vertex, the last link of a shortest path to it from `start`, or 0 if there is none.
    /// A path has at least one link, so `start` itself has one only if it is on a cycle.
    const fn shortest_paths(&self, start: usize) -> [usize; N] {
        let (mut paths, mut queue) = ([0; N], [0; N]);
        queue[0] = start;
        let (mut done, mut queued) = (0, 1);
        while done < queued {
            let mut link = self.vertices[queue[done]].first_out;
            while link != 0 {
                let GraphEdge { to, next_out, .. } = self.links[link];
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
    pub(super) const fn cycle_through<const BYTES: usize>(
        &self,
        closing: usize,
    ) -> ErrorText<BYTES> {
        let start = self.links[closing].to;
        let paths = self.shortest_paths(start);
        let mut edges = [None; N];
        let (mut link, mut first) = (self.links[closing], N);
        loop {
            first -= 1;
            if let Some(cause) = Constraint::of(self.item(link.author), link.index) {
                edges[first] =
                    Some(Edge { from: self.item(link.from), to: self.item(link.to), cause });
            }
            if link.from == start {
                return cycle_message(edges.split_at(first).1);
            }
            link = self.links[paths[link.from]];
        }
    }
}
